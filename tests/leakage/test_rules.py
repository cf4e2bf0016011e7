"""What the findings say, and the honest columns that resemble each mechanism."""

import numpy as np
import polars as pl
import pytest
from scipy import stats
from sklearn.datasets import load_breast_cancer, load_iris, load_wine

from featureaudit.config.settings import Settings
from featureaudit.pipeline import run_audit
from featureaudit.rules.cuts import fit_cuts
from featureaudit.stats.counts import rank_correlation
from featureaudit.stats.information import bits_of
from tests.helpers import findings_of

ROWS = 1_000


@pytest.fixture
def rng():
    return np.random.default_rng(11)


def leaks(columns, check="", **settings):
    found = findings_of(f"leakage/{check}", columns, target="y", **settings)
    return [finding for finding in found if finding.severity != "low"]


def days(offsets):
    return np.datetime64("2024-01-01") + np.asarray(offsets)


def test_evidence_in_bits_is_half_the_g_statistic():
    table = np.array([[30, 5], [8, 40]])
    g = stats.chi2_contingency(table, correction=False, lambda_="log-likelihood").statistic
    assert bits_of(table) == pytest.approx(g / 2 / np.log(2))


def test_rank_correlation_is_spearmans(rng):
    x, y = rng.integers(0, 9, (2, 200)).astype(float)
    assert rank_correlation(x, x + y) == pytest.approx(stats.spearmanr(x, x + y).statistic)


def test_cut_search_matches_brute_force(rng):
    x = rng.normal(size=300).round(1)
    y = (x + rng.normal(0, 0.2, 300) > 0.3).astype(int)
    assert fit_cuts(x, y).errors == min(((x > cut) != y).sum() for cut in x)


def test_exact_cut_inside_a_bin_is_stated(rng):
    rain = rng.exponential(3, ROWS).round(1)
    (finding,) = leaks({"rain": rain, "y": np.where(rain > 1, "wet", "dry")})
    assert finding.message == "y is wet exactly when rain > 1, on 1,000 of 1,000 rows."


@pytest.mark.parametrize("load", [load_iris, load_wine, load_breast_cancer])
def test_classes_that_honestly_lie_apart(load):
    data = load()
    assert leaks(pl.DataFrame(data.data).with_columns(y=data.target)) == []


def test_strong_category_with_one_mixed_level_is_no_finer_label(rng):
    smell = rng.choice(list("abcdn"), 4_000, p=[0.15, 0.15, 0.15, 0.15, 0.4])
    y = np.isin(smell, ["a", "b"]) | ((smell == "n") & (rng.random(4_000) < 0.04))
    assert leaks({"smell": smell, "y": y}, "determines-target") == []


def test_pure_levels_for_both_classes_in_many_columns_are_natural_traits(rng):
    y = rng.random(ROWS) < 0.5
    traits = {
        f"t{k}": np.where(
            (y == k % 2) & (rng.random(ROWS) < 0.4), "p", rng.choice(["q", "r"], ROWS)
        )
        for k in range(6)
    }
    assert leaks({**traits, "y": y}) == []
    [shown] = findings_of("leakage/recorded-after", {**traits, "y": y}, target="y")
    assert (len(shown.columns), shown.severity) == (6, "low") and "natural kinds" in shown.remedy
    assert len(leaks({"t0": traits["t0"], "y": y})) == 1


@pytest.mark.parametrize("count", [3, 4, 9])
def test_any_number_of_flags_that_are_set_only_for_positives(rng, count):
    y = rng.random(ROWS) < 0.3
    flags = {f"f{k}": y & (rng.random(ROWS) < 0.3) for k in range(count)}
    assert {name for f in leaks({**flags, "y": y}) for name in f.columns} == set(flags)


def test_two_noisy_signs_are_no_definition(rng):
    y = rng.random(4_000) < 0.3
    signs = {f"t{k}": y ^ (rng.random(4_000) < 0.08) for k in range(5)}
    assert leaks({**signs, "y": y}) == []


def test_strong_column_gets_a_low_question(rng):
    y = rng.random(ROWS) < 0.4
    (finding,) = findings_of("leakage/", {"x": y * 2.2 + rng.normal(size=ROWS), "y": y}, target="y")
    assert (finding.severity, finding.columns) == ("low", ("x",))
    assert "known at prediction time?" in finding.message


def test_zero_that_rules_out_the_rare_outcome_is_a_precondition(rng):
    light = np.where(rng.random(ROWS) < 0.6, 0, rng.uniform(1, 500, ROWS))
    assert leaks({"light": light, "y": (light > 0) & (rng.random(ROWS) < 0.5)}) == []


def test_missing_at_random_is_no_leak(rng):
    x = pl.Series(np.where(rng.random(ROWS) < 0.9, np.nan, rng.random(ROWS)))
    assert leaks({"x": x, "y": rng.random(ROWS) < 0.05}) == []


def test_sum_is_stated_with_only_the_columns_it_needs(rng):
    a, b = rng.integers(0, 900, (2, ROWS))
    finding, twin = leaks({"a": a, "near": a + rng.integers(0, 99, ROWS), "b": b, "y": a + b})
    assert (twin.check, twin.columns) == ("leakage/relative-of-leak", ("near",))
    assert finding.message == "y = a + b on 1,000 of 1,000 rows."


def test_part_that_is_mostly_zero_is_not_taken_for_exceptions(rng):
    a, b = rng.uniform(5, 90, (2, ROWS)).round(2)
    toll = np.where(rng.random(ROWS) < 0.04, rng.uniform(2, 9, ROWS).round(2), 0)
    (finding,) = leaks({"a": a, "b": b, "toll": toll, "y": (a + b + toll).round(2)})
    assert finding.columns == ("a", "b", "toll")


def test_total_with_an_absent_surcharge(rng):
    fare, tip = rng.lognormal(2.5, 0.6, ROWS).round(1), rng.exponential(3, ROWS).round(2)
    total = fare + tip + rng.choice([0.8, 1.3, 3.3, 3.8], ROWS)
    (finding,) = leaks({"fare": fare, "tip": tip, "y": total})
    assert finding.columns == ("fare", "tip")


def test_discounted_price(rng):
    price, units = rng.uniform(5, 90, ROWS).round(2), rng.integers(1, 30, ROWS)
    off = rng.choice([0, 0.05, 0.1, 0.25], ROWS)
    columns = {"price": price, "units": units, "off": off}
    (finding,) = leaks({**columns, "y": (price * units * (1 - off)).round(2)})
    assert finding.message.startswith("y = price × units × (1 − off) on 1,000")


def test_difference_of_clock_times(rng):
    planned, delay = rng.integers(300, 1_300, ROWS), rng.integers(-20, 120, ROWS)
    clock = {"due": planned, "came": planned + delay}
    columns = {name: minutes // 60 * 100 + minutes % 60 for name, minutes in clock.items()}
    assert leaks({**columns, "y": delay})[0].columns == ("due", "came")


def test_good_linear_fit_is_no_formula(rng):
    a, b, c = rng.normal(50, 10, (3, ROWS)).round(1)
    y = (2 * a + 3 * b - c + rng.normal(0, 3, ROWS)).round(1)
    assert leaks({"a": a, "b": b, "c": c, "y": y}) == []


def test_noisy_boundary_is_no_threshold_formula(rng):
    a, b = rng.normal(50, 10, (2, ROWS)).round(1)
    assert leaks({"a": a, "b": b, "y": a + b + rng.normal(0, 1.5, ROWS) > 100}) == []


def test_round_goal_is_spared(rng):
    goal = rng.choice([500, 1_000, 2_500, 5_000, 10_000, 20_000], ROWS)
    raised = (goal * rng.lognormal(-0.3, 1, ROWS)).round(2)
    (finding,) = leaks({"goal": goal, "raised": raised, "y": raised >= goal})
    assert finding.columns == ("raised",)


def test_formula_that_defines_one_class_of_several(rng):
    home, away = rng.lognormal(5, 1, (2, ROWS)).round(1)
    y = np.where(home > away, "won", rng.choice(["lost", "abandoned", "void"], ROWS))
    (finding,) = leaks({"home": home, "away": away, "y": y})
    assert finding.message.startswith("y is won exactly when home ")
    (finding,) = leaks({"margin": home - away, "y": y})
    assert finding.check == "leakage/determines-target"


def test_risk_factors_are_no_definition(rng):
    flags = {f"f{k}": rng.random(ROWS) < 0.15 for k in range(3)}
    assert leaks({**flags, "y": np.any([*flags.values()], axis=0) & (rng.random(ROWS) < 0.8)}) == []


def test_columns_that_agree_whatever_the_outcome_are_not_picked(rng):
    a, b = rng.uniform(0, 99, (2, ROWS)).round(2)
    either = np.where(rng.random(ROWS) < 0.8, a, b)
    assert leaks({"a": a, "b": b, "either": either, "y": rng.random(ROWS) < 0.4}) == []


def test_numeric_target_picked_from_columns(rng):
    a, b = rng.uniform(0, 99, (2, ROWS)).round(2)
    assert leaks({"a": a, "b": b, "y": np.maximum(a, b)})[0].columns == ("a", "b")


def test_leak_that_other_columns_rebuild(rng):
    y, lent = rng.random(ROWS) < 0.2, rng.uniform(1_000, 9_000, ROWS).round(2)
    owed = np.where(y, lent * rng.uniform(0.1, 0.9, ROWS), 0).round(2)
    fees = rng.uniform(10, 400, ROWS).round(2)
    found = leaks({"lent": lent, "fees": fees, "owed": owed, "paid": lent - owed + fees, "y": y})
    assert [finding.columns for finding in found] == [("owed",), ("paid",)]


def test_counter_on_a_trend_is_no_leak(rng):
    order = np.arange(ROWS)
    columns = {"id": order, "day": days(order), "y": order + rng.normal(0, 40, ROWS)}
    assert leaks(columns, time="day") == []


def test_sorted_rows_are_a_low_finding(rng):
    columns = {"x": rng.random(ROWS), "y": np.arange(ROWS) > 600}
    (finding,) = findings_of("leakage/row-order", columns, target="y")
    assert finding.severity == "low"
    assert (
        findings_of(
            "leakage/row-order", {**columns, "y": rng.permutation(columns["y"])}, target="y"
        )
        == []
    )


def test_due_date_is_only_a_question(rng):
    start = rng.integers(0, 700, ROWS)
    columns = {"start": days(start), "due": days(start + rng.choice([30, 60, 90], ROWS))}
    found = findings_of(
        "leakage/", {**columns, "y": rng.random(ROWS) < 0.3}, target="y", time="start"
    )
    assert [(finding.severity, finding.columns) for finding in found] == [("low", ("due",))]


def test_distance_from_a_date_in_parts(rng):
    arrival, y = pl.Series(days(rng.integers(0, 700, ROWS))), rng.random(ROWS) < 0.4
    closed = arrival.to_numpy() + np.where(y, -1, 1) * rng.integers(1, 9, ROWS)
    parts = {"year": arrival.dt.year(), "month": arrival.dt.strftime("%B"), "day": arrival.dt.day()}
    assert leaks({**parts, "closed": closed, "y": y})[0].columns == ("closed",)


def test_previous_period_is_honest_even_in_a_file_that_runs_backwards(rng):
    y = np.cumsum(rng.normal(size=ROWS)).round(2)
    frame = pl.DataFrame({"day": days(range(ROWS)), "before": np.roll(y, 1), "y": y})
    assert leaks(frame.reverse(), "next-period", time="day") == []


def test_next_period_within_each_shop(rng):
    y = rng.normal(50, 9, (5, 200)).round(1)
    columns = {"shop": np.repeat(list("abcde"), 200), "day": days(np.tile(range(200), 5))}
    frame = pl.DataFrame({**columns, "next": np.roll(y, -1, axis=1).ravel(), "y": y.ravel()})
    (finding,) = leaks(frame.sample(fraction=1, shuffle=True, seed=0), time="day")
    assert "1 row later in time for the same shop" in finding.message


def test_true_rate_of_a_group_is_no_target_mean(rng):
    rate = rng.uniform(0.2, 0.5, 40).round(3)[rng.integers(0, 40, ROWS)]
    assert leaks({"rate": rate, "y": rng.random(ROWS) < rate}) == []


def test_name_alone_never_accuses(rng):
    assert leaks({"y_predicted_score": rng.random(ROWS), "y": rng.random(ROWS) < 0.3}) == []


@pytest.mark.parametrize("shared", [True, False])
def test_repeated_entities(rng, shared):
    patient = rng.integers(0, 150, ROWS)
    y = (rng.random(150) < 0.5)[patient] if shared else rng.random(ROWS) < 0.5
    found = leaks({"patient": np.char.add("p", patient.astype(str)), "y": y})
    assert [finding.check for finding in found] == ["leakage/repeated-entities"] * shared


def shared_findings(table, reference, **settings):
    settings = Settings(target="y", depth="quick", **settings)
    audit = run_audit(table, settings, references=[("reference", reference)])
    return [f for f in audit.findings if f.check == "leakage/shared-with-reference"]


def test_rows_and_entities_shared_with_the_reference(rng):
    frame = pl.DataFrame(
        {"who": np.arange(ROWS) // 4, "x": rng.random(ROWS), "y": rng.random(ROWS)}
    )
    rows, entities = shared_findings(frame[:500], frame[400:].drop("y"), group="who")
    assert rows.message.startswith("20% of rows are also in")
    assert entities.columns == ("who",)
    assert shared_findings(frame[:500], frame[500:], group="who") == []


def test_rows_that_coincide_by_chance_are_not_shared(rng):
    frame = pl.DataFrame({name: rng.integers(0, 5, ROWS) for name in "abcy"})
    assert shared_findings(frame[:500], frame[500:]) == []
