"""Loads backends by path, so that no name such as `backends` has to be importable."""

from __future__ import annotations

import hashlib
import importlib
import sys
from pathlib import Path
from types import ModuleType
from typing import Iterable, Mapping

from tfmatrix.backends.base import Backend
from tfmatrix.errors import UserError
from tfmatrix.storage import BUILT_IN

BUILT_IN_BACKENDS = BUILT_IN / "backends"


def load_backends(folders: Iterable[Path | str] = ()) -> dict[str, Backend]:
    """Ours, then one from each of a vendor's folders, by name."""
    ours = sorted(path.parent for path in BUILT_IN_BACKENDS.glob("*/backend.py"))
    backends: dict[str, Backend] = {}
    for folder in dict.fromkeys([*ours, *(Path(folder).resolve() for folder in folders)]):
        backend = _class_in(folder)()
        if backend.name in backends:
            raise UserError(f"{folder}: there is already a backend named {backend.name}; rename it")
        backends[backend.name] = backend
    return backends


def backend_class(name: str) -> type[Backend]:
    """One of our backends, for a vendor's to extend."""
    return _class_in(BUILT_IN_BACKENDS / name)


def detect_backend(backends: Iterable[Backend], packages: Mapping[str, str]) -> Backend | None:
    """The backend of an environment with these packages.

    One that adds a package to TensorFlow wins over TensorFlow's own, and a later over an earlier.
    """
    fitting = [each for each in backends if set(each.distributions) & set(packages)]
    plain = set(Backend.core_distributions)
    adding = [each for each in fitting if not plain & set(each.distributions)]
    return (adding or fitting)[-1] if fitting else None


def _class_in(folder: Path) -> type[Backend]:
    source = folder / "backend.py"
    if not source.is_file():
        raise UserError(f"{folder} is not a backend: it has no backend.py")
    try:
        module = importlib.import_module(f"{_package_for(folder)}.backend")
    except Exception as error:
        raise UserError(f"{source} cannot be loaded: {type(error).__name__}: {error}") from error
    classes = [
        value
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, Backend)
        if value.__module__ == module.__name__ and vars(value).get("name")
    ]
    if len(classes) != 1:
        raise UserError(f"{source} must define one Backend with a name; it has {len(classes)}")
    return classes[0]


def _package_for(folder: Path) -> str:
    # Ours share a package, so that dml1 can import from dml.
    if folder.parent == BUILT_IN_BACKENDS:
        return f"{_register('tfmatrix_backends', folder.parent)}.{folder.name}"
    return _register(f"tfmatrix_backend_{hashlib.sha256(bytes(folder)).hexdigest()[:8]}", folder)


def _register(name: str, folder: Path) -> str:
    if name not in sys.modules:
        sys.modules[name] = ModuleType(name)
        sys.modules[name].__path__ = [str(folder)]
    return name
