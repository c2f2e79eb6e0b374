"""`tfmatrix check MODEL [-e ENVS] [--run]`."""

from __future__ import annotations

import argparse
import math
import zipfile
from pathlib import Path

from tfmatrix.backends.environment import Environment
from tfmatrix.cli.options import (
    add_candidates_option,
    add_matrix_options,
    chosen_environments,
    chosen_matrix,
    chosen_rows,
)
from tfmatrix.core.errors import UserError
from tfmatrix.envs.creation import make_environments
from tfmatrix.kernels.check import as_json, check_model
from tfmatrix.kernels.check_text import check_text
from tfmatrix.probes.model_check.formats import identify
from tfmatrix.probes.model_run.calls import Request
from tfmatrix.report.output import add_format_arguments, chosen_format, emit

_FORMATS = ("terminal", "json")
_TIMEOUT_SECONDS = 600.0
_LONGEST_TIMEOUT_SECONDS = 86_400


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model", type=Path, metavar="MODEL", help="a SavedModel, or a GraphDef in binary or text"
    )
    add_matrix_options(parser)
    add_candidates_option(parser)
    parser.add_argument(
        "--strict",
        action="store_true",
        help="also exit 1 for a fallback to the CPU, a failure with soft placement off, or a "
        "browser backend that lacks a kernel",
    )
    add_format_arguments(parser, _FORMATS)
    running = parser.add_argument_group("running the model")
    running.add_argument(
        "--run",
        action="store_true",
        dest="call",
        help="also call each signature, and compare its outputs with those of the build's CPU",
    )
    running.add_argument(
        "--inputs",
        type=Path,
        metavar="FILE.npz",
        help="arrays named INPUT or SIGNATURE/INPUT (default: generated inputs)",
    )
    running.add_argument(
        "--signature",
        action="append",
        metavar="NAME",
        help="call, or convert, only this signature; may be repeated",
    )
    running.add_argument(
        "--tolerance",
        type=_tolerance,
        metavar="RELATIVE",
        help="the relative error allowed in floats, such as 1e-3 (default: by dtype)",
    )
    running.add_argument(
        "--timeout",
        type=_timeout,
        metavar="SECONDS",
        help=f"for loading the model and calling one signature (default: {_TIMEOUT_SECONDS:g})",
    )
    parser.epilog = (
        "Exits 1 if the model cannot be placed or converted in some environment. With --run, also "
        "if a signature fails, crashes, does not finish, diverges from the CPU or cannot be judged."
    )


def run(arguments: argparse.Namespace) -> int:
    chosen = chosen_format(arguments, _FORMATS)
    # A bad model is refused before any environment is installed.
    graph_file, _, _ = identify(arguments.model)
    request = _request(arguments)
    for what, file in {"the model": graph_file, "the inputs": arguments.inputs}.items():
        if (
            file
            and arguments.output
            and arguments.output.exists()
            and arguments.output.samefile(file)
        ):
            raise UserError(f"{arguments.output} is {what}; choose another name for -o")
    environments = chosen_environments(arguments)
    freezers = _freezers(arguments, environments)
    checks = check_model(
        arguments.model, environments, request, arguments.signature or (), freezers
    )
    text = as_json(arguments.model, checks) if chosen == "json" else check_text(checks)
    emit(text, chosen, arguments.output)
    is_limited = any(each.is_limited for each in checks)
    return int(not all(check.passed for check in checks) or (arguments.strict and is_limited))


def _freezers(
    arguments: argparse.Namespace, environments: list[Environment]
) -> dict[str, Environment]:
    """For those that need the model converted: the environments that freeze it, installed."""
    converters = [each.converter() for each in environments]
    if arguments.call and all(converters):
        raise UserError(
            f"--run cannot call a model in {environments[0].name}, since that needs the converter "
            "itself; leave --run out, or add an environment that has TensorFlow"
        )
    matrix = chosen_matrix(arguments)
    names = sorted({each.frozen_in for each in converters if each})
    return dict(zip(names, make_environments(matrix, list(map(matrix.row, names))), strict=True))


def _request(arguments: argparse.Namespace) -> Request | None:
    if not arguments.call:
        for name in ("inputs", "signature", "tolerance", "timeout"):
            is_given = getattr(arguments, name) is not None
            if is_given and not (name == "signature" and _converts(arguments)):
                raise UserError(f"--{name} needs --run")
        return None
    inputs = arguments.inputs
    if inputs and not inputs.exists():
        raise UserError(f"--inputs: there is no file {inputs}")
    if inputs and not (inputs.is_file() and zipfile.is_zipfile(inputs)):
        raise UserError(
            f"{inputs} is not an .npz file; write one with numpy.savez(FILE, INPUT=array, ...)"
        )
    return Request(
        str(arguments.model),
        str(inputs or ""),
        arguments.signature or [],
        arguments.tolerance,
        arguments.timeout or _TIMEOUT_SECONDS,
    )


def _converts(arguments: argparse.Namespace) -> bool:
    matrix = chosen_matrix(arguments)
    backends = (matrix.backends[row.backend] for row in chosen_rows(arguments, matrix))
    return not all(backend.imports_tensorflow for backend in backends)


def _tolerance(text: str) -> float:
    if not 0 <= _number(text) < math.inf:
        raise argparse.ArgumentTypeError("give a number of at least 0, such as 1e-3")
    return float(text)


def _timeout(text: str) -> float:
    if not 0 < _number(text) <= _LONGEST_TIMEOUT_SECONDS:
        raise argparse.ArgumentTypeError(
            f"give seconds, above 0 and up to {_LONGEST_TIMEOUT_SECONDS}"
        )
    return float(text)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
