"""Makes the plan of a run from the matrix and the expectation files."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from dataclasses import replace

from tfmatrix.backends import detect_backend
from tfmatrix.core.errors import UserError
from tfmatrix.core.expectations import Entry
from tfmatrix.core.plan import Plan, Row
from tfmatrix.core.text import suggestion
from tfmatrix.matrix.expectations import (
    SECTIONS,
    expectation_files,
    fits_build,
    read_expectations,
    version_lapse,
)
from tfmatrix.matrix.reading import Matrix

# Names the entry of `runners` that this computer is.
RUNNER_VARIABLE = "TFMATRIX_RUNNER"
# For bisect: no known issue applies, and answers are those for these packages (JSON; {} for own).
ANSWERS_VARIABLE = "TFMATRIX_ANSWERS_FOR"


def make_plan(matrix: Matrix, env: str | None, packages: Mapping[str, str]) -> Plan:
    row = _on_this_runner(matrix, matrix.row(env)) if env else None
    backends = matrix.backends
    backend = backends[row.backend] if row else detect_backend(backends.values(), packages)
    if backend is None:
        of_python = [each for each in backends.values() if each.imports_tensorflow]
        names = ", ".join(sorted({it for each in of_python for it in each.distributions}))
        raise UserError(f"no known TensorFlow build is installed here; install one of {names}")
    answers_for = os.environ.get(ANSWERS_VARIABLE)
    packages = json.loads(answers_for or "{}") or packages
    entries: dict[str, list[Entry]] = {section: [] for section in SECTIONS}
    lapsed: list[Entry] = []
    elsewhere = matrix.topics_not_run(backend, row)
    for path in expectation_files(matrix, backend):
        for section, found in read_expectations(path, matrix).items():
            found = [it for it in (_within(it, elsewhere) for it in found) if it["test"]]
            entries[section] += [
                it
                for it in found
                if fits_build(it.get("when", {}), backend, packages)
                and not (answers_for and "fails" in it)
            ]
            for entry in () if answers_for else found:
                if lapse := version_lapse(entry.get("when", {}), backend, packages):
                    lapsed.append({**entry, "lapse": lapse})
    return Plan(
        row=row,
        backend=backend.name,
        backend_folders=[str(folder) for folder in matrix.backend_folders],
        machines=matrix.machine_entries,
        suites={prefix: str(folder) for prefix, folder in matrix.suites_of(backend, row).items()},
        expectations=entries["expectations"],
        undecided=entries["undecided"],
        plugins=[it.declaration for it in backends.values() if it.declaration],
        lapsed=lapsed,
    )


def _within(entry: Entry, elsewhere: set[str]) -> Entry:
    """The entry without the tests of suites that the row does not run. They are not stale."""
    return {**entry, "test": [it for it in entry["test"] if it.partition("/")[0] not in elsewhere]}


def _on_this_runner(matrix: Matrix, row: Row) -> Row:
    name = os.environ.get(RUNNER_VARIABLE, "").lower()
    if not name:
        return row
    if name not in matrix.runners:
        raise UserError(f"{RUNNER_VARIABLE} is {name!r}{suggestion(name, matrix.runners)}")
    runner = matrix.runners[name]
    required = row.require_hardware or runner.require_hardware
    no_devices = (row.no_devices or runner.no_devices) and not required
    min_gpus = max(row.min_gpus, runner.min_gpus)
    return replace(row, require_hardware=required, no_devices=no_devices, min_gpus=min_gpus)
