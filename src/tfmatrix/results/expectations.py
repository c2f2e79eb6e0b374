"""Finds the expectations that apply to a case. They come checked, from matrix.model.Plan."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any, Iterable, Sequence

GAP = "..."


@dataclass
class Expected:
    # The entry that gives the backend's own answer, and the one that records a known issue.
    answering: dict[str, Any] = field(default_factory=dict)
    issue: dict[str, Any] = field(default_factory=dict)
    # The entry that lists it as beyond the emulator.
    undecided: dict[str, Any] = field(default_factory=dict)

    @property
    def answers(self) -> list[Any]:
        return [self.answering["answer"]] if self.answering else []


@dataclass(frozen=True)
class Expectations:
    entries: Sequence[dict[str, Any]]
    undecided: Sequence[dict[str, Any]]

    def of(self, ids: Sequence[str], evidence: str, driver_version: str) -> Expected:
        """A later entry overrides an earlier one of its kind."""
        expected = Expected()
        for entry in [*self.entries, *self.undecided]:
            if not covers(entry, ids) or not _holds(entry, evidence, driver_version):
                continue
            if "answer" in entry:
                expected.answering = entry
            elif "fails" in entry:
                # An entry whose only outcome is a pass withdraws the issue.
                withdrawn = all(way["status"] == "passed" for way in entry["fails"])
                expected.issue = {} if withdrawn else entry
            else:
                expected.undecided = entry
        return expected


def ids_of(test_id: str, aliases: Iterable[str]) -> list[str]:
    """A case's id, and those that it had before its rule was renamed."""
    _, bracket, parameters = test_id.partition("[")
    return [test_id, *(alias + bracket + parameters for alias in aliases)]


def covers(entry: dict[str, Any], ids: Sequence[str]) -> bool:
    return any(selects(pattern, test_id) for pattern in entry["test"] for test_id in ids)


def selects(pattern: str, test_id: str) -> bool:
    """Only * is special, and a rule's id stands for all of its cases."""
    regex = ".*".join(map(re.escape, pattern.split("*")))
    return any(re.fullmatch(regex, each) for each in (test_id, test_id.partition("[")[0]))


def says(message: str, pattern: str) -> bool:
    """Whether the pattern's parts between gaps occur in order, however the lines are broken."""
    text, position = " ".join(message.split()), 0
    for part in pattern.split(GAP):
        words = " ".join(part.split())
        position = text.find(words, position)
        if position < 0:
            return False
        position += len(words)
    return True


def _holds(entry: dict[str, Any], evidence: str, driver_version: str) -> bool:
    when = entry.get("when", {})
    prefixes = _listed(when.get("driver", ""))
    on_driver = any(not each or f"{driver_version}.".startswith(f"{each}.") for each in prefixes)
    return on_driver and evidence in _listed(when.get("evidence", evidence))


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
