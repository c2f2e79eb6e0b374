"""Saves the named models, each with an input and its output in NAME.json. Needs TensorFlow 2."""

import json
import sys
from pathlib import Path

import numpy as np
import tensorflow as tf

FOLDER, WANTED = Path(sys.argv[1]), sys.argv[2:]
MATRIX = np.linspace(0.1, 3, 16, dtype="f").reshape(4, 4)
WORDS = np.array(["a", "z"])


def note_result(name, given):
    signature = (loaded := tf.saved_model.load(str(FOLDER / name))).signatures["serving_default"]
    (output,) = signature(tf.constant(given)).values()
    example = {"input": given.tolist(), "dtype": tf.constant(given).dtype.name}
    example["output"] = output.numpy().ravel().tolist()
    (FOLDER / f"{name}.json").write_text(json.dumps(example))
    del loaded


def save(name, function, given=MATRIX, kept=lambda: tf.Variable(MATRIX / 4)):
    """`function` takes the input and what the model keeps. A second signature is unconvertible."""
    if name in WANTED:
        module = tf.Module()
        module.kept = kept()
        serve = tf.function(lambda x: {"y": function(x, module.kept)}, autograph=False)
        inverse = tf.function(lambda x: tf.linalg.inv(x), autograph=False)
        signatures = {
            "serving_default": serve.get_concrete_function(
                tf.TensorSpec.from_tensor(tf.constant(given))
            ),
            "inverse": inverse.get_concrete_function(tf.TensorSpec([4, 4])),
        }
        tf.saved_model.save(module, str(FOLDER / name), signatures)
        note_result(name, given)


def export(name, given, layers):
    if name in WANTED:
        tf.keras.utils.set_random_seed(0)
        first = tf.keras.Input(given.shape[1:], dtype=given.dtype.name)
        model = tf.keras.Sequential([first, *layers(tf.keras.layers)])
        model.export(str(FOLDER / name), verbose=False)
        note_result(name, given)


def mixed(x, weights):
    tf.debugging.assert_less(x, 1e6)
    return tf.argmax(tf.cast(tf.einsum("ij,jk->ik", x, weights), tf.float64) * 3.5)


def checked_first(x, weights):
    """Stripping the check leaves a control input on the Einsum."""
    tf.debugging.assert_less(x, 1e6)
    product = tf.einsum("ij,jk->ik", tf.debugging.check_numerics(x, "x"), weights)
    return tf.argmax(tf.cast(product, tf.float64) * 3.5)


def looping(x, weights):
    def step(count, value):
        return count + 1, tf.cond(value[0, 0] > 0, lambda: -value, lambda: value * 2)

    # Constant folding removes this Einsum.
    start = x + tf.einsum("ij,jk->ik", weights, weights)
    return tf.while_loop(lambda count, _: count < 3, step, (0, start))[1]


def unlisted(x, weights):
    """The converter refuses even the op that it could fold into a constant."""
    tf.print(x)
    return tf.function(tf.sin, jit_compile=True)(x) + tf.linalg.det(weights)


def table(from_file):
    if from_file:
        (path := FOLDER / "words.txt").write_text("a\nb\n")
        source = tf.lookup.TextFileInitializer(str(path), tf.string, -2, tf.int64, -1)
    else:
        source = tf.lookup.KeyValueTensorInitializer(["a"], [1])
    return tf.lookup.StaticHashTable(source, -1)


save("mixed", mixed)
save("checked_first", checked_first)
save("loop", looping)
save("unlisted", unlisted)
save("counts", lambda x, weights: weights.assign_add(x) + 1)
save("unique", lambda x, _: tf.unique(x[0]).y)
save("int16", lambda x, _: tf.cast(tf.cast(x, tf.int16), tf.float32))
save("int8_weights", lambda x, _: tf.cast(x, tf.int8) * np.arange(4, dtype="i1"))
save("uint8_weights", lambda x, _: tf.cast(x, tf.uint8) * np.arange(4, dtype="u1"))
save("ragged", lambda x, _: tf.ragged.range(tf.cast(x[3], tf.int32)).to_tensor())
save("table", lambda x, it: it.lookup(x), WORDS, lambda: table(from_file=False))
save("table_from_file", lambda x, it: it.lookup(x), WORDS, lambda: table(from_file=True))
export(
    "convolutional",
    np.sin(np.arange(192, dtype="f")).reshape(1, 8, 8, 3),
    lambda it: [
        *(it.Conv2D(4, 3), it.BatchNormalization(), it.ReLU(), it.DepthwiseConv2D(3), it.PReLU()),
        *(
            it.MaxPool2D(),
            it.Flatten(),
            it.Dropout(0.5),
            it.Dense(5, "tanh"),
            it.Dense(3, "softmax"),
        ),
    ],
)
export("recurrent", np.array([[1, 5, 2]], "i"), lambda it: [it.Embedding(9, 4), it.LSTM(3)])
export("gelu", MATRIX, lambda it: [it.LayerNormalization(), it.Dense(3, "gelu")])
if "frozen.pb" in WANTED:
    with tf.Graph().as_default() as graph:
        matrix = tf.compat.v1.placeholder(tf.float32, [4, 4], "x")
        tf.nn.relu(matrix, "y")
        tf.linalg.cholesky(matrix, "unused")
    (FOLDER / "frozen.pb").write_bytes(graph.as_graph_def().SerializeToString())
