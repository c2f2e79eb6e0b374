"""Checks the installed build, gathers the workers' results and writes the record."""

from __future__ import annotations

import json
import signal
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Sequence

import pytest

from tfmatrix.core.audit import (
    coverage_problems,
    fork_warnings,
    misspelt_ops,
    prepare_audit_of_shards,
    stale_entries,
)
from tfmatrix.core.errors import BAD_INPUT, UserError, explain
from tfmatrix.core.expectations import Expectations, vague_entries
from tfmatrix.core.lapses import lapsed_by_driver, note_lapses
from tfmatrix.core.op_cases import is_op_case
from tfmatrix.core.op_coverage import unknown_op_warnings
from tfmatrix.core.privacy import redact_machine
from tfmatrix.core.record import ERROR, HOST, Result, Rule
from tfmatrix.core.text import escape_ci_commands, plural
from tfmatrix.harness.common.build_check import wrong_packages
from tfmatrix.harness.common.case_report import CaseReport
from tfmatrix.harness.common.collection import OP_SELECTION, suite_hash, whole_suites
from tfmatrix.harness.common.run_context import RunContext
from tfmatrix.harness.controller.doctor_client import diagnosis
from tfmatrix.harness.controller.drivers import find_drivers, missing_hardware
from tfmatrix.harness.controller.inventory_task import InventoryTask
from tfmatrix.harness.controller.min_gpus import min_gpus
from tfmatrix.harness.controller.no_gpu import driver_problem, why_no_gpu
from tfmatrix.harness.controller.op_tier import recorded_tier, select_ops, wants_op_cases
from tfmatrix.harness.controller.plan_client import load_plan
from tfmatrix.harness.controller.run_metadata import (
    describe_build,
    describe_devices,
    new_record,
    repeat_command,
    with_own_variable,
)
from tfmatrix.recording.summary import run_summary
from tfmatrix.recording.writer import RecordWriter
from tfmatrix.system.packages import installed_packages
from tfmatrix.system.storage import progress
from tfmatrix.system.temporary import temporary_folder
from tfmatrix.system.watchdog import stop_signals, watchdog

_LETTERS = {"passed": ".", "known": "k", "not-applicable": "-", "not-run": "n", "flaky": "f"}


class Controller:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._began = time.monotonic()
        option = config.option
        packages = installed_packages([Path(entry) for entry in sys.path if entry])
        plan = load_plan(option.env, Path(option.matrix) if option.matrix else None, packages)
        if option.isolation == "fork" and sys.platform != "linux":
            raise UserError("--isolation fork needs Linux")
        if getattr(option, "setuponly", False) or getattr(option, "setupplan", False):
            raise UserError("--setup-only and --setup-plan run no rule; use --collect-only")
        if "tensorflow" in sys.modules and option.isolation != "spawn":
            progress("a conftest.py or a plugin imports TensorFlow, so --isolation spawn is used")
            option.isolation = "spawn"
        self._until_exit = ExitStack()
        config.add_cleanup(self._until_exit.close)
        scratch = self._until_exit.enter_context(temporary_folder())
        self._until_exit.enter_context(watchdog())
        self.context = RunContext(plan, packages, option.devices, option.isolation, scratch)
        self.context.min_gpus = min_gpus(option.min_gpus, plan.row)
        self._backend = self.context.load_backend()
        self._record = new_record(config, self.context, self._backend)
        self._writer: RecordWriter | None = None
        self._inventory: InventoryTask | None = None
        self._collected: list[str] = []
        self._in_other_shards: set[str] = set()
        self._device_rules: set[str] = set()
        self._interrupted = False
        self._broken_install = False
        self._needs_tracebacks = option.tbstyle != "auto" or option.verbose > 0

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self._session = session
        option = self._config.option
        if option.collectonly or option.showfixtures or option.show_fixtures_per_test:
            self._select_ops()
            return
        _on_signals(_interrupt_once)
        suites = self.context.plan.suites
        self._whole_suites = whole_suites(self._config, suites)
        self._record.selection["filtered"] = len(self._whole_suites) < len(suites)
        try:
            self._writer = self._start_record()
        except Exception as error:
            pytest.exit(explain(error), BAD_INPUT)
        try:
            obstacles = self._prepare()
        except (UserError, OSError) as error:
            obstacles = [str(error)]
        except KeyboardInterrupt:
            obstacles = ["the run was interrupted"]
        if obstacles:
            self._record.problems += obstacles
            print(self._conclude(), end="")
            pytest.exit("no rule was run", pytest.ExitCode.TESTS_FAILED)

    def _start_record(self) -> RecordWriter:
        writer = RecordWriter(Path(self._config.option.results), self._record.env)
        self._until_exit.callback(writer.close)
        writer.start(self._record)
        writer.reserve_space()
        return writer

    def _prepare(self) -> list[str]:
        """Checks the packages and finds the drivers. Returns the problems that prevent the run."""
        context, backend = self.context, self._backend
        candidates = self._config.option.candidate
        wrong = wrong_packages(context.plan.row, backend, context.packages, candidates)
        self._broken_install = bool(wrong)
        if wrong:
            return wrong
        describe_build(self._record, backend)
        backend.outside_programs()
        self._record.suite = suite_hash(context.plan.suites)
        self._record.warnings += vague_entries(context.plan.expectations)
        self._record.warnings += find_drivers(context, backend)
        describe_devices(self._record, context, backend)
        missing = missing_hardware(context, backend)
        if missing:
            return [missing]
        self._select_ops()
        context.save()
        if not self._inventory and not self._record.selection["filtered"]:
            self._inventory = InventoryTask(self._record.env, context, backend)
        return []

    def _select_ops(self) -> None:
        asked = self._config.option.ops, self._config.args, self.context.plan.suites[""]
        if not wants_op_cases(*asked):
            return
        task = InventoryTask(self._record.env, self.context, self._backend)
        try:
            inventory = task.result()
        except UserError as error:
            self._record.problems.append(f"no op case ran; --ops none leaves them out. {error}")
            return
        self._inventory = task
        try:
            self.context.ops = self._config.stash[OP_SELECTION] = select_ops(*asked, inventory)
        except UserError as error:
            raise pytest.UsageError(str(error)) from None
        self.context.ops.own_kernels_only = self._backend.own_kernels_only
        self._record.selection.update(recorded_tier(*asked[:2], inventory))

    def pytest_report_header(self) -> str:
        record = self._record
        builds = ", ".join(f"{name} {record.packages[name]}" for name in record.builds)
        evidence = record.driver.get("evidence", HOST)
        return escape_ci_commands(f"{record.env}: {builds}; devices: {evidence}")

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["tfmatrix"] = str(self.context.file)

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        self._collected = list(ids)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._collected = [item.nodeid for item in session.items]

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            why = report.longreprtext.strip().splitlines()[-1]
            self._record.problems.append(f"{report.nodeid} was not collected: {why}")
            self._needs_tracebacks = True

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        case = CaseReport.of(report)
        if case:
            result = case.result
            self._add_rule(result.rule_id, case.rule)
            self._device_rules.update([result.id] if case.needs_gpus else [])
            self._record.selection["filtered"] |= case.deselected
            self._broken_install |= case.broken_install
            if case.stop_reason:
                self._stop(case.stop_reason)
        elif report.failed:
            result = Result(report.nodeid, ERROR, HOST, message="its pytest-xdist worker died")
            self._stop("a pytest-xdist worker died, perhaps for lack of memory")
        else:
            return
        result.repeat = repeat_command(self._config, result.id)
        self._record.tests.append(result)

    def _add_rule(self, rule_id: str, rule: Rule) -> None:
        rule.statement = with_own_variable(rule.statement, self._backend)
        known = self._record.rules.setdefault(rule_id, rule)
        known.sources = sorted({*known.sources, *rule.sources})

    def _stop(self, why: str) -> None:
        self._record.problems.append(why)
        self._interrupted = True
        self.context.cancel()
        self._session.shouldstop = "no further rule can run"
        distributed: Any = self._config.pluginmanager.getplugin("dsession")
        if distributed:
            distributed.shouldstop = self._session.shouldstop

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self, report: Any) -> tuple[str, str, str] | None:
        """Makes pytest count by our statuses, so that its totals are the summary's."""
        case = CaseReport.of(report)
        if case is None and not report.failed:
            return None
        status = case.result.status if case else ERROR
        return status, _LETTERS.get(status, "F"), status.upper()

    def pytest_keyboard_interrupt(self) -> None:
        if not self._interrupted and not self._config.option.maxfail:
            self._record.problems.append("the run was interrupted")
        self._interrupted = True

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if not self._writer:
            return
        _on_signals(signal.SIG_IGN)
        self._audit()
        self._summary = self._conclude()
        if not self._needs_tracebacks:
            # pytest would print every failed case, where our summary prints one for each cause.
            self._config.option.tbstyle = "no"
        if self._record.failed and session.exitstatus != pytest.ExitCode.USAGE_ERROR:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        # Our summary lists the same failures, with their evidence and how to repeat them.
        terminalreporter.reportchars = ""
        if self._writer:
            terminalreporter.section("tfmatrix")
            terminalreporter.write(self._summary)

    def _audit(self) -> None:
        record, plan = self._record, self.context.plan
        missing = set(self._collected) - {test.id for test in record.tests}
        record.complete = bool(record.tests) and not missing and not self._interrupted
        if missing:
            record.problems.append(f"{plural(len(missing), 'case')} gave no result")
        device_rules = self._device_rules if self._backend.device_type else ()
        expects_none = self.context.expects_no_devices
        no_gpu = why_no_gpu(self.context, self._backend)
        of_driver = driver_problem(self.context, self._backend)
        record.problems += coverage_problems(
            record, device_rules, self.context.requires_hardware, expects_none, no_gpu, of_driver
        )
        expectations = Expectations(plan.expectations, plan.undecided)
        if record.shard and self.context.shard_file.exists():
            split = json.loads(self.context.shard_file.read_bytes())
            record.shard.plan = split["plan"]
            record.shard.why_no_gpu = redact_machine(self.context.secrets().redact(no_gpu))
            self._in_other_shards = set().union(*split["ids"]) - set(self._collected)
            prepare_audit_of_shards(record, device_rules, expects_none, expectations)
        every = (*self._collected, *self._in_other_shards)
        topics = {it.partition("/")[0] for it in every if not is_op_case(it)}
        record.warnings += [
            f"the suite {prefix} has no rule. pytest collects files named test_*.py in {folder}"
            for prefix, folder in plan.suites.items()
            if prefix and prefix in self._whole_suites and prefix not in topics
        ]
        if self._inventory:
            self._inventory.add_to(record)
        record.warnings += fork_warnings(record)
        record.warnings += unknown_op_warnings(record)
        driver = record.driver.get("version", "")
        of_drivers = lapsed_by_driver([*plan.expectations, *plan.undecided], driver)
        record.warnings += note_lapses(record, [*plan.lapsed, *of_drivers])
        if record.complete and not record.selection["filtered"]:
            # A shard lacks the others' results. Reports look for these as they merge shards.
            record.problems += [] if record.shard else stale_entries(record, expectations)
            record.warnings += misspelt_ops(record, expectations)

    def _conclude(self) -> str:
        """Writes the record, and returns the summary."""
        record = self._record
        assert self._writer
        self.context.cancel()
        if self._broken_install and self._backend.imports_tensorflow:
            record.problems.append(diagnosis(self._config.option.matrix))
        redact = self.context.secrets().redact
        for messages in (record.problems, record.warnings):
            messages[:] = [redact_machine(redact(message)) for message in dict.fromkeys(messages)]
        record.selection["arguments"] = redact(record.selection["arguments"])
        record.tests.sort(key=lambda test: test.id)
        record.duration = round(time.monotonic() - self._began, 2)
        try:
            path = self._writer.finish(record, self._in_other_shards)
            where = f"  record:   {escape_ci_commands(str(path))}\n"
        except UserError as error:
            record.problems.append(str(error))
            where = ""
        return run_summary(record) + where


def _on_signals(handler: Any) -> None:
    for number in stop_signals():
        signal.signal(number, handler)


def _interrupt_once(*_: Any) -> None:
    # tox repeats a signal, which must not cost the results so far.
    _on_signals(signal.SIG_IGN)
    raise KeyboardInterrupt
