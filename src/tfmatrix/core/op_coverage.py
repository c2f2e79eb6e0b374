"""What a record's op cases say about the build's kernels: which ran, with what result."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Iterable

from tfmatrix.core.op_cases import (
    BAD_INPUT,
    CRASHED_ON_CPU,
    FAILED_SAMPLES,
    NO_ENTRY,
    REFUSED,
    VALUES,
    OpCaseId,
    op_case_of,
)
from tfmatrix.core.op_groups import most_telling_first
from tfmatrix.core.op_tiers import Tier
from tfmatrix.core.record import (
    BROKEN,
    CPU,
    FIXED,
    FLAKY,
    KNOWN,
    NOT_RUN,
    PASSED,
    Record,
    Result,
)
from tfmatrix.core.text import one_line, plural

_FOUND_A_FAULT = (*BROKEN, FLAKY, KNOWN)
_RAN = (*_FOUND_A_FAULT, PASSED, FIXED)
_OPS_IN_WARNING = 20


@dataclass(frozen=True)
class OpCoverage:
    """How many of the accelerator's kernels a run's op cases ran."""

    # The value of --ops.
    tier: str
    # `ops` and `pairs` are those with an accelerator kernel, so 0 for a build with only the CPU.
    ops: int
    ops_run: int
    pairs: int
    pairs_run: int
    # Of `pairs_run`, those whose dtype the op refuses on the CPU too.
    pairs_refused: int
    # Pairs that have a case, which says why it did not run.
    pairs_left_out: int
    # How many ops also have cases that were selected in another way than by `tier`.
    further_ops: int
    # Whether a pair is of an op and one of the build's own backends, and not of a dtype.
    by_backend: bool = False

    def __str__(self) -> str:
        asked = f"--ops {one_line(self.tier, 60)}"
        if self.further_ops:
            asked += f", with cases of {plural(self.further_ops, 'op')} besides,"
        if not self.pairs:
            return (
                f"{asked} ran the CPU kernels of {plural(self.ops_run, 'op')}, in "
                f"{plural(self.pairs_run, 'pair')} of op and dtype. With no accelerator, only "
                "kernels that have a reference, such as NumPy, are run"
            )
        unasked = self.pairs - self.pairs_run - self.pairs_left_out
        rest = [
            (self.pairs_refused, "of those only to see the dtype refused"),
            (self.pairs_left_out, "could not be run"),
            (unasked, "not selected"),
        ]
        kind, key = ("a", "backend") if self.by_backend else ("an accelerator", "dtype")
        return (
            f"{asked} ran {_share(self.ops_run, self.ops)} ops that have {kind} "
            f"kernel, and {_share(self.pairs_run, self.pairs)} pairs of op and {key}"
        ) + "".join(f"; {count:,} {words}" for count, words in rest if count > 0)


def op_coverage(record: Record) -> OpCoverage | None:
    """None for a record without `values` cases or without a kernel inventory."""
    values = _values_cases(record.tests)
    if not values or not record.kernels:
        return None
    kernels = record.kernels.ops
    pairs = [op for op, states in kernels.items() for state in states.values() if state != CPU]
    ran = {case: test for case, test in values.items() if test.status in _RAN}
    tier = Tier.of(record)
    return OpCoverage(
        tier=tier.option,
        ops=len(set(pairs)),
        ops_run=len({case.op for case in ran}),
        pairs=len(pairs),
        pairs_run=len(ran),
        pairs_refused=sum(REFUSED in test.observed for test in ran.values()),
        pairs_left_out=len(values) - len(ran),
        further_ops=len(tier.further),
        by_backend=bool(record.kernels.backends),
    )


def pairs_not_run(record: Record) -> dict[str, list[Result]]:
    """The `values` cases that did not run, under each reason. The commonest reason is first."""
    found: dict[str, list[Result]] = {}
    for _, test in sorted(_values_cases(record.tests).items()):
        if test.status not in _RAN:
            found.setdefault(why_not_run(test), []).append(test)
    return dict(sorted(found.items(), key=lambda item: -len(item[1])))


def why_not_run(test: Result) -> str:
    return f"needs {test.lacks}" if test.status == NOT_RUN and test.lacks else test.message


def unknown_op_warnings(record: Record) -> list[str]:
    values = _values_cases(record.tests)
    ops = sorted({case.op for case, test in values.items() if test.message == NO_ENTRY})
    if not ops:
        return []
    more = f" and {len(ops) - _OPS_IN_WARNING:,} more" if ops[_OPS_IN_WARNING:] else ""
    return [
        f"the op catalogue has no entry for {plural(len(ops), 'op')} of this build, whose kernels "
        f"were not run: {', '.join(ops[:_OPS_IN_WARNING])}{more}. "
        "Entries go in suites/ops/catalogue/"
    ]


@dataclass
class KernelOutcome:
    """The same result for some dtypes of one op, or for some of its bad inputs."""

    # A status, and the question that gave it if that is not `values`.
    words: str
    variants: list[str]
    example: Result
    is_bad_input: bool


def kernel_outcomes(tests: Iterable[Result]) -> dict[str, list[KernelOutcome]]:
    """What running each op gave. A pair has passed only if its values were compared."""
    telling: dict[tuple[str, bool, str], tuple[OpCaseId, Result]] = {}
    for test in sorted(most_telling_first(tests), key=lambda it: it.status not in _FOUND_A_FAULT):
        case = op_case_of(test.id)
        if case and (case.question == VALUES or test.status in _FOUND_A_FAULT):
            telling.setdefault((case.op, case.question == BAD_INPUT, case.variant), (case, test))
    found: dict[str, dict[str, KernelOutcome]] = {}
    for case, test in telling.values():
        words = _outcome_words(case, test)
        outcomes = found.setdefault(case.op, {})
        outcome = KernelOutcome(words, [], test, case.question == BAD_INPUT)
        outcomes.setdefault(words, outcome).variants.append(case.variant)
    return {op: list(outcomes.values()) for op, outcomes in found.items()}


def _outcome_words(case: OpCaseId, test: Result) -> str:
    if test.status not in _RAN:
        return f"not run ({one_line(why_not_run(test))})"
    if test.status == PASSED and REFUSED in test.observed:
        return "refused, as expected"
    samples = test.observed.get(FAILED_SAMPLES)
    in_reference = isinstance(samples, dict) and list(samples.values()) == [CRASHED_ON_CPU]
    where = [case.question.replace("_", " ")] if case.question != VALUES else []
    where += ["in the CPU's kernel"] if in_reference else []
    return f"{test.status} ({', '.join(where)})" if where else test.status


def _values_cases(tests: Iterable[Result]) -> dict[OpCaseId, Result]:
    cases = ((op_case_of(test.id), test) for test in tests)
    return {case: test for case, test in cases if case and case.question == VALUES}


def _share(part: int, whole: int) -> str:
    # Rounded down, so that only full coverage reads 100.
    return f"{part:,} of {whole:,} ({1000 * part // whole / 10:g}%)"
