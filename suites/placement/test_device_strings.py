"""Device strings as people type them. {} stands for the backend's device type."""

import pytest

from tfmatrix.api import matmul, sources

pytestmark = pytest.mark.source(sources.api_page("tf.DeviceSpec"))


@pytest.mark.needs(cards=2, or_host=True)
@pytest.mark.parametrize(
    "spelling",
    ["{}:1", "/{}:1", "/device:{}:1", "/job:localhost/replica:0/task:0/device:{}:1"],
    ids=["bare", "short", "device", "full"],
)
@pytest.mark.source(sources.GPU_GUIDE)
def test_each_spelling_names_the_same_card(backend, mode, spelling):
    """The short and long names of a device mean the same card."""
    scope = spelling.format(backend.device_type)

    assert backend.card_that_runs(matmul, on=scope, mode=mode) == backend.cards[1]


@pytest.mark.needs(cards=2, or_host=True)
def test_lower_case_names_the_same_card(backend, mode):
    """The older spelling /gpu:1 means GPU:1."""
    assert backend.card_that_runs(matmul, backend.device(1).lower(), mode) == backend.cards[1]


@pytest.mark.needs(cards=1, or_host=True)
@pytest.mark.parametrize("spelling", ["/{}:*", "/{}"], ids=["star", "no-index"])
def test_a_type_alone_means_its_first_device(backend, mode, spelling):
    """A scope that gives a type and no index gets the first device of that type."""
    scopes = ["/CPU:0", spelling.format(backend.device_type)]

    assert backend.card_that_runs(matmul, on=scopes, mode=mode) == backend.cards[0]


@pytest.mark.needs(cards=2)
@pytest.mark.source(sources.api_page("tf.config.list_logical_devices"))
def test_a_logical_devices_name_is_a_scope(backend, mode):
    """The name of a listed logical device puts work on its card."""
    name = backend.logical_devices()[1].name

    assert backend.card_that_runs(matmul, on=name, soft=False, mode=mode) == backend.cards[1]


@pytest.mark.parametrize(
    ("typed", "blamed"),
    [("cuda:0", "cuda"), ("/physical_device:CPU:0", "physical_device"), ("/GPU:x", "'x'")],
    ids=["pytorch", "physical-name", "no-number"],
)
def test_a_string_that_is_no_device_is_refused(backend, mode, typed, blamed):
    """A malformed device string raises ValueError that quotes the wrong part."""
    with backend.raises(ValueError, blamed):
        backend.run(matmul, on=typed, mode=mode)


def test_a_negative_index_is_refused(backend, tf, mode):
    """/GPU:-1 does not mean the last device, or none: it is an error that quotes the string."""
    with backend.raises((tf.errors.InvalidArgumentError, ValueError), "GPU:-1"):
        backend.run(matmul, on="/GPU:-1", mode=mode)


@pytest.mark.source(sources.DIRECTML_FAQ, sources.directml_issue(16))
def test_another_builds_device_type_is_refused(backend, mode):
    """/DML:0, from the DirectML FAQ, is refused by name wherever the device type is another."""
    foreign = backend.answer("/DML:0")

    with backend.raises(ValueError, "Unknown attribute", foreign.strip("/:0")):
        backend.run(matmul, on=foreign, mode=mode)


@pytest.mark.source(sources.issue(124880))
def test_a_job_that_does_not_exist_is_refused(backend, tf):
    """Soft placement moves an op to another device, never to another job."""
    with backend.raises(tf.errors.InvalidArgumentError, "/job:nope"):
        backend.run(matmul, on="/job:nope/CPU:0", soft=True)
