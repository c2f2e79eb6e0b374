"""GPU memory comes back once a program has finished with it."""

import gc
import time
from contextlib import suppress

import numpy
import pytest

from tfmatrix.api import MIB, sources

pytestmark = [pytest.mark.needs(cards=2), pytest.mark.quiet, pytest.mark.basis("advice")]
# Each piece of work makes several tensors of 1 MiB.
VALUES = numpy.ones((MIB // 32, 8), "float32")


def gradient(tf, device):
    variable = tf.Variable(VALUES)
    with tf.GradientTape() as tape:
        loss = tf.matmul(variable * variable, VALUES[:8])
    variable.assign(variable - tape.gradient(loss, variable)).numpy()


def assign_add(tf, device):
    tf.Variable(VALUES).assign_add(VALUES).numpy()


def function(tf, device):
    captured = tf.add(VALUES, VALUES)
    tf.function(lambda given: given * captured + given, autograph=False)(VALUES).numpy()


def failed_op(tf, device):
    with suppress(tf.errors.InvalidArgumentError):
        tf.matmul(tf.add(VALUES, VALUES), VALUES)


def closed_session(tf, device):
    with tf.Graph().as_default(), tf.device(device):
        fed = tf.compat.v1.placeholder(tf.float32, VALUES.shape)
        variable = tf.Variable(fed + fed)
        with tf.compat.v1.Session() as session:
            session.run(variable.initializer, {fed: VALUES})
            session.run(variable * variable)


def keras_model(tf, device):
    layer = tf.keras.layers.Dense(8, use_bias=False, kernel_initializer="ones")
    model = tf.keras.Sequential([tf.keras.Input([8]), layer])
    model.compile(jit_compile=False)
    model.predict(VALUES, batch_size=len(VALUES) // 2, verbose=0)


WORK = [gradient, assign_add, function, failed_op, closed_session, keras_model]


def do(backend, work):
    with backend.tf.device(backend.device(1)):
        work(backend.tf, backend.device(1))
    gc.collect()


@pytest.mark.needs(feature="memory-info")
@pytest.mark.waits
@pytest.mark.source(sources.api_page("tf.config.experimental.get_memory_info"))
def test_finished_work_holds_no_memory(backend, tf):
    """After a gradient step, assign_add, a tf.function, an op that failed, a closed Session or
    Model.predict, once nothing refers to them, the "current" value of get_memory_info is back
    where it was.
    """

    def memory(key):
        return tf.config.experimental.get_memory_info(backend.placed_as(1))[key] // MIB

    held = {}
    for work in WORK:
        before = memory("current")
        do(backend, work)
        # TensorFlow may hold a tensor until it sees that the GPU has finished with it.
        deadline = time.monotonic() + 5
        while memory("current") > before and time.monotonic() < deadline:
            time.sleep(0.005)
        held[work.__name__] = memory("current") - before

    assert memory("peak") >= 2, "the work did not use the GPU's memory"
    assert backend.observe("memory", {name: mib for name, mib in held.items() if mib}) == {}


@pytest.mark.needs(gauge=True)
@pytest.mark.parametrize("work", [gradient, assign_add], ids=lambda work: work.__name__)
def test_repeated_work_takes_no_more_memory(backend, tf, work):
    """With set_memory_growth, thirty more gradient steps or calls of assign_add on new variables of
    1 MiB reuse the memory of the first three: the driver has to give less than 20 MiB more.
    """
    for device in backend.physical_devices():
        tf.config.experimental.set_memory_growth(device, True)
    kinds = ["device", "staging"] if backend.driver.traced else ["device"]
    for _ in range(3):
        do(backend, work)
    gauges = {kind: backend.driver.gauge(backend.cards[1], kind) for kind in kinds}

    for _ in range(30):
        do(backend, work)

    grown = {kind: taken() // MIB for kind, taken in gauges.items()}
    leaking = backend.observe("grew", [kind for kind, mib in grown.items() if mib >= 20])
    assert not leaking, f"memory use grew by these MiB: {grown}"


def trained_model(tf, device):
    model = tf.keras.Sequential([tf.keras.Input([512]), tf.keras.layers.Dense(512)])
    model.compile("sgd", "mse", jit_compile=False)
    model.fit(*[VALUES.reshape(-1, 512)[:4]] * 2, verbose=0)
    del model
    tf.keras.backend.clear_session()


@pytest.mark.needs(feature="memory-info")
@pytest.mark.source(sources.api_page("tf.keras.backend.clear_session"))
@pytest.mark.thorough
def test_clear_session_releases_a_trained_model(backend, tf):
    """Training one Keras model after another, with clear_session between them, does not add their
    weights to the "current" value of get_memory_info.
    """
    in_use = []
    for _ in range(5):
        do(backend, trained_model)
        in_use.append(tf.config.experimental.get_memory_info(backend.placed_as(1))["current"])

    assert backend.observe("models kept", (in_use[-1] - in_use[1]) // MIB > 1) is False
