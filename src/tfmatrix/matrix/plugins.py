"""The keys by which a row describes a device plugin, and so needs no backend.py."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any, cast

from packaging.utils import canonicalize_name

from tfmatrix.backends import Backend
from tfmatrix.backends.loading import tensorflow_distributions
from tfmatrix.core.expectations import as_list
from tfmatrix.core.plan import PluginEntry
from tfmatrix.core.text import suggestion
from tfmatrix.matrix.document import Document
from tfmatrix.matrix.requirements import local_file, package_name

_KEYS = [key for key in PluginEntry.__annotations__ if key != "name"]
_LISTS = ("features", "missing_features")
# Rows often pin these for TensorFlow's sake.
_NO_PLUGINS = ("keras", "numpy", "protobuf", *Backend.code_distributions)


def describes_plugin(document: Document, row: str, inherited: PluginEntry | None) -> bool:
    """Whether a row's backend is made from its keys, or from those of the row that it extends."""
    entry, where = document.data["environments"][row], ("environments", row)
    given = [key for key in _KEYS if key in entry]
    if given and "backend" in entry:
        advice = f"keep one of `backend` and `{given[0]}`; a backend's class has such settings"
        raise document.error((*where, given[0]), advice)
    if given and not inherited and "device_type" not in entry:
        raise document.error((*where, given[0]), "only a row with a device_type has this key")
    return bool(given or inherited) and "backend" not in entry


def plugin_of(
    document: Document,
    row: str,
    requirements: Sequence[str],
    inherited: PluginEntry | None,
    taken: Collection[str],
) -> PluginEntry:
    """A row that changes nothing about the plugin shares the backend of the row that it extends."""
    entry, where = document.data["environments"][row], ("environments", row)
    keys: dict[str, Any] = {**(inherited or {})}
    if keys.get("plugin") not in set(map(package_name, requirements)):
        keys["plugin"] = _likeliest_plugin(requirements)
    keys |= {it: as_list(entry[it]) if it in _LISTS else entry[it] for it in _KEYS if it in entry}
    keys["plugin"] = canonicalize_name(keys["plugin"])
    if not keys["plugin"]:
        raise document.error((*where, "packages"), "add the plugin's wheel or package")
    if keys["device_type"] == "CPU":
        raise document.error((*where, "device_type"), "a plugin's device type cannot be CPU")
    known = Backend().all_features()
    for feature in set(keys.get("missing_features", ())) - known:
        message = f"unknown feature {feature!r}{suggestion(feature, known)}"
        raise document.error((*where, "missing_features"), message)
    if keys != inherited:
        if row in taken:
            raise document.error(where, "a backend has this name already; rename the row")
        keys["name"] = row
    return cast(PluginEntry, keys)


def _likeliest_plugin(requirements: Sequence[str]) -> str:
    """The first local wheel, or else the first package, that is not TensorFlow or part of it."""
    others = {*tensorflow_distributions(), *_NO_PLUGINS}
    wheels_first = sorted(requirements, key=lambda text: local_file(text) is None)
    return next((name for name in map(package_name, wheels_first) if name not in others), "")
