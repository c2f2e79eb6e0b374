"""`tfmatrix diff OLD NEW`."""

from __future__ import annotations

import argparse
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from tfmatrix.core.errors import UserError
from tfmatrix.core.record import Record
from tfmatrix.report import exports, html, markdown, terminal
from tfmatrix.report.output import (
    add_output_arguments,
    chosen_format,
    emit,
)
from tfmatrix.results.comparison.cases import SLOWER
from tfmatrix.results.comparison.runs import Comparison, compare_sets
from tfmatrix.results.reading import latest_records
from tfmatrix.system.garbage import without_garbage_collection

_FORMATS = ("terminal", "markdown", "html", "json", "junit", "github")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", type=Path, metavar="OLD", help="a record, or a folder of them")
    parser.add_argument("new", type=Path, metavar="NEW", help="the later record, or folder")
    add_output_arguments(parser, _FORMATS)
    parser.add_argument(
        "--fail-on-slower",
        action="store_true",
        help="also exit 1 if a case became much slower on real GPUs",
    )
    parser.epilog = "Exits 1 on a regression, on lost coverage, and on a broken or incomplete run."


@without_garbage_collection()
def run(arguments: argparse.Namespace) -> int:
    chosen = chosen_format(arguments, _FORMATS)
    comparisons = _comparisons(arguments.old, arguments.new, arguments.envs)
    for comparison in comparisons if arguments.fail_on_slower else ():
        comparison.blocking += (SLOWER,)
    if chosen == "markdown":
        text = markdown.diff_markdown(comparisons, arguments.max_bytes)
    else:
        writers = {
            "terminal": terminal.diff_text,
            "html": html.diff_page,
            "json": exports.diff_json,
            "junit": exports.diff_junit,
            "github": exports.diff_annotations,
        }
        text = writers[chosen](comparisons)
    emit(text, chosen, arguments.output)
    return _status(comparisons)


def show_diff(old: Mapping[str, Record], new: Mapping[str, Record]) -> int:
    """Prints how the new runs differ from their baselines, and returns the exit status."""
    # A run of one shard was not meant to have the other shards' cases.
    new = {
        name: replace(run, selection={**run.selection, "filtered": True}) if run.filtered else run
        for name, run in new.items()
    }
    comparisons = _with_partners(compare_sets(*_only(old, new, [it.env for it in new.values()])))
    emit(terminal.diff_text(comparisons), "terminal", None)
    return _status(comparisons)


def _status(comparisons: Sequence[Comparison]) -> int:
    return int(any(comparison.failed for comparison in comparisons))


def _comparisons(old: Path, new: Path, envs: Sequence[str] | None) -> list[Comparison]:
    before, after = latest_records([old]), latest_records([new])
    found = sorted({run.env for side in (before, after) for run in side.values()})
    for env in envs or ():
        if env not in found:
            they_have = ", ".join(found)
            raise UserError(f"neither {old} nor {new} has a run of {env}; they have {they_have}")
    comparisons = compare_sets(*_only(before, after, envs or found))
    # Between one record and a folder, only that record is compared.
    is_one_record = not envs and old.is_dir() != new.is_dir()
    if is_one_record and any(each.old and each.new for each in comparisons):
        return [each for each in comparisons if each.old and each.new]
    return comparisons


def _with_partners(comparisons: list[Comparison]) -> list[Comparison]:
    """Leaves out the other computers of a baseline, unless it has none that fits a new run."""
    unmatched = {each.new.env for each in comparisons if each.new and not each.old}
    return [each for each in comparisons if each.new or (each.old and each.old.env in unmatched)]


def _only(
    old: Mapping[str, Record], new: Mapping[str, Record], envs: Sequence[str]
) -> tuple[Mapping[str, Record], Mapping[str, Record]]:
    """Keeps the runs of `envs`. A single old record stays, as the baseline of any one of them."""
    new = {name: run for name, run in new.items() if run.env in envs}
    if not len(old) == len(new) == len(envs) == 1:
        old = {name: run for name, run in old.items() if run.env in envs}
    return old, new
