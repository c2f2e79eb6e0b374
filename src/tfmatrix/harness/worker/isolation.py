"""Gives each job a process of its own, and enforces its limits on time and output."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Sequence

from tfmatrix.harness.common.job import IMPORTING, JOB_VARIABLE, RESPAWN, Job
from tfmatrix.harness.common.run_context import CONTEXT_VARIABLE, Driver, RunContext
from tfmatrix.harness.worker.fork_client import IMPORT_LIMIT_SECONDS, POLL_SECONDS, ForkServer, Wait
from tfmatrix.harness.worker.standby_pool import StandbyPool
from tfmatrix.system.process_groups import kill_group, start_group

OUTPUT_LIMIT_BYTES = 16 << 20
_STACKS_SECONDS = 3
_ENDING_SECONDS = 120


@dataclass(frozen=True)
class ProcessExit:
    exit_status: int = 0
    timed_out: bool = False
    printed_too_much: bool = False


class Isolation:
    def __init__(self, context: RunContext, arguments: Sequence[str], folder: Path) -> None:
        """`arguments` and `folder` are those that pytest was started with."""
        self._context = context
        self._arguments = list(arguments)
        self._folder = folder
        self._sources: dict[Driver, ForkServer | StandbyPool] = {}
        self._starting = threading.Lock()

    def prepare(self, job: Job) -> None:
        """Waits for a process that has imported TensorFlow, if the job is to have one.

        Raises BrokenInstall.
        """
        if self.way(job) == "spawn":
            return
        driver = job.route.driver
        with self._starting:
            if driver not in self._sources:
                start = partial(self._start, driver)
                if self.way(job) == "fork":
                    self._sources[driver] = ForkServer(self._context, driver, start)
                else:
                    self._sources[driver] = StandbyPool(self._context, start)
        self._sources[driver].await_import()

    def run(self, jobs: Sequence[Job]) -> ProcessExit:
        """Starts one process, which runs the jobs in order for as long as it is fit to."""
        job = jobs[0]
        if self.way(job) == "spawn":
            return self._spawn(jobs)
        source = self._sources[job.route.driver]
        if isinstance(source, ForkServer):
            with source.fork(job) as (pid, wait):
                return self._watch(jobs, pid, wait, is_fork=True)
        process = source.hand_over(job)
        ended = self._watch(jobs, process.pid, partial(_wait, process))
        if not job.read(RESPAWN):
            return ended
        for each in jobs:
            each.forget()
        return self._spawn(jobs)

    def close(self) -> None:
        while self._sources:
            self._sources.popitem()[1].close()

    def way(self, job: Job) -> str:
        return "spawn" if job.markers.spawn else self._context.isolation

    def _spawn(self, jobs: Sequence[Job]) -> ProcessExit:
        job = jobs[0]
        with job.stdout.open("ab") as stdout, job.stderr.open("ab") as stderr:
            variables = {**dict(job.route.variables), JOB_VARIABLE: str(job.folder)}
            process = self._start(
                job.route.driver, variables, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr
            )
        return self._watch(jobs, process.pid, partial(_wait, process))

    def _start(
        self, driver: Driver, variables: dict[str, str], **streams: Any
    ) -> subprocess.Popen[bytes]:
        temporary = tempfile.mkdtemp(dir=self._context.scratch)
        environ = {
            **self._context.environs[driver],
            **variables,
            CONTEXT_VARIABLE: str(self._context.file),
            # A process that is killed leaves its temporary files, so they go with the run's.
            **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), temporary),
        }
        command = [sys.executable, "-m", "pytest", "--no-header", "-qq", *self._arguments, "-s"]
        return start_group(command, env=environ, cwd=self._folder, **streams)

    def _watch(
        self, jobs: Sequence[Job], pid: int, wait: Wait, is_fork: bool = False
    ) -> ProcessExit:
        job, *waiting = jobs
        last_look = time.monotonic()
        spent = {True: 0.0, False: 0.0}
        status = None
        try:
            while True:
                status = wait(POLL_SECONDS)
                while waiting and waiting[0].has_begun:
                    job, spent = waiting.pop(0), {True: 0.0, False: 0.0}
                if job.stdout.stat().st_size + job.stderr.stat().st_size > OUTPUT_LIMIT_BYTES:
                    return ProcessExit(printed_too_much=True)
                if status is not None:
                    return ProcessExit(status)
                self._context.raise_if_cancelled()
                # Any other process has yet to collect its case, which no time limit counts either.
                importing = [not is_fork, *job.read(IMPORTING)][-1]
                now = time.monotonic()
                spent[importing] += now - last_look
                last_look = now
                if spent[False] > job.markers.time_limit or spent[True] > IMPORT_LIMIT_SECONDS:
                    status = _ask_for_stacks(job, pid, wait)
                    return ProcessExit(timed_out=True)
        finally:
            kill_group(pid)
            if status is None:
                await_end(pid, wait)


def _wait(process: subprocess.Popen[bytes], seconds: float) -> int | None:
    with suppress(subprocess.TimeoutExpired):
        return process.wait(seconds)
    return None


def await_end(pid: int, wait: Wait, seconds: float = _ENDING_SECONDS) -> None:
    """Waits for a process that was killed. One that is stuck in a driver may never end."""
    deadline = time.monotonic() + seconds
    while wait(POLL_SECONDS) is None:
        if time.monotonic() > deadline:
            raise OSError(
                f"a case's process ({pid}) is still there {seconds:g} s after it was killed, and "
                "may be stuck in a driver. End it, or restart the computer"
            )
        # A fork that had not yet made its own group was missed the first time.
        kill_group(pid)


def _ask_for_stacks(job: Job, pid: int, wait: Wait) -> int | None:
    """Has the process print its Python stacks. Returns its exit status if it ends meanwhile."""
    printed, deadline = job.stderr.stat().st_size, time.monotonic() + _STACKS_SECONDS
    # Windows has no such signal. There the process prints them unasked, when its time is up.
    if sys.platform != "win32":
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGUSR1)
    while job.stderr.stat().st_size == printed and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
    return wait(POLL_SECONDS)
