"""One card split into logical devices."""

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


def test_one_card_can_be_two_devices(backend, eager_or_function):
    """Both logical devices of a split card do their work on that card."""
    split(backend, 0, 128, 256)

    assert backend.lineup(eager_or_function) == backend.cards * 2


@pytest.mark.needs(cards=2)
def test_splitting_one_card_keeps_the_other(backend, eager_or_function):
    """The devices of a split card come in its place, and the next card follows them."""
    first, second = backend.cards
    split(backend, 0, 128, 128)

    assert backend.lineup(eager_or_function) == [first, first, second]


@pytest.mark.needs(cards=2)
def test_the_one_visible_card_can_be_split(backend, eager_or_function, tf):
    """With only the second card chosen, both logical devices are on it."""
    tf.config.experimental.set_visible_devices(backend.physical_devices()[1], backend.device_type)
    split(backend, 1, 128, 128)

    assert backend.lineup(eager_or_function) == backend.cards[1:] * 2


@pytest.mark.needs(gauge=True)
@pytest.mark.waits
def test_a_limit_is_all_that_is_taken(backend, tf, eager_or_function):
    """A logical device of 128 MiB takes no more than that from its card, whatever is asked."""
    taken = backend.driver.gauge(backend.cards[0])
    split(backend, 0, 128)

    assert backend.card_that_runs(matmul, mode=eager_or_function) == backend.cards[0]
    with suppress(tf.errors.ResourceExhaustedError), tf.device(backend.device(0)):
        tf.fill([512 * MIB // 4], 0.0)

    # A real card also holds the kernels and the libraries' workspaces.
    most = 128 if backend.driver.traced else 384
    assert backend.observe("memory", taken() // MIB) <= most, "more than the limit was taken"


def test_a_split_card_refuses_growth(backend, tf):
    """Growth and fixed limits exclude each other, and the error says so."""
    split(backend, 0, 128)

    with backend.raises(ValueError, "memory growth", "virtual devices"):
        tf.config.experimental.set_memory_growth(backend.physical_devices()[0], True)


@pytest.mark.needs(cards=2)
@pytest.mark.source(sources.issue(99, "qurator-spk/eynollah"))
def test_growth_on_one_card_of_two_is_refused(backend, tf, eager_or_function):
    """Growth must be the same on every card, and the first op says so."""
    tf.config.experimental.set_memory_growth(backend.physical_devices()[0], True)

    with backend.raises(ValueError, "Memory growth cannot differ between"):
        backend.run(matmul, mode=eager_or_function)


@pytest.mark.needs(cards=0)
def test_the_cpu_refuses_growth(backend, tf):
    """Memory growth is a setting of cards alone."""
    (cpu,) = tf.config.experimental.list_physical_devices("CPU")

    with backend.raises(ValueError, "Cannot set memory growth on non-GPU"):
        tf.config.experimental.set_memory_growth(cpu, True)
