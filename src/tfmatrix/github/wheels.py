"""Decides which of the wheels that an earlier job built each row tests."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from packaging.tags import Tag, compatible_tags, cpython_tags
from packaging.utils import InvalidWheelFilename, parse_wheel_filename
from packaging.version import Version

from tfmatrix.core.errors import UserError
from tfmatrix.core.plan import Row
from tfmatrix.matrix.npm_requirements import read_manifest
from tfmatrix.matrix.reading import Matrix
from tfmatrix.matrix.requirements import package_name
from tfmatrix.system.platforms import platform_name
from tfmatrix.system.storage import progress

_EVERYWHERE = [Tag("py3", "none", "any")]


@dataclass(frozen=True)
class Wheel:
    """A wheel, or an npm package's tarball."""

    path: Path
    package: str
    version: Version | str
    tags: frozenset[Tag]


def read_wheels(folder: Path, artifact: str) -> list[Wheel]:
    wheels = []
    for path in sorted(folder.rglob("*.whl")):
        try:
            package, version, _, tags = parse_wheel_filename(path.name)
        except InvalidWheelFilename as error:
            raise UserError(f"the artifact {artifact!r} has a misnamed wheel: {error}") from None
        wheels.append(Wheel(path, package, version, tags))
    has_wheels = bool(wheels)
    for path in sorted(folder.rglob("*.tgz")):
        try:
            wheels.append(Wheel(path, *read_manifest(path), frozenset(_EVERYWHERE)))
        except ValueError as error:
            # Beside wheels it may be anything, such as their debug symbols.
            if not has_wheels:
                raise UserError(f"the artifact {artifact!r} has a bad tarball: {error}") from None
            progress(f"not tested: {error}")
    if not wheels:
        advice = "Upload one in an earlier job, and name that job under `needs`"
        raise UserError(
            f"this run has no artifact {artifact!r} with a .whl file or a .tgz. {advice}"
        )
    return wheels


def check_all_are_tested(wheels: Sequence[Wheel], rows: Sequence[Row], matrix: Matrix) -> None:
    """Otherwise the workflow would pass on the pinned releases alone."""
    tested = {package for row in rows for package in _packages(row, matrix)}
    for wheel in wheels:
        if wheel.package not in tested:
            names = ", ".join(row.name for row in rows)
            advice = f"Add {wheel.package} to a row's `packages`, or choose other rows with `envs`"
            raise UserError(f"none of the rows ({names}) would test {wheel.path.name}. {advice}")


def wheels_for(row: Row, wheels: Sequence[Wheel], matrix: Matrix) -> list[Path]:
    """For each of the row's packages that was built, the wheel that pip would choose here."""
    python = tuple(map(int, row.python.split(".")[:2]))
    best_first = [*cpython_tags(python), *compatible_tags(python, "cp{}{}".format(*python))]
    chosen = []
    for package in sorted(_packages(row, matrix) & {wheel.package for wheel in wheels}):
        built = [wheel for wheel in wheels if wheel.package == package]
        fitting = [wheel for tag in best_first for wheel in built if tag in wheel.tags]
        names = ", ".join(wheel.path.name for wheel in built)
        if not fitting:
            raise UserError(
                f"{row.name} needs {package} for Python {row.python} on {platform_name()}, and the "
                f"wheels are {names}. Build that one too, or change the row's `python` or `runners`"
            )
        if len({wheel.version for wheel in fitting}) > 1:
            raise UserError(f"{row.name} can test only one version of {package}, not {names}")
        chosen.append(fitting[0].path)
    return chosen


def _packages(row: Row, matrix: Matrix) -> set[str]:
    """With the other builds of its backend, as tf-nightly may take the place of tensorflow."""
    return {*map(package_name, row.packages), *matrix.backends[row.backend].distributions}
