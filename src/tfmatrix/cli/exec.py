"""`tfmatrix exec`: any command in an environment, on emulated GPUs."""

from __future__ import annotations

import argparse
import os
import shutil
import signal
import sys
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from tfmatrix.backends.environment import Environment
from tfmatrix.backends.loading import device_variables
from tfmatrix.cli.options import (
    add_candidates_option,
    add_matrix_file_option,
    chosen_matrix,
    with_chosen_candidates,
)
from tfmatrix.core.errors import UserError
from tfmatrix.core.machine import Machine
from tfmatrix.core.plan import Row
from tfmatrix.core.text import plural, suggestion
from tfmatrix.emulation.recipe import can_emulate, platforms_of
from tfmatrix.emulation.trace import gaps, parse_trace
from tfmatrix.envs import locks
from tfmatrix.envs.creation import env_folder, is_ready_made, make_environments
from tfmatrix.envs.processes import KILLED_BY, run_attached
from tfmatrix.kernels import script_placement
from tfmatrix.matrix.reading import Matrix
from tfmatrix.system.crashes import signal_behind, status_text
from tfmatrix.system.storage import progress
from tfmatrix.system.temporary import temporary_folder

_BATCH_BYTES = 1 << 20
_LONGEST_NAME = 160
_WITH_VARIABLE = 'cmd /c "set {}=VALUE&& COMMAND"' if os.name == "nt" else "env {}=VALUE COMMAND"
_DAMAGED_TRACE = "a whole trace: is the temporary folder full?"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [-e ENV] [OPTIONS] -- COMMAND..."
    parser.epilog = (
        "Exits with the command's status. If that is 0 but the emulator left a kernel uncomputed, "
        "exits 1."
    )
    parser.add_argument(
        "-e", "--env", help="the environment, such as cuda (default: the matrix's only default one)"
    )
    add_matrix_file_option(parser)
    add_candidates_option(parser)
    parser.add_argument(
        "--machine",
        metavar="NAME",
        help="the machine of matrix.yaml to emulate (default: the backend's)",
    )
    parser.add_argument(
        "--allow-uncomputed",
        action="store_true",
        help="do not fail for kernels that the emulator launched but did not compute",
    )
    parser.add_argument(
        "--placement",
        action="store_true",
        help="at the end, list the ops that ran on each device, and the fallbacks to the CPU",
    )


def run(arguments: argparse.Namespace) -> int:
    matrix = chosen_matrix(arguments)
    if not arguments.env and len(matrix.main_rows) != 1:
        raise UserError(f"name an environment with -e: {', '.join(matrix.rows)}")
    name = arguments.env or matrix.main_rows[0]
    if not matrix.backends[matrix.row(name).backend].imports_tensorflow:
        raise UserError(
            f"exec runs a command beside TensorFlow's Python package, which {name} does not have. "
            f"To run code there, write it as a rule, and use `tfmatrix run -e {name}`"
        )
    if not arguments.rest:
        raise UserError(f"give a command, as in: tfmatrix exec -e {name} -- python train.py")
    row = with_chosen_candidates(arguments, matrix, matrix.row(name))
    machine = _machine(matrix, row, arguments.machine)
    is_candidate = bool(arguments.candidates)
    (environment,) = make_environments(matrix, [row], is_candidate)
    with ExitStack() as stack:
        env_dir = env_folder(matrix, row.name, is_candidate)
        if not is_ready_made(env_dir):
            with locks.setting_up(env_dir):
                locks.start_using(env_dir, stack)
        folder = stack.enter_context(temporary_folder())
        return _execute(arguments, environment, machine, folder)


def _machine(matrix: Matrix, row: Row, name: str | None) -> Machine | None:
    backend = matrix.backends[row.backend]
    if not can_emulate(backend.emulator):
        if name:
            sources = backend.emulator
            why = f"they need {platforms_of(sources)}" if sources else "its backend has no emulator"
            raise UserError(f"{row.name} cannot run on emulated GPUs: {why}")
        return None
    machines = matrix.machines
    if name and name.lower() not in machines:
        raise UserError(f"there is no machine {name!r}{suggestion(name, machines)}")
    return machines[(name or backend.machine).lower()]


def _execute(
    arguments: argparse.Namespace, environment: Environment, machine: Machine | None, folder: Path
) -> int:
    trace = folder / "trace.jsonl"
    variables = environment.variables(machine, trace)
    for name in device_variables(environment.backend):
        if name in os.environ and name not in variables:
            setting = _WITH_VARIABLE.format(name)
            progress(
                f"{name} was unset, since it is meant for real GPUs. To set it for the emulated "
                f"GPUs, run: tfmatrix exec ... -- {setting}"
            )
    if arguments.placement:
        variables = script_placement.watch(variables, folder, environment.backend)
    program, *rest = arguments.rest
    found = shutil.which(program, path=variables["PATH"])
    if found is None:
        raise UserError(f"{program} is not a command in {environment.name} or on PATH")
    try:
        status = run_attached([found, *rest], variables)
    except OSError as error:
        raise UserError(f"cannot run {program}: {error.strerror}") from None

    launches, uncomputed, omitted = _read_trace(trace)
    if arguments.placement:
        summary = script_placement.summarise(folder, environment.backend, bool(uncomputed))
        print(summary, file=sys.stderr)
    if machine:
        progress(f"emulated machine {machine.name}: {_computed(launches, uncomputed, status)}")
    for (name, lacks), count in uncomputed.most_common():
        short = name if len(name) <= _LONGEST_NAME else f"{name[:_LONGEST_NAME]}..."
        cause = "not emulated" if lacks == name else f"the emulator lacks {lacks}"
        print(f"{count:8} x {short} ({cause})", file=sys.stderr)
    for notice in sorted(omitted):
        progress(notice)
    if status:
        progress(f"{program} failed with exit status {status_text(status)}{_signal_behind(status)}")
    return status or int(bool(uncomputed) and not arguments.allow_uncomputed)


def _read_trace(trace: Path) -> tuple[int, Counter[tuple[str, str]], set[str]]:
    """The number of launches, what the emulator did not compute, and the services it omitted."""
    launches = 0
    omitted: set[str] = set()
    uncomputed: Counter[tuple[str, str]] = Counter()
    if trace.exists():
        # A training run's trace can be far larger than memory.
        with trace.open(encoding="utf-8", errors="replace") as file:
            while lines := file.readlines(_BATCH_BYTES):
                try:
                    events = parse_trace("".join(lines).rstrip("\n") + "\n")
                except ValueError:
                    uncomputed["unknown kernels", _DAMAGED_TRACE] += 1
                    continue
                launches += sum(event.event == "launch" for event in events)
                uncomputed += gaps(events)
                omitted |= {event.name for event in events if event.event == "omitted"}
    return launches, uncomputed, omitted


def _computed(launches: int, uncomputed: Counter[tuple[str, str]], status: int) -> str:
    if uncomputed:
        return "these were not computed, so values that depend on them are wrong"
    if not launches:
        return "the trace shows no GPU kernel"
    if status:
        # A kernel enters the trace when it ends, so one that was cut short is missing.
        return f"{plural(launches, 'GPU kernel')} finished before the command failed"
    return "every kernel was computed"


def _signal_behind(status: int) -> str:
    """The signal that an exit status stands for, be it the command's or a shell's child's."""
    names = {KILLED_BY + each: each.name for each in signal.Signals}
    name = signal_behind(status) if sys.platform == "win32" else names.get(status)
    return f", the status of a process killed by {name}" if name else ""
