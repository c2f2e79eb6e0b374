"""The builds that an entry applies to, and the `when` that selects just one of them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

from packaging.specifiers import Specifier
from packaging.utils import parse_wheel_filename
from packaging.version import InvalidVersion, Version

from tfmatrix.backends import Backend
from tfmatrix.core.errors import UserError
from tfmatrix.core.expectations import When, as_list
from tfmatrix.core.npm import is_npm, parse_requirement
from tfmatrix.core.ranges import parse_range
from tfmatrix.core.record import HARDWARE, Evidence, Record
from tfmatrix.core.text import suggestion
from tfmatrix.matrix.expectations import fits_build, version_called
from tfmatrix.matrix.reading import Matrix
from tfmatrix.matrix.requirements import local_file, package_name

_USUAL_SYSTEM = "linux"
# Stands for whatever is newest, where a row does not pin a package.
_UNPINNED = "9999"


@dataclass
class Build:
    backend: Backend
    packages: Mapping[str, str]
    system: str
    # The packages whose versions distinguish it from other builds.
    identifying: tuple[str, ...] = ()

    @property
    def versions(self) -> list[Version]:
        return [Version(self.packages[name]) for name in self.identifying]

    def fits(self, when: When) -> bool:
        """Like `fits_build`, but with the build's operating system and not this computer's."""
        others = when.copy()
        others.pop("system", None)
        on_system = self.system in as_list(when.get("system", self.system))
        return on_system and fits_build(others, self.backend, self.packages)

    def selector(self, evidence: Evidence, exact: bool) -> When:
        """The `when` for a new entry. Unless `exact`, it names neither the emulator nor Linux."""
        when: When = {"backend": self.backend.name}
        if self.identifying:
            when["packages"] = {name: f"=={self.packages[name]}" for name in self.identifying}
        if exact or self.system != _USUAL_SYSTEM:
            when["system"] = self.system
        if exact or evidence == HARDWARE:
            when["evidence"] = evidence
        return when

    def with_later(self, when: When) -> When:
        """One of its selectors, extended to the later versions of its packages."""
        ranges = [(name, version_range(self.packages[name], True)) for name in self.identifying]
        return {**when, "packages": dict(ranges)} if ranges else when


def version_range(version: str, and_later: bool) -> str:
    # Only == takes a local version, such as 1.0+abc.
    return f">={Version(version).public}" if and_later and _is_version(version) else f"=={version}"


def build_of(record: Record, matrix: Matrix) -> Build:
    if record.backend not in matrix.backends:
        advice = suggestion(record.backend, matrix.backends)
        raise UserError(
            f"{record.env} ran on {record.backend!r}, no backend of this matrix{advice}"
        )
    backend = matrix.backends[record.backend]
    row = matrix.rows.get(record.env)
    pinned = [package_name(text) for text in (row.packages if row else ()) if _pin(text)]
    names = dict.fromkeys([*backend.builds(record.packages), *pinned])
    identifying = tuple(name for name in names if _is_version(record.packages.get(name, "")))
    return Build(
        backend, record.packages, record.system.partition("-")[0] or _USUAL_SYSTEM, identifying
    )


def builds_of_rows(matrix: Matrix, like: Build) -> Iterator[Build]:
    """The build that each environment pins. Versions of dependencies are copied from `like`."""
    named = {package_name(text) for row in matrix.rows.values() for text in row.packages}
    named.update(name for backend in matrix.backends.values() for name in backend.distributions)
    for row in matrix.rows.values():
        packages = {name: it for name, it in like.packages.items() if name not in named}
        pins = {package_name(text): _pin(text) for text in row.packages}
        for text in row.packages:
            name = package_name(text)
            known = like.packages.get(name, "")
            allowed = _is_version(known) and parse_requirement(text).specifier.contains(known, True)
            packages[name] = pins[name] or (known if allowed else _UNPINNED)
        # A mere bound on a dependency, such as numpy<2, does not tell one build from another.
        backend = matrix.backends[row.backend]
        identifying = tuple(name for name in pins if pins[name] or name in backend.builds(packages))
        yield Build(backend, packages, _USUAL_SYSTEM, identifying)


def is_same_build(row: Build, ran: Build) -> bool:
    pins_hold = all(
        _is_version(ran.packages.get(name, ""))
        and Version(ran.packages[name]) == Version(row.packages[name])
        for name in row.identifying
    )
    return row.backend is ran.backend and row.system == ran.system and pins_hold


def names_other_versions(when: When, builds: list[Build]) -> bool:
    """Whether its ranges include a version that none of these builds has.

    Later versions do not count where the range starts at one of the builds, as a new entry's does.
    """
    for name, ranges in when.get("packages", {}).items():
        for text in as_list(ranges):
            clauses = parse_range(text)
            exact = any(it.operator == "==" and "*" not in it.version for it in clauses)
            ran = any(build.fits({"packages": {name: text}}) for build in builds)
            starts_here = any(_starts_at(clauses, name, build) for build in builds)
            if clauses and not ((exact or starts_here) and ran):
                return True
    return False


def _starts_at(clauses: list[Specifier], name: str, build: Build) -> bool:
    version = version_called(name, build.backend, build.packages)
    return _is_version(version) and any(
        it.operator == ">=" and Version(it.version) == Version(Version(version).public)
        for it in clauses
    )


def without_backend(when: When, build: Build, backends: list[str]) -> When | None:
    """The `when` without the build's backend. `backends` are those that read the entry's file."""
    others = [name for name in as_list(when.get("backend", backends)) if name != build.backend.name]
    return {**when, "backend": others} if others else None


def without_version(when: When, build: Build) -> Iterator[tuple[str, When]]:
    """Each package whose version can exclude the build, with the `when` that excludes it.

    Those that end the range at this version come first, since a fix usually stays.
    """
    yield from _without_version(when, build, and_later=True)
    yield from _without_version(when, build, and_later=False)


def _without_version(when: When, build: Build, and_later: bool) -> Iterator[tuple[str, When]]:
    packages = when.get("packages", {})
    for name in dict.fromkeys([*packages, *build.identifying]):
        version = version_called(name, build.backend, build.packages)
        if not _is_version(version):
            continue
        ranges = []
        for text in as_list(packages.get(name, "*")):
            clauses = parse_range(text)
            if not build.fits({"packages": {name: text}}):
                ranges.append(text)
            elif any(it.operator == "==" and "*" not in it.version for it in clauses):
                continue
            elif not and_later:
                ranges.append(",".join([*map(str, clauses), f"!={version}"]))
            elif not _starts_at(clauses, name, build):
                ranges.append(",".join([*map(str, clauses), f"<{Version(version).public}"]))
        if ranges:
            narrower = {
                **packages,
                name: ranges if isinstance(packages.get(name), list) else ranges[0],
            }
            yield name, {**when, "packages": narrower}


def _pin(text: str) -> str:
    wheel = local_file(text)
    if wheel and not is_npm(text):
        return str(parse_wheel_filename(wheel.name)[1])
    exact = (it.version for it in parse_requirement(text).specifier if it.operator == "==")
    return next(filter(_is_version, exact), "")


def _is_version(text: str) -> bool:
    with suppress(InvalidVersion):
        return bool(Version(text))
    return False
