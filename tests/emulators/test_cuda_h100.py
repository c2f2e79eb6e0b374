"""TensorFlow 2.22 on machine h100 does what it did on a real H100."""

import re
import signal

import pytest
from support.cuda import H100, lacked

MODES = ("session", "eager", "function")
PRODUCT = [[22, 28], [49, 64]]
NO_KERNEL = (
    "Could not satisfy explicit device specification '/device:GPU:0' "
    "because no supported kernel for GPU devices is available."
)
HOST_ONLY = [("MatMul", "int32"), ("RandomPoissonV2", "float32")]


@pytest.fixture
def h100(cuda_build):
    def run(job, *arguments, growth="true", **variables):
        # Reserving the whole card takes seconds, so only the tests of memory do.
        growing = {"TF_FORCE_GPU_ALLOW_GROWTH": growth} if growth else {}
        outcome = cuda_build.run(job, *arguments, on=H100, **growing, **variables)
        assert lacked(outcome) == []
        return outcome

    return run


def logged_on(outcome, op):
    lines = re.findall(rf"(?:Executing op {op} in device|\({op}\):) \S*device:(\S+)", outcome.log)
    return set(lines)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("dtype", "device", "soft"),
    [
        *[(dtype, "GPU:0", soft) for dtype in ("float32", "float64") for soft in (False, True)],
        ("float32", "GPU:9", True),
    ],
)
def test_a_product_runs_on_the_card(h100, dtype, device, soft, mode):
    """It does so even when soft placement has to replace a card that is not there."""
    outcome = h100("place", "MatMul", dtype, device, soft, mode)

    assert outcome.value["value"] == PRODUCT
    assert logged_on(outcome, "MatMul") == {"GPU:0"}
    assert [event.card for event in outcome.events("launch")] == [0]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(("op", "dtype"), HOST_ONLY)
def test_an_op_with_no_kernel_is_refused(h100, op, dtype, mode):
    """The wording differs between eager mode and graphs."""
    error = h100("place", op, dtype, "GPU:0", False, mode).value["error"]

    eager = ["Could not satisfy device specification", "Supported device types [CPU]"]
    parts = eager if mode == "eager" else [f"Cannot assign a device for operation {op}", NO_KERNEL]
    assert [part for part in ["InvalidArgumentError", *parts] if part not in error] == []


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    "request_",
    [*[(*each, "GPU:0", True) for each in HOST_ONLY], ("MatMul", "float32", "CPU:0", False)],
    ids=str,
)
def test_work_on_the_cpu_claims_the_card_only_in_a_function(h100, request_, mode):
    """A function's result says GPU:0 although its op ran on the CPU."""
    outcome = h100("place", *request_, mode)

    assert logged_on(outcome, request_[0]) == {"CPU:0"}
    assert outcome.value.get("claimed") == {"eager": "CPU:0", "function": "GPU:0"}.get(mode)


@pytest.mark.parametrize(
    ("mode", "cause"),
    [
        ("session", "was explicitly assigned to /device:GPU:9 but available devices are"),
        ("eager", "Supported device types [GPU, CPU]"),
        ("function", "Unable to find any devices for spec"),
    ],
)
def test_a_missing_card_is_refused(h100, mode, cause):
    """Each mode has its own words for it."""
    error = h100("place", "MatMul", "float32", "GPU:9", False, mode).value["error"]

    assert error.startswith("InvalidArgumentError")
    assert cause in error


def test_a_product_of_constants_is_logged_but_folded_away(h100):
    """No partition graph holds it."""
    outcome = h100("ops_after_folding")

    assert logged_on(outcome, "MatMul") == {"GPU:0"}
    assert "Const" in outcome.value
    assert "MatMul" not in outcome.value


def test_int32_and_strings_stay_on_the_host(h100):
    """Other variables stay on the card."""
    assert h100("homes").value == {
        **dict.fromkeys(["float32", "int64", "sum"], "GPU:0"),
        **dict.fromkeys(["int32", "string", "sum's memory"], "CPU:0"),
    }


def test_the_device_is_announced_in_the_same_words(h100):
    """The memory in the line follows from the card's size and that of its context."""
    assert (
        "Created device /job:localhost/replica:0/task:0/device:GPU:0 with 78752 MB memory:  -> "
        "device: 0, name: NVIDIA H100 80GB HBM3, pci bus id: 0000:00:06.0, compute capability: 9.0a"
    ) in h100("count_gpus").log


@pytest.mark.parametrize(
    ("visible", "count", "logged"),
    [
        *[(each, 0, []) for each in ("", "1", "abc")],
        # A real log adds "this hides all GPUs from CUDA", for which /dev/nvidia0 must exist.
        ("-1", 0, ["CUDA_ERROR_NO_DEVICE"]),
        ("0,0", 0, ["CUDA_ERROR_INVALID_DEVICE: invalid device ordinal"]),
        ("0", 1, []),
        ("0,-1", 1, []),
    ],
)
def test_the_variable_takes_effect_after_import(h100, visible, count, logged):
    """Each job's process is forked from one that has imported TensorFlow."""
    outcome = h100("count_gpus", CUDA_VISIBLE_DEVICES=visible)

    assert outcome.value == count
    assert [text for text in logged if text not in outcome.log] == []


def test_the_variable_is_ignored_once_devices_are_listed(h100):
    """The driver reads it once."""
    assert h100("count_gpus", True).value == 1


@pytest.mark.parametrize(("listed", "count"), [("0", 1), (" 0", 1), ("-1", 0)])
def test_a_good_visible_device_list(h100, listed, count):
    """A leading space and -1 are accepted."""
    assert h100("session_gpus", listed).value == count


@pytest.mark.parametrize(
    ("listed", "cause"),
    [
        ("5", "listed an invalid Device id '5'"),
        ("0,0", "contained a duplicate entry"),
        ("abc", "Could not parse entry"),
        ("0,", "Could not parse entry"),
    ],
)
def test_a_bad_visible_device_list(h100, listed, cause):
    """Each is an InvalidArgumentError that names the cause."""
    assert re.match(f"InvalidArgumentError.*{cause}", h100("session_gpus", listed).value["error"])


def test_a_card_of_too_few_multiprocessors_is_ignored(h100):
    """The log gives the card's count."""
    outcome = h100("count_gpus", TF_MIN_GPU_MULTIPROCESSOR_COUNT="999")

    assert outcome.value == 0
    assert re.search("Ignoring visible gpu device.*with core count: 132", outcome.log)


@pytest.mark.parametrize(
    ("settings", "variable", "recorded", "unmodelled"),
    [
        ([], "", 79282, 8),
        ([], "1", 79282, 8),
        ([True], "false", 79282, 8),
        ([True], "", 536, 8),
        ([], "true", 536, 8),
        ([False, 0.4], "", 33028, 70),
        ([False, 0, 1024], "", 1552, 8),
    ],
    ids=str,
)
def test_memory_in_use(h100, settings, variable, recorded, unmodelled):
    """It is the real driver's count in MiB, less what that one takes for code and libraries."""
    outcome = h100("mib_in_use", *settings, growth=variable)

    assert 0 <= recorded - outcome.value <= unmodelled
    assert ("could not be parsed" in outcome.log) == (variable == "1")


def test_a_tensor_over_the_limit_is_out_of_memory(h100):
    """The error names the allocator."""
    error = h100("exceed_limit", growth="").value["error"]

    assert re.match(
        "ResourceExhaustedError.*OOM when allocating tensor.*by allocator GPU_0_bfc", error
    )


def test_two_logical_devices_are_two_replicas(h100):
    """Each has a copy of a Keras weight."""
    assert h100("halves", growth="").value == ["GPU:0", "GPU:1"]


def test_a_child_forked_after_the_devices_start_aborts(h100):
    """The driver does not survive a fork."""
    outcome = h100("status_of_forked_child")

    assert outcome.value == -signal.SIGABRT
    assert "Failed setting context: CUDA_ERROR_NOT_INITIALIZED" in outcome.log
