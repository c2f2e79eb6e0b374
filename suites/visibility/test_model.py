"""Random lists of cards, against the documented model."""

import random

import pytest

from tfmatrix.api import sources

CARDS = 8
INVALID = ("-1", "8", "42", "abc")


def draw(seed):
    """A value of the variable with at least one card, and a visible_device_list for it."""
    chance = random.Random(seed)
    entries = [str(index) for index in chance.sample(range(CARDS), chance.randint(1, CARDS))]
    if chance.random() < 0.6:
        entries.insert(chance.randint(1, len(entries)), chance.choice(INVALID))
    count = len(model(entries, []))
    listed = chance.sample(range(count), chance.randint(0, count))
    return entries, listed


def model(entries, listed):
    """The variable's entries up to the first invalid one; then the Session's list, if any."""
    end = next((at for at, entry in enumerate(entries) if entry in INVALID), None)
    visible = [int(entry) for entry in entries[:end]]
    return [visible[index] for index in listed] if listed else visible


@pytest.mark.needs(cards=CARDS, or_host=True)
@pytest.mark.parametrize("seed", range(12), ids="seed{}".format)
@pytest.mark.source(sources.DIRECTML_FAQ, sources.CUDA_GUIDE, sources.CONFIG_PROTO)
def test_any_list_of_cards_gives_the_documented_devices(backend, tf, seed):
    """The variable, then visible_device_list, decide which card is behind each device."""
    entries, listed = draw(seed)
    backend.set_visibility(",".join(entries))
    config = tf.compat.v1.ConfigProto()
    config.gpu_options.visible_device_list = backend.observe("value", ",".join(map(str, listed)))

    expected = backend.present(*(backend.cards[index] for index in model(entries, listed)))
    assert backend.lineup("session", config) == expected
