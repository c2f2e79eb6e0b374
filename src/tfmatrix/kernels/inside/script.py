"""The frame of a script that kernels/asking.py starts: a request in, an answer out."""

from __future__ import annotations

import faulthandler
import gc
import json
import os
import sys
from pathlib import Path
from typing import Any, Callable

from tfmatrix.errors import UserError
from tfmatrix.kernels.inside.placer import Placer
from tfmatrix.kernels.inside.registry import Registry


def serve(answer: Callable[..., Any]) -> None:
    """Calls `answer` with the registry, the placer, and the request's own arguments."""
    faulthandler.enable()
    # Or the collector walks all that TensorFlow has imported, again and again.
    gc.freeze()
    # The placer repeats its log on stdout.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    request = json.loads(sys.argv[1])
    registry = Registry(request["device_type"])
    placer = Placer(request["device_type"], request["driver_libraries"])
    try:
        reply = {"answer": answer(registry, placer, *request["arguments"])}
    except UserError as error:
        reply = {"error": str(error)}
    Path(sys.argv[2]).write_text(json.dumps(reply), "utf-8")
    os._exit(0)
