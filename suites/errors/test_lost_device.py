"""A card that is removed, or hangs, in the middle of a program."""

import pytest

from tfmatrix.api import matmul, sources

pytestmark = [
    pytest.mark.needs(cards=2, emulator=True),
    pytest.mark.source(sources.directml_issue(141), sources.plugin_issue(359)),
]
# A driver may notice only after some more work has been queued.
OPS_UNTIL_NOTICED = 200


@pytest.mark.parametrize("fault", ["removed", "hung"])
@pytest.mark.time_limit(20)
def test_losing_a_card_is_an_error_that_python_can_catch(backend, tf, fault):
    """Work on a lost card raises. It neither returns stale numbers nor ends the interpreter."""
    assert backend.card_that_runs(matmul) == backend.cards[0]
    backend.driver.inject(f"device-{fault}", backend.cards[0])

    with pytest.raises(tf.errors.OpError) as raised:
        for number in range(1, OPS_UNTIL_NOTICED):
            product = tf.matmul(tf.constant([[float(number)]]), tf.constant([[2.0]]))
            backend.check_value(product.numpy(), [[2 * number]])
    backend.observe("error", type(raised.value).__name__)


def test_losing_a_hidden_card_does_no_harm(backend, mode):
    """A card that the variable hides may fail without the program noticing."""
    backend.set_visibility("1")
    backend.run(matmul, mode=mode)
    backend.driver.inject("device-removed", backend.cards[0])

    assert backend.card_that_runs(matmul, mode=mode) == backend.cards[1]
