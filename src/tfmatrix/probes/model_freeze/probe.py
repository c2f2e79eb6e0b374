"""Freezes and optimises a model with the functions of TensorFlow that a converter calls."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, Iterator, Sequence

import numpy
import tensorflow as tf
from tensorflow.core.protobuf import device_properties_pb2
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2
from tensorflow.python.grappler import cluster, tf_optimizer

from tfmatrix.backends.conversion import Converter, FrozenModel, FrozenNode
from tfmatrix.core.errors import UserError
from tfmatrix.core.text import one_line
from tfmatrix.probes.model_check.formats import GRAPH, META_GRAPH
from tfmatrix.probes.model_check.model import node_name, read_message, read_model
from tfmatrix.probes.tf_internals.dtypes import REF, dtype_name, tensor_dtypes
from tfmatrix.probes.tf_internals.placer import Placer
from tfmatrix.probes.tf_internals.registry import Registry
from tfmatrix.probes.tf_internals.serve import serve

_DEFAULT_SIGNATURE = "serving_default"
_MAKES_A_TABLE = re.compile("HashTable|InitializeTable|LookupTableImport")
_VARIABLES = ("VarHandleOp", "VariableV2", "Variable")
_ERROR_CHARACTERS = 500


class _Freezer:
    def __init__(self, registry: Registry, converter: Converter) -> None:
        self._registry, self._converter = registry, converter
        self.model = FrozenModel()

    def add_graph(self, path: Path, definition: Any) -> None:
        if any(node.op in _VARIABLES for node in definition.node):
            raise UserError(
                f"{path} has variables but not their values, so it cannot be converted; give a "
                "SavedModel's folder, or a frozen graph"
            )
        # Whatever its outputs are, a converter reads the whole of a graph that is frozen already.
        used = {node_name(each) for node in definition.node for each in node.input}
        outputs = [node.name for node in definition.node if node.name not in used]
        self._add(_imported(definition), outputs)

    def add_signatures(self, folder: str, meta: Any, names: Sequence[str]) -> None:
        tags = list(meta.meta_info_def.tags)
        loaded = tf.saved_model.load(folder, tags)
        for name in names:
            function = loaded.signatures[name]
            outputs = [node_name(each.name) for each in function.outputs]
            try:
                frozen = convert_variables_to_constants_v2(function, aggressive_inlining=True).graph
            # A converter tries TensorFlow 1's way after any error.
            except Exception as error:
                frozen = _frozen_in_session(folder, tags, outputs, error)
            self._add(frozen, outputs)
        if any(node.op.startswith("LookupTable") for node in self.model.optimized):
            found = self.nodes(meta.graph_def)
            self.model.initializers = [it for it in found if _MAKES_A_TABLE.search(it.op)]

    def nodes(self, definition: Any) -> list[FrozenNode]:
        ops = {f"^{node.name}": node.op for node in _every_node(definition)}
        return [
            FrozenNode(it.name, it.op, self._dtypes(it), [ops[at] for at in it.input if at in ops])
            for it in _every_node(definition)
        ]

    def _dtypes(self, node: Any) -> list[str]:
        if node.op not in self._registry.ops:
            return []
        attributes = self._registry.attributes(node.op, node.attr)
        numbers = tensor_dtypes(self._registry.ops[node.op].output_arg, attributes)
        return sorted({dtype_name(number % REF) for number in numbers})

    def _add(self, graph: Any, outputs: Sequence[str]) -> None:
        # Grappler reads the outputs from this collection.
        for name in outputs:
            graph.add_to_collection("train_op", graph.get_operation_by_name(name))
        definition = graph.as_graph_def()
        self.model.frozen += self.nodes(definition)
        *first, last = self._converter.passes
        for optimizers in first:
            definition = _optimized(graph, definition, optimizers)
        for node in definition.node:
            if node.op in self._converter.fused_on_cpu:
                node.device = "/device:CPU:0"
        definition = _optimized(graph, definition, last)
        self.model.optimized += self.nodes(definition)
        self.model.beyond_int32 += [it.name for it in _every_node(definition) if _is_wide(it)]


def _every_node(definition: Any) -> Iterator[Any]:
    yield from definition.node
    for function in definition.library.function:
        yield from function.node_def


def _is_wide(node: Any) -> bool:
    if node.op != "Const" or node.attr["dtype"].type != tf.int64.as_datatype_enum:
        return False
    values = tf.make_ndarray(node.attr["value"].tensor)
    return bool((values != values.astype(numpy.int32)).any())


def _imported(definition: Any) -> Any:
    with tf.Graph().as_default() as graph:
        tf.import_graph_def(definition, name="")
    return graph


def _frozen_in_session(folder: str, tags: list[str], outputs: list[str], first: Exception) -> Any:
    """If this fails too, the `first` error says more."""
    v1 = tf.compat.v1
    with suppress(Exception), tf.Graph().as_default() as graph, v1.Session() as session:
        v1.saved_model.load(session, tags, folder)
        whole = graph.as_graph_def()
        return _imported(v1.graph_util.convert_variables_to_constants(session, whole, outputs))
    raise first


def _optimized(graph: Any, definition: Any, optimizers: Sequence[str]) -> Any:
    config = tf.compat.v1.ConfigProto()
    config.graph_options.rewrite_options.optimizers[:] = optimizers
    gpu = device_properties_pb2.NamedDevice(name="/GPU:0")
    gpu.properties.type = "GPU"
    gpu.properties.environment["architecture"] = "4"
    meta = tf.compat.v1.train.export_meta_graph(graph_def=definition, graph=graph)
    return tf_optimizer.OptimizeGraph(config, meta, cluster=cluster.Cluster(devices=[gpu]))


def _chosen(meta: Any, asked: Sequence[str], notes: list[str]) -> list[str]:
    names = sorted(name for name in meta.signature_def if not name.startswith("__"))
    for name in asked:
        if name not in names:
            known = ", ".join(names) or "none"
            raise UserError(f"the model has no signature {one_line(name)}; it has {known}")
    chosen = list(asked) or ([_DEFAULT_SIGNATURE] if _DEFAULT_SIGNATURE in names else names)
    others = ", ".join(name for name in names if name not in chosen)
    if others:
        notes.append(f"One signature is converted at a time. --signature checks others: {others}.")
    if names and not asked and _DEFAULT_SIGNATURE not in names:
        notes.append(
            f"There is no {_DEFAULT_SIGNATURE}, so the converter must be told a signature."
        )
    return chosen


def freeze(registry: Registry, _: Placer, given: str, settings: str, *asked: str) -> FrozenModel:
    freezer = _Freezer(registry, Converter(**json.loads(settings)))
    model = freezer.model
    path, kind, parsed = read_message(Path(given), model.notes)
    if kind == META_GRAPH:
        raise UserError(
            f"{path} is a MetaGraphDef, which cannot be converted; give a SavedModel's folder, "
            "or a frozen graph"
        )
    if kind == GRAPH:
        # For its error about a graph with no nodes.
        read_model(path)
        definition = parsed
    else:
        definition = parsed.graph_def
        model.entry_points = _chosen(parsed, asked, model.notes)
        if not model.entry_points:
            model.error = "it has no signature; save it with `signatures`"
            return model
    known = {*registry.ops, *(each.signature.name for each in definition.library.function)}
    unknown = [FrozenNode(it.name, it.op) for it in _every_node(definition) if it.op not in known]
    if unknown:
        model.frozen, model.error = unknown, "it has ops that TensorFlow does not know"
        return model
    try:
        if kind == GRAPH:
            freezer.add_graph(path, definition)
        else:
            freezer.add_signatures(str(path.parent), parsed, model.entry_points)
    except UserError:
        raise
    # Whatever stops TensorFlow here stops a converter, which calls the same functions.
    except Exception as error:
        model.error = f"{type(error).__name__}: {one_line(str(error), _ERROR_CHARACTERS)}"
    return model


if __name__ == "__main__":
    serve(freeze)
