"""Puts a fault into a copy of a build or of an emulator, and runs rules on the result."""

import json
import os
import shutil
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial

from tfmatrix.system.storage import BUILT_IN

# This environment variable switches one fault on, so the patched emulator is compiled only once.
SWITCH = "PLANTED_FAULT"
_HEADERS = "#include <cstdlib>\n#include <string>\n"
_BACKEND = """
    from pathlib import Path
    from tfmatrix.api import backend_class

    class Planted(backend_class("{env}")):
        name = "planted"
        emulator = Path(__file__).with_name("emulator")
"""


@dataclass(frozen=True)
class Patch:
    file: str
    old: str
    new: str

    def apply(self, folder):
        """Replaces the file, since writing into it would change every hard link to it."""
        path = folder / self.file
        content = path.read_bytes()
        count = content.count(self.old.encode())
        assert count == 1, f"{self.file} has {self.old!r} {count} times, not once"
        patched = path.with_name(f"{path.name}.patched")
        patched.write_bytes(content.replace(self.old.encode(), self.new.encode()))
        patched.replace(path)


def edit(file, old, new):
    """A patch to one of TensorFlow's Python files."""
    return Patch(f"tensorflow/python/{file}", old, new)


def before(file, statement, planted):
    return edit(file, statement, f"{planted}; {statement}")


@dataclass(frozen=True)
class Fault:
    name: str
    env: str
    patch: Patch
    # For each case that must turn red, what its message must say. "..." is a gap.
    red: dict
    # Similar cases, which the fault must not affect.
    green: list
    status: str = "failed"
    # True for a patch to the emulator's sources. In it, PLANTED is true only for this fault.
    beneath: bool = False
    # The cases that are known issues when there is no fault.
    known: list = field(default_factory=list)
    # Part of a note that each red case must have.
    note: str = ""
    # True for a fault that only `pytest -m slow` plants.
    slow: bool = False

    @property
    def cases(self):
        return [*self.red, *self.green]


slow_fault = partial(Fault, slow=True)


@contextmanager
def patched(clone, patch):
    """Applies the patch to the cloned environment for the block, and yields its interpreter."""
    path = clone.site / patch.file
    original = path.with_name(f"{path.name}.original")
    os.link(path, original)
    try:
        patch.apply(clone.site)
        yield clone.python
    finally:
        path.unlink()
        original.rename(path)


def use_patched_emulator(shell, fault, faults):
    """Writes a matrix.yaml that runs the fault's environment on an emulator with the fault."""
    sources = shell.folder / f"planted-{fault.env}" / "emulator"
    shutil.copytree(BUILT_IN / "backends" / fault.env / "emulator", sources)
    together = [each for each in faults if each.beneath and each.env == fault.env]
    for each in together:
        chosen = f'(std::string(std::getenv("{SWITCH}")) == "{each.name}")'
        switched = each.patch.new.replace("PLANTED", chosen)
        Patch(each.patch.file, each.patch.old, switched).apply(sources)
    for path in {sources / each.patch.file for each in together}:
        path.write_text(_HEADERS + path.read_text())
    shell.write(f"{sources.parent.name}/backend.py", _BACKEND.format(env=fault.env))
    rows = {fault.env: {"backend": "planted"}}
    matrix = {"schema": 1, "backends": [sources.parent.name], "environments": rows}
    shell.write("matrix.yaml", json.dumps(matrix))
    shell.environ.update({SWITCH: fault.name, "TFMATRIX_CXXFLAGS": "-O0"})
