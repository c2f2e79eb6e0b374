"""`tfmatrix doctor [--python PATH]`."""

from __future__ import annotations

import argparse
import os
import shutil
import sys
from pathlib import Path

from tfmatrix.cli.options import add_matrix_file_option, chosen_matrix
from tfmatrix.core.errors import UserError
from tfmatrix.doctor.diagnosis import diagnose, diagnosis_text
from tfmatrix.doctor.examine import examine
from tfmatrix.system.storage import progress

_IN_AN_ENVIRONMENT = ("bin/python", "Scripts/python.exe", "python.exe")
_DEFAULT_SECONDS = 120
_LONGEST_SECONDS = 86_400


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--python",
        metavar="PATH",
        help="an interpreter, or the folder of an environment (default: `python` on PATH)",
    )
    parser.add_argument(
        "--timeout",
        type=float,
        default=_DEFAULT_SECONDS,
        metavar="SECONDS",
        help="how long one step may take before it counts as a hang (default: %(default)s)",
    )
    add_matrix_file_option(parser)
    parser.epilog = "Exits 1 if it finds a problem."


def run(arguments: argparse.Namespace) -> int:
    if not 0 < arguments.timeout <= _LONGEST_SECONDS:
        raise UserError(f"--timeout takes a number of seconds above 0, up to {_LONGEST_SECONDS}")
    python = _interpreter(arguments.python)
    backends = list(chosen_matrix(arguments).backends.values())
    progress(f"examining {python}")
    seen = examine(python, os.environ, arguments.timeout, backends)
    if seen.backend and not seen.backend.imports_tensorflow:
        raise UserError(
            f"doctor examines TensorFlow's Python package, and {python} is an environment of "
            f"{seen.backend.vendor}. `tfmatrix run -e {seen.backend.name}` says what that lacks"
        )
    findings = diagnose(seen)
    print(diagnosis_text(seen, findings))
    return int(any(finding.is_problem for finding in findings))


def _interpreter(given: str | None) -> Path:
    if given is None:
        return Path(shutil.which("python") or shutil.which("python3") or sys.executable)
    # Links are not resolved: that would lead out of a virtual environment.
    path = Path(given).expanduser().absolute()
    for candidate in (path, *(path / name for name in _IN_AN_ENVIRONMENT)):
        if candidate.is_file():
            return candidate
    found = shutil.which(given)
    if not found:
        raise UserError(f"{given} is neither a Python nor the folder of an environment")
    return Path(found)
