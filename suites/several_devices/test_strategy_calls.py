"""The rest of a strategy's API, and Keras' predict, on two GPUs."""

import numpy
import pytest

from tfmatrix.api import short_name, sources

pytestmark = [
    pytest.mark.needs(cards=2),
    pytest.mark.quiet,
    pytest.mark.thorough,
    pytest.mark.source(sources.DISTRIBUTED_GUIDE),
    pytest.mark.basis("documented"),
]
ROWS = numpy.arange(14, dtype="float32").reshape(7, 2)


@pytest.fixture
def strategy(backend, tf):
    devices = [backend.device(0), backend.device(1)]
    return tf.distribute.MirroredStrategy(devices, tf.distribute.ReductionToOneDevice())


def on_replicas(tf, strategy, step, *arguments):
    run = getattr(strategy, "run", None) or strategy.experimental_run_v2
    return tf.function(lambda: run(step, arguments), autograph=False)()


def own_number(tf, dtype="float32"):
    """1 on the first replica, and 2 on the second."""
    return tf.cast(tf.distribute.get_replica_context().replica_id_in_sync_group + 1, dtype)


def test_a_dataset_gives_each_row_to_one_replica(backend, tf, strategy):
    """A distributed dataset gives each row to exactly one replica, in order, also when the last
    batch has fewer rows than there are replicas. Each replica's work is on its own GPU.
    """
    batches = strategy.experimental_distribute_dataset(
        tf.data.Dataset.from_tensor_slices(ROWS).batch(3)
    )

    results = [on_replicas(tf, strategy, tf.negative, batch) for batch in batches]

    parts = [it for each in results for it in strategy.experimental_local_results(each)]
    backend.check_value(numpy.concatenate([each.numpy() for each in parts]), -ROWS, 0)
    placed = [short_name(each.backing_device) for each in parts[:2]]
    assert backend.observe("placed", placed) == [backend.placed_as(0), backend.placed_as(1)]


def test_a_dataset_of_strings_is_distributed_to_its_end(backend, tf, strategy):
    """A distributed dataset of strings, which stay on the host, gives each one and then ends."""
    words = [b"a", b"b", b"c", b"d", b"e"]
    dataset = tf.data.Dataset.from_tensor_slices(words).batch(2)

    batches = list(strategy.experimental_distribute_dataset(dataset))

    parts = [it for each in batches for it in strategy.experimental_local_results(each)]
    assert [word for each in parts for word in each.numpy()] == words


def test_each_aggregation_combines_the_replicas_updates(backend, tf, strategy):
    """A variable that each replica assigns holds the sum, the mean or the first replica's value, as
    its aggregation says, whether it is synchronised on write or on read.
    """
    for when in (tf.VariableSynchronization.ON_WRITE, tf.VariableSynchronization.ON_READ):
        for name, expected in {"SUM": 3, "MEAN": 1.5, "ONLY_FIRST_REPLICA": 1}.items():
            how = tf.VariableAggregation[name]
            with strategy.scope():
                variable = tf.Variable(0.0, False, synchronization=when, aggregation=how)

            def assign(variable=variable):
                variable.assign(own_number(tf))

            on_replicas(tf, strategy, assign)

            backend.check_value(variable.read_value().numpy(), expected, 0, name=f"{when} {name}")


def test_a_list_of_any_dtypes_is_reduced(backend, tf, strategy):
    """One all_reduce of several tensors gives each its own sum, whatever its shape and dtype."""
    for dtype in ("float16", "float32", "float64", "int64"):

        def step(dtype=dtype):
            parts = [own_number(tf, dtype) * it.astype(dtype) for it in (ROWS, ROWS[0], ROWS[3, 1])]
            return tf.distribute.get_replica_context().all_reduce(tf.distribute.ReduceOp.SUM, parts)

        for total, part in zip(on_replicas(tf, strategy, step), (ROWS, ROWS[0], ROWS[3, 1])):
            for copy in strategy.experimental_local_results(total):
                backend.check_value(copy.numpy(), 3 * part, 0, name=dtype)


def test_predictions_keep_the_order_of_their_inputs(backend, tf, strategy):
    """On two replicas, Model.predict gives one row for each input, in order, and get_weights gives
    what set_weights has set.
    """
    weights = [ROWS[1:3], ROWS[0]]
    with strategy.scope():
        model = tf.keras.Sequential([tf.keras.Input([2]), tf.keras.layers.Dense(2)])
        model.compile("sgd", "mse")
    model.set_weights(weights)

    backend.check_value(model.predict(ROWS, batch_size=4, verbose=0), ROWS @ weights[0] + ROWS[0])
    backend.check_value(model.get_weights()[0], weights[0], 0)


def test_one_device_strategy_uses_its_card(backend, tf):
    """OneDeviceStrategy("/GPU:1") makes its variables on that GPU, and runs its steps there."""
    strategy = tf.distribute.OneDeviceStrategy(backend.device(1))
    with strategy.scope():
        variable = tf.Variable(ROWS)

    with backend.watch() as watch:
        result = on_replicas(tf, strategy, lambda: tf.matmul(variable, variable, True))

    backend.check_value(result.numpy(), ROWS.T @ ROWS)
    assert backend.observe("placed", watch.placed["MatMul"]) == [backend.placed_as(1)]
    assert short_name(variable.handle.device) == backend.placed_as(1)


@pytest.mark.needs(emulator=True)
def test_one_device_strategy_leaves_the_other_card_alone(backend, tf):
    """With memory growth, OneDeviceStrategy("/GPU:1") takes no memory on GPU:0."""
    for device in backend.physical_devices():
        tf.config.experimental.set_memory_growth(device, True)
    backend.logical_devices()
    taken = backend.driver.gauge(backend.cards[0], "device")

    strategy = tf.distribute.OneDeviceStrategy(backend.device(1))
    with tf.device("/CPU:0"):
        rows = tf.constant(ROWS)
    backend.check_value(on_replicas(tf, strategy, tf.negative, rows).numpy(), -ROWS, 0)

    assert backend.observe("memory", taken()) == 0


def test_each_replica_draws_its_own_random_numbers(backend, tf, strategy):
    """Dropout drops other elements on each replica, and a random initializer gives every copy of a
    variable the same values.
    """
    with strategy.scope():
        variable = tf.Variable(lambda: tf.random.uniform([64]))

    dropped = on_replicas(tf, strategy, lambda: tf.nn.dropout(tf.ones([64]), rate=0.5))

    first, second = (each.numpy() for each in strategy.experimental_local_results(dropped))
    assert set(first) == set(second) == {0, 2}
    assert first.tolist() != second.tolist(), "both replicas dropped the same elements"
    first, second = (each.numpy() for each in strategy.experimental_local_results(variable))
    backend.check_value(second, first, 0)


def test_a_model_with_an_embedding_trains_as_on_one_device(backend, tf, strategy):
    """On two replicas, Model.fit with an Embedding, Adam, sample weights and validation data gives
    the weights that it gives on the CPU, and the same losses and metric to callbacks.
    """
    words, labels = numpy.array([[0, 3], [3, 3], [1, 0], [2, 1]]), numpy.array([0, 1, 1, 0])

    def trained():
        layers = tf.keras.layers
        words_in = tf.keras.Input([2], dtype="int64")
        logits = layers.GlobalAveragePooling1D()(layers.Embedding(7, 2)(words_in))
        model = tf.keras.Model(words_in, layers.Softmax()(logits))
        model.set_weights([numpy.cos(ROWS)])
        adam = tf.keras.optimizers.Adam(0.1, epsilon=0.01)
        model.compile(adam, "sparse_categorical_crossentropy", metrics=["accuracy"])
        options = {"sample_weight": ROWS[:4, 1], "validation_data": (words[::-1], labels)}
        numbers = []

        def keep(_, logs):
            numbers.extend(float(logs[name]) for name in sorted(logs))

        options["callbacks"] = [
            tf.keras.callbacks.LambdaCallback(on_epoch_end=keep, on_train_batch_end=keep)
        ]
        model.fit(words, labels, 4, 2, verbose=0, shuffle=False, **options)
        return [*model.get_weights()[0].ravel(), *numbers]

    with tf.device("/CPU:0"):
        expected = trained()
    with strategy.scope():
        backend.check_value(trained(), expected, absolute=1e-3)
