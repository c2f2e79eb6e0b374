"""Which kernels each browser backend has, and as which of them TensorFlow's ops run.

TensorFlow.js names its kernels after TensorFlow's ops, but not one to one. Its graph executor,
which runs converted models, maps the rest in code. The tables say what that code does.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Collection, Mapping, Sequence

from tfmatrix.core.errors import UserError
from tfmatrix.core.record import CPU, DEVICE, HOST_MEMORY, NO_DTYPE, KernelInventory, KernelState
from tfmatrix.harness.common.run_context import NO_DRIVER

from .browser import Browser

GPU_BACKENDS = ("webgl", "webgpu")
REFERENCE = "cpu"
BACKENDS = (*GPU_BACKENDS, "wasm", REFERENCE)

# Ops that run as other kernels than that of their name. Cast, Identity and Reshape are not listed.
_RUN_AS = {
    "AddV2 BiasAdd": "Add",
    "BatchMatMulV2 MatMul": "BatchMatMul",
    "BroadcastTo": "Tile",
    "ConcatV2": "Concat",
    "Conv1D": "Conv2D",
    "DepthwiseConv2d": "DepthwiseConv2dNative",
    "Div": "RealDiv FloorDiv",
    "DivNoNan": "RealDiv Equal Select ZerosLike Tile",
    "EuclideanNorm": "Abs Pow Square Sum Sqrt",
    "FakeQuantWithMinMaxVars IdentityN Snapshot StopGradient": "Identity",
    "FloorMod": "Mod",
    "FusedBatchNormV2 FusedBatchNormV3": "FusedBatchNorm",
    "FusedDepthwiseConv2dNative": "FusedDepthwiseConv2D",
    "Gather": "GatherV2",
    "ImageProjectiveTransformV3": "Transform",
    "IRFFT": "IFFT Complex Real Imag Concat Multiply Reverse Slice",
    "LogSoftmax": "Max Sub Exp Sum Log",
    "LowerBound UpperBound": "SearchSorted",
    "MatrixBandPart": (
        "Range Sub Neg Minimum Less LessEqual GreaterEqual LogicalAnd Select Pack Unpack"
    ),
    "Mul": "Multiply",
    "Pad": "PadV2",
    "ReverseV2": "Reverse",
    "RFFT": "FFT Complex Real Imag SplitV ZerosLike",
    "SelectV2": "Select Tile",
    "Split": "SplitV",
    "Squeeze": "Reshape",
    "TopKV2": "TopK",
    "UniqueV2": "Unique",
    "_FusedConv2D": "FusedConv2D",
}
RUNS_AS = {op: kernels.split() for ops, kernels in _RUN_AS.items() for op in ops.split()}
# The graph executor computes these in JavaScript, whatever the backend.
_COMPUTED_ON_HOST = """
    EnsureShape ListDiff NonMaxSuppressionV2 NonMaxSuppressionV3 NonMaxSuppressionV4
    NonMaxSuppressionV5 Rank Shape ShapeN Size Where
""".split()  # noqa: SIM905
# And these are the executor's own work: control flow, containers, constants and random numbers.
_OF_THE_EXECUTOR = """
    Const Placeholder PlaceholderWithDefault NoOp Print Ones Zeros
    RandomStandardNormal RandomUniform RandomUniformInt TruncatedNormal
    Enter Exit If LoopCond Merge NextIteration StatelessIf StatelessWhile Switch While
    TensorArrayV3 TensorArrayCloseV3 TensorArrayConcatV3 TensorArrayGatherV3 TensorArrayReadV3
    TensorArrayScatterV3 TensorArraySizeV3 TensorArraySplitV3 TensorArrayWriteV3
    EmptyTensorList TensorListConcat TensorListConcatV2 TensorListFromTensor TensorListGather
    TensorListGetItem TensorListLength TensorListPopBack TensorListPushBack TensorListReserve
    TensorListResize TensorListScatter TensorListScatterV2 TensorListSetItem TensorListSplit
    TensorListStack HashTable HashTableV2 InitializeTable InitializeTableV2 LookupTableFind
    LookupTableFindV2 LookupTableImport LookupTableImportV2 LookupTableSize LookupTableSizeV2
""".split()  # noqa: SIM905

# An op is unknown to the executor if it finds no category for it. There is no public way to ask.
_ASK = """([backends, ops]) => {
  const modelTopology = {node: ops.map((op) => ({name: op, op})), versions: {}};
  const model = tf.loadGraphModelSync([{modelTopology, weightsManifest: []}, new ArrayBuffer(0)]);
  const {nodes} = model.executor.graph;
  const names = (backend) => tf.getKernelsForBackend(backend).map((it) => it.kernelName);
  return [backends.map(names), ops.filter((op) => nodes[op].category)];
}"""


@dataclass(frozen=True)
class Registry:
    # By backend.
    kernels: Mapping[str, Collection[str]]
    # Of the ops that were asked about, those that the graph executor knows.
    executed: Collection[str]

    def backends_with(self, kernels: Sequence[str]) -> list[str]:
        return [name for name, own in self.kernels.items() if all(it in own for it in kernels)]


def read_registry(ops: Collection[str]) -> Registry:
    with Browser(NO_DRIVER) as browser:
        kernels, executed = browser.open(REFERENCE).evaluate(_ASK, [BACKENDS, [*{*ops, "Add"}]])
    if "Add" not in executed:
        raise UserError("this release's graph executor does not say which ops it knows")
    # A row may leave out the package of a backend.
    return Registry({name: set(own) for name, own in zip(BACKENDS, kernels) if own}, set(executed))


def kernels_of(op: str) -> list[str]:
    """The kernels that a converted model needs for the op."""
    return [] if op in (*_COMPUTED_ON_HOST, *_OF_THE_EXECUTOR) else RUNS_AS.get(op, [op])


def take_inventory() -> KernelInventory:
    """Every kernel, and every op of the graph executor. A kernel is registered with no dtypes."""
    registry = read_registry([*RUNS_AS, *_COMPUTED_ON_HOST, *_OF_THE_EXECUTOR])
    registered = {name for own in registry.kernels.values() for name in own}
    ops: dict[str, dict[str, KernelState]] = {}
    runs_as = {}
    for op in sorted({*registered, *registry.executed}):
        if op in registered:
            ops[op] = dict.fromkeys(registry.backends_with([op]), DEVICE)
        elif op in RUNS_AS:
            ops[op] = dict.fromkeys(registry.backends_with(RUNS_AS[op]), DEVICE)
            runs_as[op] = RUNS_AS[op]
        elif op in _COMPUTED_ON_HOST:
            ops[op] = dict.fromkeys(registry.kernels, HOST_MEMORY)
        else:
            ops[op] = {NO_DTYPE: CPU}
    return KernelInventory("browser", ops, backends=list(registry.kernels), runs_as=runs_as)
