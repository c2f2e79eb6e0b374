"""What the error says: a missing kernel, an unknown backend or dtype, and a lost GPU."""

import pytest

pytestmark = pytest.mark.basis("advice")
on_a_gpu = pytest.mark.needs(cards=1)

MATMUL = "tf.matMul([[1, 2], [3, 4]], [[5, 6], [7, 8]])"
PRODUCT = [19, 22, 43, 50]
LOSE = {
    "webgl": "tfmatrix.contexts.forEach(gl => gl.getExtension('WEBGL_lose_context').loseContext())",
    "webgpu": "for (const device of tfmatrix.devices) { device.destroy(); await device.lost }",
}
# A read is over at once if it fails. The wait grows with the time that a healthy one took.
READ = """async ([method, milliseconds]) => {
    const waited = new Promise((resolve) => setTimeout(resolve, milliseconds, "no answer"));
    const read = async () => [...await result[method]()];
    return Promise.race([read().catch(() => "an error"), waited]);
}"""


@pytest.mark.parametrize("name", [pytest.param("webgl", marks=on_a_gpu), "wasm"])
def test_a_missing_kernel_is_an_error_that_names_kernel_and_backend(browser, backend, name):
    """An op whose kernel only the cpu backend has throws, and does not fall back in silence."""
    page = browser.open(name)
    page.execute(f"tf.unregisterKernel('BatchMatMul', '{name}')")

    with backend.raises(page.Error, "BatchMatMul", name):
        page.run(MATMUL)


@on_a_gpu
def test_an_op_that_webgpu_lacks_is_an_error_that_names_it(browser, backend):
    """tf.unique, for which webgpu has no kernel, throws, and names kernel and backend."""
    page = browser.open("webgpu")

    if backend.answer("no kernel") == "no kernel":
        with backend.raises(page.Error, "Unique", "webgpu"):
            page.run("tf.unique([1, 1, 2]).values")
    else:
        backend.check_value(page.run("tf.unique([1, 1, 2]).values").value, [1, 2])


def test_an_unknown_backend_is_an_error_that_changes_nothing(browser, backend):
    """tf.setBackend('cuda') throws with that name, and the backend stays what it was."""
    page = browser.open("cpu")

    with backend.raises(page.Error, "cuda"):
        page.evaluate("tf.setBackend('cuda')")

    assert backend.observe("named", page.evaluate("tf.getBackend()")) == "cpu"
    assert backend.observe("placed", page.run(MATMUL).device) == "cpu"


@pytest.mark.parametrize("dtype", ["float64", "int64"])
def test_an_unknown_dtype_is_an_error_that_names_it(browser, backend, dtype):
    """tf.tensor and tf.cast refuse a 64-bit dtype by name, and do not narrow it in silence."""
    page = browser.open("cpu")

    with backend.raises(page.Error, dtype):
        page.run(f"tf.tensor([1, 2], [2], '{dtype}')")
    with backend.raises(page.Error, dtype):
        page.run(f"tf.cast([1, 2], '{dtype}')")


@pytest.mark.parametrize("kind", ["Float64Array", "BigInt64Array"])
def test_a_64_bit_array_is_refused_for_what_it_is(browser, backend, kind):
    """The error for a Float64Array or a BigInt64Array does not ask for a TypedArray: it is one."""
    page = browser.open("cpu")

    with pytest.raises(page.Error) as refusal:
        page.run(f"tf.tensor(new {kind}(2))")

    message = backend.observe("error", str(refusal.value))
    is_clear = "TypedArray" not in message or kind in message or "Float32Array" in message
    assert is_clear, f"a {kind} is refused for not being a TypedArray"


@on_a_gpu
@pytest.mark.parametrize("method", ["data", "dataSync"])
@pytest.mark.parametrize("name", ["webgl", "webgpu"])
def test_losing_the_gpu_is_an_error_that_the_page_can_catch(browser, backend, name, method):
    """After a lost WebGL context or WebGPU device, reading a result throws or gives its values."""
    page = browser.open(name)
    page.execute(f"result = {MATMUL}; began = performance.now()")
    healthy = backend.observe("read before", page.evaluate(READ, [method, 100_000]))
    assert healthy == PRODUCT, f"before the GPU was lost, {method}() gave {healthy}"
    patience = page.evaluate("3000 + 3 * (performance.now() - began)")
    assert page.evaluate(f"tfmatrix.watch(() => result = {MATMUL}).then(it => it.device)") == name
    page.execute(LOSE[name])

    read = backend.observe("read", page.evaluate(READ, [method, patience]))

    assert read in ("an error", PRODUCT), f"after the GPU was lost, {method}() gave {read}"
