"""The terminal output of `tfmatrix kernels`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

from tfmatrix.core.record import (
    CPU,
    DEVICE,
    HOST_MEMORY,
    NO_DTYPE,
    STATES,
    STATUSES,
    KernelInventory,
    KernelState,
    Status,
)
from tfmatrix.core.text import escape_ci_commands, plural
from tfmatrix.kernels.recorded_runs import RecordedRuns
from tfmatrix.kernels.text import op_label, wrapped

_FINDINGS_SHOWN = 20
_OPS_NAMED = 30


def findings(inventory: KernelInventory, ops: Collection[str]) -> list[str]:
    twice = [
        f"{op} has two kernels that match the same node" for op in inventory.duplicates if op in ops
    ]
    return twice + [
        f"{op_label(each['op'], each['dtype'])}: the registry says {each['registry']}, "
        f"the placer {each['placer']}"
        for each in inventory.disagreements
        if each["op"] in ops
    ]


def overview(inventories: Mapping[str, KernelInventory], runs: Mapping[str, RecordedRuns]) -> str:
    blocks = (
        "\n".join([*_overview_lines(env, inventory), *_run_totals(runs[env])])
        for env, inventory in inventories.items()
    )
    return escape_ci_commands("\n\n".join(blocks)) + "\n"


def answers(
    inventories: Mapping[str, KernelInventory], runs: Mapping[str, RecordedRuns], ops: Sequence[str]
) -> str:
    width = max(map(len, inventories)) + 2
    lines = []
    for op in ops:
        lines.append(op)
        for env, inventory in inventories.items():
            for number, (place, dtypes) in enumerate(_places(inventory, op)):
                label = f"{'' if number else env:<{width}}"
                lines += wrapped(dtypes, 2, f"{label}{place:<19}") or [f"  {label}{place}"]
            lines += wrapped(", ".join(inventory.runs_as.get(op, ())), width + 2, "runs as: ")
            lines += wrapped(_tensorflows_dtypes(inventory, op), width + 2, "not the plugin's: ")
            for outcome in _outcomes(inventory, runs[env], op):
                lines += wrapped(outcome, width + 2, "when run: ")
            lines += [f"  {'':<{width}}finding: {each}" for each in findings(inventory, [op])]
        lines.append("")
    lines += [f"{env}: {_how_checked(inventory)}" for env, inventory in inventories.items()]
    lines += [f"{env}: {each.source}" for env, each in runs.items()]
    return escape_ci_commands("\n".join(lines)) + "\n"


def _outcomes(inventory: KernelInventory, runs: RecordedRuns, op: str) -> Iterator[str]:
    states = inventory.ops.get(op, {})
    unseen = [key for key in states if states[key] != CPU or not inventory.device_type]
    for outcome in runs.outcomes.get(op, ()):
        yield _with_variants(outcome.words, outcome.variants)
        if not outcome.is_bad_input:
            unseen = [key for key in unseen if key not in outcome.variants]
    if unseen and runs.outcomes:
        yield _with_variants("no result", unseen)


def _with_variants(words: str, variants: Sequence[str]) -> str:
    listed = ", ".join(each for each in variants if each != NO_DTYPE)
    return f"{words} for {listed}" if listed else words


def _run_totals(runs: RecordedRuns) -> Iterator[str]:
    pairs: Counter[Status] = Counter()
    for outcome in (each for outcomes in runs.outcomes.values() for each in outcomes):
        if not outcome.is_bad_input:
            pairs[outcome.example.status] += len(outcome.variants)
    if pairs:
        counts = ", ".join(f"{pairs[status]:,} {status}" for status in STATUSES if pairs[status])
        yield f"  pairs when run: {counts}"
    yield f"  {runs.source}"


def _places(inventory: KernelInventory, op: str) -> Iterator[tuple[str, str]]:
    if not inventory.ops.get(op):
        yield "no kernel on any device" if op in inventory.ops else "unknown to this build", ""
    for state, place in _words(inventory).items():
        keys = [key for key, found in inventory.ops.get(op, {}).items() if found == state]
        if keys:
            yield place, ", ".join(key for key in keys if key != NO_DTYPE)
    found = inventory.ops.get(op) or {NO_DTYPE: CPU}
    lacking = [name for name in inventory.backends if not found.keys() & {name, NO_DTYPE}]
    if lacking:
        yield "no kernel on", ", ".join(lacking)


def _of_tensorflow(inventory: KernelInventory, op: str) -> list[str]:
    """The dtypes in which a plugin's devices have the op although the plugin has no kernel."""
    if inventory.of_plugin is None:
        return []
    own = inventory.of_plugin.get(op, ())
    states = inventory.ops.get(op, {})
    return [key for key, state in states.items() if state != CPU and key not in own]


def _tensorflows_dtypes(inventory: KernelInventory, op: str) -> str:
    keys = _of_tensorflow(inventory, op)
    if not keys:
        return ""
    if op not in (inventory.of_plugin or ()):
        return f"TensorFlow gives every {inventory.device_type} device this op"
    return f"TensorFlow gives every {inventory.device_type} device {', '.join(keys)}"


def _origins(inventory: KernelInventory) -> Iterator[str]:
    own = inventory.of_plugin
    if own is None:
        return
    given = {op: _of_tensorflow(inventory, op) for op in inventory.ops}
    names = f": {', '.join(sorted(own))}" if 0 < len(own) <= _OPS_NAMED else ""
    pairs = sum(map(len, own.values()))
    yield from wrapped(
        f"{plural(len(own), 'op')}, {plural(pairs, 'pair')}{names}", 2, "the plugin's own kernels: "
    )
    more_ops = sum(bool(keys) and op not in own for op, keys in given.items())
    yield (
        f"  those that TensorFlow gives every {inventory.device_type} device: "
        f"{plural(more_ops, 'more op')}, {plural(sum(map(len, given.values())), 'pair')}"
    )


def _words(inventory: KernelInventory) -> dict[KernelState, str]:
    if inventory.backends:
        return {DEVICE: "a kernel on", HOST_MEMORY: "in host memory on", CPU: "needs no kernel"}
    kind = inventory.device_type
    return {DEVICE: kind, HOST_MEMORY: f"{kind}, host memory", CPU: "CPU only"}


def _overview_lines(env: str, inventory: KernelInventory) -> Iterator[str]:
    yield f"{env}: {plural(len(inventory.ops), 'op')}"
    if inventory.backends:
        yield from _backend_totals(inventory)
        return
    pairs = Counter(state for dtypes in inventory.ops.values() for state in dtypes.values())
    best = Counter(
        min(each.values(), key=STATES.index, default="") for each in inventory.ops.values()
    )
    for state, place in _words(inventory).items():
        if pairs[state]:
            yield f"  {place:<19}{best[state]:>6,} ops {pairs[state]:>7,} pairs of op and dtype"
    yield f"  {'no kernel':<19}{best['']:>6,} ops"
    yield from _origins(inventory)
    yield f"  {_how_checked(inventory)}"
    found = findings(inventory, inventory.ops)
    yield from (f"  finding: {each}" for each in found[:_FINDINGS_SHOWN])
    if len(found) > _FINDINGS_SHOWN:
        yield f"  and {plural(len(found) - _FINDINGS_SHOWN, 'more finding')}; see --format json"


def _backend_totals(inventory: KernelInventory) -> Iterator[str]:
    for name in inventory.backends:
        lacking = [
            op for op, states in inventory.ops.items() if not states.keys() & {name, NO_DTYPE}
        ]
        kernels, ops = len(inventory.kernels_of(name)), len(inventory.ops) - len(lacking)
        yield f"  {name:<19}{ops:>6,} ops {kernels:>7,} registered kernels"
        yield from wrapped(", ".join(lacking), 4, "lacks: ")
    yield f"  {_how_checked(inventory)}"


def _how_checked(inventory: KernelInventory) -> str:
    if inventory.backends:
        return (
            "read from the kernel registry, which has no dtypes; op cases show where a kernel runs"
        )
    pairs = sum(map(len, inventory.ops.values()))
    if not inventory.checked:
        return "read from the kernel registry alone: there was no device to check the placer on"
    return (
        f"{inventory.checked:,} of {plural(pairs, 'pair')} checked against the placer "
        f"({inventory.evidence}), {plural(len(inventory.disagreements), 'disagreement')}"
    )
