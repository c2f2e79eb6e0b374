"""GPUs that a build must ignore, and what happens to the other GPUs of the machine."""

import pytest

from tfmatrix.api import HOST, matmul, sources

HARDWARE_REQUIREMENTS = "https://www.tensorflow.org/install/pip#hardware_requirements"


def on(machine):
    return pytest.param(machine, marks=pytest.mark.machine(machine))


def usable(backend):
    return [card for card in backend.cards if card.name == "NVIDIA Tesla T4"]


def listed_names(backend):
    details = map(backend.tf.config.experimental.get_device_details, backend.physical_devices())
    return backend.observe("listed", [each["device_name"] for each in details])


@pytest.mark.needs(feature="cuda")
@pytest.mark.parametrize("machine", [on("old-card-first"), on("old-card-last")])
@pytest.mark.source(sources.api_page("tf.config.get_visible_devices"), HARDWARE_REQUIREMENTS)
@pytest.mark.basis("documented")
def test_a_card_of_too_low_a_capability_is_passed_over(backend, mode, machine):
    """When one of two GPUs is below the minimum compute capability, the other is the only physical
    GPU and becomes GPU:0.
    """
    assert listed_names(backend) == [card.name for card in usable(backend)]
    assert backend.lineup(mode) == usable(backend)


@pytest.mark.needs(feature="cuda")
@pytest.mark.parametrize("machine", [on("small-card-first"), on("small-card-last")])
@pytest.mark.source(sources.api_page("tf.config.set_visible_devices"))
@pytest.mark.basis("documented")
def test_a_card_of_few_multiprocessors_is_passed_over(backend, mode, machine):
    """When one of two GPUs has few multiprocessors, ops run only on the GPUs that
    list_physical_devices reports, and the larger GPU is one of them.
    """
    listed = listed_names(backend)

    assert [card.name for card in backend.lineup(mode)] == listed
    assert usable(backend)[0].name in listed


@pytest.mark.needs(feature="cuda")
@pytest.mark.parametrize(
    "why",
    [
        pytest.param("minimum required Cuda capability", id="old", marks=on("old-card-last").marks),
        pytest.param("with core count: 4", id="small", marks=on("small-card-last").marks),
    ],
)
@pytest.mark.basis("advice")
def test_the_log_says_why_a_card_was_passed_over(backend, why):
    """The log names an ignored GPU, and says whether its compute capability or its multiprocessor
    count is too low.
    """
    assert len(backend.physical_devices()) == 1

    (line,) = set(backend.log_lines(r"Ignoring visible gpu device.*"))
    assert backend.cards[1].name in line
    assert why in line


@pytest.mark.needs(feature="cuda")
@pytest.mark.machine("small-card-first")
@pytest.mark.basis("advice")
def test_the_minimum_of_multiprocessors_can_be_lowered(backend, mode, monkeypatch):
    """Lowering TF_MIN_GPU_MULTIPROCESSOR_COUNT makes a GPU with few multiprocessors usable."""
    monkeypatch.setenv("TF_MIN_GPU_MULTIPROCESSOR_COUNT", "4")

    assert backend.lineup(mode) == backend.cards


@pytest.mark.needs(feature="cuda", cards=1)
@pytest.mark.about_having_none
@pytest.mark.basis("advice")
def test_the_minimum_of_multiprocessors_can_shut_out_every_card(backend, mode, monkeypatch):
    """When no GPU meets TF_MIN_GPU_MULTIPROCESSOR_COUNT, MatMul runs on the CPU and the log gives
    the GPU's multiprocessor count.
    """
    monkeypatch.setenv("TF_MIN_GPU_MULTIPROCESSOR_COUNT", "999")

    assert backend.card_that_runs(matmul, mode=mode) == HOST
    assert f"with core count: {backend.cards[0].multiprocessors}" in backend.log()


@pytest.mark.needs(feature="cuda")
@pytest.mark.machine("faq")
@pytest.mark.source(HARDWARE_REQUIREMENTS, sources.NO_GPU_FOUND)
@pytest.mark.basis("documented")
def test_another_vendors_card_is_no_cuda_device(backend, mode):
    """On a machine with an NVIDIA GPU and an AMD GPU, a CUDA build uses only the NVIDIA GPU."""
    assert backend.lineup(mode) == backend.cards[:1]


@pytest.mark.machine("amd-only")
@pytest.mark.about_having_none
@pytest.mark.source(HARDWARE_REQUIREMENTS, sources.NO_GPU_FOUND, sources.DIRECTML_FAQ)
@pytest.mark.basis("documented")
def test_an_amd_card_is_used_through_directml_alone(backend, mode):
    """On a machine with only an AMD GPU, MatMul runs on the CPU, unless the backend supports AMD
    GPUs as DirectML does.
    """
    expected = backend.cards[0] if backend.answer("host") == "card" else HOST

    assert backend.card_that_runs(matmul, mode=mode) == expected


@pytest.mark.needs(feature="directml")
@pytest.mark.parametrize("machine", [on("software-adapter-last"), on("broken-adapter-first")])
@pytest.mark.basis("advice")
def test_an_adapter_that_cannot_compute_is_passed_over(backend, mode, machine):
    """DirectML ignores a software adapter, and an adapter on which D3D12CreateDevice fails, and
    uses the working GPU.
    """
    assert backend.lineup(mode) == usable(backend)


@pytest.mark.needs(feature="directml")
@pytest.mark.parametrize("machine", [on("integrated-adapter-first"), on("integrated-adapter-only")])
@pytest.mark.source(sources.issue(41, "microsoft/tensorflow-directml"), sources.plugin_issue(320))
@pytest.mark.basis("advice")
def test_an_integrated_adapter_is_the_last_device(backend, machine):
    """DirectML uses an integrated GPU, and lists it after a discrete one if there is one."""
    assert backend.lineup() == backend.cards[::-1]


@pytest.mark.needs(feature="directml")
@pytest.mark.machine("software-adapter-only")
@pytest.mark.about_having_none
@pytest.mark.source(sources.plugin_issue(320))
@pytest.mark.basis("advice")
def test_a_software_adapter_is_no_device(backend, mode):
    """With only a software adapter, MatMul runs on the CPU and DirectML logs that it found no
    compatible adapter.
    """
    assert backend.card_that_runs(matmul, mode=mode) == HOST
    assert "found 0 compatible adapters" in backend.log()
