"""An installed environment, and the environment variables of a process in it."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Mapping

from tfmatrix.backends import Backend
from tfmatrix.backends.conversion import Converter
from tfmatrix.backends.loading import device_variables
from tfmatrix.core.machine import Machine
from tfmatrix.emulation.build import build_emulator
from tfmatrix.emulation.recipe import can_emulate
from tfmatrix.emulation.trace import TRACE_VARIABLE
from tfmatrix.system.packages import build_hashes, installed_packages, site_folders


@dataclass(frozen=True)
class Environment:
    name: str
    python: Path
    backend: Backend
    machines: Mapping[str, Machine]

    def packages(self) -> dict[str, str]:
        return installed_packages(site_folders(self.python))

    def builds(self) -> dict[str, str]:
        """The packages under test, each with a hash of its files."""
        return build_hashes(site_folders(self.python), self.backend.builds(self.packages()))

    def converter(self) -> Converter | None:
        return self.backend.converter(self.packages())

    def variables(
        self, machine: Machine | None = None, trace: Path | None = None
    ) -> dict[str, str]:
        """All environment variables for a process: on emulated GPUs, if the backend has them."""
        environ = dict(os.environ)
        for name in ("PYTHONPATH", "PYTHONHOME"):
            environ.pop(name, None)
        environ["PATH"] = os.pathsep.join([str(self.python.parent), environ.get("PATH", "")])
        environ.update(self.backend.loading_variables(self.python))
        if self.backend.emulator is None or not can_emulate(self.backend.emulator):
            return environ
        # They are meant for the user's real GPUs, and would hide or reorder emulated ones.
        for name in device_variables(self.backend):
            environ.pop(name, None)
        machine = machine or self.machines[self.backend.machine]
        environ.update(build_emulator(self.backend.emulator).variables(machine, environ))
        if trace:
            environ[TRACE_VARIABLE] = str(trace)
        return environ
