"""Finds what fails a run although no single result does: lost coverage and stale expectations."""

from __future__ import annotations

import difflib
from collections import Counter
from typing import Collection, Iterable, cast

from tfmatrix.core.case_index import CaseIndex
from tfmatrix.core.expectations import Entry, Expectations, When, fits_devices
from tfmatrix.core.op_cases import ALL, is_op_case
from tfmatrix.core.op_groups import brief_names
from tfmatrix.core.op_names import base_op
from tfmatrix.core.op_tiers import Tier
from tfmatrix.core.patterns import is_about_op_cases, ops_within_reach
from tfmatrix.core.privacy import redact_machine
from tfmatrix.core.real_gpus import is_owed_by_real_gpus, started_on_real_gpus
from tfmatrix.core.record import NOT_APPLICABLE, NOT_RUN, Listed, Record, Result, Status
from tfmatrix.core.text import plural
from tfmatrix.core.verdict import FORK_DISAGREES

_OPS_IN_PROBLEM = 12
_LACKS_NAMED = 3
_MISSPELLING_LIKENESS = 0.8


def coverage_problems(
    record: Record,
    device_rules: Collection[str],
    requires_hardware: bool,
    expects_no_devices: bool,
    why_no_gpu: str = "",
    driver_problem: str = "",
) -> list[str]:
    not_run = [test for test in record.tests if test.status == NOT_RUN]
    problems = _gap_problems(filter(is_unlisted_gap, not_run))
    if requires_hardware:
        owed = Counter(test.lacks for test in not_run if is_owed_by_real_gpus(test))
        problems += [
            f"real GPUs are required, but {plural(count, 'case')} could not run on them, "
            f"for lack of {lacks}"
            for lacks, count in sorted(owed.items())
        ]
    statuses = set() if record.shard else _gpu_statuses(record, device_rules, expects_no_devices)
    none_ran = _no_gpu_rule_ran(record, statuses, why_no_gpu)
    # A driver without devices is named once: as the reason why no rule ran, or else by itself.
    of_driver = [driver_problem] if driver_problem and not (none_ran and why_no_gpu) else []
    return [*of_driver, *problems, *none_ran]


def _gpu_statuses(record: Record, device_rules: Collection[str], expects_none: bool) -> set[Status]:
    return {test.status for test in record.tests if test.id in device_rules and not expects_none}


def _no_gpu_rule_ran(record: Record, statuses: Iterable[Status], why_no_gpu: str) -> list[str]:
    if set(statuses) - {NOT_APPLICABLE} != {NOT_RUN}:
        return []
    if why_no_gpu:
        return [f"no rule that needs a GPU ran, because {why_no_gpu}"]
    lacks = Counter(test.lacks for test in record.tests if test.status == NOT_RUN)
    needs = (f"{it} ({plural(count, 'case')})" for it, count in lacks.most_common(_LACKS_NAMED))
    return [f"no rule that needs a GPU ran, although there were GPUs. They need {'; '.join(needs)}"]


def prepare_audit_of_shards(
    record: Record,
    device_rules: Collection[str],
    expects_no_devices: bool,
    expectations: Expectations,
) -> None:
    """Puts in a shard's record what problems_of_all_shards() needs. One shard cannot tell."""
    assert record.shard
    record.shard.gpu_statuses = sorted(_gpu_statuses(record, device_rules, expects_no_devices))
    for entry in expectations.entries:
        of_rules = [pattern for pattern in entry["test"] if not is_about_op_cases(pattern)]
        record.shard.expectations += [_listed(entry, of_rules)] if of_rules else []
    record.shard.undecided = [_listed(entry, entry["test"]) for entry in expectations.undecided]


def _listed(entry: Entry, patterns: list[str]) -> Listed:
    return Listed(
        origin=redact_machine(entry["origin"]), test=patterns, when=dict(entry.get("when", {}))
    )


def problems_of_all_shards(merged: Record) -> list[str]:
    """What a run without shards would have found at its end. Nothing if a shard is missing."""
    shard = merged.shard
    if not shard or shard.missing:
        return []
    entries, undecided = (
        [cast(Entry, each) for each in listed] for listed in (shard.expectations, shard.undecided)
    )
    stale = [] if merged.filtered else stale_entries(merged, Expectations(entries, undecided))
    no_gpu = _no_gpu_rule_ran(merged, shard.gpu_statuses, shard.why_no_gpu)
    return list(dict.fromkeys([*no_gpu, *stale]))


def fork_warnings(record: Record) -> list[str]:
    count = sum(FORK_DISAGREES in test.notes for test in record.tests)
    warning = (
        f"fork and spawn disagreed on {plural(count, 'case')}, since the build reads an "
        "environment variable as it is imported. The results are those of spawn, and the build is "
        "not at fault. --isolation spawn, or the backend's import_before_fork, saves the reruns"
    )
    return [warning] if count else []


def is_emulator_gap(test: Result) -> bool:
    """Whether a not-run case did start, and not on real GPUs. Too few GPUs is no emulator gap."""
    return test.duration > 0 and not started_on_real_gpus(test)


def is_unlisted_gap(test: Result) -> bool:
    # A case has a reason if an expectation file lists it under `undecided`.
    return test.status == NOT_RUN and is_emulator_gap(test) and not test.reason


def _gap_problems(gaps: Iterable[Result]) -> list[str]:
    """One problem for all cases of rules that lack the same, and one for all such op cases."""
    groups: dict[tuple[str, bool], list[str]] = {}
    for test in sorted(gaps, key=lambda test: test.id):
        groups.setdefault((test.lacks, is_op_case(test.id)), []).append(test.id)
    advice = "under `undecided` in an expectation file"
    problems = []
    for (lacks, of_ops), (first, *others) in groups.items():
        more = plural(len(others), "more op case" if of_ops else "more case")
        ops = f". They are of {brief_names([first, *others], _OPS_IN_PROBLEM)}" if of_ops else ""
        problems.append(
            f"{first} and {more} were not run, because they need {lacks}. If that is expected, "
            f"list them {advice}{ops}"
            if others
            else f"{first} was not run, because it needs {lacks}. If that is expected, list it "
            f"{advice}"
        )
    return problems


def stale_entries(record: Record, expectations: Expectations) -> list[str]:
    """Expectations that no longer apply. Only for a whole run, which has every rule's result.

    No run has every op case: they depend on --ops, and on the kernels that the build has.
    """
    index = CaseIndex(record)
    problems = [
        f"{entry['origin']}: there is no test {pattern}"
        for entry in (*expectations.entries, *expectations.undecided)
        for pattern in entry["test"]
        if not is_about_op_cases(pattern) and not index.selected_by(pattern)
    ]
    for entry in expectations.undecided:
        emulated = [test for test in index.covered_by(entry) if _emulates(entry, test, record)]
        if emulated and all(test.status != NOT_RUN for test in emulated):
            of_ops = filter(is_about_op_cases, entry["test"])
            if all(index.has_all_of(it) and index.selected_by(it) for it in of_ops):
                problems.append(f"{entry['origin']}: the emulator can now run this test; remove it")
    return problems


def _emulates(entry: Entry, test: Result, record: Record) -> bool:
    """Whether the case ran on emulated GPUs that the entry is about."""
    driver = record.driver.get("version", "")
    when = entry.get("when", When())
    return bool(test.machine) and fits_devices(when, test.evidence, driver, test.cards)


def misspelt_ops(record: Record, expectations: Expectations) -> list[str]:
    """Warnings, for `--ops all`. An op that this build lacks may be right for another build."""
    if Tier.of(record).option != ALL or not record.kernels:
        return []
    known = {op.lower(): op for op in record.kernels.ops}
    families = set(map(base_op, record.kernels.ops))
    warnings = []
    for entry in (*expectations.entries, *expectations.undecided):
        named = {it.start for it in map(ops_within_reach, entry["test"]) if it and it.is_whole}
        for op in sorted(it for it in named if base_op(it) not in families):
            warnings += [
                f"{entry['origin']}: this build has no op {op}; did you mean {known[close]}?"
                for close in difflib.get_close_matches(op.lower(), known, 1, _MISSPELLING_LIKENESS)
            ]
    return warnings
