"""The emulated cuBLASLt, cuDNN and NCCL, called directly."""

import sys

import pytest
from support.cuda import SOURCES, Libraries, lacked

from tfmatrix.emulation.build import build_emulator

UNREACHABLE = "memory that its card can reach"
NCCL_INVALID_ARGUMENT = 4


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    folder = tmp_path_factory.mktemp("libraries")
    with Libraries("", sys.executable, folder, build_emulator(SOURCES)) as server:
        yield server


def launches(outcome):
    return [(event.card, event.lacks) for event in outcome.events("launch")]


@pytest.mark.parametrize("letter", [None, "e", "f"], ids=["default", "float16", "float32"])
def test_a_bias_is_read_in_its_own_type(libraries, letter):
    """That is the result's type unless another is set, even float32, whose number is zero."""
    outcome = libraries.run("biased_product", letter)

    assert (outcome.value, lacked(outcome)) == (16, [])


def test_a_product_whose_bias_is_null_is_not_computed(libraries):
    """An epilogue that asks for a bias is never left out."""
    assert launches(libraries.run("biased_product", None, False)) == [(0, UNREACHABLE)]


@pytest.mark.parametrize(
    ("job", "null"),
    [
        *(("normalise", name) for name in ("x", "y", "scale", "bias")),
        *(("recur", name) for name in ("x", "y", "weights")),
    ],
)
def test_a_layer_without_one_of_its_tensors_is_not_computed(libraries, job, null):
    """A null pointer does not stand for zeros."""
    assert launches(libraries.run(job, null)) == [(0, UNREACHABLE)]


@pytest.mark.parametrize(
    ("job", "null"),
    [("normalise", "running"), ("normalise", "saved"), ("recur", "first"), ("recur", "last")],
)
def test_a_layer_can_do_without_its_optional_tensors(libraries, job, null):
    """cuDNN lets statistics and states be null."""
    assert launches(libraries.run(job, null)) == [(0, "")]


@pytest.mark.parametrize("name", ["ncclReduce", "ncclBroadcast"])
@pytest.mark.parametrize("root", [-1, 2])
def test_a_root_must_be_one_of_the_ranks(libraries, name, root):
    """Any other is refused, and nothing is launched."""
    outcome = libraries.run("collective", name, root)

    assert (outcome.value["status"], launches(outcome)) == (NCCL_INVALID_ARGUMENT, [])


def test_a_collective_on_another_cards_memory_is_not_computed(libraries):
    """It fails, and each card's part is a gap."""
    outcome = libraries.run("collective", "ncclReduce", 0, 0, True)

    assert outcome.value["status"] == NCCL_INVALID_ARGUMENT
    assert launches(outcome) == [(0, UNREACHABLE), (1, UNREACHABLE)]


def test_a_reduction_keeps_tiny_numbers(libraries):
    """The root gets the sum of two subnormals, although the caller's thread flushes them."""
    assert libraries.run("collective", "ncclReduce", 1, 3).value == {"status": 0, "bits": [3, 6]}
