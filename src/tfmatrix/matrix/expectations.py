"""Reads expectation files, and picks the entries that are about an installed build."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from packaging.utils import canonicalize_name

from tfmatrix.backends import Backend
from tfmatrix.core.expectations import Entry, When, as_list, vague_entries
from tfmatrix.core.ranges import check_driver_range, in_range, parse_range
from tfmatrix.core.text import suggestion
from tfmatrix.matrix.document import Document, Where
from tfmatrix.matrix.reading import Matrix
from tfmatrix.system.platforms import system_name
from tfmatrix.system.storage import BUILT_IN

SHARED_EXPECTATIONS = BUILT_IN / "backends" / "expectations.yaml"
# Beside an expectations.yaml, a file of the same format for the many entries about op cases.
OP_EXPECTATIONS = "op_expectations.yaml"
SECTIONS = ("expectations", "undecided")
_NO_REASON = re.compile(r"(todo\b.*)?", re.IGNORECASE | re.DOTALL)


def expectation_places(matrix: Matrix, backend: Backend) -> list[Path]:
    """The expectation files for a backend, existing or not, the most specific last."""
    own = [*([] if backend.suite else [SHARED_EXPECTATIONS]), *backend.expectation_files()]
    about_ops = [path.with_name(OP_EXPECTATIONS) for path in own]
    paths = [*filter(Path.is_file, about_ops), *own, *matrix.expectation_files]
    return list(dict.fromkeys(path.resolve() for path in paths))


def expectation_files(matrix: Matrix, backend: Backend) -> list[Path]:
    return [path for path in expectation_places(matrix, backend) if path.is_file()]


def check_expectations(matrix: Matrix, backends: Iterable[str]) -> list[str]:
    """Raises UserError for a file that a run on these backends would refuse. Returns warnings."""
    files = [path for name in backends for path in expectation_files(matrix, matrix.backends[name])]
    sections = [read_expectations(path, matrix) for path in dict.fromkeys(files)]
    return vague_entries(entry for each in sections for entry in each["expectations"])


def read_expectations(
    path: Path, matrix: Matrix, need_reasons: bool = True
) -> dict[str, list[Entry]]:
    """The entries of each section."""
    document = Document(path, "expectations")
    sections = {section: document.data.get(section, []) for section in SECTIONS}
    for section in SECTIONS:
        for at, entry in enumerate(sections[section]):
            where = (section, at)
            if need_reasons and not is_reason(entry["reason"]):
                raise document.error(
                    (*where, "reason"), "give a reason in place of TODO or empty text"
                )
            if section == "expectations" and ("answer" in entry) == ("fails" in entry):
                raise document.error(where, "give exactly one of `answer` and `fails`")
            _check_selector(document, (*where, "when"), entry.get("when", {}), matrix)
            lists = ("test", "fails", "confirmed")
            entry.update({key: as_list(entry[key]) for key in lists if key in entry})
            for outcome in (it for it in entry.get("fails", ()) if "test" in it):
                outcome["test"] = as_list(outcome["test"])
            _check_confirmation(document, where, entry)
            # With a `when`, that withdraws an earlier entry's issue for those builds.
            statuses = {outcome["status"] for outcome in entry.get("fails", ())}
            if statuses == {"passed"} and not entry.get("when"):
                raise document.error((*where, "fails"), "name at least one way in which it fails")
            entry["origin"] = document.origin(where)
    return sections


def is_reason(text: str) -> bool:
    return not _NO_REASON.fullmatch(text)


def version_called(name: str, backend: Backend, packages: Mapping[str, str]) -> str:
    """A package's version, or "". `tensorflow` is whichever distribution provides TensorFlow."""
    names: Iterable[str] = [canonicalize_name(name)]
    if names == ["tensorflow"]:
        names = (*backend.core_distributions, *backend.distributions, "tensorflow")
    return next((packages[each] for each in names if each in packages), "")


def fits_build(when: When, backend: Backend, packages: Mapping[str, str]) -> bool:
    """Whether the build and the system fit. The GPUs and driver are known only for a case."""
    for wanted, actual in (
        (when.get("system"), system_name()),
        (when.get("backend"), backend.name),
        # Programs ask a CPU-only build for "GPU" too.
        (when.get("device_type"), backend.device_type or "GPU"),
    ):
        if wanted and actual not in as_list(wanted):
            return False
    for name, ranges in when.get("packages", {}).items():
        version = version_called(name, backend, packages)
        if not version or not any(in_range(version, text) for text in as_list(ranges)):
            return False
    return True


def version_lapse(when: When, backend: Backend, packages: Mapping[str, str]) -> str:
    """If only the versions of installed packages keep an entry from applying: how they differ."""
    ranges = when.get("packages", {})
    installed = {name: version_called(name, backend, packages) for name in ranges}
    if not all(installed.values()) or not fits_build({**when, "packages": {}}, backend, packages):
        return ""
    return "; ".join(
        f"{name} {' or '.join(as_list(ranges[name]))}, and this is {version}"
        for name, version in installed.items()
        if not fits_build({"packages": {name: ranges[name]}}, backend, packages)
    )


def _check_confirmation(document: Document, where: Where, entry: Entry) -> None:
    confirmed = entry.get("confirmed", [])
    if confirmed and "fails" not in entry:
        raise document.error((*where, "confirmed"), "only a known issue, with `fails`, has this")
    if "emulator" in confirmed and confirmed[1:]:
        raise document.error((*where, "confirmed"), "emulator means on the emulator only")
    for way, key in (("upstream", "link"), ("source", "source_location")):
        if way in confirmed and key not in entry:
            raise document.error((*where, "confirmed"), f"add {key}, which {way} needs")


def _check_selector(document: Document, where: Where, when: When, matrix: Matrix) -> None:
    for name, ranges in when.get("packages", {}).items():
        for text in as_list(ranges):
            try:
                parse_range(text)
            except ValueError as error:
                raise document.error((*where, "packages", name), str(error)) from None
    for text in as_list(when.get("driver", [])):
        try:
            check_driver_range(text)
        except ValueError as error:
            raise document.error((*where, "driver"), str(error)) from None
    if not all(name.strip() for name in as_list(when.get("gpu", []))):
        raise document.error((*where, "gpu"), "give words of a GPU's name, such as RTX 3080")
    for name in as_list(when.get("backend", [])):
        if name not in matrix.backends:
            message = f"unknown name {name!r}{suggestion(name, matrix.backends)}"
            raise document.error((*where, "backend"), message)
