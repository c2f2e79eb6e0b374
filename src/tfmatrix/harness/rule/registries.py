"""Has a fork server take the first look into TensorFlow's registries, which each fork would repeat.

That only reads, and touches no device. A build without these private modules is merely slower.
"""

from __future__ import annotations

import importlib
import threading
from contextlib import suppress

from tfmatrix.backends import Backend
from tfmatrix.backends.pluggable import PluggableDevice


def look_into_registries(backend: Backend) -> None:
    with suppress(ImportError, AttributeError):
        # The first search for an unknown op, as for any function, copies every op's definition.
        importlib.import_module("tensorflow.python.framework.op_def_registry").get("unknown")
    # A plugin is loaded after the fork. Its kernels must be there before the first look.
    if not isinstance(backend, PluggableDevice):
        with suppress(ImportError, AttributeError):
            _look_into_kernel_registry()


def _look_into_kernel_registry() -> None:
    """Recent releases search a copy of the registry, which lives as long as a thread refers to it.

    The thread here never ends. A fork that replaces the copy then need not free it, which would
    write to every page of it.
    """
    kernels = importlib.import_module("tensorflow.python.framework.kernels")
    look = kernels.get_registered_kernels_for_op
    has_looked = threading.Event()

    def look_and_stay() -> None:
        try:
            look("NoOp")
        finally:
            has_looked.set()
        threading.Event().wait()

    threading.Thread(target=look_and_stay, daemon=True).start()
    has_looked.wait()
