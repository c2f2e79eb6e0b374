"""Settings that come after the runtime has started."""

import pytest

from tfmatrix.api import matmul, sources

pytestmark = pytest.mark.source(sources.GPU_GUIDE, sources.issue(25138))
TOO_LATE = "cannot be modified after being initialized"

STARTERS = {
    "op": lambda tf: tf.constant([1.0]),
    "logical-list": lambda tf: tf.config.experimental.list_logical_devices(),
    "strategy": lambda tf: tf.distribute.MirroredStrategy(["/CPU:0"]).reduce("SUM", 1.0, None),
}


def split_cpu(tf):
    experimental = tf.config.experimental
    (cpu,) = experimental.list_physical_devices("CPU")
    halves = [experimental.VirtualDeviceConfiguration()] * 2
    experimental.set_virtual_device_configuration(cpu, halves)


@pytest.mark.parametrize("starter", STARTERS)
@pytest.mark.source(sources.issue(1507, "huggingface/transformers"))
def test_logical_devices_cannot_change_once_the_runtime_has_started(backend, tf, starter):
    """After anything that creates devices, splitting one raises RuntimeError."""
    STARTERS[starter](tf)

    with backend.raises(RuntimeError, f"Virtual devices {TOO_LATE}"):
        split_cpu(tf)


@pytest.mark.needs(cards=2)
def test_visibility_cannot_change_after_an_op(backend, tf, eager_or_function):
    """A late set_visible_devices raises RuntimeError, and the devices stay as they were."""
    backend.run(matmul, mode=eager_or_function)

    with backend.raises(RuntimeError, f"Visible devices {TOO_LATE}"):
        second = backend.physical_devices()[1]
        tf.config.experimental.set_visible_devices(second, backend.device_type)
    assert backend.lineup(eager_or_function) == backend.cards


@pytest.mark.needs(cards=1)
@pytest.mark.source(sources.issue(171, "hunglc007/tensorflow-yolov4-tflite"))
def test_growth_cannot_change_after_an_op(backend, tf, eager_or_function):
    """A late set_memory_growth raises RuntimeError."""
    backend.run(matmul, mode=eager_or_function)

    with backend.raises(RuntimeError, f"Physical devices {TOO_LATE}"):
        tf.config.experimental.set_memory_growth(backend.physical_devices()[0], True)


@pytest.mark.parametrize("pool", ["intra", "inter"])
def test_thread_pools_cannot_change_after_an_op(backend, tf, eager_or_function, pool):
    """A late change to a pool's size raises RuntimeError."""
    backend.run(matmul, mode=eager_or_function)

    with backend.raises(RuntimeError, "op parallelism cannot be modified after initialization"):
        getattr(tf.config.threading, f"set_{pool}_op_parallelism_threads")(7)


@pytest.mark.needs(cards=2)
def test_the_same_setting_can_be_repeated(backend, tf, eager_or_function):
    """Running a notebook's first cell again is no error, as long as it changes nothing."""
    second = backend.physical_devices()[1]
    for _ in range(2):
        tf.config.experimental.set_visible_devices(second, backend.device_type)
        tf.config.experimental.set_memory_growth(second, True)

        assert backend.lineup(eager_or_function) == backend.cards[1:]


@pytest.mark.needs(cards=2, or_host=True)
@pytest.mark.source(sources.api_page("tf.config.list_physical_devices"))
def test_listing_physical_devices_does_not_start_the_runtime(backend, tf, eager_or_function):
    """Devices can still be configured after they have been listed."""
    backend.physical_devices()
    split_cpu(tf)

    assert backend.run(matmul, on="/CPU:1", mode=eager_or_function, soft=False).device == "CPU:1"
