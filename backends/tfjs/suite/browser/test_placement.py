"""Where an op really runs, read from the draws and dispatches that it caused."""

import pytest

pytestmark = [pytest.mark.needs(cards=1), pytest.mark.basis("advice")]
on_each_gpu_backend = pytest.mark.parametrize("name", ["webgl", "webgpu"])

THRESHOLDS = {"webgl": 128, "webgpu": 1000}
THRESHOLD_FLAGS = {
    "webgl": "CPU_HANDOFF_SIZE_THRESHOLD",
    "webgpu": "WEBGPU_CPU_HANDOFF_SIZE_THRESHOLD",
}


def where_adds_run(page, backend, *sizes):
    devices = []
    for size in sizes:
        page.execute(f"x = tf.tensor(Float32Array.from(Array({size}).keys()))")
        ran = page.run("tf.add(x, x)")
        backend.check_value(ran.value, list(range(0, 2 * size, 2)), tolerance=0)
        devices.append(ran.device)
    return backend.observe("placed", devices)


@on_each_gpu_backend
def test_small_tensors_are_forwarded_to_the_cpu(browser, backend, name):
    """An Add runs on the CPU below 128 elements on webgl, and below 1000 on webgpu."""
    threshold = backend.answer(THRESHOLDS[name])

    assert where_adds_run(browser.open(name), backend, threshold - 1, threshold) == ["cpu", name]


@on_each_gpu_backend
def test_a_small_tensor_that_is_on_the_gpu_stays_there(browser, backend, name):
    """A small Add is not forwarded to the CPU if an input would have to be read back."""
    page = browser.open(name)
    page.execute("onGpu = tf.matMul([[1, 2], [3, 4]], [[1, 0], [0, 1]])")

    ran = page.run("tf.add(onGpu, 1)")

    assert (backend.observe("placed", ran.device), backend.observe("reads", ran.reads)) == (name, 0)
    backend.check_value(ran.value, [[2, 3], [4, 5]])


@on_each_gpu_backend
def test_a_flag_turns_forwarding_off(browser, backend, name):
    """With WEBGL_CPU_FORWARD or WEBGPU_CPU_FORWARD false, an Add of 2 elements runs on the GPU."""
    page = browser.open(name, flags={f"{name.upper()}_CPU_FORWARD": False})

    assert where_adds_run(page, backend, 2) == [name]


@on_each_gpu_backend
@pytest.mark.parametrize("way", ["flags", "url_flags"], ids=["tf.env", "url"])
def test_a_flag_moves_the_threshold(browser, backend, name, way):
    """CPU_HANDOFF_SIZE_THRESHOLD, or webgpu's flag, sets the size from which ops run on the GPU."""
    page = browser.open(name, **{way: {THRESHOLD_FLAGS[name]: 16}})

    devices = where_adds_run(page, backend, 15, 16)

    assert devices == ["cpu", name], f"{THRESHOLD_FLAGS[name]} is 16, and has no effect"


@pytest.mark.parametrize(
    ("kernel", "op", "expected"),
    [
        pytest.param("Unique", "tf.unique(x).values", [0, 1, 2, 3], id="Unique"),
        pytest.param(
            "NonMaxSuppressionV3",
            "tf.image.nonMaxSuppression(boxes, scores, 5)",
            [499],
            id="NonMaxSuppression",
        ),
        pytest.param("TopK", "tf.topk(x, 2).values", [3, 3], id="TopK"),
    ],
)
def test_some_webgl_kernels_compute_on_the_cpu(browser, backend, kernel, op, expected):
    """These kernels are registered for webgl, but read their input back and compute on the CPU."""
    page = browser.open("webgl")
    page.execute("x = tf.mod(tf.range(0, 2000), 4); boxes = x.reshape([500, 4])")
    page.execute("scores = tf.range(0, 500)")
    assert page.evaluate("it => Boolean(tf.getKernel(it, 'webgl'))", kernel)

    ran = page.run(op)

    assert backend.observe("placed", ran.device) == backend.answer("cpu")
    backend.check_value(ran.value, expected, tolerance=0)


@pytest.mark.parametrize("name", ["webgl", "webgpu", "wasm"])
def test_an_int32_does_not_depend_on_where_the_op_ran(browser, backend, name):
    """16777217 + 0 is exact in int32, in a tensor of 1 element and in one of 2000."""
    page = browser.open(name)
    sums = {}
    for size in (1, 2000):
        page.execute(f"x = tf.tensor(new Int32Array({size}).fill(2 ** 24 + 1))")
        ran = page.run("tf.add(x, tf.scalar(0, 'int32'))")
        sums[f"{size} on {ran.device}"] = sorted(set(ran.value))

    exact = all(found == [2**24 + 1] for found in backend.observe("sums", sums).values())
    assert exact, f"int32 16777217 + 0 gives {sums}"
