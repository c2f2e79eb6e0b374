"""How much of a card a build takes, as the driver sees it."""

import time

import pytest

from tfmatrix.api import MIB, Op, matmul, sources

pytestmark = [pytest.mark.needs(cards=1, gauge=True), pytest.mark.source(sources.GPU_GUIDE)]
UP_FRONT, ON_DEMAND = "up front", "on demand"
# More than a real card's loaded kernels and library workspaces, and less than any reservation.
LITTLE = 256 * MIB
# More than TensorFlow leaves to the driver when it reserves a card.
HEADROOM = 2048 * MIB


def taken_by_a_small_op(backend, mode="eager", config=None):
    taken = backend.driver.gauge(backend.cards[0])
    assert backend.card_that_runs(matmul, mode=mode, config=config) == backend.cards[0]
    return backend.observe("memory", taken() // MIB) * MIB


def policy(backend, mode="eager", config=None):
    taken = taken_by_a_small_op(backend, mode, config)
    if taken < LITTLE:
        return ON_DEMAND
    # Other processes may hold much of a real card.
    left = backend.cards[0].memory - taken
    return "in part" if backend.driver.traced and left > HEADROOM else UP_FRONT


def set_growth(backend, grow):
    for device in backend.physical_devices():
        backend.tf.config.experimental.set_memory_growth(device, grow)


@pytest.mark.source(sources.DIRECTML_FAQ)
def test_memory_is_taken_as_the_backend_documents(backend, mode):
    """By default CUDA reserves a card's memory at first use, and DirectML takes it on demand."""
    assert policy(backend, mode) == backend.answer(UP_FRONT)


def test_growth_takes_memory_on_demand(backend, eager_or_function):
    """With set_memory_growth, a small op takes little memory."""
    set_growth(backend, True)

    assert policy(backend, eager_or_function) == ON_DEMAND


@pytest.mark.source(sources.CONFIG_PROTO)
def test_a_session_that_allows_growth_takes_memory_on_demand(backend, tf):
    """With allow_growth, a small op takes little memory."""
    config = tf.compat.v1.ConfigProto()
    config.gpu_options.allow_growth = True

    assert policy(backend, "session", config) == ON_DEMAND


def test_growth_follows_the_tensors(backend, tf):
    """With growth, a 64 MiB tensor takes that much more of the card, or at most double."""
    set_growth(backend, True)
    backend.run(matmul)
    taken = backend.driver.gauge(backend.cards[0])

    with tf.device("/CPU:0"):
        large = tf.zeros([64 * MIB // 4])
    with tf.device(backend.device(0)):
        tf.identity(large).numpy()

    assert 64 <= backend.observe("memory", taken() // MIB) <= 128


def test_the_variable_switches_growth_on(backend, mode, monkeypatch):
    """With TF_FORCE_GPU_ALLOW_GROWTH=true, a small op takes little memory."""
    monkeypatch.setenv("TF_FORCE_GPU_ALLOW_GROWTH", "true")

    assert policy(backend, mode) == ON_DEMAND


@pytest.mark.source(sources.DIRECTML_FAQ)
def test_the_variable_switches_growth_off(backend, mode, monkeypatch):
    """With TF_FORCE_GPU_ALLOW_GROWTH=false, memory is reserved up front."""
    monkeypatch.setenv("TF_FORCE_GPU_ALLOW_GROWTH", "false")

    assert policy(backend, mode) == UP_FRONT


def test_the_variable_overrides_the_program(backend, eager_or_function, monkeypatch):
    """TF_FORCE_GPU_ALLOW_GROWTH=false wins over set_memory_growth, as its name says."""
    monkeypatch.setenv("TF_FORCE_GPU_ALLOW_GROWTH", "false")
    set_growth(backend, True)

    assert policy(backend, eager_or_function) == UP_FRONT


def test_a_value_that_is_not_understood_is_reported(backend, mode, monkeypatch):
    """TF_FORCE_GPU_ALLOW_GROWTH=1 is neither true nor false, and the log says so."""
    monkeypatch.setenv("TF_FORCE_GPU_ALLOW_GROWTH", "1")
    taken_by_a_small_op(backend, mode)

    assert backend.log_lines(r"TF_FORCE_GPU_ALLOW_GROWTH.*could not be parsed")


@pytest.mark.source(sources.CONFIG_PROTO, sources.NO_GPU_FOUND)
def test_a_fraction_limits_what_a_session_may_take(backend, tf):
    """per_process_gpu_memory_fraction makes the device's limit that share of its card."""
    config = tf.compat.v1.ConfigProto()
    config.gpu_options.per_process_gpu_memory_fraction = 0.25
    share = backend.cards[0].memory / 4

    taken = taken_by_a_small_op(backend, "session", config)
    with tf.compat.v1.Session(graph=tf.Graph(), config=config) as session:
        (device,) = [d for d in session.list_devices() if d.device_type == backend.device_type]
    limit_mib = device.memory_limit_bytes // MIB

    assert taken < share + LITTLE
    assert limit_mib == pytest.approx(share / MIB, rel=0.02)


@pytest.mark.source(sources.issue(8021), sources.issue(30039))
def test_listing_physical_devices_takes_no_memory(backend):
    """list_physical_devices leaves the card's memory alone, so limits can still be set."""
    taken = backend.driver.gauge(backend.cards[0])

    assert len(backend.physical_devices()) == 1
    assert backend.observe("memory", taken() // MIB) * MIB < LITTLE


@pytest.mark.source(sources.issue(8021), sources.issue(2471), sources.issue(38367))
def test_asking_whether_there_is_a_gpu_does_not_undo_later_limits(backend, tf):
    """After is_gpu_available, a Session that allows growth still takes little memory."""
    config = tf.compat.v1.ConfigProto()
    config.gpu_options.allow_growth = True
    taken = backend.driver.gauge(backend.cards[0])

    assert tf.test.is_gpu_available()
    backend.run(matmul, mode="session", config=config)

    assert backend.observe("memory", taken() // MIB) * MIB < LITTLE, "the card was reserved whole"


@pytest.mark.needs(feature="memory-info", gauge=False)
@pytest.mark.source(sources.api_page("tf.config.experimental.get_memory_info"))
def test_memory_info_counts_live_tensors(backend, tf):
    """get_memory_info rises by a tensor's size while it lives, and falls when it is freed."""

    def in_use():
        return tf.config.experimental.get_memory_info(backend.placed_as(0))["current"] // MIB

    with tf.device("/CPU:0"):
        large = tf.zeros([8 * MIB // 4])
    before = in_use()
    with tf.device(backend.device(0)):
        tensor = tf.identity(large)
    during = in_use()
    # The source keeps a mirror of itself on each device that it was copied to.
    del tensor, large
    # The copy keeps its target alive until a polling thread sees that it has finished.
    deadline = time.monotonic() + 5
    while in_use() > before and time.monotonic() < deadline:
        time.sleep(0.005)

    assert backend.observe("memory", [during - before, in_use() - before]) == [8, 0]


@pytest.mark.needs(feature="directml", emulator=True)
@pytest.mark.source(sources.DIRECTML_FAQ)
def test_shared_memory_is_only_for_staging(backend):
    """A tensor lives in the card's own memory, and passes through shared memory on its way."""
    card = backend.cards[0]
    own, shared = backend.driver.gauge(card), backend.driver.gauge(card, "staging")
    copy = Op("Identity", lambda tf, values: tf.identity(values), ([1] * (MIB // 4),))

    assert backend.run(copy, on=backend.device(0)).value.sum() == MIB // 4

    backend.observe("memory", {"own": own() // MIB, "shared": shared() // MIB})
    assert own() >= MIB
    assert MIB <= shared() < LITTLE
