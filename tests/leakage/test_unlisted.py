"""Leaks of forms that no check names, each beside an innocent look-alike."""

import numpy as np
import pytest

from tests.helpers import findings_of

ROWS = 2_000


@pytest.fixture
def rng():
    return np.random.default_rng(4)


def leaks(columns, target="y", **settings):
    noise = np.random.default_rng(9).normal(size=(3, len(columns[target]))).round(2)
    table = {f"n{k}": values for k, values in enumerate(noise)} | columns
    found = findings_of("leakage/", table, target=target, depth="quick", **settings)
    return [finding for finding in found if finding.severity != "low"]


def accused(columns, **settings):
    return {name for finding in leaks(columns, **settings) for name in finding.columns}


RULES = {
    "y is true exactly when 0.7 × a + 0.3 × b > ": lambda a, b: 0.7 * a + 0.3 * b > 60,
    "y is true exactly when 2 × a + b > ": lambda a, b: 2 * a + b > 180,
    "y = |a − b| on 2,000 of 2,000": lambda a, b: np.abs(a - b).round(2),
    "y = √(a² + b²) on 2,000 of 2,000": lambda a, b: np.hypot(a, b).round(2),
    "y is true exactly when |a − b| > ": lambda a, b: np.abs(a - b) > 15,
}


@pytest.mark.parametrize("stated", RULES)
def test_a_rule_that_can_be_stated_is_high(rng, stated):
    a, b = rng.normal(60, 15, (2, ROWS)).round(2)
    [finding] = leaks({"a": a, "b": b, "y": RULES[stated](a, b)})
    assert (finding.severity, finding.columns) == ("high", ("a", "b"))
    assert finding.message.startswith(stated)


@pytest.mark.parametrize(
    "rule",
    [
        lambda a, b: (a > 60) ^ (b > 55),
        lambda a, b: np.sin(a / 12) * b,
        lambda a, b: (a - 60) ** 2 > 5 * b,
    ],
)
def test_an_unexplained_rule_is_medium_and_a_noisy_one_is_nothing(rng, rule):
    a, b, c, d = rng.normal(60, 15, (4, ROWS)).round(2)
    [finding] = leaks({"a": a, "b": b, "y": rule(a, b)})
    assert (finding.check, finding.severity) == ("leakage/few-columns", "medium")
    assert finding.columns == ("a", "b")
    assert leaks({"a": a, "b": b, "y": rule(a + (c - 60) / 4, b + (d - 60) / 4)}) == []


def test_a_bend_of_one_column(rng):
    a = rng.normal(0, 2, ROWS).round(3)
    assert accused({"a": a, "y": np.cos(a).round(3)}) == {"a"}


def test_two_smooth_trends_do_not_give_each_other():
    time = np.linspace(0, 9, ROWS)
    assert leaks({"a": time + np.sin(time) / 2, "y": np.cos(time / 2) + np.sin(time)}) == []


@pytest.mark.parametrize("sizes", [(2, 2), (5, 4)])
def test_a_lookup_on_two_categories(rng, sizes):
    a, b = (rng.integers(0, size, ROWS) for size in sizes)
    table = {"a": np.char.add("a", a.astype(str)), "b": b, "y": (a + b) % 2 == 0}
    [finding] = leaks(table)
    assert (finding.severity, finding.columns) == ("high", ("a", "b"))
    assert leaks(table | {"y": table["y"] ^ (rng.random(ROWS) < 0.15)}) == []


def test_traits_that_tell_a_few_subjects_apart_are_no_lookup(rng):
    subject = np.repeat(np.arange(20), ROWS // 20)
    y = rng.permutation(20)[subject] % 2 == 0
    assert leaks({"site": subject % 5, "arm": subject // 5, "y": y}) == []


def test_a_subjects_smooth_course_is_no_rule(rng):
    subject, day = rng.integers(0, 30, ROWS), rng.uniform(0, 180, ROWS).round(1)
    start, slope, age = rng.normal(30, 9, 30), rng.normal(0, 0.02, 30), rng.permutation(30) + 50
    assert (
        leaks({"age": age[subject], "day": day, "y": start[subject] + slope[subject] * day}) == []
    )


def test_natural_classes_lower_the_severity_and_are_shown(rng):
    y = rng.integers(0, 2, ROWS)
    side = rng.choice([-1, 1], (2, ROWS))
    shape = [side[0], side[0] * (2 * y - 1), side[1], side[1] * (2 * y - 1)]
    table = {f"m{k}": (3 * s + rng.normal(size=ROWS)).round(2) for k, s in enumerate(shape)} | {
        "y": y
    }
    [shown] = findings_of("leakage/few-columns", table, target="y")
    assert shown.severity == "low" and "natural kinds" in shown.remedy


def test_a_rule_that_is_exact_within_a_level(rng):
    pay, unit = rng.lognormal(11, 0.5, ROWS).round(), rng.choice(3, ROWS, p=[0.5, 0.3, 0.2])
    y = (pay * np.array([1, 0.013, 1.4])[unit]).round()
    [finding] = leaks({"pay": pay, "unit": np.array(["USD", "INR", "GBP"])[unit], "y": y})
    assert finding.columns == ("pay",) and finding.message.startswith("Where unit is USD, y = pay")


def test_a_rule_for_some_classes_only(rng):
    met = rng.random(ROWS) < 0.5
    funded = np.where(
        met, 100 + rng.exponential(20, ROWS) ** 1.5, rng.exponential(15, ROWS).clip(max=88)
    )
    y = np.where(rng.random(ROWS) < 0.25, "open", np.where(met, "won", "lost"))
    [finding] = leaks({"funded": funded.round(1), "y": y})
    assert (finding.severity, finding.columns) == ("high", ("funded",))


def test_most_of_a_heavy_tailed_total_but_not_a_mere_driver(rng):
    size = rng.lognormal(3, 1.6, ROWS)
    a, b, rest = (size * rng.uniform(low, 2 * low, ROWS) for low in (0.3, 0.3, 0.2))
    assert accused({"a": a.round(2), "b": b.round(2), "y": (a + b + rest).round(2)}) == {"a", "b"}
    assert leaks({"size": size, "y": size * rng.lognormal(0, 0.4, ROWS)}) == []


def test_the_twin_of_a_leak_but_not_an_honest_predictor(rng):
    cause = rng.normal(size=ROWS)
    y = cause + rng.normal(0, 0.25, ROWS) > 0
    ended = np.where(y, rng.uniform(0, 90, ROWS), 100).round(1)
    twin = np.minimum(ended, rng.exponential(900, ROWS)) - rng.uniform(0, 0.01, ROWS)
    assert accused({"cause": cause, "ended": ended, "twin": twin, "y": y}) == {"ended", "twin"}


def test_columns_that_give_a_leak_back_only_together(rng):
    polled, y = rng.normal(0, 30, ROWS).round(1), rng.normal(0, 3, ROWS).round(1)
    table = {"polled": polled, "actual": polled - y, "bias": y, "y": y > 0}
    assert accused(table) == {"polled", "actual", "bias"}


@pytest.mark.parametrize("lead", [4, 14, 24, 30, 365])
@pytest.mark.parametrize("classes", [False, True])
def test_a_copy_of_the_target_from_any_later_row(rng, lead, classes):
    series = np.convolve(rng.normal(size=ROWS + 2 * lead), np.ones(5), "same").round(3)
    series = series > 0 if classes else series
    table = {"t": np.arange(ROWS), "y": series[lead:-lead]}
    [finding] = leaks(table | {"x": series[2 * lead :]}, time="t")
    assert f"y {lead} rows later" in finding.message
    assert leaks(table | {"x": series[: -2 * lead]}, time="t") == []


@pytest.mark.parametrize(
    ("name", "noise", "expected"),
    [("motor_updrs", 0.3, True), ("motor_updrs", 1, False), ("updrs_last_year", 0.3, False),
     ("total_cost", 0.3, False)],
)  # fmt: skip
def test_a_shared_word_raises_only_a_strong_column(rng, name, noise, expected):
    y = rng.normal(size=ROWS)
    table = {name: y + rng.normal(0, noise, ROWS), "total_updrs": y}
    assert bool(leaks(table, target="total_updrs")) is expected


def test_a_count_that_looks_calibrated_is_no_score(rng):
    games = rng.integers(11, 90, ROWS)
    y = rng.random(ROWS) < games / 100
    assert leaks({"games": games, "y": y}) == []
    assert accused({"p": (games + rng.random(ROWS)) / 100, "y": y}) == {"p"}


def test_suspicion_does_not_spread_from_a_doubtful_leak(rng):
    cause = rng.normal(size=ROWS)
    chance = 1 / (1 + np.exp(-2 * cause))
    assert accused({"cause": cause, "p": chance, "y": rng.random(ROWS) < chance}) == {"p"}
