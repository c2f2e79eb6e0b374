"""`tfmatrix kernels [-e ENVS] [OP...]`."""

from __future__ import annotations

import argparse
import json
from dataclasses import asdict, replace
from pathlib import Path

from tfmatrix.cli.options import add_candidates_option, add_matrix_options, chosen_environments
from tfmatrix.core.op_names import op_named
from tfmatrix.core.record import KernelInventory
from tfmatrix.kernels import inventory_text
from tfmatrix.kernels.environments import probe_each
from tfmatrix.kernels.recorded_runs import RecordedRuns, recorded_runs
from tfmatrix.probes.inventory.cache import kernel_inventory
from tfmatrix.report.output import add_format_arguments, chosen_format, emit

_FORMATS = ("terminal", "json")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "ops",
        nargs="*",
        metavar="OP",
        help="an op, such as MatMul or _FusedConv2D (default: totals over all ops)",
    )
    add_matrix_options(parser)
    add_candidates_option(parser)
    parser.add_argument(
        "--results",
        type=Path,
        default=Path("results"),
        metavar="DIR",
        help="the folder whose records say what running each kernel gave (default: results)",
    )
    add_format_arguments(parser, _FORMATS)
    parser.epilog = (
        "Exits 1 if an op has two kernels for the same node, or if TensorFlow's placer disagrees "
        "with its kernel registry about an op."
    )


def run(arguments: argparse.Namespace) -> int:
    chosen = chosen_format(arguments, _FORMATS)
    environments = chosen_environments(arguments)
    taken = probe_each(environments, kernel_inventory)
    inventories = dict(zip((each.name for each in environments), taken, strict=True))
    known = {op for inventory in inventories.values() for op in inventory.ops}
    named = (op_named(asked, known, "no environment knows an op") for asked in arguments.ops)
    ops = list(dict.fromkeys(named))
    runs = {it.name: recorded_runs(arguments.results, it.name, it.builds()) for it in environments}
    if chosen == "json":
        shown = {
            env: {**asdict(_only(inventory, ops)), "when_run": _when_run(runs[env], ops)}
            for env, inventory in inventories.items()
        }
        text = json.dumps({"schema": 1, "environments": shown}, indent=1) + "\n"
    else:
        text = (
            inventory_text.answers(inventories, runs, ops)
            if ops
            else inventory_text.overview(inventories, runs)
        )
    emit(text, chosen, arguments.output)
    return int(
        any(inventory_text.findings(inventory, ops or known) for inventory in inventories.values())
    )


def _when_run(runs: RecordedRuns, ops: list[str]) -> dict[str, object]:
    outcomes = {
        op: [
            {
                "bad_inputs" if each.is_bad_input else "dtypes": each.variants,
                "status": each.example.status,
                "description": each.words,
                "example": each.example.id,
            }
            for each in outcomes
        ]
        for op, outcomes in sorted(runs.outcomes.items())
        if op in ops or not ops
    }
    return {"source": runs.source, "ops": outcomes}


def _only(inventory: KernelInventory, ops: list[str]) -> KernelInventory:
    if not ops:
        return inventory
    return replace(
        inventory,
        ops={op: inventory.ops[op] for op in ops if op in inventory.ops},
        of_plugin=inventory.of_plugin
        and {op: keys for op, keys in inventory.of_plugin.items() if op in ops},
        runs_as={op: kernels for op, kernels in inventory.runs_as.items() if op in ops},
        duplicates=[op for op in inventory.duplicates if op in ops],
        disagreements=[each for each in inventory.disagreements if each["op"] in ops],
    )
