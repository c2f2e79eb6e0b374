"""Soft placement: where an op goes when its scope cannot be obeyed."""

import pytest

from tfmatrix.api import HOST, matmul, poisson, sources

POISSON_KERNELS = f"{sources.TENSORFLOW_CORE}/kernels/random_poisson_op.cc"

pytestmark = [
    pytest.mark.needs(cards=1, or_host=True),
    pytest.mark.source(sources.api_page("tf.config.set_soft_device_placement")),
]


@pytest.mark.source(POISSON_KERNELS)
def test_a_missing_kernel_falls_back_to_the_cpu(backend, mode):
    """With soft placement, an op that has no kernel for the card runs on the CPU."""
    run = backend.run(poisson, on=backend.device(0), mode=mode, soft=True)

    assert run.device == "CPU:0"
    assert run.value.shape == (4,)


def test_a_missing_dtype_falls_back_to_the_cpu(backend, mode):
    """With soft placement, an op whose kernels lack the dtype runs on the CPU."""
    run = backend.run(matmul.of("int32"), on=backend.device(0), mode=mode, soft=True)

    assert run.device == "CPU:0"
    assert run.card == HOST


@pytest.mark.source(sources.GPU_GUIDE)
def test_a_missing_device_falls_back_to_the_best_there_is(backend, mode):
    """With soft placement, an op for a device that does not exist runs on the first card."""
    assert backend.card_that_runs(matmul, backend.device(9), mode, soft=True) == backend.cards[0]


@pytest.mark.source(sources.issue(48559), sources.issue(29342))
def test_placement_is_soft_by_default(backend, tf, eager_or_function):
    """Outside a Session, soft placement reads as on, and acts so."""
    assert tf.config.get_soft_device_placement()

    run = backend.run(poisson, on=backend.device(0), mode=eager_or_function, soft=None)
    assert run.device == "CPU:0"


@pytest.mark.source(sources.CONFIG_PROTO, POISSON_KERNELS)
def test_a_session_is_strict_by_default(backend, tf):
    """A Session whose config does not allow soft placement refuses to move an op."""
    with backend.raises(tf.errors.InvalidArgumentError, "Cannot assign a device"):
        backend.run(poisson, on=backend.device(0), mode="session", soft=None)


@pytest.mark.source(sources.issue(48559))
def test_soft_placement_can_be_switched_off_later(backend, tf):
    """Once soft placement is off, an op that has already fallen back is refused."""
    backend.run(poisson, on=backend.device(0), soft=True)

    with backend.raises(tf.errors.InvalidArgumentError, "Could not satisfy"):
        backend.run(poisson, on=backend.device(0), soft=False)


@pytest.mark.needs(cards=2, or_host=False)
def test_strict_placement_runs_what_it_can(backend, mode):
    """Strict placement runs an op on its card, when the card has a kernel for it."""
    assert backend.card_that_runs(matmul, backend.device(1), mode, soft=False) == backend.cards[1]
