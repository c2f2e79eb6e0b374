"""Rules that mostly wait start first, all at once and beside the others, and are reported last.

The first worker to be ready starts them. Any worker may be asked for their results.
"""

from __future__ import annotations

import os
import pickle
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, Callable, Sequence

from tfmatrix.harness.server import POLL_SECONDS
from tfmatrix.harness.setting import Setting

_MOST_AT_ONCE = 24


class HeadStart:
    def __init__(
        self, setting: Setting, cases: Sequence[Any], decide: Callable[[Any], Any]
    ) -> None:
        self._setting = setting
        self._cases = list(cases)
        self._folder = setting.scratch / "head-start"
        self._pool = ThreadPoolExecutor(_MOST_AT_ONCE)
        self._running: list[Future[None]] = []
        try:
            self._folder.mkdir()
        except FileExistsError:
            return
        for number, case in enumerate(self._cases):
            self._running.append(self._pool.submit(self._run, number, case, decide))

    def __contains__(self, case: Any) -> bool:
        return case in self._cases

    def result_of(self, case: Any) -> Any:
        file = self._folder / str(self._cases.index(case))
        while not file.exists():
            self._setting.obey_stop()
            time.sleep(POLL_SECONDS)
        return pickle.loads(file.read_bytes())

    def finish(self) -> None:
        # A server ends with the thread that made it, so no thread may end before the last case.
        wait(self._running)
        self._pool.shutdown()

    def _run(self, number: int, case: Any, decide: Callable[[Any], Any]) -> None:
        partial = self._folder / f"{number}.partial"
        try:
            partial.write_bytes(pickle.dumps(decide(case)))
            os.rename(partial, self._folder / str(number))
        except BaseException:
            # Whoever waits for this result must not wait for ever.
            self._setting.stop()
