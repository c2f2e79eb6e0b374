"""The op catalogue covers the kernels of the pinned builds."""

import json
import re

import pytest
from support.command_line import TFMATRIX
from support.records import OPS
from support.suite_runs import Project

from tfmatrix.core.op_cases import NO_ENTRY
from tfmatrix.core.op_coverage import op_coverage
from tfmatrix.results.decode import read_record
from tfmatrix.system.run_module import HANDIN
from tfmatrix.system.storage import BUILT_IN

# NumPy is not among the tool's dependencies, so an environment under test reads the catalogue.
REASONS = """
import json, pathlib, sys
from tfmatrix.ops.catalogue import load_catalogue
catalogue = load_catalogue(pathlib.Path(sys.argv[1]))
reasons = {
    op: [catalogue[op].why_left_out(key) if op in catalogue else sys.argv[2] for key in keys]
    for op, keys in json.loads(pathlib.Path("pairs.json").read_text()).items()
}
pathlib.Path("reasons.json").write_text(json.dumps([sorted(catalogue), reasons]))
"""


def read_catalogue(shell, python, pairs):
    """The catalogue's ops, and for each of the pairs why it is left out, or ""."""
    shell.write("pairs.json", json.dumps(pairs))
    folder = BUILT_IN / "suites" / "ops" / "catalogue"
    shell.run(python, "-c", REASONS, folder, NO_ENTRY, PYTHONPATH=HANDIN)
    return json.loads((shell.folder / "reasons.json").read_text())


@pytest.mark.parametrize("env", ["cuda", "dml", "dml1"])
def test_every_accelerator_kernel_has_samples_or_a_reason(shell, env_python, env):
    envs = env_python(env).parents[2]
    # Its exit status is about the registry's own faults.
    shell.start(*TFMATRIX, "kernels", "-e", env, "-o", "all.json", TFMATRIX_ENVS=envs).communicate()
    ops = json.loads((shell.folder / "all.json").read_text())["environments"][env]["ops"]
    pairs = {op: [key for key in keys if keys[key] != "cpu"] for op, keys in ops.items()}

    _, reasons = read_catalogue(shell, env_python(env), pairs)

    every = [reason for each in reasons.values() for reason in each]
    assert [op for op, each in reasons.items() if NO_ENTRY in each] == []
    assert len(every) > 2500
    assert every.count("") > 0.95 * len(every)


def test_the_known_issues_name_ops_of_the_catalogue(shell, env_python):
    """A run cannot tell a misspelt op from one that its build lacks."""
    known, _ = read_catalogue(shell, env_python("cpu"), {})
    files = (BUILT_IN / "backends").rglob("op_expectations.yaml")
    text = "".join(file.read_text() for file in files)

    named = set(re.findall(rf"{re.escape(OPS)}[\w*]+\[(\w+)[-\]]", text))

    assert len(named) > 100
    assert named - set(known) == set()


@pytest.mark.slow
@pytest.mark.parametrize("env", ["cuda", "dml"])
def test_nearly_every_kernel_really_runs(tmp_path, env_python, env):
    """dml1 falls short: about one of its kernels in twenty is beyond any program's reach."""
    project = Project(tmp_path, env_python(env), "")

    project.pytest("--devices=emulated", "--ops=all", "-n", "auto", paths=["ops"])

    coverage = op_coverage(read_record(project.folder / "results" / env / "run.json"))
    assert coverage.ops_run >= 0.95 * coverage.ops
    assert coverage.pairs_run >= 0.95 * coverage.pairs
