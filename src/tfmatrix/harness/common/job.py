"""A job is one attempt at one case: what its process is told, and the files in which it answers."""

from __future__ import annotations

import json
import os
import pickle
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Tuple

from tfmatrix.core.compat import Literal
from tfmatrix.core.machine import Card
from tfmatrix.core.record import Evidence, Observations, Status
from tfmatrix.harness.common.markers import Markers
from tfmatrix.harness.common.run_context import Driver

# Names the job's folder, for a fresh interpreter.
JOB_VARIABLE = "TFMATRIX_JOB"
# Names the file descriptor of the socket on which a fork server listens.
LISTENER_VARIABLE = "TFMATRIX_LISTENER"
# A worker's question to a fork server, and the answer once TensorFlow is imported.
IS_READY, READY = "ready?", "ready"
MESSAGE_BYTES = 1 << 14
# Names the folder of an interpreter that stands by. It has the process's log, and then a file that
# says that the import is over: empty, or with the reason why it failed.
STANDBY_VARIABLE = "TFMATRIX_STANDBY"
STANDBY_LOG, STANDBY_READY = "log", "ready"

# The kinds of entry in a job's journal.
JournalKind = Literal[
    "importing",
    "outcome",
    "probing",
    "observed",
    "note",
    "answered",
    "progress",
    "respawn",
    "late",
    "device-map",
    "condition",
]
# Whether TensorFlow is being imported, which no time limit counts.
IMPORTING: JournalKind = "importing"
OUTCOME: JournalKind = "outcome"
# The outcome of a rule that has failed, while TensorFlow is asked whether it sees any GPU.
PROBING: JournalKind = "probing"
PROGRESS: JournalKind = "progress"
# The rule has set a variable that an interpreter which has already imported may not notice.
RESPAWN: JournalKind = "respawn"
# The environment variables that a rule set before it used a TensorFlow that was imported earlier.
LATE: JournalKind = "late"

# Names and values of environment variables.
Variables = Tuple[Tuple[str, str], ...]


class Undecidable(BaseException):
    """Makes the case not-run. The message is what it needs. `except Exception` cannot hide it."""


class NotApplicable(BaseException):
    """Makes the case not-applicable. The message says why."""


class BrokenInstall(BaseException):
    """TensorFlow cannot be imported, or is not the build that the row names."""


@dataclass(frozen=True)
class Route:
    """The driver and the GPUs on which a case runs."""

    driver: Driver
    # What the result should turn out to have run on.
    evidence: Evidence
    cards: tuple[Card, ...] = ()
    machine: str = ""
    driver_version: str = ""
    # Environment variables that are set in the rule's process before it touches the driver.
    variables: Variables = ()
    # The emulated machine in words.
    conditions: tuple[str, ...] = ()
    # TensorFlow also lists the GPUs after `cards`, since no variable can hide them.
    sees_others: bool = False


@dataclass(frozen=True)
class CaseOutcome:
    """What the rule's own process says of the case."""

    status: Status
    message: str = ""
    traceback: str = ""
    exception: str = ""
    lacks: str = ""
    # None if the process did not get as far as looking at the loaded driver.
    evidence: Evidence | None = None
    used_tensorflow: bool = False
    # The build cannot be imported, so no other rule could run either.
    stops_the_run: bool = False
    # How long a case took that was not the first in its process.
    seconds: float | None = None


@dataclass(frozen=True)
class Progress:
    """What an op case's result is to say, should its process end before it writes another."""

    # The sample that is running, for the message of a crash or a timeout.
    running: str = ""
    script: str = ""
    cause: str = ""
    observed: Observations = field(default_factory=dict)


@dataclass(frozen=True)
class Job:
    id: str
    file: Path
    folder: Path
    markers: Markers
    route: Route
    # The `answer` of the expectation that applies, in a list, since null is an answer too.
    answers: list[Any]
    # The folder of the job that the same process goes on to, if it is still fit to.
    next_folder: Path | None = None

    @property
    def stdout(self) -> Path:
        return self.folder / "stdout"

    @property
    def stderr(self) -> Path:
        return self.folder / "stderr"

    @property
    def trace(self) -> Path:
        return self.folder / "trace"

    def save(self) -> None:
        self.folder.mkdir()
        for file in (self.stdout, self.stderr, self.folder / "journal"):
            file.touch()
        (self.folder / "job").write_bytes(pickle.dumps(self))

    def forget(self) -> None:
        """Empties all that a process has written, so that another can start afresh."""
        for file in (self.stdout, self.stderr, self.folder / "journal", self.trace):
            file.write_bytes(b"")

    @staticmethod
    def load(folder: str) -> Job:
        job: Job = pickle.loads(Path(folder, "job").read_bytes())
        return job

    def with_followers(self) -> list[Job]:
        jobs = [self]
        while jobs[-1].next_folder:
            jobs.append(Job.load(str(jobs[-1].next_folder)))
        return jobs

    @property
    def has_begun(self) -> bool:
        return (self.folder / "journal").stat().st_size > 0

    def take_over_output(self) -> None:
        """From now on, all that this process prints goes to this job's files."""
        for stream, path in ((1, self.stdout), (2, self.stderr)):
            with path.open("ab") as opened:
                os.dup2(opened.fileno(), stream)

    def write(self, kind: JournalKind, value: Any) -> None:
        """Adds to the journal at once, so that a crash loses nothing that came before it."""
        line = json.dumps([kind, value], allow_nan=False)
        with (self.folder / "journal").open("ab") as journal:
            journal.write(line.encode() + b"\n")

    def read(self, kind: JournalKind) -> list[Any]:
        lines = (self.folder / "journal").read_bytes().split(b"\n")[:-1]
        start = f'["{kind}"'.encode()
        return [json.loads(line)[1] for line in lines if line.startswith(start)]

    def write_outcome(self, kind: JournalKind, outcome: CaseOutcome) -> None:
        self.write(kind, asdict(outcome))

    def read_outcome(self, kind: JournalKind) -> CaseOutcome | None:
        last = [None, *self.read(kind)][-1]
        return CaseOutcome(**last) if last else None
