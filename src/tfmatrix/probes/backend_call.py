"""Calls a backend's hook in its environment, for a backend that is not asked through TensorFlow."""

from __future__ import annotations

import inspect
import pickle
import sys
from pathlib import Path
from typing import Any

from tfmatrix.backends import load_backends
from tfmatrix.backends.environment import Environment
from tfmatrix.core.errors import UserError
from tfmatrix.system.run_module import module_command, run_child
from tfmatrix.system.temporary import temporary_folder

_LIMIT_SECONDS = 300
# The latest that every environment's Python reads.
_PICKLE_PROTOCOL = 4


def call_backend(environment: Environment, hook: str, *arguments: object) -> Any:
    backend = environment.backend
    source = Path(inspect.getfile(type(backend))).parent
    with temporary_folder() as folder:
        request, reply = folder / "request", folder / "reply"
        request.write_bytes(pickle.dumps(arguments, _PICKLE_PROTOCOL))
        words = source, backend.name, hook, request, reply
        command = module_command(environment.python, __name__, *words)
        ended = run_child(command, environment.variables(), _LIMIT_SECONDS)
        if ended.status != 0 or not reply.exists():
            raise UserError(
                f"the process that queries {environment.name} {ended}: {ended.last_line}"
            )
        error, answer = pickle.loads(reply.read_bytes())
    if error:
        raise UserError(f"{environment.name}: {error}")
    return answer


def _call_here(source: str, name: str, hook: str, request: str, reply: str) -> None:
    function = getattr(load_backends([source])[name], hook)
    try:
        outcome = "", function(*pickle.loads(Path(request).read_bytes()))
    except UserError as error:
        outcome = str(error), None
    Path(reply).write_bytes(pickle.dumps(outcome, _PICKLE_PROTOCOL))


if __name__ == "__main__":
    _call_here(*sys.argv[1:])
