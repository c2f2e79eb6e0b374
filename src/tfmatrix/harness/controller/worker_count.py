"""Chooses the number of workers for `-n auto`, from the cores and the free memory."""

from __future__ import annotations

import os
import re
import sys
from contextlib import suppress
from pathlib import Path

from tfmatrix.system import windows

# A worker has a rule's process and, with --isolation standby, the interpreters for the next ones.
WORKER_BYTES = 3 << 29
# Each worker collects every case for itself, and a run has only a few batches of op cases.
MOST_WORKERS = 8


def worker_count(cores: int, free_bytes: int | None) -> int:
    by_memory = MOST_WORKERS if free_bytes is None else free_bytes // WORKER_BYTES
    return max(1, min(cores, by_memory, MOST_WORKERS))


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with suppress(OSError, ValueError):
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        return min(cores or 1, -(-quota // period))
    return cores or 1


def free_memory() -> int | None:
    """The available memory in bytes, or a container's limit if that is less."""
    if sys.platform == "win32":
        return windows.free_memory()
    amounts = []
    with suppress(OSError):
        kilobytes = re.findall(r"MemAvailable: +(\d+)", Path("/proc/meminfo").read_text())
        amounts += [int(amount) << 10 for amount in kilobytes]
    for limit in ("memory.max", "memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):
            amounts.append(int(Path("/sys/fs/cgroup", limit).read_text()))
    return min(amounts, default=None)
