"""Where an op really runs, read from the draws and dispatches that it caused."""

import pytest

pytestmark = [pytest.mark.needs(cards=1), pytest.mark.basis("advice")]


@pytest.mark.parametrize("name", ["webgl", "webgpu", "wasm", "cpu"])
def test_a_matmul_runs_on_the_chosen_backend(browser, backend, name):
    """After tf.setBackend, even a small MatMul is computed by that backend."""
    ran = browser.open(name).run("tf.matMul([[1, 2], [3, 4]], [[5, 6], [7, 8]])")

    assert backend.observe("placed", ran.device) == name
    backend.check_value(ran.value, [[19, 22], [43, 50]])
