"""Convolutions and their gradients."""

import numpy as np

from tfmatrix.ops.catalogue import entry, in_float32, large, sample, shape_only
from tfmatrix.ops.data_formats import channels_first
from tfmatrix.ops.expressions import call, code, op
from tfmatrix.ops.inputs import distinct, x

# For each sample: the shapes of the input and the filter, and the attributes.
PLANAR = dict(
    plain=((2, 7, 6, 3), (3, 2, 3, 4), dict(padding="SAME")),
    valid=((1, 6, 7, 5), (3, 3, 5, 2), dict(padding="VALID")),
    strided=((2, 8, 7, 3), (3, 3, 3, 4), dict(padding="SAME", strides=[1, 2, 2, 1])),
    pointwise=((2, 3, 5, 9), (1, 1, 9, 7), dict(padding="VALID")),
    whole_image=((3, 4, 4, 2), (4, 4, 2, 5), dict(padding="VALID")),
    dilated=((1, 9, 8, 2), (3, 2, 2, 3), dict(padding="SAME", dilations=[1, 2, 3, 1])),
    explicit_padding=(
        (1, 5, 6, 2),
        (3, 3, 2, 3),
        dict(padding="EXPLICIT", explicit_paddings=[0, 0, 2, 0, 1, 3, 0, 0]),
    ),
    large=((2, 33, 31, 17), (3, 3, 17, 19), dict(padding="SAME")),
)
DEPTHWISE = dict(
    plain=((2, 7, 6, 3), (3, 3, 3, 1), dict(padding="SAME")),
    multiplier=((1, 6, 7, 3), (3, 2, 3, 2), dict(padding="VALID")),
    strided=((2, 8, 7, 3), (3, 3, 3, 1), dict(padding="SAME", strides=[1, 2, 2, 1])),
    whole_image=((1, 2, 2, 4), (2, 2, 4, 1), dict(padding="VALID")),
    large=((2, 35, 33, 17), (3, 3, 17, 1), dict(padding="SAME")),
)
VOLUMES = dict(
    plain=((2, 4, 5, 3, 2), (2, 3, 2, 2, 3), dict(padding="SAME")),
    strided=((1, 5, 6, 7, 2), (3, 2, 2, 2, 3), dict(padding="VALID", strides=[1, 2, 1, 2, 1])),
    pointwise=((2, 2, 3, 2, 5), (1, 1, 1, 5, 3), dict(padding="VALID")),
)
VALID = dict(strides=[1, 1, 1, 1], padding="VALID")
# An index that is kept in 16 bits wraps around, and a GPU's grid ends there.
PAST_16_BITS = dict(
    many_filters=in_float32(op(x(1, 1, 1, 1), x(1, 1, 1, 70001), **VALID)),
    long_batch=in_float32(op(x(70001, 1, 2, 1), x(1, 2, 1, 1), **VALID)),
    long_row=in_float32(op(x(1, 1, 70001, 1), x(1, 2, 1, 1), **VALID)),
)


def output_shape(image, window, depthwise, strides, padding, dilations=None, explicit_paddings=()):
    sizes = []
    for axis in range(1, len(image) - 1):
        reach = (window[axis - 1] - 1) * (dilations[axis] if dilations else 1)
        added = reach if padding == "SAME" else sum(explicit_paddings[2 * axis : 2 * axis + 2])
        sizes.append((image[axis] + added - reach - 1) // strides[axis] + 1)
    return (image[0], *sizes, window[-1] * (window[-2] if depthwise else 1))


def forward(image, window, _, **attributes):
    return op(x(*image), x(*window), **attributes)


def for_input(image, window, output, **attributes):
    return op(list(image), x(*window), x(*output), **attributes)


def for_filter(image, window, output, **attributes):
    return op(x(*image), list(window), x(*output), **attributes)


def from_both(image, window, output, **attributes):
    return op(x(*image), x(*window), x(*output), **attributes)


def convolution(ops, table, build, more=None, numpy=None):
    image, window, _ = table["plain"]
    rank, depthwise = len(image), table is DEPTHWISE

    def made(image, window, attributes, output=None):
        attributes = dict(dict(strides=[1] * rank), **attributes)
        output = output or output_shape(image, window, depthwise, **attributes)
        return build(image, window, output, **attributes)

    same = dict(padding="SAME")
    usual = output_shape(image, window, depthwise, [1] * rank, "SAME")
    samples = {name: made(*each) for name, each in table.items()}
    samples.update({"large": large(samples["large"])} if "large" in samples else {})
    samples["many_images"] = in_float32(made((131, *image[1:]), window, same))
    if build is not from_both:
        images = {forward: [0], for_input: [0, 2], for_filter: [0, 2]}[build]
        samples["channels_first"] = channels_first(
            samples["plain"], *images, rank=rank, gives_image=build is not for_filter
        )
    samples["tensor_float"] = sample(
        made((2, *[4] * (rank - 2), 16), (*[2] * (rank - 2), 16, 8), same),
        dtypes=["float32"],
        tensor_float=True,
    )
    bad = dict(
        depths=made((*image[:-1], 7), window, same),
        rank=made(image[1:], window, same, usual),
        batch_stride=made(image, window, dict(same, strides=[2] * rank), usual),
    )
    if build is not forward:
        bad["gradient_shape"] = made(image, window, same, (usual[0], 1, *usual[2:]))
    empty_batch = made((0, *image[1:]), window, same)
    empty_output = made((image[0], window[0] - 1, *image[2:]), window, dict(padding="VALID"))
    if build is for_filter:
        empty_batch = sample(empty_batch, gives=[np.zeros(window)])
    return entry(
        ops,
        dict(samples, **(more or {})),
        dict(
            empty_batch=empty_batch,
            empty_output=shape_only(empty_output),
            filter_wider_than_image=made((1, *[1] * (rank - 2), image[-1]), window, same),
        ),
        bad,
        numpy=numpy,
        slack=4,
        multiplies=True,
    )


def conv2d(image, window, strides, padding, dilations=(1, 1, 1, 1), explicit_paddings=()):
    output = output_shape(
        image.shape, window.shape, False, strides, padding, dilations, explicit_paddings
    )
    pads = np.reshape(explicit_paddings or [0] * 8, (4, 2))
    for axis in (1, 2) if padding == "SAME" else ():
        reach = (window.shape[axis - 1] - 1) * dilations[axis] + 1
        needed = max((output[axis] - 1) * strides[axis] + reach - image.shape[axis], 0)
        pads[axis] = needed // 2, needed - needed // 2
    padded, sums = np.pad(image, pads, "constant"), np.zeros(output, image.dtype)
    for row, column in np.ndindex(window.shape[:2]):
        shifted = padded[:, row * dilations[1] :: strides[1], column * dilations[2] :: strides[2]]
        sums += shifted[:, : output[1], : output[2]] @ window[row, column]
    return sums


def grouped():
    """Not every CPU kernel has groups, so the reference convolves each group by itself."""
    image, window = x(2, 5, 6, 4), x(3, 3, 2, 6)
    images, windows = call("Split", 3, image, num_split=2), call("Split", 3, window, num_split=2)
    parts = [op(images[at], windows[at], **VALID) for at in (0, 1)]
    return sample(op(image, window, **VALID), like=call("ConcatV2", parts, 3), dtypes=["float32"])


def fused(*fused_ops):
    image, window, bias = x(2, 7, 6, 4), x(3, 3, 4, 8), x(8)
    plain = call("BiasAdd", call("Conv2D", image, window, **VALID), bias)
    result = op(
        image, window, [code("{0}", bias)], num_args=1, fused_ops=["BiasAdd", *fused_ops], **VALID
    )
    return sample(result, like=call(fused_ops[0], plain))


def dilation(ops, *gradient):
    attributes = dict(strides=[1, 1, 1, 1], rates=[1, 2, 1, 1], padding="SAME")
    return entry(
        ops,
        # The filter is too small to make two sums equal.
        op(
            distinct(1, 5, 4, 2).then("({} * 4)"),
            x(2, 2, 2, low=0, high=0.01),
            *gradient,
            **attributes,
        ),
        bad=dict(depths=op(x(1, 5, 4, 2), x(2, 2, 3), *gradient, **attributes)),
        slack=2,
    )


ENTRIES = [
    convolution("Conv2D", PLANAR, forward, dict(groups=grouped(), **PAST_16_BITS), conv2d),
    convolution(
        "Conv2DBackpropInput",
        PLANAR,
        for_input,
        dict(only_height_and_width=in_float32(op([5, 4], x(3, 2, 3, 4), x(2, 3, 3, 4), **VALID))),
    ),
    convolution("Conv2DBackpropFilter", PLANAR, for_filter),
    convolution("DepthwiseConv2dNative", DEPTHWISE, forward),
    convolution("DepthwiseConv2dNativeBackpropInput", DEPTHWISE, for_input),
    convolution("DepthwiseConv2dNativeBackpropFilter", DEPTHWISE, for_filter),
    convolution("Conv3D", VOLUMES, forward),
    convolution("Conv3DBackpropInputV2", VOLUMES, for_input),
    convolution("Conv3DBackpropFilterV2", VOLUMES, for_filter),
    convolution("Conv3DBackpropInput Conv3DBackpropFilter", VOLUMES, from_both),
    entry(
        "Conv",
        dict(
            plain=op(x(2, 7, 6, 3), x(3, 2, 3, 4), **VALID),
            line=op(x(2, 9, 3), x(3, 3, 4), strides=[1, 2, 1], padding="SAME"),
        ),
        bad=dict(depths=op(x(2, 7, 6, 4), x(3, 2, 3, 4), **VALID)),
        slack=4,
        multiplies=True,
    ),
    entry(
        "_FusedConv2D",
        dict(relu=fused("Relu")),
        left_out=dict.fromkeys(["int8", "qint8"], "the CPU has no such convolution"),
        slack=4,
        multiplies=True,
    ),
    dilation("Dilation2D"),
    dilation("Dilation2DBackpropInput Dilation2DBackpropFilter", x(1, 5, 4, 2)),
]
