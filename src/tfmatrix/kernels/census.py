"""The census of a build's kernels, taken once for each build."""

from __future__ import annotations

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from tfmatrix.emulation.build import build_emulator
from tfmatrix.envs.environment import Environment
from tfmatrix.kernels.asking import ask
from tfmatrix.platforms import can_emulate
from tfmatrix.results.record import Census
from tfmatrix.storage import cache_folder, exclusive, progress, write_whole


def take_census(environment: Environment) -> Census:
    """Safe in a thread: each caller opens the lock for itself, so threads take turns too."""
    kept = cache_folder("census") / f"{environment.backend.name}-{_key(environment)}.json"
    with exclusive(kept.with_suffix(".lock")):
        with suppress(OSError, ValueError, TypeError):
            return Census(**json.loads(kept.read_text("utf-8")))
        progress(f"taking the census of {environment.name}'s kernels (once for each build)")
        fields = ask(environment, "take_census")
        census = Census(**fields)
        # One that found no device to check against is worth taking again.
        if census.checked or not census.device_type:
            write_whole(kept, json.dumps(fields))
    return census


def _key(environment: Environment) -> str:
    backend = environment.backend
    emulator = machine = None
    if backend.emulator and can_emulate():
        # The folder's name is a hash of the emulator's sources.
        emulator = build_emulator(backend.emulator).folder.name
        machine = environment.machines[backend.machine].describe()
    subject = [backend.device_type, environment.builds(), emulator, machine]
    digest = hashlib.sha256(json.dumps(subject, sort_keys=True).encode())
    for source in sorted(Path(__file__).with_name("inside").glob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:24]
