"""Checks that the installed build is the one that the row names."""

from __future__ import annotations

import re
from typing import Any, Collection, Mapping

from packaging.utils import canonicalize_name

from tfmatrix.backends import Backend
from tfmatrix.backends.loading import tensorflow_distributions
from tfmatrix.core.npm import parse_requirement
from tfmatrix.core.plan import Row


def wrong_packages(
    row: Row | None, backend: Backend, packages: Mapping[str, str], candidates: Collection[str]
) -> list[str]:
    """How the installed packages differ from the row's. `candidates` may differ on purpose."""
    exempt = {canonicalize_name(name) for name in candidates}
    problems = []
    for wanted in map(parse_requirement, row.packages if row else ()):
        name = canonicalize_name(wanted.name)
        if name in exempt or (wanted.marker and not wanted.marker.evaluate()):
            continue
        if name not in packages:
            problems.append(f"the row names {name}, which is not installed")
        elif not wanted.specifier.contains(packages[name], prereleases=True):
            problems.append(f"the row names {name}{wanted.specifier}, not {packages[name]}")
    if not exempt and not set(backend.distributions) & set(packages):
        problems.append(f"the {backend.name} backend needs {' or '.join(backend.distributions)}")
    providers = sorted(packages.keys() & tensorflow_distributions())
    if len(providers) > 1:
        problems.append(f"{' and '.join(providers)} are both installed, and overwrite each other")
    return problems


def wrong_import(backend: Backend, tf: Any, packages: Mapping[str, str]) -> str:
    """Why the TensorFlow that was imported is not the installed build, or nothing."""
    versions = [packages[name] for name in backend.core_distributions if name in packages]
    imported = getattr(tf, "__version__", "")
    if not imported:
        return "`import tensorflow` gave a module that is not TensorFlow"
    if versions and _release(imported) not in map(_release, versions):
        return f"TensorFlow {imported} was imported, but {versions[0]} is installed"
    reason = backend.wrong_build(tf)
    return f"this is not a {backend.name} build: {reason}" if reason else ""


def _release(version: str) -> list[str]:
    return re.findall(r"\d+", version)[:3]
