"""Where the functions that make a tensor, a variable or a layer put it."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy
import pytest

from tfmatrix.api import short_name, sources

pytestmark = [pytest.mark.needs(cards=2), pytest.mark.quiet, pytest.mark.thorough]
VALUES = numpy.ones((2, 3), "float32")


def weight_of(tf, layer):
    layer.build(VALUES.shape)
    return tf.convert_to_tensor(layer.weights[0])


MAKERS = {
    "constant": lambda tf: tf.constant(VALUES),
    "constant of a list": lambda tf: tf.constant([1.0, 2.0]),
    "convert_to_tensor": lambda tf: tf.convert_to_tensor(VALUES),
    "identity": lambda tf: tf.identity(VALUES),
    "cast": lambda tf: tf.cast(VALUES, tf.float16),
    "zeros": lambda tf: tf.zeros([200, 300]),
    "ones": lambda tf: tf.ones([2, 3]),
    "zeros_like": lambda tf: tf.zeros_like(VALUES),
    "fill": lambda tf: tf.fill([2, 3], 5.0),
    "range": lambda tf: tf.range(5.0),
    "eye": lambda tf: tf.eye(3),
    "one_hot": lambda tf: tf.one_hot(numpy.int64([1]), 3),
    "random.uniform": lambda tf: tf.random.uniform([2, 3]),
    "random.normal": lambda tf: tf.random.normal([2, 3]),
    "random.truncated_normal": lambda tf: tf.random.truncated_normal([2, 3]),
    "stateless_uniform": lambda tf: tf.random.stateless_uniform([2, 3], [1, 2]),
    "dropout": lambda tf: tf.nn.dropout(VALUES, rate=0.5),
    "Variable": lambda tf: tf.Variable(VALUES).read_value(),
    "Variable of a callable": lambda tf: tf.Variable(lambda: tf.ones([2])).read_value(),
    "weight of Dense": lambda tf: weight_of(tf, tf.keras.layers.Dense(2)),
    "weight of Embedding": lambda tf: weight_of(tf, tf.keras.layers.Embedding(2, 2)),
}


@pytest.mark.source(sources.GPU_GUIDE, sources.api_page("tf.device"), sources.issue(42242))
@pytest.mark.basis("documented")
def test_a_new_tensor_is_on_the_device_of_its_scope(backend, tf):
    """Under tf.device, constants, fills, random numbers, variables and a layer's weights are made
    in the memory of that device, whichever device made the same value before.
    """
    elsewhere = {}
    for device in (backend.placed_as(0), backend.placed_as(1), "CPU:0"):
        with tf.device(f"/device:{device}"):
            made = {name: short_name(make(tf).backing_device) for name, make in MAKERS.items()}
        elsewhere.update({f"{name} on {device}": it for name, it in made.items() if it != device})

    backend.observe("elsewhere", elsewhere)
    assert elsewhere == backend.answer({}), f"these were made elsewhere: {elsewhere}"


@pytest.mark.source(sources.api_page("tf.device"))
@pytest.mark.basis("documented")
def test_each_thread_has_its_own_scope(backend, tf):
    """Threads that run ops at once, each under its own tf.device, keep to their devices."""
    devices = [backend.placed_as(0), backend.placed_as(1), "CPU:0"]
    together = threading.Barrier(len(devices), timeout=60)
    # Starting the runtime from several threads at once is another question.
    backend.logical_devices()

    def work(device):
        with tf.device(f"/device:{device}"):
            together.wait()
            products = [tf.matmul(VALUES * step, VALUES.T) for step in range(20)]
            together.wait()
        backend.check_value([each.numpy()[0, 0] for each in products], range(0, 60, 3), 0)
        return sorted({short_name(each.backing_device) for each in products})

    with ThreadPoolExecutor(len(devices)) as pool:
        placed = list(pool.map(work, devices))

    assert backend.observe("placed", placed) == [[device] for device in devices]
