"""Copied, as sitecustomize.py, onto the module path of a user's command.

It does nothing until the command imports TensorFlow, and then starts watcher.py.
"""

from __future__ import annotations

import importlib
import importlib.util
import os
import sys
from typing import Any

_HERE = os.path.dirname(os.path.abspath(__file__))


class _AfterTensorFlow:
    """An import hook. It stays in place, since people look TensorFlow up without importing it."""

    _looking = False

    def find_spec(self, name: str, path: object = None, target: object = None) -> Any:
        if name != "tensorflow" or self._looking:
            return None
        self._looking = True
        try:
            spec: Any = importlib.util.find_spec(name)
        finally:
            self._looking = False
        if spec and spec.origin:
            execute = spec.loader.exec_module

            def execute_and_watch(module: Any) -> None:
                execute(module)
                _watch()

            spec.loader.exec_module = execute_and_watch
        return spec


def _watch() -> None:
    writes_bytecode, sys.dont_write_bytecode = not sys.dont_write_bytecode, True
    if "tfmatrix" not in sys.modules:
        # Our package alone: the folder above it may hold another Python's libraries.
        package = os.environ["TFMATRIX_PACKAGE"]
        spec: Any = importlib.util.spec_from_file_location("tfmatrix", package)
        sys.modules["tfmatrix"] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules["tfmatrix"])
    importlib.import_module("tfmatrix.kernels.inside.watcher").start(os.path.dirname(_HERE))
    sys.dont_write_bytecode = not writes_bytecode


def _give_way() -> None:
    """Runs the sitecustomize that this one stands in front of."""
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _HERE]
    ours = sys.modules.pop(__name__)
    if importlib.util.find_spec(__name__):
        importlib.import_module(__name__)
    sys.modules.setdefault(__name__, ours)


if __name__ == "sitecustomize":
    if "TFMATRIX_PACKAGE" in os.environ:
        sys.meta_path.insert(0, _AfterTensorFlow())
    _give_way()
