"""With this folder on PYTHONPATH, `import tfmatrix` finds the package and none of its neighbours.

Those are the tool's dependencies, which must not shadow the packages under test.
"""

import importlib.util
import sys
from pathlib import Path

sys.dont_write_bytecode = True
_package = Path(__file__).resolve().parents[2]
_spec = importlib.util.spec_from_file_location(
    "tfmatrix", _package / "__init__.py", submodule_search_locations=[str(_package)]
)
sys.modules["tfmatrix"] = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(sys.modules["tfmatrix"])
