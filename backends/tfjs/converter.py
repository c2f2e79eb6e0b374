"""What tensorflowjs_converter, with its default options, and then a browser make of a model."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Callable, Iterable

from tfmatrix.backends.conversion import (
    Conversion,
    Converter,
    DtypeChange,
    FrozenModel,
    FrozenNode,
    Obstacle,
    OpSupport,
)
from tfmatrix.core.errors import UserError

from .kernels import Registry, kernels_of, read_registry

_WHEEL = "tensorflowjs"
# As in optimize_graph of its tf_saved_model_conversion_v2.py.
_TIDYING = ("constfold", "arithmetic", "dependency")
_PASSES = (("debug_stripper", *("pruning", *_TIDYING) * 2), ("remap", *_TIDYING))
_STRIPPED = ("Assert", "CheckNumerics", "Print")
# As in its write_weights.py, and parseDtypeParam of the graph executor.
_NARROWED = {"float64": "float32", "int64": "int32", "complex128": "complex64"}
_LOADED = {"float32", "float16", "int32", "complex64", "bool", "string", *_NARROWED}
_WRITTEN = {*_LOADED, "uint8", "uint16"}
_CAST_TO = {*_LOADED, "int8", "uint8"}
# getParamValue of the graph executor counts a control input among these ops' tensors, unless it
# comes from a NoOp.
_TAKE_A_LIST = ("AddN", "Einsum", "Pack")
_LOOP_NOTE = (
    "The model has a loop, so try it in a page. Some, such as that of Keras's LSTM, have every "
    "kernel and yet cannot be run by the graph executor."
)


def converter_for(version: str) -> Converter:
    """The converter is released with the library, but not for each of its versions."""
    if not version:
        raise UserError("the environment has no @tensorflow/tfjs")
    release = re.split("[-+]", version)[0]
    return Converter(f"{_WHEEL}<={release}", _PASSES, ("Conv2D", "MatMul"))


def judge(model: FrozenModel, wheel: Path) -> Conversion:
    version = "".join(it.stem.partition("-")[2] for it in wheel.glob(f"{_WHEEL}-*.dist-info"))
    lists = [json.loads(it.read_bytes()) for it in wheel.glob(f"{_WHEEL}/op_list/*.json")]
    if not lists:
        raise UserError(f"the wheel of {_WHEEL} {version} has no list of ops")
    accepted = {*_STRIPPED, *(each["tfOpName"] for ops in lists for each in ops)}
    # It checks before Grappler has folded constants, and again afterwards. Never the initializers.
    refused = _obstacles(model.frozen, lambda it: _why_unlisted(it, accepted))
    named = {each.op for each in refused}
    rest = [node for node in model.optimized if node.op not in named]
    refused += _obstacles(rest, lambda it: _why_unwritten(it, accepted))
    nodes = [*(it for it in rest if it.op in accepted), *model.initializers]
    registry = read_registry({node.op for node in nodes})
    cannot_run = _obstacles(nodes, lambda it: _why_it_fails(it, registry))
    ops = [
        OpSupport(op, names, kernels_of(op), registry.backends_with(kernels_of(op)))
        for op, names in _names_by(nodes, lambda it: [it.op]).items()
        if op in registry.executed
    ]
    narrowed = [
        DtypeChange(dtype, _NARROWED[dtype], names)
        for dtype, names in _names_by(model.optimized, lambda it: it.dtypes).items()
        if dtype in _NARROWED
    ]
    notes = [_LOOP_NOTE] if any(node.op == "LoopCond" for node in nodes) else []
    return Conversion(
        f"{_WHEEL} {version}", list(registry.kernels), refused, cannot_run, ops, narrowed, notes
    )


def _why_unlisted(node: FrozenNode, accepted: set[str]) -> str:
    if node.op in accepted:
        return ""
    if node.op.endswith("PartitionedCall"):
        return "the converter cannot inline this call, as happens with jit_compile"
    return "it is not in the converter's list of ops"


def _why_unwritten(node: FrozenNode, accepted: set[str]) -> str:
    if node.op not in accepted:
        return "the converter's own optimisation makes this op, which is not in its list"
    if node.op == "Const" and not _WRITTEN.issuperset(node.dtypes):
        return f"the converter cannot write a constant of {node.dtypes[0]}"
    return ""


def _why_it_fails(node: FrozenNode, registry: Registry) -> str:
    if node.op not in registry.executed:
        return "the browser's graph executor does not know this op"
    if not registry.backends_with(kernels_of(node.op)):
        return "no browser backend has a kernel"
    if node.op == "Const" and (_WRITTEN - _LOADED).intersection(node.dtypes):
        return f"the browser cannot load a constant of {node.dtypes[0]}"
    if node.op in _TAKE_A_LIST and set(node.waits_for) - {"NoOp"}:
        return "the graph executor takes its control input, as from an assert, for an operand"
    if node.op == "Cast" and not _CAST_TO.issuperset(node.dtypes):
        return f"the browser cannot cast to {node.dtypes[0]}"
    return ""


def _obstacles(nodes: Iterable[FrozenNode], why: Callable[[FrozenNode], str]) -> list[Obstacle]:
    found: dict[tuple[str, str], dict[str, None]] = {}
    for node in filter(why, nodes):
        found.setdefault((node.op, why(node)), {})[node.name] = None
    return [Obstacle(op, reason, list(names)) for (op, reason), names in sorted(found.items())]


def _names_by(
    nodes: Iterable[FrozenNode], keys: Callable[[FrozenNode], Iterable[str]]
) -> dict[str, list[str]]:
    found: dict[str, dict[str, None]] = {}
    for node in nodes:
        for key in keys(node):
            found.setdefault(key, {})[node.name] = None
    return {key: list(found[key]) for key in sorted(found)}
