"""Decides which driver and which GPUs a case runs on."""

from __future__ import annotations

from tfmatrix.backends import Backend
from tfmatrix.core.conditions import conditions_of
from tfmatrix.core.errors import UserError
from tfmatrix.core.machine import CPU_CARD, MACHINE_VARIABLE, SOFTWARE_RENDERER
from tfmatrix.core.real_gpus import AN_EMULATED_DRIVER, is_owed_by_real_gpus
from tfmatrix.core.record import EMULATED, HOST, NOT_RUN, Result
from tfmatrix.core.text import plural
from tfmatrix.harness.common.job import Route
from tfmatrix.harness.common.markers import Markers, without_feature
from tfmatrix.harness.common.run_context import EMULATOR, NO_DRIVER, REAL_DRIVER, RunContext


def why_not_applicable(markers: Markers, backend: Backend) -> str:
    if markers.left_out:
        return markers.left_out
    for feature in markers.features:
        if not backend.has(feature):
            return without_feature(feature)
    if markers.devices and not backend.device_type and not markers.or_host:
        return "the backend has no accelerator"
    return ""


def routes(markers: Markers, backend: Backend, context: RunContext) -> list[Route]:
    """The routes to try, in order: real GPUs, then the emulator if the case is not-run on them."""
    if markers.machine and markers.machine not in context.plan.machines:
        raise UserError(f"matrix.yaml has no machine named {markers.machine}")
    if not markers.devices:
        return [Route(NO_DRIVER, HOST)]
    if not backend.device_type:
        count = markers.cards or len(context.machine(markers.machine).cards)
        return [Route(NO_DRIVER, HOST, (CPU_CARD,) * count)]
    real = (
        []
        if why_not_on_real_gpus(markers, backend, context)
        else [_real(markers, backend, context)]
    )
    return real + _emulated(markers, backend, context)


def takes_next_route(result: Result, context: RunContext) -> bool:
    """Whether a case goes on. If real GPUs are required, the emulator may not cover for them."""
    is_owed = context.requires_hardware and is_owed_by_real_gpus(result)
    return result.status == NOT_RUN and not is_owed


def why_not_on_real_gpus(markers: Markers, backend: Backend, context: RunContext) -> str:
    count = len(context.real.found.cards)
    if markers.only_emulated:
        return AN_EMULATED_DRIVER
    if count < markers.cards:
        return f"{plural(markers.cards, 'GPU')}, found {count}"
    if markers.gauge and not backend.has("memory-gauge"):
        return "a way to read a real GPU's memory use"
    return ""


def _real(markers: Markers, backend: Backend, context: RunContext) -> Route:
    found = context.real.found
    narrowed = (backend.visibility_variable, ",".join(found.selectors[: markers.cards]))
    has_others = markers.cards < len(found.cards)
    return Route(
        REAL_DRIVER,
        context.real.evidence,
        found.cards[: markers.cards],
        driver_version=found.driver_version,
        variables=(narrowed,) if has_others and backend.visibility_variable else (),
        sees_others=has_others and not backend.visibility_variable,
    )


def _emulated(markers: Markers, backend: Backend, context: RunContext) -> list[Route]:
    if EMULATOR not in context.environs:
        return []
    cards, version = context.software.cards, context.software.driver_version
    if cards:
        fits = not markers.machine and markers.cards <= len(cards)
        return [Route(EMULATOR, EMULATED, cards, SOFTWARE_RENDERER, version)] if fits else []
    for name in (
        [markers.machine] if markers.machine else [backend.machine, *backend.larger_machines]
    ):
        machine = context.machine(name)
        if len(machine.cards) >= markers.cards:
            machine = machine.first(markers.cards or len(machine.cards))
            version = str(machine.driver.get("version", ""))
            variables = ((MACHINE_VARIABLE, machine.describe()),)
            words = conditions_of(machine)
            return [Route(EMULATOR, EMULATED, machine.cards, name, version, variables, words)]
    return []
