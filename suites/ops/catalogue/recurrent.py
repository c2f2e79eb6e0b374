"""Recurrent cells, cuDNN's recurrent layers, and the CTC loss."""

import numpy as np

from tfmatrix.ops.catalogue import entry, sample
from tfmatrix.ops.expressions import call, code, op
from tfmatrix.ops.inputs import x

STEPS, BATCH, INPUTS, UNITS = 3, 2, 5, 4


def small(*shape):
    return x(*shape, low=-0.7, high=0.7)


def lstm_inputs(*steps, inputs=INPUTS):
    states = [small(BATCH, UNITS).then("({} * 3)"), small(BATCH, UNITS)]
    peepholes = [small(UNITS) for _ in range(3)]
    return [
        small(*steps, BATCH, inputs),
        *states,
        small(INPUTS + UNITS, 4 * UNITS),
        *peepholes,
        small(4 * UNITS),
    ]


def lstm(ops, *steps):
    return entry(
        ops,
        dict(
            plain=op(*steps, *lstm_inputs(*steps), cell_clip=-1.0),
            peepholes=op(*steps, *lstm_inputs(*steps), cell_clip=-1.0, use_peephole=True),
            clipped=op(*steps, *lstm_inputs(*steps), cell_clip=0.5),
        ),
        bad=dict(input_size=op(*steps, *lstm_inputs(*steps, inputs=3))),
        slack=4,
        multiplies=True,
    )


def lstm_gradient(ops, forward, *steps):
    def made(use_peephole):
        inputs = [*steps, *lstm_inputs(*steps)]
        gates = call(forward, *inputs, cell_clip=-1.0, use_peephole=use_peephole)
        kept = [gates[at] for at in range(7 if steps else 6)]
        given = [small(*steps, BATCH, UNITS), small(*steps, BATCH, UNITS)]
        return op(*inputs, *kept, *given, use_peephole=use_peephole)

    return entry(ops, dict(plain=made(False), peepholes=made(True)), slack=6, multiplies=True)


def gru_inputs(inputs=INPUTS):
    weights = [small(INPUTS + UNITS, 2 * UNITS), small(INPUTS + UNITS, UNITS)]
    return [small(BATCH, inputs), small(BATCH, UNITS), *weights, small(2 * UNITS), small(UNITS)]


def gru_gradient():
    inputs = gru_inputs()
    gates = call("GRUBlockCell", *inputs)
    return op(*inputs, gates[0], gates[1], gates[2], small(BATCH, UNITS))


# cuDNN's ops have no CPU kernel. Their reference is a layer of one tanh cell, written out in ops.
TANH = dict(rnn_mode="rnn_tanh")
SEQUENCE, STATE = small(STEPS, BATCH, INPUTS), small(1, BATCH, UNITS)
WEIGHTS, BIASES = [small(UNITS, INPUTS), small(UNITS, UNITS)], [small(UNITS), small(UNITS)]
GIVEN = small(STEPS, BATCH, UNITS)
SIZES = 1, UNITS, INPUTS
# Evaluated first by a sample and by its reference, so that both draw the same numbers.
ARRAYS = code("[{0}, {1}, {2}, {3}, {4}, {5}, {6}]", SEQUENCE, STATE, *WEIGHTS, *BIASES, GIVEN)
# Weights, then biases, as Keras lays them out.
PARAMS = code("tf.concat([tf.reshape(it, [-1]) for it in {0}[2:6]], 0)", ARRAYS)
WRITTEN_OUT = (
    "tf.scan(lambda state, step: tf.tanh(tf.matmul(step, {0}[2], transpose_b=True) "
    "+ tf.matmul(state, {0}[3], transpose_b=True) + {0}[4] + {0}[5]), {1}, {0}[1][0])"
)


def cudnn_inputs(version):
    return [ARRAYS[0], ARRAYS[1], 0, PARAMS, *([[STEPS] * BATCH] if version == "V3" else [])]


def cudnn_forward(version):
    like = code(WRITTEN_OUT, ARRAYS, ARRAYS[0])
    return entry(
        f"CudnnRNN{version}",
        sample(op(*cudnn_inputs(version), **TANH)[0], like=like),
        bad=dict(parameters=op(SEQUENCE, STATE, 0, x(3), *cudnn_inputs(version)[4:], **TANH)),
        slack=4,
        multiplies=True,
    )


def cudnn_backward(version):
    inputs = cudnn_inputs(version)
    forward = call(f"CudnnRNN{version}", *inputs, **TANH)
    given = [
        ARRAYS[6],
        code("tf.zeros_like({0})", forward[1]),
        code("tf.zeros_like({0})", forward[2]),
    ]
    reserves = [forward[3], *([forward[4]] if version else [])]
    result = op(*inputs, forward[0], forward[1], forward[2], *given, *reserves, **TANH)[0]
    sequence = code("tf.identity({0})", ARRAYS[0])
    like = code(
        "tf.gradients({0}, {1}, {2})[0]", code(WRITTEN_OUT, ARRAYS, sequence), sequence, ARRAYS[6]
    )
    return entry(
        f"CudnnRNNBackprop{version}",
        sample(result, like=like),
        slack=6,
        multiplies=True,
        mode="session",
    )


def round_trip(ops, to_params, from_params, **counts):
    """Packing the weights and unpacking them again gives the same numbers."""
    params = call(to_params, *SIZES, [ARRAYS[2], ARRAYS[3]], [ARRAYS[4], ARRAYS[5]], **TANH)
    unpacked = call(from_params, *SIZES, params, **counts, **TANH)
    return entry(
        ops,
        sample(unpacked, like=ARRAYS[2:6]),
        view=lambda *parts: [np.ravel(it) for it in parts],
        slack=0,
    )


def ctc_loss():
    """CTCLossV2 takes class 0 for the blank, and the CPU's CTCLoss the last class."""
    logits, places, lengths = x(6, 2, 4), [[0, 0], [0, 1], [1, 0]], [6, 5]
    rolled = code("tf.roll({0}, -1, 2)", logits)
    loss = op(logits, places, [1, 3, 2], lengths)
    expected = call("CTCLoss", rolled, places, [0, 2, 1], lengths)
    return dict(
        plain=sample(loss[0], like=expected[0]),
        gradient=sample(loss[1], like=code("tf.roll({0}, 1, 2)", expected[1])),
    )


ENTRIES = [
    lstm("LSTMBlockCell"),
    lstm("BlockLSTM BlockLSTMV2", STEPS),
    lstm_gradient("LSTMBlockCellGrad", "LSTMBlockCell"),
    lstm_gradient("BlockLSTMGrad", "BlockLSTM", STEPS),
    lstm_gradient("BlockLSTMGradV2", "BlockLSTMV2", STEPS),
    entry(
        "GRUBlockCell",
        op(*gru_inputs()),
        bad=dict(input_size=op(*gru_inputs(3))),
        slack=4,
        multiplies=True,
    ),
    entry("GRUBlockCellGrad", gru_gradient(), slack=6, multiplies=True),
    *map(cudnn_forward, ["", "V2", "V3"]),
    *map(cudnn_backward, ["", "V2", "V3"]),
    round_trip(
        "CudnnRNNCanonicalToParams CudnnRNNParamsToCanonical",
        "CudnnRNNCanonicalToParams",
        "CudnnRNNParamsToCanonical",
        num_params=2,
    ),
    round_trip(
        "CudnnRNNCanonicalToParamsV2 CudnnRNNParamsToCanonicalV2",
        "CudnnRNNCanonicalToParamsV2",
        "CudnnRNNParamsToCanonicalV2",
        num_params_weights=2,
        num_params_biases=2,
    ),
    entry(
        "CudnnRNNParamsSize",
        sample(
            op(*SIZES, **TANH),
            gives=[[UNITS * (INPUTS + UNITS + 2)]],
            view=lambda size: [np.ravel(size)],
        ),
    ),
    entry("CTCLossV2", ctc_loss(), slack=4),
]
