"""For each guard against false alarms, a table on which the checks go wrong without it.

The seeds were found by switching off one guard at a time. A guard that no table needs is deleted.
"""

import numpy as np
import pytest

from benchmarks.drift_tables import PLANTS, draft
from tests.drift.lookalikes import lookalike, slow
from tests.drift.tables import Days, alarms, drift, only

# The table, its rows and its seed.
NO_ALARM = {
    "a gap does not recur": ("sports season", 1096, 0),
    "a step lasts": ("bursts of holes", 365, 10),
    "a step stands out from the noise near it": ("a few more holes", 365, 1),
    "the rows bear a step out": ("rare amounts", 365, 8),
    "both edges of a burst go together": ("rain", 1096, 0),
    "a step exceeds the gradual moves": ("autocorrelated", 365, 12),
    "a step exceeds the other jumps": ("autocorrelated", 365, 12),
    "margin for shares": ("a few more holes", 365, 11),
    "margin for a moving column": ("rain", 1096, 12),
    "margin for assuming stationarity": ("volatile spells", 365, 2),
    "yearly steps are a season": ("bursts of holes", 365, 3),
    "a step in a share leaves a mark": ("benchmark autocorrelated", 5000, 61),
    "a short episode is low": ("sticky flag", 365, 12),
    "a step near an end is low": ("autocorrelated", 365, 4),
    "shape in a moving column is low": ("clipped", 1096, 2),
    "a small change in missing values is low": ("a few more holes", 1096, 3),
    "a step at the very end": ("heavy-tailed days", 365, 13),
    "a step that is undone at once": ("spikes", 365, 0),
    "penalty for a sparse column": ("rain", 365, 8),
    "no spread in a sparse column": ("rain", 365, 7),
    "no spread in faint noise": ("growth from nothing", 365, 2),
    "penalty for spread in a moving column": ("clipped", 1096, 4),
    "penalty for a short-lived category": ("moving mix", 1096, 13),
    "a gap in a mostly empty column is low": ("mostly empty", 365, 2),
    "an empty run is beyond chance": ("benchmark autocorrelated", 500, 12),
    "an empty run does not recur": ("closed in winter", 365, 0),
    "a common value is not frozen": ("rare amounts", 1096, 2),
    "a value that gets nearly as common": ("clipped", 1096, 7),
    "a frozen run does not recur": ("closed in winter", 365, 0),
    "a run fills its times": ("benchmark panel", 500, 7),
    "a short-lived category is low": ("rounded slow series", 365, 9),
    "categories that come and go": ("product lines", 365, 0),
    "a fading category is low": ("fading category", 365, 3),
    "a unit needs a sure step": ("spikes", 1096, 4),
    "a unit changes between two rows": ("growth from nothing", 1096, 1),
    "the step is the unit's factor": ("growth from nothing", 1096, 2),
    "many steps are a movement": ("rounded slow series", 365, 12),
    "a gap loses many rows": ("busy spells", 365, 1),
    "a gap near an end is low": ("early test rows", 365, 0),
    "a row count lasts": ("slow start", 1096, 3),
    "a faint jump in rows is low": ("busy spells", 365, 4),
    "a relation with many changes is low": ("varying relation", 4384, 3),
    "a relation lasts": ("two random walks", 365, 12),
    "a spell in a segment is more than a few rows": ("benchmark seasonal", 500, 10017),
    "an overnight step does not recur": ("heating season", 1096, 0),
    "an overnight step is large": ("prices", 4384, 3),
    "an overnight step exceeds the other quick moves": ("heavy-tailed moves", 4384, 2),
    "an overnight step is no spike": ("heavy-tailed moves", 1096, 2),
    "an overnight step is no burst": ("heavy-tailed moves", 1096, 18),
    "an overnight step is far from the ends": ("heavy-tailed moves", 4384, 11),
    "an overnight step stays for a while": ("heavy-tailed moves", 1096, 5),
    "an overnight step stays for long": ("heavy-tailed moves", 1096, 3),
}
# Likewise, and how many dated findings the other guards let through.
NO_FURTHER_FINDING = {
    "a moving column needs twice the step": ("volatile spells", 4384, 11, 1),
    "a yearly dip has two edges": ("spikes", 4384, 6, 3),
    "a short episode in a moving column": ("autocorrelated", 365, 12, 0),
    "a small step in a season": ("autocorrelated", 365, 12, 0),
    "two moving columns correlate by chance": ("two random walks", 365, 10, 0),
    "a column's own change blurs its relation": ("milder relation", 365, 1, 1),
    "an overnight step pays for its many dates": ("autocorrelated", 4384, 6, 0),
    "a season does not flatter an overnight step": ("smooth season", 4384, 3, 0),
    "a column moves on during a gap": ("moves across a gap", 4384, 3, 1),
}


def findings(name, rows, seed):
    if name.startswith("benchmark "):
        frame = draft(rows, seed, name.removeprefix("benchmark ")).frame()
        return drift(frame, time="date", target="outcome")
    frame = lookalike(name, rows, seed)
    return drift(frame, time="date", target="y" if "y" in frame else None)


@pytest.mark.parametrize("guard", NO_ALARM)
def test_no_alarm(guard):
    assert not alarms(findings(*NO_ALARM[guard]))


@pytest.mark.parametrize("guard", NO_FURTHER_FINDING)
def test_no_further_finding(guard):
    *table, most = NO_FURTHER_FINDING[guard]
    assert sum(bool(finding.at) for finding in findings(*table)) <= most


def test_slices_that_are_no_finer_are_not_searched_again(monkeypatch):
    monkeypatch.setattr("featureaudit.analyses.timeline.sudden.likeliest_step", None)
    t = Days(rows=1_500, days=150)
    assert not alarms(t.findings(x=slow(t) + t.noise()))


def checks(found):
    return {finding.check.removeprefix("drift/") for finding in found}


def test_a_lull_among_few_values_is_not_frozen():
    t = Days(rows=730)
    x = np.where(t.since("2024-03-01", "2024-03-22"), "b", t.labels("a", "b", "c", "d"))
    assert "frozen" not in checks(t.findings(x=x))


def test_a_setting_that_never_varied_cannot_freeze():
    t = Days()
    x = np.searchsorted([640, 650, 660, 670, 680, 690, 700, 710, 720], t.day) + 0.5
    assert "frozen" not in checks(t.findings(x=x))


@pytest.mark.parametrize(
    ("first", "last"),
    [("2024-07-01", "2025-01-01"), ("2024-03-01", "2024-03-22")],
    ids=["the new normal", "short and mild"],
)
def test_steps_alone_make_no_unreliable_period(first, last):
    t = Days(rows=7_300)
    found = t.findings(**{name: t.noise() + 2.6 * t.since(first, last) for name in "abc"})
    assert checks(found) == {"shift"}


def test_a_relation_that_keeps_most_of_its_strength_has_not_changed():
    t = Days(rows=7_300)
    x, kept = t.noise(), np.where(t.since("2024-01-01"), 0.7, 0.95)
    assert t.findings("y", x=x, y=kept * x + np.sqrt(1 - kept**2) * t.noise()) == []


def test_a_step_within_the_gradual_moves_does_not_displace_a_change_of_shape():
    table = draft(5_000, 10_006, "seasonal")
    PLANTS["shape, to two humps"][2](table)
    (message,) = alarms(drift(table.frame(), time="date", target="outcome"))
    assert "changes shape" in message


def test_two_humps_of_the_same_spread_are_no_change_of_spread():
    t = Days()
    humps = t.labels(-0.99, 0.99) + t.noise(spread=0.14)
    found = only(t.findings(x=np.where(t.since("2023-11-05"), humps, t.noise())), "shift")
    assert "changes shape" in found.message
