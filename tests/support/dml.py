"""Runs the real DirectML builds on the emulator: one import for each build, one fork a job."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from tfmatrix.emulation.machine import Machine
from tfmatrix.emulation.trace import TRACE_VARIABLE, read_trace
from tfmatrix.storage import BUILT_IN, PACKAGE

SOURCES = BUILT_IN / "backends" / "dml" / "emulator"
TITAN = {"name": "NVIDIA TITAN V", "memory_mib": 1024}
RADEON = {"name": "AMD Radeon RX 5700 XT", "vendor": "amd", "memory_mib": 512}
_IMPORT_PATH = os.pathsep.join([str(PACKAGE.parent), str(Path(__file__).parent.parent)])


def machine(*cards, **settings):
    return Machine.from_matrix("test", {"cards": cards or (TITAN, RADEON), **settings})


def environ_on(emulator, described):
    """The variables of a process on this machine, free of the user's TensorFlow settings."""
    plain = {key: value for key, value in os.environ.items() if not key.startswith(("TF_", "DML_"))}
    return {**plain, **emulator.variables(described, plain), "PYTHONPATH": _IMPORT_PATH}


@dataclass
class Outcome:
    status: int
    value: object
    log: str
    trace: list

    def events(self, kind):
        return [event for event in self.trace if event.event == kind]


class Build:
    """A server with one build imported. dml_server.py is its other end."""

    def __init__(self, name, python, folder, emulator, **variables):
        self.name = name
        self._folder = folder
        self._jobs = 0
        # No machine yet: the emulator must read it after the fork.
        environ = {**environ_on(emulator, machine()), **variables}
        del environ["TFMATRIX_MACHINE"]
        command = [python, "-m", "support.dml_server", name]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._server = subprocess.Popen(command, env=environ, text=True, **pipes)

    def run(self, job, *arguments, on=None, **variables):
        """Calls a function of dml_jobs.py in a new process, on the machine `on`."""
        self._jobs += 1
        folder = self._folder / str(self._jobs)
        folder.mkdir()
        environ = {
            "TFMATRIX_MACHINE": (on or machine()).describe(),
            TRACE_VARIABLE: str(folder / "trace"),
            **variables,
        }
        print(json.dumps([job, arguments, environ, str(folder)]), file=self._server.stdin)
        self._server.stdin.flush()
        status = int(self._server.stdout.readline())
        reply = folder / "value"
        log = (folder / "log").read_text(errors="replace")
        print(log)
        value = json.loads(reply.read_text()) if reply.exists() else None
        return Outcome(status, value, log, read_trace(folder / "trace"))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.communicate()
