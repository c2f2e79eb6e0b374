"""Says why a run has no real GPU, or neither real nor emulated ones."""

from __future__ import annotations

import os

from tfmatrix.backends import Backend
from tfmatrix.backends.discovery import DISCOVERY_FAILED
from tfmatrix.emulation.recipe import platforms_of
from tfmatrix.harness.common.run_context import EMULATOR, REAL_DRIVER, RunContext


def why_no_gpu(context: RunContext, backend: Backend) -> str:
    """The cause and what to do about it. Empty if the run has GPUs, or is of a CPU-only build."""
    if not backend.device_type or context.environs.keys() & {REAL_DRIVER, EMULATOR}:
        return ""
    emulator = (
        f"The emulator needs {platforms_of(backend.emulator)}"
        if backend.emulator
        else f"The {backend.name} backend has no emulator"
    )
    cause, advice = _why_no_real_gpu(context, backend)
    # To the owner of a plugin, a word on emulators would only hide the cause.
    is_relevant = backend.emulator or context.devices == "emulated"
    return f"{cause}. {emulator}. {advice}" if is_relevant else f"{cause}. {advice}"


def driver_problem(context: RunContext, backend: Backend) -> str:
    """What is wrong with a real driver that offers no GPU, unless the user hid them. Else ""."""
    found = context.real.found
    hidden = context.real.given is not None
    if found.driver_present and not found.cards and not hidden and not context.expects_no_devices:
        advice = ". Fix that, or pass --devices emulated" if EMULATOR in context.environs else ""
        has = f"the {backend.name} driver" if backend.imports_tensorflow else "a GPU driver"
        return offers_no_device(context, f"this computer has {has}, but it") + advice
    return ""


def offers_no_device(context: RunContext, subject: str) -> str:
    return f"{subject} offers no device: {context.real.found.problem or 'it lists none'}"


def _why_no_real_gpu(context: RunContext, backend: Backend) -> tuple[str, str]:
    """The cause, and what to do."""
    found, variable = context.real.found, backend.visibility_variable
    if context.devices == "emulated":
        return "--devices emulated was given", "Leave that option out"
    if type(backend).discover is Backend.discover:
        return (
            f"{type(backend).__name__} has no discover(), so nothing looked for devices",
            "Give it one, or derive it from tfmatrix.api.PluggableDevice",
        )
    if not found.driver_present:
        return (
            f"{type(backend).__name__}.discover() found no driver on this computer",
            "Install the driver. Only if this computer is meant to have no such device, give its "
            "runner or the row `devices: none`",
        )
    if variable in os.environ and not found.problem.startswith(DISCOVERY_FAILED):
        seen = f" ({found.problem})" if found.problem else ""
        return f"{variable}={os.environ[variable]!r} leaves no device{seen}", f"Unset {variable}"
    return offers_no_device(context, "the driver"), "`tfmatrix doctor` may say more"
