"""Decides, in the rule's own process, whether the rule ran and held.

Whatever pytest would count against a test counts here. So do two things that pytest only warns of:
a test that returns False, and an exception in a thread that the test started.
"""

from __future__ import annotations

import functools
import inspect
import re
import sys
import threading
import time
import traceback
import unittest
import warnings
from contextlib import contextmanager
from typing import Any, Callable, Iterator

import pytest

from tfmatrix.core.errors import HookError
from tfmatrix.core.record import ASSERTION, ERROR, FAILED, NOT_APPLICABLE, NOT_RUN, PASSED
from tfmatrix.harness.common.job import BrokenInstall, CaseOutcome, NotApplicable, Undecidable

_EXPLANATION = re.compile(r"^assert .*", re.MULTILINE | re.DOTALL)
_QUOTES_OUTPUT = re.compile(r"^ \+ .* = (?:log|printed)\(\)$", re.MULTILINE)
# pytest runs these as part of the call, though they are a TestCase's fixtures.
_UNITTEST_FIXTURES = ("setUp", "tearDown")
_THREAD_SECONDS = 2


class OutcomeRecorder:
    """A pytest plugin for one case. `explain` may replace a failure by its real cause."""

    def __init__(self, item: pytest.Item, explain: Callable[[CaseOutcome], CaseOutcome]) -> None:
        self._item = item
        self._explain = explain
        self._outcome = CaseOutcome(PASSED)
        self._was_called = False
        self._threads: list[threading.Thread] = []
        self._thread_errors: list[BaseException] = []

    def run(self) -> CaseOutcome:
        config = self._item.config
        config.pluginmanager.register(self)
        # Users' known issues quote failed assertions as pytest words them without this plugin.
        config.pluginmanager.set_blocked("assertion")
        # Nothing reads pytest's own account of an exception, for which it parses every source file.
        config.option.tbstyle = "native"
        with self._watching_threads():
            config.hook.pytest_runtest_protocol(item=self._item, nextitem=None)
        config.pluginmanager.unregister(self)
        deadline = time.monotonic() + _THREAD_SECONDS
        for thread in self._threads:
            if thread.is_alive() and not thread.daemon:
                thread.join(max(0, deadline - time.monotonic()))
        for error in self._thread_errors[:1]:
            self._add(outcome_of(error, str(self._item.path), "call"))
        if not self._was_called and self._outcome.status == PASSED:
            return CaseOutcome(ERROR, "pytest never called the rule; check pytest's options")
        return self._outcome

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self) -> None:
        # pytest would keep warnings for a summary, but a rule may look for one in the log.
        warnings.showwarning = _print_warning

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_call(self, item: pytest.Item) -> None:
        if isinstance(item, pytest.Function) and not _is_awaited_by_others(item):
            item.obj = _checking_returned_value(item.obj)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Any:
        # A TestCase's exception reaches `call` only once pytest's own hooks have run.
        yield
        self._was_called |= call.when == "call"
        if call.excinfo:
            self._add(outcome_of(call.excinfo.value, str(self._item.path), call.when))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        """Catches a failure or skip that has no exception, such as a strict xfail that passed."""
        if report.failed:
            self._add(CaseOutcome(FAILED if report.when == "call" else ERROR, report.longreprtext))
        elif report.skipped:
            self._add(CaseOutcome(NOT_RUN, lacks=report.longreprtext))

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self) -> tuple[str, str, str]:
        """Keeps pytest's progress marks out of the rule's output."""
        return "", "", ""

    def _add(self, outcome: CaseOutcome) -> None:
        """Keeps the first failure. A later failure replaces a skip."""
        so_far = self._outcome.status
        if so_far == PASSED or (so_far == NOT_RUN and outcome.traceback):
            self._outcome = self._explain(outcome) if outcome.status == FAILED else outcome

    @contextmanager
    def _watching_threads(self) -> Iterator[None]:
        # Python 3.7 has no threading.excepthook.
        start = threading.Thread.start

        def start_watched(thread: threading.Thread) -> None:
            run = thread.run

            def run_watched() -> None:
                try:
                    run()
                except SystemExit:
                    pass
                except BaseException as error:
                    self._thread_errors.append(error)
                    traceback.print_exc()

            vars(thread)["run"] = run_watched
            self._threads.append(thread)
            start(thread)

        threading.Thread.start = start_watched  # type: ignore[method-assign,assignment]
        yield
        threading.Thread.start = start  # type: ignore[method-assign]


def outcome_of(error: BaseException, rule_file: str, phase: str) -> CaseOutcome:
    if isinstance(error, (Undecidable, pytest.skip.Exception, unittest.SkipTest)):
        return CaseOutcome(NOT_RUN, lacks=str(error))
    if isinstance(error, NotApplicable):
        return CaseOutcome(NOT_APPLICABLE, str(error))
    if isinstance(error, BrokenInstall):
        return CaseOutcome(ERROR, str(error), stops_the_run=True)
    if isinstance(error, HookError):
        return CaseOutcome(ERROR, str(error))
    is_assertion = isinstance(error, (AssertionError, pytest.fail.Exception))
    message = str(error) if is_assertion else f"{type(error).__name__}: {error}"
    if isinstance(error, pytest.FixtureLookupError):
        message = f"there is no fixture named {error.argname}"
    if _QUOTES_OUTPUT.search(message):
        # pytest cuts the log anywhere, even in a timestamp, so its quote differs in every run.
        # The record has the whole log, and the rule's own line says what was looked for.
        info = pytest.ExceptionInfo.from_exc_info((type(error), error, error.__traceback__))  # type: ignore[arg-type]
        message = _EXPLANATION.sub(lambda _: str(info.traceback[-1].statement).strip(), message)
    frames = traceback.extract_tb(error.__traceback__)
    first = next((at for at, frame in enumerate(frames) if frame.filename == rule_file), 0)
    in_fixture = phase != "call" or any(frame.name in _UNITTEST_FIXTURES for frame in frames)
    return CaseOutcome(
        ERROR if in_fixture or isinstance(error, _NeverRan) else FAILED,
        message,
        traceback="".join(traceback.format_list(frames[first:])),
        exception=ASSERTION if is_assertion else type(error).__name__,
    )


class _NeverRan(AssertionError):
    pass


def _is_awaited_by_others(item: pytest.Function) -> bool:
    """Whether pytest or IsolatedAsyncioTestCase handles this `async` test. TestCase does not."""
    drops_it = isinstance(item.instance, unittest.TestCase) and not hasattr(item.cls, "asyncSetUp")
    return inspect.iscoroutinefunction(item.obj) and not drops_it


def _checking_returned_value(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def checked(*arguments: Any, **keywords: Any) -> Any:
        value = function(*arguments, **keywords)
        if inspect.isgenerator(value) or inspect.isawaitable(value) or inspect.isasyncgen(value):
            raise _NeverRan("the rule is a generator or a coroutine, so its body never ran")
        if value is not None and not _is_true(value):
            pytest.fail(f"the rule returned {value!r}; use `assert` in place of `return`")
        return value

    return checked


def _is_true(value: Any) -> bool:
    if hasattr(value, "__array__"):
        return bool(sys.modules["numpy"].asarray(value).all())
    return bool(value)


def _print_warning(
    message: Warning | str, category: type[Warning], filename: str, lineno: int, *_: Any, **__: Any
) -> None:
    # Python hides these by default, and pytest switches them on.
    if not issubclass(category, (DeprecationWarning, PendingDeprecationWarning)):
        sys.stderr.write(warnings.formatwarning(message, category, filename, lineno))
