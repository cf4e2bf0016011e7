"""Pairs of tables that differ in one respect, which decides whether a check accuses.

Each function makes the leaking table or, given False, the one that falls short of a condition.
"""

import numpy as np
import polars as pl
import pytest

import featureaudit
from featureaudit.checks.catalogue import all_checks
from featureaudit.checks.runner import run_checks
from featureaudit.config.settings import Settings
from tests.helpers import findings_of, scan_of

PAIRS = {}
N = 1_000
START = np.datetime64("2020-01-01")


def pair(check, severities=("high", "medium"), **settings):
    def register(make):
        PAIRS[make.__name__] = f"leakage/{check}", make, severities, settings
        return make

    return register


def noise(rng, rows, count=3):
    return {f"n{k}": rng.normal(size=rows) for k in range(count)}


def labels(codes):
    return np.char.add("k", codes.astype(str))


def only(rows, values):
    return pl.Series(values).scatter(np.flatnonzero(~rows), None)


@pair("any-of")
def conditions_cover_nearly_all_of_the_class(rng, leaks):
    a, b = rng.random((2, N)) < 0.15
    return {"a": a, "b": b, "y": a | b | (rng.random(N) < (0 if leaks else 0.04))}


@pair("any-of")
def conditions_are_on_two_columns(rng, leaks):
    a, b = rng.normal(size=(2, N))
    return {"a": a, "b": b, "y": (a > 1) | ((b if leaks else a) < -1)}


@pair("any-of")
def enough_rows_lie_below_a_limit(rng, leaks):
    a, b = rng.random((2, N if leaks else 130))
    return {"a": a, "b": b, "y": (a > 0.7) | (b > 0.7)}


@pair("determines-target")
def a_flag_gives_most_of_a_rare_outcome(rng, leaks):
    y = rng.random(8 * N) < 0.03
    return {"x": y & (rng.random(8 * N) < (0.9 if leaks else 0.3)), "y": y}


@pair("determines-target")
def a_quantity_and_no_identifier(rng, leaks):
    return {"x": np.arange(N) + leaks * rng.random(N), "y": np.arange(N) < 400}


@pair("determines-target")
def labels_that_fix_a_number_have_several_rows_each(rng, leaks):
    level = np.arange(N if leaks else 160) % 40
    return {"x": labels(level), "y": rng.normal(size=40)[level]}


@pair("determines-target", ("low", "high"))
def a_cut_for_one_class_is_exact(rng, leaks):
    x = rng.random(N)
    first = (x > 0.6) ^ (rng.random(N) < (0 if leaks else 0.02))
    return {"x": x, "y": np.where(first, 0, rng.integers(1, 3, N))}


@pair("few-columns")
def one_column_gives_nearly_every_row(rng, leaks):
    a = rng.normal(0, 2, 2 * N)
    astray = rng.random(2 * N) < (0 if leaks else 0.3)
    return {"a": a, **noise(rng, 2 * N, 1), "y": np.cos(a) + astray * rng.normal(0, 0.5, 2 * N)}


@pair("few-columns", ("high",))
def a_stated_cut_is_clean(rng, leaks):
    a, b = rng.uniform(0, 100, (2, 4 * N))
    return {"a": a, "b": b, "y": np.maximum(a, b if leaks else 0.95 * b) > 70}


@pair("follows-target")
def bands_have_few_exceptions(rng, leaks):
    y = rng.normal(size=N)
    return {"x": (y > 0) ^ (rng.random(N) < (0.01 if leaks else 0.1)), "y": y}


@pair("follows-target")
def bands_are_seen_on_enough_rows(rng, leaks):
    y = np.linspace(0.5, 1.5, N if leaks else 30)
    return {"x": y > 1.4, "y": y}


@pair("formula", time="t")
def a_formula_needs_more_than_the_time(rng, leaks):
    days = rng.integers(0, 700, (2, N))
    return {"t": START + days[0], "x": START + days[1], "y": days[0] - leaks * days[1]}


def dated(rng, days, y, known=None):
    opened = START + rng.integers(0, 700, len(y))
    closed = opened + days
    return {"t": opened, "x": closed if known is None else only(known, closed), "y": y}


@pair("future-dates")
def a_gap_is_known_on_enough_rows(rng, leaks):
    days = rng.integers(1, 90, N)
    return dated(rng, days, days + rng.random(N), np.arange(N) < (200 if leaks else 8))


@pair("future-dates")
def a_gap_parts_the_classes_well(rng, leaks):
    y = rng.random(N) < 0.5
    return dated(rng, rng.integers(0, 40, N) + y * (40 if leaks else 20), y)


@pair("future-dates")
def a_gap_parts_enough_rows(rng, leaks):
    y = np.arange(N if leaks else 30) % 10 == 0
    return dated(rng, rng.integers(0, 9, len(y)) + 20 * y, y)


@pair("future-dates", time="t")
def a_later_date_tells_much(rng, leaks):
    y = rng.random(8 * N) < 0.5
    return dated(rng, rng.integers(1, 40, 8 * N) + y * (15 if leaks else 3), y)


@pair("future-dates", time="t")
def a_later_date_tells_beyond_chance(rng, leaks):
    y = rng.random(N if leaks else 45) < 0.5
    return dated(rng, rng.integers(1, 40, len(y)) + y * 18, y)


@pair("future-dates", ("low",), time="t")
def a_date_is_later(rng, leaks):
    return dated(rng, rng.integers(1, 40, N) * (1 if leaks else -1), rng.random(N) < 0.5)


@pair("future-dates")
def a_date_in_parts_is_read_past_other_small_numbers(rng, leaks):
    day, y = pl.Series(START + rng.integers(0, 700, N)), rng.random(N) < 0.4
    gap = np.where(y if leaks else rng.permutation(y), -1, 1) * rng.integers(1, 9, N)
    return {
        "year": day.dt.year(),
        "adults": rng.integers(1, 3, N),
        "meal": rng.choice(["half", "full"], N),
        "month": day.dt.month(),
        "day": day.dt.day(),
        "closed": day.to_numpy() + gap,
        "y": y,
    }


@pair("group-mean")
def a_mean_of_the_others_holds_on_enough_rows(rng, leaks):
    group = np.arange(N if leaks else 24) // 4
    y = rng.normal(size=len(group))
    return {"g": labels(group), "x": (np.bincount(group, y)[group] - y) / 3, "y": y}


@pair("group-mean")
def the_target_varies_within_a_group(rng, leaks):
    group = np.arange(N) % 40
    y = rng.normal(size=40)[group].round(2) + leaks * rng.normal(size=N)
    return {"x": (np.bincount(group, y) / 25)[group], "y": y}


@pair("identifier-order")
def an_order_is_seen_on_enough_rows(rng, leaks):
    rows = np.arange(N if leaks else 20)
    return {"x": labels(rows + 1_000), "y": rows < 0.2 * len(rows)}


@pair("identifier-order", time="t")
def an_order_is_not_that_of_time(rng, leaks):
    rows = np.arange(N)
    return {"t": START + (rng.permutation(N) if leaks else rows), "x": rows, "y": rows < 400}


def predicted(rng, rows, slope=1.0, bias=0.0):
    x = rng.normal(0, 10, rows)
    error = rng.normal(0, 7, rows)
    y = 50 + bias + slope * (x - x.mean()) + error - error.mean()
    return {"x": 50 + x - x.mean(), "y": y.round(1)}


@pair("model-score")
def a_prediction_has_the_mean_of_the_target(rng, leaks):
    return predicted(rng, N, bias=0 if leaks else 3)


@pair("model-score")
def a_prediction_has_a_slope_of_one(rng, leaks):
    return predicted(rng, N, slope=1 if leaks else 1.4)


@pair("model-score")
def a_prediction_is_seen_on_enough_rows(rng, leaks):
    return predicted(rng, N if leaks else 90)


@pair("model-score")
def a_probability_is_seen_on_enough_events(rng, leaks):
    chance = np.linspace(0.02, 0.8, N if leaks else 120) ** 3
    return {"x": chance, "y": np.diff(np.floor(np.cumsum(chance) + 0.5), prepend=0) > 0}


@pair("model-score")
def a_column_named_like_a_score_is_very_strong(rng, leaks):
    y = rng.random(N) < 0.5
    return {"y_predicted": rng.normal(size=N) + y * (2.2 if leaks else 1.2), "y": y}


@pair("next-period", time="t")
def a_shifted_target_changes_often_enough(rng, leaks):
    y = np.arange(N + 1) // (7 if leaks else 130) % 2
    return {"t": START + np.arange(N), "x": y[1:], "y": y[:-1]}


@pair("picked-by-outcome")
def enough_rows_are_not_picked(rng, leaks):
    a, b = rng.uniform(0, 99, (2, N)).round(2)
    y = np.arange(N) >= (300 if leaks else 8)
    return {"a": a, "b": np.where(y, a, b), "y": y}


@pair("picked-by-outcome")
def nearly_all_of_an_outcome_is_picked(rng, leaks):
    a, b = rng.uniform(0, 99, (2, N)).round(2)
    y = rng.random(N) < 0.15
    return {"a": a, "b": np.where(y & (rng.random(N) < (1 if leaks else 0.82)), a, b), "y": y}


@pair("picked-by-outcome")
def a_target_nearly_always_equals_one_of_the_columns(rng, leaks):
    offers = rng.uniform(0, 99, (3, N)).round(2)
    y = offers[rng.integers(0, 2 if leaks else 3, N), np.arange(N)]
    return {"a": offers[0], "b": offers[1], "y": y}


@pair("picked-by-outcome")
def picked_rows_outweigh_the_pairs_tried(rng, leaks):
    a, b = rng.uniform(0, 99, (2, 90)).round(2)
    y = np.arange(90) < 15
    return {"a": a, "b": np.where(y, a, b), **noise(rng, 90, 3 if leaks else 200), "y": y}


@pair("recorded-after")
def a_flag_is_pure_on_enough_rows(rng, leaks):
    rows = np.arange(N if leaks else 100)
    return {"x": rows % 20 == 0, "y": rows % 4 == 0}


@pair("recorded-after")
def a_filled_value_is_nearly_pure(rng, leaks):
    rows = np.arange(4 * N)
    y = (rows < 900) & (rows % (100 if leaks else 15) > 0)
    return {"x": only(rows < 400, rng.random(4 * N)), "y": y}


@pair("recorded-after")
def a_level_is_purer_still(rng, leaks):
    rows = np.arange(4 * N)
    return {"x": rows < 300, "y": (rows < 500) & (rows % (100 if leaks else 32) > 0)}


@pair("recorded-after")
def a_pure_level_is_no_date(rng, leaks):
    wave = rng.integers(0, 2, N)
    return {"x": wave if leaks else START + wave, "y": (wave == 0) | (rng.random(N) < 0.1)}


@pair("repeated-entities")
def entities_have_one_target(rng, leaks):
    entity = rng.integers(0, 150, N)
    return {"x": labels(entity), "y": (entity % 2 == 0) ^ (rng.random(N) < (0 if leaks else 0.05))}


@pair("repeated-entities")
def entities_are_no_sentences(rng, leaks):
    entity = rng.integers(0, 300, N)
    return {"x": np.char.add(labels(entity), "" if leaks else " a b c d e"), "y": entity % 2}


@pair("repeated-entities")
def many_rows_share_an_entity(rng, leaks):
    entity = np.arange(N) % (500 if leaks else 900)
    return {"x": labels(entity), "y": entity % 2}


@pair("repeated-entities")
def enough_entities_repeat(rng, leaks):
    entity = np.arange(N if leaks else 70) // 2
    return {"x": labels(entity), "y": entity % 2}


@pair("threshold-formula")
def a_cut_of_a_formula_has_few_exceptions(rng, leaks):
    a, b = rng.normal(size=(2, 3 * N))
    return {"a": a, "b": b, "y": (a + b > 0) ^ (rng.random(3 * N) < (0.02 if leaks else 0.08))}


@pair("threshold-formula")
def a_formula_is_known_on_many_rows(rng, leaks):
    a, b = rng.normal(size=(2, 3 * N))
    return {"a": a, "b": only(rng.random(3 * N) < (1 if leaks else 0.2), b), "y": a + b > 0}


@pair("threshold-formula")
def a_formula_gives_most_of_a_rare_class(rng, leaks):
    a, b = rng.normal(size=(2, 3 * N))
    return {"a": a, "b": b, "y": (a + b > 2) | (rng.random(3 * N) < (0 if leaks else 0.045))}


def lone(rng, rows, own, others=0.0):
    y = rng.random(rows) < 0.5
    signs = {name: values + others * y for name, values in noise(rng, rows).items()}
    return {"x": rng.normal(size=rows) + own * y, **signs, "y": y}


@pair("too-good-alone")
def the_other_columns_do_not_predict_well(rng, leaks):
    return lone(rng, N, 6, 0 if leaks else 1.8)


@pair("too-good-alone")
def the_other_columns_are_far_behind(rng, leaks):
    return lone(rng, 4 * N, 2.8, 0 if leaks else 1.25)


@pair("too-good-alone")
def a_column_is_nearly_perfect(rng, leaks):
    return lone(rng, N, 4 if leaks else 2.2)


@pair("too-good-alone")
def a_column_is_seen_on_enough_rows(rng, leaks):
    return lone(rng, N if leaks else 80, 6)


@pair("too-good-alone")
def few_columns_are_that_good(rng, leaks):
    table = lone(rng, N, 4)
    return table | {f"m{k}": rng.normal(size=N) + 4 * table["y"] for k in range(1 if leaks else 2)}


@pair("too-good-alone")
def a_strong_column_is_no_date(rng, leaks):
    days = rng.integers(0, 700, (2, N))
    x = days[0] if leaks else START + days[0]
    return {"t": START + days[1], "x": x, **noise(rng, N), "y": days[0] + rng.normal(0, 20, N)}


@pair("transformed-target")
def a_formula_holds_where_the_target_is_zero_too(rng, leaks):
    y = rng.uniform(1, 9, N).round(2) * (rng.random(N) < 0.65)
    return {"x": np.where((y == 0) & (not leaks), rng.uniform(0, 9, N).round(2), 2 * y), "y": y}


@pair("transformed-target")
def a_transform_has_many_values(rng, leaks):
    y = rng.uniform(0, 8, N)
    return {"x": (y**2).round() if leaks else y.round(), "y": y}


@pytest.mark.parametrize("leaks", [True, False])
@pytest.mark.parametrize("name", PAIRS)
def test_only_the_leaking_table_is_accused(name, leaks):
    check, make, severities, settings = PAIRS[name]
    found = findings_of(check, make(np.random.default_rng(0), leaks), target="y", **settings)
    assert any(finding.severity in severities for finding in found) is leaks


def test_entities_that_the_split_follows_are_no_fault():
    table = entities_have_one_target(np.random.default_rng(0), True)
    [finding] = findings_of("leakage/repeated-entities", table, target="y", group="x")
    assert finding.severity == "low"


def checks_that_accuse(table):
    found = findings_of("leakage/", table, target="y", depth="quick")
    return {finding.check for finding in found if finding.severity != "low"}


@pytest.mark.parametrize(
    ("rows", "shift", "related"), [(4 * N, 1.5, True), (4 * N, 0.25, False), (120, 0, False)]
)
def test_the_twin_of_a_leak_must_tell_about_the_target(rows, shift, related):
    rng = np.random.default_rng(0)
    y = rng.random(rows) < 0.5
    x = rng.normal(size=rows) + shift * y
    table = {"x": x, "leak": only(y, x + rng.normal(0, 0.1, rows)), "y": y}
    assert ("leakage/relative-of-leak" in checks_that_accuse(table)) is related


@pytest.mark.parametrize("everywhere", [True, False])
def test_a_leak_is_rebuilt_only_if_its_zeros_are(everywhere):
    rng = np.random.default_rng(0)
    y, lent = rng.random(N) < 0.4, rng.uniform(1_000, 9_000, N).round(2)
    part = (lent * rng.uniform(0.1, 0.9, N)).round(2)
    table = {"lent": lent, "owed": y * part, "paid": lent - part * (y | (not everywhere)), "y": y}
    assert ("leakage/rebuilds-leak" in checks_that_accuse(table)) is everywhere


@pytest.mark.parametrize("order", ["txy", "xty"])
@pytest.mark.parametrize(("time", "blamed"), [(None, "x"), ("x", "t")])
def test_the_later_date_is_blamed_unless_it_is_the_time(order, time, blamed):
    table = a_gap_parts_the_classes_well(np.random.default_rng(0), True)
    table = {name: table[name] for name in order}
    [finding] = findings_of("leakage/future-dates", table, target="y", time=time)
    assert finding.columns == (blamed,)


@pytest.mark.parametrize(
    ("arrived", "arrivals", "others", "accused"),
    [(True, 0.1, 0.6, True), (False, 0.1, 0.6, False), (True, 0.4, 0.6, False),
     (True, 0.8, 0.3, True), (True, 0.5, 0.3, False)],
)  # fmt: skip
def test_a_column_must_change_far_more_or_less_often_with_the_outcome(
    arrived, arrivals, others, accused
):
    rng = np.random.default_rng(0)
    y, x = rng.random(4 * N) < 0.3, rng.normal(size=4 * N)
    then = pl.DataFrame({"id": np.arange(4 * N), "x": x, "y": y & (not arrived)})
    changed = rng.random(4 * N) < np.where(y, arrivals, others)
    now = then.with_columns(x=x + changed * rng.normal(size=4 * N), y=y)
    audit = featureaudit.audit(now, reference=then, target="y", key="id", depth="quick").audit
    assert ("leakage/rewritten" in [finding.check for finding in audit.findings]) is accused


def test_a_joint_check_runs_again_only_if_it_weighs_a_column_that_was_set_aside():
    rng, started = np.random.default_rng(0), []
    a, b = rng.integers(0, 900, (2, N))
    checks = [check for check in all_checks() if check.name.startswith("leakage/")]
    scan = scan_of({"a": a, "b": b, "y": a + b}, target="y")
    run_checks(scan, Settings(target="y", depth="quick"), started=started.append, checks=checks)
    assert [started.count(f"leakage/{name}") for name in ("formula", "future-dates")] == [2, 1]
