"""Gives tox the runner that tox.ini names."""

import sys
from importlib.util import find_spec
from pathlib import Path

# tox reads this file once before it has installed what tox.ini requires, and again afterwards.
if all(map(find_spec, ("tox_uv", "jsonschema", "ruamel"))):
    sys.path.insert(0, str(Path(__file__).parent / "src"))
    from tfmatrix.envs.tox_plugin import *  # noqa: F403
