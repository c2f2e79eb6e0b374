"""Asks the system's own driver for its cards, in a process that may crash or hang."""

from __future__ import annotations

import pickle
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Mapping

from tfmatrix.backends import Backend, load_backends
from tfmatrix.emulation.machine import Discovery
from tfmatrix.harness.evidence import loaded_evidence
from tfmatrix.matrix.model import Plan
from tfmatrix.results.record import HOST

_LIMIT_SECONDS = 120
_PROGRAM = "import sys; from tfmatrix.harness.real_cards import answer; answer(*sys.argv[1:])"


@dataclass(frozen=True)
class RealCards:
    found: Discovery = Discovery(driver_present=False)  # noqa: RUF009 (frozen)
    # "emulated" where one of our emulators lies in the system driver's place.
    evidence: str = HOST
    # The user's own value of the visibility variable.
    given: str | None = None


def find_real_cards(
    backend: Backend, plan: Plan, environ: Mapping[str, str], scratch: Path
) -> RealCards:
    reply = scratch / "discovery"
    given = environ.get(backend.visibility_variable)
    command = [sys.executable, "-c", _PROGRAM, str(reply), backend.name, *plan.backend_folders]
    try:
        done = subprocess.run(command, env=environ, capture_output=True, timeout=_LIMIT_SECONDS)
    except subprocess.TimeoutExpired:
        problem = f"it did not answer in {_LIMIT_SECONDS} s"
    else:
        if reply.exists():
            found, evidence = pickle.loads(reply.read_bytes())
            return RealCards(found, evidence, given)
        output = done.stderr.decode("utf-8", "replace").strip()[-1000:]
        problem = f"asking it ended with status {done.returncode}: {output}"
    return RealCards(Discovery(driver_present=True, problem=problem), HOST, given)


def answer(reply: str, name: str, *folders: str) -> None:
    backend = load_backends(folders)[name]
    found = backend.discover()
    Path(reply).write_bytes(pickle.dumps((found, loaded_evidence(backend))))
