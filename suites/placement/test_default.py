"""Where an op goes when nobody says."""

import pytest

from tfmatrix.api import matmul, sources


@pytest.mark.needs(cards=2, or_host=True)
@pytest.mark.source(sources.GPU_GUIDE, sources.DIRECTML_FAQ)
def test_an_op_goes_to_the_first_card(backend, mode):
    """With no device scope, an op that has an accelerator kernel runs on the first card."""
    run = backend.run(matmul, mode=mode, soft=None)

    assert run.device == backend.placed_as(0)
    assert run.card == backend.cards[0]
