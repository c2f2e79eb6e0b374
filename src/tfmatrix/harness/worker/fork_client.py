"""A worker's end of a fork server. rule/fork_server.py describes the protocol.

The workers of a run share one server for each driver. The first that needs it starts it. It may
outlive that worker, so it is the run's watchdog that ends it.
"""

from __future__ import annotations

import os
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from functools import partial
from typing import Callable, Iterator

from tfmatrix.harness.common.job import (
    IS_READY,
    LISTENER_VARIABLE,
    MESSAGE_BYTES,
    READY,
    BrokenInstall,
    Job,
)
from tfmatrix.harness.common.run_context import Driver, RunContext
from tfmatrix.system.storage import exclusive

IMPORT_LIMIT_SECONDS = 300
POLL_SECONDS = 0.1
LOG_CHARACTERS = 2000
_HAS_DIED = "the fork server, which starts a process for each case, has died"

# Waits at most this many seconds for a process to end. Gives its exit status, or None.
Wait = Callable[[float], "int | None"]


class ForkServer:
    """Has a fork server fork, and starts it if need be. Several threads may use it at once."""

    def __init__(
        self, context: RunContext, driver: Driver, start: Callable[..., subprocess.Popen[bytes]]
    ) -> None:
        self._context = context
        self._log = context.scratch / f"server-{driver}.log"
        self._scratch = os.open(context.scratch, os.O_RDONLY)
        # A socket's path has at most 107 bytes, and that of the temporary folder may be longer.
        self._address = f"/proc/self/fd/{self._scratch}/server-{driver}"
        self._is_ready = False
        with exclusive(self._log.with_suffix(".lock")):
            if not os.path.exists(self._address):
                self._process = self._start(start)

    def await_import(self) -> None:
        if self._is_ready:
            return
        answer, deadline = None, time.monotonic() + IMPORT_LIMIT_SECONDS
        with suppress(ConnectionError), self._request(IS_READY) as server:
            while answer is None and time.monotonic() < deadline:
                self._context.raise_if_cancelled()
                answer = _answer(server, POLL_SECONDS)
        if answer != READY:
            log = self._log.read_text("utf-8", "replace")[-LOG_CHARACTERS:]
            raise BrokenInstall(answer or f"`import tensorflow` did not finish:\n{log}")
        self._is_ready = True

    @contextmanager
    def fork(self, job: Job) -> Iterator[tuple[int, Wait]]:
        """Gives the id of the job's process, and the way to wait for it."""
        try:
            with self._request(str(job.folder)) as server:
                pid = _number(server, IMPORT_LIMIT_SECONDS)
                if pid is None:
                    raise OSError(_HAS_DIED)
                yield pid, partial(_number, server)
        except ConnectionError:
            raise OSError(_HAS_DIED) from None

    def close(self) -> None:
        os.close(self._scratch)

    def _start(self, start: Callable[..., subprocess.Popen[bytes]]) -> subprocess.Popen[bytes]:
        # The server reads its own log, to put it at the start of each case's.
        with _new_socket() as listener, self._log.open("a+b") as log:
            listener.bind(self._address)
            listener.listen(socket.SOMAXCONN)
            return start(
                {LISTENER_VARIABLE: str(listener.fileno())},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[listener.fileno()],
            )

    @contextmanager
    def _request(self, text: str) -> Iterator[socket.socket]:
        with _new_socket() as server:
            server.connect(self._address)
            server.send(os.fsencode(text))
            yield server


def _new_socket() -> socket.socket:
    return socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)


def _answer(server: socket.socket, seconds: float) -> str | None:
    """None if there is none in time. Raises ConnectionError if the server has gone."""
    server.settimeout(seconds)
    try:
        message = server.recv(MESSAGE_BYTES)
    except socket.timeout:
        return None
    if not message:
        raise ConnectionResetError
    return message.decode("utf-8", "replace")


def _number(server: socket.socket, seconds: float) -> int | None:
    answer = _answer(server, seconds)
    return None if answer is None else int(answer)
