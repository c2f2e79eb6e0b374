"""A record as `expect` sees it: judged again, by the files as they now stand."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Collection, Iterable

from tfmatrix.expect.builds import Build
from tfmatrix.expect.files import Entry, Sheet
from tfmatrix.results.expectations import Expectations, Expected, ids_of
from tfmatrix.results.record import Record, Result


@dataclass
class Run:
    record: Record
    build: Build
    sheets: list[Sheet]

    @property
    def is_whole(self) -> bool:
        return not self.record.selection.get("filtered")

    def ids(self, test: Result) -> list[str]:
        rule = self.record.rules.get(test.rule_id)
        return ids_of(test.id, rule.aliases if rule else ())

    def entries(self, section: str) -> list[tuple[Sheet, Entry]]:
        return [
            (sheet, entry)
            for sheet in self.sheets
            for entry in sheet.entries[section]
            if self.build.fits(entry.get("when", {}))
        ]

    def expected(self, tests: Iterable[Result]) -> list[tuple[Result, Expected]]:
        issues, undecided = (
            [it for _, it in self.entries(s)] for s in ("expectations", "undecided")
        )
        expectations = Expectations(issues, undecided)
        # A record has the version of its main driver alone.
        driver = self.record.driver.get("version", "")
        return [(test, expectations.of(self.ids(test), test.evidence, driver)) for test in tests]

    def patterns(self, cases: Collection[str]) -> list[str]:
        """Ids for just these cases: a rule's own where they are all of its cases."""
        partial = {test.rule_id for test in self.record.tests if test.id not in cases}
        rules = {case: case.partition("[")[0] for case in sorted(cases)}
        names = (it if self.is_whole and it not in partial else case for case, it in rules.items())
        return list(dict.fromkeys(names))
