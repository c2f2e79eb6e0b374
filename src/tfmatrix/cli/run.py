"""`tfmatrix run`: the main job, with or without a checkout."""

from __future__ import annotations

import argparse
import json
import os
import tempfile
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from tfmatrix.cli.options import (
    add_matrix_options,
    chosen_matrix,
    chosen_rows,
    requirements_of_with,
)
from tfmatrix.emulation.build import build_emulator
from tfmatrix.envs.creation import STOPPED, install, run_tox
from tfmatrix.envs.unmade import harness_options
from tfmatrix.errors import UserError
from tfmatrix.matrix.expectations import check_expectations
from tfmatrix.matrix.model import CANDIDATES_VARIABLE, Row
from tfmatrix.matrix.reading import Matrix
from tfmatrix.matrix.requirements import (
    local_wheels,
    package_name,
    with_candidates,
)
from tfmatrix.platforms import can_emulate
from tfmatrix.results.reading import latest_records


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [-e ENVS] [OPTIONS] [-- PYTEST ARGS]"
    parser.epilog = "After --: --devices auto|hardware|emulated, --isolation fork|spawn, -k ..."
    add_matrix_options(parser)
    parser.add_argument(
        "--with",
        dest="candidates",
        action="append",
        default=[],
        metavar="WHEEL",
        help="a wheel or a requirement to try in place of the row's; may be repeated",
    )
    parser.add_argument(
        "--baseline", type=Path, metavar="RESULTS", help="compare with this record or folder"
    )
    parser.add_argument("--label", metavar="TEXT", help="a name for this run in reports")
    parser.add_argument(
        "--results", type=Path, metavar="DIR", help="where records go (default: results)"
    )
    parser.add_argument(
        "--prepare",
        action="store_true",
        help="only install the environments and build the emulators, for use offline",
    )


def run(arguments: argparse.Namespace) -> int:
    matrix = chosen_matrix(arguments)
    if arguments.candidates and not arguments.envs:
        raise UserError("--with needs -e, to say which environments get the candidate")
    candidates = requirements_of_with(arguments.candidates)
    rows = chosen_rows(arguments, matrix)
    rows = [with_candidates(row, candidates, matrix.backends) for row in rows]
    for row in rows:
        local_wheels(row.packages)
    check_expectations(matrix, [row.backend for row in rows])
    if arguments.prepare:
        if arguments.baseline or arguments.rest:
            raise UserError(
                "--prepare runs no test, so it takes no --baseline and nothing after --"
            )
        return _prepare(matrix, rows, bool(candidates))

    for_pytest = [f"--candidate={name}" for name in _changed_packages(matrix, rows)]
    for_pytest += [f"--label={arguments.label}"] if arguments.label else []
    for_pytest += [f"--results={arguments.results}"] if arguments.results else []
    for_pytest += arguments.rest
    os.environ[CANDIDATES_VARIABLE] = json.dumps(arguments.candidates)
    results = harness_options(for_pytest).results
    with tempfile.TemporaryDirectory(prefix="tfmatrix-") as folder:
        baseline = arguments.baseline and _keep_baseline(arguments.baseline, rows, Path(folder))
        before = {row.name: _record_state(results, row.name) for row in rows}
        status = run_tox(matrix, rows, ["--", *for_pytest], bool(candidates))
        if status in STOPPED:
            return status
        recorded = [name for name, state in before.items() if _record_state(results, name) != state]
        if baseline and recorded:
            from tfmatrix.cli.diff import show_diff

            print()
            status = show_diff(baseline, results, recorded) or status
    # Without a failure or a baseline, pytest was only asked to list or explain something.
    if status or baseline:
        idle = [name for name in before if name not in recorded or not _has_results(results, name)]
        if idle:
            raise UserError(f"no rule ran in {', '.join(idle)}; see above")
    return int(status != 0)


def _changed_packages(matrix: Matrix, rows: Sequence[Row]) -> list[str]:
    changed = [set(row.packages) ^ set(matrix.rows[row.name].packages) for row in rows]
    return sorted({package_name(text) for texts in changed for text in texts})


def _prepare(matrix: Matrix, rows: Sequence[Row], candidates: bool) -> int:
    install(matrix, rows, candidates)
    for row in rows:
        sources = matrix.backends[row.backend].emulator
        if sources and can_emulate():
            build_emulator(sources)
    print(f"Ready: {', '.join(row.name for row in rows)}")
    return 0


def _keep_baseline(baseline: Path, rows: Sequence[Row], folder: Path) -> Path:
    """Copies it, since it may be the very folder that this run writes to."""
    records = latest_records([baseline])
    # One record may be of another environment: the control, or an older release.
    if not len(records) == len(rows) == 1 or baseline.is_dir():
        for row in rows:
            if row.name not in records:
                raise UserError(
                    f"{baseline} has no run of {row.name}, only of {', '.join(records)}"
                )
    for number, record in enumerate(records.values()):
        (folder / str(number)).mkdir()
        (folder / str(number) / "run.json").write_text(json.dumps(asdict(record)), "ascii")
    return folder


def _has_results(results: Path, env: str) -> bool:
    return any(record.tests for record in latest_records([results / env / "run.json"]).values())


def _record_state(results: Path, env: str) -> tuple[int, int] | None:
    """Tells this run's record from an earlier one's, which must never stand in for it."""
    try:
        status = os.stat(results / env / "run.json")
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns
