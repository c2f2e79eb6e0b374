"""The options with which commands choose a matrix and its environments."""

from __future__ import annotations

import argparse
import re
from pathlib import Path

from tfmatrix.backends.environment import Environment
from tfmatrix.core.errors import UserError
from tfmatrix.core.plan import Row
from tfmatrix.envs.creation import make_environments
from tfmatrix.matrix.npm_requirements import with_package_name
from tfmatrix.matrix.reading import Matrix, load_matrix
from tfmatrix.matrix.requirements import local_wheels, read_requirement, with_candidates

_NEARBY_MATRIX = Path("matrix.yaml")
_EVERY_ROW = "ALL"


def add_matrix_file_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--matrix",
        type=Path,
        metavar="FILE",
        help="your matrix, layered over the built-in one (default: ./matrix.yaml, if there is one)",
    )


def add_matrix_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-e",
        "--envs",
        action="append",
        metavar="ENVS",
        help=f"environments, such as dml,cuda, or {_EVERY_ROW} (default: all but scheduled ones)",
    )
    add_matrix_file_option(parser)


def add_candidates_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--with",
        dest="candidates",
        action="append",
        default=[],
        metavar="WHEEL",
        help="a wheel, a requirement, or an npm package's version or tarball, to install in place "
        "of the row's package; may be repeated",
    )


def chosen_matrix(arguments: argparse.Namespace) -> Matrix:
    return load_matrix(arguments.matrix or (_NEARBY_MATRIX if _NEARBY_MATRIX.is_file() else None))


def chosen_rows(arguments: argparse.Namespace, matrix: Matrix) -> list[Row]:
    names = re.findall(r"[^,\s]+", ",".join(arguments.envs or matrix.main_rows))
    if not names:
        raise UserError(f"name an environment with -e: {', '.join(matrix.rows)}")
    if _EVERY_ROW in names:
        return list(matrix.rows.values())
    return list({row.name: row for row in map(matrix.row, names)}.values())


def requirements_of_with(texts: list[str]) -> list[str]:
    try:
        return [read_requirement(text, Path.cwd()) for text in texts]
    except ValueError as error:
        raise UserError(f"--with: {error}") from None


def rows_with_candidates(arguments: argparse.Namespace, matrix: Matrix) -> list[Row]:
    """The rows that -e selects, with the packages of --with in place of their own."""
    if arguments.candidates and not arguments.envs and len(matrix.main_rows) > 1:
        rows = ", ".join(matrix.main_rows)
        raise UserError(f"--with needs -e, to say which of {rows} get the candidate")
    return [with_chosen_candidates(arguments, matrix, it) for it in chosen_rows(arguments, matrix)]


def with_chosen_candidates(arguments: argparse.Namespace, matrix: Matrix, row: Row) -> Row:
    candidates = requirements_of_with([with_package_name(it, row) for it in arguments.candidates])
    local_wheels(candidates)
    return with_candidates(row, candidates, matrix.backends)


def chosen_environments(arguments: argparse.Namespace) -> list[Environment]:
    """The environments that -e and --with select, installed if need be."""
    matrix = chosen_matrix(arguments)
    rows = rows_with_candidates(arguments, matrix)
    return make_environments(matrix, rows, bool(arguments.candidates))
