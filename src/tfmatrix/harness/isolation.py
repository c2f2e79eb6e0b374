"""Starts a process for each job, forked from a server or fresh, and sees it to its end."""

from __future__ import annotations

import os
import select
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, Sequence

from tfmatrix.harness.job import IMPORTING, BrokenSetUp, Job
from tfmatrix.harness.setting import Setting

SETTING_VARIABLE = "TFMATRIX_SETTING"
# For a fresh interpreter, its job's folder. For a server, the pipe on which it answers.
JOB_VARIABLE = "TFMATRIX_JOB"
REPLIES_VARIABLE = "TFMATRIX_REPLIES"
READY = "ready"
OUTPUT_LIMIT_BYTES = 16 << 20
IMPORT_LIMIT_SECONDS = 300
_POLL_SECONDS = 0.1


@dataclass(frozen=True)
class Ending:
    exit_status: int = 0
    timed_out: bool = False
    printed_too_much: bool = False


class Isolation:
    def __init__(self, setting: Setting, arguments: Sequence[str], folder: Path) -> None:
        """`arguments` and `folder` are those that pytest was started with."""
        self._setting = setting
        self._arguments = list(arguments)
        self._folder = folder
        self._servers: dict[str, _Server] = {}

    def forks(self, job: Job) -> bool:
        return self._setting.isolation == "fork" and not job.needs.spawn

    def prepare(self, job: Job) -> None:
        """Starts the job's server, if it needs one and has none. Raises BrokenSetUp."""
        driver = job.route.driver
        if driver in self._servers and self._servers[driver].process.poll() is not None:
            self._servers.pop(driver).close()
        if self.forks(job) and driver not in self._servers:
            self._servers[driver] = _Server(self._setting, driver, self._start)
        if self.forks(job):
            self._servers[driver].await_import()

    def run(self, job: Job) -> Ending:
        if self.forks(job):
            server = self._servers[job.route.driver]
            return self._watch(job, server.fork(job), server.wait)
        with job.stdout.open("ab") as stdout, job.stderr.open("ab") as stderr:
            variables = {**dict(job.route.variables), JOB_VARIABLE: str(job.folder)}
            process = self._start(
                job.route.driver, variables, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr
            )

        def wait(seconds: float) -> int | None:
            with suppress(subprocess.TimeoutExpired):
                return process.wait(seconds)
            return None

        return self._watch(job, process.pid, wait)

    def close(self) -> None:
        while self._servers:
            self._servers.popitem()[1].close()

    def _start(
        self, driver: str, variables: dict[str, str], **streams: Any
    ) -> subprocess.Popen[bytes]:
        temporary = tempfile.mkdtemp(dir=self._setting.scratch)
        environ = {
            **self._setting.environs[driver],
            **variables,
            SETTING_VARIABLE: str(self._setting.file),
            # A process that is killed leaves its temporary files, so they go with the run's.
            **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), temporary),
        }
        command = [sys.executable, "-m", "pytest", "-s", "--no-header", "-qq", *self._arguments]
        return subprocess.Popen(
            command, env=environ, cwd=self._folder, start_new_session=True, **streams
        )

    def _watch(self, job: Job, pid: int, wait: Callable[[float], int | None]) -> Ending:
        last_look = time.monotonic()
        spent = {True: 0.0, False: 0.0}
        status = None
        try:
            while True:
                status = wait(_POLL_SECONDS)
                if job.stdout.stat().st_size + job.stderr.stat().st_size > OUTPUT_LIMIT_BYTES:
                    return Ending(printed_too_much=True)
                if status is not None:
                    return Ending(status)
                _obey_stop(self._setting)
                importing = [not self.forks(job), *job.read(IMPORTING)][-1]
                now = time.monotonic()
                spent[importing] += now - last_look
                last_look = now
                if spent[False] > job.needs.time_limit or spent[True] > IMPORT_LIMIT_SECONDS:
                    status = _ask_for_stacks(pid, wait)
                    return Ending(timed_out=True)
        finally:
            kill_group(pid)
            while status is None:
                status = wait(_POLL_SECONDS)


class _Server:
    """The worker's end of a process that has imported TensorFlow and forks on request."""

    def __init__(
        self, setting: Setting, driver: str, start: Callable[..., subprocess.Popen[bytes]]
    ) -> None:
        self._setting = setting
        self._log = tempfile.TemporaryFile(dir=setting.scratch)  # noqa: SIM115 (see close)
        reading, writing = os.pipe()
        self.process = start(
            driver,
            {REPLIES_VARIABLE: str(writing)},
            stdin=subprocess.PIPE,
            stdout=self._log,
            stderr=self._log,
            pass_fds=[writing],
            bufsize=0,
        )
        os.close(writing)
        self._replies = os.fdopen(reading, "rb", buffering=0)
        self._ready = False

    def await_import(self) -> None:
        deadline = time.monotonic() + IMPORT_LIMIT_SECONDS
        while not self._ready:
            _obey_stop(self._setting)
            reply = self._reply(_POLL_SECONDS)
            self._ready = reply == READY
            if not self._ready and (reply is not None or time.monotonic() > deadline):
                kill_group(self.process.pid)
                self._log.seek(0)
                log = self._log.read().decode("utf-8", "replace")[-2000:]
                raise BrokenSetUp(reply or f"`import tensorflow` did not finish:\n{log}")

    def fork(self, job: Job) -> int:
        assert self.process.stdin
        self.process.stdin.write(os.fsencode(job.folder) + b"\n")
        pid = self._reply(IMPORT_LIMIT_SECONDS)
        if not pid:
            raise BrokenSetUp("the process that forks for each rule has died")
        return int(pid)

    def wait(self, seconds: float) -> int | None:
        reply = self._reply(seconds)
        # A server that has died took the job's process with it.
        return None if reply is None else int(reply) if reply else self.process.wait() or 1

    def close(self) -> None:
        kill_group(self.process.pid)
        self.process.communicate()
        self._replies.close()
        self._log.close()

    def _reply(self, seconds: float) -> str | None:
        if not select.select([self._replies], [], [], seconds)[0]:
            return None
        return self._replies.readline().decode("utf-8").strip()


def kill_group(pid: int) -> None:
    """Ends a process that leads its own group, and all that it started."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True)
        return
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)


def _ask_for_stacks(pid: int, wait: Callable[[float], int | None]) -> int | None:
    if sys.platform != "win32":
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGUSR1)
    return wait(_POLL_SECONDS)


def _obey_stop(setting: Setting) -> None:
    if setting.stop_file.exists() or not setting.scratch.exists():
        raise KeyboardInterrupt
