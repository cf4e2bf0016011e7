"""Each change is a finding of its own, under the check that owns it and with an id of its own."""

import numpy as np
import polars as pl
import pytest

from featureaudit.checks.catalogue import all_checks
from featureaudit.config.settings import Acceptance, CheckOptions
from featureaudit.result.ledger import LOST_ROWS, NEWEST
from tests.drift.tables import Days, drift, only
from tests.drift.test_references import against, table
from tests.helpers import audit_of

DATE = "2024-03-05"


@pytest.fixture
def t():
    return Days()


def skipping(check):
    return {"checks": {f"drift/{check}": CheckOptions(enabled=False)}}


def told(findings):
    return {(finding.check.removeprefix("drift/"), *finding.columns) for finding in findings}


def bad_day(t):
    late = t.since(DATE)
    return t.frame(
        a=np.where(late, np.nan, t.noise()),
        price=t.noise(20, 3) * np.where(late, 100, 1),
        y=t.noise() + 2 * late,
    )


def test_the_changes_of_one_date_are_findings_of_one_group(t):
    found = drift(bad_day(t), time="date", target="y")
    assert told(found) == {("outage", "a"), ("unit-change", "price"), ("target", "y")}
    assert len({finding.group for finding in found}) == 1 and found[0].group


def test_skipping_the_outage_leaves_the_step_in_the_target(t):
    frame = bad_day(t).drop("price")
    audit = audit_of(frame, time="date", target="y", depth="quick", **skipping("outage"))
    assert ("target", "y") in told(f for f in audit.findings if f.severity == "medium")
    assert next(run for run in audit.checks if run.check == "drift/target").status == "flagged"


@pytest.mark.parametrize("check", ["outage", "unit-change", "target", "shift"])
def test_skipping_a_check_changes_no_other_finding(t, check):
    frame, options = bad_day(t), {"time": "date", "target": "y"}
    others = [f for f in drift(frame, **options) if f.check != f"drift/{check}"]
    assert drift(frame, **options, **skipping(check)) == others


def test_a_reversed_relation_joins_the_group_of_its_date(t):
    x, late = t.noise(), t.since(DATE)
    y = np.where(late, -x, x) + t.noise(spread=0.3)
    found = t.findings("y", x=x, y=y, a=np.where(late, np.nan, t.noise()))
    assert told(found) == {("outage", "a"), ("relation", "x")} and found[0].group == found[1].group


def test_an_unreliable_period_stands_for_its_changes_only_while_its_check_is_on(t):
    spell = t.since("2023-06-01", "2023-08-31")
    frame = t.frame(
        a=np.where(spell, np.nan, t.noise()),
        b=np.where(spell, 7.5, t.noise()) + 3 * t.since("2024-06-01"),
        price=t.noise(20, 3) * np.where(spell, 100, 1),
        y=t.noise() + 3 * spell,
    )
    period, later = sorted(drift(frame, time="date", target="y"), key=lambda f: f.at)
    assert period.check == "drift/unreliable-period" and "in another unit" in period.message
    assert told([later]) == {("shift", "b")}
    found = drift(frame, time="date", target="y", **skipping("unreliable-period"))
    assert told(f for f in found if f.severity != "low") >= {
        ("unit-change", "price"),
        ("target", "y"),
    }


@pytest.mark.parametrize("second", [-3, 3], ids=["down", "up again"])
def test_accepting_a_step_does_not_accept_a_later_one_in_a_rolling_window(t, second):
    frame = t.frame(x=t.noise() + 3 * t.since("2023-05-01") + second * t.since("2024-06-01"))
    first, later = sorted(drift(frame, time="date"), key=lambda f: f.at)
    options = {"time": "date", "accepted": (Acceptance(id=first.id, reason="Known."),)}
    assert [f.id for f in drift(frame, **options) if f.accepted] == [first.id]
    found = only(drift(frame.filter(pl.col("date") >= pl.date(2023, 8, 1)), **options), "shift")
    assert (found.id, found.accepted) == (later.id, None)


def test_steps_up_and_down_have_ids_of_their_own_without_a_calendar(t):
    def ids(first_day):
        x = t.noise() + 4 * (t.day >= 150) - 4 * (t.day >= 500)
        frame = pl.DataFrame({"step": t.day, "x": x}).filter(pl.col("step") >= first_day)
        return [finding.id for finding in drift(frame, time="step")]

    assert ids(250) == ids(0)[1:]


def test_an_acceptance_survives_an_estimate_that_crosses_into_another_month(t):
    before, after = (t.frame(x=t.noise() + 5 * t.since(d)) for d in ("2024-03-19", "2024-03-21"))
    first = only(drift(before, time="date"), "shift")
    accepted = (Acceptance(id=first.id, reason="Known."),)
    second = only(drift(after, time="date", accepted=accepted), "shift")
    assert second.id != first.id and second.accepted


def test_only_a_few_members_of_a_large_group_have_a_chart(t):
    found = t.findings(**{f"c{i}": np.where(t.since(DATE), np.nan, t.noise()) for i in range(40)})
    assert len({f.id for f in found}) == 40 and sum(bool(f.chart) for f in found) == 3


@pytest.mark.parametrize("name", ["month", "order_year", "day_of_week", "account_no", "x"])
def test_a_name_erases_no_finding(t, name):
    values = t.random.integers(1, 5, t.rows) + 3 * t.since(DATE)
    assert {f.columns for f in t.findings(**{name: values})} == {(name,)}
    old, new = (table(s).with_columns((pl.col("x") * 9 + 9 * s).round().alias("n")) for s in (1, 2))
    found = against(new.drop("x").rename({"n": name}), old.drop("x").rename({"n": name}))
    assert only(found, "reference-shift").columns == (name,)


def test_parts_of_the_calendar_are_known_by_their_values(t):
    date = pl.col("date").dt
    frame = t.frame().with_columns(
        a=date.year() - 2023,
        b=date.strftime("%b"),
        c=(date.month() % 12 // 3).cast(pl.String),
        d=date.weekday() > 5,
        e=(pl.col("date") + pl.duration(days=2)).dt.month(),
    )
    assert drift(frame, time="date") == []


def over_time(t):
    late, x = t.since(DATE), t.noise()
    spell, town = t.since("2023-06-01", "2023-08-31"), t.labels("Ayr", "Bath", "Cork", "Ely")
    return {
        "categories": {"x": np.where(late, t.labels("a", "c"), t.labels("a", "b"))},
        "frozen": {"x": np.where(spell, 0.5, x)},
        "outage": {"x": np.where(spell, np.nan, x)},
        "shift": {"x": x + 2 * late},
        "target": {"y": x + 2 * late},
        "relation": {"x": x, "y": np.where(late, -x, x) + t.noise()},
        "unreliable-period": {"y": x} | {n: np.where(spell, np.nan, x + t.noise()) for n in "abc"},
        "forward-score": {"clock": t.day + x, "y": np.sin(t.day / 15) + t.noise(spread=0.3)},
        "segment-score": {"x": x, "town": town, "y": x * (town != "Ayr") + t.noise(spread=0.5)},
        "row-count": {},
    }


AGAINST = {
    "reference-categories": pl.col("city").replace("Pune", "Poona"),
    "reference-missing": pl.when(pl.col("stars") > 2).then("price"),
    "reference-shift": pl.col("twin") + 1,
    "reference-classifier": -pl.col("twin"),
}
THRESHOLDS = [
    (check.name.removeprefix("drift/"), threshold)
    for check in all_checks()
    if check.name.startswith("drift/") and not check.name.startswith((NEWEST, LOST_ROWS))
    for threshold in check.thresholds
]


@pytest.mark.parametrize(("check", "threshold"), THRESHOLDS)
def test_every_threshold_has_an_effect(t, check, threshold):
    depth = (
        "standard"
        if check in ("forward-score", "segment-score", "reference-classifier")
        else "quick"
    )
    if check not in AGAINST:
        frame = t.frame(**over_time(t)[check])
        if check == "row-count":
            frame = frame.filter(
                ~pl.col("date").is_between(pl.date(2023, 6, 5), pl.date(2023, 8, 1))
            )

    def severities(**thresholds):
        options = {
            "depth": depth,
            "checks": {f"drift/{check}": CheckOptions(thresholds=thresholds)},
        }
        if check in AGAINST:
            found = against(table(2).with_columns(AGAINST[check]), table(1), **options)
        else:
            found = drift(frame, time="date", target="y" if "y" in frame else None, **options)
        return [finding.severity for finding in found if finding.check == f"drift/{check}"]

    usual = severities()
    assert usual and severities(**{threshold: 100.0}) != usual
