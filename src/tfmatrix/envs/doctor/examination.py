"""Gathers the facts about an environment. The modules named of_* draw conclusions from them."""

from __future__ import annotations

import json
import re
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Iterable, Mapping

from tfmatrix.backends import Backend, detect_backend
from tfmatrix.emulation.machine import Discovery
from tfmatrix.emulation.trace import TRACE_VARIABLE
from tfmatrix.envs.other_python import Exit, run_child
from tfmatrix.envs.packages import installed_packages
from tfmatrix.envs.real_cards import find_real_cards
from tfmatrix.errors import UserError

_PROBE = Path(__file__).with_name("probe.py")
# Time for the probe to say where it hangs, before it is killed.
_GRACE_SECONDS = 5
_PROBE_VARIABLES = {
    "TF_CPP_MIN_LOG_LEVEL": "0",
    # Recent releases name a library that they cannot load only at this level.
    "TF_CPP_VMODULE": "dso_loader=1",
    # Someone else may be using the card.
    "TF_FORCE_GPU_ALLOW_GROWTH": "true",
}
_DROPPED_VARIABLES = (TRACE_VARIABLE, "TF_CPP_VLOG_FILENAME")


@dataclass
class Examination:
    interpreter: Path
    environ: Mapping[str, str]
    exit: Exit
    seconds: float
    packages: dict[str, str] = field(default_factory=dict)
    backend: Backend | None = None
    # Asked only when TensorFlow has no device: as things are, and without the visibility variable.
    driver: Discovery | None = None
    unhidden: Discovery | None = None

    # The rest is what probe.py told. `step` is the last it began: import, list, create, compute.
    step: str = ""
    error: str = ""
    python: str = ""
    bits: int = 64
    path: list[str] = field(default_factory=list)
    # The file of `tensorflow`, which is empty for a bare folder, and None if the import failed.
    module: str | None = None
    version: str = ""
    built_with_cuda: bool = False
    registered_twice: list[str] = field(default_factory=list)
    # Accelerators only.
    physical: list[dict[str, str]] | None = None
    logical: list[str] | None = None
    device: str = ""
    # The paths of the driver's and CUDA's that are loaded.
    libraries: list[str] = field(default_factory=list)
    # Those that lack a function which every version of theirs has.
    hollow: list[str] = field(default_factory=list)
    emulated: bool = False
    cudnn: int = 0
    # Why the NVIDIA management library does not start.
    nvml: str = ""

    def logged(self, pattern: str) -> str:
        """The first line of the log that matches, without its time and source."""
        lines = (line for line in self.exit.log.splitlines() if re.search(pattern, line))
        return re.sub(r"^.{0,200}?\.(?:cc|h):\d+\] ", "", next(lines, "")).strip()

    @property
    def hung(self) -> bool:
        return self.exit.status is None or bool(self.logged(r"^Timeout \(\d"))

    def has(self, feature: str) -> bool:
        return self.backend is not None and feature in self.backend.features


def examine(
    python: Path, environ: Mapping[str, str], seconds: float, backends: Iterable[Backend]
) -> Examination:
    quiet = {name: value for name, value in environ.items() if name not in _DROPPED_VARIABLES}
    ended, told = _probe(python, {**quiet, **_PROBE_VARIABLES}, seconds)
    seen = Examination(python, environ, ended, seconds, **told)
    if not seen.python:
        why = ended.last_line or ended
        raise UserError(f"{python} is not a Python 3.6 or later that starts: {why}")
    seen.packages = installed_packages([Path(entry) for entry in seen.path])
    seen.backend = backend = detect_backend(backends, seen.packages)
    if backend and backend.device_type and seen.physical == []:
        # Our own interpreter asks, so what was meant for the other one stays out.
        ours = {name: value for name, value in quiet.items() if not name.startswith("PYTHON")}
        seen.driver = seen.unhidden = find_real_cards(backend, ours, seconds).found
        if ours.pop(backend.visibility_variable, None) is not None:
            seen.unhidden = find_real_cards(backend, ours, seconds).found
    return seen


def _probe(python: Path, environ: Mapping[str, str], seconds: float) -> tuple[Exit, dict[str, Any]]:
    told: dict[str, Any] = {}
    with tempfile.TemporaryDirectory() as folder:
        facts = Path(folder, "facts")
        facts.touch()
        command = [str(python), "-B", str(_PROBE), str(facts), str(seconds)]
        ended = run_child(command, environ, seconds + _GRACE_SECONDS)
        for line in facts.read_text("utf-8").split("\n")[:-1]:
            told.update(json.loads(line))
    return ended, told
