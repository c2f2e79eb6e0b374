"""`tfmatrix expect RESULTS...`."""

from __future__ import annotations

import argparse
import os
from pathlib import Path

from tfmatrix.cli.options import add_matrix_file_option, chosen_matrix
from tfmatrix.expect.update import NO_REASON, Update
from tfmatrix.report.text import inert
from tfmatrix.results.reading import latest_records
from tfmatrix.storage import cache_folder, exclusive


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "results", type=Path, nargs="+", metavar="RESULTS", help="a record, or a folder of them"
    )
    add_matrix_file_option(parser)
    parser.epilog = "Exits 1 if it left something alone, such as an error or an incomplete run."


def run(arguments: argparse.Namespace) -> int:
    matrix = chosen_matrix(arguments)
    # Each argument on its own, since a row may have run on several computers.
    records = [it for path in arguments.results for it in latest_records([path]).values()]
    with exclusive(cache_folder("locks") / "expectations"):
        update = Update(matrix, records)
        sheets = update.sheets.read_so_far()
        # All are edited before any is written, so that a refusal changes nothing.
        texts = [(sheet, sheet.new_text()) for sheet in sheets]
        written = []
        for sheet, text in texts:
            if text is not None:
                sheet.write(text)
                written.append(f"Wrote {sheet.path}")
    lines = [*update.done, *(f"left alone: {it}" for it in dict.fromkeys(update.left))]
    lines += written or ["No file needed a change." if not update.left else "No file was changed."]
    for sheet in sheets:
        entries = [entry for section in sheet.entries.values() for entry in section]
        waiting = sum(entry["reason"] == NO_REASON for entry in entries)
        if waiting:
            lines.append(
                f"Runs refuse {sheet.path} until each {NO_REASON} ({waiting}) is a reason."
            )
    print(inert("\n".join(lines).replace(f"{Path.cwd()}{os.sep}", "")))
    return int(bool(update.left))
