from datetime import datetime, timedelta

import numpy as np
import pytest
from scipy import stats

from featureaudit.config.settings import CheckOptions
from featureaudit.scanning.placeholders import is_placeholder_word
from tests.helpers import audit_of, findings_of, scan_of

ROWS = 1_000


def draw():
    return np.random.default_rng(0)


def planted(values, code, rows=30):
    values = list(values)
    values[:rows] = [code] * rows
    return values


def masked(values, name="x", **others):
    column = scan_of({name: values, **others}).columns[0]
    return [column.show(value) for value in column.plan.placeholders]


def days(start, count=ROWS, step=1):
    return [start + timedelta(days=step * day) for day in range(count)]


@pytest.mark.parametrize(
    ("values", "code", "shown"),
    [
        (draw().normal(10, 5, ROWS), -999.0, "-999"),
        (draw().normal(10, 5, ROWS), 999.9, "999.9"),
        (draw().normal(0, 1, ROWS), -200.0, "-200"),
        (draw().uniform(600, 2000, ROWS), -200.0, "-200"),
        (draw().integers(1, 6, ROWS).tolist(), 99, "99"),
        (draw().integers(1, 3, ROWS).tolist(), 9, "9"),
        (draw().integers(1, 400, ROWS).tolist(), -1, "-1"),
        (draw().uniform(0, 1, ROWS), -1.0, "-1"),
        (draw().geometric(0.03, ROWS).tolist(), -1, "-1"),
        ((draw().geometric(0.03, ROWS) - 1).tolist(), -1, "-1"),
        ((draw().integers(0, 300, ROWS) * 500).tolist(), -99, "-99"),
        (draw().integers(18, 65, ROWS).tolist(), 99, "99"),
        (draw().uniform(17, 20, ROWS).round(2), 99.0, "99"),
        (draw().binomial(1, 0.03, ROWS).tolist(), 9, "9"),
        (draw().integers(-15000, 0, ROWS).tolist(), 365243, "365,243"),
        (draw().integers(0, 900, ROWS).tolist(), 65535, "65,535"),
        (draw().normal(170, 10, ROWS).round(1), 0.0, "0"),
        (draw().normal(-74, 0.1, ROWS), 0.0, "0"),
        (draw().choice(["red", "blue"], ROWS).tolist(), "Not_Specified", "Not_Specified"),
        (days(datetime(2020, 1, 1)), datetime(1900, 1, 1), "1900-01-01"),
        (days(datetime(2020, 1, 1)), datetime(9999, 12, 31), "9999-12-31"),
        (days(datetime(1950, 1, 2), step=17), datetime(1970, 1, 1), "1970-01-01"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_planted_placeholder_is_found(values, code, shown):
    assert masked(values) == []
    assert masked(planted(values, code)) == [shown]


@pytest.mark.parametrize(
    ("name", "values"),
    {
        "visits": draw().poisson(1.5, ROWS),
        "skewed_amount": planted(draw().lognormal(8, 1, ROWS).round(), 0.0, 800),
        "unnamed_skew": planted(draw().gamma(2, 1, ROWS).round(1), 0.0, 300),
        "top_of_scale": np.minimum(draw().normal(80, 20, ROWS).round(), 99),
        "through_minus_one": np.maximum(draw().normal(4, 2, ROWS).round(), -1),
        "centred": planted(draw().lognormal(0, 1, ROWS), -0.31, 800),
        "ingredient": planted(draw().normal(120, 25, ROWS).round(1), 0.0, 500),
        "airports": draw().choice(["UNK", "NAN", *(f"A{c}B" for c in "CDEFGHIJKLM")], ROWS),
        "flag_with_imputed_means": planted(draw().uniform(0, 0.2, ROWS).round(2), 1.0, 200),
        "across_magnitudes": 10 ** draw().uniform(-30, 50, 300),
        "noise_round_zero": [-4, -3, -3, -2, -2, -2, -1, -1, -1, 0, 0, *range(1, 60)],
        "lpi": planted(np.log(draw().normal(600, 150, ROWS).round()), 0.0, 200),
        "wide_through_zero": [-3, -2, *[-1] * 5, *[0] * 6, *range(1, 60)],
        "part_time": planted(draw().normal(40, 6, ROWS).round(), 40.0, 500)[::-1][:-50] + [0] * 50,
        "grades": planted(np.arange(ROWS) % 11 + 10, 0, 2),
        "clipped_at_zero": np.maximum(draw().normal(26, 10, ROWS), 0),
        "a_tail_that_reaches_zero": [0.0, *stats.norm.ppf(np.linspace(0.005, 0.995, 100), 10, 3)],
        "a_few_tiny_amounts": [*[0.0] * 5, *np.linspace(5, 6, 20), *draw().normal(100, 20, ROWS)],
        "a_few_small_amounts": [
            *[0.0] * 50,
            *np.linspace(15, 16, 20),
            *draw().normal(100, 20, ROWS),
        ],
        "mostly_full_marks": [*[0.0] * 50, *[100.0] * 1500, *np.linspace(60, 99.9, 300)],
        "three_answers": draw().choice([-5, 0, 1], ROWS),
        "even_steps": draw().choice([-9, 0, 9, 18], ROWS),
        "a_pile_past_few_levels": [*[0] * 50, 1, 2, 3, 4] * 2 + [30] * 200,
        "spread_evenly": planted(draw().uniform(10, 100, ROWS) ** 1.2, 0.0, 5),
        "a_cap": planted(draw().uniform(0, 10, ROWS), 100.0),
        "a_far_group": planted(draw().integers(1, 30, ROWS), 500),
        "a_pile_nearby": planted(draw().uniform(0, 10, ROWS), 25.0),
        "two_steps_below": draw().choice([-2, 0, 1, 2, 3, 4, 5], ROWS),
        "one_dear_item": [*draw().uniform(1, 300, ROWS), 999],
        "just_past_the_end": planted(draw().uniform(0, 950, ROWS), 999.0),
        "a_longer_scale": draw().choice([1, 2, 3, 4, 5, 6, 7, 9], ROWS),
        "odd_steps": draw().choice([1, 3, 5, 9], ROWS),
        "one_large_count": [*draw().integers(0, 4, ROWS), 99],
        "direction": draw().integers(-1, 2, ROWS),
        "two_classes": draw().choice([-1, 1], ROWS),
        "prices": draw().choice([9, 19, 29, 49, 199, 999], ROWS),
        "powers": draw().choice([1, 10, 100, 1000, 10000], ROWS),
        "a_far_district": draw().choice([1, 2, 3, 4, 5, 6, 7, 8, 24], ROWS),
        "none_is_an_answer": draw().choice(["none", "mild", "severe", "other"], ROWS),
        "yearly_from_1970": [datetime(1970 + row % 40, 1, 1) for row in range(ROWS)],
    }.items(),
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_honest_values_are_left_alone(name, values):
    assert masked(values, name) == []


def test_a_family_of_codes_and_both_ends():
    values = draw().integers(1, 30, ROWS).tolist()
    values[:40] = [-9, 997, 998, 999] * 10
    assert masked(values) == ["-9", "997", "998", "999"]


def test_a_code_that_is_plain_elsewhere_needs_less_proof():
    wide = planted(draw().normal(0, 40, ROWS), -250.0)
    assert masked(wide) == []
    assert masked(wide, other=planted(draw().normal(5, 1, ROWS), -250.0)) == ["-250"]


def test_doubtful_zeros_count_when_they_fall_on_unmeasured_rows():
    level = planted(np.maximum(draw().lognormal(4.8, 0.6, ROWS), 20).round(), 0.0, 300)
    rng = np.random.default_rng(1)
    others = {name: planted(rng.normal(100, 10, ROWS).round(1), 0.0) for name in "ab"}
    assert masked(level, **others) == ["0"]
    assert masked(level[::-1], **others) == []


@pytest.mark.parametrize("classes", [["known", "unknown"], [0, -999]])
def test_a_target_never_loses_one_of_two_classes(classes):
    scan = scan_of({"x": range(100), "y": classes * 50}, target="y")
    assert (scan.task, scan.target.plan.placeholders) == ("binary", ())


def test_one_finding_for_many_columns_and_one_for_the_target():
    rng = draw()
    columns = {name: planted(rng.normal(size=ROWS), -999.0) for name in "abcy"}
    target, features = findings_of("quality/disguised-missing", columns, target="y")
    assert (features.columns, features.severity, features.size) == (tuple("abc"), "medium", 0.03)
    assert (target.columns, target.severity) == (("y",), "high")


def test_a_year_of_zero_is_a_placeholder_however_common():
    assert masked(planted(draw().integers(1940, 2020, ROWS).tolist(), 0, 900)) == ["0"]


def test_turning_the_check_off_masks_nothing():
    values = planted(draw().normal(10, 1, ROWS), -999.0)
    off = {"quality/disguised-missing": CheckOptions(enabled=False)}
    assert scan_of({"x": values}, checks=off).columns[0].percentiles[0] == -999


def test_placeholders_stay_out_of_the_statistics():
    values = planted(draw().normal(10, 1, ROWS), -999.0)
    profile = audit_of({"x": values}, depth="quick").columns[0]
    assert profile.mean == pytest.approx(np.mean(values[30:]))


def test_a_redacted_finding_withholds_the_value():
    values = planted(draw().normal(10, 1, ROWS), -999.0)
    (finding,) = findings_of("quality/disguised-missing", {"x": values}, redact=True)
    assert "999" not in repr((finding.message, finding.tables, finding.proposals))


@pytest.mark.parametrize("fill", [1e20, -1e30, 9.96921e36, -3.4028235e38, 999999.375])
def test_a_fill_value_is_found_on_a_single_row(fill):
    assert len(masked(planted(draw().normal(10, 5, ROWS), fill, 1))) == 1


@pytest.mark.parametrize("idle", ["retired", None])
def test_the_zeros_of_one_group_mean_none(idle):
    hours = planted(draw().normal(40, 4, ROWS).round(1), 0.0, 150)
    status = planted(draw().choice(["staff", "agency"], ROWS).tolist(), idle, 150)
    assert masked(hours, status=status) == []
    assert masked(hours, status=status[::-1]) == ["0"]


def test_no_group_has_a_year_of_zero():
    built = planted(draw().integers(1990, 1998, ROWS).tolist(), 0, 150)
    assert masked(built, has_garage=np.arange(ROWS) >= 150) == ["0"]


def amounts(seed, zeros, spread=0.45):
    return planted(np.random.default_rng(seed).lognormal(5, spread, ROWS).round(2), 0.0, zeros)


def test_the_rarer_the_zeros_the_less_proof_they_need():
    assert masked(amounts(1, 5)) == ["0"]
    assert masked(amounts(1, 100)) == []
    assert masked(amounts(1, 5, spread=1.0)) == []


def test_unrelated_measurements_that_are_zero_on_the_same_rows():
    price = amounts(1, 100)
    assert masked(price, area=amounts(2, 100)) == ["0"]
    assert masked(price, area=amounts(2, 100)[::-1]) == []
    assert masked(price, tax=np.multiply(price, 0.2).round(2)) == []
    assert masked(amounts(1, 400), area=amounts(2, 400)) == []


def test_an_outage_shows_in_a_temperature_but_not_in_the_rainfall():
    rng = np.random.default_rng(1)
    pressure = planted(rng.normal(1000, 8, ROWS).round(1), 0.0)
    rain = planted(rng.gamma(1, 5, ROWS).round(1), 0.0, 400)
    assert masked(planted(rng.normal(3, 8, ROWS).round(2), 0.0), pressure=pressure) == ["0"]
    assert masked(rain, pressure=pressure) == []
    visits = planted(draw().negative_binomial(2, 0.2, ROWS), 0)
    assert masked(visits, pressure=pressure) == []
    assert masked(planted([1, 2, 3, 4] * 250, 0), pressure=pressure) == []


def test_zeros_follow_no_failure_that_chance_or_a_row_or_two_could_match():
    pressure = planted(draw().normal(1000, 8, ROWS).round(1), 0.0, 3)
    assert masked(amounts(1, 450), pressure=pressure) == []
    assert masked(amounts(1, 700), pressure=planted(pressure, 0.0, 100)) == []
    assert masked(amounts(1, 1, spread=2), pressure=pressure[2:] + pressure[3:5]) == []


def test_one_code_among_many_columns_is_not_shared():
    others = {f"c{k}": draw().normal(size=ROWS) for k in range(120)}
    other = planted(draw().normal(5, 1, ROWS), -250.0)
    assert masked(planted(draw().normal(0, 40, ROWS), -250.0), other=other, **others) == []


def test_a_top_code_continues_a_long_tail():
    gains = draw().choice(np.geomspace(100, 40_000, 30).round(), ROWS)
    assert masked(planted(gains, 99_999.0)) == []
    assert masked(planted(gains, 9_999_999.0)) == ["9,999,999"]


@pytest.mark.parametrize(
    "prompt",
    ["Select", "Please choose", "-- none --", "Select one...", "--Select city--", "Bitte wählen"],
)
def test_a_prompt_left_in_a_form(prompt):
    assert masked(["red", "blue", prompt] * 50) == [prompt]


@pytest.mark.parametrize(
    "labels",
    [
        ["Prime", "Choice", "Select"],
        ["Select Comfort", "Acme", "Choose Love"],
        ["+", "++", "-"],
        ["-1", "0", "1", "2+"],
    ],
)
def test_a_word_that_belongs_with_the_other_labels(labels):
    assert masked(labels * 50) == []


@pytest.mark.parametrize("name", ["salary", "gehalt", "log_pressure"])
def test_the_name_does_not_decide_whether_a_zero_is_missing(name):
    values = planted(draw().normal(40, 4, ROWS).round(1), 0.0, 150)
    assert scan_of({name: values}).columns[0].plan.placeholders == (0.0,)


@pytest.mark.parametrize(
    ("label", "expected"),
    [("Not captured", True), ("Time not recorded", True), ("Suspect not captured", False)],
)
def test_a_note_that_the_value_was_not_taken(label, expected):
    assert is_placeholder_word(label) is expected


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["UNK", "USA", "FRA"], ["UNK"]),
        (["Unknown", *(f"A{c}B" for c in "CDEFGHIJKLM")], ["Unknown"]),
        (["UNK", *(f"town {c}" for c in "CDEFGHIJKLM")], ["UNK"]),
        (["UNK", *(f"TOWN{c}" for c in "CDEFGHIJKLM")], ["UNK"]),
        (["UNK", *(f"a{c}b" for c in "cdefghijklm")], ["UNK"]),
        (["known", "unknown"], []),
        (["Prime", "Choice", "unknown"], ["unknown"]),
        (["+", "++", "unknown"], ["unknown"]),
        (["---", "red", "blue"], ["---"]),
        (["-1", "red", "blue"], ["-1"]),
        (["none...", "red", "blue"], ["none..."]),
        (["(none)", "red", "blue"], []),
        (["---", "+", "++"], []),
        (["-5 to 0", "0 to 5", "over 5"], []),
        (["Please choose the one that you would tell a friend about", "red", "blue"], []),
    ],
)
def test_a_word_is_judged_beside_the_other_labels(labels, expected):
    assert masked(labels * 50) == expected


UNIX, NEVER = datetime(1970, 1, 1), datetime(9999, 12, 31)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([UNIX, *days(datetime(2020, 1, 1))], ["1970-01-01"]),
        ([datetime(2099, 12, 31), *days(datetime(2020, 1, 1))], ["2099-12-31"]),
        ([UNIX, *days(datetime(1970, 7, 1))], []),
        ([datetime(1970 + 5 * k, 1, 1) for k in range(10)], []),
        (days(datetime(1969, 1, 1)), []),
        ([datetime(1, 1, 1), *days(datetime(2020, 1, 1))], ["0001-01-01"]),
        (days(datetime(5780, 1, 1), 20) + days(datetime(2020, 1, 1)), []),
        ([UNIX, datetime(2020, 1, 1)] * 50, []),
        ([NEVER, datetime(2020, 1, 1)] * 50, ["9999-12-31"]),
    ],
)
def test_a_date_is_judged_beside_the_others(values, expected):
    assert masked(values) == expected


@pytest.mark.parametrize("role", ["time", "target"])
def test_a_column_with_a_role_keeps_two_dates(role):
    scan = scan_of({"x": [NEVER, datetime(2020, 1, 1)] * 50, "n": range(100)}, **{role: "x"})
    assert scan.columns[0].plan.placeholders == ()
