"""Checks what a backend's hooks return, so that a mistake in one is not blamed on the build."""

from __future__ import annotations

import functools
import numbers
import reprlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Callable

from tfmatrix.backends.base import Backend
from tfmatrix.backends.examination import Finding
from tfmatrix.core.errors import HookError
from tfmatrix.core.machine import Card, Discovery
from tfmatrix.core.record import EVIDENCE

# One string in the place of these would be read letter by letter.
_COLLECTIONS = (
    "code_distributions",
    "core_distributions",
    "device_variables",
    "distributions",
    "driver_libraries",
    "features",
    "harness_packages",
    "hiding_values",
    "larger_machines",
    "library_variables",
    "missing_features",
    "op_prefixes",
)
_brief = reprlib.Repr()
_brief.maxother = _brief.maxstring = 200


def _all_of(kind: type) -> Callable[[Any], bool]:
    return lambda value: (
        isinstance(value, Iterable)
        and not isinstance(value, str)
        and all(isinstance(item, kind) for item in value)
    )


def _mapping(keys: type, values: type) -> Callable[[Any], bool]:
    return lambda it: isinstance(it, Mapping) and _all_of(keys)(it) and _all_of(values)(it.values())


def _is_text(value: Any) -> bool:
    return not value or isinstance(value, str)


def _is_discovery(value: Any) -> bool:
    return (
        isinstance(value, Discovery)
        and _all_of(Card)(value.cards)
        and _all_of(str)(value.selectors)
    )


# For each hook: what it must return, and the test of that.
_RETURNS: dict[str, tuple[str, Callable[[Any], bool]]] = {
    "builds": ("a list of package names", _all_of(str)),
    "cards_in_log": ("a dict from device index (int) to Card", _mapping(numbers.Integral, Card)),
    "diagnose": ("Findings, as a list or by yielding them", _all_of(Finding)),
    "discover": ("a Discovery whose cards are Cards and whose selectors are str", _is_discovery),
    "discover_software": ("a Discovery whose cards are Cards", _is_discovery),
    "driver_present": ("True or False", lambda it: not isinstance(it, (str, Discovery))),
    "evidence": (f"one of {', '.join(EVIDENCE)}", lambda it: it in EVIDENCE),
    "expectation_files": ("a list of pathlib.Path", _all_of(Path)),
    "import_before_fork": ("a function that finishes the import after the fork", callable),
    "install_advice": ("a str", _is_text),
    "loading_variables": ("a dict from str to str", _mapping(str, str)),
    "memory_gauge": ("a function that reads the bytes in use", callable),
    "outside_programs": ("a str", _is_text),
    "wrong_build": ('a str that says what is wrong, or ""', _is_text),
}
# These ask neither TensorFlow nor a driver, so an exception in one is the backend's own mistake.
_SELF_CONTAINED = ("builds", "cards_in_log", "diagnose", "expectation_files", "install_advice")


def with_checked_hooks(backend: Backend) -> Backend:
    """The same backend. From now on a hook that returns the wrong thing raises HookError."""
    for name in _COLLECTIONS:
        value = getattr(backend, name, None)
        if value and isinstance(value, str):
            raise HookError(
                f"{type(backend).__name__}.{name} is the string {value!r}, but it must be a "
                f"collection of strings, such as ({value!r},)"
            )
    for name in _RETURNS:
        if hasattr(backend, name):
            setattr(backend, name, _checked(backend, name))
    return backend


def _checked(backend: Backend, name: str) -> Callable[..., Any]:
    hook = getattr(backend, name)
    wanted, is_right = _RETURNS[name]
    subject = f"{type(backend).__name__}.{name}() of the {backend.name} backend"
    if not callable(hook):
        raise HookError(f"{subject} must be a method, but it is {_brief.repr(hook)}")

    @functools.wraps(hook)
    def checked(*arguments: Any, **keywords: Any) -> Any:
        try:
            value: Any = hook(*arguments, **keywords)
            value = list(value) if isinstance(value, Iterator) else value
        except Exception as error:
            if name not in _SELF_CONTAINED or isinstance(error, HookError):
                raise
            raise HookError(f"{subject} raised {type(error).__name__}: {error}") from error
        if not is_right(value):
            raise HookError(f"{subject} returned {_brief.repr(value)}, but it must return {wanted}")
        if isinstance(value, Discovery):
            _check_selectors(subject, value, backend)
        return value

    return checked


def _check_selectors(subject: str, found: Discovery, backend: Backend) -> None:
    # A lone GPU is never selected.
    if backend.visibility_variable and found.cards[1:] and len(found.selectors) < len(found.cards):
        raise HookError(
            f"{subject} returned {len(found.cards)} cards and {len(found.selectors)} selectors. "
            f"Give each card the entry of {backend.visibility_variable} that selects it"
        )
