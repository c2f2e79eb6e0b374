"""Which devices a build lists, and what it says about each."""

import pytest

from tfmatrix.api import MIB, short_name, sources

pytestmark = pytest.mark.needs(cards=2, or_host=True)
CARD_COUNTS = [pytest.param(n, marks=pytest.mark.needs(cards=n)) for n in (1, 2, 3)]


def expected_names(backend):
    return [backend.placed_as(index) for index in range(len(backend.present(*backend.cards)))]


@pytest.mark.parametrize("count", CARD_COUNTS)
@pytest.mark.source(sources.GPU_GUIDE, sources.plugin_issue(258))
def test_each_card_is_a_physical_device(backend, count):
    """list_physical_devices has one entry for each card, numbered from zero."""
    names = [short_name(device.name) for device in backend.physical_devices()]

    assert names == expected_names(backend)


@pytest.mark.parametrize("count", CARD_COUNTS)
@pytest.mark.source(sources.api_page("tf.config.list_logical_devices"))
def test_each_card_is_a_logical_device(backend, count):
    """Unless told otherwise, a build makes one logical device of each card."""
    names = [short_name(device.name) for device in backend.logical_devices()]

    assert names == expected_names(backend)


@pytest.mark.source(sources.api_page("tf.compat.v1.Session"))
def test_a_session_lists_each_card(backend, tf):
    """A Session has the CPU and one device for each card."""
    with tf.compat.v1.Session(graph=tf.Graph()) as session:
        names = [short_name(device.name) for device in session.list_devices()]

    assert [name for name in names if "XLA" not in name] == ["CPU:0", *expected_names(backend)]


@pytest.mark.source(sources.GPU_GUIDE)
def test_devices_are_the_cards_in_the_drivers_order(backend, mode):
    """Work on device n is done by the driver's nth card."""
    assert backend.lineup(mode) == backend.present(*backend.cards)


@pytest.mark.machine("eight-identical")
@pytest.mark.needs(cards=8)
def test_identical_cards_are_separate_devices(backend, mode):
    """Eight cards of one name are eight devices, and each does its own work."""
    assert backend.lineup(mode) == backend.present(*backend.cards)


@pytest.mark.source(sources.GPU_GUIDE)
def test_the_cpu_is_listed_beside_the_cards(backend, tf):
    """There is one CPU device, however many cards there are."""
    kinds = [device.device_type for device in tf.config.experimental.list_physical_devices()]

    assert kinds.count("CPU") == 1
    assert kinds.count(backend.device_type) == len(backend.present(*backend.cards))


@pytest.mark.source(sources.DIRECTML_FAQ, sources.directml_issue(16))
def test_code_that_asks_for_gpus_finds_the_cards(backend, tf):
    """Cards have the device type GPU, unless the backend documents another."""
    found = tf.config.experimental.list_physical_devices(backend.answer("GPU"))

    assert len(found) == len(backend.present(*backend.cards))


@pytest.mark.source(sources.api_page("tf.test.is_gpu_available"))
def test_is_gpu_available_tells_whether_there_is_a_card(backend, tf):
    """is_gpu_available is true exactly where the build can use a card."""
    assert tf.test.is_gpu_available() == backend.has_devices


@pytest.mark.source(sources.api_page("tf.test.gpu_device_name"))
def test_gpu_device_name_is_the_first_card(backend, tf):
    """gpu_device_name gives the first device, or an empty string where there is none."""
    first = f"/device:{backend.device_type}:0"

    assert tf.test.gpu_device_name() == (first if backend.has_devices else "")


@pytest.mark.needs(feature="device-details", or_host=False)
@pytest.mark.source(sources.api_page("tf.config.experimental.get_device_details"))
def test_details_name_the_card(backend, tf):
    """device_name is the card's own name, by which a user tells two cards apart."""
    details = map(tf.config.experimental.get_device_details, backend.physical_devices())
    names = backend.observe("value", [each["device_name"] for each in details])

    assert names == [card.name for card in backend.cards]


@pytest.mark.needs(feature="cuda", or_host=False)
@pytest.mark.source(sources.api_page("tf.config.experimental.get_device_details"))
def test_details_give_the_compute_capability(backend, tf):
    """compute_capability is the major and minor version that the driver reports."""
    details = map(tf.config.experimental.get_device_details, backend.physical_devices())
    found = ["{}.{}".format(*each["compute_capability"]) for each in details]

    assert found == [card.capability for card in backend.cards]


@pytest.mark.needs(or_host=False)
@pytest.mark.source(sources.plugin_issue(381), sources.directml_issue(34))
def test_a_device_claims_no_more_memory_than_its_card_has(backend, tf):
    """The memory limit that a device reports is positive, and fits in its card."""
    with tf.compat.v1.Session(graph=tf.Graph()) as session:
        devices = [d for d in session.list_devices() if d.device_type == backend.device_type]
    limits = [device.memory_limit_bytes for device in devices]
    backend.observe("memory", [limit // MIB for limit in limits])

    assert len(limits) == len(backend.cards)
    for limit, card in zip(limits, backend.cards):
        assert 0 < limit <= card.memory, f"a limit of {limit // MIB} MiB does not fit {card!r}"


@pytest.mark.needs(or_host=False)
@pytest.mark.source(sources.DIRECTML_FAQ)
def test_creating_a_device_logs_its_card(backend):
    """The log names each card that a device was made on."""
    backend.lineup()

    assert [card for card in backend.cards if card.name not in backend.log()] == []


@pytest.mark.needs(or_host=False, emulator=True)
@pytest.mark.source(sources.DIRECTML_FAQ)
def test_the_card_in_the_log_is_the_one_that_works(backend):
    """Each device's work is done by the card that the log gave for it, in a changed order too."""
    backend.set_visibility("1,0")
    working = dict(enumerate(backend.lineup()))

    assert backend.cards_in_log() == working, "the log gives other cards than those that worked"
