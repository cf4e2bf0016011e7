import numpy as np
import polars as pl
import pytest

from featureaudit.scanning import sampling
from tests.drift.tables import Days, alarms, days_off, drift, only


@pytest.fixture
def t():
    return Days()


def test_a_step_in_level_is_dated_within_days(t):
    found = only(t.findings(x=t.noise() + 2 * t.since("2024-03-17")), "shift")
    assert (found.columns, found.severity) == (("x",), "medium")
    assert days_off(found, "2024-03-17") <= 3
    assert "steps up" in found.message
    assert found.size == pytest.approx(2, abs=0.3)
    assert len(found.chart.marks) == 1


def test_two_steps_in_one_column_are_two_findings(t):
    first, second = t.findings(x=t.noise() + 3 * t.since("2023-06-10") - 6 * t.since("2024-05-20"))
    assert days_off(first, "2023-06-10") <= 2 and days_off(second, "2024-05-20") <= 2
    assert first.id != second.id


def test_a_step_in_spread(t):
    found = only(t.findings(x=t.noise() * np.where(t.since("2023-11-05"), 3, 1)), "shift")
    assert "spreads out" in found.message and days_off(found, "2023-11-05") <= 7


def test_a_step_in_shape_alone(t):
    humps = t.labels(-0.95, 0.95) + t.noise(spread=0.31)
    found = only(t.findings(x=np.where(t.since("2023-11-05"), humps, t.noise())), "shift")
    assert "changes shape" in found.message and days_off(found, "2023-11-05") <= 21


def test_a_step_is_found_under_a_season(t):
    season = 2 * np.sin(2 * np.pi * t.day / 365.25)
    shift, seasonal = t.findings(x=t.noise() + season + 2.5 * t.since("2024-02-12"))
    assert days_off(shift, "2024-02-12") <= 5
    assert (seasonal.check, seasonal.severity) == ("drift/season", "low")


def test_a_short_episode_says_why_it_is_low(t):
    short = only(t.findings(x=t.noise() + 1.5 * t.since("2024-03-01", "2024-04-10")), "shift")
    assert short.severity == "low" and "season or chance" in short.remedy
    lasting = only(t.findings(x=t.noise() + 1.5 * t.since("2024-03-01")), "shift")
    assert lasting.remedy.startswith("Find out")


def test_a_steep_trend_is_low_and_undated(t):
    found = only(t.findings(x=t.noise() + t.day / 60), "trend")
    assert (found.severity, found.at) == ("low", None)
    assert "x rises gradually" in found.message


@pytest.mark.parametrize("days", [730, 1_461])
@pytest.mark.parametrize("first_month", [0, 4, 9])
def test_a_sharp_edged_season_is_no_step(days, first_month):
    t = Days(rows=3_000, days=days)
    month = (t.dates.astype("M8[M]").astype(int) - first_month) % 12
    only(t.findings(x=t.noise() + 3 * (month < 3)), "season")


def test_an_episode_that_does_not_recur_is_no_season(t):
    found = only(t.findings(x=t.noise() + 3 * t.since("2024-01-01", "2024-03-31")), "shift")
    assert days_off(found, "2024-01-01") <= 2 and found.until is not None


@pytest.mark.parametrize("seed", range(4))
def test_a_random_walk_raises_no_alarm(seed):
    t = Days(rows=730, seed=seed)
    assert not alarms(t.findings(x=t.noise().cumsum(), smooth=t.noise().cumsum().cumsum()))


def test_a_tiny_step_in_a_large_table_is_not_reported():
    t = Days(rows=40_000)
    assert t.findings(x=t.noise() + 0.1 * t.since("2024-01-01")) == []


def test_a_step_counts_for_more_in_a_column_that_predicts(t):
    useful, idle, late = t.noise(), t.noise(), t.since("2024-01-01")
    y = useful + t.noise()
    assert only(t.findings("y", y=y, x=useful + 0.65 * late), "shift").severity == "medium"
    assert only(t.findings("y", y=y, x=idle + 0.65 * late), "shift").severity == "low"


@pytest.mark.parametrize(
    ("convert", "name"),
    [
        (lambda x: x * 100, "×100"),
        (lambda x: x / 1000, "÷1000"),
        (lambda x: x * 60, "minutes to seconds"),
        (lambda x: x * 1.8 + 32, "Celsius to Fahrenheit"),
    ],
)
def test_a_change_of_unit_is_named(t, convert, name):
    x = t.noise(20, 3)
    found = only(t.findings(x=np.where(t.since("2024-04-01"), convert(x), x)), "unit-change")
    assert found.at == "2024-04-01" and name in found.message


@pytest.mark.parametrize("shape", ["signed", "mostly zero"])
def test_a_change_of_unit_around_zero(t, shape):
    x = t.noise() if shape == "signed" else np.exp(t.noise()) * (t.noise() > 0.8)
    found = only(t.findings(x=np.where(t.since("2024-04-01"), x * 100, x)), "unit-change")
    assert days_off(found, "2024-04-01") <= 5 and "×100" in found.message


def test_a_change_of_unit_in_the_last_days():
    t = Days(rows=20_000)
    x = t.noise(20, 3) * np.where(t.since("2024-12-27"), 100, 1)
    assert only(t.findings(x=x), "unit-change").at == "2024-12-27"


def test_a_tenfold_level_with_the_same_spread_is_no_change_of_unit(t):
    only(t.findings(x=t.noise(10) + 90 * t.since("2024-04-01")), "shift")


@pytest.mark.parametrize(
    ("first", "last", "at", "until", "severity"),
    [
        ("2023-01-01", "2023-04-30", "2023-05-01", None, "medium"),
        ("2023-08-03", "2023-10-09", "2023-08-03", "2023-10-09", "medium"),
        ("2024-09-15", "2025-01-01", "2024-09-15", None, "medium"),
    ],
)
def test_a_column_starts_pauses_or_stops(t, first, last, at, until, severity):
    x = np.where(t.since(first, last) | (t.noise() > 1.5), np.nan, t.noise())
    found = only(t.findings(x=x), "outage")
    assert (found.at, found.until, found.severity) == (at, until, severity)


def test_a_stretch_of_placeholders(t):
    x = np.where(t.since("2023-08-03", "2023-10-09"), -999, t.noise(50, 5))
    found = only(t.findings(x=x), "outage")
    assert "placeholder -999" in found.message and found.at == "2023-08-03"


def test_missing_values_become_commoner(t):
    holes = t.random.random(t.rows) < np.where(t.since("2024-02-01"), 0.5, 0.03)
    found = only(t.findings(x=np.where(holes, np.nan, t.noise())), "outage")
    assert days_off(found, "2024-02-01") <= 10


def test_gaps_that_recur_are_no_outage(t):
    weekend, winter = t.day % 7 >= 5, t.day % 365 > 280
    columns = {"a": np.where(weekend, np.nan, t.noise()), "b": np.where(winter, np.nan, t.noise())}
    assert not alarms(t.findings(**columns))


def test_a_few_holes_amid_one_days_rows_are_no_outage():
    for seed in range(12):  # The rows of one day stand in random order.
        t = Days(rows=500, days=25, seed=seed)
        x = np.where((t.day == 12) & (t.noise() > 0), np.nan, t.noise())
        assert not any("is empty" in finding.message for finding in t.findings(x=x))


def test_a_frozen_column(t):
    found = only(
        t.findings(x=np.where(t.since("2023-08-03", "2023-10-09"), 0.25, t.noise())), "frozen"
    )
    assert (found.at, found.until) == ("2023-08-03", "2023-10-09")


def test_a_dry_summer_is_not_frozen(t):
    wet = t.noise() > -1.5 * np.cos(2 * np.pi * t.day / 365.25) + 1
    assert not alarms(t.findings(rain=wet * np.exp(t.noise())))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [("shop", "store", "“shop” renamed to “store”"), ("shop", "web", "loses the category “shop”")],
)
def test_a_category_is_renamed_or_vanishes(t, old, new, words):
    labels = t.labels("web", "shop", "phone")
    found = only(
        t.findings(x=np.where(t.since("2024-02-20") & (labels == old), new, labels)), "categories"
    )
    assert words in found.message and days_off(found, "2024-02-20") <= 3


def test_a_category_appears(t):
    x = np.where(t.since("2024-02-20") & (t.noise() > 0.8), "app", t.labels("web", "shop"))
    assert "gains the category “app”" in only(t.findings(x=x), "categories").message


def test_a_category_that_is_soon_gone_again_is_one_low_finding(t):
    x = np.where(t.since("2024-02-20", "2024-03-10") & (t.noise() > -1), "tour", t.labels("a", "b"))
    found = only(t.findings(x=x), "categories")
    assert (found.severity, found.at, found.until) == ("low", "2024-02-20", "2024-03-10")


def test_categories_that_always_come_and_go_are_low(t):
    batch = np.char.add("lot ", ((t.day + t.random.integers(0, 60, t.rows)) // 40).astype(str))
    assert not alarms(t.findings(batch=batch))


def test_a_gap_names_the_time_column(t):
    frame = t.frame().filter(~pl.col("date").is_between(pl.date(2023, 6, 5), pl.date(2023, 7, 20)))
    found = only(drift(frame, time="date"), "row-count")
    assert (found.columns, found.at, found.until) == (("date",), "2023-06-05", "2023-07-20")


def test_weekends_are_no_gaps(t):
    assert drift(t.frame().filter(pl.col("date").dt.weekday() < 6), time="date") == []


def test_a_jump_in_the_row_count(t):
    frame = t.frame()
    late = frame.filter(pl.col("date") >= pl.date(2024, 3, 5))
    found = only(drift(pl.concat([frame, late, late]), time="date"), "row-count")
    assert found.at == "2024-03-05" and "3 times as many" in found.message


def test_the_base_rate_of_the_target_changes(t):
    y = t.random.random(t.rows) < np.where(t.since("2024-01-15"), 0.4, 0.1)
    found = only(t.findings("y", y=y), "target")
    assert found.severity == "medium" and days_off(found, "2024-01-15") <= 14


@pytest.mark.parametrize(
    ("slope", "verb", "severity"), [(-1, "reverses", "high"), (0, "weakens", "medium")]
)
def test_a_relation_changes_although_neither_column_does(t, slope, verb, severity):
    signal = t.noise()
    x = np.where(t.since("2024-01-01"), slope * signal + (1 - abs(slope)) * t.noise(), signal)
    found = only(t.findings("y", x=x, y=signal + t.noise(spread=0.7) > 0), "relation")
    assert (found.columns, found.severity) == (("x",), severity)
    assert verb in found.message and days_off(found, "2024-01-01") <= 14


def test_the_relation_of_a_category_reverses(t):
    x = t.labels("a", "b", "c")
    y = t.noise() + 2 * (x == "a") * np.where(t.since("2024-01-01"), -1, 1)
    assert (
        "reverses"
        in only([f for f in t.findings("y", x=x, y=y) if "x" in f.columns], "relation").message
    )


def uncontrolled_start(t):
    early = ~t.since("2023-04-01")
    return t.frame(
        a=np.where(early, np.nan, t.noise()),
        b=np.where(early, 7.5, t.noise()),
        c=t.noise() + 8 * early,
    )


def test_an_unreliable_period_is_one_finding_with_its_filter(t):
    found = only(drift(uncontrolled_start(t), time="date"), "unreliable-period")
    assert set(found.columns) == {"a", "b", "c"} and found.at == "2023-04-01"
    assert "270 rows" in found.message and "date >= '2023-04-01'" in found.remedy


def test_the_rows_of_an_unreliable_period_are_counted_beyond_the_sample(monkeypatch):
    monkeypatch.setattr(sampling, "MOST_ROWS", 5_000)
    (message,) = alarms(drift(uncontrolled_start(Days(rows=29_200)), time="date"))
    assert "3,600 rows" in message


def test_parts_of_the_calendar_and_identifiers_do_not_drift(t):
    date = pl.col("date").dt
    frame = t.frame(id=np.arange(t.rows)).with_columns(year=date.year(), m=date.month())
    assert drift(frame, time="date") == []


def test_one_row_a_year():
    years = np.arange(1920, 2020)
    flow = np.random.default_rng(1).normal(100, 10, 100) - 35 * (years >= 1961)
    assert only(drift({"t": years, "flow": flow}, time="t"), "shift").at == "1961-01-01"


def test_an_axis_that_is_no_calendar_has_no_date(t):
    found = only(drift({"step": t.day, "x": t.noise() + 9 * (t.day >= 400)}, time="step"), "shift")
    assert found.at is None and "step = 400" in found.message


@pytest.mark.parametrize("unit", [1e-312, 1e-9, 1e200])
def test_the_unit_of_such_an_axis_does_not_matter(t, unit):
    table = {"step": (t.day + 1) * unit, "x": t.noise() + 9 * (t.day >= 400)}
    assert only(drift(table, time="step"), "shift").size == pytest.approx(9, abs=2)


def test_the_inferred_time_column_is_used_and_named(t):
    found = only(drift(t.frame(x=t.noise() + 3 * t.since("2024-01-01"))), "shift")
    assert "ordered by date" in found.details[0]


def test_the_id_survives_another_estimate_of_the_date(t):
    dates = ("2024-01-01", "2024-01-09")
    first, second = (only(t.findings(x=t.noise() + 3 * t.since(d)), "shift") for d in dates)
    assert first.id == second.id and first.at != second.at


def test_a_relation_that_fades_by_degrees_is_low():
    t = Days(rows=8_000)
    signal, strength = t.noise(), 0.9 * (1 - t.day / 730)
    x = strength * signal + np.sqrt(1 - strength**2) * t.noise()
    found = only(t.findings("y", x=x, y=signal), "relation")
    assert found.severity == "low" and "gradually weakens" in found.message


def test_a_known_factor_is_a_change_of_unit_among_many_steps_too(t):
    late = t.since("2024-06-01")
    weight = t.noise(100, 5) / np.where(late, 2.20462, 1)
    found = t.findings(weight=weight, **{name: t.noise() - 3 * late for name in "abc"})
    assert [f.columns for f in found if f.check == "drift/unit-change"] == [("weight",)]


def test_a_gap_in_a_mostly_empty_column_is_low(t):
    filled = (t.random.random(t.rows) < 0.15) & ~t.since("2023-09-01", "2024-03-01")
    assert only(t.findings(x=np.where(filled, t.noise(), np.nan)), "outage").severity == "low"


def test_an_unlike_label_is_not_called_a_renaming(t):
    maker = np.where(t.since("2024-01-01"), t.labels("Kia", "Volvo"), t.labels("Kia", "Fiat"))
    assert "“Fiat” replaced by “Volvo”" in only(t.findings(maker=maker), "categories").message


def test_a_dummy_for_one_year_is_no_drift():
    t = Days(days=1_826)
    assert t.findings(d25=t.since("2025-01-01", "2025-12-31").astype(int)) == []
    assert alarms(t.findings(promo=t.since("2025-03-10", "2025-12-31").astype(int)))
