"""The plugin's entry point. It adds the options, and sets up this kind of process."""

from __future__ import annotations

import os
import sys
from typing import Any

import pytest

from tfmatrix.core.errors import BAD_INPUT, explain
from tfmatrix.core.op_cases import COMMON
from tfmatrix.core.plan import ISOLATIONS
from tfmatrix.core.shards import parse_shard
from tfmatrix.harness.common.collection import OP_SELECTION, Collector, choose_paths
from tfmatrix.harness.common.markers import MARKERS
from tfmatrix.harness.common.run_context import CONTEXT_VARIABLE, RunContext
from tfmatrix.harness.controller.worker_count import free_memory, usable_cores, worker_count
from tfmatrix.system.bytecode import cached_bytecode

pytest_plugins = ["tfmatrix.harness.rule.fixtures"]


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("tfmatrix").addoption
    add(
        "--devices",
        choices=("auto", "hardware", "emulated"),
        default="auto",
        help="auto (the default) uses real GPUs if they meet a rule's needs, else the emulator",
    )
    add(
        "--min-gpus",
        default="",
        metavar="N",
        help="fail unless there are N real GPUs; also TFMATRIX_MIN_GPUS. Implies require: hardware",
    )
    add(
        "--isolation",
        choices=ISOLATIONS,
        default="fork" if sys.platform == "linux" else "standby",
        help="fork each case from a process that has imported TensorFlow, give it a Python that "
        "has imported it ahead of time (standby), or spawn a new Python",
    )
    add(
        "--ops",
        default=COMMON,
        metavar="TIER",
        help="whose kernels to run: common (the default), all, none, or ops such as MatMul,Relu",
    )
    add(
        "--results", default="results", metavar="DIR", help="write the record to DIR/<env>/run.json"
    )
    add(
        "--no-known-issues",
        action="store_true",
        help="let a known issue fail like any other case, in order to see its failure",
    )
    add("--label", default="", metavar="TEXT", help="a name for this run in reports")
    add(
        "--computer",
        metavar="NAME",
        help="this computer's name in reports; also TFMATRIX_COMPUTER. By default its system and "
        "GPUs name it",
    )
    add("--shard", metavar="I/N", help="run only part I of N even parts, which reports merge")
    add("--env", metavar="NAME", help="the row of matrix.yaml that was installed here")
    add("--matrix", metavar="FILE", help="a matrix.yaml to layer over the built-in one")
    add(
        "--candidate",
        action="append",
        default=[],
        metavar="PACKAGE",
        help="a package whose version may differ from the one that the row pins",
    )


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    # Without a path that exists, pytest would load any tests/conftest.py in the current folder.
    early_config.known_args_namespace.file_or_dir.append(os.path.dirname(__file__))


@pytest.hookimpl(tryfirst=True, optionalhook=True)
def pytest_xdist_auto_num_workers() -> int | None:
    if "PYTEST_XDIST_AUTO_NUM_WORKERS" in os.environ:
        return None
    return worker_count(usable_cores(), free_memory())


@pytest.hookimpl(hookwrapper=True)
def pytest_cmdline_main(config: pytest.Config) -> Any:
    if CONTEXT_VARIABLE in os.environ:
        vars(config.option).update(numprocesses=0, dist="no", distload=False, tx=[], basetemp=None)
    elif getattr(config.option, "maxschedchunk", 0) is None:
        # Rules differ a hundredfold in length, so workers take them one at a time.
        config.option.maxschedchunk = 1
        # A rule cannot crash a worker, so a worker that dies was killed. That ends the run.
        config.option.maxworkerrestart = "0"
    yield


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    for marker in MARKERS:
        config.addinivalue_line("markers", marker)
    if any(getattr(config.option, name, False) for name in ("help", "markers")):
        return
    try:
        with cached_bytecode():
            _register_plugins(config)
    except Exception as error:
        pytest.exit(explain(error), BAD_INPUT)


def _register_plugins(config: pytest.Config) -> None:
    # The imports are local, so that each spawned interpreter loads only the part that it needs.
    register = config.pluginmanager.register
    in_child = os.environ.pop(CONTEXT_VARIABLE, "")
    in_worker = getattr(config, "workerinput", {}).get("tfmatrix", "")
    if in_child or in_worker:
        context = RunContext.load(in_child or in_worker)
    else:
        from tfmatrix.harness.controller.session import Controller

        controller = Controller(config)
        register(controller)
        context = controller.context
    fixtures = context.load_backend().fixtures
    if fixtures:
        config.pluginmanager.import_plugin(fixtures)
    choose_paths(config, context.plan.suites)
    config.stash[OP_SELECTION] = context.ops
    register(Collector(context.plan.suites))
    if in_child:
        from tfmatrix.harness.rule.session import RuleSession

        register(RuleSession(config, context))
    else:
        from tfmatrix.harness.worker.session import Worker
        from tfmatrix.harness.worker.shard import ShardSelector

        register(Worker(config, context))
        shard = parse_shard(config.option.shard)
        if shard:
            register(ShardSelector(context, shard))
