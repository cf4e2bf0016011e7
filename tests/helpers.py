"""Short ways to run part of an audit on a few columns."""

from datetime import date

import polars as pl

from featureaudit.checks.catalogue import all_checks, find_check
from featureaudit.checks.runner import run_checks
from featureaudit.config.settings import ReadOptions, Settings
from featureaudit.execution.workers import Threads
from featureaudit.pipeline import run_audit
from featureaudit.ranking.ranking import rank_features
from featureaudit.reading import open_table
from featureaudit.scanning.passes import scan_table
from featureaudit.triage.triage import Triaged, triage


def frame_of(columns):
    return columns if isinstance(columns, pl.DataFrame) else pl.DataFrame(columns)


def scan_of(columns, **settings):
    """Scan a dict of columns, or a polars frame."""
    with open_table(frame_of(columns), ReadOptions()) as table:
        return scan_table(table, Settings(**settings), Threads())


def findings_of(prefix, columns, protected=(), **settings):
    """What one check, or every check whose name starts with `prefix`, finds."""
    scan = scan_of(columns, **settings)
    checks = [check for check in all_checks() if check.name.startswith(prefix)]
    checked = run_checks(
        scan, Settings(**settings), checks=checks or [find_check(prefix)], protected=protected
    )
    assert not [run for run in checked.runs if run.status == "failed"]
    return triage(scan, checked.facts, Settings(**settings), date.today()).findings


def audit_of(columns, **settings):
    audit = run_audit(frame_of(columns), Settings(**settings))
    assert not [run for run in audit.checks if run.status == "failed"]
    return audit


def ranking_of(columns, **settings):
    """With no check run first."""
    return rank_features(scan_of(columns, **settings), Settings(**settings).depth, Triaged())
