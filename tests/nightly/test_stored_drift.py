"""A config and a history that know all of a date's changes, or a comparison's, by one id."""

import shutil
import tomllib
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import featureaudit
from tests.cli.helpers import ROOT, cli

FIXTURE = ROOT / "tests/fixtures/format-1/drift"


@pytest.fixture
def run():
    shutil.copytree(FIXTURE, "old")

    def run():
        result = cli("run", "old", "--quiet", "-o", "now.json")
        assert result.stderr == ""
        return featureaudit.load("now.json").audit

    return run


def columns_by_standing(audit):
    drift = [finding for finding in audit.findings if finding.family == "drift"]
    return {(name, bool(f.accepted)) for f in drift for name in f.columns}


def test_the_acceptances_hold_and_nothing_is_news(run):
    before = featureaudit.load(max(FIXTURE.glob("history/t/*/audit.json"))).audit
    config = tomllib.loads(Path("old/featureaudit.toml").read_text())
    ids = {entry["id"] for entry in config["audits"]["t"]["accepted"]}
    for _ in range(3):  # The later runs read a history that this version wrote.
        now = run()
        assert (now.changes.new, now.changes.worse, now.changes.resolved) == ((), (), ())
        assert columns_by_standing(now) == columns_by_standing(before)
        assert ids <= {id_ for f in now.findings if f.accepted for id_ in (f.id, *f.aliases)}
    assert len(now.findings) > len(before.findings)


def test_an_acceptance_does_not_pass_to_a_later_step_when_its_own_leaves_the_window(run):
    def steps(audit):
        return [f for f in audit.findings if (f.check, f.columns) == ("drift/shift", ("load",))]

    assert [bool(f.accepted) for f in sorted(steps(run()), key=lambda f: f.at)] == [True, False]
    frame = pl.read_csv("old/data.csv")
    frame.filter(np.arange(len(frame)) >= 170).write_csv("old/data.csv")
    assert [f.accepted for f in steps(run())] == [None]
