"""Fills in the parts of a record that describe the run: packages, devices and repeat commands."""

from __future__ import annotations

import json
import os
import platform
import re
import sys
from pathlib import Path

import pytest

from tfmatrix import __version__
from tfmatrix.backends import Backend
from tfmatrix.core.computers import given_name, name_computer
from tfmatrix.core.plan import CANDIDATES_VARIABLE
from tfmatrix.core.privacy import redact_machine
from tfmatrix.core.record import EMULATED, HOST, Device, Record, time_now
from tfmatrix.core.shards import parse_shard
from tfmatrix.harness.common.run_context import EMULATOR, REAL_DRIVER, RunContext
from tfmatrix.harness.controller.environ import for_real_gpus_only
from tfmatrix.system.packages import build_hashes
from tfmatrix.system.platforms import platform_name
from tfmatrix.system.shell import shell_command
from tfmatrix.system.storage import BUILT_IN

# How a rule's sentence speaks of the visibility variable, whichever the backend has.
_ANY_VARIABLE = re.compile(r"\w+_VISIBLE_DEVICES or \w+_VISIBLE_DEVICES")


def new_record(config: pytest.Config, context: RunContext, backend: Backend) -> Record:
    record = Record(
        env=config.option.env or backend.name,
        backend=backend.name,
        complete=False,
        started=time_now(),
        vendor=backend.vendor,
        label=config.option.label,
        packages=context.packages,
        selection={
            "filtered": False,
            "arguments": [redact_machine(str(word)) for word in config.invocation_params.args],
            "devices": context.devices,
            "isolation": context.isolation,
            "ops": config.option.ops,
        },
        tool=__version__,
        python=platform.python_version(),
        system=platform_name(),
        shard=parse_shard(config.option.shard),
    )
    name_computer(record, given_name(config.option.computer))
    return record


def describe_build(record: Record, backend: Backend) -> None:
    folders = [Path(entry) for entry in sys.path if entry]
    record.builds = build_hashes(folders, backend.builds(record.packages))


def describe_devices(record: Record, context: RunContext, backend: Backend) -> None:
    record.driver = {"evidence": HOST, "version": ""}
    cards = context.real.found.cards
    if REAL_DRIVER in context.environs:
        version = context.real.found.driver_version
        record.driver = {"evidence": context.real.evidence, "version": version}
        if backend.simulator:
            record.driver["simulator"] = "declared by the vendor"
        # They can change a result. Their values may name hosts and folders, and are left out.
        names = for_real_gpus_only(backend, context.environs[REAL_DRIVER])
        if names:
            record.driver["variables"] = ", ".join(sorted(names))
    elif context.software.cards:
        record.driver = {"evidence": EMULATED, "version": context.software.driver_version}
        cards = context.software.cards
    elif EMULATOR in context.environs:
        machine = context.machine(backend.machine)
        record.driver = {"evidence": EMULATED, "version": str(machine.driver.get("version", ""))}
        cards = machine.cards
    record.devices = [
        Device(name=card.name, memory=card.memory, capability=card.capability, bus_id=card.bus_id)
        for card in cards
    ]
    name_computer(record, record.selection.get("computer", ""))


def with_own_variable(statement: str, backend: Backend) -> str:
    """A rule's sentence, with the backend's visibility variable if it names only others'."""
    own = backend.visibility_variable
    return _ANY_VARIABLE.sub(lambda it: it[0] if own in ("", *it[0].split()) else own, statement)


def repeat_command(config: pytest.Config, test_id: str) -> str:
    option = config.option
    in_checkout = config.rootpath.resolve() == BUILT_IN
    matrix = ["--matrix", os.path.relpath(option.matrix)] if option.matrix else []
    if not option.env:
        words = ["pytest", *([] if in_checkout else ["-p", "tfmatrix.harness.plugin"]), *matrix]
        test_id = f"suites/{test_id}" if in_checkout and not matrix else test_id
    elif in_checkout and not matrix and not option.candidate:
        words = ["tox", "-e", option.env, "--"]
    else:
        tried = json.loads(os.environ.get(CANDIDATES_VARIABLE, "[]"))
        candidates = [word for text in tried for word in ("--with", text)]
        words = ["tfmatrix", "run", "-e", option.env, *matrix, *candidates, "--"]
    words += [] if option.devices == "auto" else ["--devices", option.devices]
    words += ["--isolation", "spawn"] if option.isolation == "spawn" else []
    words += ["--no-known-issues"] if option.no_known_issues else []
    return redact_machine(shell_command([*words, test_id]))
