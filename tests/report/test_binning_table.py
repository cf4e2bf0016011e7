"""Weight of evidence, information value and PSI against hand calculations; labels in order."""

from math import log

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.isotonic import isotonic_regression

from featureaudit.describing.order import scale_of
from featureaudit.describing.profile import profile
from featureaudit.describing.relation import relations
from featureaudit.describing.stability import stability
from tests.helpers import audit_of, scan_of


def columns_of(counts):
    """From the non-events and the events of each value."""
    x = [value for value, sides in counts.items() for _ in range(sum(sides))]
    return {"x": x, "y": [y for good, bad in counts.values() for y in [0] * good + [1] * bad]}


def table_of(counts, **options):
    return relations(scan_of(columns_of(counts), target="y"), [], **options)["x"].binning


def test_the_table_agrees_with_a_hand_calculation():
    # 800 non-events and 200 events. optbinning 1.0.0 gives the same, and an IV of 0.952115.
    counts = {1: (380, 20), 2: (240, 60), 3: (120, 80), None: (60, 40)}
    table = table_of(counts)
    assert (table.bins, table.trend) == (("1", "2", "3", "missing"), "rising")
    assert (table.rows, table.events) == ((400, 300, 200, 100), (20, 60, 80, 40))
    woe = [log(0.475 / 0.1), log(0.3 / 0.3), log(0.15 / 0.4), log(0.075 / 0.2)]
    iv = [0.375 * woe[0], 0, -0.25 * woe[2], -0.125 * woe[3]]
    assert table.woe == pytest.approx(woe, abs=1e-6) and table.iv == pytest.approx(iv, abs=1e-6)
    (entry,) = audit_of(columns_of(counts), target="y", depth="quick").ranking
    assert entry.information_value == pytest.approx(sum(iv), abs=1e-5)


def test_a_dip_by_chance_is_joined_and_a_real_one_is_not():
    table = table_of({1: (90, 10), 2: (78, 22), 3: (82, 18), 4: (60, 40)})
    assert (table.bins, table.events, table.trend) == (("1", "2 to 3", "4"), (10, 40, 40), "rising")
    table = table_of({1: (60, 40), 2: (90, 10), 3: (92, 8), 4: (60, 40)})
    assert (table.bins, table.trend) == (("1", "2", "3", "4"), "not monotone")


def test_the_users_own_bins_are_left_alone():
    assert len(table_of({1: (90, 10), 2: (78, 22), 3: (82, 18)}, fixed=["x"]).bins) == 3


def test_a_small_bin_without_events_weighs_little_and_on_the_right_side():
    table = table_of({"most": (9900, 50), "few": (50, 0)})
    assert table.woe[1] == pytest.approx(log((50 / 9950 + 0.01) / 0.01), abs=1e-6)
    assert 0 < sum(table.iv) < 0.01


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 10_000), st.floats(-2, 2))
def test_joined_bins_hold_the_rows_that_their_names_say(seed, slope):
    rng = np.random.default_rng(seed)
    x = rng.integers(0, 200, 600)
    y = rng.random(600) < 1 / (1 + np.exp(slope * (x - 100) / 100))
    relation = relations(scan_of({"x": x, "y": y}, target="y"), [])["x"]
    table = relation.binning
    for name, rows, events in zip(table.bins, table.rows, table.events, strict=True):
        ends = [int(word) for word in name.split() if word.isdigit()]
        low, high = {"≤": [0, *ends], ">": [sum(ends) + 1, 200], "a": [0, 200]}.get(name[0], ends)
        inside = (low <= x) & (x <= high)
        assert (rows, events) == (inside.sum(), y[inside].sum())
    if table.trend in ("rising", "falling"):
        rates = np.array(relation.counts)[:, 1] / relation.rows
        fitted = isotonic_regression(
            rates, sample_weight=relation.rows, increasing=table.trend == "rising"
        )
        own = np.divide(table.events, table.rows)
        assert np.repeat(own, table.rows) == pytest.approx(np.repeat(fitted, relation.rows))


@pytest.mark.parametrize(("classes", "event"), [("aaaaabc", "y is not a"), ("abc", None)])
def test_among_several_classes_the_event_is_leaving_a_dominant_one(classes, event):
    table = {"x": [0, 1] * 105, "y": list(classes) * (210 // len(classes))}
    audit = audit_of(table, target="y", depth="quick")
    binning = audit.columns[0].relation.binning
    assert (binning and (audit.target.event, sum(binning.events))) == (event and (event, 60))
    assert audit.ranking[0].information_value is None


def test_psi_and_the_event_rate_by_period_agree_with_a_hand_calculation():
    day = np.repeat(np.array(["2024-01-01", "2024-02-01", "2024-03-01"], "M8[D]"), [700, 500, 50])
    x = ["a"] * 350 + ["b"] * 350 + ["a"] * 400 + ["b"] * 150
    y = [1] * 70 + [0] * 630 + [1] * 100 + [0] * 450
    scan = scan_of({"day": day, "x": x, "y": y}, target="y")
    assert stability(scan.setting_aside(["day"])) is None  # An inferred time that leaks.
    found = stability(scan)
    assert (found.periods, found.rows) == (("2024-01", "2024-02", "2024-03"), (700, 500, 50))
    assert found.outcomes == pytest.approx((0.1, 0.2, 0))
    # The whole table is 60% a.
    by_hand = [-0.1 * log(5 / 6) + 0.1 * log(5 / 4), 0.2 * log(8 / 6) - 0.2 * log(2 / 4), None]
    assert found.psi == {"x": pytest.approx(by_hand, abs=1e-4)}


@pytest.mark.parametrize(
    "labels",
    [
        "A|B|C|D", "A1|A2|B1|G5", "A+|A|A-|B+", "AAA|AA+|AA|BBB-|B", "low|Medium|High|very high",
        "< 1 year|1 year|2 years|10+ years", "18-24|25-34|65+", "jan|feb|apr|dec",
        "Less than $40K|$40K - $60K|$80K - $120K|$120K +", "6 months|1 year|2 years",
        "Stage 1|Stage 2|Stage 10", "Monday|Tuesday|Friday",
    ],
)  # fmt: skip
def test_labels_on_a_scale(labels):
    mixed = [*sorted(labels.split("|"), reverse=True), "not rated"]
    assert "|".join(mixed[place] for place in scale_of(mixed)) == labels


@pytest.mark.parametrize("labels", ["NJ|CA|TX", "M|N|D", "car|home|other", "low|rent|own|high"])
def test_labels_on_no_scale(labels):
    assert scale_of(labels.split("|")) == []


def test_grades_keep_their_order_and_their_thin_end():
    grades = [f"{letter}{digit}" for letter in "ABCDEFG" for digit in "12345"]
    counts = {g: (200 - 30 * abs(p // 5 - 1), 2 * p + 5) for p, g in enumerate(grades)}
    scan = scan_of(columns_of(counts | {"H1": (1, 1)}), target="y")
    relation = relations(scan, [])["x"]
    assert relation.bins == (*grades, "(others)") == profile(scan.columns[0]).distribution.labels
    assert relation.binning.trend == "rising"
    hidden = scan_of(columns_of(counts), target="y", redact=True)
    assert relations(hidden, [])["x"].bins[:2] == ("level 1", "level 2")
