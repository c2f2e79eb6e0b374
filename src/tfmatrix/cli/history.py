"""`tfmatrix history RESULTS... TEST`."""

from __future__ import annotations

import argparse
from pathlib import Path

from tfmatrix.report import case_history
from tfmatrix.report.output import (
    add_envs_argument,
    add_format_arguments,
    chosen_format,
    emit,
)
from tfmatrix.results.case_history import case_histories
from tfmatrix.results.reading import read_histories
from tfmatrix.system.garbage import without_garbage_collection

_WRITERS = {
    "terminal": case_history.history_text,
    "json": case_history.history_json,
    "csv": case_history.history_csv,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "results", type=Path, nargs="+", metavar="RESULTS", help="a record, or a folder of them"
    )
    parser.add_argument(
        "test",
        metavar="TEST",
        help="the id of a case or a rule, with * for any text, or part of one",
    )
    add_envs_argument(parser)
    add_format_arguments(parser, list(_WRITERS))


@without_garbage_collection()
def run(arguments: argparse.Namespace) -> int:
    chosen = chosen_format(arguments, list(_WRITERS))
    histories = read_histories(arguments.results, arguments.envs or ())
    cases = case_histories(histories.values(), arguments.test)
    emit(_WRITERS[chosen](cases), chosen, arguments.output)
    return 0
