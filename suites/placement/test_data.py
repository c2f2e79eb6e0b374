"""tf.data on a machine with GPUs."""

import pytest

from tfmatrix.api import Op, matmul, short_name, sources

pytestmark = pytest.mark.needs(cards=2, or_host=True)


def batches(tf):
    return tf.compat.v2.data.Dataset.from_tensor_slices([[1.0, 2.0], [3.0, 4.0]])


@pytest.mark.source("https://www.tensorflow.org/guide/data_performance")
@pytest.mark.basis("advice")
def test_a_dataset_yields_on_the_host(backend, tf):
    """The elements of a tf.data.Dataset are in CPU memory, also when there is a GPU."""
    devices = [short_name(batch.backing_device) for batch in batches(tf)]

    assert backend.observe("placed", devices) == ["CPU:0", "CPU:0"]


@pytest.mark.source(sources.GPU_GUIDE)
@pytest.mark.basis("documented")
def test_a_datasets_elements_feed_a_card(backend, mode):
    """A MatMul on GPU:1 can take its input from a tf.data.Dataset that is on the CPU."""

    def first_batch(tf):
        with tf.device("/CPU:0"):
            dataset = tf.compat.v1.data.Dataset.from_tensors(
                tf.constant(matmul.inputs[0], "float32")
            )
            return tf.compat.v1.data.make_one_shot_iterator(dataset).get_next()

    op = Op("MatMul", matmul.build, matmul.inputs[1:], matmul.expected, state=first_batch)

    assert backend.card_that_runs(op, on=backend.device(1), mode=mode) == backend.cards[1]


@pytest.mark.needs(or_host=False, feature="gpu-api")
@pytest.mark.source(
    sources.api_page("tf.data.experimental.prefetch_to_device"),
    sources.issue(43905),
    sources.issue(35563),
)
@pytest.mark.basis("documented")
def test_prefetching_to_a_card_puts_batches_there(backend, tf):
    """A dataset that ends with prefetch_to_device("/GPU:1") yields tensors in that GPU's memory."""
    found = list(batches(tf).apply(tf.data.experimental.prefetch_to_device(backend.device(1))))
    devices = backend.observe("placed", [short_name(batch.backing_device) for batch in found])

    assert devices == [backend.placed_as(1)] * 2
    backend.check_value([batch.numpy() for batch in found], [[1, 2], [3, 4]])


@pytest.mark.needs(cards=1)
@pytest.mark.source(
    sources.GPU_GUIDE,
    sources.api_page("tf.while_loop"),
    sources.issue(34112),
    sources.issue(34519),
    sources.issue(40904),
)
@pytest.mark.basis("documented")
def test_a_function_can_loop_over_a_dataset_inside_a_loop(backend, tf):
    """Dataset.reduce inside a tf.while_loop in a tf.function gives the right result, also when
    there is a GPU.
    """

    @tf.function(autograph=False)
    def two_epochs(dataset):
        def epoch(number, total):
            return number + 1, dataset.reduce(total, lambda so_far, batch: so_far + batch)

        return tf.while_loop(lambda number, _: number < 2, epoch, [0, tf.zeros([2])])[1]

    backend.check_value(two_epochs(batches(tf)), [8, 12])


@pytest.mark.needs(cards=2, feature="gpu-api")
@pytest.mark.source(sources.api_page("tf.data.experimental.copy_to_device"))
@pytest.mark.basis("documented")
@pytest.mark.thorough
def test_copying_a_dataset_to_a_card_keeps_its_elements(backend, tf):
    """A dataset that copy_to_device has put on GPU:1 gives its elements there, in order."""
    copied = batches(tf).apply(tf.data.experimental.copy_to_device(backend.device(1)))
    with tf.device(backend.device(1)):
        found = list(copied.prefetch(1))

    backend.check_value([batch.numpy() for batch in found], [[1, 2], [3, 4]])
    devices = backend.observe("placed", [short_name(batch.backing_device) for batch in found])
    assert devices == [backend.placed_as(1)] * 2
