"""`tfmatrix kernels [-e ENVS] [OP...]`."""

from __future__ import annotations

import argparse
import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace

from tfmatrix.cli.options import add_matrix_options, chosen_environments
from tfmatrix.kernels import census_text
from tfmatrix.kernels.asking import AT_ONCE
from tfmatrix.kernels.census import take_census
from tfmatrix.report.output import add_format_arguments, chosen_format, emit
from tfmatrix.results.record import Census

_FORMATS = ("terminal", "json")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ops", nargs="*", metavar="OP", help="such as MatMul; none gives totals")
    add_matrix_options(parser)
    add_format_arguments(parser, _FORMATS)
    parser.epilog = "Exits 1 if an op is registered twice, or the placer disagrees about one."


def run(arguments: argparse.Namespace) -> int:
    chosen = chosen_format(arguments, _FORMATS)
    environments = chosen_environments(arguments)
    with ThreadPoolExecutor(AT_ONCE) as pool:
        taken = pool.map(take_census, environments)
        censuses = {each.name: census for each, census in zip(environments, taken, strict=True)}
    known = {op for census in censuses.values() for op in census.ops}
    ops = list(dict.fromkeys(census_text.op_named(asked, known) for asked in arguments.ops))
    if chosen == "json":
        shown = {env: asdict(_only(census, ops)) for env, census in censuses.items()}
        text = json.dumps({"schema": 1, "environments": shown}, indent=1) + "\n"
    else:
        text = census_text.answers(censuses, ops) if ops else census_text.overview(censuses)
    emit(text, chosen, arguments.output)
    return int(any(census_text.findings(census, ops or known) for census in censuses.values()))


def _only(census: Census, ops: list[str]) -> Census:
    if not ops:
        return census
    return replace(
        census,
        ops={op: census.ops[op] for op in ops if op in census.ops},
        duplicates=[op for op in census.duplicates if op in ops],
        disagreements=[each for each in census.disagreements if each["op"] in ops],
    )
