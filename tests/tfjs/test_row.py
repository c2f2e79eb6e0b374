"""The row itself: the real packages in a real Chromium."""

import json

import pytest
from support.npm import TFJS, WASM, WEBGPU, patched_tarball

RUN = ["run", "-e", "tfjs", "--", "--ops=none"]
EMULATED = [*RUN, "--devices=emulated"]
DEFAULT = "browser/test_choice.py::test_the_default_is_the_best_backend_that_can_start"
THRESHOLD = "browser/test_placement.py::test_small_tensors_are_forwarded_to_the_cpu[webgl]"
SAMPLE = {
    f"{DEFAULT}[webgpu]": ("passed", "emulated"),
    THRESHOLD: ("passed", "emulated"),
    "browser/test_choice.py::test_a_browser_without_webgl_computes_on_the_cpu_and_says_why": (
        "passed",
        "host",
    ),
    "browser/test_placement.py::test_an_int32_does_not_depend_on_where_the_op_ran[webgl]": (
        "known",
        "emulated",
    ),
}
OWN_RULES = """
import pytest

@pytest.mark.time_limit(20)
def test_hang(browser):
    browser.open("cpu").evaluate("new Promise(() => {})")

def test_fresh_page(browser):
    browser.open().execute("left = 1; localStorage.left = 1")
    assert browser.open().evaluate("[typeof left, localStorage.length]") == ["undefined", 0]

def test_only_the_loopback_address_resolves(browser):
    page = browser.open()
    fetch = "host => fetch(`//${host}:${location.port}/`, {mode: 'no-cors'}).then(() => 1, () => 0)"
    assert [page.evaluate(fetch, host) for host in ("127.0.0.1", "localhost")] == [1, 0]

def test_python_api(tf):
    tf.constant(1)
"""
# Makes pages see a GPU's name. SwiftShader does the work.
WITH_A_GPU = """
from tfmatrix.api import backend_class
from tfmatrix_backends.tfjs import browser, chromium

chromium._RENDERING["real"] = chromium._RENDERING["emulator"]
empty_page = browser.Browser._empty_page
RENAME = '''for (const {prototype} of [WebGLRenderingContext, WebGL2RenderingContext]) {
  const get = prototype.getParameter;
  prototype.getParameter = function (it) { return it == 0x9246 ? "Acme 9" : get.call(this, it) };
}'''

def renamed(self, *arguments):
    page = empty_page(self, *arguments)
    if self._driver == "real":
        page.execute(RENAME)
    return page

browser.Browser._empty_page = renamed

class Acme(backend_class("tfjs")):
    name = "acme"
"""


def outcomes(record):
    return {test["id"]: (test["status"], test["evidence"]) for test in record["tests"]}


def test_a_sample_of_the_rules_gives_a_record_that_reports_read(shell, python):
    shell.tfmatrix(*EMULATED, *SAMPLE)

    record = shell.record("tfjs")
    assert outcomes(record) == SAMPLE
    assert list(record["builds"]) == [TFJS, WASM, WEBGPU]
    assert record["driver"]["evidence"] == "emulated"
    assert "SwiftShader" in record["devices"][0]["name"]
    assert f"{TFJS} 4.22.0" in shell.tfmatrix("report", "results")


def test_without_chromium_the_row_fails_with_what_to_install(shell, python):
    shell.tfmatrix(*RUN, status=2, TFMATRIX_CHROMIUM="no-such-browser")

    (problem,) = shell.record("tfjs")["problems"]
    assert "apt install chromium" in problem


def test_commands_for_the_python_package_refuse_the_row(shell, python):
    assert "tfjs does not have" in shell.tfmatrix("exec", "-e", "tfjs", "--", "true", status=2)
    assert "of TensorFlow.js" in shell.tfmatrix("doctor", "--python", python, status=2)


@pytest.mark.slow
def test_each_case_has_a_fresh_page_a_time_limit_and_no_network(shell, python):
    shell.write("matrix.yaml", "schema: 1\nsuites: {web: web}\nenvironments: {tfjs: {suites: web}}")
    shell.write("web/test_own.py", OWN_RULES)

    shell.tfmatrix(*EMULATED, "web", status=1)

    assert {it["id"].rpartition(":")[2]: it["status"] for it in shell.record("tfjs")["tests"]} == {
        "test_hang": "timeout",
        "test_fresh_page": "passed",
        "test_only_the_loopback_address_resolves": "passed",
        "test_python_api": "error",
    }


@pytest.mark.slow
def test_evidence_follows_the_renderer_of_each_api(shell, python):
    """WebGL has a GPU's name, and WebGPU only the fallback adapter, which is never hardware."""
    shell.write("acme/backend.py", WITH_A_GPU)
    shell.write("matrix.yaml", "schema: 1\nbackends: acme\nenvironments: {tfjs: {backend: acme}}")
    cases = [f"{DEFAULT}[webgl]", f"{DEFAULT}[webgpu]"]

    shell.tfmatrix(*RUN, *cases)
    assert list(outcomes(shell.record("tfjs")).values()) == [
        ("passed", "hardware"),
        ("passed", "emulated"),
    ]
    assert shell.record("tfjs")["devices"][0]["name"] == "Acme 9"

    printed = shell.tfmatrix(*RUN, "--min-gpus=1", cases[1], status=1)
    assert "for lack of a GPU on which Chromium offers webgpu" in printed


@pytest.mark.slow
def test_bisect_finds_the_tarball_that_moved_the_threshold(shell, python):
    moved = """const webgl = tf.MathBackendWebGL.prototype, asked = webgl.shouldExecuteOnCPU;
    webgl.shouldExecuteOnCPU = function (inputs) { return asked.call(this, inputs, 512) }"""
    for version, patch in (("5.0.0", ""), ("5.1.0", moved), ("5.2.0", moved)):
        patched_tarball(shell.folder / "dist", python, patch, version=version)
    ends = ["--good=5.0.0", "--bad=5.2.0", "--wheels=dist", "--devices=emulated"]

    printed = shell.tfmatrix("bisect", "-e", "tfjs", f"--package={TFJS}", *ends, THRESHOLD)

    assert f"The first change is in {TFJS} 5.1.0." in printed
    assert json.dumps(["cpu", "cpu"]) in printed
