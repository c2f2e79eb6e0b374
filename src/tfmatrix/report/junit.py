"""JUnit XML, for the test views of CI systems. Runs beside TensorFlow too."""

from __future__ import annotations

import json
from typing import Iterable, Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

from tfmatrix.report.text import inert_markup, one_line
from tfmatrix.results import record as statuses
from tfmatrix.results.health import run_faults
from tfmatrix.results.record import Record, Result

_OUTCOMES = {
    **dict.fromkeys((*statuses.BROKEN, statuses.FIXED), "failure"),
    **dict.fromkeys((statuses.KNOWN, statuses.NOT_RUN, statuses.NOT_APPLICABLE), "skipped"),
    statuses.ERROR: "error",
    # Maven's name for a failure that a rerun did not repeat.
    statuses.FLAKY: "flakyFailure",
}
_COUNTED = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def junit_xml(records: Sequence[Record]) -> str:
    """One suite per record. What is wrong with a run as a whole is a case with an error."""
    return document(_suite(record) for record in records)


def document(suites: Iterable[Element]) -> str:
    """The suites as one file, with their totals filled in."""
    root = Element("testsuites", name="tfmatrix")
    root.extend(list(suites))
    for parent in (root, *root):
        parent.set("tests", str(sum(1 for _ in parent.iter("testcase"))))
        for total, tag in _COUNTED.items():
            parent.set(total, str(sum(1 for _ in parent.iter(tag))))
    body = inert_markup(tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="utf-8"?>\n{body}\n'


def add_case(suite: Element, env: str, test_id: str) -> Element:
    """The class name holds the environment, as viewers keep one case of each class and name."""
    file, separator, name = test_id.partition("::")
    module = (file[:-3] if file.endswith(".py") else file).replace("/", ".")
    classname = f"{env}.{module}" if separator else env
    case = SubElement(suite, "testcase", classname=classname, name=name or test_id)
    case.tail = "\n"
    return case


def add_outcome(case: Element, tag: str, kind: str, message: str, details: str) -> None:
    SubElement(case, tag, type=kind, message=one_line(message)).text = details


def add_faults(suite: Element, env: str, faults: Sequence[str]) -> None:
    for number, fault in enumerate(faults, 1):
        add_outcome(add_case(suite, env, f"run problem {number}"), "error", "run", fault, fault)


def add_properties(parent: Element, values: dict[str, str]) -> None:
    properties = SubElement(parent, "properties")
    for name, value in values.items():
        if value:
            SubElement(properties, "property", name=name, value=value)


def _suite(record: Record) -> Element:
    suite = Element(
        "testsuite", name=record.env, timestamp=record.started[:19], time=f"{record.duration:.3f}"
    )
    packages = {f"package.{name}": record.packages.get(name, "") for name in record.builds}
    filtered = "true" if record.selection.get("filtered") else ""
    add_properties(
        suite, {"backend": record.backend, "label": record.label, "filtered": filtered, **packages}
    )
    add_faults(suite, record.env, run_faults(record))
    for test in record.tests:
        _add_result(add_case(suite, record.env, test.id), test)
    return suite


def _add_result(case: Element, test: Result) -> None:
    case.set("time", f"{test.duration:.3f}")
    add_properties(
        case, {"status": test.status, "evidence": test.evidence, "machine": test.machine}
    )
    if test.status != statuses.PASSED:
        message = str((test.first_attempt or {}).get("message") or "")
        parts = [
            test.reason,
            test.lacks and f"lacks {test.lacks}",
            test.message,
            message and f"first attempt: {message}",
            test.link,
            test.observed and f"observed: {json.dumps(test.observed, ensure_ascii=False)}",
            test.traceback,
            test.repeat and f"repeat: {test.repeat}",
        ]
        details = [str(part) for part in parts if part]
        headline = ": ".join([test.status, *details[:1]])
        add_outcome(case, _OUTCOMES[test.status], test.status, headline, "\n".join(details))
    for tag, log in (("system-out", test.stdout), ("system-err", test.stderr)):
        if log:
            SubElement(case, tag).text = log
