"""What fails a run although no single result does: lost coverage and stale entries."""

from __future__ import annotations

from typing import Collection

from tfmatrix.report.text import counted
from tfmatrix.results.expectations import Expectations, covers, ids_of, selects
from tfmatrix.results.record import NOT_APPLICABLE, NOT_RUN, Record, Result


def coverage_problems(
    record: Record,
    device_rules: Collection[str],
    requires_hardware: bool,
    expects_no_devices: bool,
) -> list[str]:
    not_run = [test for test in record.tests if test.status == NOT_RUN]
    # A rule that was never started lacks cards, which is no gap of ours. `judge` gives a reason.
    unlisted = [test for test in not_run if was_ours_to_decide(test) and not test.reason]
    problems = [f"{test.id} lacks {test.lacks}, and is on no `undecided` list" for test in unlisted]
    required = [test for test in not_run if not test.machine]
    if requires_hardware and required:
        problems.append(f"the row requires hardware, and {counted(len(required), 'case')} not run")
    statuses = {test.status for test in record.tests if test.id in device_rules}
    if statuses - {NOT_APPLICABLE} == {NOT_RUN} and not expects_no_devices:
        problems.append("no device rule ran; a row that has no devices says `devices: none`")
    return problems


def was_ours_to_decide(test: Result) -> bool:
    on_real_cards = bool(test.cards) and not test.machine
    return test.duration > 0 and not on_real_cards


def stale_entries(record: Record, expectations: Expectations) -> list[str]:
    """For a whole run alone, in which every rule that exists has a result."""
    ids = {test.id: ids_of(test.id, record.rules[test.rule_id].aliases) for test in record.tests}
    every_id = [each for names in ids.values() for each in names]
    problems = [
        f"{entry['origin']}: there is no test {pattern}"
        for entry in (*expectations.entries, *expectations.undecided)
        for pattern in entry["test"]
        if not any(selects(pattern, each) for each in every_id)
    ]
    for entry in expectations.undecided:
        emulated = [test for test in record.tests if test.machine and covers(entry, ids[test.id])]
        if emulated and all(test.status != NOT_RUN for test in emulated):
            problems.append(f"{entry['origin']}: the emulator now decides this; remove the entry")
    return problems
