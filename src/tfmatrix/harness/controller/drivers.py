"""Finds the drivers that a run can use: the real one, the emulator, and none at all."""

from __future__ import annotations

import os
from dataclasses import replace

from tfmatrix.backends import Backend
from tfmatrix.backends.discovery import find_real_gpus
from tfmatrix.core.errors import UserError
from tfmatrix.core.text import plural
from tfmatrix.emulation.build import build_emulator
from tfmatrix.emulation.recipe import can_emulate
from tfmatrix.harness.common.run_context import EMULATOR, NO_DRIVER, REAL_DRIVER, RunContext
from tfmatrix.harness.controller import environ
from tfmatrix.harness.controller.no_gpu import offers_no_device


def find_drivers(context: RunContext, backend: Backend) -> list[str]:
    """Fills in `context.real` and `context.environs`. Returns a note on each GPU left out."""
    real = environ.on_real_gpus(backend, context.scratch)
    context.environs[NO_DRIVER] = environ.without_driver(real, backend, context.scratch)
    if not backend.device_type:
        return []
    if context.devices != "emulated" or backend.simulator:
        context.real = find_real_gpus(backend, real)
    listed = context.real.found
    usable = listed.usable()
    context.real = replace(context.real, found=usable)
    if usable.cards and listed.ignored and backend.visibility_variable:
        # They are hidden as the user would hide them, or they would shift the others' numbers.
        given = real[backend.visibility_variable] = ",".join(usable.selectors)
        context.real = replace(context.real, given=given)
    if usable.cards:
        context.environs[REAL_DRIVER] = real
    if backend.emulator and can_emulate(backend.emulator) and context.devices != "hardware":
        emulator, machine = build_emulator(backend.emulator), context.machine(backend.machine)
        context.environs[EMULATOR] = environ.on_emulator(real, backend, emulator, machine)
    if type(backend).discover_software is not Backend.discover_software:
        _find_software_gpu(context, backend, real)
    return [
        f"{listed.cards[at]} is left out, as TensorFlow ignores it by design: {why}"
        for at, why in sorted(listed.ignored.items())
    ]


def _find_software_gpu(context: RunContext, backend: Backend, variables: dict[str, str]) -> None:
    if context.devices == "hardware":
        return
    context.software = find_real_gpus(backend, variables, hook="discover_software").found
    if context.software.cards:
        context.environs[EMULATOR] = variables
    elif REAL_DRIVER not in context.environs:
        raise UserError(f"there is no GPU, not even in software: {context.software.problem}")


def missing_hardware(context: RunContext, backend: Backend) -> str:
    """Why a run that must use real GPUs cannot begin, or ""."""
    demanded = context.devices == "hardware" or context.requires_hardware
    cards = context.real.found.cards
    if demanded and backend.simulator:
        return f"real devices are required, but those of {backend.name} are declared a simulator"
    if not demanded or not backend.device_type or len(cards) >= max(context.min_gpus, 1):
        return ""
    variable = backend.visibility_variable
    if cards:
        narrowed = f" with {variable}={os.environ[variable]!r}" if variable in os.environ else ""
        return (
            f"{context.min_gpus} real GPUs are required, but this computer offers "
            f"{plural(len(cards), 'GPU')}{narrowed}: {', '.join(map(str, cards))}. "
            "The number is the largest of --min-gpus, TFMATRIX_MIN_GPUS and the matrix's min_gpus"
        )
    if context.devices == "emulated":
        cause = "--devices emulated was given"
    elif not backend.imports_tensorflow:
        cause = context.real.found.problem
    elif not context.real.found.driver_present:
        cause = f"this computer has no {backend.name} driver"
    elif variable in os.environ:
        cause = f"{variable}={os.environ[variable]!r} leaves none"
    else:
        cause = offers_no_device(context, "the driver")
    return f"real devices are required, but {cause}"
