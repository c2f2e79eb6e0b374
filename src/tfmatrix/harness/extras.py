"""What a run adds to its record from the other commands: the census and the doctor's diagnosis."""

from __future__ import annotations

import os
import sys
import threading
from pathlib import Path

from tfmatrix.backends import Backend
from tfmatrix.envs.environment import Environment
from tfmatrix.errors import UserError
from tfmatrix.harness.setting import Setting
from tfmatrix.results.record import Census, Record


class CensusTaker:
    """Takes the kernel census while the rules run."""

    def __init__(self, name: str, setting: Setting, backend: Backend) -> None:
        machines = {each: setting.machine(each) for each in setting.plan.machines}
        self._environment = Environment(name, Path(sys.executable), backend, machines)
        self._census: Census | None = None
        self._failure = "it ended without an answer"
        self._thread = threading.Thread(target=self._take, daemon=True)
        self._thread.start()

    def _take(self) -> None:
        from tfmatrix.kernels.census import take_census

        try:
            self._census = take_census(self._environment)
        except (UserError, OSError) as error:
            self._failure = str(error)

    def add_to(self, record: Record) -> None:
        if not record.complete:
            return
        self._thread.join()
        record.kernels = self._census
        if self._census is None:
            record.problems.append(f"the kernel census failed: {self._failure}")


def diagnosis() -> str:
    from tfmatrix.envs.doctor import diagnose

    return f"tfmatrix doctor says:\n{diagnose(Path(sys.executable), os.environ).text()}"
