"""Brings expectation files in line with runs."""

from __future__ import annotations

import copy
import json
from typing import Any, Iterable

from tfmatrix.expect.builds import When, build_of
from tfmatrix.expect.files import ORIGIN, Entry, Sheet, Sheets
from tfmatrix.expect.narrowing import Claim, Narrower
from tfmatrix.expect.runs import Run
from tfmatrix.matrix.reading import Matrix
from tfmatrix.report.text import counted
from tfmatrix.results.audit import was_ours_to_decide
from tfmatrix.results.expectations import covers, selects
from tfmatrix.results.health import is_usable
from tfmatrix.results.record import (
    BROKEN,
    ERROR,
    FIXED,
    FLAKY,
    KNOWN,
    NOT_APPLICABLE,
    NOT_RUN,
    PASSED,
    Record,
    Result,
)
from tfmatrix.results.verdict import judge

NO_REASON = "TODO"
_ISSUES, _UNDECIDED = "expectations", "undecided"
_WITHDRAWN = "The known issue of an earlier entry no longer occurs in this build."
_DECIDED = (PASSED, KNOWN, FIXED, *BROKEN)
_MESSAGE_LINES, _MESSAGE_CHARACTERS = 2, 200


class Update:
    """Changes the sheets' entries in memory. Nothing is written."""

    def __init__(self, matrix: Matrix, records: Iterable[Record]) -> None:
        self._matrix = matrix
        self.sheets = Sheets(matrix)
        self.done: list[str] = []
        # What was found and not acted on.
        self.left: list[str] = []
        self._runs: list[Run] = []
        for record in records:
            self._admit(record)
        self._drop_missing_tests()
        self._settle(_ISSUES)
        self._settle(_UNDECIDED)
        self._add_failures()
        self._add_undecided()

    def _admit(self, record: Record) -> None:
        if not is_usable(record) or any("was not collected" in it for it in record.problems):
            self.left.append(f"{record.env}: the run is incomplete or broken")
            return
        build = build_of(record, self._matrix)
        run = Run(record, build, self.sheets.of(build.backend))
        self._runs.append(run)
        for test in record.tests:
            if test.status in (ERROR, FLAKY):
                self.left.append(f"{record.env}: {test.id} is {test.status}")
            elif test.status == FIXED and not run.is_whole and run.expected([test])[0][1].issue:
                self.left.append(f"{record.env}: {test.id} is fixed, but the run was filtered")

    def _drop_missing_tests(self) -> None:
        every_id = {each for run in self._runs for it in run.record.tests for each in run.ids(it)}
        for run in (run for run in self._runs if run.is_whole):
            for section in (_ISSUES, _UNDECIDED):
                for sheet, entry in run.entries(section):
                    # The run must have said so itself, since a rule may be newer than a record.
                    gone = [
                        pattern
                        for pattern in entry["test"]
                        if any(
                            it.endswith(f"there is no test {pattern}") for it in run.record.problems
                        )
                        and not any(selects(pattern, each) for each in every_id)
                    ]
                    why = f"there is no test {', '.join(gone)}"
                    if gone and sheet.writable:
                        kept = [pattern for pattern in entry["test"] if pattern not in gone]
                        self._set_tests(sheet, section, entry, kept, why)
                    elif gone:
                        self.left.append(f"{entry[ORIGIN]}: {why}, but the file is not yours")

    def _set_tests(
        self, sheet: Sheet, section: str, entry: Entry, kept: list[str], why: str
    ) -> None:
        entry["test"] = kept
        if not kept:
            sheet.remove(section, entry)
        self.done.append(f"{'narrowed' if kept else 'removed'} {entry[ORIGIN]}: {why}")

    def _settle(self, section: str) -> None:
        # Taking one entry away may uncover an earlier one, so it goes on until nothing moves.
        while True:
            claims = self._claims(section)
            moved = [self._narrow(sheet, section, claim) for sheet, claim in claims]
            if not any(moved):
                break
        for _, claim in claims:
            if section == _ISSUES:
                self._withdraw(claim)
            else:
                why = "is decided now, but the entry is shared or not yours; change it by hand"
                self.left.append(f"{claim.entry[ORIGIN]}: {claim.fixed[0][1].id} {why}")

    def _claims(self, section: str) -> list[tuple[Sheet, Claim]]:
        claims: dict[int, tuple[Sheet, Claim]] = {}
        for run in self._runs:
            for sheet, entry in run.entries(section):
                claim = claims.setdefault(id(entry), (sheet, Claim(entry, [], [])))[1]
                tests = [it for it in run.record.tests if covers(entry, run.ids(it))]
                if "answer" in entry or not tests:
                    continue
                # A list of what the emulator cannot decide is stale only once it decides them all.
                all_decided = all(it.status != NOT_RUN for it in tests if it.machine)
                for test, expected in run.expected(tests):
                    if section == _ISSUES:
                        is_fixed = test.status == FIXED and expected.issue is entry
                        is_fixed &= all(way["status"] != PASSED for way in entry["fails"])
                    else:
                        is_fixed = all_decided and bool(test.machine) and test.status in _DECIDED
                    if is_fixed and run.is_whole:
                        claim.fixed.append((run, test))
                    elif test.status != NOT_APPLICABLE:
                        claim.standing.append((run, test))
        return [(sheet, claim) for sheet, claim in claims.values() if claim.fixed]

    def _narrow(self, sheet: Sheet, section: str, claim: Claim) -> bool:
        if not sheet.writable:
            return False
        backends, entry = self._matrix.backends, claim.entry
        readers = [it for it in backends if sheet.path in self.sheets.paths_of(backends[it])]
        narrower = Narrower(claim, self._matrix, readers)
        envs = ", ".join(dict.fromkeys(run.record.env for run, _ in claim.fixed))
        why = f"{'fixed' if section == _ISSUES else 'decided'} in {envs}"
        tests = narrower.fewer_tests()
        if tests is not None:
            self._set_tests(sheet, section, entry, tests, why)
            return True
        # A copy at the end of the file would override the issues that follow its original.
        selectors = narrower.fewer_builds(may_split=section == _UNDECIDED)
        if selectors:
            entry["when"] = selectors[0]
            sheet.entries[section] += [{**copy.deepcopy(entry), "when": it} for it in selectors[1:]]
            self.done.append(f"narrowed {entry[ORIGIN]}: {why}")
        return bool(selectors)

    def _withdraw(self, claim: Claim) -> None:
        """Overrides the entry for the very builds and cases that were seen to be fixed."""
        groups = _Groups()
        for run, test in claim.fixed:
            when = run.build.selector(test.evidence, exact=True)
            if any(it.status in (KNOWN, *BROKEN) for it in self._same_case(test, when)):
                self.left.append(f"{run.record.env}: {test.id} is fixed, but not in another run")
            else:
                groups.add(run, test, when=when, reason=_WITHDRAWN, fails=[{"status": PASSED}])
        self._append(_ISSUES, groups, f"withdrew {claim.entry[ORIGIN]} for")

    def _same_case(self, test: Result, when: When) -> list[Result]:
        """Its results in every run that the selector fits."""
        return [
            each
            for run in self._runs
            if run.build.fits(when)
            for each in run.record.tests
            if each.id == test.id and each.evidence == when.get("evidence", each.evidence)
        ]

    def _add_failures(self) -> None:
        groups = _Groups()
        for run in self._runs:
            for test, expected in run.expected(
                it for it in run.record.tests if it.status in BROKEN
            ):
                if judge(test, expected).status == KNOWN:
                    continue
                when = run.build.selector(test.evidence, exact=False)
                if any(it.status in (PASSED, FIXED, KNOWN) for it in self._same_case(test, when)):
                    when = run.build.selector(test.evidence, exact=True)
                # Several runs of one build may show several outcomes of a racy issue.
                seen = [it for it in self._same_case(test, when) if it.status in (PASSED, *BROKEN)]
                ways = {json.dumps(way): way for way in map(_way, seen)}
                groups.add(run, test, when=when, reason=NO_REASON, fails=list(ways.values()))
        self._append(_ISSUES, groups, "added a known issue for")

    def _add_undecided(self) -> None:
        groups = _Groups()
        for run in self._runs:
            gaps = (
                it for it in run.record.tests if it.status == NOT_RUN and was_ours_to_decide(it)
            )
            for test, expected in run.expected(gaps):
                if not expected.undecided:
                    when = run.build.selector(test.evidence, exact=False)
                    lacks = test.lacks.strip() or "an unnamed capability"
                    groups.add(run, test, when=when, lacks=lacks, reason=NO_REASON)
        self._append(_UNDECIDED, groups, "listed as undecided")

    def _append(self, section: str, groups: _Groups, verb: str) -> None:
        for run, cases, fields in groups.found.values():
            sheet = self.sheets.for_new_entries(run.build.backend)
            patterns = run.patterns(cases)
            sheet.entries[section].append({"test": patterns, **fields, ORIGIN: str(sheet.path)})
            what = (
                patterns[0] if len(patterns) == 1 else f"{patterns[0]} and {len(patterns) - 1} more"
            )
            self.done.append(f"{verb} {what} in {run.record.env} ({counted(len(cases), 'case')})")


class _Groups:
    """New entries: the cases of one rule that would get the same entry share it."""

    def __init__(self) -> None:
        self.found: dict[str, tuple[Run, set[str], Entry]] = {}

    def add(self, run: Run, test: Result, **fields: Any) -> None:
        key = json.dumps([test.rule_id, fields])
        self.found.setdefault(key, (run, set(), fields))[1].add(test.id)


def _way(test: Result) -> dict[str, str]:
    if test.status == PASSED:
        return {"status": PASSED}
    words = " ".join(" ".join(test.message.strip().splitlines()[:_MESSAGE_LINES]).split())
    if len(words) > _MESSAGE_CHARACTERS:
        words = words[:_MESSAGE_CHARACTERS].rsplit(" ", 1)[0]
    # Half a character cannot be written to a file; a gap stands for it.
    words = "".join("..." if "\ud800" <= it <= "\udfff" else it for it in words)
    return {"status": test.status, **({"message": words} if words else {})}
