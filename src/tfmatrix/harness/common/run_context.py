"""The plan and the drivers of a run. The controller saves them for the other processes."""

from __future__ import annotations

import os
import pickle
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from tfmatrix.backends import Backend, load_backends
from tfmatrix.backends.discovery import RealGpus
from tfmatrix.core.compat import Literal
from tfmatrix.core.machine import Discovery, Machine
from tfmatrix.core.plan import Plan
from tfmatrix.core.secrets import Secrets
from tfmatrix.harness.common.op_selection import OpSelection
from tfmatrix.system.storage import rename

# Names the context's file. Only a rule's process and a fork server are started with it.
CONTEXT_VARIABLE = "TFMATRIX_SETTING"

# The GPU driver that a rule's process finds.
Driver = Literal["real", "emulator", "none"]
REAL_DRIVER: Driver = "real"
EMULATOR: Driver = "emulator"
NO_DRIVER: Driver = "none"


@dataclass
class RunContext:
    plan: Plan
    packages: dict[str, str]
    # The values of --devices and --isolation.
    devices: Literal["auto", "hardware", "emulated"]
    isolation: Literal["fork", "standby", "spawn"]
    # The run's temporary folder.
    scratch: Path
    # How many real GPUs the computer must have. 0 if nobody said.
    min_gpus: int = 0
    real: RealGpus = field(default_factory=RealGpus)
    # The backend's GPU in software, which then is the driver EMULATOR.
    software: Discovery = field(default_factory=lambda: Discovery(driver_present=False))
    # For each driver that this run may use, the environment variables that a process starts with.
    environs: dict[Driver, dict[str, str]] = field(default_factory=dict)
    ops: OpSelection = field(default_factory=OpSelection)

    @property
    def file(self) -> Path:
        return self.scratch / "context"

    @property
    def shard_file(self) -> Path:
        """Where workers tell the controller how --shard has split the cases."""
        return self.scratch / "shards.json"

    @property
    def requires_hardware(self) -> bool:
        return bool(self.min_gpus or (self.plan.row and self.plan.row.require_hardware))

    @property
    def expects_no_devices(self) -> bool:
        return bool(self.plan.row and self.plan.row.no_devices and not self.min_gpus)

    def secrets(self) -> Secrets:
        return Secrets(self.plan.row.pass_env if self.plan.row else (), os.environ)

    def load_backend(self) -> Backend:
        return load_backends(self.plan.backend_folders, self.plan.plugins)[self.plan.backend]

    def machine(self, name: str) -> Machine:
        return Machine.from_matrix(name, self.plan.machines[name])

    def cancel(self) -> None:
        """Tells every worker to abandon its cases, by a rename, which works on a full disk too."""
        with suppress(FileNotFoundError):
            rename(self.file, self.scratch / "cancelled")

    def raise_if_cancelled(self) -> None:
        if not self.file.exists():
            raise KeyboardInterrupt

    def save(self) -> None:
        self.file.write_bytes(pickle.dumps(self))

    @staticmethod
    def load(file: str) -> RunContext:
        context: RunContext = pickle.loads(Path(file).read_bytes())
        return context
