"""Leakage, cardinality, redundancy and quality findings, as the first release accepted them."""

import shutil
from pathlib import Path

import featureaudit
from tests.cli.helpers import cli

FIXTURE = Path(__file__).parents[1] / "fixtures/format-1/accepted"


def test_every_finding_is_still_accepted_and_nothing_is_news():
    shutil.copytree(FIXTURE, "old")
    for _ in range(2):
        result = cli("run", "old", "--quiet", "-o", "now.json")
        assert (result.exit_code, result.output) == (0, "")
        audit = featureaudit.load("now.json").audit
        assert len({finding.family for finding in audit.findings if finding.accepted}) == 4
        assert (audit.changes.new, audit.changes.worse, audit.changes.resolved) == ((), (), ())
