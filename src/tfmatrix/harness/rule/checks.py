"""How `backend.check_value()` and `backend.raises()` decide, and how they word a failure."""

from __future__ import annotations

import json
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Callable, Iterator, Sequence

from tfmatrix.core.comparison import Tolerance, as_numbers, mismatch
from tfmatrix.core.expectations import matches
from tfmatrix.core.normalise import normalise

# Records a value under a name, and returns the value.
Observe = Callable[[str, Any], Any]

# Real GPUs may multiply float32 as TensorFloat-32, which has a ten-bit mantissa.
_GPU_PRECISION = Tolerance(relative=2e-3, absolute=1e-5)
# Users' known issues quote up to this much of a wrong array.
_QUOTED_CHARACTERS = 200
_MOST_OBSERVED_VALUES = 16


def check_value(
    value: Any, expected: Any, tolerance: float | None, absolute: float, name: str, observe: Observe
) -> None:
    value, expected = as_numbers(value), as_numbers(expected)
    allowed = _GPU_PRECISION if tolerance is None else Tolerance(tolerance)
    wrong = mismatch(value, expected, replace(allowed, absolute=allowed.absolute + absolute))
    if wrong:
        observe("wrong value", _as_observation(value))
    if wrong and name:
        wrong = replace(wrong, description=f"{observe('wrong', name)}: {wrong}")
    assert not wrong, f"{wrong}\nthe value is {_start_of(value)}, not {_start_of(expected)}"


@contextmanager
def raises(kind: Any, parts: Sequence[str], observe: Observe) -> Iterator[None]:
    # Not at the top: backends import tfmatrix.api in the tool's Python, which has no pytest.
    import pytest

    try:
        yield
    except AssertionError:
        raise
    except Exception as error:
        # Without the Python traceback, which would quote the op's name from the rule's code.
        message = normalise(str(getattr(error, "message", error)))
        observe("error", f"{type(error).__name__}: {message}")
        if not isinstance(error, kind):
            raise
        missing = [part for part in parts if not matches(message, part)]
        if missing:
            pytest.fail(f"the {type(error).__name__} does not say {missing}: {message}")
    else:
        observe("error", "none")
        kinds = kind if isinstance(kind, tuple) else (kind,)
        pytest.fail(f"no {' or '.join(each.__name__ for each in kinds)} was raised")


def _start_of(array: Any) -> str:
    corner = array[(..., *[slice(_QUOTED_CHARACTERS // len("0, "))] * array.ndim)]
    text = str(corner.tolist())
    return text if len(text) <= _QUOTED_CHARACTERS else f"{text[:_QUOTED_CHARACTERS]} ..."


def _as_observation(array: Any) -> Any:
    if array.size > _MOST_OBSERVED_VALUES:
        return f"an array of shape {array.shape}"
    # JSON has no NaN, infinity or complex number, so they become text.
    return json.loads(json.dumps(array.tolist(), default=str), parse_constant=str)
