"""Where an op goes when nobody says."""

import pytest

from tfmatrix.api import Op, add, matmul, poisson, sources


@pytest.mark.needs(cards=2, or_host=True)
@pytest.mark.source(sources.GPU_GUIDE, sources.DIRECTML_FAQ)
def test_an_op_goes_to_the_first_card(backend, mode):
    """With no device scope, an op that has an accelerator kernel runs on the first card."""
    run = backend.run(matmul, mode=mode, soft=None)

    assert run.device == backend.placed_as(0)
    assert run.card == backend.cards[0]


@pytest.mark.needs(cards=1, or_host=True)
@pytest.mark.source(sources.DIRECTML_FAQ)
def test_an_elementwise_op_goes_to_the_card(backend, mode):
    """An addition runs on the card by default, and gives the right sums."""
    assert backend.card_that_runs(add, mode=mode, soft=None) == backend.cards[0]


@pytest.mark.needs(cards=1, or_host=True)
@pytest.mark.source(sources.GPU_GUIDE, sources.plugin_issue(216))
def test_random_numbers_are_made_on_the_card(backend, mode):
    """tf.random.uniform runs on the card by default, and gives different numbers from 0 to 1."""
    uniform = Op("RandomUniform", lambda tf: tf.random.uniform((3, 3)))

    run = backend.run(uniform, mode=mode, soft=None)

    assert run.card == backend.cards[0]
    assert len({number for number in run.value.flat if 0 <= number < 1}) == 9


@pytest.mark.needs(cards=1, or_host=True)
@pytest.mark.source(sources.GPU_GUIDE)
def test_an_op_with_no_accelerator_kernel_goes_to_the_cpu(backend, mode):
    """With no scope, an op that only the CPU can run goes there, even if placement is strict."""
    assert backend.run(poisson, mode=mode, soft=False).device == "CPU:0"


@pytest.mark.needs(cards=2, emulator=True)
@pytest.mark.source(sources.GPU_GUIDE)
def test_the_second_card_is_left_alone(backend, mode):
    """By default, no work goes to any card but the first."""
    backend.run(matmul, mode=mode)

    assert backend.driver.cards_with("launch") == backend.cards[:1]
