"""tf.device, alone and nested."""

import pytest

from tfmatrix.api import HOST, Op, add, matmul, sources

pytestmark = [
    pytest.mark.needs(cards=2, or_host=True),
    pytest.mark.source(sources.GPU_GUIDE, sources.api_page("tf.device")),
]


@pytest.mark.parametrize(
    "index", [0, 1, pytest.param(2, marks=pytest.mark.needs(cards=3))], ids="card{}".format
)
@pytest.mark.source(sources.DIRECTML_FAQ)
def test_a_scope_picks_the_card(backend, mode, index):
    """Under the scope of device n, the nth card does the work."""
    run = backend.run(matmul, on=backend.device(index), mode=mode)

    assert run.device == backend.placed_as(index)
    assert run.card == backend.cards[index]


def test_a_cpu_scope_keeps_work_off_the_cards(backend, mode):
    """Under a CPU scope no card works, although one could."""
    run = backend.run(matmul, on="/CPU:0", mode=mode, soft=False)

    assert run.device == "CPU:0"
    assert run.card == HOST


def test_the_inner_scope_wins(backend, mode):
    """Of two nested scopes, the inner one places the op."""
    scopes = [backend.device(0), backend.device(1)]

    assert backend.card_that_runs(matmul, on=scopes, mode=mode) == backend.cards[1]


def test_an_inner_cpu_scope_leaves_the_card(backend, mode):
    """A CPU scope inside a card's puts the op on the CPU."""
    assert backend.card_that_runs(matmul, on=[backend.device(1), "/CPU:0"], mode=mode) == HOST


def test_a_scope_without_a_device_keeps_the_outer_one(backend, mode):
    """A scope that names only the job is merged with the scope around it."""
    scopes = [backend.device(1), "/job:localhost"]

    assert backend.card_that_runs(matmul, on=scopes, mode=mode) == backend.cards[1]


def test_a_scope_of_none_restores_the_default(backend, mode):
    """tf.device(None) sets aside the scopes around it."""
    assert backend.card_that_runs(matmul, on=["/CPU:0", None], mode=mode) == backend.cards[0]


def test_leaving_a_scope_restores_the_outer_one(backend, mode):
    """After an inner scope ends, ops go where the outer one says."""

    def sum_then_product(tf, left, right, again):
        with tf.device("/CPU:0"):
            doubled = add.build(tf, left, again)
        return tf.matmul(doubled, right)

    op = Op("MatMul", sum_then_product, (*matmul.inputs, matmul.inputs[0]), [[44, 56], [98, 128]])
    run = backend.run(op, on=backend.device(1), mode=mode)

    assert run.placed["AddV2"] == ["CPU:0"]
    assert run.card == backend.cards[1]


def test_a_scope_around_a_call_places_the_functions_body(backend, tf):
    """A tf.function with no scope of its own runs where it is called."""
    with tf.device(backend.device(1)):
        card = backend.card_that_runs(matmul, mode="function")

    assert card == backend.cards[1]


@pytest.mark.needs(or_host=False, emulator=True)
def test_one_function_follows_each_callers_scope(backend, tf):
    """A tf.function that has run on one card runs on another when it is called there."""
    product = tf.function(tf.matmul, autograph=False)
    worked = []
    for index in (1, 0):
        since = len(backend.driver.events())
        with tf.device(backend.device(index)):
            value = product(*(tf.constant(each, tf.float32) for each in matmul.inputs))
        backend.check_value(value, matmul.expected)
        worked += backend.driver.cards_with("launch", since)

    assert worked == backend.cards[::-1]


@pytest.mark.needs(cards=1)
def test_float64_runs_where_there_is_a_kernel_for_it(backend, mode):
    """A float64 product runs on the card, unless the backend documents that it has no doubles."""
    run = backend.run(matmul.of("float64"), on=backend.device(0), mode=mode)

    assert run.card == (backend.cards[0] if backend.answer("card") == "card" else HOST)
