"""A row's packages: requirements, local wheels, and candidates that take their place."""

from __future__ import annotations

import zipfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import filterfalse
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import InvalidWheelFilename, canonicalize_name, parse_wheel_filename

from tfmatrix.backends import Backend
from tfmatrix.core.errors import UserError
from tfmatrix.core.npm import is_npm, parse_requirement
from tfmatrix.core.plan import Row
from tfmatrix.matrix.npm_requirements import (
    is_npm_text,
    read_manifest,
    read_npm_requirement,
    with_npm_candidates,
)


def read_requirement(text: str, folder: Path) -> str:
    """Turns a requirement, or a wheel's path from `folder`, into pip's form. Raises ValueError."""
    if is_npm_text(text):
        return read_npm_requirement(text, folder)
    if text.lower().endswith(".whl") and "://" not in text:
        wheel = (folder / Path(text.replace("\\", "/")).expanduser()).resolve()
        try:
            return f"{parse_wheel_filename(wheel.name)[0]} @ {wheel.as_uri()}"
        except InvalidWheelFilename:
            example = "name-1.0-cp310-cp310-linux_x86_64.whl"
            raise ValueError(f"{wheel.name} is not a wheel's full name, like {example}") from None
    try:
        requirement = Requirement(text)
    except InvalidRequirement:
        example = "tensorflow==2.22.0, or the path of a .whl file"
        raise ValueError(f"{text!r} is not a requirement such as {example}") from None
    url = urlsplit(requirement.url or "")
    if url.query or url.password or (url.username and "ssh" not in url.scheme):
        advice = "Use the row's `index`, or ~/.netrc"
        raise ValueError(f"credentials in the URL of {requirement.name} would be logged. {advice}")
    return str(requirement) if requirement.url else " ".join(text.split())


def package_name(requirement: str) -> str:
    return canonicalize_name(parse_requirement(requirement).name)


def local_file(requirement: str) -> Path | None:
    """The path of a local wheel, or of an npm package's tarball."""
    url = urlsplit(parse_requirement(requirement).url or "")
    is_local = url.scheme == "file" and (is_npm(requirement) or url.path.endswith(".whl"))
    return Path(url2pathname(url.path)) if is_local else None


def local_wheels(requirements: Iterable[str]) -> dict[str, Path]:
    """The local wheels and tarballs, by package. Raises UserError if one is missing."""
    wheels = {}
    for text in requirements:
        wheel = local_file(text)
        if wheel:
            wheels[package_name(text)] = wheel
            if is_npm(text):
                _check_tarball(wheel, parse_requirement(text).name)
            elif not wheel.is_file():
                raise UserError(f"the wheel {wheel} does not exist")
            elif not zipfile.is_zipfile(wheel):
                raise UserError(f"{wheel} is not a valid zip file; build or copy it again")
    return wheels


def _check_tarball(tarball: Path, name: str) -> None:
    try:
        found = read_manifest(tarball)[0]
    except ValueError as error:
        raise UserError(str(error)) from None
    if found != name:
        raise UserError(f"{tarball} holds {found}, not {name}")


def default_bounds(lines: Iterable[str], backend: Backend) -> list[str]:
    """What to install beside a build, unless the lines name that package themselves.

    TensorFlow 2.20 to 2.22 accept any new NumPy, but cannot be imported with NumPy 2.6. The bound
    is not in the rows, so that matrices and tox.ini files which predate that NumPy keep working.
    """
    names = {package_name(line): "" for line in lines if line[0] != "-"}
    return ["numpy<2.6"] if backend.builds(names) and "numpy" not in names else []


def with_candidates(row: Row, candidates: Sequence[str], backends: Mapping[str, Backend]) -> Row:
    """The row with each candidate in place of the package that it is a build of."""
    builds = {name for backend in backends.values() for name in backend.distributions}
    family = set(backends[row.backend].distributions)
    pinned = {package_name(text) for text in row.packages}
    for_harness = {*map(package_name, backends[row.backend].harness_packages), "pytest"}
    replaced: set[str] = set()
    row = replace(row, packages=with_npm_candidates(row, list(filter(is_npm, candidates))))
    for candidate in filterfalse(is_npm, candidates):
        name = package_name(candidate)
        # tf-nightly takes the place of tensorflow, since both unpack into one folder.
        targets = {name} if name in pinned or name not in family else (family & pinned) or {name}
        if targets & replaced:
            raise UserError(f"--with names two builds of {name}; give one")
        # On a row of npm packages, a mistyped one must not be fetched from the Python index.
        is_foreign = any(map(is_npm, pinned)) and name not in pinned | for_harness
        if is_foreign or (name in builds and name not in pinned | family):
            wanted = ", ".join(sorted(pinned & builds))
            raise UserError(f"{name} is not a build for {row.name}, which tests {wanted}")
        replaced |= targets
        kept = [text for text in row.packages if package_name(text) not in targets]
        extras = [_swapped(text, candidate, targets) for text in row.hardware_packages]
        own = [_swapped(text, candidate, targets) for text in row.packages if text not in kept]
        row = replace(row, packages=[*(own or [candidate]), *kept], hardware_packages=extras)
    return row


def _swapped(text: str, candidate: str, targets: set[str]) -> str:
    if package_name(text) not in targets:
        return text
    requirement = Requirement(candidate)
    requirement.extras = {*requirement.extras, *Requirement(text).extras}
    return str(requirement)
