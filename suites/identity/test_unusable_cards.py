"""Cards that a build must pass over, and what becomes of the others."""

import pytest

from tfmatrix.api import HOST, matmul, sources

MINIMUM_CAPABILITY = "https://www.tensorflow.org/install/pip#hardware_requirements"


def on(machine):
    return pytest.param(machine, marks=pytest.mark.machine(machine))


def usable(backend):
    return [card for card in backend.cards if card.name == "NVIDIA Tesla T4"]


@pytest.mark.needs(feature="cuda")
@pytest.mark.parametrize("machine", [on("old-card-first"), on("old-card-last")])
@pytest.mark.source(MINIMUM_CAPABILITY)
def test_a_card_of_too_low_a_capability_is_passed_over(backend, mode, machine):
    """Beside a card below the minimum capability, the good card is the one device."""
    lineup = backend.lineup(mode)

    assert len(backend.physical_devices()) == 1
    assert lineup == usable(backend)


@pytest.mark.needs(feature="cuda")
@pytest.mark.parametrize("machine", [on("small-card-first"), on("small-card-last")])
def test_a_card_of_few_multiprocessors_is_passed_over(backend, mode, machine):
    """No work goes to a card that the build has said it ignores."""
    assert backend.lineup(mode) == usable(backend)


@pytest.mark.needs(feature="cuda")
@pytest.mark.parametrize(
    "why",
    [
        pytest.param("minimum required Cuda capability", id="old", marks=on("old-card-last").marks),
        pytest.param("with core count: 4", id="small", marks=on("small-card-last").marks),
    ],
)
def test_the_log_says_why_a_card_was_passed_over(backend, why):
    """The log names an ignored card, and what it falls short of."""
    assert len(backend.physical_devices()) == 1

    (line,) = set(backend.log_lines(r"Ignoring visible gpu device.*"))
    assert backend.cards[1].name in line
    assert why in line


@pytest.mark.needs(feature="cuda")
@pytest.mark.machine("small-card-first")
def test_the_minimum_of_multiprocessors_can_be_lowered(backend, mode, monkeypatch):
    """TF_MIN_GPU_MULTIPROCESSOR_COUNT lets a small card in, as the log promises."""
    monkeypatch.setenv("TF_MIN_GPU_MULTIPROCESSOR_COUNT", "4")

    assert backend.lineup(mode) == backend.cards


@pytest.mark.needs(feature="cuda", cards=1)
@pytest.mark.about_having_none
def test_the_minimum_of_multiprocessors_can_shut_out_every_card(backend, mode, monkeypatch):
    """With a minimum that no card meets, work runs on the CPU and the log says why."""
    monkeypatch.setenv("TF_MIN_GPU_MULTIPROCESSOR_COUNT", "999")

    assert backend.card_that_runs(matmul, mode=mode) == HOST
    assert f"with core count: {backend.cards[0].multiprocessors}" in backend.log()


@pytest.mark.needs(feature="cuda")
@pytest.mark.machine("faq")
@pytest.mark.source(sources.NO_GPU_FOUND)
def test_another_vendors_card_is_no_cuda_device(backend, mode):
    """Beside an AMD card, the CUDA build uses the NVIDIA card alone."""
    assert backend.lineup(mode) == backend.cards[:1]


@pytest.mark.needs(or_host=True)
@pytest.mark.machine("amd-only")
@pytest.mark.about_having_none
@pytest.mark.source(sources.NO_GPU_FOUND, sources.DIRECTML_FAQ)
def test_an_amd_card_is_used_through_directml_alone(backend, mode):
    """With only an AMD card, DirectML runs on it, and other builds run on the CPU."""
    expected = backend.cards[0] if backend.has("directml") else HOST

    assert backend.card_that_runs(matmul, mode=mode) == expected


@pytest.mark.needs(feature="directml")
@pytest.mark.parametrize("machine", [on("software-adapter-last"), on("broken-adapter-first")])
def test_an_adapter_that_cannot_compute_is_passed_over(backend, mode, machine):
    """Neither a software adapter nor one that makes no device hides or replaces the good card."""
    assert backend.lineup(mode) == usable(backend)


@pytest.mark.needs(feature="directml")
@pytest.mark.machine("software-adapter-only")
@pytest.mark.about_having_none
@pytest.mark.source(sources.plugin_issue(320))
def test_a_software_adapter_is_no_device(backend, mode):
    """With only a software adapter, work runs on the CPU and the log says that none was found."""
    assert backend.card_that_runs(matmul, mode=mode) == HOST
    assert "found 0 compatible adapters" in backend.log()
