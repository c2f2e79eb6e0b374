"""Says what is wrong with a run as a whole. Runs beside TensorFlow too."""

from __future__ import annotations

from collections import Counter

from tfmatrix.results.record import ERROR, Record

_FAULTS_APART = 3


def run_faults(record: Record) -> list[str]:
    """Why the run cannot be called clean, whatever the statuses of its results."""
    faults = list(record.problems)
    if not record.complete:
        faults.insert(
            0, "the run is incomplete" if record.tests else "the run ended before any result"
        )
    elif not record.tests:
        faults.insert(0, "the run has no results")
    return faults


def main_faults(record: Record) -> list[str]:
    """The first few faults, and the rest as one, so that they do not bury the results."""
    faults = run_faults(record)
    first, rest = faults[:_FAULTS_APART], faults[_FAULTS_APART:]
    return [*first, "\n".join([f"{len(rest):,} more problems:", *rest])] if rest[1:] else faults


def has_failed(record: Record) -> bool:
    return record.failed or not record.tests


def is_usable(record: Record) -> bool:
    """Whether the run's results speak of the build, rather than of an accident."""
    errors = sum(test.status == ERROR for test in record.tests)
    return record.complete and errors * 2 < len(record.tests)


def set_up_errors(record: Record) -> list[str]:
    """One line for all the results from which nothing was learnt, or none."""
    messages = Counter(test.message for test in record.tests if test.status == ERROR)
    if not messages:
        return []
    commonest = messages.most_common(1)[0][0]
    count = f"the set-up broke in {sum(messages.values()):,} of {len(record.tests):,} results"
    return [f"{count}: {commonest}" if commonest else count]
