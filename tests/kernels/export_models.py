"""Exports real models. Run by an environment's Python: export_models.py FOLDER NAME..."""

import sys
from pathlib import Path

import tensorflow as tf


def export_keras(model, path):
    if hasattr(model, "export"):
        model.export(path)
    else:
        model.save(path)


def mobilenet(path):
    export_keras(tf.keras.applications.MobileNetV2(weights=None), path)


def lstm(path):
    layers = tf.keras.layers
    model = tf.keras.Sequential(
        [tf.keras.Input((5, 3)), layers.LSTM(4, name="memory"), layers.Dense(1)]
    )
    export_keras(model, path)


def embedding(path):
    """Its training step is no signature, and its optimiser has a sparse kernel for the CPU only."""
    model = tf.Module()
    model.table = tf.Variable(tf.ones((10, 4)), name="table")
    model.head = tf.Variable(tf.ones((4, 1)), name="head")
    optimiser = tf.compat.v1.train.RMSPropOptimizer(0.1)
    ids = [tf.TensorSpec([None], tf.int32)]

    def predict(ids):
        return tf.matmul(tf.gather(model.table, ids, name="lookup"), model.head, name="project")

    def train(ids):
        with tf.GradientTape() as tape:
            loss = tf.reduce_sum(predict(ids))
        optimiser.apply_gradients([(tape.gradient(loss, model.table), model.table)])
        return loss

    model.train = tf.function(train, input_signature=ids)
    model.train.get_concrete_function()
    model.slots = optimiser.variables()
    tf.saved_model.save(model, path, signatures=tf.function(predict, input_signature=ids))


def control_flow(path):
    """One op without an accelerator kernel in each place where an op can hide."""

    def poisson(x, name):
        return tf.raw_ops.RandomPoissonV2(shape=[1], rate=x, dtype=tf.float32, name=name)[0]

    @tf.function
    def inner(x):
        return poisson(x, "in_call")

    @tf.function(input_signature=[tf.TensorSpec([], tf.float32), tf.TensorSpec([], tf.int32)])
    def serve(x, index):
        x = tf.cond(x > 0, lambda: poisson(x, "in_then"), lambda: poisson(inner(x), "in_else"))
        x = tf.switch_case(index, [lambda: x, lambda: poisson(x, "in_case")])
        (x,) = tf.while_loop(
            lambda x: poisson(x, "in_test") < 9, lambda x: [poisson(x, "in_body")], [x]
        )
        with tf.device("/CPU:0"):
            x = tf.tanh(x, name="pinned")
        data = tf.data.Dataset.from_tensors(x).map(lambda each: tf.exp(each, name="mapped"))
        return data.get_single_element()

    tf.saved_model.save(tf.Module(), path, signatures=serve)


def compiled(path):
    double = tf.function(lambda x: tf.add(x, x, name="double"), jit_compile=True)
    serve = tf.function(lambda x: double(x), input_signature=[tf.TensorSpec([2], tf.float32)])
    tf.saved_model.save(tf.Module(), path, signatures=serve)


def session_model(path):
    v1 = tf.compat.v1
    with v1.Session(graph=tf.Graph()) as session:
        x = v1.placeholder(tf.float32, [], name="x")
        weight = v1.Variable(2.0, name="weight")

        def body(x):
            draw = tf.raw_ops.RandomPoissonV2(shape=[1], rate=x, dtype=tf.float32, name="draw")
            return [tf.reshape(draw, []) * weight]

        y = v1.while_loop(lambda x: x < 9, body, [x])
        graph = session.graph.as_graph_def()
        session.run(weight.initializer)
        v1.saved_model.simple_save(session, path, {"x": x}, {"y": tf.identity(y)})
    tf.io.write_graph(graph, path, "graph.pb", as_text=False)


if __name__ == "__main__":
    for name in sys.argv[2:]:
        globals()[name](str(Path(sys.argv[1], name)))
