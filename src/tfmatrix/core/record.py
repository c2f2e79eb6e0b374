"""The run record, run.json. schemas/record.schema.json publishes the same shape."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime, timezone
from typing import Any, Dict

from tfmatrix.core.compat import Literal, TypedDict

SCHEMA = 1

Status = Literal[
    "crashed",
    "timeout",
    "failed",
    "error",
    "fixed",
    "flaky",
    "not-run",
    "known",
    "not-applicable",
    "passed",
]
PASSED: Status = "passed"
KNOWN: Status = "known"
NOT_APPLICABLE: Status = "not-applicable"
NOT_RUN: Status = "not-run"
FLAKY: Status = "flaky"
FAILED: Status = "failed"
CRASHED: Status = "crashed"
TIMEOUT: Status = "timeout"
FIXED: Status = "fixed"
ERROR: Status = "error"

BROKEN = (CRASHED, TIMEOUT, FAILED)
FAILS_THE_RUN = (*BROKEN, ERROR, FIXED)
# Worst first.
STATUSES = (*FAILS_THE_RUN, FLAKY, NOT_RUN, KNOWN, NOT_APPLICABLE, PASSED)

# What a result ran on: real GPUs, an emulated driver, or the CPU with no GPU driver loaded.
Evidence = Literal["hardware", "emulated", "host"]
HARDWARE: Evidence = "hardware"
EMULATED: Evidence = "emulated"
HOST: Evidence = "host"
EVIDENCE = (HARDWARE, EMULATED, HOST)

# What a rule rests on. Empty if the rule does not say.
Basis = Literal["documented", "advice", ""]
DOCUMENTED: Basis = "documented"
ADVICE: Basis = "advice"

# How a known issue is confirmed.
Confirmation = Literal["upstream", "hardware", "source", "host", "emulator"]

# Where an op's kernel for a dtype runs: on the accelerator, on the accelerator's host (all of its
# tensors stay in host memory), or only on the CPU device.
KernelState = Literal["device", "host-memory", "cpu"]
DEVICE: KernelState = "device"
HOST_MEMORY: KernelState = "host-memory"
CPU: KernelState = "cpu"
# Best first.
STATES = (DEVICE, HOST_MEMORY, CPU)
# Stands for the dtype of an op that has none.
NO_DTYPE = "*"

# What the build did, under names that are the same in every run. The values are plain JSON.
Observations = Dict[str, Any]
# `Result.exception` for a failed `assert`, and for pytest.fail.
ASSERTION = "AssertionError"


def time_now() -> str:
    """The current time, in the format of `Record.started`."""
    return datetime.now(timezone.utc).isoformat(timespec="milliseconds").replace("+00:00", "Z")


@dataclass
class Rule:
    """What all cases of one test function share."""

    statement: str = ""
    sources: list[str] = field(default_factory=list)
    code: str = ""
    # Its former ids, without parameters.
    aliases: list[str] = field(default_factory=list)


class FirstAttempt(TypedDict, total=False):
    """The failure of a case that then passed on its rerun."""

    status: str
    message: str
    traceback: str
    observed: Observations
    stdout: str
    stderr: str


class DeviceMap(TypedDict, total=False):
    """The settings that a rule had applied at some point, and the GPU then behind each device."""

    # Such as CUDA_VISIBLE_DEVICES="1,0".
    settings: list[str]
    # For each device that ran an op, its position in `Result.cards`. None for the CPU, or unknown.
    devices: dict[str, int | None]
    # The same for other devices, according to TensorFlow's log.
    logged: dict[str, int]
    # How many accelerator devices TensorFlow had, if the rule asked.
    count: int
    other_process: bool


@dataclass
class Result:
    """One case of a rule in one environment."""

    id: str
    status: Status
    evidence: Evidence
    duration: float = 0.0
    # Addresses, times and paths are taken out. "devices" lists the GPU behind each device index.
    observed: Observations = field(default_factory=dict)
    # Why it did not pass, in a few lines; for an assertion, expected against observed.
    message: str = ""
    traceback: str = ""
    stdout: str = ""
    stderr: str = ""
    # The emulated machine, and its GPUs or the real ones in physical order.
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
    first_attempt: FirstAttempt | None = None
    repeat: str = ""
    basis: Basis = ""
    # The class of the exception with which the rule failed.
    exception: str = ""
    # For a known issue: how it is confirmed, and where it is in the vendor's source.
    confirmed: list[Confirmation] = field(default_factory=list)
    source_location: str = ""
    # For an op case that did not pass: a program that shows the failure with TensorFlow alone,
    # and a few words that are the same for the failures that seem to have one cause.
    script: str = ""
    cause: str = ""
    # On a computer with real GPUs, for a case that they did not decide: what it needs of them.
    real_gpus_lack: str = ""
    device_maps: list[DeviceMap] = field(default_factory=list)
    # What the emulated GPUs and driver were like, for a case that failed or asks for its machine.
    conditions: list[str] = field(default_factory=list)

    @property
    def rule_id(self) -> str:
        return self.id.partition("[")[0]


@dataclass
class KernelInventory:
    """Which ops the build's accelerator has kernels for."""

    # Empty for a build without an accelerator.
    device_type: str
    # By op, then by dtype. An op that the build does not know is absent.
    ops: dict[str, dict[str, KernelState]]
    # Ops with two registrations that match the same node.
    duplicates: list[str] = field(default_factory=list)
    # How many (op, dtype) pairs were also checked against the real placer, and on what evidence.
    checked: int = 0
    evidence: Evidence = HOST
    # Each has "op", "dtype", "registry" and "placer".
    disagreements: list[dict[str, str]] = field(default_factory=list)
    # For a device plugin, by op, the dtypes whose kernel is its own. TensorFlow gives the others.
    of_plugin: dict[str, list[str]] | None = None
    # For a build that has several backends of its own and registers kernels with no dtypes: their
    # names, which take the place of the dtypes in `ops`.
    backends: list[str] = field(default_factory=list)
    # For an op that has no kernel of its own name, the kernels that it runs as.
    runs_as: dict[str, list[str]] = field(default_factory=dict)

    def kernels_of(self, backend: str) -> list[str]:
        """The kernels that one of `backends` registers."""
        own = (op for op, states in self.ops.items() if states.get(backend) == DEVICE)
        return [op for op in own if op not in self.runs_as]


class Selection(TypedDict, total=False):
    """What the user asked for."""

    # Whether only some of the rules were selected.
    filtered: bool
    arguments: list[str]
    devices: str
    isolation: str
    # The value of --ops. A record without it has no op cases.
    ops: str
    # Ops of which cases were selected by their ids, whatever `ops` says.
    further_ops: list[str]
    # The computer's name, if the user gave one.
    computer: str


class Device(TypedDict, total=False):
    name: str
    # In bytes.
    memory: int
    capability: str
    bus_id: str


@dataclass
class Unresolved:
    """What failed in an earlier run in the same results folder, and has not passed since."""

    # Empty for a problem of a whole run, which only another whole run resolves.
    id: str
    message: str
    evidence: Evidence = HOST
    # When the run that failed started.
    started: str = ""


class Listed(TypedDict):
    """An entry of an expectation file, as far as is needed to tell that it is stale."""

    origin: str
    test: list[str]
    when: dict[str, Any]


@dataclass
class Shard:
    """Which parts of a run that --shard has split are in a record."""

    count: int
    # From 1. A run writes one number, and a reader merges them.
    numbers: list[int]
    # A hash of the cases of all the shards.
    plan: str = ""
    # For the checks that only all the shards together allow: the statuses of the cases that need
    # a GPU, and the entries of the expectation files.
    gpu_statuses: list[Status] = field(default_factory=list)
    # Why the shard had neither real nor emulated GPUs, if it had none.
    why_no_gpu: str = ""
    expectations: list[Listed] = field(default_factory=list)
    undecided: list[Listed] = field(default_factory=list)

    @property
    def missing(self) -> list[int]:
        return [number for number in range(1, self.count + 1) if number not in self.numbers]

    def __str__(self) -> str:
        numbers = ", ".join(map(str, self.numbers))
        return f"shard{'s' if self.numbers[1:] else ''} {numbers} of {self.count}"


@dataclass(frozen=True)
class Computer:
    """The computer that a reader takes a record to be from, among the others that it has read."""

    # What reports call it.
    name: str = ""
    # The name that the user gave it, and the one derived from its system and GPUs.
    given: str = ""
    hardware: str = ""
    # The folders that tell it from others like it.
    folders: tuple[str, ...] = ()
    # Where there are no such folders, the name of its file, unless that is run.json.
    file: str = ""
    is_one_of_several: bool = False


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
    selection: Selection = field(default_factory=lambda: Selection())
    tool: str = ""
    python: str = ""
    system: str = ""
    # "evidence" and "version". "variables" names those of the user's that only real GPUs got.
    driver: dict[str, str] = field(default_factory=dict)
    devices: list[Device] = field(default_factory=list)
    rules: dict[str, Rule] = field(default_factory=dict)
    kernels: KernelInventory | None = None
    # What the user should know, though it does not fail the run.
    warnings: list[str] = field(default_factory=list)
    # A hash of the files of every suite.
    suite: str = ""
    unresolved: list[Unresolved] = field(default_factory=list)
    # Only while the run is in progress: the name of the lock that its process holds.
    running: str = ""
    # The name that the user gave, or else one derived from the system and the GPUs.
    computer: str = ""
    shard: Shard | None = None

    # Not a field, and never stored: results/reading.py sets it.
    made_on = Computer()

    @property
    def name(self) -> str:
        """What a report calls the run: its environment, and its computer if there are several."""
        is_needed = self.made_on.is_one_of_several
        return f"{self.env} on {self.made_on.name}" if is_needed else self.env

    @property
    def filtered(self) -> bool:
        """Whether it has only some of the rules: by selection, or for lack of other shards."""
        return bool(self.selection.get("filtered") or (self.shard and self.shard.missing))

    @property
    def failed(self) -> bool:
        """Whether this run failed, whatever earlier runs left unresolved."""
        broken = any(test.status in FAILS_THE_RUN for test in self.tests)
        return broken or bool(self.problems) or not self.complete
