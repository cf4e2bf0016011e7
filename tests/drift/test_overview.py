import msgspec
import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from featureaudit.analyses.timeline.timeline import timeline_of
from featureaudit.errors import NotRun
from featureaudit.exhibits.drift import exhibits
from tests.drift.tables import Days, drift
from tests.helpers import scan_of


def test_the_heat_map_and_the_distances_put_the_changed_column_first():
    t = Days()
    frame = t.frame(x=t.noise() + t.since("2024-01-01"))
    over_time, halves = exhibits(scan_of(frame, time="date"), "quick", ())
    heat = over_time.charts[0]
    assert heat.rows == ("x", "other") and heat.columns[0] == "2023-01"
    assert np.mean(heat.values[0]) > 4 * np.mean(heat.values[1])
    name, _, _, ks, _ = halves.tables[0].rows[0]
    assert name == "x" and float(ks) == pytest.approx(0.383, abs=0.05)  # 2Φ(½) − 1


@pytest.mark.parametrize("time", ["date", None], ids=["given", "inferred"])
def test_the_forward_score_stands_beside_the_random_one(time):
    t = Days()
    # The model can read the date from `clock`, which helps only on dates that it has seen.
    frame = t.frame(clock=t.day + t.noise(), y=np.sin(t.day / 15) + t.noise(spread=0.3))
    options = {"time": time, "target": "y", "depth": "standard"}
    figures = exhibits(scan_of(frame, **options), "standard", ())[-1].figures
    assert figures["random"] > 0.5 > figures["forward"]
    assert "drift/forward-score" in [finding.check for finding in drift(frame, **options)]


@pytest.mark.parametrize("time", ["date", None], ids=["given", "inferred"])
def test_a_stable_relation_scores_as_well_forward(time):
    t = Days()
    x = t.noise()
    assert drift(t.frame(x=x, y=x + t.noise()), time=time, target="y", depth="standard") == []


def test_an_inferred_date_that_leaks_is_no_axis():
    with pytest.raises(NotRun, match="leakage"):
        timeline_of(scan_of(Days().frame()).setting_aside(["date"]))


def test_redaction_hides_labels_and_values():
    t = Days()
    labels, late = t.labels("Oslo", "Lima"), t.since("2024-03-01")
    frame = t.frame(
        city=np.where(late & (labels == "Lima"), "Quito", labels),
        pay=np.where(t.since("2023-05-01", "2023-07-01"), 7777, t.noise(7500, 50) + 300 * late),
    )
    findings = drift(frame, time="date", redact=True)
    assert {name for finding in findings for name in finding.columns} == {"city", "pay"}
    shown = [findings, exhibits(scan_of(frame, time="date", redact=True), "standard", ())]
    text = msgspec.json.encode(shown).decode()
    assert not [word for word in ("Oslo", "Lima", "Quito", " 7777", " 75", " 78") if word in text]
    assert max(y for finding in findings for y in finding.chart.series[0].y if y) <= 100


VALUES = st.sampled_from([0.0, 1.0, -3.5, 1e-9, 1e150, float("inf"), None, "noise", "rising"])


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(VALUES, VALUES, st.integers(1, 60)), min_size=1, max_size=5),
    st.sampled_from([1, 7, 50]),
    st.booleans(),
)
def test_odd_stretches_break_no_check(stretches, rows_per_time, redact):
    random = np.random.default_rng(0)

    def column(side):
        made = {"noise": lambda n: random.normal(size=n), "rising": lambda n: np.arange(n) / 2}
        parts = (made[s[side]](s[2]) if s[side] in made else [s[side]] * s[2] for s in stretches)
        return pl.Series([value for part in parts for value in part] + [2.0, 4.0], dtype=pl.Float64)

    frame = pl.DataFrame({"a": column(0), "y": column(1)}).with_columns(
        t=pl.int_range(pl.len()) // rows_per_time, b=pl.col("a").cast(pl.String), c=-pl.col("a")
    )
    options = {"time": "t", "target": "y", "redact": redact, "depth": "quick"}
    for finding in drift(frame, **options):
        assert set(finding.columns) <= set(frame.columns) and "nan" not in finding.message.split()
    exhibits(scan_of(frame, **options), "standard", ())
