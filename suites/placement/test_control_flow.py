"""Where the ops inside loops, branches and nested functions run."""

import numpy
import pytest

from tfmatrix.api import sources

pytestmark = [
    pytest.mark.needs(cards=2, kernels="MatMul"),
    pytest.mark.quiet,
    pytest.mark.thorough,
    pytest.mark.source(sources.GPU_GUIDE, "https://www.tensorflow.org/guide/function"),
    pytest.mark.basis("documented"),
]
MATRIX = numpy.array([[1, 2], [3, 4]], "float32")


def programs(tf):
    """Each gives the cube of its matrix. AutoGraph turns their Python into graph ops."""

    def loop_over_a_range(x):
        power = x
        for _ in tf.range(2):
            power = tf.matmul(power, x)
        return power

    def loop_over_a_tensor(x):
        for each in tf.stack([x, x]):
            x = tf.matmul(x, each)
        return x

    def while_loop(x):
        power = x
        while power[0, 0] < 30:
            power = tf.matmul(power, x)
        return power

    def branch(x):
        if x[0, 0] > 0:
            x = tf.matmul(tf.matmul(x, x), x)
        return x

    def nested_function(x):
        return tf.function(lambda it: tf.matmul(tf.matmul(it, it), it), autograph=False)(x)

    def map_fn(x):
        return tf.map_fn(lambda it: tf.matmul(tf.matmul(it, it), it), x[None])[0]

    return [loop_over_a_range, loop_over_a_tensor, while_loop, branch, nested_function, map_fn]


@pytest.mark.parametrize("index", [None, 1], ids=["default", "card1"])
def test_the_body_of_a_loop_or_a_branch_runs_on_the_card(backend, tf, index):
    """In a tf.function, a MatMul inside a loop over a range or a tensor, inside a branch or inside
    another function runs on the GPU of the caller's scope, or else on the first.
    """
    device, placed = backend.placed_as(index or 0), {}
    for program in programs(tf):
        with backend.watch() as watch, tf.device(index and backend.device(index)):
            cube = tf.function(program)(tf.constant(MATRIX)).numpy()
        backend.check_value(cube, MATRIX @ MATRIX @ MATRIX, name=program.__name__)
        placed[program.__name__] = watch.placed.get("MatMul", [])

    elsewhere = backend.observe("elsewhere", {k: it for k, it in placed.items() if it != [device]})
    assert not elsewhere, f"MatMul did not run on {device} alone: {elsewhere}"


@pytest.mark.needs(emulator=True)
@pytest.mark.source(sources.issue(32138))
def test_the_body_of_a_loop_over_a_dataset_runs_on_the_card(backend, tf):
    """In a tf.function, a MatMul inside a loop over a dataset runs on the first GPU."""
    with tf.device("/CPU:0"):
        dataset = tf.data.Dataset.from_tensor_slices([MATRIX, MATRIX])

    def loop(x):
        for each in dataset:
            x = tf.matmul(x, each)
        return x

    backend.check_value(tf.function(loop)(tf.constant(MATRIX)).numpy(), MATRIX @ MATRIX @ MATRIX)

    # The body is a dataset op's function, which is in no partition graph.
    assert backend.driver.cards_with("launch") == [backend.cards[0]]


@pytest.mark.needs(emulator=True)
@pytest.mark.source(sources.api_page("tf.device"))
@pytest.mark.parametrize("layer", ["SimpleRNN", "LSTM"])
def test_a_model_under_a_cpu_scope_leaves_the_cards_alone(backend, tf, layer):
    """Under tf.device("/CPU:0"), a recurrent Keras model is built, trained, evaluated and called
    without any kernel on a GPU.
    """
    sequences, layers = numpy.stack([MATRIX, -MATRIX]), tf.keras.layers
    with tf.device("/CPU:0"):
        recurrent = getattr(layers, layer)(2)
        model = tf.keras.Sequential([tf.keras.Input([2, 2]), recurrent, layers.Dense(2)])
        model.compile("adam", "mse")
        model.fit(sequences, MATRIX, verbose=0)
        loss = model.evaluate(sequences, MATRIX, verbose=0)
        predicted = model.predict(sequences, verbose=0)

    backend.check_value(loss, numpy.mean((predicted - MATRIX) ** 2))
    assert backend.driver.cards_with("launch") == []
