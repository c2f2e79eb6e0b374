"""`tfmatrix report RESULTS...`."""

from __future__ import annotations

import argparse
from pathlib import Path

from tfmatrix.core.errors import UserError
from tfmatrix.recording import junit
from tfmatrix.report import html, markdown, run_exports, terminal
from tfmatrix.report.output import (
    add_output_arguments,
    chosen_format,
    emit,
)
from tfmatrix.results.facets import FACETS
from tfmatrix.results.reading import read_histories
from tfmatrix.system.garbage import without_garbage_collection

_FORMATS = ("terminal", "markdown", "html", "junit", "json", "csv")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "results", type=Path, nargs="+", metavar="RESULTS", help="a record, or a folder of them"
    )
    add_output_arguments(parser, _FORMATS)
    parser.add_argument(
        "--by", type=str.lower, choices=FACETS, help="sum the runs up by computer, GPU or driver"
    )
    parser.epilog = "Exits 0 once the report is written, even if it shows failures."


@without_garbage_collection()
def run(arguments: argparse.Namespace) -> int:
    chosen = chosen_format(arguments, _FORMATS)
    by = arguments.by or ""
    if by and chosen == "junit":
        raise UserError("--by does not go with JUnit, which has a suite for each run")
    has_trend = chosen not in ("junit", "csv")
    runs = read_histories(arguments.results, arguments.envs or (), whole=has_trend)
    if chosen == "markdown":
        text = markdown.report_markdown(runs, arguments.max_bytes, by)
    elif chosen == "junit":
        text = junit.junit_xml([history[-1] for history in runs.values()])
    elif chosen == "html":
        text = html.report_page(runs, by)
    elif chosen == "json":
        text = run_exports.report_json(runs, by)
    elif chosen == "csv":
        text = run_exports.report_csv(runs, by)
    else:
        text = terminal.report_text(runs, by)
    emit(text, chosen, arguments.output)
    return 0
