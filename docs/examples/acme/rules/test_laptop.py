"""A laptop with an integrated adapter and a discrete one."""

import pytest

from tfmatrix.api import matmul

pytestmark = [pytest.mark.needs(feature="hybrid-graphics"), pytest.mark.machine("acme-laptop")]


def test_the_discrete_card_is_the_default(backend, mode):
    """With no scope, the discrete card does the work, though the integrated one is found first."""
    assert backend.card_that_runs(matmul, mode=mode).name == "Acme 9000"


def test_the_integrated_card_can_be_chosen(backend):
    """The visibility variable can leave the integrated card alone in sight."""
    backend.set_visibility("1")

    assert [card.name for card in backend.lineup()] == ["Acme Integrated"]
