"""What runs beside TensorFlow works on Python 3.7. `lint-imports` checks the layers themselves."""

import re
import subprocess

from tfmatrix.system.run_module import HANDIN
from tfmatrix.system.storage import BUILT_IN, PACKAGE

IMPORT_ALL = """
import importlib, sys
assert sys.version_info[:2] == (3, 7)
from tfmatrix.backends import load_backends
load_backends()
for name in sys.argv[1:]:
    importlib.import_module(name)
"""


def modules_in(folder, package):
    paths = [path.relative_to(folder).with_suffix("") for path in folder.rglob("*.py")]
    return [".".join([package, *path.parts]).removesuffix(".__init__") for path in paths]


def test_every_module_of_the_lower_layers_imports_on_python_3_7(env_python):
    layers = (BUILT_IN / "pyproject.toml").read_text().partition("on Python 3.7.")[2]
    lower = re.findall(r"\w+", layers.partition("]")[0])
    prefixes = tuple(f"tfmatrix.{layer}" for layer in lower)
    modules = [name for name in modules_in(PACKAGE, "tfmatrix") if name.startswith(prefixes)]
    modules += modules_in(BUILT_IN / "backends", "tfmatrix_backends")
    # Only pytest imports rules.
    modules = [name for name in modules if ".suite." not in name]
    modules.remove("tfmatrix.harness.handin.tfmatrix")
    assert {"tfmatrix.api", "tfmatrix.core.record", "tfmatrix_backends.dml.discovery"} < {*modules}

    command = [env_python("dml1"), "-B", "-c", IMPORT_ALL, *modules]
    done = subprocess.run(command, env={"PYTHONPATH": str(HANDIN)}, capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
