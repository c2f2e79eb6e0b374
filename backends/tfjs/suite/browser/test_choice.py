"""Which backend is chosen, and what happens when it cannot start."""

import pytest

GUIDE = "https://www.tensorflow.org/js/guide/platform_environment"
MATMUL = "tf.matMul([[1, 2], [3, 4]], [[5, 6], [7, 8]])"
PRODUCT = [[19, 22], [43, 50]]
BEST_FIRST = ["webgpu", "webgl", "wasm", "cpu"]

pytestmark = [pytest.mark.basis("documented"), pytest.mark.source(GUIDE)]
on_a_gpu = pytest.mark.needs(cards=1)


def check_it_computes_on(name, page, backend):
    ran = page.run(MATMUL)
    named = page.evaluate("tf.getBackend()")
    assert (backend.observe("placed", ran.device), backend.observe("named", named)) == (name, name)
    backend.check_value(ran.value, PRODUCT)


@on_a_gpu
@pytest.mark.parametrize("name", BEST_FIRST)
def test_set_backend_decides_where_ops_run(browser, backend, name):
    """After tf.setBackend, that backend computes a MatMul, and tf.getBackend names it."""
    check_it_computes_on(name, browser.open(name), backend)


@on_a_gpu
@pytest.mark.basis("advice")
@pytest.mark.parametrize("best", BEST_FIRST)
def test_the_default_is_the_best_backend_that_can_start(browser, backend, best):
    """tf.ready takes the first of webgpu, webgl, wasm and cpu that the browser can run."""
    page = browser.open(without=BEST_FIRST[: BEST_FIRST.index(best)], needs=[best])
    page.execute("await tf.ready()")

    check_it_computes_on(best, page, backend)


@pytest.mark.basis("advice")
def test_a_browser_without_webgl_computes_on_the_cpu_and_says_why(browser, backend):
    """With no GPU at all, ops run on wasm, and the console says that webgl did not start."""
    page = browser.open()
    page.execute("await tf.ready()")

    check_it_computes_on("wasm" if browser.has("wasm") else "cpu", page, backend)
    assert backend.observe("warned", any("webgl" in line.lower() for line in page.console))


@on_a_gpu
@pytest.mark.basis("advice")
@pytest.mark.parametrize("allowed", [False, True], ids=["by-default", "SOFTWARE_WEBGL_ENABLED"])
def test_slow_webgl_is_used_only_on_request(browser, backend, allowed):
    """WebGL with a major performance caveat is passed over without SOFTWARE_WEBGL_ENABLED."""
    flags = {"SOFTWARE_WEBGL_ENABLED": True} if allowed else {}
    page = browser.open(flags=flags, without=["webgpu", "fast-webgl", "wasm"], needs=["webgl"])
    page.execute("await tf.ready()")

    check_it_computes_on("webgl" if allowed else "cpu", page, backend)


@pytest.mark.parametrize("name", ["webgl", "webgpu"])
def test_get_backend_never_names_a_backend_that_failed_to_start(browser, backend, name):
    """Without a GPU, tf.setBackend resolves to false, and tf.getBackend does not give that name."""
    browser.require_installed(name)
    page = browser.open("cpu")

    assert backend.observe("started", page.evaluate("it => tf.setBackend(it)", name)) is False
    named = backend.observe("named", page.evaluate("tf.getBackend()"))
    assert named != name, f"tf.getBackend() says {name}, which failed to start"


@pytest.mark.basis("advice")
def test_ready_recovers_from_a_backend_that_failed_to_start(browser, backend):
    """After tf.setBackend('webgl') has failed, tf.ready chooses a backend that works."""
    page = browser.open(without=["wasm"])
    page.execute("await tf.setBackend('webgl'); await tf.ready()")

    check_it_computes_on("cpu", page, backend)


@on_a_gpu
def test_a_tensor_follows_a_change_of_backend(browser, backend):
    """A tensor that was computed on webgl keeps its values, and its next op runs on the cpu."""
    page = browser.open("webgl")
    page.execute(f"product = {MATMUL}; await tf.setBackend('cpu')")

    ran = page.run("tf.matMul(product, tf.eye(2))")

    assert backend.observe("placed", ran.device) == "cpu"
    backend.check_value(ran.value, PRODUCT)
