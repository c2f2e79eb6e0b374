"""When the visibility variable is read."""

import pytest

from tfmatrix.api import sources

pytestmark = pytest.mark.needs(cards=2, or_host=True)


def assert_lineup_in_every_mode(backend, expected):
    # In one process, since a case for each mode would import TensorFlow anew.
    for mode in ("eager", "function", "session"):
        assert backend.lineup(mode) == expected


@pytest.mark.spawn
@pytest.mark.source(sources.DIRECTML_FAQ, sources.plugin_issue(258), sources.issue(16284))
def test_the_variable_can_be_set_from_python_before_import(backend):
    """A value put into os.environ before `import tensorflow` takes effect."""
    backend.set_visibility("1")
    backend.import_tensorflow()

    assert_lineup_in_every_mode(backend, backend.present(backend.cards[1]))


@pytest.mark.spawn
@pytest.mark.source(sources.plugin_issue(258))
def test_the_variable_can_be_set_after_import(backend):
    """The variable is read at the first use of a device, unless the backend loads on import."""
    backend.import_tensorflow()
    backend.set_visibility("1")

    expected = backend.present(*(backend.cards[index] for index in backend.answer([1])))
    assert_lineup_in_every_mode(backend, expected)


@pytest.mark.source(sources.CUDA_GUIDE)
def test_the_variable_is_not_read_again(backend, mode):
    """Once devices have been listed, a new value changes nothing."""
    backend.physical_devices()
    backend.set_visibility("1")

    assert backend.lineup(mode) == backend.present(*backend.cards)
