"""Gives an attempt its status in the light of the expectations, and of a rerun."""

from __future__ import annotations

from dataclasses import replace

from tfmatrix.results.expectations import Expected, says
from tfmatrix.results.record import BROKEN, FIXED, FLAKY, KNOWN, NOT_RUN, PASSED, Result

_FIRST_ATTEMPT = ("status", "message", "traceback", "observed", "stdout", "stderr")
_WHERE_WORK_RAN = ("card", "cards", "devices", "placed")


def judge(attempt: Result, expected: Expected) -> Result:
    result = replace(attempt)
    entry = expected.answering
    if expected.answering:
        result.answer = expected.answering["answer"]
    if attempt.status == NOT_RUN:
        entry = expected.undecided
    elif expected.issue and attempt.status in (PASSED, *BROKEN):
        entry = expected.issue
        matching = [
            number
            for number, way in enumerate(entry["fails"], start=1)
            if way["status"] == attempt.status and says(attempt.message, way.get("message", ""))
        ]
        if matching:
            result.status = KNOWN
            result.outcome = matching[0] if entry["fails"][1:] else 0
        elif attempt.status == PASSED:
            result.status = FIXED
            result.message = "the known issue no longer occurs; update its expectation"
        else:
            result.notes = [*attempt.notes, "It fails otherwise than its known issue records."]
    result.reason, result.link = entry.get("reason", ""), entry.get("link", "")
    result.vendor = entry.get("vendor", "")
    return result


def after_rerun(first: Result, second: Result) -> Result:
    """A failure that does not recur is flaky, unless the work ran somewhere else the first time."""
    places = [name for name in first.observed if name.split(" ")[0] in _WHERE_WORK_RAN]
    moved = any(first.observed[name] != second.observed.get(name) for name in places)
    if second.status != PASSED or moved:
        return first
    kept = {name: getattr(first, name) for name in _FIRST_ATTEMPT}
    expectation = {"answer": first.answer, "reason": first.reason, "link": first.link}
    return replace(second, status=FLAKY, first_attempt=kept, **expectation)
