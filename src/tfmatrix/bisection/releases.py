"""The releases between two versions, each with a Python that it supports."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.tags import Tag, compatible_tags, cpython_tags
from packaging.utils import parse_wheel_filename
from packaging.version import InvalidVersion, Version

from tfmatrix.bisection.package_index import File
from tfmatrix.core.errors import UserError
from tfmatrix.envs.npm_registry import NpmRegistry
from tfmatrix.matrix.npm_requirements import read_manifest

# The harness needs 3.7.
_MINORS = range(7, 20)
_NEIGHBOURS_SHOWN = 3


@dataclass(frozen=True)
class Release:
    version: Version
    # Both are empty if the release has no file that installs on this platform.
    python: str = ""
    requirement: str = ""


def releases_between(
    files: Iterable[File], package: str, good: Version, bad: Version, python: str, pre: bool
) -> list[Release]:
    """The releases from `good` to `bad`, each with the supported Python nearest to `python`."""
    by_version = _by_version(files, package)
    return [
        _release(package, version, by_version[version], python)
        for version in _versions_between(list(by_version), package, good, bad, pre)
        if version in (good, bad) or not all(file.yanked for file in by_version[version])
    ]


def npm_releases_between(
    folder: Path | None, package: str, good: Version, bad: Version, python: str, pre: bool
) -> list[Release]:
    """The same for an npm package, from the tarballs in a folder or else from the registry."""
    if folder:
        sources = _tarballs_in(folder, package)
    else:
        sources = {version: version for version in NpmRegistry(Path.cwd()).versions(package)}
    wanted = {}
    for text, source in sources.items():
        with suppress(InvalidVersion):
            wanted[Version(text)] = f"{package}@{source}"
    versions = _versions_between(list(wanted), package, good, bad, pre)
    return [Release(version, python, wanted[version]) for version in versions]


def _tarballs_in(folder: Path, package: str) -> dict[str, str]:
    """The URL of each version's tarball."""
    if not folder.is_dir():
        raise UserError(f"there is no folder {folder}")
    try:
        manifests = {path: read_manifest(path) for path in sorted(folder.resolve().rglob("*.tgz"))}
    except ValueError as error:
        raise UserError(str(error)) from None
    return {it: path.as_uri() for path, (name, it) in manifests.items() if name == package}


def _versions_between(
    known: Sequence[Version], package: str, good: Version, bad: Version, pre: bool
) -> list[Version]:
    for end in (good, bad):
        if end not in known:
            raise UserError(f"{package} has no release {end}; {_neighbours(known, end)}")
    pre = pre or good.is_prerelease or bad.is_prerelease
    between = [
        version
        for version in known
        if min(good, bad) < version < max(good, bad) and (pre or not version.is_prerelease)
    ]
    return sorted([good, *between, bad], reverse=good > bad)


def _by_version(files: Iterable[File], package: str) -> dict[Version, list[File]]:
    found: dict[Version, list[File]] = {}
    for file in files:
        version = file.version_of(package)
        if version:
            found.setdefault(version, []).append(file)
    return found


def _neighbours(versions: Sequence[Version], missing: Version) -> str:
    below = sorted(version for version in versions if version < missing)[-_NEIGHBOURS_SHOWN:]
    above = sorted(version for version in versions if version > missing)[:_NEIGHBOURS_SHOWN]
    if not versions:
        return "no release of it was found"
    return f"the nearest are {', '.join(map(str, [*below, *above]))}"


def _release(package: str, version: Version, files: Sequence[File], python: str) -> Release:
    own = int(python.split(".")[1])
    wheels = [file for file in files if file.name.endswith(".whl")]
    for minor in sorted(_MINORS, key=lambda minor: (abs(minor - own), minor)):
        for file in wheels or files:
            if _supports(file, minor):
                pin = f" @ {file.path.as_uri()}" if file.path else f"=={version}"
                return Release(version, python if minor == own else f"3.{minor}", package + pin)
    return Release(version)


def _supports(file: File, minor: int) -> bool:
    if file.name.endswith(".whl") and not parse_wheel_filename(file.name)[3] & _tags(minor):
        return False
    try:
        # Patch levels are left to the installer.
        wanted = SpecifierSet(file.requires_python)
        return any(wanted.contains(f"3.{minor}.{patch}") for patch in (0, 99))
    except InvalidSpecifier:
        return True


@cache
def _tags(minor: int) -> frozenset[Tag]:
    abi = f"cp3{minor}{'m' if minor == 7 else ''}"
    return frozenset(
        [*cpython_tags((3, minor), [abi]), *compatible_tags((3, minor), f"cp3{minor}")]
    )
