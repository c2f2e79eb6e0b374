"""The DirectML FAQ's examples, on its two cards, with its log lines."""

import pytest

from tfmatrix.api import HOST, add, sources

pytestmark = [
    pytest.mark.needs(feature="directml"),
    pytest.mark.machine("faq"),
    pytest.mark.source(sources.DIRECTML_FAQ),
]
TITAN = "NVIDIA TITAN V"
RADEON = "AMD Radeon RX 5700 XT"
ADAPTER_LINES = r"DirectML(?: device enumeration|: creating device).*"


def found(count):
    return f"DirectML device enumeration: found {count} compatible adapters."


def creating(index, name):
    return f"DirectML: creating device on adapter {index} ({name})"


@pytest.mark.parametrize(
    ("listed", "names"),
    [
        pytest.param(None, [TITAN, RADEON], id="unset"),
        pytest.param("1", [RADEON], id="1"),
        pytest.param("1,0", [RADEON, TITAN], id="1,0"),
        pytest.param("-1", [], id="-1", marks=pytest.mark.about_having_none),
    ],
)
def test_the_variable_gives_the_faqs_adapters_and_log(backend, listed, names):
    """The log counts the visible adapters and names them in order, and the first does the sum."""
    if listed:
        backend.set_visibility(listed)

    assert backend.card_that_runs(add).name == [*names, HOST.name][0]
    assert backend.log_lines(ADAPTER_LINES) == [
        found(len(names)),
        *(creating(index, name) for index, name in enumerate(names)),
    ]


def test_a_sessions_list_gives_the_faqs_adapter_and_log(backend, tf):
    """With visible_device_list "1", both adapters are found and only the second is created."""
    config = tf.compat.v1.ConfigProto()
    config.gpu_options.visible_device_list = "1"

    assert backend.card_that_runs(add, mode="session", config=config).name == RADEON
    assert backend.log_lines(ADAPTER_LINES) == [found(2), creating(1, RADEON)]


def test_each_session_can_have_its_own_list(backend, tf):
    """visible_device_list belongs to a Session, so a second Session may pick another card."""
    names = []
    for listed in ("1", "0"):
        config = tf.compat.v1.ConfigProto()
        config.gpu_options.visible_device_list = listed
        names.append(backend.card_that_runs(add, mode="session", config=config).name)

    assert names == [RADEON, TITAN]
