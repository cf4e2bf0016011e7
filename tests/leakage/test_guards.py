"""Innocent tables. Each is accused if one guard against false alarms is taken away."""

import numpy as np
import pytest
from scipy.stats import norm

from tests.helpers import findings_of

INNOCENT = {}
N = 1_000
DAYS = np.datetime64("2020-01-01") + np.arange(N)


def innocent(check):
    def register(make):
        INNOCENT[make.__name__] = check, make
        return make

    return register


@innocent("any-of")
def two_signs_of_a_usual_outcome_that_often_comes_without_them(rng):
    a, b = rng.random((2, N)) < 0.7
    return {"a": a, "b": b, "y": a | b | (rng.random(N) < 0.35)}


@innocent("any-of")
def flags_that_cover_a_few_rows_by_luck(rng):
    rows = np.arange(30)
    return {"a": rows < 8, "b": (rows >= 8) & (rows < 16), "y": rows < 16}


@innocent("any-of")
def either_of_two_risks_with_soft_limits(rng):
    a, b = rng.normal(size=(2, 4 * N))
    return {
        "a": a,
        "b": b,
        "y": np.maximum(*(v + rng.normal(0, 0.03, 4 * N) for v in (a, b))) > 0.8,
    }


@innocent("determines-target")
def a_strong_column_in_few_rows(rng):
    x = np.arange(120.0)
    return {
        "x": x + rng.random(120),
        "y": (x >= 60) ^ np.isin(x, [3, 14, 25, 36, 47, 72, 83, 94, 105, 116]),
    }


@innocent("determines-target")
def errors_that_crowd_the_cut_beside_a_few_strays(rng):
    x = rng.uniform(size=4 * N)
    return {"x": x, "y": (x + rng.normal(0, 0.02, 4 * N) > 0.5) ^ (rng.random(4 * N) < 0.035)}


@innocent("determines-target")
def one_species_that_lies_apart(rng):
    y = rng.integers(0, 3, 600)
    return {"x": rng.normal(size=600) + 30 * (y == 0), "y": y}


@innocent("determines-target")
def a_single_level_that_is_mixed(rng):
    x = np.repeat(np.arange(4), [590, 10, 200, 200])
    return {"x": np.array(list("abcd"))[x], "y": (x > 1) ^ ((x == 0) & (np.arange(N) % 40 == 0))}


@innocent("determines-target")
def nearly_a_value_for_each_row(rng):
    return {"x": np.char.add("k", (np.arange(28) // 2).astype(str)), "y": np.arange(28) // 2 % 2}


@innocent("determines-target")
def patients_with_a_few_visits_each(rng):
    patient = np.repeat(np.arange(45), 6)
    return {"x": np.char.add("p", patient.astype(str)), "y": patient % 2}


@innocent("follows-target")
def traits_of_animals(rng):
    y = rng.integers(0, 6, N)
    near = {f"t{k}": (y == k) ^ (rng.random(N) < 0.05) & (y != 5) for k in range(1, 5)}
    return {"feathers": y == 0, **near, "y": y}


@innocent("follows-target")
def a_flag_that_fits_the_classes_of_a_few_rows(rng):
    y = np.arange(24) // 4
    return {"x": y == 0, "y": y}


@innocent("follows-target")
def a_rare_flag_that_is_often_set_for_large_targets(rng):
    y = rng.normal(size=4 * N)
    return {"x": (y > 1.3) ^ (rng.random(4 * N) < 0.05), "y": y}


@innocent("follows-target")
def a_grade_that_follows_the_target_with_noise(rng):
    y = rng.normal(size=N)
    return {"x": y + rng.normal(0, 0.12, N) > 0, "y": y}


@innocent("follows-target")
def a_distance_that_puts_the_times_in_clusters(rng):
    long = rng.random(N) < 0.5
    return {"x": long, "y": rng.normal(10, 1, N) + 60 * long}


@innocent("formula")
def the_previous_value_of_a_price_that_seldom_changes(rng):
    before = rng.uniform(10, 90, N).round(2)
    return {
        "x": before,
        "y": np.where(rng.random(N) < 0.8, before, rng.uniform(10, 90, N).round(2)),
    }


@innocent("formula")
def odd_weights_that_fit_only_some_rows(rng):
    a, b = rng.uniform(10, 90, (2, N)).round(2)
    y = 0.737 * a + 1.913 * b + (rng.random(N) < 0.25) * rng.normal(0, 30, N)
    return {"a": a, "b": b, "y": y.round(2)}


@innocent("formula")
def a_steep_smooth_curve(rng):
    a, b = rng.uniform(1, 1.2, (2, N))
    return {"a": a, "b": b, "y": a**7.3 * b**9.1}


@innocent("formula")
def amounts_that_agree_mostly_by_being_zero(rng):
    x = (rng.random(N) < 0.06) * rng.uniform(1, 9, N).round(2)
    return {"x": x, "y": (x * np.where(rng.random(N) < 0.7, 1, rng.uniform(1, 1.2, N))).round(2)}


@innocent("formula")
def a_size_that_is_simply_smaller(rng):
    y = rng.normal(100, 4, N)
    return {"x": 0.7 * y + rng.normal(0, 0.8, N), "y": y}


@innocent("formula")
def series_that_rise_together(rng):
    y = np.exp(np.linspace(0, 3, N) + np.cumsum(rng.normal(0, 0.004, N)))
    return {"x": y * (0.8 + 0.1 * np.sin(np.arange(N) / 90)), "y": y}


@innocent("future-dates")
def a_trend_beside_a_fixed_deadline(rng):
    end = DAYS[-1] + rng.integers(1, 9, N)
    return {"a": DAYS, "b": end, "y": np.arange(N) + rng.normal(0, 20, N)}


@innocent("group-mean")
def a_balanced_design(rng):
    age = np.repeat(np.arange(490, 511), 40) / 1_000
    return {"x": age, "y": np.arange(len(age)) % 2}


@innocent("group-mean")
def three_groups_whose_rates_fit_by_luck(rng):
    x = np.repeat([0.2, 0.5, 0.8], 40)
    return {"x": x, "y": np.tile(np.arange(40), 3) < 40 * x + (x == 0.5)}


@innocent("model-score")
def a_moving_average_of_the_past(rng):
    level = np.cumsum(rng.normal(0, 0.1, N))
    y = (level + rng.normal(0, 0.7 * level.std(), N)).round(1)
    return {"day": DAYS, "x": level + (y - level).mean(), "y": y}


@innocent("model-score")
def a_cause_on_the_same_scale(rng):
    x = rng.normal(50, 10, N).round(1)
    noise = rng.normal(0, 7, N)
    return {"x": x, "y": (x + noise - noise.mean()).round(1)}


@innocent("model-score")
def a_measurement_whose_mean_is_the_rate(rng):
    x = np.linspace(24.5, 48.5, 120)
    chance = 0.365 + 2.8 * (x - x.mean()) / 100
    return {"x": x, "y": np.diff(np.floor(np.cumsum(chance)), prepend=0) > 0}


@innocent("threshold-formula")
def species_that_two_measurements_happen_to_part(rng):
    a, b = rng.normal(size=(2, 300))
    y = a + b > 0
    return {"a": a, "b": b, **{f"m{k}": y + rng.normal(0, 0.45, 300) for k in range(2)}, "y": y}


@innocent("threshold-formula")
def two_clusters_that_just_touch(rng):
    y, along = np.arange(200) % 2, rng.normal(0, 20, 200)
    across = norm.ppf(np.repeat(np.linspace(0.005, 0.995, 100), 2)) + 5.3 * y
    return {"a": along, "b": along + across, "y": y}


@innocent("too-good-alone")
def entities_with_a_few_rows_each(rng):
    entity, noise = rng.integers(0, 50, 300), rng.normal(size=(3, 300))
    return {
        "x": np.char.add("e", entity.astype(str)),
        **dict(zip("abc", noise, strict=True)),
        "y": entity % 2,
    }


@innocent("next-period")
def a_state_that_seldom_changes(rng):
    y = np.cumsum(rng.random(N + 1) < 0.04) % 2
    return {"day": DAYS, "x": y[:-1] ^ (rng.random(N) < 0.01), "y": y[1:]}


@innocent("next-period")
def a_short_series_that_matches_at_some_lead(rng):
    y = np.cumsum(rng.random(24) < 0.7) % 2
    return {"day": DAYS[:24], "x": np.roll(y, -1), "y": y}


@innocent("picked-by-outcome")
def columns_that_agree_more_often_for_one_outcome(rng):
    a, b = rng.uniform(0, 99, (2, N)).round(2)
    y = rng.random(N) < 0.5
    return {"a": a, "b": np.where(rng.random(N) < np.where(y, 0.97, 0.7), a, b), "y": y}


@innocent("picked-by-outcome")
def counts_that_are_both_zero_for_one_outcome(rng):
    y = rng.random(N) < 0.5
    a, b = (np.where(y & (rng.random(N) < 0.98), 0, rng.integers(1, 30, N)) for _ in range(2))
    return {"a": a, "b": b, "y": y}


@innocent("recorded-after")
def the_end_of_a_steady_rise(rng):
    x = rng.integers(0, 6, N)
    return {
        "x": x,
        "y": rng.random(N) < np.array([0, 0, 0.03, 0.3, 0.85, 1])[x] * (x > 1) + 0.1 * (x < 2),
    }


@innocent("recorded-after")
def a_small_pure_level_of_a_common_outcome(rng):
    y = rng.random(N) < 0.5
    return {"x": np.where(y & (rng.random(N) < 0.12), "c", rng.choice(["a", "b"], N)), "y": y}


@innocent("recorded-after")
def a_level_that_rules_out_the_rare_outcome(rng):
    y = rng.random(N) < 0.25
    return {"x": np.where(~y & (rng.random(N) < 0.4), "c", rng.choice(["a", "b"], N)), "y": y}


@innocent("recorded-after")
def a_deposit_that_rules_out_the_rare_outcome(rng):
    y = rng.random(N) < 0.25
    return {"x": (~y & (rng.random(N) < 0.4)) * rng.uniform(1, 9, N), "y": y}


@innocent("recorded-after")
def a_value_that_is_a_little_likelier_for_the_usual_outcome(rng):
    y = rng.random(8 * N) < 0.9
    return {
        "x": np.where(rng.random(8 * N) < np.where(y, 0.5, 0.15), 1.5, np.nan) * rng.random(8 * N),
        "y": y,
    }


@innocent("recorded-after")
def a_flag_that_is_nearly_but_not_quite_pure(rng):
    x = np.arange(4 * N) < N
    return {"x": x, "y": np.where(x, np.arange(4 * N) % 45 > 0, rng.random(4 * N) < 0.4)}


@innocent("threshold-formula")
def two_clusters_that_only_a_diagonal_parts(rng):
    y, along = rng.random(400) < 0.5, rng.normal(0, 20, 400)
    return {"a": along + rng.normal(size=400), "b": along + 15 * y + rng.normal(size=400), "y": y}


@innocent("too-good-alone")
def the_year_in_a_trend(rng):
    year = rng.integers(1950, 2020, N)
    noise = {f"n{k}": rng.normal(size=N) for k in range(3)}
    return {"year": year, **noise, "y": year + rng.normal(0, 2, N)}


@innocent("transformed-target")
def two_running_totals(rng):
    a, y = np.cumsum(rng.exponential(size=(2, N)), axis=1)
    return {"day": DAYS, "x": a, "y": y}


@innocent("transformed-target")
def two_growing_series_that_dip_now_and_then(rng):
    a, y = np.cumsum(rng.exponential(size=(2, N)) - 0.008, axis=1)
    return {"x": a, "y": y}


@innocent("transformed-target")
def a_few_rows_in_the_same_order(rng):
    y = np.append(np.zeros(14), np.cumsum(rng.exponential(size=12)))
    order = rng.permutation(26)
    return {"x": np.append(np.zeros(14), np.cumsum(rng.exponential(size=12)))[order], "y": y[order]}


@innocent("few-columns")
def smooth_series_in_time(rng):
    def wave(period):
        return np.sin(np.arange(4 * N) / period)

    return {"a": wave(900), "b": wave(530), "y": wave(310)}


@innocent("few-columns")
def rows_that_repeat_all_over_the_file(rng):
    case = rng.integers(0, 60, 4 * N)
    a, b, y = rng.normal(size=(3, 60))
    return {"a": a[case], "b": b[case], "y": (a + b + y / 2)[case]}


@innocent("few-columns")
def an_amount_that_is_zero_for_most_rows(rng):
    a, b = rng.normal(size=(2, 4 * N))
    return {"a": a, "b": b, "y": (a + b > 0.5) * (rng.lognormal(size=4 * N) + 3)}


@innocent("few-columns")
def readings_taken_in_bursts(rng):
    burst = np.repeat(np.arange(100), 40)
    a, b, luck = rng.normal(size=(3, 100))[:, burst] + rng.normal(0, 0.003, (3, 4 * N))
    return {"a": a, "b": b, "y": a + b + luck / 2}


@pytest.mark.parametrize("name", INNOCENT)
def test_an_innocent_table(name):
    check, make = INNOCENT[name]
    found = findings_of(f"leakage/{check}", make(np.random.default_rng(0)), target="y")
    assert [finding.message for finding in found if finding.severity != "low"] == []
