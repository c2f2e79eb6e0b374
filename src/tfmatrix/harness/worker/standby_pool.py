"""Keeps interpreters importing TensorFlow ahead of the cases that will use them, one each."""

from __future__ import annotations

import os
import subprocess
import tempfile
import time
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import Callable

from tfmatrix.harness.common.job import (
    STANDBY_LOG,
    STANDBY_READY,
    STANDBY_VARIABLE,
    BrokenInstall,
    Job,
)
from tfmatrix.harness.common.run_context import RunContext
from tfmatrix.harness.worker.fork_client import IMPORT_LIMIT_SECONDS, LOG_CHARACTERS, POLL_SECONDS
from tfmatrix.system.process_groups import kill_group

# Each holds some 300 MiB, and a worker has a pool for each driver.
_MOST_WAITING = 3


class StandbyPool:
    def __init__(self, context: RunContext, start: Callable[..., subprocess.Popen[bytes]]) -> None:
        self._context = context
        self._start = start
        workers = int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1"))
        self._size = max(1, min((os.cpu_count() or 1) // workers, _MOST_WAITING))
        self._waiting: deque[tuple[subprocess.Popen[bytes], Path]] = deque()

    def await_import(self) -> None:
        """Waits until the next interpreter is ready. Raises BrokenInstall."""
        if not self._waiting:
            self._add()
        process, folder = self._waiting[0]
        deadline = time.monotonic() + IMPORT_LIMIT_SECONDS
        while True:
            is_lost = process.poll() is not None or time.monotonic() > deadline
            # Windows may refuse to open the file while it is being renamed into place.
            with suppress(FileNotFoundError, PermissionError):
                problem = (folder / STANDBY_READY).read_text("utf-8")
                break
            if is_lost:
                log = (folder / STANDBY_LOG).read_text("utf-8", "replace")[-LOG_CHARACTERS:]
                raise BrokenInstall(f"`import tensorflow` did not finish:\n{log}")
            self._context.raise_if_cancelled()
            time.sleep(POLL_SECONDS)
        if problem:
            raise BrokenInstall(problem)
        if process.poll() is not None:
            raise OSError("an interpreter that stood by for the next case has died")

    def hand_over(self, job: Job) -> subprocess.Popen[bytes]:
        """Gives the job to the interpreter that was awaited, and starts those for the next."""
        process, _ = self._waiting.popleft()
        assert process.stdin
        with process.stdin:
            process.stdin.write(os.fsencode(job.folder) + b"\n")
        while len(self._waiting) < self._size:
            self._add()
        return process

    def close(self) -> None:
        while self._waiting:
            process, _ = self._waiting.pop()
            kill_group(process.pid)
            process.communicate()

    def _add(self) -> None:
        folder = Path(tempfile.mkdtemp(dir=self._context.scratch))
        with (folder / STANDBY_LOG).open("ab") as log:
            variables = {STANDBY_VARIABLE: str(folder)}
            process = self._start(variables, stdin=subprocess.PIPE, stdout=log, stderr=log)
        self._waiting.append((process, folder))
