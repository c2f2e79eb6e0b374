"""CUDA_VISIBLE_DEVICES and DML_VISIBLE_DEVICES. On a build with no accelerator they do nothing."""

from itertools import permutations

import pytest

from tfmatrix.api import HOST, matmul, short_name, sources

pytestmark = [
    pytest.mark.needs(cards=2, or_host=True),
    pytest.mark.source(sources.DIRECTML_FAQ, sources.CUDA_GUIDE),
]
LEAVES_NONE = pytest.mark.about_having_none


def cards_at(backend, indices):
    return backend.present(*(backend.cards[index] for index in indices))


def test_listing_cards_in_reverse_swaps_them(backend, mode):
    """The order in the visibility variable becomes the order of the devices."""
    first, second = backend.cards
    backend.set_visibility("1,0")

    assert backend.card_that_runs(matmul, on=backend.device(0), mode=mode) == second
    assert backend.card_that_runs(matmul, on=backend.device(1), mode=mode) == first


def test_the_one_visible_card_becomes_the_default(backend, mode):
    """With only the second card visible, it is device 0 and does the work."""
    backend.set_visibility("1")

    run = backend.run(matmul, mode=mode)

    assert run.device == backend.placed_as(0)
    assert run.card == backend.cards[1]


@pytest.mark.needs(cards=3)
@pytest.mark.parametrize("order", ["".join(each) for each in permutations("012")])
def test_three_cards_come_in_any_order(backend, mode, order):
    """Each of the six orders of three cards is obeyed."""
    backend.set_visibility(",".join(order))

    assert backend.lineup(mode) == cards_at(backend, map(int, order))


@pytest.mark.needs(cards=3)
@pytest.mark.parametrize("listed", ["0", "2", "0,2", "2,1"])
def test_only_the_listed_cards_are_visible(backend, mode, listed):
    """Cards that the variable leaves out are no devices."""
    backend.set_visibility(listed)

    assert backend.lineup(mode) == cards_at(backend, map(int, listed.split(",")))


@pytest.mark.needs(cards=8)
@pytest.mark.source(sources.issue(50300), sources.issue(21358), sources.issue(2653))
def test_visible_cards_are_numbered_from_zero(backend, mode):
    """Cards 5 and 6 become devices 0 and 1."""
    backend.set_visibility("5,6")
    names = [short_name(device.name) for device in backend.physical_devices()]

    assert backend.lineup(mode) == cards_at(backend, [5, 6])
    assert names == [backend.placed_as(index) for index in range(len(backend.lineup(mode)))]


@pytest.mark.needs(or_host=False, emulator=True)
def test_a_hidden_card_is_never_touched(backend, mode):
    """No memory is taken on a card that the variable hides."""
    backend.set_visibility("1")
    backend.run(matmul, mode=mode)

    assert backend.driver.cards_with("alloc") == backend.cards[1:]


@LEAVES_NONE
def test_minus_one_hides_every_card(backend, mode):
    """With -1 there is no device, and work runs on the CPU."""
    backend.set_visibility("-1")

    assert backend.card_that_runs(matmul, mode=mode) == HOST
    assert backend.physical_devices() == []


@pytest.mark.needs(cards=3)
@pytest.mark.parametrize(
    ("listed", "kept"),
    [
        pytest.param("2,-1,0", [2], id="negative"),
        pytest.param("1,7,0", [1], id="too-high"),
        pytest.param("2,0,abc,1", [2, 0], id="word"),
        pytest.param("1,", [1], id="trailing-comma"),
        pytest.param("7,0", [], id="too-high-first", marks=LEAVES_NONE),
        pytest.param("abc", [], id="word-alone", marks=LEAVES_NONE),
    ],
)
def test_an_invalid_entry_ends_the_list(backend, mode, listed, kept):
    """The entries before an invalid one count, and those after it do not. Nothing is raised."""
    backend.set_visibility(listed)

    assert backend.lineup(mode) == cards_at(backend, kept)


@pytest.mark.parametrize("listed", [" 1,0", "1, 0", "01,00"], ids=["before", "between", "zeros"])
def test_spaces_and_leading_zeros_are_read_past(backend, mode, listed):
    """A space before an index, or a zero, does not change which card it means."""
    backend.set_visibility(listed)

    assert backend.lineup(mode) == cards_at(backend, [1, 0])


@LEAVES_NONE
def test_a_card_listed_twice_is_not_two_devices(backend, mode):
    """A repeated index never makes two devices of one card, which would compete for its memory."""
    backend.set_visibility("0,0")

    assert backend.lineup(mode) in ([], cards_at(backend, [0]))


@LEAVES_NONE
@pytest.mark.source(sources.issue(16284))
def test_an_empty_value_hides_every_card(backend, mode):
    """An empty variable lists no card, unless the backend reads it as unset."""
    backend.set_visibility("")

    assert backend.lineup(mode) == cards_at(backend, backend.answer([]))


def test_another_backends_variable_has_no_effect(backend, mode, monkeypatch):
    """Only the backend's own variable hides cards."""
    for name in backend.foreign_visibility_variables():
        monkeypatch.setenv(name, "-1")

    assert backend.lineup(mode) == backend.present(*backend.cards)


@pytest.mark.needs(feature="device-details", or_host=False)
@pytest.mark.needs(feature="cuda")
def test_details_follow_the_new_order(backend, tf):
    """The details of a physical device are those of the card that it now is."""
    backend.set_visibility("1,0")
    details = map(tf.config.experimental.get_device_details, backend.physical_devices())

    assert [each["device_name"] for each in details] == [card.name for card in backend.lineup()]
    assert backend.lineup() == backend.cards[::-1]
