"""Reads an npm package as a row or --with gives it, and puts candidates in a row."""

from __future__ import annotations

import json
import re
import tarfile
import zlib
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from tfmatrix.core.errors import UserError
from tfmatrix.core.npm import NPM_NAME, NpmPackage, is_npm
from tfmatrix.core.plan import Row

TARBALL_ERRORS = (OSError, EOFError, ValueError, tarfile.TarError, zlib.error)
NPM_VERSION = re.compile(r"\d+\.\d+\.\d+([-+][\w.+-]+)?")
_TAG = re.compile(r"[a-z][\w-]*")
_NAMED = re.compile(rf"({NPM_NAME})(?:(?:@|==)(.+))?")


def is_npm_text(text: str) -> bool:
    return is_npm(text) or (text.lower().endswith(".tgz") and "://" not in text)


def read_npm_requirement(text: str, folder: Path) -> str:
    """Turns a package, or a tarball's path from `folder`, into npm's form. Raises ValueError."""
    named = _NAMED.fullmatch(text)
    name, wanted = (named[1], named[2] or "latest") if named else ("", text)
    if name and (NPM_VERSION.fullmatch(wanted) or _TAG.fullmatch(wanted)):
        return f"{name}@{wanted}"
    if name and wanted.startswith("file:///"):
        return f"{name}@{wanted}"
    if wanted.lower().endswith(".tgz") and "://" not in wanted:
        path = Path(wanted.removeprefix("file:").replace("\\", "/")).expanduser()
        tarball = (folder / path).resolve()
        return f"{name or read_manifest(tarball)[0]}@{tarball.as_uri()}"
    raise ValueError(
        f"{text!r} is not an npm package such as @scope/name@1.2.3. Give one exact version, "
        "a tag such as latest, or the path of a .tgz file"
    )


def read_manifest(tarball: Path) -> tuple[str, str]:
    """The name and the version in the tarball's package.json. Raises ValueError."""
    if not tarball.is_file():
        raise ValueError(f"the tarball {tarball} does not exist")
    try:
        with tarfile.open(tarball) as archive:
            found = (it for it in archive if PurePosixPath(it.name).parts[1:] == ("package.json",))
            file = archive.extractfile(next(found))
            manifest = json.load(file) if file else {}
        name, version = manifest["name"], manifest["version"]
        if not re.fullmatch(NPM_NAME, name) or not NPM_VERSION.fullmatch(version):
            raise ValueError(f"{name}@{version} is not of the form @scope/name@1.2.3")
    except (StopIteration, KeyError, TypeError):
        cause = "it has no package.json with a name and a version"
    except TARBALL_ERRORS as error:
        cause = str(error).partition(":\n")[0]
    else:
        return name, version
    raise ValueError(f"{tarball} is not an npm package as `npm pack` makes it: {cause}")


def with_package_name(text: str, row: Row) -> str:
    """For --with, a version alone means that of the row's first npm package."""
    first = next(filter(is_npm, row.packages), "")
    return (
        f"{NpmPackage.parse(first).name}@{text}" if first and NPM_VERSION.fullmatch(text) else text
    )


def with_npm_candidates(row: Row, candidates: Sequence[str]) -> list[str]:
    """The row's packages, with each candidate in place of the package of its name.

    Packages that are released together work only together. So a version of the row's first npm
    package is also given to the others that the row pins to the same version as that one.
    """
    pinned = [NpmPackage.parse(text) for text in row.packages if is_npm(text)]
    chosen: dict[str, str] = {}
    for name, wanted in map(NpmPackage.parse, candidates):
        if name not in (it.name for it in pinned):
            tested = ", ".join(it.name for it in pinned) or "no npm package"
            raise UserError(f"{name} is not a build for {row.name}, which tests {tested}")
        if name in chosen:
            raise UserError(f"--with names two builds of {name}; give one")
        chosen[name] = wanted
    if not chosen:
        return row.packages
    lead = NpmPackage(pinned[0].name, chosen.get(pinned[0].name, pinned[0].wanted))
    together = [it.name for it in pinned if it.wanted == pinned[0].wanted and not lead.is_tarball]
    chosen = {**dict.fromkeys(together, lead.wanted), **chosen}
    packages = [NpmPackage(name, chosen.get(name, wanted)) for name, wanted in pinned]
    return [*map(str, packages), *(text for text in row.packages if not is_npm(text))]
