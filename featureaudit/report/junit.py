"""JUnit XML for CI servers: a suite per family, and a test case per check."""

from collections.abc import Collection
from itertools import groupby
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from featureaudit.report.summary import Summary, acceptance, named_remedy
from featureaudit.report.text import printable
from featureaudit.result import Audit, CheckRun, Finding

_TOTALS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def render_junit(audit: Audit, failing: Collection[str] | None = None) -> bytes:
    summary = Summary(audit)
    if failing is None:
        failing = {f.id for f in audit.findings if f.severity != "low" and not f.accepted}
    root = Element("testsuites", name=printable(summary.title))
    for family, runs in groupby(audit.checks, lambda run: run.check.partition("/")[0]):
        suite = SubElement(root, "testsuite", name=printable(f"{audit.dataset.name}: {family}"))
        suite.set("timestamp", printable(audit.provenance.created.removesuffix("+00:00")))
        for run in runs:
            findings = [finding for finding in audit.findings if finding.check == run.check]
            suite.append(_case(run, findings, failing, f"featureaudit.{family}"))
    for element in (root, *root):
        for total, tag in _TOTALS.items():
            element.set(total, str(len(list(element.iter(tag)))))
    indent(root)
    return tostring(root, encoding="utf-8", xml_declaration=True) + b"\n"


def _case(run: CheckRun, findings: list[Finding], failing: Collection[str], suite: str) -> Element:
    case = Element("testcase", classname=printable(suite), name=printable(run.check), time="0")
    if run.status in ("not run", "failed"):
        tag = "skipped" if run.status == "not run" else "error"
        SubElement(case, tag, message=printable(run.value))
        return case
    if failures := [finding for finding in findings if finding.id in failing]:
        more = f" (and {len(failures) - 1} more)" if len(failures) > 1 else ""
        message = printable(failures[0].message) + more
        failure = SubElement(case, "failure", message=message, type=failures[0].severity)
        failure.text = "\n\n".join(map(_describe, failures))
    notes = [_describe(finding) for finding in findings if finding.id not in failing]
    if output := "\n\n".join(filter(None, [printable(run.value), *notes])):
        SubElement(case, "system-out").text = output
    return case


def _describe(finding: Finding) -> str:
    lines = (
        f"{finding.severity}: {finding.message}",
        f"What to do: {named_remedy(finding)}",
        acceptance(finding),
        f"Id: {finding.id}",
    )
    return "\n".join(printable(line) for line in lines if line)
