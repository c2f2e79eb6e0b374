"""Memory after dispose and tidy, by the library's account and by the GPU's objects."""

import pytest

GUIDE = "https://www.tensorflow.org/js/guide/platform_environment"
IN_USE = "[tf.memory().numTensors, tf.memory().numBytes, tf.memory().numBytesInGPU ?? 0]"
STEP = "tf.tidy(() => x.matMul(x).add(x).relu())"

pytestmark = [pytest.mark.basis("documented"), pytest.mark.source(GUIDE)]
on_a_gpu = pytest.mark.needs(cards=1)
GPU_BACKENDS = [pytest.param(name, marks=on_a_gpu) for name in ("webgl", "webgpu")]


@pytest.mark.parametrize("name", [*GPU_BACKENDS, "wasm", "cpu"])
def test_tidy_keeps_only_its_result_and_dispose_frees_that(browser, backend, name):
    """tf.tidy leaves one more tensor. After dispose no byte is in use, and a use of it throws."""
    page = browser.open(name)
    page.execute("x = tf.ones([40, 40])")

    ran = page.run(f"result = {STEP}")

    assert backend.observe("placed", ran.device) == name
    backend.check_value(ran.value, [[41] * 40] * 40)
    assert backend.observe("after tidy", page.evaluate(IN_USE)[:2]) == [2, 2 * 40 * 40 * 4]
    page.execute("x.dispose(); result.dispose()")
    assert backend.observe("after dispose", page.evaluate(IN_USE)) == [0, 0, 0]
    with backend.raises(page.Error, "disposed"):
        page.evaluate("result.dataSync()")


@pytest.mark.parametrize("name", GPU_BACKENDS)
def test_a_tidy_loop_allocates_nothing_more_on_the_gpu(browser, backend, name):
    """Once a loop has warmed up, 20 more steps leave no more textures or buffers than before."""
    page = browser.open(name)
    page.execute("x = tf.ones([40, 40])")
    step = f"const result = {STEP}; await result.data(); result.dispose()"
    page.execute(f"for (let i = 0; i < 3; i++) {{ {step} }}")
    before = page.evaluate("tfmatrix.allocated()")

    page.execute(f"for (let i = 0; i < 20; i++) {{ {step} }}")

    assert before > 0, "nothing was allocated on the GPU"
    assert backend.observe("growth", page.evaluate("tfmatrix.allocated()") - before) <= 0


@on_a_gpu
@pytest.mark.basis("advice")
def test_a_flag_makes_dispose_delete_textures(browser, backend):
    """With WEBGL_DELETE_TEXTURE_THRESHOLD at 0, disposed tensors leave no texture for reuse."""
    page = browser.open("webgl", flags={"WEBGL_DELETE_TEXTURE_THRESHOLD": 0})
    page.execute("x = tf.ones([40, 40])")
    before = page.evaluate("tfmatrix.allocated()")

    assert backend.observe("placed", page.run(f"result = {STEP}").device) == "webgl"
    page.execute("x.dispose(); result.dispose()")

    assert backend.observe("textures left", page.evaluate("tfmatrix.allocated()") - before) == 0
