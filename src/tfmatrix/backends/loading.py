"""Loads backends by path, so that no name such as `backends` has to be importable."""

from __future__ import annotations

import hashlib
import importlib
import sys
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import Iterable, Mapping

from tfmatrix.backends.base import Backend
from tfmatrix.backends.hook_checks import with_checked_hooks
from tfmatrix.backends.pluggable import PluggableDevice
from tfmatrix.core.errors import UserError
from tfmatrix.core.plan import PluginEntry
from tfmatrix.system.storage import BUILT_IN

BUILT_IN_BACKENDS = BUILT_IN / "backends"
# Wheels that provide the module `tensorflow`, and that no built-in backend lists as doing so.
_OTHER_DISTRIBUTIONS = ("tensorflow-gpu", "tf-nightly-cpu", "tensorflow-rocm")


def load_backends(
    folders: Iterable[Path | str] = (), plugins: Iterable[PluginEntry] = ()
) -> dict[str, Backend]:
    """The built-in backends, then one from each of `folders` and of `plugins`, by name."""
    ours = sorted(path.parent for path in BUILT_IN_BACKENDS.glob("*/backend.py"))
    backends: dict[str, Backend] = {}
    for folder in dict.fromkeys([*ours, *(Path(folder).resolve() for folder in folders)]):
        backend = with_checked_hooks(_class_in(folder)())
        if backend.name in backends:
            raise UserError(f"{folder}: there is already a backend named {backend.name}; rename it")
        backends[backend.name] = backend
    return {**backends, **{it["name"]: PluggableDevice.from_matrix(it) for it in plugins}}


def backend_class(name: str) -> type[Backend]:
    """A built-in backend's class, for a vendor's backend to extend."""
    return _class_in(BUILT_IN_BACKENDS / name)


def detect_backend(backends: Iterable[Backend], packages: Mapping[str, str]) -> Backend | None:
    """The backend of an environment with these packages.

    A plugin's backend wins over that of the TensorFlow beneath it. Of equals, the last one wins.
    """
    fitting = [each for each in backends if set(each.distributions) & set(packages)]
    plain = set(Backend.core_distributions)
    adding = [each for each in fitting if not plain & set(each.distributions)]
    return (adding or fitting)[-1] if fitting else None


def device_variables(backend: Backend) -> list[str]:
    """This and the built-in backends' environment variables that select or order real devices."""
    backends = [*_built_in(), backend]
    names = {name for it in backends for name in (it.visibility_variable, *it.device_variables)}
    return sorted(names - {""})


def library_variables(backend: Backend, environ: Iterable[str]) -> set[str]:
    """The names in `environ` that are for the real libraries of this or a built-in backend."""
    backends = [*_built_in(), backend]
    patterns = {pattern for it in backends for pattern in it.library_variables}
    return {name for name in environ if any(fnmatchcase(name, it) for it in patterns)}


def tensorflow_distributions() -> list[str]:
    """The wheels that provide `tensorflow`. Each overwrites the others, and pip allows it."""
    backends = [backend for backend in load_backends().values() if backend.imports_tensorflow]
    names = [name for backend in backends for name in backend.core_distributions]
    return list(dict.fromkeys([*names, *_OTHER_DISTRIBUTIONS]))


@lru_cache(maxsize=None)
def _built_in() -> tuple[Backend, ...]:
    return tuple(load_backends().values())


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
    # The built-in backends share a package, so that dml1 can import from dml.
    if folder.parent == BUILT_IN_BACKENDS:
        return f"{_register('tfmatrix_backends', folder.parent)}.{folder.name}"
    return _register(f"tfmatrix_backend_{hashlib.sha256(bytes(folder)).hexdigest()[:8]}", folder)


def _register(name: str, folder: Path) -> str:
    if name not in sys.modules:
        sys.modules[name] = ModuleType(name)
        sys.modules[name].__path__ = [str(folder)]
    return name
