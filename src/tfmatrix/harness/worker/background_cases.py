"""Runs the cases that have the `waits` marker in the background, and reports them last.

The first worker to be ready starts them all. Any worker may be asked for their results.
"""

from __future__ import annotations

import os
import pickle
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from typing import Callable, Sequence

import pytest

from tfmatrix.harness.common.case_report import CaseReport
from tfmatrix.harness.common.run_context import RunContext
from tfmatrix.harness.worker.fork_client import POLL_SECONDS

_MOST_AT_ONCE = 24


class BackgroundCases:
    def __init__(
        self,
        context: RunContext,
        cases: Sequence[pytest.Item],
        run: Callable[[pytest.Item], CaseReport],
    ) -> None:
        self._context = context
        self._cases = list(cases)
        self._run = run
        self._folder = context.scratch / "background"
        self._pool = ThreadPoolExecutor(_MOST_AT_ONCE)
        try:
            self._folder.mkdir()
        except FileExistsError:
            return
        for number in range(len(cases)):
            self._pool.submit(self._save_result, number)

    def __contains__(self, case: pytest.Item) -> bool:
        return case in self._cases

    def result_of(self, case: pytest.Item) -> CaseReport:
        file = self._folder / str(self._cases.index(case))
        while not file.exists():
            self._context.raise_if_cancelled()
            time.sleep(POLL_SECONDS)
        report: CaseReport = pickle.loads(file.read_bytes())
        return report

    def finish(self) -> None:
        self._pool.shutdown()

    def _save_result(self, number: int) -> None:
        partial = self._folder / f"{number}.partial"
        try:
            partial.write_bytes(pickle.dumps(self._run(self._cases[number])))
            os.rename(partial, self._folder / str(number))
        except BaseException as error:
            if isinstance(error, Exception):
                traceback.print_exc()
            # The worker that waits for this result must not wait for ever.
            self._context.cancel()
