"""Makes the op cases of a run, from the catalogue and the build's kernel inventory."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Collection, Iterator, Mapping

import pytest

from tfmatrix.core.op_cases import (
    ALL,
    BAD_INPUT,
    COMMON,
    DERIVED,
    EDGES,
    NO_ENTRY,
    PLACEMENT,
    VALUES,
    OpCaseId,
    parse_op_case,
)
from tfmatrix.core.record import CPU, NO_DTYPE, STATES, KernelInventory
from tfmatrix.harness.common.collection import OP_SELECTION
from tfmatrix.harness.common.op_selection import OpSelection
from tfmatrix.ops.catalogue import Entry, left_out
from tfmatrix.ops.dtypes import NUMBERS

# What `--ops common` runs: these ops, each in those of its dtypes that the build has.
CommonTier = Mapping[str, Collection[str]]

# The cases of one pair run together. Each later question may damage a process, or needs its own.
_TOGETHER = (PLACEMENT, VALUES, EDGES)
_LATER = (BAD_INPUT, *DERIVED)
_UNKNOWN = left_out("", NO_ENTRY)
_PREFERRED = ("float32", NO_DTYPE, "float64", "int64", "complex64", "float16")


@dataclass(frozen=True)
class OpCase:
    id: OpCaseId
    # The pair's key in the kernel inventory.
    key: str
    entry: Entry


def parametrize(
    metafunc: pytest.Metafunc, catalogue: Mapping[str, Entry], common: CommonTier
) -> None:
    """Gives a rule named test_QUESTION an `op_case` for each kernel that the run selects."""
    selection = metafunc.config.stash.get(OP_SELECTION, OpSelection())
    question = metafunc.function.__name__[len("test_") :]
    cases = [
        case
        for op, keys in selected(selection, {} if question in DERIVED else common)
        for case in _cases(question, op, keys, catalogue.get(op, _UNKNOWN), selection.inventory)
        if selection.only is None or str(case.id) in selection.only
    ]
    metafunc.parametrize("op_case", list(map(_parameter, cases)))


def _parameter(case: OpCase) -> Any:
    question, op, variant = case.id
    if question in _TOGETHER:
        order = f"0 {op} {variant} {_TOGETHER.index(question)}"
    else:
        order = f"{_LATER.index(question) + 1} {op} {variant}"
    marks = [pytest.mark.shares_process(order)]
    reason = case.entry.why_left_out(case.key)
    marks += [pytest.mark.left_out(reason)] if reason else []
    return pytest.param(case, id=case.id.parameters, marks=marks)


def selected(selection: OpSelection, common: CommonTier) -> Iterator[tuple[str, list[str]]]:
    """Each op of the run, with those of its keys in the kernel inventory that are to run."""
    inventory = selection.inventory
    own = {case.op for case in map(parse_op_case, selection.only or ()) if case}
    for op in sorted(inventory.ops if selection.only is None else own):
        states = inventory.ops[op]
        keys = [key for key in states if states[key] != CPU or not inventory.device_type]
        usual = [key for key in keys if op in common and key in (NO_DTYPE, *common[op])]
        if op in selection.names or (selection.tier == ALL and not selection.own_kernels_only):
            yield op, keys
        elif selection.tier == ALL:
            own_keys = (inventory.of_plugin or {}).get(op, ())
            yield op, [key for key in keys if key in (*own_keys, *usual)]
        elif selection.tier == COMMON and op in common:
            yield op, usual


def _cases(
    question: str, op: str, keys: list[str], entry: Entry, inventory: KernelInventory
) -> Iterator[OpCase]:
    runnable = [key for key in keys if not entry.why_left_out(key)]
    states = inventory.ops[op]
    preferred = [key for key in _PREFERRED if key in runnable] + runnable
    if question in DERIVED:
        # Ops with `computes` are XLA's own and the like, which no program calls by itself.
        if preferred and inventory.device_type and entry.computes is None:
            key = min(preferred, key=lambda key: STATES.index(states[key]))
            yield OpCase(OpCaseId(question, op, key), key, entry)
        return
    if question == BAD_INPUT:
        for name, sample in entry.bad.items():
            fitting = [key for key in preferred if sample.dtypes is None or key in sample.dtypes]
            if fitting:
                key = min(fitting, key=lambda key: STATES.index(states[key]))
                yield OpCase(OpCaseId(question, op, name), key, entry)
        return
    if not inventory.device_type:
        keys = runnable = [key for key in runnable if _has_own_reference(key, states, entry)]
    for key in keys if question == VALUES else runnable:
        if {PLACEMENT: inventory.device_type, VALUES: True, EDGES: entry.edges}[question]:
            yield OpCase(OpCaseId(question, op, key), key, entry)


def _has_own_reference(key: str, keys: Collection[str], entry: Entry) -> bool:
    """Whether there is something to compare the CPU's kernel with."""
    # The CPU has kernels that only pass a tensor on for dozens of other dtypes.
    if key.rpartition("=")[2] not in NUMBERS | {"bool", NO_DTYPE}:
        return False
    if entry.computes is not None and key not in entry.computes:
        return False
    samples = [each for each in entry.ordinary.values() if not each.needs_accelerator]
    is_given = any(each.gives is not None or each.like is not None for each in samples)
    return bool(samples and (entry.numpy or is_given or entry.reference_dtype(key) in keys))
