"""What a software renderer cannot decide, since the shading languages leave it to each GPU."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Sequence

import numpy

from tfmatrix.ops.catalogue import Sample

# Ops whose shaders call a built-in function that SwiftShader computes coarsely, with how far off
# the result may then be. WGSL allows sin and cos an error of 2^-11, and GLSL ES any.
_COARSE = {
    **dict.fromkeys(("Sin", "Cos", "FFT", "IFFT", "RFFT", "IRFFT"), ("sin() and cos()", 2**-11)),
    "Tan": ("tan()", 2**-7),
    **dict.fromkeys(("SparseToDense", "TensorScatterUpdate"), ("mix()", 2**-21)),
}
# webgl has formulas of its own for these.
_COARSE_ON_WEBGPU = {"Asinh": ("asinh()", 2**-9), "Atanh": ("atanh()", 2**-21), **_COARSE}
# Ops whose shaders may call exp(), log() or pow() where an argument or the result is not finite.
# What those then give is undefined.
_UNDEFINED = """
    Acosh Asinh Atanh Cosh Elu EuclideanNorm Exp Expm1 FloorMod Log Log1p LogSoftmax Mod Pow Rsqrt
    Selu Sigmoid Sinh Softmax Softplus Tanh
""".split()  # noqa: SIM905
# SwiftShader takes ten seconds for each: they make webgpu dispatch 70,001 workgroups.
_TOO_SLOW = {"many_rows", "many_filters", "long_batch", "long_row"}


def is_too_slow(backend: str, sample: str) -> bool:
    return backend == "webgpu" and sample in _TOO_SLOW


def with_leeway(backend: str, op: str, sample: Sample) -> tuple[str, Sample] | None:
    """The function that may be coarse, and the sample with the tolerance that allows for it."""
    coarse = (_COARSE_ON_WEBGPU if backend == "webgpu" else _COARSE).get(op)
    return coarse and (coarse[0], replace(sample, within=coarse[1]))


def without_undefined(
    backend: str, op: str, outputs: Sequence[Any], expected: Sequence[Any]
) -> list[Any] | None:
    """The outputs, with the expected value wherever either one is not finite."""
    # WGSL says the same of clamp().
    is_undefined = op in _UNDEFINED or (backend, op) == ("webgpu", "Relu6")
    if not is_undefined or [*map(numpy.shape, outputs)] != [*map(numpy.shape, expected)]:
        return None
    return [
        numpy.where(numpy.isfinite(output) & numpy.isfinite(wanted), output, wanted)
        for output, wanted in zip(outputs, expected)
    ]
