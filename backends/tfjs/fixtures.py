"""The `browser` fixture, for the rules that a row of TensorFlow.js runs."""

from __future__ import annotations

from functools import lru_cache
from typing import Iterator

import pytest

from tfmatrix.api import Backend
from tfmatrix.harness.common.job import Job
from tfmatrix.harness.common.run_context import Driver

from .browser import Browser


@pytest.fixture
def browser(_running_job: tuple[Job, Backend]) -> Iterator[Browser]:
    """A Chromium with the GPU that the rule asked for, or else with neither WebGL nor WebGPU."""
    started = _browser_of_this_process(_running_job[0].route.driver)
    yield started
    started.close_pages()


@lru_cache(maxsize=None)
def _browser_of_this_process(driver: Driver) -> Browser:
    # Chromium ends when this process does, since the pipe that controls it then closes.
    return Browser(driver).__enter__()
