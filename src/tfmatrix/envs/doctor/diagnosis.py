"""What the doctor concluded, and its text."""

from __future__ import annotations

import textwrap
from dataclasses import dataclass
from typing import Iterator

from tfmatrix.envs.doctor.examination import Examination
from tfmatrix.report.text import counted, first_lines, inert

_WIDTH = 100
_EVIDENCE_LINES = 12


@dataclass(frozen=True)
class Finding:
    # A short name that stays the same when the wording changes. docs/doctor.md lists them.
    code: str
    cause: str
    fix: str
    evidence: str = ""
    # False for what is worth knowing but breaks nothing.
    is_problem: bool = True


@dataclass(frozen=True)
class Diagnosis:
    seen: Examination
    findings: list[Finding]

    @property
    def problems(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.is_problem]

    def text(self) -> str:
        lines = [f"{label:<11} {value}" for label, value in self._facts()]
        for finding in sorted(self.findings, key=lambda each: not each.is_problem):
            lines += ["", *_finding_lines(finding)]
        count = len(self.problems)
        lines += ["", f"{counted(count, 'problem') if count else 'No problem'} found."]
        return inert("\n".join(lines))

    def _facts(self) -> Iterator[tuple[str, str]]:
        seen = self.seen
        yield "Python", f"{seen.python} ({seen.interpreter})"
        if seen.backend:
            builds = (
                f"{name} {seen.packages[name]}" for name in seen.backend.builds(seen.packages)
            )
            yield "Backend", f"{seen.backend.name} ({', '.join(builds)})"
        else:
            yield "Backend", "none known"
        yield "TensorFlow", seen.version or "does not load"
        if seen.unhidden and seen.unhidden.cards:
            cards = ", ".join(map(str, seen.unhidden.cards))
            yield "Driver", f"{seen.unhidden.driver_version or 'present'}, with {cards}"
        if seen.physical is None:
            yield "Devices", "unknown"
        else:
            devices = [f"{each['name']} {each['card']}".strip() for each in seen.physical]
            yield "Devices", ", ".join(devices) or "the CPU only"
            yield "Evidence", "emulated" if seen.emulated else "hardware" if devices else "host"


def _finding_lines(finding: Finding) -> Iterator[str]:
    label = "Problem" if finding.is_problem else "Note"
    yield from textwrap.wrap(
        f"{label} [{finding.code}]: {finding.cause}",
        _WIDTH,
        subsequent_indent="  ",
        break_long_words=False,
        break_on_hyphens=False,
    )
    yield from (f"  | {line}" for line in first_lines(finding.evidence, _EVIDENCE_LINES))
    # Not wrapped, since it may be a command to copy.
    yield "  Fix: " + finding.fix.replace("\n", "\n       ")
