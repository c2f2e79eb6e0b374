"""tf.config.set_visible_devices."""

import pytest

from tfmatrix.api import HOST, matmul, sources

pytestmark = [
    pytest.mark.needs(cards=3),
    pytest.mark.source(sources.api_page("tf.config.set_visible_devices"), sources.GPU_GUIDE),
]


def show(backend, *indices):
    physical = backend.physical_devices()
    chosen = [physical[index] for index in indices]
    backend.tf.config.experimental.set_visible_devices(chosen, backend.device_type)


@pytest.mark.parametrize("index", [0, 2], ids="card{}".format)
def test_the_chosen_card_becomes_device_zero(backend, eager_or_function, index):
    """With one physical device chosen, it is the only logical device."""
    show(backend, index)

    assert backend.lineup(eager_or_function) == [backend.cards[index]]


def test_a_session_without_a_config_follows_the_choice(backend, tf):
    """A Session that is given no config has the chosen card alone."""
    show(backend, 2)

    with tf.compat.v1.Session(graph=tf.Graph()) as session:
        kinds = [device.device_type for device in session.list_devices()]
        given = tf.compat.v1.placeholder(tf.float32, [1, 1])
        backend.check_value(session.run(tf.matmul(given, given), {given: [[3]]}), [[9]])

    assert kinds.count(backend.device_type) == 1
    if backend.driver.traced:
        assert backend.driver.cards_with("launch") == [backend.cards[2]]
    else:
        assert backend.cards_in_log() == {0: backend.cards[2]}


def test_the_physical_list_keeps_every_card(backend):
    """Choosing devices changes the logical list, not the physical one."""
    show(backend, 2)

    assert len(backend.logical_devices()) == 1
    assert len(backend.physical_devices()) == 3


def test_the_order_that_is_reported_is_the_order_that_is_applied(backend, eager_or_function, tf):
    """Device n is the nth of get_visible_devices."""
    show(backend, 2, 0)
    physical = backend.physical_devices()
    reported = tf.config.experimental.get_visible_devices(backend.device_type)

    assert backend.lineup(eager_or_function) == [
        backend.cards[physical.index(device)] for device in reported
    ]


def test_the_choice_counts_among_the_cards_that_the_variable_leaves(backend, eager_or_function):
    """set_visible_devices is applied after the visibility variable."""
    backend.set_visibility("2,1")
    show(backend, 1)

    assert backend.lineup(eager_or_function) == [backend.cards[1]]


@pytest.mark.needs(cards=2, or_host=True)
def test_choosing_no_card_keeps_work_on_the_cpu(backend, eager_or_function):
    """An empty list hides every card."""
    show(backend)

    assert backend.card_that_runs(matmul, mode=eager_or_function) == HOST
    assert backend.logical_devices() == []


@pytest.mark.needs(emulator=True)
def test_a_card_that_is_not_chosen_is_never_touched(backend):
    """No memory is taken on the other cards."""
    show(backend, 1)
    backend.run(matmul)

    assert backend.driver.cards_with("alloc") == [backend.cards[1]]
