"""Autocorrelation sometimes looks just like a step, so these tests count over twenty tables."""

import numpy as np
import polars as pl
import pytest
from scipy.signal import lfilter

from tests.drift.tables import Days, alarms, days_off, drift

DATE = "2024-05-14"


@pytest.fixture
def tables():
    """Three years of a column that moves by about 1.3 in any three months."""
    drafts = [Days(rows=5_480, days=1_096, seed=seed) for seed in range(20)]
    daily = (lfilter([0.2], [1, -0.98], t.random.normal(size=1_500))[-1_096:] for t in drafts)
    return [(t, level[t.day] + t.noise()) for t, level in zip(drafts, daily, strict=True)]


def test_autocorrelation_alone_raises_no_alarm(tables):
    assert sum(bool(alarms(t.findings(x=x))) for t, x in tables) <= 1


def test_an_overnight_step_is_told_from_autocorrelation(tables):
    found = (f for t, x in tables for f in t.findings(x=x + 2.5 * t.since(DATE)))
    assert sum(f.severity == "medium" and days_off(f, DATE) <= 1 for f in found) >= 18


def test_a_spike_that_dies_away_is_no_step(tables):
    spiked = (
        t.findings(x=x + 4 * t.since(DATE) * np.exp(-abs(t.day - 499) / 4)) for t, x in tables
    )
    assert sum(bool(alarms(findings)) for findings in spiked) <= 1


def test_autocorrelation_across_a_gap_is_no_step(tables):
    kept = ~pl.col("date").is_between(pl.date(2024, 3, 26), pl.date(2024, 8, 23))
    found = (f for t, x in tables for f in drift(t.frame(x=x).filter(kept), time="date"))
    assert sum(f.columns == ("date",) for f in found) >= 18


def test_a_rare_value_that_comes_in_bursts_raises_no_alarm(tables):
    found = (t.findings(x=np.where(x > 2.3, np.nan, t.noise()), flag=x < -2) for t, x in tables)
    assert sum(bool(alarms(findings)) for findings in found) <= 2
