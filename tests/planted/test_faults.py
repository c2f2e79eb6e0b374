"""Each planted fault turns the right rules red, and only the fault does."""

import json

import pytest
from planted import (
    faults_beneath,
    faults_from_reports,
    faults_in_builds,
    faults_in_derived_cases,
    faults_in_kernels,
    faults_in_models,
    faults_in_processes,
    faults_in_public_calls,
    faults_past_the_first_gpu,
)
from planted.planting import Patch, patched, use_patched_emulator
from planted.running import run_cases

from tfmatrix.core.expectations import matches
from tfmatrix.core.op_cases import BAD_INPUT, parse_op_case
from tfmatrix.system.run_module import HANDIN
from tfmatrix.system.storage import BUILT_IN

FAULTS = [
    *faults_in_builds.FAULTS,
    *faults_past_the_first_gpu.FAULTS,
    *faults_in_models.FAULTS,
    *faults_in_processes.FAULTS,
    *faults_in_public_calls.FAULTS,
    *faults_beneath.FAULTS,
    *faults_in_kernels.FAULTS,
    *faults_in_derived_cases.FAULTS,
    *faults_from_reports.FAULTS,
]
EACH_FAULT = [
    pytest.param(it, id=f"{it.env}-{it.name}", marks=[pytest.mark.slow] * it.slow) for it in FAULTS
]
EACH_GROUP = [
    pytest.param(env, slow, id=env + "-slow" * slow, marks=[pytest.mark.slow] * slow)
    for env, slow in sorted({(fault.env, fault.slow) for fault in FAULTS})
]


def healthy(fault, cases):
    return {case: "known" if case in fault.known else "passed" for case in cases}


def statuses(results):
    return {case: result["status"] for case, result in results.items()}


@pytest.mark.parametrize(("env", "slow"), EACH_GROUP)
def test_without_a_fault_the_same_cases_are_green(shell, clone, env, slow):
    """The control: in an unpatched clone, every case that a fault names is green."""
    expected = {}
    for fault in FAULTS:
        if (fault.env, fault.slow) == (env, slow):
            expected.update(healthy(fault, fault.cases))

    assert statuses(run_cases(shell, clone(env).python, env, *expected, status=0)) == expected


@pytest.mark.parametrize("fault", EACH_FAULT)
def test_a_fault_turns_the_right_rules_red(shell, clone, fault):
    """The run fails, the rules about the fault describe it, and similar rules still pass."""
    build = clone(fault.env)
    if fault.beneath:
        use_patched_emulator(shell, fault, FAULTS)
        results = run_cases(shell, build.python, fault.env, *fault.cases, status=1)
    else:
        with patched(build, fault.patch) as python:
            results = run_cases(shell, python, fault.env, *fault.cases, status=1)

    red = dict.fromkeys(fault.red, fault.status)
    assert statuses(results) == red | healthy(fault, fault.green)
    for case, blame in fault.red.items():
        assert matches(results[case]["message"], blame), f"{case}: {results[case]['message']}"
        assert fault.note in " ".join(results[case].get("notes", []))


def test_the_default_tier_has_the_cases_that_catch_the_faults_in_kernels(shell, env_python):
    """The tests above run those cases by id, which works whatever the tier."""
    # In another process, since this pytest does not know the suite's markers.
    script = "import json, runpy, sys; print(json.dumps(runpy.run_path(sys.argv[1])['COMMON']))"
    file = BUILT_IN / "suites/ops/test_op_cases.py"
    command = [env_python("cpu"), "-W", "ignore", "-c", script, file]
    common = json.loads(shell.run(*command, PYTHONPATH=str(HANDIN)))

    for fault in faults_in_kernels.FAULTS:
        for question, op, variant in map(parse_op_case, fault.red):
            assert ("float32" if question == BAD_INPUT else variant) in common[op]


def test_a_patch_leaves_the_linked_file_alone(tmp_path):
    """The environment that was cloned keeps its content."""
    (tmp_path / "installed").write_text("right")
    (tmp_path / "cloned").hardlink_to(tmp_path / "installed")

    Patch("cloned", "right", "wrong").apply(tmp_path)

    assert (tmp_path / "installed").read_text() == "right"
    assert (tmp_path / "cloned").read_text() == "wrong"


@pytest.mark.parametrize("content", ["other", "right, right"])
def test_a_patch_that_does_not_apply_fails(tmp_path, content):
    """A build that has changed under a patch fails the test, and is never run unpatched."""
    (tmp_path / "file").write_text(content)

    with pytest.raises(AssertionError, match="not once"):
        Patch("file", "right", "wrong").apply(tmp_path)
