"""Examines a Python environment from outside: which backend, which devices, and if none, why."""

from __future__ import annotations

from pathlib import Path
from typing import Iterable, Mapping

from tfmatrix.backends import Backend, load_backends
from tfmatrix.envs.doctor.diagnosis import Diagnosis
from tfmatrix.envs.doctor.examination import examine
from tfmatrix.envs.doctor.of_devices import device_findings
from tfmatrix.envs.doctor.of_install import install_findings

__all__ = ["TIME_LIMIT_SECONDS", "Diagnosis", "diagnose"]

TIME_LIMIT_SECONDS = 120


def diagnose(
    python: Path,
    environ: Mapping[str, str],
    seconds: float = TIME_LIMIT_SECONDS,
    backends: Iterable[Backend] | None = None,
) -> Diagnosis:
    """What a process of `python` with these variables would meet. Imports no TensorFlow here."""
    seen = examine(python, environ, seconds, backends or load_backends().values())
    of_install = install_findings(seen)
    explained = any(finding.is_problem for finding in of_install)
    return Diagnosis(seen, [*of_install, *device_findings(seen, explained)])
