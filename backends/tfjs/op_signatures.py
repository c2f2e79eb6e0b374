"""What an op's definition would tell the op cases, if a browser's environment had TensorFlow."""

from __future__ import annotations

from typing import Any, Mapping, TypeVar

_Value = TypeVar("_Value")
DTYPES = {"f": "float32", "i": "int32", "b": "bool", "c": "complex64"}


def _by_op(table: Mapping[str, _Value]) -> dict[str, _Value]:
    return {op: value for ops, value in table.items() for op in ops.split()}


def _by_op_name(table: Mapping[str, str]) -> dict[str, str]:
    return {op: letters for letters, ops in table.items() for op in ops.split()}


# The dtypes under test, as letters of DTYPES. Any other op runs in float32.
_UNDER_TEST = _by_op_name(
    {
        "fi": """
            Abs Add AddN AddV2 ArgMax ArgMin BiasAdd ClipByValue Cumprod Cumsum Diag Div Equal Fill
            FloorDiv FloorMod Greater GreaterEqual Less LessEqual LowerBound Max Maximum Min Minimum
            MirrorPad Mod Mul Neg NotEqual OneHot Pad PadV2 Pow Prod Range Relu ScatterNd Sign
            SparseToDense Square SquaredDifference Sub Sum TensorScatterUpdate TopKV2 Unique
            UnsortedSegmentSum UpperBound
        """,
        "fib": """
            BroadcastTo Cast Concat ConcatV2 Gather GatherNd GatherV2 OnesLike Pack ReverseV2 Select
            SelectV2 Slice Split SplitV StridedSlice Tile Transpose Unpack Where ZerosLike
        """,
        "i": "BitwiseAnd BroadcastArgs SparseReshape",
        "b": "All Any LogicalAnd LogicalNot LogicalOr",
        "c": "ComplexAbs FFT IFFT IRFFT Imag Real",
    }
)
# A letter for each input, or T for the dtype under test. The last letter stands for the rest too.
_INPUTS = _by_op_name(
    {
        "Ti": """
            All Any ArgMax ArgMin BatchToSpaceND BroadcastTo ConcatV2 Cumprod Cumsum EuclideanNorm
            ExpandDims Gather GatherNd GatherV2 IRFFT MatrixBandPart Max Mean Min MirrorPad
            Multinomial Pad Prod RFFT Reshape ResizeBilinear ResizeNearestNeighbor
            ResizeNearestNeighborGrad ReverseV2 Slice SpaceToBatchND SparseSegmentMean
            SparseSegmentSum SplitV StridedSlice Sum Tile TopKV2 Transpose UnsortedSegmentSum
        """,
        "iT": """
            AvgPool3DGrad AvgPoolGrad Concat Conv2DBackpropInput Conv3DBackpropInputV2
            DepthwiseConv2dNativeBackpropInput Fill Split
        """,
        "TiT": """
            Conv2DBackpropFilter Conv3DBackpropFilterV2 DepthwiseConv2dNativeBackpropFilter PadV2
            TensorScatterUpdate
        """,
        "iiT": "Bincount DenseBincount OneHot SparseToDense",
        "iTi": "ScatterNd",
        "iTiT": "SparseFillEmptyRows",
        "bT": "Select SelectV2",
        "Tb": "Reverse",
        "TTi": "CropAndResize LinSpace",
        "TTiT": """
            ImageProjectiveTransformV3 NonMaxSuppressionV2 NonMaxSuppressionV3 NonMaxSuppressionV4
        """,
    }
)
# What a real graph has and a sample leaves out, where TensorFlow.js has another default or none.
# "T" stands for the dtype under test, and "N" for the length of the list among the inputs.
DEFAULTS: dict[str, dict[str, Any]] = _by_op(
    {
        "Cast": {"DstT": "float32"},
        "Concat ConcatV2 Einsum": {"N": "N"},
        "Conv2D DepthwiseConv2dNative": {"dilations": [1] * 4},
        "Conv3D": {"dilations": [1] * 5, "data_format": "NDHWC"},
        "DepthToSpace": {"data_format": "NHWC"},
        "Fill OneHot": {"T": "T"},
        "FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3": {"is_training": True},
        "ImageProjectiveTransformV3": {"fill_mode": "CONSTANT"},
        "Range": {"Tidx": "T"},
        "_FusedMatMul": {"num_args": "N"},
    }
)
# Attributes that TensorFlow.js does not offer, with the values that need no support. Its list of
# ops marks most of them as notSupported. A sample with another value is not run.
UNSUPPORTED: dict[str, dict[str, Any]] = _by_op(
    {
        """
        AvgPool AvgPool3D AvgPool3DGrad AvgPoolGrad BiasAdd MaxPool3D MaxPool3DGrad MaxPoolGrad
        DepthwiseConv2dNative DepthwiseConv2dNativeBackpropFilter DepthwiseConv2dNativeBackpropInput
        Conv3DBackpropFilterV2 Conv3DBackpropInputV2
        """: {"data_format": None},
        "Conv2DBackpropFilter Conv2DBackpropInput": {"data_format": None, "dilations": None},
        "Conv3D": {"data_format": "NDHWC"},
        "Equal NotEqual": {"incompatible_shape_error": None},
        "FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3": {"is_training": False},
        "MaxPool": {"data_format": None, "explicit_paddings": None},
        "OneHot": {"axis": None},
    }
)
# How many outputs an op has, or the attribute that says so. "N" is as in DEFAULTS.
OUTPUTS: dict[str, int | str] = _by_op(
    {
        "MaxPoolWithArgmax NonMaxSuppressionV4 SparseReshape TopKV2 Unique": 2,
        "SparseFillEmptyRows": 4,
        "Split SplitV": "num_split",
        "Unpack": "num",
        "IdentityN ShapeN": "N",
    }
)

_WINDOW = "{{filterSize: {ksize}, strides: {strides}, pad: {pad}}}"
_STEPS = "strides: {strides}, dilations: 1, pad: {pad}, dataFormat: 'NHWC'"
_SAMPLING = "{{alignCorners: {align_corners}, halfPixelCenters: {half_pixel_centers}}}"
# Kernels that the graph executor never runs, most of them gradients: their inputs and attributes.
DIRECT = _by_op(
    {
        "AvgPoolGrad AvgPool3DGrad": "{{dy: {1}, input: tf.zeros({0}.arraySync())}}, " + _WINDOW,
        "MaxPoolGrad MaxPool3DGrad": "{{input: {0}, output: {1}, dy: {2}}}, " + _WINDOW,
        "Conv2DBackpropFilter Conv3DBackpropFilterV2 DepthwiseConv2dNativeBackpropFilter": (
            "{{x: {0}, dy: {2}}}, {{filterShape: {1}.arraySync(), " + _STEPS + "}}"
        ),
        "Conv3DBackpropInputV2 DepthwiseConv2dNativeBackpropInput": (
            "{{filter: {1}, dy: {2}}}, {{inputShape: {0}.arraySync(), " + _STEPS + "}}"
        ),
        "Diag": "{{x: {0}}}",
        "Dilation2DBackpropFilter Dilation2DBackpropInput": (
            "{{x: {0}, filter: {1}, dy: {2}}}, "
            "{{strides: {strides}, dilations: {rates}, pad: {pad}}}"
        ),
        "EluGrad": "{{dy: {0}, y: {1}}}",
        "LRNGrad": (
            "{{dy: {0}, x: {1}, y: {2}}}, "
            "{{depthRadius: {depth_radius}, bias: {bias}, alpha: {alpha}, beta: {beta}}}"
        ),
        "NonMaxSuppressionV3 NonMaxSuppressionV4": (
            "{{boxes: {0}, scores: {1}}}, {{maxOutputSize: {2}.arraySync(), iouThreshold: "
            "{3}.arraySync(), scoreThreshold: {4}.arraySync(), "
            "padToMaxOutputSize: {pad_to_max_output_size}}}"
        ),
        "ResizeBilinearGrad": "{{dy: {0}, images: {1}}}, " + _SAMPLING,
        "ResizeNearestNeighborGrad": (
            "{{dy: {0}, images: tf.zeros([{0}.shape[0], ...{1}.arraySync(), {0}.shape[3]])}}, "
            + _SAMPLING
        ),
        "TopK": "{{x: {0}}}, {{k: {k}, sorted: true}}",
        "UnsortedSegmentSum": "{{x: {0}, segmentIds: {1}}}, {{numSegments: {2}.arraySync()}}",
    }
)
DIRECT_DEFAULTS = {
    **dict.fromkeys(("align_corners", "half_pixel_centers", "pad_to_max_output_size"), False),
    "depth_radius": 5,
    "bias": 1,
    "alpha": 1,
    "beta": 0.5,
}
# These only relabel their input. It is put on the GPU first, and must stay there.
RELABELLING = frozenset(
    {"Complex", "ExpandDims", "Identity", "IdentityN", "Imag", "Real", "Reshape", "Snapshot"}
    | {"Squeeze", "StopGradient", "FakeQuantWithMinMaxVars"}
)


def dtypes_of(op: str) -> list[str]:
    return [DTYPES[letter] for letter in _UNDER_TEST.get(op, "f")]


def input_dtype(op: str, position: int, under_test: str) -> str:
    letters = _INPUTS.get(op, "T")
    return DTYPES.get(letters[min(position, len(letters) - 1)], under_test)
