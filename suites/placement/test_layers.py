"""Keras layers that choose their kernels by device."""

import re
from itertools import product

import numpy
import pytest

from tfmatrix.api import short_name, sources

pytestmark = [pytest.mark.needs(cards=1, or_host=True), pytest.mark.basis("documented")]
ONES = {"kernel_initializer": "ones", "recurrent_initializer": "ones"}
# The ops that do a recurrent layer's arithmetic, as the placement log shows them.
RECURRENT_OPS = r"Executing op \w*(?:MatMul|CudnnRNN\w*) in device (\S+)"
SEQUENCES = numpy.random.RandomState(0).normal(size=(3, 4, 2)).astype("float32")
STATE = SEQUENCES[:, 0]
# Keras uses cuDNN only if the padding is at the end.
LENGTHS = numpy.array([[4, 1, 3], [4, 0, 3], [4, 0, 4], [4, 4, 4], [2, 2, 1]])
MASKS = numpy.arange(4) < LENGTHS[..., None]


def check_recurrent_layer(backend, make_layer):
    """With no tf.device scope, the layer computes on the first GPU what it does on the CPU."""
    tf = backend.tf
    with tf.device("/CPU:0"):
        inputs = tf.ones([1, 2, 1])
        expected = make_layer()(inputs).numpy()
    layer = make_layer()
    layer.build(inputs.shape)
    log_start, trace_start = len(backend.log()), len(backend.driver.events())

    backend.check_value(layer(inputs).numpy(), expected)

    devices = map(short_name, re.findall(RECURRENT_OPS, backend.log()[log_start:]))
    assert backend.observe("placed", sorted(set(devices))) == [backend.placed_as(0)]
    if backend.driver.traced:
        assert backend.driver.cards_with("launch", trace_start) == backend.cards


@pytest.mark.source(
    sources.GPU_GUIDE, sources.plugin_issue(327), sources.plugin_issue(220), sources.issue(58866)
)
@pytest.mark.needs(kernels="MatMul")
@pytest.mark.parametrize("layer", ["LSTM", "GRU"])
def test_a_default_recurrent_layer_runs(backend, tf, layer):
    """tf.keras.layers.LSTM and GRU with default arguments run on the GPU, if there is one, and give
    the same output as on the CPU.
    """
    check_recurrent_layer(backend, lambda: getattr(tf.keras.layers, layer)(2, **ONES))


@pytest.mark.source(sources.GPU_GUIDE, sources.plugin_issue(327))
@pytest.mark.needs(kernels="MatMul")
def test_a_generic_rnn_around_an_lstm_cell_runs(backend, tf):
    """tf.keras.layers.RNN around an LSTMCell, which avoids cuDNN, runs on the GPU, if there is one,
    and gives the same output as on the CPU.
    """
    check_recurrent_layer(backend, lambda: tf.keras.layers.RNN(tf.keras.layers.LSTMCell(2, **ONES)))


@pytest.mark.quiet
@pytest.mark.needs(feature="cuda", or_host=False)
@pytest.mark.source(
    sources.api_page("tf.keras.layers.LSTM"), sources.api_page("tf.keras.layers.GRU")
)
@pytest.mark.thorough
def test_a_recurrent_layers_options_hold_with_cudnn(backend, tf):
    """With return_sequences, return_state, an initial state and a mask, LSTM and GRU give on a GPU
    the outputs and states that an RNN around their cell gives on the CPU.
    """
    options = {"return_sequences": True, "return_state": True, "zero_output_for_mask": True}
    sequences, state, *masks = map(tf.constant, (SEQUENCES, STATE, *MASKS))
    for (name, states), mask in product([("LSTM", [state, state]), ("GRU", [state])], masks):
        layer = getattr(tf.keras.layers, name)(2, **options)
        outputs = layer(sequences, mask=mask, initial_state=states)
        with tf.device("/CPU:0"):
            generic = tf.keras.layers.RNN(layer.cell, **options)
            expected = generic(sequences, mask=mask, initial_state=states)

        shapes = [[tuple(it.shape) for it in each] for each in (outputs, expected)]
        assert shapes[0] == shapes[1], f"{name} gives the shapes {shapes[0]}, not {shapes[1]}"
        for output, wanted in zip(outputs, expected):
            backend.check_value(output.numpy(), wanted.numpy(), absolute=3e-3, name=name)


@pytest.mark.quiet
@pytest.mark.needs(kernels="FusedBatchNormV3")
@pytest.mark.source(
    sources.api_page("tf.raw_ops.FusedBatchNormV3"),
    sources.plugin_issue(297),
    sources.plugin_issue(218),
)
def test_batch_normalisation_trains_on_the_card(backend, tf):
    """FusedBatchNormV3 in training mode runs on the GPU, if there is one, and applies
    exponential_avg_factor in releases that have that attribute.
    """
    images = tf.constant([1.0, 3.0], shape=[2, 1, 1, 1])
    one, zero = tf.constant([1.0]), tf.constant([0.0])
    attributes = {"exponential_avg_factor": 0.5} if backend.answer(True) else {}

    outputs = tf.raw_ops.FusedBatchNormV3(
        x=images, scale=one, offset=zero, mean=zero, variance=one, is_training=True, **attributes
    )

    assert backend.observe("placed", short_name(outputs.y.backing_device)) == backend.placed_as(0)
    backend.check_value(outputs.y.numpy().ravel(), [-1, 1])
    backend.check_value(outputs.batch_mean, [2 * attributes.get("exponential_avg_factor", 1)])
