"""Keras layers that choose their own kernels."""

import pytest

from tfmatrix.api import short_name, sources

pytestmark = [pytest.mark.needs(cards=1, or_host=True), pytest.mark.quiet]


@pytest.mark.source(sources.plugin_issue(327), sources.plugin_issue(220), sources.issue(58866))
@pytest.mark.parametrize("layer", ["LSTM", "GRU"])
def test_a_default_recurrent_layer_runs(backend, tf, layer):
    """A recurrent layer with default settings picks no kernel that the build lacks."""
    ones = {"kernel_initializer": "ones", "recurrent_initializer": "ones"}
    outputs = []
    for device in ("/CPU:0", None):
        with tf.device(device):
            outputs.append(getattr(tf.keras.layers, layer)(2, **ones)(tf.ones([1, 2, 1])).numpy())

    backend.check_value(outputs[1], outputs[0])


@pytest.mark.source(sources.plugin_issue(327))
def test_a_generic_rnn_around_an_lstm_cell_runs(backend, tf):
    """An LSTM cell inside tf.keras.layers.RNN, the way around cuDNN, gives the CPU's numbers."""
    outputs = []
    for device in ("/CPU:0", None):
        with tf.device(device):
            cell = tf.keras.layers.LSTMCell(
                2, kernel_initializer="ones", recurrent_initializer="ones"
            )
            outputs.append(tf.keras.layers.RNN(cell)(tf.ones([1, 2, 1])).numpy())

    backend.check_value(outputs[1], outputs[0])
    if backend.driver.traced:
        assert backend.driver.cards_with("launch") == backend.cards


@pytest.mark.source(sources.plugin_issue(297), sources.plugin_issue(218))
def test_batch_normalisation_trains_on_the_card(backend, tf):
    """Batch normalisation trains on the card, with a running average where the op has one."""
    images = tf.constant([1.0, 3.0], shape=[2, 1, 1, 1])
    one, zero = tf.constant([1.0]), tf.constant([0.0])
    attributes = {"exponential_avg_factor": 0.5} if backend.answer(True) else {}

    outputs = tf.raw_ops.FusedBatchNormV3(
        x=images, scale=one, offset=zero, mean=zero, variance=one, is_training=True, **attributes
    )

    assert backend.observe("placed", short_name(outputs.y.backing_device)) == backend.placed_as(0)
    backend.check_value(outputs.y.numpy().ravel(), [-1, 1])
    backend.check_value(outputs.batch_mean, [2 * attributes.get("exponential_avg_factor", 1)])
