"""Why a TensorFlow that imports has no accelerator, or one that does not work."""

from __future__ import annotations

import re
from typing import Iterator

from tfmatrix.envs.doctor import pip_commands as pip
from tfmatrix.envs.doctor.diagnosis import Finding
from tfmatrix.envs.doctor.examination import Examination
from tfmatrix.envs.doctor.failure import how_it_failed
from tfmatrix.envs.doctor.of_cuda import cuda_findings
from tfmatrix.envs.doctor.of_install import cores, directml_advice

_VISIBILITY_VARIABLES = ("CUDA_VISIBLE_DEVICES", "DML_VISIBLE_DEVICES")
_STEPS = {"list": "Listing the devices", "create": "Creating the devices"}


def device_findings(seen: Examination, explained: bool) -> list[Finding]:
    """`explained` says that a fault of the install is known, and may be what breaks a device."""
    if seen.step == "import":
        return []
    findings = list(_hidden(seen))
    if seen.built_with_cuda and not seen.has("directml"):
        findings += cuda_findings(seen)
    elif seen.has("directml"):
        findings += _directml(seen)
    elif not seen.physical:
        findings += _no_accelerator(seen)
    if not explained and not any(finding.is_problem for finding in findings):
        findings += _unexplained(seen)
    return [*findings, *_other_variable(seen)]


def _hidden(seen: Examination) -> Iterator[Finding]:
    if not (seen.backend and seen.driver and seen.unhidden) or seen.driver.cards:
        return
    variable = seen.backend.visibility_variable
    value, count = seen.environ.get(variable), len(seen.unhidden.cards)
    # With no card to try it on, only a value that always hides all can be blamed.
    always = ("-1", "") if seen.has("cuda") else ("-1",)
    if value is not None and (count or value.strip() in always):
        indices = ",".join(map(str, range(count)))
        yield Finding(
            "hidden",
            f"{variable}={value!r} hides every card: {_why_hidden(value, count)}.",
            f"unset {variable}" + (f", or choose among {indices}" if count else ""),
        )


def _why_hidden(value: str, count: int) -> str:
    entries = [entry.strip() for entry in value.split(",")]
    first = entries[0]
    if not value.strip():
        return "it is empty, which is not the same as unset"
    if first.startswith("-"):
        return "the list ends at a negative index"
    if first.isdecimal() and int(first) >= count:
        return f"indices count from 0, so the last card is {count - 1}"
    if len(set(entries)) < len(entries):
        return "a card that is listed twice makes the driver reject the whole list"
    return f"the list ends at its first entry that names no card, which is {first!r}"


def _other_variable(seen: Examination) -> Iterator[Finding]:
    own = seen.backend.visibility_variable if seen.backend else ""
    for variable in _VISIBILITY_VARIABLES:
        if own and variable != own and variable in seen.environ and own not in seen.environ:
            cause = f"{variable} is set, and has no effect on this build."
            yield Finding("other-variable", cause, f"set {own} instead", is_problem=False)


def _directml(seen: Examination) -> Iterator[Finding]:
    failure = seen.logged("HRESULT failed|unrecoverable error")
    if failure:
        yield Finding(
            "driver-fails",
            "A call into the graphics driver fails, and DirectML aborts the process for it.",
            "update the card's driver; in WSL update it in Windows, then run `wsl --shutdown`",
            failure,
        )
    elif seen.unhidden and not seen.unhidden.driver_present:
        yield Finding(
            "no-driver",
            "DirectML cannot load, because this system has no DirectX 12.",
            "use Windows, or WSL 2 with /usr/lib/wsl/lib on the library path; on plain Linux "
            "only emulated adapters exist (tfmatrix exec)",
            seen.logged("Could not load dynamic library"),
        )
    elif seen.logged("Could not load DirectML"):
        chosen = "TF_DIRECTML_PATH" in seen.environ
        yield Finding(
            "missing-library",
            "DirectX 12 is there, but the DirectML library does not load.",
            "unset TF_DIRECTML_PATH" if chosen else "reinstall the DirectML wheel, which holds it",
            seen.logged("Could not load dynamic library"),
        )
    elif seen.unhidden and not (seen.unhidden.cards and seen.driver and not seen.driver.cards):
        yield Finding(
            "no-adapter",
            "DirectX 12 is there, but offers no adapter that DirectML can use. Software adapters "
            "do not count.",
            "install the card vendor's DirectX 12 driver; in WSL install it in Windows",
            seen.unhidden.problem or seen.logged("compatible adapters"),
        )
    if seen.physical and seen.backend and seen.backend.device_type != "GPU":
        kind = seen.backend.device_type
        cause = f"This build's devices have the type {kind}: code that looks for GPU finds none."
        yield Finding("device-type", cause, f"ask for {kind}, as in /{kind}:0", is_problem=False)


def _no_accelerator(seen: Examination) -> Iterator[Finding]:
    installed = cores(seen)
    if len(installed) > 1:
        return
    cuda = f"tensorflow[and-cuda]=={seen.version}"
    if seen.has("cuda"):
        yield Finding(
            "built-without-cuda",
            "This `tensorflow` was built without CUDA, as it is for macOS, ARM, and from 2.11 for "
            "native Windows.",
            f"on Windows use WSL 2 and {cuda}\n{directml_advice(seen)}",
        )
    elif not (seen.backend and seen.backend.device_type):
        for_nvidia = pip.replace(seen, installed, cuda) if installed else pip.install(seen, cuda)
        yield Finding(
            "cpu-build",
            "This is a build for the CPU alone, so it never sees a card.",
            f"if you want an NVIDIA card:\n{for_nvidia}\n{directml_advice(seen)}",
            is_problem=False,
        )


def _unexplained(seen: Examination) -> Iterator[Finding]:
    fix = "check that the driver works without TensorFlow, update it, and reinstall the build"
    if seen.step != "done":
        what, evidence = how_it_failed(seen)
        step = _STEPS.get(seen.step, f"A small MatMul on {seen.device}")
        yield Finding("device-fails", f"{step} {what}.", fix, evidence)
    elif not seen.logical and seen.backend and seen.backend.device_type:
        warnings = re.findall(r"(?m)^(?:[WE]\d{4} |\S+ \S+: [WE] ).*?\] (.*)", seen.exit.log)
        cause = "TensorFlow has no device, for no cause that is known here."
        yield Finding("no-device", cause, fix, "\n".join(warnings))
