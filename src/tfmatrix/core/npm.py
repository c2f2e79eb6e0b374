"""The npm packages among a row's requirements. Each has a scope, and so starts with @."""

from __future__ import annotations

from contextlib import suppress
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet

# The folder in an environment's site-packages into which they are unpacked.
NPM_FOLDER = "npm-packages"
NPM_NAME = r"@[a-z0-9][\w.-]*/[a-z0-9][\w.-]*"


class NpmPackage(NamedTuple):
    name: str
    # A version, a tag such as "latest", or the file: URL of a tarball.
    wanted: str

    @classmethod
    def parse(cls, requirement: str) -> NpmPackage:
        name, _, wanted = requirement[1:].partition("@")
        return cls(f"@{name}", wanted or "latest")

    @property
    def is_tarball(self) -> bool:
        return self.wanted.startswith("file:")

    def __str__(self) -> str:
        return f"{self.name}@{self.wanted}"


def is_npm(requirement: str) -> bool:
    return requirement.startswith("@")


def parse_requirement(text: str) -> Requirement:
    """The name, version and URL of a requirement of either kind."""
    if not is_npm(text):
        return Requirement(text)
    package, requirement = NpmPackage.parse(text), Requirement("npm")
    requirement.name = package.name
    requirement.url = package.wanted if package.is_tarball else None
    with suppress(InvalidSpecifier):
        requirement.specifier = SpecifierSet(f"=={package.wanted}")
    return requirement
