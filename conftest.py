"""Switches the harness on, so that `pytest suites` works in an environment of your own."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent / "src" / "tfmatrix" / "harness" / "handin"))
pytest_plugins = ["tfmatrix.harness.plugin"]
