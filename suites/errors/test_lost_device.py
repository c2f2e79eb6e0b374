"""A card that is removed, or hangs, in the middle of a program."""

import pytest

from tfmatrix.api import matmul, sources

pytestmark = [
    pytest.mark.needs(cards=2, emulator=True),
    pytest.mark.source(sources.directml_issue(141), sources.plugin_issue(359)),
]
# A driver may notice only after some more work has been queued.
OPS_UNTIL_NOTICED = 200


def doubler(tf, mode):
    """A program that stays loaded, as one in training does."""

    def double(matrix):
        return tf.matmul(matrix, [[2.0]])

    if mode != "session":
        run = tf.function(double, autograph=False) if mode == "function" else double
        return lambda number: run(tf.constant([[number]])).numpy()
    with tf.Graph().as_default():
        given = tf.compat.v1.placeholder(tf.float32, [1, 1])
        product, session = double(given), tf.compat.v1.Session()
    return lambda number: session.run(product, {given: [[number]]})


@pytest.mark.parametrize("fault", ["removed", "hung"])
@pytest.mark.time_limit(20)
def test_losing_a_card_is_an_error_that_python_can_catch(backend, tf, mode, fault):
    """Work on a lost card raises. It neither returns stale numbers nor ends the interpreter."""
    double = doubler(tf, mode)
    backend.check_value(double(0.5), [[1]])
    assert backend.driver.cards_with("launch") == backend.cards[:1]
    backend.driver.inject(f"device-{fault}", backend.cards[0])

    with pytest.raises(tf.errors.OpError) as raised:
        for number in range(1, OPS_UNTIL_NOTICED):
            # The stale numbers themselves differ from run to run, so they are not shown.
            if double(float(number)).item() != 2 * number:
                pytest.fail("an op returned numbers that the card never computed")
    backend.observe("error", type(raised.value).__name__)


def test_losing_a_hidden_card_does_no_harm(backend, mode):
    """A card that the variable hides may fail without the program noticing."""
    backend.set_visibility("1")
    backend.run(matmul, mode=mode)
    backend.driver.inject("device-removed", backend.cards[0])

    assert backend.card_that_runs(matmul, mode=mode) == backend.cards[1]
