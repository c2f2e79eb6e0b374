"""Takes fixed cases out of an entry, and leaves it as it was for every other case and build."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Iterator, Sequence

from tfmatrix.expect.builds import (
    Build,
    When,
    builds_of_rows,
    is_same_build,
    names_other_versions,
    without_backend,
    without_version,
)
from tfmatrix.expect.files import Entry
from tfmatrix.expect.runs import Run
from tfmatrix.matrix.document import as_list
from tfmatrix.matrix.reading import Matrix
from tfmatrix.results.expectations import covers, selects
from tfmatrix.results.record import EMULATED, HARDWARE, Result


@dataclass
class Claim:
    """One entry, the results that no longer need it, and those that still may."""

    entry: Entry
    fixed: list[tuple[Run, Result]]
    standing: list[tuple[Run, Result]]


class Narrower:
    def __init__(self, claim: Claim, matrix: Matrix, readers: Sequence[str]) -> None:
        """`readers` are the backends that read the entry's file."""
        self._claim = claim
        self._readers = list(readers)
        self._when: When = claim.entry.get("when", {})
        self._run = claim.fixed[0][0]
        ran = list({id(run): run.build for run, _ in [*claim.fixed, *claim.standing]}.values())
        self._is_open = names_other_versions(self._when, ran)
        # The builds that share the entry, and of which no record was given.
        self._unheard = [
            build
            for build in self._candidates(matrix)
            if build.backend.name in readers
            and build.fits(self._when)
            and not any(is_same_build(build, each) for each in ran)
        ]
        # Real cards say nothing of the emulated ones.
        evidence = {test.evidence for _, test in claim.fixed}
        if evidence == {HARDWARE} and self._when.get("evidence", EMULATED) == EMULATED:
            self._unheard.append(self._run.build)

    def _candidates(self, matrix: Matrix) -> Iterator[Build]:
        for build in builds_of_rows(matrix, self._run.build):
            for system in as_list(self._when.get("system", build.system)):
                yield replace(build, system=system)
        with_rows = {row.backend for row in matrix.rows.values()}
        for name in set(as_list(self._when.get("backend", []))) - with_rows:
            yield replace(self._run.build, backend=matrix.backends[name], telling=())

    def fewer_tests(self) -> list[str] | None:
        """The entry's `test` without the cases that no build needs it for, if there are any."""
        gone = {test.id for _, test in self._claim.fixed}
        gone -= {test.id for _, test in self._claim.standing}
        if not gone or self._unheard or self._is_open:
            return None
        run = self._run
        patterns: list[str] = []
        needed = {test.id for _, test in self._claim.standing}
        for pattern in self._claim.entry["test"]:
            cases = {it.id for it in run.record.tests if covers({"test": [pattern]}, run.ids(it))}
            patterns += run.patterns(cases & needed) if cases & gone else [pattern]
        # An id that itself holds a * may take in a fixed case again.
        if any(selects(pattern, case) for pattern in patterns for case in gone):
            return None
        return list(dict.fromkeys(patterns))

    def fewer_builds(self, may_split: bool) -> list[When] | None:
        """Selectors that together fit all that the entry did but one fixed build, if any do."""
        keep = [*self._unheard, *(run.build for run, _ in self._claim.standing)]
        for build in {id(run): run.build for run, _ in self._claim.fixed}.values():
            for selectors in self._without(build, may_split):
                spared = all(any(map(each.fits, selectors)) for each in keep)
                if spared and not any(map(build.fits, selectors)):
                    return selectors
        return None

    def _without(self, build: Build, may_split: bool) -> Iterator[list[When]]:
        others = without_backend(self._when, build, self._readers)
        if others and not self._is_open:
            yield [others]
        for name, narrower in without_version(self._when, build):
            # Any other backend may have that version of TensorFlow, in no row of this matrix.
            if not others or (name in self._when.get("packages", {}) and name != "tensorflow"):
                yield [narrower]
            if others and may_split:
                yield [others, {**narrower, "backend": build.backend.name}]
