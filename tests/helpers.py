"""Short ways to run part of an audit on a few columns."""

from datetime import date

import polars as pl

from featureaudit.checks.catalogue import all_checks, find_check
from featureaudit.checks.runner import run_check
from featureaudit.config.settings import ReadOptions, Settings
from featureaudit.execution.workers import Threads
from featureaudit.pipeline import run_audit
from featureaudit.reading import open_table
from featureaudit.scanning.scan import scan


def frame_of(columns):
    return columns if isinstance(columns, pl.DataFrame) else pl.DataFrame(columns)


def evidence_of(columns, **settings):
    """Scan a dict of columns, or a polars frame."""
    with open_table(frame_of(columns), ReadOptions()) as table:
        return scan(table, Settings(**settings), Threads())


def findings_of(prefix, columns, **settings):
    """What one check, or every check whose name starts with `prefix`, finds."""
    evidence = evidence_of(columns, **settings)
    checks = [check for check in all_checks() if check.name.startswith(prefix)]
    for check in checks or [find_check(prefix)]:
        findings, run = run_check(check, evidence, date.today())
        if run.status == "failed":
            list(check.run(evidence))  # Raises the error again, with its traceback.
        evidence = evidence.after(findings)
    return list(evidence.findings)


def audit_of(columns, **settings):
    audit = run_audit(frame_of(columns), Settings(**settings))
    assert not [run for run in audit.checks if run.status == "failed"]
    return audit
