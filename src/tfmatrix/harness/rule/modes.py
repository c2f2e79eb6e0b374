"""Runs an op eagerly, in a tf.function or in a Session, and reads the device of every node."""

from __future__ import annotations

import importlib
import re
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any, Callable, Iterable, Iterator, Sequence, Tuple

from tfmatrix.harness.rule.ops import Op

MODES = ("eager", "function", "session")
_EXECUTING = re.compile(r"Executing op (\S+) in device (\S+)")
# Each op that ran: its type and its device.
Ran = Sequence[Tuple[str, str]]


@dataclass(frozen=True)
class OpRequest:
    op: Op
    # Outermost first.
    scopes: Sequence[Any]
    # None leaves TensorFlow's default.
    soft: bool | None
    config: Any = None


def short_name(device: str) -> str:
    """Shortens /job:localhost/replica:0/task:0/device:GPU:0 to GPU:0."""
    return device.rpartition("device:")[2]


def run_eagerly(tf: Any, request: OpRequest, log: Callable[[], str]) -> tuple[Any, Ran]:
    arguments = _eager_arguments(tf, request)
    start = len(log())
    result = _build(tf, request, arguments)
    ran = eager_ops_in(log()[start:])
    return result.numpy(), ran


def eager_ops_in(log: str) -> Ran:
    return _EXECUTING.findall(log)


def run_function(tf: Any, request: OpRequest) -> tuple[Any, Ran]:
    arguments = _eager_arguments(tf, request)
    function = tf.function(lambda *given: _build(tf, request, given), autograph=False)
    with function_graphs() as graphs:
        value = function(*arguments).numpy()
    return value, nodes_in(graphs)


@contextmanager
def function_graphs() -> Iterator[list[Any]]:
    """Gives a list that, after the block, has the partition graphs of the functions that it ran."""
    graphs: list[Any] = []
    with functions_run() as functions:
        yield graphs
    graphs.extend(graph for each in functions for graph in each.partition_graphs)


@contextmanager
def functions_run() -> Iterator[list[Any]]:
    """Gives a list that, after the block, has the FunctionGraphs of the functions that it ran."""
    # The only way to a function's partition graphs.
    context = importlib.import_module("tensorflow.python.eager.context")
    functions: list[Any] = []
    context.enable_run_metadata()
    # disable_run_metadata does not stop the recording, so it holds all since an earlier block.
    context.export_run_metadata()
    try:
        yield functions
        functions.extend(context.export_run_metadata().function_graphs)
    finally:
        context.disable_run_metadata()


def run_session(tf: Any, request: OpRequest) -> tuple[Any, Ran]:
    v1, op = tf.compat.v1, request.op
    config = v1.ConfigProto()
    if request.config is not None:
        config.CopyFrom(request.config)
    if request.soft is not None:
        config.allow_soft_placement = request.soft
    with tf.Graph().as_default():
        state = [op.state(tf)] if op.state else []
        arrays = _arrays(op)
        feeds = [v1.placeholder(op.dtype, array.shape) for array in arrays]
        result = _build(tf, request, [*state, *feeds])
        metadata = v1.RunMetadata()
        with v1.Session(config=config) as session:
            if op.state:
                session.run(v1.global_variables_initializer())
            options = v1.RunOptions(output_partition_graphs=True)
            value = session.run(result, dict(zip(feeds, arrays)), options, metadata)
    return value, nodes_in(metadata.partition_graphs)


def nodes_in(partition_graphs: Iterable[Any]) -> Ran:
    return [(node.op, node.device) for graph in partition_graphs for node in graph.node]


def by_type(ran: Ran, prefixes: Sequence[str]) -> dict[str, list[str]]:
    """For each op type, without a prefix such as _Mkl, the devices that ran one."""
    devices: dict[str, set[str]] = {}
    for op_type, device in ran:
        devices.setdefault(without_prefix(op_type, prefixes), set()).add(short_name(device))
    return {op_type: sorted(names) for op_type, names in devices.items()}


def without_prefix(op_type: str, prefixes: Sequence[str]) -> str:
    return op_type[len(max(filter(op_type.startswith, prefixes), key=len, default="")) :]


def _eager_arguments(tf: Any, request: OpRequest) -> list[Any]:
    if request.config is not None:
        raise TypeError("only a Session takes a config")
    if request.soft is not None:
        tf.config.set_soft_device_placement(request.soft)
    state = [request.op.state(tf)] if request.op.state else []
    with tf.device("/CPU:0"):
        return [*state, *map(tf.constant, _arrays(request.op))]


def _arrays(op: Op) -> list[Any]:
    import numpy

    return [numpy.array(values, op.dtype) for values in op.inputs]


def _build(tf: Any, request: OpRequest, arguments: Sequence[Any]) -> Any:
    with ExitStack() as stack:
        for scope in request.scopes:
            stack.enter_context(tf.device(scope))
        return request.op.build(tf, *arguments)
