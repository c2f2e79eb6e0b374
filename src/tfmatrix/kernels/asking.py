"""Puts a question to a build, through one of the scripts in inside/."""

from __future__ import annotations

import json
import os
import tempfile
from pathlib import Path
from typing import Any

from tfmatrix.emulation.trace import TRACE_VARIABLE
from tfmatrix.envs.environment import Environment
from tfmatrix.envs.other_python import module_command, run_child
from tfmatrix.errors import UserError
from tfmatrix.report.text import inert

# How many builds to ask at a time. Each takes up to a gigabyte.
AT_ONCE = min(os.cpu_count() or 1, 3)
_TIME_LIMIT_SECONDS = 900
_LOG_LINES = 12
# TensorFlow's own variables can silence the placer's log or change the kernels on offer.
_SETTINGS_PREFIX = "TF_"
_DRIVER_SETTINGS = ("TF_DIRECTML_PATH",)


def ask(environment: Environment, script: str, *arguments: str) -> Any:
    environ = {
        name: value
        for name, value in environment.variables().items()
        if name != TRACE_VARIABLE
        if not name.startswith(_SETTINGS_PREFIX) or name in _DRIVER_SETTINGS
    }
    request = {
        "device_type": environment.backend.device_type,
        "driver_libraries": environment.backend.driver_libraries,
        "arguments": arguments,
    }
    with tempfile.TemporaryDirectory() as folder:
        answer = Path(folder, "answer.json")
        module = f"tfmatrix.kernels.inside.{script}"
        command = module_command(environment.python, module, json.dumps(request), answer)
        ended = run_child(command, environ, _TIME_LIMIT_SECONDS)
        if ended.status != 0 or not answer.exists():
            log = inert("\n".join(line[:300] for line in ended.log.splitlines()[-_LOG_LINES:]))
            raise UserError(
                f"TensorFlow in {environment.name} {ended}; "
                f"try `tfmatrix doctor --python {environment.python}`. Its log ends:\n{log}"
            )
        reply = json.loads(answer.read_text("utf-8"))
    if "error" in reply:
        raise UserError(inert(reply["error"]))
    return reply["answer"]
