"""`tfmatrix matrix`."""

from __future__ import annotations

import argparse
import difflib
import re
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

from tfmatrix.cli.options import add_matrix_options, chosen_matrix, chosen_rows
from tfmatrix.core.errors import UserError
from tfmatrix.matrix.expectations import check_expectations
from tfmatrix.matrix.github_view import github_jobs, job_matrix
from tfmatrix.matrix.reading import Matrix, load_matrix
from tfmatrix.matrix.requirements import local_wheels
from tfmatrix.matrix.tox_view import HEADER, TOXFILE, built_in_variables, tox_ini
from tfmatrix.matrix.yaml_tree import read_source, with_unix_newlines
from tfmatrix.system.storage import BUILT_IN, PACKAGE, progress, write_whole

_PASS_ENV = re.compile(r"(?m)^pass_env =\n(    .*\n)*")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_matrix_options(parser)
    action = parser.add_mutually_exclusive_group()
    action.add_argument(
        "--check",
        action="store_true",
        help="check the matrix, its wheels and all expectations; exit 1 if tox.ini is out of date",
    )
    action.add_argument("--write", action="store_true", help="generate tox.ini beside the matrix")
    action.add_argument("--github", action="store_true", help="print a workflow's job matrix")
    parser.add_argument(
        "--self-hosted",
        default="",
        metavar="RUNNERS",
        help="with --github: the jobs of these runners, in place of the hosted ones'",
    )
    parser.add_argument(
        "--shards", default="", metavar="N", help="with --github: split each row among N jobs"
    )


def run(arguments: argparse.Namespace) -> int:
    matrix = chosen_matrix(arguments)
    if arguments.github:
        rows = chosen_rows(arguments, matrix)
        print(job_matrix(github_jobs(matrix, rows, arguments.self_hosted, arguments.shards)))
        return 0
    if arguments.envs or arguments.self_hosted or arguments.shards:
        raise UserError("-e, --self-hosted and --shards go with --github")
    if arguments.check:
        return _check(matrix)
    if arguments.write:
        _write(matrix)
    else:
        print(_listing(matrix))
    return 0


def _listing(matrix: Matrix) -> str:
    width = max(map(len, [*matrix.rows, *matrix.machine_entries]))
    backend_width = max(len(row.backend) for row in matrix.rows.values())
    lines = ["Environments (* runs by default)"]
    for name, row in matrix.rows.items():
        start = f"{'*' if name in matrix.main_rows else ' '} {name:{width}}"
        about = f"{row.backend:{backend_width}}  Python {row.python:4}  {', '.join(row.packages)}"
        lines.append(f"{start}  {about}")
    lines += ["", "Machines"]
    for name, machine in matrix.machines.items():
        counts = Counter(card.name for card in machine.cards)
        cards = [card if count == 1 else f"{count} x {card}" for card, count in counts.items()]
        faults = "".join(f"; {fault['kind']}" for fault in machine.faults)
        lines.append(f"  {name:{width}}  {', '.join(cards) or 'no GPUs'}{faults}")
    return "\n".join(lines)


def _check(matrix: Matrix) -> int:
    for row in matrix.rows.values():
        local_wheels([*row.packages, *row.hardware_packages])
    for warning in check_expectations(matrix, matrix.backends):
        progress(f"warning: {warning}")
    target = _tox_ini_path(matrix)
    found = _text_of(target) if target.exists() else ""
    # Only the checkout must have one; a vendor may use `tfmatrix run` alone.
    if (matrix.vendor_file or PACKAGE in target.parents) and not found.startswith(HEADER):
        print("The matrix and the expectations are valid.")
        return 0
    derived = tox_ini(matrix, target.parent)
    newer_rows = _newer_rows(matrix, found)
    older = {name: row for name, row in matrix.rows.items() if name not in newer_rows}
    # A vendor's file from an earlier tfmatrix still works, though it passes fewer variables on
    # and has fewer of the built-in rows.
    passed_on = _PASS_ENV.search(found)
    newer = built_in_variables() - set(passed_on[0].split()) if passed_on else set()
    expected = tox_ini(replace(matrix, rows=older), target.parent)
    for name in newer if matrix.vendor_file else ():
        expected = expected.replace(f"\n    {name}\n", "\n", 1)
    if _without_requires(found) == _without_requires(expected):
        if newer:
            names = ", ".join(sorted(newer))
            progress(f"warning: tox.ini does not pass on {names}. Run: tfmatrix matrix --write")
        if newer_rows:
            names = ", ".join(newer_rows)
            progress(f"warning: tox.ini lacks the built-in {names}. Run: tfmatrix matrix --write")
        print("The matrix and the expectations are valid, and tox.ini is up to date.")
        return 0
    sides = found.splitlines(keepends=True), derived.splitlines(keepends=True)
    sys.stdout.writelines(difflib.unified_diff(*sides, "tox.ini", "generated from the matrix"))
    print(f"\n{target} is out of date. Run: tfmatrix matrix --write")
    return 1


def _newer_rows(matrix: Matrix, found: str) -> list[str]:
    """The built-in rows that a vendor's tox.ini lacks, and its matrix neither runs nor changes."""
    built_in = load_matrix().rows if matrix.vendor_file else {}
    return [
        name
        for name, row in built_in.items()
        if matrix.rows[name] == row and name not in matrix.main_rows
        if f"[testenv:{name}]" not in found
    ]


def _without_requires(text: str) -> str:
    """The tox versions that an earlier tfmatrix asked for still work, so they are not compared."""
    return re.sub(r"(?m)^requires =\n(    .*\n)*", "", text)


def _write(matrix: Matrix) -> None:
    target = _tox_ini_path(matrix)
    if PACKAGE in target.parents:
        raise UserError("there is no matrix.yaml here to generate tox.ini from; give --matrix FILE")
    if target.exists() and not _text_of(target).startswith(HEADER):
        raise UserError(f"{target} was not generated by tfmatrix, and would be lost; move it first")
    toxfile = target.with_name("toxfile.py")
    if not toxfile.exists():
        write_whole(toxfile, TOXFILE)
    elif "tfmatrix.envs.tox_plugin" not in _text_of(toxfile):
        raise UserError(f"add this line to {toxfile} first: {TOXFILE.splitlines()[-1]}")
    write_whole(target, tox_ini(matrix, target.parent))
    print(f"Wrote {target}")


def _tox_ini_path(matrix: Matrix) -> Path:
    return (matrix.vendor_file.parent if matrix.vendor_file else BUILT_IN) / "tox.ini"


def _text_of(path: Path) -> str:
    return with_unix_newlines(read_source(path)[0])
