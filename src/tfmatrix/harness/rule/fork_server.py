"""A process that has imported TensorFlow, and forks for each job that any worker sends it.

It listens on the socket that LISTENER_VARIABLE names. Each connection carries one request. The
answer to IS_READY is READY, or else why the import failed. Any other request is a job's folder: the
answers are the fork's process id and, when it has ended, its exit status.
"""

from __future__ import annotations

import gc
import os
import select
import signal
import socket
from contextlib import suppress
from typing import Callable, NoReturn

from tfmatrix.harness.common.job import (
    IS_READY,
    LISTENER_VARIABLE,
    MESSAGE_BYTES,
    READY,
    BrokenInstall,
    Job,
)
from tfmatrix.system.watchdog import end_with_parent


def serve(load: Callable[[], None], run: Callable[[Job], NoReturn]) -> NoReturn:
    """Calls `load` to import TensorFlow, then forks for each job and calls `run` in the fork."""
    listener = socket.socket(fileno=int(os.environ.pop(LISTENER_VARIABLE)))
    listener.set_inheritable(False)
    state = READY
    try:
        load()
    except BrokenInstall as error:
        state = " ".join(str(error).split())
    # A garbage collection in a fork would copy every page of the imported modules.
    gc.freeze()
    woken, wake = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    signal.set_wakeup_fd(wake)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    running: dict[int, socket.socket] = {}
    while True:
        if woken in select.select([listener.fileno(), woken], [], [])[0]:
            os.read(woken, 4096)
            _report_ends(running)
            continue
        worker = listener.accept()[0]
        request = os.fsdecode(worker.recv(MESSAGE_BYTES))
        job = None
        # A worker that was interrupted has sent nothing, or has removed its job's folder.
        with suppress(FileNotFoundError):
            job = Job.load(request) if request and request != IS_READY else None
        if not job:
            with worker:
                _reply(worker, state)
            continue
        pid = os.fork()
        if pid == 0:
            signal.set_wakeup_fd(-1)
            for each in (listener, worker, *running.values()):
                each.close()
            for pipe in (woken, wake):
                os.close(pipe)
            _become_own_process(job)
            run(job)
        running[pid] = worker
        _reply(worker, pid)


def _report_ends(running: dict[int, socket.socket]) -> None:
    for pid in list(running):
        ended, status = os.waitpid(pid, os.WNOHANG)
        if ended:
            with running.pop(pid) as worker:
                _reply(worker, -os.WTERMSIG(status) or os.WEXITSTATUS(status))


def _reply(worker: socket.socket, answer: object) -> None:
    with suppress(ConnectionError):
        worker.send(str(answer).encode("utf-8", "replace")[:MESSAGE_BYTES])


def _become_own_process(job: Job) -> None:
    os.setsid()
    end_with_parent(signal.SIGKILL)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    job.take_over_output()
