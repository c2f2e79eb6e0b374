"""What a user is told when strict placement cannot be obeyed."""

import pytest

from tfmatrix.api import Op, matmul, poisson, sources

pytestmark = pytest.mark.source(sources.GPU_GUIDE, sources.DIRECTML_FAQ)
NO_KERNEL = [pytest.param(poisson, id="kernel"), pytest.param(matmul.of("int32"), id="dtype")]


@pytest.mark.needs(cards=1)
@pytest.mark.parametrize("op", NO_KERNEL)
def test_a_missing_kernel_is_named_with_its_device(backend, tf, mode, op):
    """The error names the op and the device, and says that the kernel is what is missing."""
    cause = {
        "eager": "Supported device types [CPU]",
        "graph": f"no supported kernel for {backend.device_type} devices is available",
    }["eager" if mode == "eager" else "graph"]

    with backend.raises(tf.errors.InvalidArgumentError, op.type, backend.placed_as(0), cause):
        backend.run(op, on=backend.device(0), mode=mode, soft=False)


@pytest.mark.needs(cards=1)
@pytest.mark.parametrize("mode", ["function", "session"])
def test_a_missing_kernel_lists_those_that_exist(backend, tf, mode):
    """In a graph, the error lists the op's registered kernels, which show where it can run."""
    with backend.raises(tf.errors.InvalidArgumentError, "Registered kernels: ... device='CPU'"):
        backend.run(poisson, on=backend.device(0), mode=mode, soft=False)


@pytest.mark.needs(cards=1, or_host=True)
def test_a_missing_device_is_named(backend, tf, mode):
    """The error names the device that does not exist."""
    with backend.raises(tf.errors.InvalidArgumentError, f"{backend.device_type}:9"):
        backend.run(matmul, on=backend.device(9), mode=mode, soft=False)


@pytest.mark.needs(cards=2, or_host=True)
def test_a_session_lists_the_devices_that_do_exist(backend, tf):
    """The error names the op, the device that it asked for, and those that it could have."""
    with backend.raises(
        tf.errors.InvalidArgumentError,
        "Cannot assign a device for operation MatMul",
        f"explicitly assigned to /device:{backend.device_type}:2",
        f"available devices are [ ... {backend.placed_as(1)} ... ]",
    ):
        backend.run(matmul, on=backend.device(2), mode="session", soft=False)


@pytest.mark.needs(cards=2, or_host=True)
def test_a_hidden_card_is_a_missing_device(backend, tf, mode):
    """A card that the variable hides cannot be reached under its old index."""
    backend.set_visibility("1")

    with backend.raises(tf.errors.InvalidArgumentError, f"{backend.device_type}:1"):
        backend.run(matmul, on=backend.device(1), mode=mode, soft=False)


def test_without_a_card_the_first_device_is_missing(backend, tf, mode):
    """With no card, strict placement on device 0 is an error and never a fallback."""
    with backend.raises(tf.errors.InvalidArgumentError, f"{backend.device_type}:0"):
        backend.run(matmul, on=backend.device(0), mode=mode, soft=False)


@pytest.mark.needs(cards=1)
def test_a_missing_device_is_not_blamed_on_the_build(backend, tf):
    """Where the build has a working card, the error does not send the user off to enable CUDA."""
    with pytest.raises(tf.errors.InvalidArgumentError) as raised:
        backend.run(matmul, on=backend.device(9), mode="session", soft=False)

    assert "CUDA is not enabled" not in raised.value.message.rpartition("valid device.")[2]


@pytest.mark.needs(cards=1)
@pytest.mark.source(sources.issue(9506))
def test_an_int32_variable_on_a_card_is_refused_by_a_strict_session(backend, tf):
    """The error says that the card has no kernel for the variable."""

    def counter(tf):
        with tf.device(backend.device(0)):
            return tf.compat.v1.Variable([1], dtype=tf.int32, use_resource=False)

    op = Op("Identity", lambda tf, variable: tf.identity(variable), state=counter)
    with backend.raises(tf.errors.InvalidArgumentError, "Variable", "no supported kernel"):
        backend.run(op, mode="session", soft=False)


@pytest.mark.source(sources.plugin_issue(327), sources.plugin_issue(318), sources.issue(58866))
def test_an_op_that_no_device_can_run_is_named(backend, tf, mode):
    """An op with no kernel for any device at hand raises an error that names it and its kernels."""

    def build(tf, steps, state, weights):
        return tf.raw_ops.CudnnRNN(input=steps, input_h=state, input_c=state, params=weights)[0]

    op = Op("CudnnRNN", build, ([[[1]]], [[[0]]], [0] * 16))
    errors = (tf.errors.NotFoundError, tf.errors.InvalidArgumentError)
    with backend.raises(errors, "CudnnRNN", "kernels"):
        backend.run(op, mode=mode)
