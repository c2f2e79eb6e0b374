"""`tfmatrix run`: runs the suite through tox, with or without a checkout."""

from __future__ import annotations

import argparse
import json
import os
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tfmatrix.cli.options import (
    add_candidates_option,
    add_matrix_options,
    chosen_matrix,
    rows_with_candidates,
)
from tfmatrix.core.computers import given_name
from tfmatrix.core.errors import UserError
from tfmatrix.core.plan import CANDIDATES_VARIABLE, Row
from tfmatrix.core.record import Record, time_now
from tfmatrix.core.shards import parse_shard
from tfmatrix.core.text import escape_ci_commands
from tfmatrix.emulation.build import build_emulator
from tfmatrix.emulation.recipe import can_emulate
from tfmatrix.envs.creation import STOPPED, install, run_tox
from tfmatrix.envs.early_records import harness_options
from tfmatrix.matrix.expectations import check_expectations
from tfmatrix.matrix.reading import Matrix
from tfmatrix.matrix.requirements import (
    local_wheels,
    package_name,
)
from tfmatrix.recording.summary import verdict_line
from tfmatrix.results.decode import read_record
from tfmatrix.results.reading import latest_records
from tfmatrix.system.storage import cache_folder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [-e ENVS] [OPTIONS] [-- PYTEST ARGS]"
    parser.epilog = (
        "After --: --ops common|all|none|NAME,NAME, --devices auto|hardware|emulated, "
        "--isolation fork|standby|spawn, -k ..."
    )
    add_matrix_options(parser)
    add_candidates_option(parser)
    parser.add_argument(
        "--baseline", type=Path, metavar="RESULTS", help="compare with this record or folder"
    )
    parser.add_argument("--label", metavar="TEXT", help="a name for this run in reports")
    parser.add_argument("--computer", metavar="NAME", help="this computer's name in reports")
    parser.add_argument("--shard", metavar="I/N", help="run only part I of N; reports merge them")
    parser.add_argument(
        "--results", type=Path, metavar="DIR", help="where records go (default: results)"
    )
    parser.add_argument(
        "--prepare",
        action="store_true",
        help="only install the environments and build the emulators, for use offline",
    )
    parser.add_argument(
        "-v", "--verbose", action="store_true", help="also show tox's commands and its report"
    )


def run(arguments: argparse.Namespace) -> int:
    matrix = chosen_matrix(arguments)
    rows = rows_with_candidates(arguments, matrix)
    candidates, quiet = bool(arguments.candidates), not arguments.verbose
    for row in rows:
        local_wheels(row.packages)
    check_expectations(matrix, [row.backend for row in rows])
    if arguments.prepare:
        if arguments.baseline or arguments.rest:
            raise UserError(
                "--prepare runs no test, so it takes no --baseline and nothing after --"
            )
        return _prepare(matrix, rows, candidates, quiet)

    for_pytest = [f"--candidate={name}" for name in _changed_packages(matrix, rows)]
    for_pytest += [f"--label={arguments.label}"] if arguments.label else []
    for_pytest += [f"--results={arguments.results}"] if arguments.results else []
    for_pytest += [f"--computer={arguments.computer}"] if arguments.computer else []
    for_pytest += [f"--shard={arguments.shard}"] if arguments.shard is not None else []
    for_pytest += arguments.rest
    os.environ[CANDIDATES_VARIABLE] = json.dumps(arguments.candidates)
    options = harness_options(for_pytest)
    results = options.results
    # A wrong value is refused now, and not after the environments have been installed.
    parse_shard(options.shard)
    given_name(options.computer)
    for folder in (results, cache_folder("locks")):
        _check_writable(folder)
    # Read first, since it may be the very folder that this run writes to.
    baseline = _read_baseline(arguments.baseline, rows) if arguments.baseline else {}
    started = time_now()
    status = run_tox(matrix, rows, ["--", *for_pytest], candidates, quiet=quiet)
    if status in STOPPED:
        return status
    records = _records_since(started, results, rows) if status or baseline or rows[1:] else {}
    has_regressed = 0
    if baseline and records:
        from tfmatrix.cli.diff import show_diff

        print()
        has_regressed = show_diff(baseline, records)
    # The last word is never another row's or a comparison's "ok", if the run has failed.
    diff_hides_a_failure = baseline and status and not has_regressed
    ends_with_one_of_several_rows = not baseline and len(rows) > 1
    if records and (diff_hides_a_failure or ends_with_one_of_several_rows):
        print(escape_ci_commands("\n".join(["", *map(verdict_line, records.values())])))
    status = has_regressed or status
    # Without a failure or a baseline, pytest may only have been asked to list or explain something.
    if not status and not baseline:
        return 0
    idle = [row.name for row in rows if row.name not in records or not records[row.name].tests]
    if idle:
        raise UserError(f"no rule ran in {', '.join(idle)}; see above")
    return int(status != 0)


def _check_writable(folder: Path) -> None:
    """Fails now, and not after the environments have been installed."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise UserError(f"cannot write to {folder}: {error.strerror}") from None


def _changed_packages(matrix: Matrix, rows: Sequence[Row]) -> list[str]:
    changed = [set(row.packages) ^ set(matrix.rows[row.name].packages) for row in rows]
    return sorted({package_name(text) for texts in changed for text in texts})


def _prepare(matrix: Matrix, rows: Sequence[Row], candidates: bool, quiet: bool) -> int:
    install(matrix, rows, candidates, quiet)
    for row in rows:
        sources = matrix.backends[row.backend].emulator
        if sources and can_emulate(sources):
            build_emulator(sources)
    print(f"Ready: {', '.join(row.name for row in rows)}")
    return 0


def _read_baseline(baseline: Path, rows: Sequence[Row]) -> dict[str, Record]:
    records = latest_records([baseline])
    # One record may be of another environment: the control, or an older release.
    if not len(records) == len(rows) == 1 or baseline.is_dir():
        envs = sorted({record.env for record in records.values()})
        for row in rows:
            if row.name not in envs:
                raise UserError(f"{baseline} has no run of {row.name}, only of {', '.join(envs)}")
    return records


def _records_since(started: str, results: Path, rows: Sequence[Row]) -> dict[str, Record]:
    """This run's own records. An earlier run's must never stand in for one."""
    paths = [results / row.name / "run.json" for row in rows]
    records = [read_record(path) for path in paths if os.path.exists(path)]
    return {run.env: replace(run, unresolved=[]) for run in records if run.started >= started}
