"""Records that an environment could not be made, lest an earlier run's record stand in for it."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Sequence

from tfmatrix import __version__
from tfmatrix.matrix.model import Row
from tfmatrix.platforms import platform_name
from tfmatrix.results.privacy import private
from tfmatrix.results.record import Record, time_now
from tfmatrix.results.writing import RecordWriter


def harness_options(for_pytest: Sequence[str]) -> argparse.Namespace:
    """`results` and `label`, as the harness will read them."""
    parser = argparse.ArgumentParser(prog="pytest", add_help=False, allow_abbrev=False)
    parser.add_argument("--results", type=Path, default=Path("results"))
    parser.add_argument("--label", default="")
    return parser.parse_known_args(for_pytest)[0]


def record_unmade(row: Row, why: str, for_pytest: Sequence[str], folder: Path) -> None:
    options = harness_options(for_pytest)
    record = Record(
        env=row.name,
        backend=row.backend,
        complete=False,
        started=time_now(),
        label=options.label,
        problems=[private(f"the environment could not be made: {why}")],
        tool=__version__,
        system=platform_name(),
    )
    RecordWriter(folder / options.results, row.name).write(record)
