"""The pytest session that imports TensorFlow. It runs the jobs that it has, or forks for them."""

from __future__ import annotations

import faulthandler
import os
import signal
import sys
import time
import traceback
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, Callable, NoReturn

import pytest

from tfmatrix.backends import Backend
from tfmatrix.backends.loading import device_variables
from tfmatrix.core.errors import HookError
from tfmatrix.core.op_cases import parse_op_case
from tfmatrix.core.record import ASSERTION, ERROR, NOT_APPLICABLE, NOT_RUN, PASSED
from tfmatrix.emulation.evidence import loaded_evidence
from tfmatrix.emulation.trace import TRACE_VARIABLE
from tfmatrix.harness.common.build_check import wrong_import
from tfmatrix.harness.common.job import (
    IMPORTING,
    JOB_VARIABLE,
    LATE,
    OUTCOME,
    PROBING,
    STANDBY_LOG,
    STANDBY_VARIABLE,
    BrokenInstall,
    CaseOutcome,
    Job,
    Undecidable,
)
from tfmatrix.harness.common.run_context import NO_DRIVER, RunContext
from tfmatrix.harness.rule.backend_fixture import NO_GPU_SEEN, BackendFixture
from tfmatrix.harness.rule.crash_reports import StacksOnTimeout, explain_crashes
from tfmatrix.harness.rule.direct_import import HiddenTensorFlow
from tfmatrix.harness.rule.fork_server import serve
from tfmatrix.harness.rule.outcome import OutcomeRecorder, outcome_of
from tfmatrix.harness.rule.registries import look_into_registries
from tfmatrix.harness.rule.standby import EarlyVariables, stand_by
from tfmatrix.system.garbage import without_garbage_collection
from tfmatrix.system.watchdog import end_with_parent

_PROBE_SECONDS = 10
_OWN_VARIABLES = (TRACE_VARIABLE, "PYTEST_CURRENT_TEST")


class RuleSession:
    def __init__(self, config: pytest.Config, context: RunContext) -> None:
        self._context = context
        self._backend = context.load_backend()
        context.ops.only = frozenset()
        self._finish_import: Callable[[], None] = lambda: None
        self._import_log = b""
        self._hidden: HiddenTensorFlow | None = None
        self._has_imported = False
        self._not_collected = CaseOutcome(ERROR, "the case does not exist in its own process")
        folder = os.environ.pop(JOB_VARIABLE, "")
        self._only_job = Job.load(folder) if folder else None
        self._standby_folder = os.environ.pop(STANDBY_VARIABLE, "")
        self._early_variables: EarlyVariables | None = None
        # Expectations may match the wording of a failed assertion, so -v must not change it.
        config.option.verbose = -2
        config.option.color = "no"
        if self._only_job or self._standby_folder:
            end_with_parent(signal.SIGTERM)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> bool:
        """The server collects only our own rules: a vendor's file may touch a GPU as it loads."""
        ours = Path(self._context.plan.suites[""]).resolve()
        paths = {word: Path(word.partition("::")[0]).resolve() for word in session.config.args}
        safe = [word for word, path in paths.items() if ours in (path, *path.parents)]
        # Each process makes just its own op cases.
        safe = [word.partition("::")[0] if parse_op_case(word) else word for word in safe]
        if safe and not self._only_job and not self._standby_folder:
            session.perform_collect(safe)
        return True

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.skipped:
            self._not_collected = CaseOutcome(NOT_RUN, lacks=report.longreprtext)
        elif report.failed:
            self._not_collected = CaseOutcome(ERROR, report.longreprtext)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> NoReturn:
        self._session = session
        self._collected = {item.nodeid: item for item in getattr(session, "items", ())}
        if self._only_job:
            self._run(self._only_job)
        if self._standby_folder:
            self._run(stand_by(Path(self._standby_folder), self._import_before_fork))
        # This loads the built-in backends once, and not in each fork.
        device_variables(self._backend)
        serve(self._import_before_fork, self._run)

    @pytest.fixture
    def backend(self) -> BackendFixture:
        """The backend under test, with the GPUs that the rule asked for."""
        return self._fixture

    @pytest.fixture
    def _running_job(self) -> tuple[Job, Backend]:
        """For op cases, which need more than the `backend` fixture gives a rule."""
        return self._job, self._backend

    @pytest.hookimpl(trylast=True)
    def pytest_runtest_call(self) -> None:
        if self._backend.imports_tensorflow:
            self._fixture.confirm_gpus_were_seen()
            self._fixture.require_kernels()

    def _import_before_fork(self) -> None:
        if not self._backend.imports_tensorflow:
            return
        with without_garbage_collection():
            self._finish_import = self._checked(self._backend.import_before_fork)
        if self._standby_folder:
            self._import_log = Path(self._standby_folder, STANDBY_LOG).read_bytes()
        else:
            look_into_registries(self._backend)
            self._import_log = os.pread(2, os.fstat(2).st_size, 0)

    def _run(self, job: Job) -> NoReturn:
        try:
            os.environ.update(job.route.variables)
            if self._standby_folder:
                self._early_variables = EarlyVariables(self._backend, job)
            self._starting_variables = set(os.environ.items())
            if job.route.driver == NO_DRIVER:
                self._backend.hide_devices()
            explain_crashes()
            self._jobs = job.with_followers()
            for each in self._jobs:
                if not self._run_case(each):
                    break
        finally:
            # TensorFlow's own exit is slow, and no part of any rule.
            _flush_output()
            os._exit(0)

    def _run_case(self, job: Job) -> bool:
        """Runs the job and writes its outcome. Returns whether the process is fit for another."""
        pid, began, is_first = os.getpid(), time.perf_counter(), job is self._jobs[0]
        try:
            if not is_first:
                _flush_output()
                job.take_over_output()
            os.environ[TRACE_VARIABLE] = str(job.trace)
            self._job = job
            self._stacks = StacksOnTimeout(job.markers.time_limit)
            self._fixture = BackendFixture(self._backend, job, self._context, self._import)
            if is_first and job.id not in self._collected:
                self._collect()
            item = self._collected.get(job.id)
            job.write(IMPORTING, False)
            self._stacks.start()
            outcome = OutcomeRecorder(item, self._explain).run() if item else self._not_collected
            outcome = self._with_evidence(outcome)
            if os.getpid() == pid:
                self._fixture.finish_device_maps()
        except BrokenInstall as error:
            outcome = outcome_of(error, str(job.file), "setup")
        except BaseException:
            outcome = CaseOutcome(ERROR, traceback.format_exc())
        # A process that the rule forked may run on to here, and must not answer for it.
        if os.getpid() != pid:
            return False
        seconds = None if is_first else time.perf_counter() - began
        job.write_outcome(OUTCOME, replace(outcome, seconds=seconds))
        return outcome.status in (PASSED, NOT_APPLICABLE) or outcome.exception == ASSERTION

    def _collect(self) -> None:
        if not self._only_job:
            self._hidden = HiddenTensorFlow(self._import)
        self._context.ops.only = frozenset(job.id for job in self._jobs)
        items = self._session.perform_collect(list({str(job.file) for job in self._jobs}))
        self._collected = {item.nodeid: item for item in items}

    def _with_evidence(self, outcome: CaseOutcome) -> CaseOutcome:
        evidence = loaded_evidence(self._backend.driver_libraries)
        if self._job.route.driver != NO_DRIVER:
            evidence = self._backend.evidence(evidence)
        used = self._has_imported or (bool(self._only_job) and "tensorflow" in sys.modules)
        used = used or not self._backend.imports_tensorflow
        return replace(outcome, evidence=evidence, used_tensorflow=used)

    def _explain(self, failure: CaseOutcome) -> CaseOutcome:
        """Replaces the failure if TensorFlow sees no GPU, so that no known issue matches."""
        if NO_GPU_SEEN in failure.message:
            return replace(failure, exception="")
        # A build that has failed may hang or crash when asked. Its own failure then stands.
        self._job.write_outcome(PROBING, self._with_evidence(failure))
        faulthandler.dump_traceback_later(_PROBE_SECONDS, file=2, exit=True)
        saw_none = self._has_imported and self._fixture.sees_none_of_its_gpus()
        faulthandler.cancel_dump_traceback_later()
        self._job.write(PROBING, None)
        if not saw_none:
            return self._unless_a_kernel_is_missing(failure)
        details = f"{failure.traceback}{failure.message}\n"
        return replace(failure, message=NO_GPU_SEEN, traceback=details, exception="")

    def _unless_a_kernel_is_missing(self, failure: CaseOutcome) -> CaseOutcome:
        """For a rule that imported TensorFlow itself, and so was not checked before it began."""
        try:
            if "tensorflow" in sys.modules and (self._has_imported or self._only_job):
                self._fixture.require_kernels()
        except Undecidable as missing:
            return CaseOutcome(NOT_RUN, lacks=str(missing))
        return failure

    def _import(self) -> Any:
        if not self._backend.imports_tensorflow:
            raise HookError(
                f"the rule uses TensorFlow's Python API, which {self._backend.name} does not have"
            )
        if not self._has_imported:
            if self._early_variables:
                self._early_variables.respawn_if_changed()
            changed = self._starting_variables ^ set(os.environ.items())
            self._job.write(LATE, sorted(it for it in changed if it[0] not in _OWN_VARIABLES))
            self._job.write(IMPORTING, True)
            self._stacks.pause()
            if self._hidden:
                self._hidden.restore()
            # A forked rule's log starts with what the import logged, as a spawned rule's does.
            os.write(2, self._import_log)
            with nullcontext() if "tensorflow" in sys.modules else without_garbage_collection():
                self._checked(self._finish_import)
            self._has_imported = True
            self._job.write(IMPORTING, False)
            self._stacks.start()
        return sys.modules["tensorflow"]

    def _checked(self, step: Callable[[], Any]) -> Any:
        try:
            result = step()
            import tensorflow

            problem = wrong_import(self._backend, tensorflow, self._context.packages)
        except HookError as error:
            problem = str(error)
        except Exception as error:
            problem = f"`import tensorflow` failed: {type(error).__name__}: {error}"
        if problem:
            raise BrokenInstall(problem)
        return result


def _flush_output() -> None:
    sys.stdout.flush()
    sys.stderr.flush()
