"""Describes a step of the probe that did not end well."""

from __future__ import annotations

import re

from tfmatrix.envs.doctor.examination import Examination

_FATAL = r"^F\d{4} |: F \S+\.cc:\d+\]|HRESULT failed"
_FRAMES = 3


def how_it_failed(seen: Examination) -> tuple[str, str]:
    """A verb phrase, and the lines that show it."""
    if seen.error:
        return "raises an error", seen.error
    # faulthandler prints the main thread last when time is up, and the current one on a crash.
    stacks = re.split(r"(?m)^(?=Current thread|Thread 0x)", seen.exit.log)
    stack = next((each for each in stacks if each.startswith("Current")), stacks[-1])
    frames = re.findall(r'(?m)^  (File "[^<].*)', stack)[:_FRAMES]
    if seen.hung:
        return f"hangs: it was stopped after {seen.seconds:g} s", "\n".join(frames)
    lines = [line for line in (seen.logged(_FATAL), *frames) if line]
    return f"ends the process, which {seen.exit}", "\n".join(
        lines or seen.exit.log.split("\n")[-6:]
    )
