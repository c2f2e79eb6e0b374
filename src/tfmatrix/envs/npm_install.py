"""Unpacks npm packages into an environment. Their scripts are not run, nor dependencies added."""

from __future__ import annotations

import shutil
import tarfile
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from tfmatrix.core.errors import UserError
from tfmatrix.core.npm import NPM_FOLDER, NpmPackage
from tfmatrix.envs.npm_registry import NpmRegistry
from tfmatrix.matrix.npm_requirements import TARBALL_ERRORS
from tfmatrix.matrix.requirements import local_file


def npm_tarballs(requirements: Iterable[str], project: Path) -> dict[str, Path]:
    """The tarball of each package, by name. `project` is the folder that may have an .npmrc."""
    packages = {text: NpmPackage.parse(text) for text in requirements}
    return {
        package.name: local_file(text) or NpmRegistry(project).tarball(package)
        for text, package in packages.items()
    }


def unpack(name: str, tarball: Path, site_packages: Path) -> None:
    """Takes the plain files, without the folder that they share, which is usually `package`."""
    try:
        with tarfile.open(tarball) as archive:
            for member in archive:
                parts = PurePosixPath(member.name).parts[1:]
                if ".." in parts or any("\\" in part or ":" in part for part in parts):
                    raise ValueError(f"{member.name!r} is outside the package")
                if parts and member.isfile() and (source := archive.extractfile(member)):
                    target = site_packages.joinpath(NPM_FOLDER, name, *parts)
                    target.parent.mkdir(parents=True, exist_ok=True)
                    with target.open("wb") as file:
                        shutil.copyfileobj(source, file)
    except TARBALL_ERRORS as error:
        raise UserError(f"cannot unpack the tarball of {name}: {error}") from None
