"""Keeps what an op case has found, in a form that survives a crash of its process."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from tfmatrix.backends import Backend
from tfmatrix.core.compat import Protocol
from tfmatrix.core.op_cases import CRASHED_ON_CPU, FAILED_SAMPLES
from tfmatrix.core.op_names import base_op
from tfmatrix.emulation.trace import Event, parse_trace
from tfmatrix.harness.common.job import PROGRESS, Job, Progress, Undecidable


class Trial(Protocol):
    """One sample, ready to run."""

    @property
    def name(self) -> str: ...


class KernelUnderTest(Protocol):
    op: str

    def title(self, trial: Any) -> str: ...

    def script(self, trial: Any) -> str: ...


@dataclass(frozen=True)
class _Failure:
    # A few words that a known issue can match: "wrong value", or the class of an error.
    kind: str
    description: str
    cause: str
    script: str


class NewLines:
    """Each call gives the whole lines that were added to the file since the last."""

    def __init__(self, path: Path) -> None:
        self._path, self._offset = path, 0

    def __call__(self) -> str:
        if not self._path.exists():
            return ""
        with self._path.open("rb") as file:
            file.seek(self._offset)
            lines, newline, _ = file.read().rpartition(b"\n")
        self._offset += len(lines + newline)
        return (lines + newline).decode("utf-8", "replace")


class Findings:
    def __init__(self, kernel: KernelUnderTest, job: Job, backend: Backend) -> None:
        self._kernel, self._job, self._backend = kernel, job, backend
        self._failures: dict[str, _Failure] = {}
        self._new_trace = NewLines(job.trace)
        self._events: list[Event] = []

    def __bool__(self) -> bool:
        return bool(self._failures)

    def begin(self, trial: Trial, is_reference: bool) -> None:
        """Notes which sample is about to run, for the report of a crash or a hang."""
        where = "the CPU's kernel, which is the reference for " if is_reference else ""
        ending = CRASHED_ON_CPU if is_reference else "crashed"
        progress = Progress(
            running=f"{where}{self._kernel.title(trial)}",
            script=self._kernel.script(trial),
            cause=f"{base_op(self._kernel.op)} {ending}",
            observed={FAILED_SAMPLES: {**self._kinds(), trial.name: ending}},
        )
        self._job.write(PROGRESS, vars(progress))
        if trial.name in self._backend.unspecified_edges:
            self._new_launches()

    def fail(self, trial: Trial, kind: str, description: str, cause: str) -> None:
        text = f"{self._kernel.title(trial)}: {description}"
        self._failures[trial.name] = _Failure(kind, text, cause, self._kernel.script(trial))

    def discard(self) -> None:
        self._failures.clear()
        self.conclude()

    def is_left_open(self, trial: Trial) -> bool:
        """Whether the emulator has just computed an edge on which real GPUs may differ from it."""
        pattern = self._backend.unspecified_edges.get(trial.name)
        names = _found(pattern, self._new_launches()) if pattern else []
        if names:
            self._job.write(
                "note",
                f"The sample {trial.name} was not judged: no specification says what "
                f"{' or '.join(names)} gives for it, so only a real GPU can decide.",
            )
        return bool(names)

    def conclude(self) -> None:
        """Ends the case if it has failed, or if the emulator left something uncomputed."""
        failures = list(self._failures.values())
        observed = {FAILED_SAMPLES: self._kinds()}
        last = Progress("", failures[0].script, failures[0].cause, observed) if self else Progress()
        self._job.write(PROGRESS, vars(last))
        self._new_launches()
        gaps = sorted({event.lacks for event in self._events if not event.computed})
        if gaps:
            raise Undecidable(", ".join(gaps))
        names = _found(self._backend.modelled_kernels, self._events)
        if names:
            note = f"Our model of the vendor's library computed {', '.join(names)}."
            self._job.write("note", note)
        if failures:
            pytest.fail("\n".join(each.description for each in failures))

    def _new_launches(self) -> list[Event]:
        # Most of a trace is copies, which would take longer to parse than the case takes to run.
        lines = re.findall(r'.*"event":"launch".*\n', self._new_trace())
        launches = parse_trace("".join(dict.fromkeys(lines)))
        self._events += launches
        return launches

    def _kinds(self) -> dict[str, str]:
        return {name: failure.kind for name, failure in self._failures.items()}


def _found(pattern: str, launches: list[Event]) -> list[str]:
    return sorted({name for launch in launches for name in re.findall(pattern, launch.name)})
