"""Out of memory. The allocator retries for ten seconds first."""

import numpy
import pytest

from tfmatrix.api import MIB, Op, matmul, sources

pytestmark = pytest.mark.source(sources.api_page("tf.errors.ResourceExhaustedError"))
# Their product has 2**38 elements: a TiB, from two inputs of 2 MiB.
SIDE = 1 << 19
outer_product = Op("MatMul", matmul.build, (numpy.ones((SIDE, 1)), numpy.ones((1, SIDE))))
pebibyte = Op("Fill", lambda tf, shape: tf.fill(shape, 1.0), ([1 << 24, 1 << 24],), dtype="int64")


@pytest.mark.needs(cards=1)
@pytest.mark.waits
@pytest.mark.source(sources.directml_issue(34), sources.directml_issue(37))
def test_a_result_too_large_for_the_card_is_an_error(backend, tf, mode):
    """The error names the tensor's shape and the device, and the card still works after it."""
    with backend.raises(
        tf.errors.ResourceExhaustedError,
        f"OOM when allocating tensor with shape[{SIDE},{SIDE}]",
        backend.placed_as(0),
    ):
        backend.run(outer_product, on=backend.device(0), mode=mode)

    assert backend.card_that_runs(matmul, mode=mode) == backend.cards[0]


@pytest.mark.waits
def test_a_result_too_large_for_the_host_is_an_error(backend, tf, mode):
    """A tensor of a PiB raises an error that names its shape and the CPU."""
    with backend.raises(tf.errors.ResourceExhaustedError, "OOM when allocating", "CPU:0"):
        backend.run(pebibyte, mode=mode)


@pytest.mark.needs(cards=1)
@pytest.mark.waits
@pytest.mark.source(sources.GPU_GUIDE, sources.issue(294, "microsoft/tensorflow-directml"))
def test_a_copy_past_a_devices_limit_is_an_error(backend, tf):
    """A tensor that does not fit in a logical device raises, and the interpreter lives."""
    limit = [tf.config.experimental.VirtualDeviceConfiguration(memory_limit=16)]
    tf.config.experimental.set_virtual_device_configuration(backend.physical_devices()[0], limit)
    with tf.device("/CPU:0"):
        large = tf.zeros([32 * MIB // 4])

    errors = (tf.errors.ResourceExhaustedError, tf.errors.InternalError)
    with backend.raises(errors, backend.placed_as(0)), tf.device(backend.device(0)):
        tf.identity(large)


@pytest.mark.needs(cards=1, emulator=True)
@pytest.mark.waits
@pytest.mark.time_limit(90)
def test_a_card_that_another_process_has_filled_is_an_error(backend, tf, mode):
    """When the driver grants no memory at all, an op raises an error that names the device."""
    backend.logical_devices()
    backend.driver.inject("out-of-memory")

    errors = (tf.errors.ResourceExhaustedError, tf.errors.InternalError)
    with backend.raises(errors, backend.placed_as(0)):
        backend.run(matmul, on=backend.device(0), mode=mode)
