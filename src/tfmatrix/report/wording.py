"""The words and figures that every format of a report shares."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from itertools import groupby

from tfmatrix.core import causes
from tfmatrix.core import record as statuses
from tfmatrix.core.causes import HELD, cause_of, groups_by_cause, why
from tfmatrix.core.health import has_failed
from tfmatrix.core.npm import is_npm
from tfmatrix.core.op_cases import is_op_case
from tfmatrix.core.record import (
    ADVICE,
    DEVICE,
    KNOWN,
    KernelInventory,
    Record,
    Result,
)
from tfmatrix.core.score import Score as Score
from tfmatrix.core.score import scored_parts as scored_parts
from tfmatrix.core.score import scores as scores
from tfmatrix.core.text import evidence_counts, labels, one_line, plural
from tfmatrix.results.comparison import cases as kinds
from tfmatrix.results.comparison.cases import KINDS, Change
from tfmatrix.results.comparison.runs import Comparison, Group, severity
from tfmatrix.results.comparison.words import SAME, Pieces, without_spacing_changes

# A heading, then how to count one and several.
KIND_WORDS = {
    kinds.REGRESSION: ("Regressions", "regression", "regressions"),
    kinds.LOST: ("Lost coverage", "loss of coverage", "losses of coverage"),
    kinds.FAILURE: ("Changed failures", "changed failure", "changed failures"),
    kinds.SLOWER: ("Much slower on real GPUs", "slower case", "slower cases"),
    kinds.OBSERVATION: ("Changed observations", "changed observation", "changed observations"),
    kinds.FIX: ("Fixes", "fix", "fixes"),
    kinds.SUITE: ("Changes of the suite", "change of the suite", "changes of the suite"),
    kinds.NEW: ("Tests that are new, or did not run before", "new test", "new tests"),
    kinds.GAINED: ("Kernels gained", "kernel gain", "kernel gains"),
}
STATUS_WORDS = {
    statuses.PASSED: "the rule held",
    statuses.KNOWN: "a known issue, failing as recorded",
    statuses.NOT_APPLICABLE: "the backend does not have the feature that the rule tests",
    statuses.NOT_RUN: "the case needs something that this computer and the emulator do not have",
    statuses.FLAKY: "failed, then passed on a rerun",
    statuses.FAILED: "the rule did not hold",
    statuses.CRASHED: "the process died",
    statuses.TIMEOUT: "the process hung",
    statuses.FIXED: "a known issue no longer occurs, so its expectation is out of date",
    statuses.ERROR: "the test's set-up failed, so the result says nothing about the build",
}
SCORE_WORDS = (
    "the cases in which the rule held, of those that were decided and are not merely advice; "
    "wrong ones failed or are known issues; undecided ones could not be run or set up on this "
    "computer, and count neither way; op cases have a score of their own"
)
CONFIRMATION_WORDS = {
    "upstream": "reported upstream",
    "hardware": "seen on real GPUs",
    "source": "found in the vendor's source",
    "host": "seen with no emulated driver involved",
    "emulator": "seen on the emulator only, and not confirmed on real GPUs",
}
DIFFERENT = "DIFFERENT"
# Results of one run that seem to have one cause.
Cases = tuple[Record, list[Result]]
_CONTEXT_CHARACTERS = 120
_CHANGED_CHARACTERS = 1500
_MOST_PIECES = 200
_MOST_NAMES = 8


def run_verdict(record: Record) -> str:
    if not record.complete:
        return "INCOMPLETE"
    verdict = "FAILED" if has_failed(record) else "ok"
    if record.shard and record.shard.missing:
        return f"{verdict}, only {record.shard}"
    return f"{verdict}, filtered" if record.filtered else verdict


def report_verdict(records: Sequence[Record]) -> str:
    failed = sum(map(has_failed, records))
    where = _on_computers(records)
    runs = plural(len(records), "run" if where else "environment")
    return f"{failed or 'none'} of {runs}{where} failed"


def _on_computers(records: Sequence[Record]) -> str:
    names = {run.made_on.name for run in records if run.made_on.is_one_of_several}
    return f" on {plural(len(names), 'computer')}" if names else ""


def some_names(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMES:,} more" if names[_MOST_NAMES:] else ""
    return ", ".join(names[:_MOST_NAMES]) + more


def run_title(record: Record) -> str:
    label = f' "{record.label}"' if record.label else ""
    evidence = evidence_counts(record.tests) or "no results"
    return f"{record.name}{label}, {start_time(record)}, evidence: {evidence}"


def start_time(record: Record) -> str:
    return f"{record.started[:16].replace('T', ' ')} UTC"


def build_names(record: Record) -> str:
    return ", ".join(f"{name} {it}".strip() for name, it in build_versions(record).items())


def build_versions(record: Record) -> dict[str, str]:
    """Without the npm packages that are released together with the first."""
    versions = {name: record.packages.get(name, "") for name in record.builds}
    first, *others = [*filter(is_npm, versions)] or [""]
    implied = {name for name in others if versions[name] == versions[first]}
    return {name: it for name, it in versions.items() if name not in implied}


def inventory_line(inventory: KernelInventory) -> str:
    if inventory.backends:
        counts = (f"{len(inventory.kernels_of(name)):,} on {name}" for name in inventory.backends)
        return f"{plural(len(inventory.ops), 'op')}; registered kernels: {', '.join(counts)}"
    if not inventory.device_type:
        return f"{plural(len(inventory.ops), 'op')}, no accelerator"
    on_device = sum(DEVICE in dtypes.values() for dtypes in inventory.ops.values())
    ops, pairs = plural(len(inventory.ops), "op"), plural(inventory.checked, "pair")
    return (
        f"{on_device:,} of {ops} have a {inventory.device_type} kernel; "
        f"{pairs} of op and dtype checked against TensorFlow's placer ({inventory.evidence}), "
        f"{plural(len(inventory.disagreements), 'disagreement')}; "
        f"{plural(len(inventory.duplicates), 'op')} with duplicate registrations"
    )


def diff_outcome(comparisons: Sequence[Comparison]) -> str:
    """Two backends that differ have not failed, whatever the exit status."""
    if any(it.problems if it.is_across_backends else it.failed for it in comparisons):
        return "FAILED"
    return DIFFERENT if any(it.is_across_backends and it.groups for it in comparisons) else "ok"


def diff_verdict(comparisons: Sequence[Comparison]) -> str:
    """The last line of `diff`, such as "2 regressions, 1 fix; 40 cases compared"."""
    over_time = [each for each in comparisons if not each.is_across_backends]
    counts = sum((comparison.counts for comparison in over_time), Counter[str]())
    parts = [
        f"{counts[kind]:,} {KIND_WORDS[kind][1 if counts[kind] == 1 else 2]}"
        for kind in KINDS
        if counts[kind]
    ]
    regressions = [g for each in over_time for g in each.groups if g.kind == kinds.REGRESSION]
    of_kernels = sum(len(group.changes) for group in regressions if not group.changes[0].new)
    if of_kernels:
        parts[0] += f" ({of_kernels:,} of kernels)"
    parts += [_difference_count(it) for it in comparisons if it.is_across_backends and it.pairs]
    broken = sum(bool(comparison.problems) for comparison in comparisons)
    paired = [each.new for each in comparisons if each.old and each.new]
    if broken:
        parts.insert(0, f"broken or incomplete runs in {plural(broken, 'environment')}")
    compared = sum(len(comparison.pairs) for comparison in comparisons)
    if not compared:
        return ", ".join([*parts, "nothing compared"]) + _unpaired(comparisons)
    caveats = dict.fromkeys(caveat for each in comparisons for caveat in each.caveats)
    summary = f"{', '.join(parts) or 'no changes'}; {plural(compared, 'case')} compared"
    summary += _on_computers(paired) + _unpaired(comparisons)
    return f"{summary}; but {', and '.join(caveats)}" if caveats else summary


def _unpaired(comparisons: Sequence[Comparison]) -> str:
    """Names the runs of a lab that only one side has."""

    def named(run: Record, side: str) -> str:
        return one_line(run.name) + (" (failed)" if side == "new" and has_failed(run) else "")

    sides = {
        "missing": [each.old for each in comparisons if each.old and not each.new],
        "new": [each.new for each in comparisons if each.new and not each.old],
    }
    return "".join(
        f"; {word}: {some_names([named(run, word) for run in runs])}"
        for word, runs in sides.items()
        if any(run.made_on.is_one_of_several for run in runs)
    )


def _difference_count(comparison: Comparison) -> str:
    changes = [change for group in comparison.groups for change in group.changes]
    of_kernels = sum(not change.old and not change.new for change in changes)
    count = plural(len(changes), "difference") if changes else "no differences"
    return count + (f" ({of_kernels:,} of kernels)" if of_kernels else "")


def groups_by_kind(comparisons: Sequence[Comparison]) -> dict[str, list[tuple[Comparison, Group]]]:
    """The changes of all environments, the worst first. sides.py has those between backends."""
    found: dict[str, list[tuple[Comparison, Group]]] = {}
    groups = [(it, group) for it in comparisons if not it.is_across_backends for group in it.groups]
    for comparison, group in sorted(groups, key=lambda pair: severity(pair[1])):
        found.setdefault(group.kind, []).append((comparison, group))
    return found


def kind_heading(kind: str, groups: Sequence[tuple[Comparison, Group]]) -> str:
    return f"{KIND_WORDS[kind][0]} ({sum(len(group.changes) for _, group in groups):,})"


def group_size(group: Group) -> str:
    """A group's size, such as "3 cases, emulated". Changed kernels are counted as items."""
    tests = [test for test in (change.new or change.old for change in group.changes) if test]
    return ", ".join([plural(len(group.changes), "case" if tests else "item"), *labels(tests)])


def explanation(change: Change) -> str:
    """Why the case fails now, or why it used to, unless the change's differences show that."""
    test = change.old if change.kind == kinds.FIX else change.new
    if test is None or test.status in HELD:
        return ""
    in_differences = any(difference.name == "message" for difference in change.differences)
    parts = [test.reason if test.status == KNOWN else "", "" if in_differences else why(test)]
    text = "\n".join(dict.fromkeys(filter(None, parts)))
    return f"was: {text}" if text and change.kind == kinds.FIX else text


def by_cause(records: Iterable[Record], wanted: Sequence[str]) -> list[Cases]:
    """The results with these statuses, in groups that seem to have one cause, the worst first."""
    groups = [(record, tests) for record in records for tests in groups_by_cause(record, wanted)]
    # A report shows only so many groups, and those of op cases must not crowd out a rule's.
    return sorted(groups, key=lambda it: (is_op_case(it[1][0].id), causes.severity(it[1])))


def failures(records: Iterable[Record]) -> list[Cases]:
    return by_cause(records, (*statuses.FAILS_THE_RUN, statuses.FLAKY))


def known_issues(records: Iterable[Record]) -> dict[str, list[list[Cases]]]:
    """Under a heading for each vendor, its known issues, each with its cases in each environment.

    Advice that a build does not follow is no bug, and has headings of its own, which come last.
    """
    found: dict[tuple[bool, str], dict[Hashable, list[Cases]]] = {}
    for record, tests in by_cause(records, [KNOWN]):
        vendor = tests[0].vendor or record.vendor or record.backend
        issues = found.setdefault((tests[0].basis == ADVICE, vendor), {})
        issues.setdefault(cause_of(tests[0]), []).append((record, tests))
    return {
        f"{'Advice, not bugs' if is_advice else 'Known issues'}: {vendor}": list(issues.values())
        for (is_advice, vendor), issues in sorted(found.items())
    }


def title_and_explanation(test: Result) -> tuple[str, str]:
    """The first sentence of a known issue's reason, and the rest. Other results have their id."""
    if test.status != KNOWN or not test.reason:
        return test.id, ""
    title, *rest = re.split(r"(?<=\.)\s+", test.reason, maxsplit=1)
    return title, "".join(rest)


def confirmation(test: Result) -> str:
    """How a known issue is confirmed, as a sentence. Empty if its entry does not say."""
    ways = [CONFIRMATION_WORDS[way] for way in test.confirmed]
    where = f" ({test.source_location})" if test.source_location else ""
    return f"This was {'; '.join(ways)}{where}." if ways else ""


def streaks(history: Sequence[str]) -> list[tuple[str, int]]:
    """Each status with the number of runs in a row that had it."""
    return [(status, len(list(runs))) for status, runs in groupby(filter(None, history))]


def shortened(text: str, most: int) -> str:
    """Cuts the middle out: an error starts with its class, and a log ends with the crash."""
    if len(text) <= most + 50:
        return text
    return f"{text[: most // 2]} [... {len(text) - most:,} characters ...] {text[-most // 2 :]}"


def brief(pieces: Pieces) -> Pieces:
    """A word diff without the middle of its long stretches."""
    shown = [
        (mark, shortened(text, 2 * _CONTEXT_CHARACTERS if mark == SAME else _CHANGED_CHARACTERS))
        for mark, text in without_spacing_changes(pieces)[:_MOST_PIECES]
    ]
    return (*shown, (SAME, " [...]")) if len(pieces) > _MOST_PIECES else tuple(shown)


def is_web_link(link: str) -> bool:
    return link.startswith(("https://", "http://")) and not any(map(str.isspace, link))
