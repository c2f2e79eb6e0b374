"""A row of the matrix, and the plan of a run."""

from __future__ import annotations

from dataclasses import dataclass, field

from tfmatrix.core.compat import TypedDict
from tfmatrix.core.expectations import Entry
from tfmatrix.core.machine import MachineEntry

# The arguments of `tfmatrix run --with` as a JSON list, for the command that repeats a failure.
CANDIDATES_VARIABLE = "TFMATRIX_WITH"
# The values of --isolation.
ISOLATIONS = ("fork", "spawn", "standby")


class PluginEntry(TypedDict, total=False):
    """The keys by which a row describes a device plugin. docs/formats.md has each."""

    # Of the backend that they make, which is that of the row.
    name: str
    device_type: str
    plugin: str
    plugin_library: str
    visibility_variable: str
    vendor: str
    simulator: bool
    features: list[str]
    missing_features: list[str]


@dataclass
class Row:
    """One environment of matrix.yaml."""

    name: str
    backend: str
    python: str
    # Requirements. A local wheel appears as "name @ file:///...". core/npm.py has npm's form.
    packages: list[str]
    hardware_packages: list[str] = field(default_factory=list)
    # `require: hardware`: there must be a real GPU, and what the real GPUs can decide, they must.
    require_hardware: bool = False
    # `devices: none`: no rule that needs a GPU is expected to run.
    no_devices: bool = False
    # Its packages are not pinned: it is installed afresh each day, and blocks no workflow.
    floating: bool = False
    # Left out unless it is asked for by name.
    scheduled: bool = False
    # Where its packages have wheels.
    platforms: list[str] = field(default_factory=lambda: ["linux-x86_64"])
    runners: list[str] = field(default_factory=lambda: ["linux"])
    # Environment variables that tox passes to the suite, besides those that it always passes.
    pass_env: list[str] = field(default_factory=list)
    # How many real GPUs there must be. Any number but 0 implies `require: hardware`.
    min_gpus: int = 0
    # Among how many jobs a workflow splits the row.
    shards: int = 1
    # The prefixes of the user's suites that are meant for this row, and for no row that omits them.
    suites: list[str] = field(default_factory=list)


@dataclass
class Runner:
    """A kind of computer on which a workflow runs rows. Its requirements add to the row's."""

    name: str
    runs_on: list[str]
    self_hosted: bool = False
    require_hardware: bool = False
    no_devices: bool = False
    min_gpus: int = 0


@dataclass
class PlanRequest:
    """What the harness tells the tool's Python, which replies with a Plan."""

    env: str | None
    # The user's matrix.yaml, or "".
    matrix: str
    packages: dict[str, str]
    # The environment's sys.path, on which installed packages may offer backends.
    module_path: list[str]


@dataclass
class Plan:
    """Everything that the harness needs from matrix.yaml and the expectation files."""

    # None when pytest runs without --env, in an environment of the user's own.
    row: Row | None
    backend: str
    # The vendor's backends.
    backend_folders: list[str]
    machines: dict[str, MachineEntry]
    # Each folder of rules, by the prefix of its test ids. The built-in suite has the prefix "".
    suites: dict[str, str]
    # The entries that are about this build, the most specific file last.
    expectations: list[Entry]
    undecided: list[Entry]
    # The backends that rows describe.
    plugins: list[PluginEntry] = field(default_factory=list)
    # The entries of either kind that would be about it, but for a package's version.
    lapsed: list[Entry] = field(default_factory=list)
