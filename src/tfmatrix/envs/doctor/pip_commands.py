"""The commands that the doctor prescribes, for the interpreter that it examined."""

from __future__ import annotations

import shlex
import subprocess
import sys

from tfmatrix.envs.doctor.examination import Examination


def install(seen: Examination, *words: str) -> str:
    return _pip(seen, "install", *words)


def replace(seen: Examination, old: list[str], *new: str) -> str:
    """Removes first: wheels that share the `tensorflow` folder delete each other's files."""
    return f"{_pip(seen, 'uninstall', *old)}\n{install(seen, *new)}"


def _pip(seen: Examination, action: str, *words: str) -> str:
    python = str(seen.interpreter)
    # An environment without pip was most likely made by uv.
    if "pip" in seen.packages:
        command = [python, "-m", "pip", action, *words]
    else:
        command = ["uv", "pip", action, "--python", python, *words]
    if sys.platform == "win32":
        return " ".join(
            f'"{word}"' if "<" in word else subprocess.list2cmdline([word]) for word in command
        )
    return " ".join(map(shlex.quote, command))
