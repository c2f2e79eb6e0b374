"""Computes a sample's outputs with the catalogue's NumPy function. Needs no TensorFlow."""

from __future__ import annotations

from typing import Any, Mapping, NamedTuple, Sequence

import numpy

from tfmatrix.core.comparison import as_numbers
from tfmatrix.ops.catalogue import Entry


class Reference(NamedTuple):
    name: str
    outputs: Sequence[Any]


def from_numpy(
    entry: Entry, inputs: Sequence[Any] | None, attributes: Mapping[str, Any]
) -> list[Any] | None:
    """Each input is an array, or a list of them. None if NumPy cannot say."""
    if entry.numpy is None or inputs is None:
        return None
    with numpy.errstate(all="ignore"):
        outputs = entry.numpy(*map(_precise, inputs), **attributes)
    if outputs is NotImplemented:
        return None
    return outputs if isinstance(outputs, list) else [outputs]


def _precise(array: Any) -> Any:
    if isinstance(array, list):
        return list(map(_precise, array))
    array = as_numbers(array)
    return array.astype(numpy.result_type(array, "d")) if array.dtype.kind in "fc" else array
