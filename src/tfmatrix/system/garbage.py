"""Keeps Python's garbage collector away from objects that live on, such as modules and records."""

from __future__ import annotations

import gc
from contextlib import contextmanager
from typing import Iterator


@contextmanager
def without_garbage_collection() -> Iterator[None]:
    """For a block that leaves next to no garbage in cycles, so looking for it only costs time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        # Or else the collector would walk all that the block has made once more.
        gc.freeze()
        if was_enabled:
            gc.enable()
