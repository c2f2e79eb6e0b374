"""The op cases of the browser: planted kernels, the commands that read their record, the tables."""

import json
import subprocess

import pytest
from support.npm import TFJS, WEBGPU, patched_tarball

from tfmatrix.system.run_module import HANDIN

CASES = "ops/test_op_cases.py::test_"
HELPERS = """
const replace = (name, backend, made) => {
  const config = tf.getKernel(name, backend);
  config.kernelFunc = made(config.kernelFunc);
};
const like = (other, backend) => () => tf.getKernel(other, backend).kernelFunc;
"""
# Relu takes the absolute value, Floor is right but computed on the CPU, and Ceil is gone.
PLANTED = """
replace('Relu', 'webgl', like('Abs', 'webgl'));
replace('Floor', 'webgl', () => ({inputs: {x}, backend}) =>
  backend.makeTensorInfo(x.shape, x.dtype, backend.readSync(x.dataId).map(Math.floor)));
tf.unregisterKernel('Ceil', 'webgl');
"""
REPEAT = """
import sys
from tfmatrix.backends import load_backends
load_backends()
from tfmatrix_backends.tfjs.browser import Browser
with Browser("emulator") as browser:
    page = browser.open()
    page.execute(sys.argv[1])
    page.execute("console.log = (backend, shape, data) => (globalThis[backend] = [...data]);"
                 + sys.argv[2])
    print(page.evaluate("[Math.min(...cpu), cpu.filter((it, at) => it !== webgl[at]).length > 0]"))
"""


def results_of(shell):
    return {test["id"].removeprefix(CASES): test for test in shell.record("tfjs")["tests"]}


def only_webgl_and_cpu(shell):
    shell.write("matrix.yaml", f"schema: 1\nenvironments: {{tfjs: {{packages: '{TFJS}'}}}}")


def test_planted_kernels_turn_their_cases_red(shell, python):
    only_webgl_and_cpu(shell)
    row = ["-e", "tfjs", "--with", patched_tarball(shell.folder, python, HELPERS + PLANTED)]
    cases = [f"{CASES}values[{op}-webgl]" for op in ("Relu", "Floor", "Neg")]

    shell.tfmatrix("run", *row, "--", "--devices=emulated", *cases, status=1)

    results = results_of(shell)
    relu, floor, neg = (results[f"values[{op}-webgl]"] for op in ("Relu", "Floor", "Neg"))
    assert (relu["status"], relu["evidence"]) == ("failed", "emulated")
    assert "Relu (float32) on webgl, sample plain with inputs [7, 37]: " in relu["message"]
    assert "the greatest error is 1.98 at [" in relu["message"]
    assert floor["status"] == "not-applicable"
    assert floor["message"] == "the results are right, but the GPU computed none of them"
    assert neg["status"] == "passed"
    assert shell.record("tfjs")["kernels"]["ops"]["Ceil"] == {"cpu": "device"}
    # The failure's script shows it, with only TensorFlow.js.
    shown = shell.run(python, "-c", REPEAT, HELPERS + PLANTED, relu["script"], PYTHONPATH=HANDIN)
    assert shown.splitlines()[-1] == "[0, True]"


@pytest.mark.slow
def test_diff_and_kernels_show_what_changed(shell, python, env_python):
    env_python("cpu")
    words = ["--", "--devices=emulated", "--ops", "Floor,Ceil", "-k", "webgl and not edge", "ops"]
    candidate = ["--with", patched_tarball(shell.folder, python, HELPERS + PLANTED)]
    shell.tfmatrix("run", "-e", "tfjs", *words, "--results", "old")
    shell.tfmatrix("run", "-e", "tfjs", *candidate, *words, status=1)

    changes = shell.tfmatrix("diff", "old", "results", status=1)
    listed = shell.tfmatrix(
        "kernels", "-e", "tfjs,cpu", "--results", "old", "Floor", "Mul", "Einsum"
    )

    assert results_of(shell)["placement[Floor-webgl]"]["observed"]["placed"] == "cpu"
    assert "Ceil (webgl)" in changes
    assert "kernel lost" in changes
    listed = " ".join(listed.split())
    assert "Floor tfjs a kernel on webgl, webgpu, wasm, cpu when run: passed for webgl" in listed
    assert "runs as: Multiply" in listed
    assert "Einsum tfjs a kernel on webgl, webgpu, cpu no kernel on wasm" in listed
    assert "cpu CPU only" in listed


FAULTS = {
    "values[Tanh-cpu]": (TFJS, "replace('Tanh', 'cpu', like('Atan', 'cpu'))", "wrong value"),
    "values[Tanh-webgpu]": (
        WEBGPU,
        "replace('Tanh', 'webgpu', like('Atan', 'webgpu'))",
        "wrong value",
    ),
    # The sine of a software renderer has some leeway, but not this much.
    "values[Sin-webgl]": (TFJS, "replace('Sin', 'webgl', like('Tanh', 'webgl'))", "wrong value"),
    "edge_values[Floor-webgl]": (
        TFJS,
        "replace('Floor', 'webgl', own => it => it.inputs.x.rank ? own(it) : it.inputs.y.shape)",
        "error",
    ),
    "bad_input[MatMul-webgl-inner_sizes]": (
        TFJS,
        "replace('BatchMatMul', 'webgl', () => ({inputs}) => tf.zerosLike(inputs.a))",
        "no error",
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("case", FAULTS)
def test_each_question_can_fail(shell, python, case):
    package, patch, kind = FAULTS[case]
    if package == TFJS:
        only_webgl_and_cpu(shell)
    candidate = patched_tarball(shell.folder, python, HELPERS + patch, package)

    words = ["--", "--devices=emulated", CASES + case]
    shell.tfmatrix("run", "-e", "tfjs", "--with", candidate, *words, status=1)

    result = results_of(shell)[case]
    assert result["status"] == "failed"
    assert kind in result["observed"]["failed"].values()


COMPARE_WITH_DEFINITIONS = """
import json
from tfmatrix.backends import load_backends
from tfmatrix.ops.catalogue import load_catalogue
from tfmatrix.ops.kernels import definition, main_attribute
from tfmatrix.probes.tf_internals.dtypes import dtype_name, values_of
from tfmatrix.system.storage import BUILT_IN
load_backends()
from tfmatrix_backends.tfjs import kernels, op_signatures as signatures

def allowed(op, argument):
    name = argument.type_attr or argument.type_list_attr
    limits = [values_of(it.allowed_values) for it in op.attr if it.name == name]
    names = {dtype_name(it) for it in (limits[0] if name else [argument.type])}
    return names | ({"int32"} if "int64" in names else set())

ops = sorted(load_catalogue(BUILT_IN / "suites/ops/catalogue").keys() & set(json.loads(input())))
wrong = [
    [op.name, dtype, argument.name]
    for op in map(definition, ops)
    for dtype in signatures.dtypes_of(op.name)
    for at, argument in enumerate(op.input_arg)
    if signatures.input_dtype(op.name, at, dtype) not in (allowed(op, argument) or [dtype])
]
print(json.dumps([len(ops), wrong]))
"""


@pytest.mark.slow
def test_each_input_has_a_dtype_that_tensorflow_allows_for_it(shell, python, env_python):
    shell.tfmatrix("kernels", "-e", "tfjs", "-o", "kernels.json")
    inventory = json.loads((shell.folder / "kernels.json").read_text())["environments"]["tfjs"]
    ops = [op for op, states in inventory["ops"].items() if "*" not in states]

    printed = subprocess.run(
        [env_python("cpu"), "-c", COMPARE_WITH_DEFINITIONS],
        input=json.dumps(ops),
        env=shell.environ | {"PYTHONPATH": str(HANDIN)},
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    ).stdout

    count, wrong = json.loads(printed)
    assert count > 180
    assert wrong == []
