"""Puts a fault into a copy of a build or of an emulator, and runs rules on the result."""

import json
import os
import shutil
from contextlib import contextmanager
from dataclasses import dataclass, field

from tfmatrix.storage import BUILT_IN

# Names the one fault that a patched emulator shows, so that one build of it serves them all.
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


@dataclass(frozen=True)
class Fault:
    name: str
    env: str
    patch: Patch
    # For each case that must turn red, what its message must say. "..." is a gap.
    red: dict
    # Its neighbours, which the fault must leave alone.
    green: list
    status: str = "failed"
    # The patch is to the emulator's sources, where PLANTED is true for this fault alone.
    beneath: bool = False
    # Those of the cases that are known issues without the fault.
    known: list = field(default_factory=list)

    @property
    def cases(self):
        return [*self.red, *self.green]


@contextmanager
def patched(clone, patch):
    """The clone's interpreter, for as long as its build has the patch."""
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
    """Makes the shell's matrix.yaml put an emulator with this fault beneath the row."""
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
