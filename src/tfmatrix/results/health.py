"""Says what is wrong with a run as a whole. Runs beside TensorFlow too."""

from __future__ import annotations

from tfmatrix.results.record import Record


def run_faults(record: Record) -> list[str]:
    """Why the run cannot be called clean, whatever the statuses of its results."""
    faults = list(record.problems)
    if not record.complete:
        faults.insert(0, "the run is incomplete" if record.tests else "the run never began")
    elif not record.tests:
        faults.insert(0, "the run has no results")
    return faults
