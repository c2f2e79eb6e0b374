"""Asks the system's own driver for its GPUs, in a child process that may crash or hang."""

from __future__ import annotations

import inspect
import json
import pickle
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Mapping

from tfmatrix.backends import Backend, load_backends
from tfmatrix.core.errors import HookError
from tfmatrix.core.machine import Discovery
from tfmatrix.core.record import HOST, Evidence
from tfmatrix.emulation.evidence import loaded_evidence
from tfmatrix.system.run_module import module_command, run_child
from tfmatrix.system.temporary import temporary_folder

_LIMIT_SECONDS = 120
# How `Discovery.problem` starts if the backend's `discover` crashed, hung or raised.
DISCOVERY_FAILED = "a process that asks the driver for its GPUs"


@dataclass(frozen=True)
class RealGpus:
    found: Discovery = Discovery(driver_present=False)  # noqa: RUF009 (frozen)
    # "emulated" if one of tfmatrix's emulators was loaded in place of the system's driver.
    evidence: Evidence = HOST
    # The user's own value of the visibility variable.
    given: str | None = None


def find_real_gpus(
    backend: Backend,
    environ: Mapping[str, str],
    seconds: float = _LIMIT_SECONDS,
    python: Path | str = sys.executable,
    hook: str = "discover",
) -> RealGpus:
    """A backend that asks TensorFlow for its devices needs the environment's own `python`."""
    given = environ.get(backend.visibility_variable)
    folders = [str(Path(inspect.getfile(type(backend))).parent)]
    sources = ([], [backend.declaration]) if backend.declaration else (folders, [])
    with temporary_folder() as folder:
        reply = folder / "reply"
        command = module_command(python, __name__, backend.name, json.dumps(sources), hook, reply)
        ended = run_child(command, environ, seconds)
        if ended.status == 0 and reply.exists():
            found, evidence = pickle.loads(reply.read_bytes())
            if isinstance(found, HookError):
                raise found
            return RealGpus(found, evidence, given)
    problem = f"{DISCOVERY_FAILED} {ended} {ended.last_line}".strip()
    return RealGpus(Discovery(driver_present=True, problem=problem), HOST, given)


def _discover_here(name: str, sources: str, hook: str, reply: str) -> None:
    backend = load_backends(*json.loads(sources))[name]
    found: Discovery | HookError
    try:
        found = getattr(backend, hook)()
    except HookError as error:
        found = error
    evidence = backend.evidence(loaded_evidence(backend.driver_libraries))
    Path(reply).write_bytes(pickle.dumps((found, evidence)))


if __name__ == "__main__":
    _discover_here(*sys.argv[1:])
