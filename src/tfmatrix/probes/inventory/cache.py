"""Takes a build's kernel inventory once, and keeps it in the cache."""

from __future__ import annotations

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from tfmatrix.backends.environment import Environment
from tfmatrix.backends.pluggable import LIBRARY_VARIABLE
from tfmatrix.core.record import KernelInventory
from tfmatrix.emulation.build import build_emulator
from tfmatrix.emulation.recipe import can_emulate
from tfmatrix.probes.backend_call import call_backend
from tfmatrix.probes.query import evidence_source, run_probe
from tfmatrix.system.storage import cache_folder, exclusive, file_hash, progress, write_whole

# What TensorFlow loads from a folder of plugins, on Linux, Windows and macOS.
_LIBRARY_NAMES = ("*.so", "*.so.[0-9]*", "*.dll", "*.dylib")


def kernel_inventory(environment: Environment) -> KernelInventory:
    """The build's kernel inventory, from the cache or taken now. Threads may call it at once."""
    if not environment.backend.imports_tensorflow:
        listed: KernelInventory = call_backend(environment, "list_kernels")
        return listed
    kept = cache_folder("inventories") / f"{environment.backend.name}-{_key(environment)}.json"
    with exclusive(kept.with_suffix(".lock")):
        with suppress(OSError, ValueError, TypeError):
            return KernelInventory(**json.loads(kept.read_text("utf-8")))
        progress(f"taking the kernel inventory of {environment.name} (once for each build)")
        fields = run_probe(environment, "inventory")
        inventory = KernelInventory(**fields)
        # Without a device nothing was checked against the placer, so the next call tries again.
        if inventory.checked or not inventory.device_type:
            write_whole(kept, json.dumps(fields))
    return inventory


def _outside_plugin(environment: Environment) -> str:
    """A hash of the plugin that the user's environment variable loads, which is in no package."""
    library = Path(environment.variables().get(LIBRARY_VARIABLE, ""))
    in_folder = (file for each in _LIBRARY_NAMES for file in library.glob(each) if library.name)
    files = [library] if library.is_file() else sorted(in_folder)
    return " ".join(map(file_hash, files))


def _key(environment: Environment) -> str:
    backend = environment.backend
    emulator = machine = None
    if backend.emulator and can_emulate(backend.emulator):
        # The folder's name is a hash of the emulator's sources.
        emulator = build_emulator(backend.emulator).folder.name
        machine = environment.machines[backend.machine].describe()
    subject: list[object] = [backend.device_type, environment.builds(), emulator, machine]
    subject += [evidence_source(backend), _outside_plugin(environment)]
    digest = hashlib.sha256(json.dumps(subject, sort_keys=True).encode())
    here = Path(__file__).parent
    for source in sorted([*here.glob("*.py"), *here.with_name("tf_internals").glob("*.py")]):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:24]
