"""`tfmatrix check -e tfjs` on really saved models, and beside the real converter."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tfmatrix.system.run_module import HANDIN

HERE = Path(__file__).parent
BACKENDS = {"webgl", "webgpu", "wasm", "cpu"}
# The converter of today's index cannot be imported without the two further pins.
CONVERTER = ["tensorflowjs==4.22.0", "ydf==0.13.0", "setuptools<81"]
# For each model, the backends that run it. None if the converter refuses it.
MODELS = {
    "convolutional": BACKENDS,
    "loop": BACKENDS,
    "table": BACKENDS,
    "checked_first": set(),
    "unique": BACKENDS - {"webgpu"},
    **{name: set() for name in ("int16", "ragged", "table_from_file", "uint8_weights")},
    **dict.fromkeys(["counts", "frozen.pb", "gelu", "int8_weights", "unlisted"]),
}


def save(env_python, folder, *names):
    subprocess.run([env_python("cpu"), HERE / "save_models.py", folder, *names], check=True)


@pytest.fixture(scope="module")
def mixed(env_python, tmp_path_factory):
    save(env_python, folder := tmp_path_factory.mktemp("models"), "mixed")
    return folder / "mixed"


@pytest.fixture
def check(shell, python, env_python):
    env_python("cpu")
    return lambda *words, status: " ".join(shell.tfmatrix("check", *words, status=status).split())


def test_it_names_the_backend_that_lacks_a_kernel_and_the_narrowed_dtypes(check, mixed):
    printed = check(mixed, "-e", "tfjs", "--strict", status=1)

    # The model's asserts and variable, and its other signature, are no obstacle.
    assert (
        "tfjs: the converter accepts every op; each has a kernel on webgl, webgpu, cpu; "
        "the model cannot run on wasm"
    ) in printed
    assert "A kernel on webgl, webgpu, cpu; none on wasm: 1 node Einsum 1" in printed
    assert "Narrowed from float64 to float32" in printed
    assert "Narrowed from int64 to int32" in printed
    assert "--signature checks others: inverse" in printed


@pytest.mark.slow
def test_a_signature_that_tensorflow_can_place_is_refused_by_the_converter(shell, check, mixed):
    check(mixed, "-e", "tfjs,cpu", "--signature", "inverse", "-o", "check.json", status=1)

    browser, cpu = json.loads((shell.folder / "check.json").read_text())["environments"]
    assert (cpu["runs"], cpu["conversion"]) == (True, None)
    assert not browser["runs"]
    assert not browser["conversion"]["accepted"]
    assert [(it["verdict"], it["op"]) for it in browser["groups"]] == [
        ("unknown-op", "MatrixInverse")
    ]
    assert browser.keys() == cpu.keys()


def test_a_model_cannot_be_called_without_the_converter(check, mixed):
    assert "--run cannot call a model in tfjs" in check(mixed, "-e", "tfjs", "--run", status=2)


VARIABLE = "node { name: 'v' op: 'VarHandleOp' }"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "text", "status", "said"),
    [
        ("a.pbtxt", "node { name: 'warp' op: 'AcmeWarp' }", 1, "AcmeWarp: it is not in the conv"),
        ("a.pbtxt", VARIABLE, 2, "has variables but not their values"),
        ("a.meta", f"meta_info_def {{}} graph_def {{ {VARIABLE} }}", 2, "is a MetaGraphDef"),
    ],
)
def test_what_cannot_be_frozen_is_explained(shell, check, name, text, status, said):
    shell.write(name, text)

    assert said in check(name, "-e", "tfjs", status=status)


@pytest.fixture(scope="module")
def converted(env_python, tmp_path_factory):
    """The folder of the models, and that in which the real converter has been at work."""
    models, output, venv = map(tmp_path_factory.mktemp, ("models", "converted", "converter"))
    save(env_python, models, "recurrent", *MODELS)
    uv, python = [sys.executable, "-m", "uv"], venv / "bin" / "python"
    subprocess.run([*uv, "venv", "--quiet", "--python", "3.11", venv], check=True)
    subprocess.run([*uv, "pip", "install", "--quiet", "--python", python, *CONVERTER], check=True)
    subprocess.run([python, HERE / "convert_models.py", models, output], check=True)
    shutil.rmtree(venv)
    browser = os.environ.get("TFMATRIX_TEST_CHROMIUM", "")
    environ = {**os.environ, "PYTHONPATH": str(HANDIN), "TFMATRIX_CHROMIUM": browser}
    command = [env_python("tfjs"), HERE / "call_models.py", models, output]
    subprocess.run(command, env=environ, check=True)
    return models, output


@pytest.mark.slow
@pytest.mark.parametrize("name", MODELS)
def test_the_answer_is_that_of_the_real_converter_and_of_the_page(shell, check, converted, name):
    models, output = converted
    check(models / name, "-e", "tfjs", "-o", "check.json", status=int(not MODELS[name]))

    (answer,) = json.loads((shell.folder / "check.json").read_text())["environments"]
    refusal = json.loads((output / "verdicts.json").read_text())[name]
    assert answer["conversion"]["accepted"] == (not refusal) == (MODELS[name] is not None), refusal
    if "Unsupported Ops" in refusal:
        assert {it["op"] for it in answer["groups"]} == set(refusal.split("\n")[1].split(", "))
    if refusal:
        return
    outputs = json.loads((output / "outputs.json").read_text())[name]
    ran = {backend for backend, it in outputs.items() if isinstance(it, list)}
    promised = {backend for backend, it in answer["conversion"]["backends"].items() if it["runs"]}
    assert promised == ran == MODELS[name], outputs
    expected = json.loads((models / f"{name}.json").read_text())["output"]
    for backend in ran:
        assert outputs[backend] == pytest.approx(expected, rel=1e-3, abs=1e-4), backend


@pytest.mark.slow
def test_a_loop_that_the_page_cannot_run_comes_with_a_warning(check, converted):
    models, output = converted

    printed = check(models / "recurrent", "-e", "tfjs", status=0)

    assert "The model has a loop, so try it in a page" in printed
    outputs = json.loads((output / "outputs.json").read_text())["recurrent"]
    assert "Cannot compute the outputs" in outputs["cpu"]
