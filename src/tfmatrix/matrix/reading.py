"""Reads the built-in matrix.yaml, and layers the user's own over it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tfmatrix.backends import Backend, PluggableDevice, load_backends
from tfmatrix.core import op_cases
from tfmatrix.core.errors import UserError
from tfmatrix.core.expectations import as_list
from tfmatrix.core.machine import Machine, MachineEntry
from tfmatrix.core.plan import Row, Runner
from tfmatrix.core.text import suggestion
from tfmatrix.matrix.document import Document, Where
from tfmatrix.matrix.entry_points import offered_backends
from tfmatrix.matrix.index import Index
from tfmatrix.matrix.machines import checked_machine
from tfmatrix.matrix.plugins import describes_plugin, plugin_of
from tfmatrix.matrix.requirements import read_requirement
from tfmatrix.system.storage import BUILT_IN

BUILT_IN_MATRIX = BUILT_IN / "matrix.yaml"


@dataclass
class Matrix:
    # The vendor's file, if there is one.
    vendor_file: Path | None = None
    rows: dict[str, Row] = field(default_factory=dict)
    # The rows that run when none is asked for.
    main_rows: list[str] = field(default_factory=list)
    # By row. Kept apart from the rows, which are handed to the environment under test.
    indexes: dict[str, Index] = field(default_factory=dict)
    runners: dict[str, Runner] = field(default_factory=dict)
    machine_entries: dict[str, MachineEntry] = field(default_factory=dict)
    backends: dict[str, Backend] = field(default_factory=dict)
    backend_folders: list[Path] = field(default_factory=list)
    suites: dict[str, Path] = field(default_factory=lambda: {"": BUILT_IN / "suites"})
    # The vendor's own.
    expectation_files: list[Path] = field(default_factory=list)

    @property
    def machines(self) -> dict[str, Machine]:
        return {name: Machine.from_matrix(name, it) for name, it in self.machine_entries.items()}

    def suites_of(self, backend: Backend, row: Row | None) -> dict[str, Path]:
        """The suites that are meant for a row. One that no row names goes with suites/."""
        named = {prefix for each in self.rows.values() for prefix in each.suites}
        usual = set() if backend.suite else set(self.suites) - named
        meant = {*usual, *(row.suites if row else ())}
        users = {prefix: folder for prefix, folder in self.suites.items() if prefix in meant - {""}}
        return {"": backend.suite or self.suites[""], **users}

    def topics_not_run(self, backend: Backend, row: Row | None) -> set[str]:
        """The first parts of the test ids that only other rows have."""
        own = self.suites_of(backend, row)
        built_in = [self.suites[""], *(it.suite for it in self.backends.values() if it.suite)]
        return _topics(self.suites, built_in) - _topics(own, [own[""]])

    def row(self, name: str) -> Row:
        if name.lower() not in self.rows:
            raise UserError(f"there is no environment {name!r}{suggestion(name, self.rows)}")
        return self.rows[name.lower()]


def _topics(prefixes: Iterable[str], built_in: Iterable[Path]) -> set[str]:
    return {*prefixes, *(path.name for folder in built_in for path in folder.iterdir())}


def load_matrix(vendor_file: Path | None = None, more_paths: Sequence[str] = ()) -> Matrix:
    """Reads the matrix. Backends' entry points are looked for on sys.path and `more_paths`."""
    if vendor_file and vendor_file.resolve() == BUILT_IN_MATRIX.resolve():
        vendor_file = None
    matrix = Matrix(vendor_file and vendor_file.resolve())
    matrix.backend_folders = offered_backends(more_paths)
    for path in filter(None, (BUILT_IN_MATRIX, vendor_file)):
        _Layer(matrix, Document(path, "matrix")).apply()
    for backend in matrix.backends.values():
        if backend.emulator and backend.machine not in matrix.machine_entries:
            problem = f"emulates the unknown machine {backend.machine!r}"
            advice = suggestion(backend.machine, matrix.machine_entries)
            raise UserError(f"the backend {backend.name} {problem}{advice}")
    return matrix


class _Layer:
    """One file, which adds to the matrix and replaces what has the same name."""

    def __init__(self, matrix: Matrix, document: Document) -> None:
        self.matrix = matrix
        self.document = document
        self.folder = document.path.resolve().parent

    def apply(self) -> None:
        matrix, data = self.matrix, self.document.data
        for at, text in enumerate(as_list(data.get("backends", []))):
            matrix.backend_folders.append(self._path(("backends", at), text, is_folder=True))
        matrix.backends = load_backends(matrix.backend_folders)
        for at, text in enumerate(as_list(data.get("expectations", []))):
            matrix.expectation_files.append(self._path(("expectations", at), text, is_folder=False))
        for prefix, text in data.get("suites", {}).items():
            matrix.suites[prefix] = self._suite(prefix, text)
        for name in data.get("machines", {}):
            matrix.machine_entries[name] = checked_machine(self.document, name)
        for name, entry in data.get("runners", {}).items():
            labels, self_hosted = as_list(entry["runs_on"]), entry.get("self_hosted", False)
            devices = self._devices(("runners", name), entry)
            self_hosted = self_hosted or "self-hosted" in map(str.lower, labels)
            matrix.runners[name] = Runner(name, labels, self_hosted, **devices)
        names = list(data.get("environments", {}))
        for name in names:
            matrix.rows[name] = self._row(name, data["environments"][name])
        main = [name for name in names if not matrix.rows[name].scheduled]
        matrix.main_rows = main or [it for it in matrix.main_rows if not matrix.rows[it].scheduled]

    def _row(self, name: str, entry: dict[str, Any]) -> Row:
        where = ("environments", name)
        base = entry.get("extends", name)
        if "extends" in entry:
            self._check_known((*where, "extends"), base, self.matrix.rows)
        fields = dict(vars(self.matrix.rows[base])) if base in self.matrix.rows else {}
        inherited = self.matrix.backends[fields["backend"]].declaration if fields else None
        is_plugin = describes_plugin(self.document, name, inherited)
        if not is_plugin and "backend" not in entry and not fields:
            raise self.document.error(where, "add backend, or device_type for a device plugin")
        for key in ("python", "packages"):
            if key not in entry and key not in fields:
                raise self.document.error(where, f"add {key}")
        if base != name:
            fields.update(scheduled=False, floating=False)
        if "packages" in entry:
            # The inherited hardware_packages are extras of the packages that are being replaced.
            fields["hardware_packages"] = []
        for key, value in entry.items():
            if key in ("packages", "hardware_packages"):
                fields[key] = self._requirements((*where, key), value)
            elif key in ("platforms", "runners", "pass_env", "suites"):
                fields[key] = as_list(value)
            elif key in ("backend", "python", "scheduled", "floating", "shards"):
                fields[key] = value
        if is_plugin:
            backends = self.matrix.backends
            plugin = plugin_of(self.document, name, fields["packages"], inherited, backends)
            backends[plugin["name"]] = PluggableDevice.from_matrix(plugin)
            fields["backend"] = plugin["name"]
        row = Row(**{**fields, **self._devices(where, entry), "name": name})
        self._check_known((*where, "backend"), row.backend, self.matrix.backends)
        for runner in as_list(entry.get("runners", [])):
            self._check_known((*where, "runners"), runner, self.matrix.runners)
        for prefix in row.suites:
            self._check_known((*where, "suites"), prefix, self.matrix.suites.keys() - {""})
        if "index" in entry:
            try:
                self.matrix.indexes[name] = Index.parse(entry["index"], self.folder)
            except ValueError as error:
                raise UserError(
                    f"{self.document.origin((*where, 'index'))}: index {error}"
                ) from None
        elif base in self.matrix.indexes:
            self.matrix.indexes[name] = self.matrix.indexes[base]
        return row

    def _devices(self, where: Where, entry: dict[str, Any]) -> dict[str, Any]:
        for key, written in (("require", "require: hardware"), ("min_gpus", "min_gpus")):
            if key in entry and "devices" in entry:
                raise self.document.error(where, f"keep one of `{written}` and `devices: none`")
        if "devices" in entry:
            return {"require_hardware": False, "no_devices": True, "min_gpus": 0}
        required = {"require_hardware": True, "no_devices": False}
        if "min_gpus" in entry:
            return {**required, "min_gpus": entry["min_gpus"]}
        return required if "require" in entry else {}

    def _requirements(self, where: Where, value: str | list[str]) -> list[str]:
        requirements = []
        for at, text in enumerate(as_list(value)):
            try:
                requirements.append(read_requirement(text, self.folder))
            except ValueError as error:
                # Inside [ ], a comma ends an item.
                advice = ". Put one that has a comma in quotes" if text[0] in "<>=!~" else ""
                raise self.document.error((*where, at), f"{error}{advice}") from None
        return requirements

    def _suite(self, prefix: str, text: str) -> Path:
        where = ("suites", prefix)
        # Users' suites had the prefix "ops" before the built-in suite had that folder.
        if prefix != op_cases.FOLDER and (self.matrix.suites[""] / prefix).is_dir():
            raise self.document.error(
                where, "the built-in suite has a folder of this name; choose another prefix"
            )
        return self._path(where, text, is_folder=True)

    def _path(self, where: Where, text: str, is_folder: bool) -> Path:
        path = (self.folder / text.replace("\\", "/")).resolve()
        if not (path.is_dir() if is_folder else path.is_file()):
            raise self.document.error(
                where, f"there is no {'folder' if is_folder else 'file'} {path}"
            )
        return path

    def _check_known(self, where: Where, name: str, known: Iterable[str]) -> None:
        if name not in known:
            raise self.document.error(where, f"unknown name {name!r}{suggestion(name, known)}")
