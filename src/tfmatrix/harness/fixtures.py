"""The fixtures of a rule, besides `backend`, which each rule's own process provides."""

from __future__ import annotations

from typing import Any

import pytest

from tfmatrix.harness.modes import MODES


@pytest.fixture
def tf(backend: Any) -> Any:
    """TensorFlow in eager mode, imported on first use."""
    return backend.tf


@pytest.fixture(params=MODES)
def mode(request: pytest.FixtureRequest) -> Any:
    """Makes a case each for eager mode, a tf.function and a Session."""
    return request.param


@pytest.fixture(params=MODES[:2])
def eager_or_function(request: pytest.FixtureRequest) -> Any:
    """For what tf.config sets, which a Session with a config of its own does not read."""
    return request.param
