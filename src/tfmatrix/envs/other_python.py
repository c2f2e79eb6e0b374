"""Runs a piece of the tool in another interpreter, where it may crash or hang."""

from __future__ import annotations

import signal
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Mapping, Sequence

from tfmatrix.errors import UserError
from tfmatrix.storage import PACKAGE

# Loads our package alone: the folder above it may hold another Python's NumPy or protobuf.
_RUN_MODULE = """\
import sys
sys.path[:] = [entry for entry in sys.path if entry]
import importlib.util, runpy
spec = importlib.util.spec_from_file_location("tfmatrix", sys.argv.pop(1))
sys.modules["tfmatrix"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["tfmatrix"])
runpy.run_module(sys.argv.pop(1), run_name="__main__")
"""
_LOG_BYTES = 1 << 20
_LINE_CHARACTERS = 200


@dataclass(frozen=True)
class Exit:
    # None if it was stopped at its time limit.
    status: int | None
    # The end of its stdout and stderr together.
    log: str

    @property
    def last_line(self) -> str:
        return self.log.strip().rpartition("\n")[2][:_LINE_CHARACTERS]

    def __str__(self) -> str:
        if self.status is None:
            return "hangs"
        names = {-each.value: each.name for each in signal.Signals}
        if self.status in names:
            return f"dies of {names[self.status]}"
        return f"exits with status {self.status}"


def module_command(python: Path | str, module: str, *arguments: object) -> list[str]:
    """The command that runs one of our modules as a script. It writes no bytecode."""
    ours = str(PACKAGE / "__init__.py")
    return [str(python), "-B", "-c", _RUN_MODULE, ours, module, *map(str, arguments)]


def run_child(command: Sequence[str], environ: Mapping[str, str], seconds: float) -> Exit:
    # A file, unlike a pipe, is not held open by whatever the child has started.
    with tempfile.TemporaryFile() as log:
        try:
            status: int | None = subprocess.run(
                command,
                env=environ,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                timeout=seconds,
            ).returncode
        except subprocess.TimeoutExpired:
            status = None
        except OSError as error:
            raise UserError(f"cannot start {command[0]}: {error.strerror}") from None
        log.seek(max(0, log.seek(0, 2) - _LOG_BYTES))
        return Exit(status, log.read().decode("utf-8", "replace"))
