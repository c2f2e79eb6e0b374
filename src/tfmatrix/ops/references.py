"""Finds the outputs that a sample should give."""

from __future__ import annotations

from typing import Any, Callable, Iterator, Sequence

from tfmatrix.ops.dtypes import HALVES, HANDLES
from tfmatrix.ops.numpy_reference import Reference, from_numpy
from tfmatrix.ops.trials import KernelUnderTest, Trial


def references(
    kernel: KernelUnderTest,
    trial: Trial,
    is_edge: bool,
    run_on_cpu: Callable[[Trial], Sequence[Any] | None],
) -> Iterator[Reference]:
    """The most trusted first. Matching any is enough, so each is computed only when asked for."""
    if trial.sample.gives is not None:
        yield Reference("the op's definition", trial.sample.gives)
        return
    outputs = _from_numpy(kernel, trial)
    if outputs is not None:
        yield Reference("NumPy", kernel.viewed(trial, outputs))
        # At an edge, libraries disagree. An accelerator may then do as the CPU does.
        if not is_edge:
            return
    wider = kernel.entry.reference_dtype(kernel.subject.dtype)
    # The CPU's kernels add halves in half precision, so a wider dtype is the better reference.
    for widened in (True, False) if kernel.subject.dtype in HALVES else (False, True):
        is_itself = kernel.is_on_cpu and not widened and not trial.sample.like
        if is_itself or (widened and not wider):
            continue
        for_cpu = kernel.for_reference(trial, widened)
        outputs = run_on_cpu(for_cpu) if for_cpu else None
        if outputs is not None:
            name = f"the CPU in {wider}" if widened else "the CPU"
            yield Reference(name, kernel.viewed(trial, outputs))


def _from_numpy(kernel: KernelUnderTest, trial: Trial) -> Sequence[Any] | None:
    program = trial.program
    if program.inputs is None or trial.sample.like or HANDLES & set(program.types.values()):
        return None
    return from_numpy(kernel.entry, _arrays(trial, program.inputs), program.attributes)


def _arrays(trial: Trial, names: Sequence[Any]) -> list[Any]:
    return [
        _arrays(trial, name) if isinstance(name, list) else trial.executable.array(name)
        for name in names
    ]
