"""The terminal output of `tfmatrix check`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from tfmatrix.backends.conversion import Conversion
from tfmatrix.core.text import escape_ci_commands, one_line, plural
from tfmatrix.kernels.check import ModelCheck
from tfmatrix.kernels.check_run_text import call_lines, tally
from tfmatrix.kernels.text import op_label, wrapped
from tfmatrix.probes.model_check import verdicts
from tfmatrix.probes.model_check.verdicts import ModelPlacement, NodeGroup

_NODES_SHOWN = 4
_HEADINGS = {
    verdicts.UNKNOWN_OP: "Unknown to the build",
    verdicts.CANNOT_RUN: "Cannot run",
    verdicts.FALLBACK: "Falls back to the CPU",
    verdicts.CPU: "On the CPU",
    verdicts.COMPILED: "Compiled by XLA, so placement was not checked",
    verdicts.HOST_MEMORY: "On the accelerator, but in host memory",
    verdicts.ACCELERATOR: "On the accelerator",
}
_CONVERSION_HEADINGS = {
    verdicts.UNKNOWN_OP: "Refused by the converter",
    verdicts.CANNOT_RUN: "Cannot run once converted",
}
_NOT_CONVERTED = (
    "The model was neither converted nor called, and it may still fail or give wrong values. "
    "`tfmatrix kernels -e {} OP` says what running a kernel gave."
)
_IN_DETAIL = (verdicts.UNKNOWN_OP, verdicts.CANNOT_RUN, verdicts.FALLBACK)
_NOT_RUN = (
    "Placing is not running: the model was not called, and it may still fail or give wrong values. "
    "Add --run to call it and compare its outputs with the CPU's."
)


def check_text(checks: Sequence[ModelCheck]) -> str:
    blocks = [
        "\n".join(_conversion_lines(it, it.conversion) if it.conversion else _lines(it))
        for it in checks
    ]
    if not any(check.calls for check in checks) and not all(it.conversion for it in checks):
        blocks.append("\n".join(wrapped(_NOT_RUN, 0)))
    return escape_ci_commands("\n\n".join(blocks)) + "\n"


def _lines(check: ModelCheck) -> Iterator[str]:
    conclusions = filter(None, [tally(check.calls), _conclusion(check)])
    yield f"{check.env} ({check.evidence}): {'; '.join(conclusions)}"
    yield from _placement_lines(check)
    for call in check.calls:
        yield from call_lines(call)
    if check.calls and check.not_called:
        yield from wrapped("Placed but not called: " + ", ".join(check.not_called), 2)


def _placement_lines(outcome: ModelPlacement) -> Iterator[str]:
    if outcome.entry_points:
        yield from wrapped("Entry points: " + ", ".join(outcome.entry_points), 2)
    for note in outcome.notes:
        yield from wrapped(note, 2)
    for verdict, heading in _HEADINGS.items():
        groups = [group for group in outcome.groups if group.verdict == verdict]
        if groups:
            yield f"  {heading}: {plural(outcome.count(verdict), 'node')}"
        plain: Counter[str] = Counter()
        for group in groups:
            if verdict in _IN_DETAIL or group.strict_error:
                yield from _details(group)
            else:
                plain[group.op] += len(group.nodes)
        reasons = {group.reason for group in groups if verdict == verdicts.CPU and group.reason}
        ops = ", ".join(f"{op} {count:,}" for op, count in plain.most_common())
        yield from wrapped(f"{ops} ({'; '.join(sorted(reasons))})" if reasons else ops, 4)


def _conversion_lines(check: ModelCheck, conversion: Conversion) -> Iterator[str]:
    yield f"{check.env}: {_conversion_conclusion(check, conversion)}"
    if check.entry_points:
        yield from wrapped("Entry points: " + ", ".join(check.entry_points), 2)
    for note in check.notes:
        yield from wrapped(note, 2)
    for verdict, heading in _CONVERSION_HEADINGS.items():
        if check.count(verdict):
            yield f"  {heading}: {plural(check.count(verdict), 'node')}"
        for group in check.groups:
            yield from _details(group) if group.verdict == verdict else ()
    by_backends: dict[tuple[str, ...], Counter[str]] = {}
    for each in sorted(conversion.ops, key=lambda it: (len(it.backends), not it.kernels)):
        key = tuple(each.backends) if each.kernels else ()
        if each.backends:
            by_backends.setdefault(key, Counter())[each.op] = len(each.nodes)
    for backends, ops in by_backends.items():
        lacking = ", ".join(name for name in conversion.backends if name not in backends)
        having = f"A kernel on {', '.join(backends)}" + (lacking and f"; none on {lacking}")
        yield f"  {having if backends else 'Needs no kernel'}: {plural(ops.total(), 'node')}"
        yield from wrapped(", ".join(f"{op} {count:,}" for op, count in ops.most_common()), 4)
    for change in conversion.narrowed:
        count = plural(len(change.nodes), "node")
        yield f"  Narrowed from {change.dtype} to {change.becomes}: {count}"
        yield from _node_lines(change.nodes, {}, 4)
    if conversion.ops and not conversion.narrowed:
        yield "  No dtype is narrowed."
    if check.runs:
        yield from wrapped(_NOT_CONVERTED.format(check.env), 2)


def _conversion_conclusion(check: ModelCheck, conversion: Conversion) -> str:
    if check.count(verdicts.UNKNOWN_OP):
        return "the converter refuses the model"
    if not check.runs:
        return "the converter accepts every op, but the converted model cannot run"
    whole = [name for name in conversion.backends if not conversion.lacks(name)]
    others = ", ".join(name for name in conversion.backends if name not in whole)
    found = f"the converter accepts every op; each has a kernel on {', '.join(whole)}"
    return found + (others and f"; the model cannot run on {others}")


def _conclusion(outcome: ModelPlacement) -> str:
    if not outcome.runs:
        return "the model cannot run"
    parts = ["the model can be placed"]
    if outcome.device_type:
        parts.append(f"{plural(outcome.count(verdicts.FALLBACK), 'fallback')} to the CPU")
    if outcome.strict_failures:
        parts.append(f"{plural(outcome.strict_failures, 'failure')} with soft placement off")
    return "; ".join(parts)


def _details(group: NodeGroup) -> Iterator[str]:
    yield f"    {one_line(op_label(group.op, group.dtype))}: {one_line(group.reason or 'placed')}"
    yield from _node_lines(group.nodes, group.colocated_with, 6)
    if group.error:
        yield from wrapped(f"error: {group.error}", 6)
    if group.strict_error:
        yield from wrapped(f"with soft placement off: {group.strict_error}", 6)


def _node_lines(nodes: Sequence[str], partners: Mapping[str, str], indent: int) -> Iterator[str]:
    for name in nodes[:_NODES_SHOWN]:
        partner = f", with {one_line(partners[name])}" if partners.get(name) else ""
        yield f"{'':{indent}}{one_line(name)}{partner}"
    if len(nodes) > _NODES_SHOWN:
        yield f"{'':{indent}}and {len(nodes) - _NODES_SHOWN:,} more; --format json lists all"
