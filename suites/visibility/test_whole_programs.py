"""A program's choice of GPUs and of memory growth holds, whatever else the program does."""

import numpy
import pytest

from tfmatrix.api import MIB, matmul, sources

pytestmark = [pytest.mark.needs(cards=2, emulator=True), pytest.mark.quiet, pytest.mark.thorough]
ROWS = numpy.ones((4, 2), "float32")


def settings(backend):
    """What programs ask and set in their first lines. None of it needs a device."""
    tf = backend.tf
    config = tf.config.experimental
    yield "list_physical_devices", config.list_physical_devices
    yield "get_visible_devices", config.get_visible_devices
    yield "get_memory_growth", lambda: config.get_memory_growth(backend.physical_devices()[0])
    yield "is_built_with_cuda", tf.test.is_built_with_cuda
    yield "set_soft_device_placement", lambda: tf.config.set_soft_device_placement(True)
    yield "thread pools", lambda: tf.config.threading.set_inter_op_parallelism_threads(2)
    yield "set_jit", lambda: tf.config.optimizer.set_jit(False)
    yield "set_seed", lambda: tf.compat.v2.random.set_seed(1)
    yield "set_floatx", lambda: tf.keras.backend.set_floatx("float32")
    yield "clear_session", tf.keras.backend.clear_session
    yield "tf.function", lambda: tf.function(tf.negative)
    if backend.has("device-details"):
        yield "get_device_details", lambda: config.get_device_details(backend.physical_devices()[0])
    if backend.has("tensor-float-32"):
        yield "TensorFloat-32", lambda: config.enable_tensor_float_32_execution(False)
    if backend.has("mixed-precision"):
        set_policy = tf.keras.mixed_precision.set_global_policy
        yield "mixed precision", lambda: [set_policy("mixed_float16"), set_policy("float32")]


def use_only_the_second_card(backend):
    second, config = backend.physical_devices()[1], backend.tf.config.experimental
    config.set_visible_devices(second, backend.device_type)
    config.set_memory_growth(second, True)


def work(backend, folder):
    tf = backend.tf
    yield from [each for each in settings(backend) if each[0] != "thread pools"]
    model = tf.keras.Sequential([tf.keras.Input([2]), tf.keras.layers.Dense(2)])
    model.compile("sgd", "mse")
    yield "fit", lambda: model.fit(ROWS, ROWS, verbose=0)
    yield "predict", lambda: model.predict(ROWS, verbose=0)
    yield "a dataset", lambda: list(tf.data.Dataset.from_tensors(ROWS).map(tf.negative).prefetch(1))
    yield "a checkpoint", lambda: tf.train.Checkpoint(model=model).save(str(folder / "saved"))
    yield "list_logical_devices", tf.config.experimental.list_logical_devices
    yield "MirroredStrategy", tf.distribute.MirroredStrategy


@pytest.mark.source(sources.GPU_GUIDE, sources.issue(25138), sources.issue(38516))
@pytest.mark.basis("advice")
def test_other_settings_can_come_before_the_choice(backend):
    """Seeds, thread pools, a mixed-precision policy and queries about the build take no GPU memory,
    so set_visible_devices and set_memory_growth can follow them.
    """
    backend.import_tensorflow()
    for name, setting in settings(backend):
        setting()
        assert not backend.driver.cards_with("alloc"), f"{name} takes GPU memory"

    use_only_the_second_card(backend)

    assert backend.card_that_runs(matmul, mode="function") == backend.cards[1]


@pytest.mark.source(sources.GPU_GUIDE, sources.issue(38516))
@pytest.mark.basis("documented")
def test_the_choice_outlasts_everyday_work(backend, tmp_path):
    """After set_visible_devices and set_memory_growth, neither other settings nor Keras, datasets,
    checkpoints or a strategy take memory on the hidden GPU, or most of the visible one's.
    """
    use_only_the_second_card(backend)
    hidden, visible = (backend.driver.gauge(card, "device") for card in backend.cards)

    for name, step in work(backend, tmp_path):
        step()
        assert not hidden(), f"{name} takes memory on the hidden GPU"
        assert visible() < backend.cards[1].memory / 2, f"{name} takes {visible() // MIB} MiB"

    assert backend.card_that_runs(matmul, mode="function") == backend.cards[1]
