"""A bug report in Markdown, ready to paste into a vendor's tracker."""

from __future__ import annotations

from collections.abc import Sequence

from tfmatrix.core.causes import sentence_of, why
from tfmatrix.core.machine import SOFTWARE_RENDERER
from tfmatrix.core.op_cases import is_op_case
from tfmatrix.core.op_groups import brief_names
from tfmatrix.core.record import (
    ADVICE,
    BROKEN,
    EMULATED,
    FLAKY,
    HARDWARE,
    HOST,
    KNOWN,
    Record,
    Result,
    Rule,
)
from tfmatrix.core.text import escape_ci_commands
from tfmatrix.report import markdown_text as md
from tfmatrix.report.failure_details import (
    cause_words,
    expected_and_observed,
    relevant_log,
    repeat_command,
    settings_of,
    traceback_of,
)
from tfmatrix.report.wording import build_names, confirmation, title_and_explanation
from tfmatrix.results.comparison.cases import as_text
from tfmatrix.results.comparison.runs import Comparison, Group
from tfmatrix.results.comparison.setup import set_up
from tfmatrix.system.shell import shell_command

EVIDENCE_WORDS = {
    HARDWARE: "the unmodified build on real GPUs",
    EMULATED: "the unmodified build on an emulated driver, not on real GPUs",
    HOST: "the unmodified build with no accelerator",
}
_MOST_CASES = 20
_MOST_OPS = 200
_LOG_CHARACTERS = 6000
_SCRIPT_CHARACTERS = 20_000


def is_reportable(test: Result) -> bool:
    """Whether the result may be offered to the vendor as a bug. Advice never is."""
    return test.status in (*BROKEN, FLAKY, KNOWN) and test.basis != ADVICE


def issue_text(record: Record, tests: Sequence[Result], before: str = "") -> str:
    """Describes the first of these results, which have one cause, and lists the others."""
    test = tests[0]
    if not is_reportable(test):
        return ""
    rule = record.rules.get(test.rule_id, Rule())
    expected = [md.prose(rule.statement), *map(md.link, rule.sources[:_MOST_CASES])]
    if test.answer is not None:
        expected.append(f"For this build: {md.code(as_text(test.answer))}")
    compared = expected_and_observed(test)
    labelled = [f"expected: {compared[0]}", f"observed: {compared[1]}"] if compared else []
    observed = [f"{name}: {as_text(value)}" for name, value in test.observed.items()]
    title, explanation = title_and_explanation(test)
    if title == test.id:
        sentence = sentence_of(test, record.rules)
        title = cause_words(test) or (f"does not hold: {sentence}" if sentence else test.id)
    traceback, log = traceback_of(test), relevant_log(test)
    text = md.paragraphs(
        f"### {md.prose(build_names(record) or record.env)}: {md.prose(title)}",
        md.prose(explanation),
        _part("Conditions", _conditions(record, test)),
        _part("Expected", " ".join(filter(None, expected))),
        _part(f"Observed ({test.status})", md.block("\n".join([why(test), *labelled, *observed]))),
        _part("Confirmation", md.prose(confirmation(test))),
        _part("Before", before),
        _part("To repeat, with TensorFlow alone", script_block(test)),
        _with_the_tool(record, repeat_command(test), bool(test.machine)),
        _part("Set-up", _set_up(record, test)),
        _part("Cases", case_list([each.id for each in tests], _MOST_CASES)),
        _part("Traceback", traceback and md.block(traceback)),
        _part("From the log", log and md.block(log, most=_LOG_CHARACTERS)),
        _part("See also", test.link and md.link(test.link)),
    )
    return escape_ci_commands(text)


def regression_text(comparison: Comparison, group: Group) -> str:
    old, new, first = comparison.old, comparison.new, group.changes[0]
    if old is None or new is None:
        return ""
    earlier = md.prose(build_names(old) or old.env)
    changed = bullets([f"{d.name}: {d.old} -> {d.new}" for d in comparison.set_up], _MOST_CASES)
    changed = changed and f"What differs between the two set-ups:\n\n{changed}"
    tests = [change.new for change in group.changes if change.new]
    if tests:
        was = f"{first.old.status} ({first.old.evidence})" if first.old else "was not run"
        return issue_text(new, tests, md.paragraphs(f"With {earlier} it {was}.", changed))
    ops = [change.id for change in group.changes]
    command = shell_command(["tfmatrix", "kernels", "-e", new.env, first.id.partition(" (")[0]])
    text = md.paragraphs(
        f"### {md.prose(build_names(new) or new.env)}: {md.prose(group.transition)}",
        f"The kernel registry of {earlier} had kernels for these ops that are now gone:",
        bullets(ops, _MOST_OPS),
        changed,
        _with_the_tool(new, command),
    )
    return escape_ci_commands(text)


def script_block(test: Result) -> str:
    language = "js" if "\n  await " in test.script else "python"
    return test.script and md.block(test.script, language, _SCRIPT_CHARACTERS)


def case_list(ids: Sequence[str], most: int) -> str:
    """Too many op cases to list are named by op and dtype."""
    if len(ids) <= most or not all(map(is_op_case, ids)):
        return bullets(ids, most)
    others = md.prose(brief_names(ids[1:], _MOST_CASES), _SCRIPT_CHARACTERS)
    return f"- {md.code(ids[0])}\n- and {len(ids) - 1:,} more, of {others}"


def bullets(names: Sequence[str], most: int) -> str:
    lines = [f"- {md.code(name)}" for name in names[:most]]
    if len(names) > most:
        lines.append(f"- and {len(names) - most:,} more")
    return "\n".join(lines)


def _part(heading: str, body: str) -> str:
    return body and f"**{heading}**\n\n{body}"


def _conditions(record: Record, test: Result) -> str:
    """The emulated machine and the rule's settings, which are often the failure's cause."""
    lines = [md.prose(line) for line in test.conditions]
    if test.machine == SOFTWARE_RENDERER:
        lines.insert(0, f"The software renderer {md.code(', '.join(test.cards))}")
    elif test.machine:
        lines.insert(0, f"The emulated machine {md.code(test.machine)} of `matrix.yaml`")
    lines += map(md.code, settings_of(record, test))
    return "\n".join(f"- {line}" for line in lines[: 2 * _MOST_CASES])


def _with_the_tool(record: Record, command: str, is_emulated: bool = False) -> str:
    if command.startswith("tox "):
        how = "run `pip install tox` in a clone of its repository, and then there:"
    else:
        how = "run `pip install .` in a clone of its repository, and then:"
    needs = "This needs no GPU, since it emulates the driver. " if is_emulated else ""
    tool = md.prose(f"tfmatrix {record.tool}")
    words = f"{needs}To get {tool}, {how}"
    return _part("To repeat, with tfmatrix", command and f"{words}\n\n{md.block(command, 'sh')}")


def _set_up(record: Record, test: Result) -> str:
    facts = set_up(record)
    # A case can ask for another machine than the run's own.
    if test.conditions:
        facts.pop("GPUs", None)
    elif test.cards:
        facts["GPUs"] = "; ".join(test.cards)
    facts["evidence"] = f"{test.evidence}: {EVIDENCE_WORDS[test.evidence]}"
    lines = [f"{name}: {value}" for name, value in facts.items()] + test.notes
    return "\n".join(f"- {md.prose(line)}" for line in lines[: 2 * _MOST_CASES])
