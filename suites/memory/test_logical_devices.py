"""Splitting one GPU into logical devices with tf.config.set_logical_device_configuration."""

from contextlib import suppress

import pytest

from tfmatrix.api import MIB, matmul, sources

pytestmark = [
    pytest.mark.needs(cards=1),
    pytest.mark.source(
        sources.GPU_GUIDE, sources.api_page("tf.config.set_logical_device_configuration")
    ),
]


def split(backend, index, *limits_mib):
    experimental = backend.tf.config.experimental
    parts = [experimental.VirtualDeviceConfiguration(memory_limit=each) for each in limits_mib]
    experimental.set_virtual_device_configuration(backend.physical_devices()[index], parts)


def check_the_limit_holds(backend, taken):
    """Asks the first logical GPU, whose limit is 128 MiB, for 512 MiB."""
    tf = backend.tf
    with suppress(tf.errors.ResourceExhaustedError), tf.device(backend.device(0)):
        tf.fill([512 * MIB // 4], 0.0)

    # On a real GPU, the reading includes loaded kernels and library workspaces.
    most = 128 if backend.driver.traced else 384
    allocated = backend.observe("memory", taken() // MIB)
    backend.observe("held the whole tensor", allocated >= 512)
    assert allocated <= most, "more GPU memory was allocated than memory_limit allows"


@pytest.mark.needs(feature="virtual-devices")
@pytest.mark.basis("documented")
def test_one_card_can_be_two_devices(backend, eager_or_function):
    """set_logical_device_configuration with two entries creates two logical GPUs, and both run
    their ops on the configured GPU.
    """
    split(backend, 0, 128, 256)

    assert backend.lineup(eager_or_function) == backend.cards * 2


@pytest.mark.needs(feature="virtual-devices")
@pytest.mark.needs(cards=2)
@pytest.mark.basis("documented")
def test_splitting_one_card_keeps_the_other(backend, eager_or_function):
    """When set_logical_device_configuration splits the first of two GPUs, it becomes GPU:0 and
    GPU:1, and the second GPU becomes GPU:2.
    """
    first, second = backend.cards
    split(backend, 0, 128, 128)

    assert backend.lineup(eager_or_function) == [first, first, second]


@pytest.mark.needs(feature="virtual-devices")
@pytest.mark.needs(cards=2)
@pytest.mark.basis("documented")
def test_the_one_visible_card_can_be_split(backend, eager_or_function, tf):
    """When set_visible_devices leaves only the second GPU, set_logical_device_configuration can
    split that GPU in two.
    """
    tf.config.experimental.set_visible_devices(backend.physical_devices()[1], backend.device_type)
    split(backend, 1, 128, 128)
    backend.observe("step", "creating the logical devices")

    assert backend.lineup(eager_or_function) == backend.cards[1:] * 2


@pytest.mark.needs(feature="virtual-devices")
@pytest.mark.needs(gauge=True)
@pytest.mark.waits
@pytest.mark.source(sources.api_page("tf.config.LogicalDeviceConfiguration"))
@pytest.mark.basis("documented")
def test_a_limit_is_all_that_is_taken(backend, tf, eager_or_function):
    """A logical GPU with a memory_limit of 128 MiB allocates no more than that, even when an op
    asks for 512 MiB.
    """
    taken = backend.driver.gauge(backend.cards[0])
    split(backend, 0, 128)

    assert backend.card_that_runs(matmul, mode=eager_or_function) == backend.cards[0]
    check_the_limit_holds(backend, taken)


@pytest.mark.needs(feature="virtual-devices", cards=2)
@pytest.mark.needs(emulator=True)
@pytest.mark.parametrize("how", ["function", "variable"])
@pytest.mark.parametrize("index", [0, 1], ids="card{}".format)
@pytest.mark.source(sources.issue(85026))
@pytest.mark.basis("documented")
@pytest.mark.thorough
@pytest.mark.waits
def test_a_limit_holds_on_the_one_visible_card(backend, index, how):
    """A memory_limit holds when set_visible_devices or the variable hides the other GPU."""
    taken = backend.driver.gauge(backend.cards[index])
    if how == "variable":
        backend.set_visibility(str(index))
    else:
        shown = backend.physical_devices()[index]
        backend.tf.config.experimental.set_visible_devices(shown, backend.device_type)
    split(backend, index if how == "function" else 0, 128)
    backend.observe("step", "creating the logical devices")

    assert backend.card_that_runs(matmul) == backend.cards[index]
    check_the_limit_holds(backend, taken)


@pytest.mark.needs(feature="virtual-devices")
@pytest.mark.source(sources.api_page("tf.config.experimental.set_memory_growth"))
@pytest.mark.basis("documented")
def test_a_split_card_refuses_growth(backend, tf):
    """set_memory_growth raises ValueError for a GPU that has a logical device configuration."""
    split(backend, 0, 128)

    with backend.raises(ValueError, "growth"):
        tf.config.experimental.set_memory_growth(backend.physical_devices()[0], True)


@pytest.mark.needs(cards=2)
@pytest.mark.source(sources.issue(99, "qurator-spk/eynollah"))
@pytest.mark.basis("advice")
def test_growth_on_one_card_of_two_is_refused(backend, tf, eager_or_function):
    """When set_memory_growth is on for only one of two GPUs, the first op raises a ValueError that
    says that memory growth cannot differ.
    """
    tf.config.experimental.set_memory_growth(backend.physical_devices()[0], True)

    with backend.raises(ValueError, "Memory growth cannot differ between"):
        backend.run(matmul, mode=eager_or_function)


@pytest.mark.needs(cards=0)
@pytest.mark.basis("advice")
def test_the_cpu_refuses_growth(backend, tf):
    """set_memory_growth raises ValueError for the CPU."""
    (cpu,) = tf.config.experimental.list_physical_devices("CPU")

    with backend.raises(ValueError, "Cannot set memory growth on non-GPU"):
        tf.config.experimental.set_memory_growth(cpu, True)
