"""Tensors that move between the host and the cards."""

import numpy
import pytest

from tfmatrix.api import Op, add, matmul, short_name, sources

pytestmark = [pytest.mark.needs(cards=2, or_host=True), pytest.mark.source(sources.GPU_GUIDE)]


def across_cards(backend):
    def build(tf, left, right, again):
        with tf.device(backend.device(0)):
            doubled = add.build(tf, left, again)
        with tf.device(backend.device(1)):
            return tf.matmul(doubled, right)

    return Op("MatMul", build, (*matmul.inputs, matmul.inputs[0]), [[44, 56], [98, 128]])


def test_one_cards_result_feeds_another(backend, mode):
    """A tensor is copied between cards where an op needs it, and arrives intact."""
    run = backend.run(across_cards(backend), mode=mode)

    assert run.placed["AddV2"] == [backend.placed_as(0)]
    assert run.device == backend.placed_as(1)
    if backend.driver.traced:
        assert backend.driver.cards_with("launch") == backend.cards


@pytest.mark.needs(or_host=False)
@pytest.mark.machine("no-peer-access")
def test_cards_without_peer_access_still_exchange_tensors(backend, mode):
    """Two cards that cannot reach each other's memory each do their part."""
    backend.run(across_cards(backend), mode=mode)

    assert backend.driver.cards_with("launch") == backend.cards


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "int64"])
def test_a_tensor_survives_a_tour_of_the_cards(backend, tf, dtype):
    """A tensor that goes from the host to each card and back has the values that it began with."""
    # They need every bit of their type, so a copy through a narrower one shows.
    values = numpy.array([0, -1, 2**62 + 1] if dtype == "int64" else [0, -1, 1 / 3], dtype)
    with tf.device("/CPU:0"):
        tensor = tf.constant(values)
    visited = []
    for device in (backend.device(0), backend.device(1), "/CPU:0"):
        with tf.device(device):
            tensor = tf.identity(tensor)
        visited.append(short_name(tensor.backing_device))

    assert tensor.numpy().tolist() == values.tolist()
    assert backend.observe("placed", visited) == [*map(backend.placed_as, (0, 1)), "CPU:0"]


@pytest.mark.needs(or_host=False, emulator=True)
def test_a_copy_reaches_the_card_that_was_named(backend, tf):
    """A tensor that is made under the second device's scope is written to the second card alone."""
    with tf.device(backend.device(1)):
        tf.identity(tf.constant([1.0] * 1000)).numpy()

    copies = [event for event in backend.driver.events() if event.event == "copy"]
    assert {event.target for event in copies if event.bytes == 4000} - {None} == {1}
