"""visible_device_list and device_count. On a build with no accelerator they do nothing."""

import pytest

from tfmatrix.api import HOST, matmul, sources

pytestmark = [pytest.mark.needs(cards=2, or_host=True), pytest.mark.source(sources.CONFIG_PROTO)]


def config_of(tf, listed="", **counts):
    config = tf.compat.v1.ConfigProto(device_count=counts)
    config.gpu_options.visible_device_list = listed
    return config


def cards_at(backend, listed):
    return backend.present(*(backend.cards[int(index)] for index in listed.split(",")))


@pytest.mark.needs(cards=3)
@pytest.mark.parametrize("listed", ["1", "1,0", "2,0,1"])
@pytest.mark.source(sources.DIRECTML_FAQ)
def test_the_list_picks_and_orders_the_cards(backend, tf, listed):
    """A Session's devices are the cards of its visible_device_list, in that order."""
    assert backend.lineup("session", config_of(tf, listed)) == cards_at(backend, listed)


@pytest.mark.needs(cards=3)
@pytest.mark.parametrize(
    ("variable", "listed", "cards"),
    [("1,0", "1,0", "0,1"), ("2,0", "1", "0"), ("2,0,1", "2,0", "1,2")],
    ids=["both-reversed", "subset", "rotated"],
)
def test_the_list_counts_among_the_cards_that_the_variable_leaves(
    backend, tf, variable, listed, cards
):
    """visible_device_list is applied after the visibility variable, to its numbering."""
    backend.set_visibility(variable)

    assert backend.lineup("session", config_of(tf, listed)) == cards_at(backend, cards)


@pytest.mark.needs(or_host=False, emulator=True)
def test_a_card_that_is_not_listed_is_never_touched(backend, tf):
    """No memory is taken on a card that visible_device_list leaves out."""
    backend.run(matmul, mode="session", config=config_of(tf, "1"))

    assert backend.driver.cards_with("alloc") == backend.cards[1:]


@pytest.mark.needs(or_host=False)
@pytest.mark.parametrize(
    ("listed", "cause"),
    [
        ("5", "listed an invalid ... id '5' but visible device count is 2"),
        ("0,0", "contained a duplicate entry: 0,0"),
        ("abc", "Could not parse entry in 'visible_device_list': 'abc'"),
    ],
    ids=["too-high", "duplicate", "word"],
)
def test_a_bad_list_is_refused(backend, tf, listed, cause):
    """A list that names no card, or one twice, raises an error that says what is wrong."""
    with backend.raises(tf.errors.InvalidArgumentError, "visible_device_list", cause):
        backend.lineup("session", config_of(tf, listed))


@pytest.mark.needs(or_host=False)
def test_a_list_of_minus_one_hides_every_card(backend, tf):
    """visible_device_list "-1" leaves only the CPU, or is refused by builds that predate that."""
    config = config_of(tf, "-1")
    if backend.answer("accepted") == "accepted":
        assert backend.card_that_runs(matmul, mode="session", config=config) == HOST
    else:
        with backend.raises(tf.errors.InvalidArgumentError, "visible_device_list", "'-1'"):
            backend.lineup("session", config)


@pytest.mark.parametrize("listed", ["1,0", "0,0", "abc"])
@pytest.mark.needs(cards=0)
def test_without_a_card_any_list_is_accepted(backend, tf, listed):
    """Where there is no card, visible_device_list is not looked at."""
    assert backend.run(matmul, mode="session", config=config_of(tf, listed)).device == "CPU:0"


@pytest.mark.needs(or_host=False)
def test_a_device_is_never_silently_given_to_another_card(backend, tf):
    """A second Session that would map device 0 to another card is refused."""
    backend.lineup("session", config_of(tf, "1"))

    with backend.raises(tf.errors.AlreadyExistsError, "is being mapped to multiple"):
        backend.lineup("session", config_of(tf, "0"))


def test_device_count_keeps_the_first_cards(backend, tf):
    """device_count limits a Session to that many cards, the first ones."""
    config = config_of(tf, **{backend.device_type: 1})

    assert backend.lineup("session", config) == cards_at(backend, "0")


def test_a_device_count_of_zero_keeps_work_on_the_cpu(backend, tf):
    """With a device_count of 0, a Session uses no card."""
    config = config_of(tf, **{backend.device_type: 0})

    assert backend.card_that_runs(matmul, mode="session", config=config) == HOST


def test_device_count_applies_after_the_list(backend, tf):
    """device_count keeps the first cards of visible_device_list, not of the machine."""
    config = config_of(tf, "1,0", **{backend.device_type: 1})

    assert backend.lineup("session", config) == cards_at(backend, "1")


def test_a_device_count_above_the_cards_adds_none(backend, tf):
    """device_count is a maximum."""
    config = config_of(tf, **{backend.device_type: 5})

    assert backend.lineup("session", config) == cards_at(backend, "0,1")
