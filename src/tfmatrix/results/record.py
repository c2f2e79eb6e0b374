"""The run record, run.json. schemas/record.schema.json publishes the same shape."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime, timezone
from typing import Any

SCHEMA = 1

PASSED = "passed"
KNOWN = "known"
NOT_APPLICABLE = "not-applicable"
NOT_RUN = "not-run"
FLAKY = "flaky"
FAILED = "failed"
CRASHED = "crashed"
TIMEOUT = "timeout"
FIXED = "fixed"
ERROR = "error"

BROKEN = (CRASHED, TIMEOUT, FAILED)
FAILS_THE_RUN = (*BROKEN, ERROR, FIXED)
# Worst first.
STATUSES = (*FAILS_THE_RUN, FLAKY, NOT_RUN, KNOWN, NOT_APPLICABLE, PASSED)

HARDWARE = "hardware"
EMULATED = "emulated"
HOST = "host"
EVIDENCE = (HARDWARE, EMULATED, HOST)


def time_now() -> str:
    """As `Record.started` has it."""
    return datetime.now(timezone.utc).isoformat(timespec="milliseconds").replace("+00:00", "Z")


@dataclass
class Rule:
    """What all cases of one test function share."""

    statement: str = ""
    sources: list[str] = field(default_factory=list)
    code: str = ""
    # Its former ids, without parameters.
    aliases: list[str] = field(default_factory=list)


@dataclass
class Result:
    """One case of a rule in one environment."""

    id: str
    status: str
    evidence: str
    duration: float = 0.0
    # What the build did, by a name that is the same in every run. Values are plain JSON, with
    # addresses, times and paths taken out. "devices" lists the card behind each device index.
    observed: dict[str, Any] = field(default_factory=dict)
    # Why it did not pass, in a few lines; for an assertion, expected against observed.
    message: str = ""
    traceback: str = ""
    stdout: str = ""
    stderr: str = ""
    # The emulated machine, and its cards or the real ones in physical order, as "devices" has them.
    machine: str = ""
    cards: list[str] = field(default_factory=list)
    # From the expectation that applied: why, where it is reported, and the answer it gave the rule.
    reason: str = ""
    link: str = ""
    answer: Any = None
    # Whose known issue it is, where that is not the backend's vendor.
    vendor: str = ""
    # For a racy known issue: which of its outcomes this was, from 1.
    outcome: int = 0
    # For not-run: the capability that this machine lacks.
    lacks: str = ""
    # Limits of the evidence, such as a visibility variable parsed by our model of the driver.
    notes: list[str] = field(default_factory=list)
    # The failure before a rerun: its status, message, traceback, observed, stdout and stderr.
    first_attempt: dict[str, Any] | None = None
    repeat: str = ""

    @property
    def rule_id(self) -> str:
        return self.id.partition("[")[0]


@dataclass
class Census:
    """Which ops the build's accelerator has kernels for."""

    # Empty for a build without an accelerator.
    device_type: str
    # Op, then dtype ("*" for an op that has none), to "device", "host-memory" or "cpu".
    # An op that the build does not know is absent.
    ops: dict[str, dict[str, str]]
    # Ops with two registrations that match the same node.
    duplicates: list[str] = field(default_factory=list)
    # How many (op, dtype) pairs were also put to the real placer, and on what evidence.
    checked: int = 0
    evidence: str = HOST
    # Each has "op", "dtype", "registry" and "placer".
    disagreements: list[dict[str, str]] = field(default_factory=list)


@dataclass
class Record:
    """One run of the suite in one environment."""

    env: str
    backend: str
    # False when the run was cut short or never began; `problems` says why.
    complete: bool
    # UTC, as 2026-01-31T12:00:00.000Z.
    started: str
    tests: list[Result] = field(default_factory=list)
    schema: int = SCHEMA
    vendor: str = ""
    label: str = ""
    duration: float = 0.0
    # What fails the run besides the statuses: a wrong build, a stale expectation, an interruption.
    problems: list[str] = field(default_factory=list)
    packages: dict[str, str] = field(default_factory=dict)
    # The packages under test, each with a hash of its files.
    builds: dict[str, str] = field(default_factory=dict)
    # "filtered" (only some rules were asked for), "arguments", "devices" and "isolation".
    selection: dict[str, Any] = field(default_factory=dict)
    tool: str = ""
    python: str = ""
    system: str = ""
    # "evidence" and "version".
    driver: dict[str, str] = field(default_factory=dict)
    # Each has "name", "memory" in bytes, "capability" and "bus_id".
    devices: list[dict[str, Any]] = field(default_factory=list)
    rules: dict[str, Rule] = field(default_factory=dict)
    kernels: Census | None = None

    @property
    def failed(self) -> bool:
        broken = any(test.status in FAILS_THE_RUN for test in self.tests)
        return broken or bool(self.problems) or not self.complete
