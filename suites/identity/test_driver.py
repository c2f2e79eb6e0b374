"""A driver that is missing, too old or broken."""

import re

import pytest

from tfmatrix.api import HOST, matmul, sources


@pytest.mark.source(sources.issue(63362), sources.issue(142, "MicrosoftDocs/windows-ai-docs"))
def test_without_a_driver_only_the_cpu_is_listed(backend, tf):
    """With no driver the build imports, and lists no accelerator."""
    assert backend.physical_devices() == []
    assert backend.logical_devices() == []
    assert not tf.test.is_gpu_available()


@pytest.mark.source(sources.NO_GPU_FOUND)
def test_without_a_driver_work_runs_on_the_cpu(backend, mode):
    """With no driver, an op runs on the CPU and gives the right value."""
    assert backend.run(matmul, mode=mode, soft=None).device == "CPU:0"


@pytest.mark.source(sources.NO_GPU_FOUND)
def test_without_a_driver_a_session_says_that_it_has_no_devices(backend, tf):
    """A Session that logs placement says "no known devices", and puts each node on the CPU."""
    config = tf.compat.v1.ConfigProto(log_device_placement=True)
    backend.run(matmul, mode="session", config=config)

    assert "Device mapping: no known devices." in backend.log() + backend.printed()
    assert "MatMul: (MatMul): /job:localhost/replica:0/task:0/device:CPU:0" in backend.printed()


@pytest.mark.source(sources.NO_GPU_FOUND)
def test_without_a_driver_a_memory_fraction_has_no_effect(backend, tf):
    """per_process_gpu_memory_fraction is accepted where there is no card, and conjures up none."""
    config = tf.compat.v1.ConfigProto()
    config.gpu_options.per_process_gpu_memory_fraction = 0.4

    assert backend.run(matmul, mode="session", config=config).device == "CPU:0"


@pytest.mark.parametrize(
    "clue",
    [
        pytest.param("cuInit|not find cuda drivers", marks=pytest.mark.needs(feature="cuda")),
        pytest.param("found 0 compatible adapters", marks=pytest.mark.needs(feature="directml")),
    ],
    ids=["cuda", "directml"],
)
@pytest.mark.source(sources.issue(63362), sources.directml_issue(27))
def test_without_a_driver_the_log_says_so(backend, clue):
    """A build that could use cards logs that it looked for them in vain."""
    assert backend.physical_devices() == []
    assert re.search(clue, backend.log()), "the log does not mention the driver"


@pytest.mark.needs(cards=1, emulator=True)
@pytest.mark.about_having_none
def test_a_driver_that_fails_to_start_leaves_the_cpu(backend, mode):
    """When the driver cannot be initialised, no card is listed and work runs on the CPU."""
    backend.driver.inject("init-fails")

    assert backend.card_that_runs(matmul, mode=mode) == HOST
    assert backend.physical_devices() == []


@pytest.mark.needs(cards=1, emulator=True, feature="cuda")
@pytest.mark.about_having_none
def test_a_cuda_driver_that_is_too_old_is_blamed(backend, tf, mode):
    """A driver older than the runtime gives an error that passes on the driver's own words."""
    backend.driver.inject("driver-too-old")

    with backend.raises((tf.errors.InternalError, RuntimeError), "driver version is insufficient"):
        backend.run(matmul, mode=mode)


@pytest.mark.needs(cards=1, emulator=True, feature="directml")
@pytest.mark.about_having_none
@pytest.mark.source(sources.directml_issue(51))
def test_an_adapter_whose_driver_is_too_old_is_no_device(backend, mode):
    """An adapter whose driver lacks Direct3D 12 is not used, and work runs on the CPU."""
    backend.driver.inject("driver-too-old")

    assert backend.card_that_runs(matmul, mode=mode) == HOST
    assert "found 0 compatible adapters" in backend.log()


@pytest.mark.needs(feature="cuda")
@pytest.mark.machine("no-nvml")
@pytest.mark.about_having_none
@pytest.mark.source(sources.issue(63362))
def test_a_working_card_never_vanishes_in_silence(backend):
    """When NVML fails and the driver works, the card is listed or the log names NVML."""
    listed = backend.observe("value", len(backend.physical_devices()))

    assert listed or "nvml" in backend.log().lower(), "no card is listed, and nothing says why"


@pytest.mark.needs(feature="cuda")
@pytest.mark.machine("no-virtual-memory")
@pytest.mark.waits
def test_a_card_without_virtual_memory_management_works(backend, mode):
    """A card that meets the stated requirements works, though it cannot map memory in pieces."""
    assert backend.lineup(mode) == backend.cards
