"""The data behind the page: a small index, and compressed details that are opened on demand."""

from __future__ import annotations

import base64
import json
import re
import zlib
from collections.abc import Hashable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

import msgspec

from tfmatrix.core.op_cases import FILE, is_op_case
from tfmatrix.core.op_coverage import kernel_outcomes
from tfmatrix.core.record import EMULATED, EVIDENCE, STATUSES, Record, Result
from tfmatrix.report import html_cells as cells
from tfmatrix.report import sides, wording
from tfmatrix.results.comparison.cases import Change
from tfmatrix.results.comparison.runs import Comparison
from tfmatrix.results.facets import facets_of
from tfmatrix.results.history import History

_SURROGATE = re.compile("[\ud800-\udfff]")
_ROWS_IN_CHUNK = 500
_FASTEST_COMPRESSION = 1


@dataclass
class Column:
    """One run in the grid."""

    name: str
    record: Record
    history: History | None = None
    # In a comparison, for the new run: the old run's column, and the changes since it.
    against: str = ""
    changes: dict[str, Change] = field(default_factory=dict)
    is_across_backends: bool = False
    # For the old run: the id that a renamed case has now.
    renamed: dict[str, str] = field(default_factory=dict)
    # For the old run: the unchanged cases, whose details are left out to halve the page's size.
    unchanged: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.runs = self.history.heads if self.history else []
        # The heading of its kernels in the kernel table. Empty if they are not there.
        self.inventory_name = self.name if self.record.kernels else ""
        self.has_trend = len(self.runs) > 1
        self.transitions = self.history.transitions() if self.history else {}
        self.tests = {self.renamed.get(test.id, test.id): test for test in self.record.tests}

    def change_words(self, test_id: str) -> str:
        change = None if self.is_across_backends else self.changes.get(test_id)
        return wording.KIND_WORDS[change.kind][1] if change else ""


def report_columns(runs: dict[str, History]) -> list[Column]:
    return [Column(env, history[-1], history) for env, history in runs.items()]


def diff_columns(comparisons: Sequence[Comparison]) -> list[Column]:
    columns = []
    for each in comparisons:
        old_name, new_name = "", each.new.name if each.new else ""
        changes = {change.id: change for group in each.groups for change in group.changes}
        if each.old:
            old_name = each.old.name + (" (old)" if each.old.name == each.name else "")
            renamed = {old.id: new.id for old, new in each.pairs if old.id != new.id}
            same = {new.id for old, new in each.pairs if old.evidence == new.evidence}
            unchanged = same - changes.keys()
            if each.is_across_backends:
                (old_name, new_name), unchanged = sides.names_of(each), set()
            columns.append(Column(old_name, each.old, renamed=renamed, unchanged=unchanged))
        if each.new:
            is_across = each.is_across_backends
            columns.append(Column(new_name, each.new, None, old_name, changes, is_across))
    return columns


def cell_link(column: str, test_id: str) -> str:
    # A byte that was not UTF-8 becomes U+FFFD, as it does in a browser's own links.
    names = {"env": column, "test": test_id}
    return "#" + urlencode({k: _SURROGATE.sub("\ufffd", v) for k, v in names.items()}, safe="/:")


class Grid:
    """The page's table, with a row for each case and a column for each run."""

    def __init__(self, columns: list[Column]) -> None:
        self.columns = columns
        self.known_ids = {name for column in columns for name in column.tests}
        # The cases of a rule stay together, though "[" sorts between "2" and "_".
        self.ids = sorted(self.known_ids, key=lambda name: (is_op_case(name), name.partition("[")))
        self.has_emulated = any(
            test.evidence == EMULATED for column in columns for test in column.record.tests
        )
        _join_equal_inventories(columns)

    def column_name(self, record: Record) -> str:
        return next(column.name for column in self.columns if column.record is record)

    def index(self) -> dict[str, Any]:
        """What the grid needs in order to draw, filter and search."""
        rules = {name: rule for each in self.columns for name, rule in each.record.rules.items()}
        texts: dict[str, int] = {"": 0}
        outcomes: dict[Hashable, tuple[int, str]] = {}
        columns = [self._column(column, texts, outcomes) for column in self.columns]
        return {
            "ids": self.ids,
            "opFile": FILE,
            "statuses": STATUSES,
            "evidence": EVIDENCE,
            "statements": {name: rule.statement for name, rule in rules.items()},
            "columns": columns,
            "outcomes": [words for _, words in outcomes.values()],
            "texts": list(texts),
            "rowsInChunk": _ROWS_IN_CHUNK,
        }

    def _column(
        self, column: Column, texts: dict[str, int], outcomes: dict[Hashable, tuple[int, str]]
    ) -> dict[str, Any]:
        """Adds to the texts and the outcomes that the columns share."""
        record = column.record
        tests = [column.tests.get(name) for name in self.ids]
        changes = list(map(column.change_words, self.ids))
        searched = (cells.searched_text(record, *it) for it in zip(tests, changes, strict=True))
        facets = facets_of(record)
        return {
            "name": column.name,
            "names": [column.name, record.env, *facets["computer"]],
            "facets": facets,
            "deviceType": (record.kernels and record.kernels.device_type) or "GPU",
            "build": ", ".join(wording.build_versions(record).values()),
            "against": column.against,
            # One character a row: an index into "statuses" or "evidence", or a space.
            "status": "".join(str(STATUSES.index(t.status)) if t else " " for t in tests),
            "evidence": "".join(str(EVIDENCE.index(t.evidence)) if t else " " for t in tests),
            "text": [texts.setdefault(text, len(texts)) for text in searched],
            "changes": {row: words for row, words in enumerate(changes) if words},
            "outcomes": {
                row: outcomes.setdefault(found[0], (len(outcomes), found[1]))[0]
                for row, test in enumerate(tests)
                if test and (found := cells.outcome_of(test))
            },
            "runs": [f"{wording.start_time(run)} {run.label}".strip() for run in column.runs],
            "inventory": column.inventory_name,
        }

    def chunks(self) -> Iterator[tuple[str, str]]:
        """The name and packed text of each chunk of details."""
        # zlib releases the GIL, so one chunk is compressed while the next is made.
        with ThreadPoolExecutor(1) as packer:
            yield from packer.map(_packed, self._plain_chunks())

    def _plain_chunks(self) -> Iterator[tuple[str, str]]:
        for number, column in enumerate(self.columns):
            for chunk, start in enumerate(range(0, len(self.ids), _ROWS_IN_CHUNK)):
                names = self.ids[start : start + _ROWS_IN_CHUNK]
                yield f"cells-{number}-{chunk}", _as_json(_details(column, names))
            if column.inventory_name:
                yield f"inventory-{number}", _as_json(_inventory(column.record))


def _join_equal_inventories(columns: Sequence[Column]) -> None:
    """Most of a lab's computers have the same kernels, and so share a column of that table."""
    alike: dict[tuple[str, bool, str], list[Column]] = {}
    for column in columns:
        if column.record.kernels and column.record.made_on.is_one_of_several:
            key = column.record.env, bool(column.against), _as_json(_inventory(column.record))
            alike.setdefault(key, []).append(column)
    for first, *others in alike.values():
        first.inventory_name += f" and {len(others)} more" if others else ""
        for column in others:
            column.inventory_name = ""


def _inventory(record: Record) -> dict[str, Any]:
    outcomes = {
        op: [(it.example.status, it.words, it.variants, it.example.id) for it in found]
        for op, found in kernel_outcomes(record.tests).items()
    }
    return {**vars(record.kernels), "outcomes": outcomes}


def _details(column: Column, names: Sequence[str]) -> dict[str, Any]:
    rules = column.record.rules
    tests = [None if name in column.unchanged else column.tests.get(name) for name in names]
    used = sorted({test.rule_id for test in tests if test} & rules.keys())
    return {
        "rules": {name: vars(rules[name]) for name in used},
        "cells": [_cell(column, name, test) for name, test in zip(names, tests, strict=True)],
    }


def _cell(column: Column, name: str, test: Result | None) -> dict[str, Any]:
    cell = cells.cell_details(column.record, test) if test else {}
    if name in column.changes:
        cell["change"] = cells.change_details(column.changes[name], column.is_across_backends)
    if name in column.transitions:
        cell["history"] = column.transitions[name]
    return cell


def _as_json(data: Any) -> str:
    # msgspec is many times faster, but refuses broken text, and turns NaN into null.
    with suppress(UnicodeEncodeError, OverflowError):
        fast = msgspec.json.encode(data)
        if b"null" not in fast:
            return fast.decode()
    try:
        return json.dumps(data, allow_nan=False, check_circular=False, separators=(",", ":"))
    except ValueError:
        # Python writes NaN and Infinity, which a browser's JSON refuses.
        return json.dumps(json.loads(json.dumps(data), parse_constant=str))


def _packed(chunk: tuple[str, str]) -> tuple[str, str]:
    name, text = chunk
    return name, base64.b64encode(zlib.compress(text.encode(), _FASTEST_COMPRESSION)).decode()
