"""What was saved on a GPU is loaded on another, or by a process that has none."""

import numpy
import pytest

from tfmatrix.api import short_name, sources

pytestmark = [
    pytest.mark.needs(cards=2),
    pytest.mark.quiet,
    pytest.mark.source(sources.api_page("tf.saved_model.experimental.VariablePolicy")),
    pytest.mark.basis("advice"),
]
IMAGES = numpy.random.RandomState(0).normal(size=(2, 4, 4, 2)).astype("float32")
WEIGHTS = numpy.random.RandomState(1).normal(size=(300, 301)).astype("float32")
LAYERS = {
    "convolutional": lambda layers: [layers.Conv2D(2, 3), layers.MaxPooling2D(2), layers.Flatten()],
    "lstm": lambda layers: [layers.Reshape((4, 8)), layers.LSTM(2)],
}


def without_gpus(backend):
    backend.set_visibility("-1")
    assert backend.physical_devices() == []
    return backend.tf


def serve(backend, folder):
    tf = without_gpus(backend)
    loaded = tf.compat.v2.saved_model.load(folder)
    (output,) = loaded.signatures["serving_default"](tf.constant(IMAGES)).values()
    return output.numpy()


def restore(backend, prefix):
    tf = without_gpus(backend)
    variable = tf.Variable(numpy.zeros_like(WEIGHTS))
    tf.train.Checkpoint(weights=variable).restore(prefix).assert_existing_objects_matched()
    return variable.numpy()


@pytest.mark.parametrize("name", LAYERS)
@pytest.mark.source(sources.issue(77442), sources.issue(18504, "keras-team/keras"))
def test_a_model_exported_on_a_card_is_served_on_the_cpu(backend, tf, tmp_path, name):
    """A Keras model that has run on GPU:1 is exported as a SavedModel. In a process with no GPU,
    its signature gives the same output.
    """
    server = backend.process()
    with tf.device(backend.device(1)):
        model = tf.keras.Sequential(
            [tf.keras.Input(IMAGES.shape[1:]), *LAYERS[name](tf.keras.layers)]
        )
        expected = model(tf.constant(IMAGES)).numpy()
    if backend.driver.traced:
        assert backend.cards[1] in backend.driver.cards_with("launch")

    export = getattr(model, "export", lambda folder: tf.saved_model.save(model, folder))
    export(str(tmp_path))

    backend.check_value(server.call(serve, str(tmp_path)), expected, absolute=5e-3)


def test_a_checkpoint_of_mirrored_variables_is_restored_on_the_cpu(backend, tf, tmp_path):
    """A variable that MirroredStrategy keeps on two GPUs is updated and saved in a checkpoint. A
    process with no GPU restores every bit of it.
    """
    server = backend.process()
    with tf.distribute.MirroredStrategy([backend.device(1), backend.device(0)]).scope():
        variable = tf.Variable(WEIGHTS)
        variable.assign_add(WEIGHTS)

    prefix = tf.train.Checkpoint(weights=variable).save(str(tmp_path / "checkpoint"))

    backend.check_value(server.call(restore, prefix), 2 * WEIGHTS, 0)


@pytest.mark.source(sources.issue(34718), sources.issue(23236))
@pytest.mark.thorough
def test_what_is_loaded_under_a_scope_is_on_that_card(backend, tf, tmp_path):
    """Under tf.device("/GPU:1"), a SavedModel can be loaded and a checkpoint restored. Their
    variables are then on that GPU, with the saved values.
    """
    saved = tf.train.Checkpoint(weights=tf.Variable(WEIGHTS))
    tf.saved_model.save(saved, str(tmp_path / "model"))
    prefix = saved.save(str(tmp_path / "checkpoint"))

    with tf.device(backend.device(1)):
        loaded = tf.compat.v2.saved_model.load(str(tmp_path / "model")).weights
        restored = tf.Variable(numpy.zeros_like(WEIGHTS))
        tf.train.Checkpoint(weights=restored).restore(prefix)

    placed = [short_name(each.device) for each in (loaded, restored)]
    assert backend.observe("placed", placed) == [backend.placed_as(1)] * 2
    backend.check_value([loaded.numpy(), restored.numpy()], [WEIGHTS] * 2, 0)


@pytest.mark.needs(feature="saved-devices")
@pytest.mark.source(sources.issue(53743))
@pytest.mark.basis("documented")
@pytest.mark.thorough
def test_saved_variable_devices_are_restored(backend, tf, tmp_path):
    """With the policy SAVE_VARIABLE_DEVICES, a SavedModel's variables return to their devices."""
    saved, devices = tf.Module(), ["CPU:0", backend.placed_as(1)]
    saved.each = []
    for device in devices:
        with tf.device(f"/device:{device}"):
            saved.each.append(tf.Variable(1.0))
    policy = tf.saved_model.experimental.VariablePolicy.SAVE_VARIABLE_DEVICES
    options = {"experimental_variable_policy": policy}
    tf.saved_model.save(saved, str(tmp_path), options=tf.saved_model.SaveOptions(**options))

    loaded = tf.saved_model.load(str(tmp_path), options=tf.saved_model.LoadOptions(**options))

    assert backend.observe("placed", [short_name(each.device) for each in loaded.each]) == devices


@pytest.mark.needs(cards=2)
@pytest.mark.source(
    sources.api_page("tf.graph_util.import_graph_def"), sources.api_page("tf.Operation")
)
@pytest.mark.basis("documented")
@pytest.mark.thorough
def test_a_serialised_graph_keeps_its_devices(backend, tf):
    """A MatMul that names GPU:1 runs there after its graph is rebuilt from a GraphDef, from a
    MetaGraphDef or from single NodeDefs.
    """
    v1 = tf.compat.v1
    with tf.Graph().as_default() as original, tf.device(backend.device(1)):
        fed = v1.placeholder(tf.float32, [1, 1], "fed")
        tf.matmul(fed, fed, name="square")
        graph_def, meta_graph = original.as_graph_def(), v1.train.export_meta_graph()

    def from_nodes():
        make, inputs = getattr(tf.Operation, "from_node_def", tf.Operation), []
        for node in graph_def.node:
            inputs = make(node, v1.get_default_graph(), inputs).outputs * 2

    ways = {
        "GraphDef": lambda: tf.import_graph_def(graph_def, name=""),
        "MetaGraphDef": lambda: v1.train.import_meta_graph(meta_graph),
        "NodeDef": from_nodes,
    }
    placed = {}
    for name, rebuild in ways.items():
        with tf.Graph().as_default(), v1.Session() as session:
            rebuild()
            options, metadata = v1.RunOptions(output_partition_graphs=True), v1.RunMetadata()
            backend.check_value(session.run("square:0", {"fed:0": [[3]]}, options, metadata), [[9]])
        placed[name] = backend.ops_in(metadata.partition_graphs)["MatMul"]

    assert backend.observe("placed", placed) == {name: [backend.placed_as(1)] for name in ways}
