"""Every mechanism is found when planted, and the clean table accuses nobody."""

import numpy as np
import polars as pl
import pytest

from benchmarks.leakage import examined
from benchmarks.planted_leaks import PLANTS, TARGET, Case, suits
from tests.helpers import findings_of

ROWS = 800
EXPECTED_CHECKS = {
    "recode": "determines-target",
    "rescale": "transformed-target",
    "rank": "transformed-target",
    "binned target": "follows-target",
    "rare flag": "recorded-after",
    "product": "formula",
    "threshold of formula": "threshold-formula",
    "or of conditions": "any-of",
    "picked by outcome": "picked-by-outcome",
    "identifier order": "identifier-order",
    "next period": "next-period",
    "group mean": "group-mean",
}


def clean_case(classifies, noise=0.0, rows=ROWS):
    rng = np.random.default_rng(3)
    x = rng.normal(size=(4, rows))
    signal = x[0] + 0.6 * x[1] + rng.normal(size=rows)
    y = (signal > 0.6).astype(int) if classifies else (100 + 15 * signal).round(1)
    columns = {f"f{k}": values.round(3) for k, values in enumerate(x)}
    frame = pl.DataFrame({**columns, "f4": rng.choice(list("abc"), rows), TARGET: y})
    return Case(frame, classifies, noise, rng)


def serious(case, **settings):
    found = findings_of("leakage/", case.frame, target=TARGET, time=case.time, **settings)
    return [finding for finding in found if finding.severity != "low"]


EVERY_CASE = [(name, kind) for name in PLANTS for kind in (True, False) if suits(name, kind)]
CASES = [case for case in EVERY_CASE if not case[0].startswith("random")]


@pytest.mark.parametrize(("name", "classifies"), CASES)
def test_planted_leak_is_found_and_nothing_else(name, classifies):
    case = clean_case(classifies, noise=0.005)
    PLANTS[name][0](case)
    if case.check:  # No column is at fault.
        assert case.check in [finding.check for finding in examined(case).findings]
        return
    findings = serious(case)
    accused = {column for finding in findings for column in finding.columns}
    assert accused - set(case.either) == set(case.leaks)
    assert all(finding.chart for finding in findings)
    if name in EXPECTED_CHECKS:
        assert findings[0].check == f"leakage/{EXPECTED_CHECKS[name]}"


@pytest.mark.parametrize("classifies", [True, False])
def test_clean_table_accuses_nobody(classifies):
    assert serious(clean_case(classifies)) == []


@pytest.mark.parametrize(
    ("name", "classifies"),
    [("threshold", True), ("product", False), ("next period", True), ("group mean", True)],
)
def test_leak_is_found_in_a_table_larger_than_the_sample(name, classifies):
    case = clean_case(classifies, rows=130_000)
    PLANTS[name][0](case)
    findings = serious(case, depth="quick")
    assert {column for finding in findings for column in finding.columns} == set(case.leaks)
    if name in ("threshold", "product"):
        assert "of 130,000 rows" in findings[0].message


def test_one_leak_does_not_hide_another():
    case = clean_case(classifies=False)
    for name in ("sum of parts", "rescale", "rate from target"):
        PLANTS[name][0](case)
    assert {column for f in serious(case) for column in f.columns} == set(case.leaks)


def test_thousands_of_columns_and_few_rows_accuse_nobody():
    rng = np.random.default_rng(0)
    columns = {f"g{k}": rng.normal(size=24).round(2) for k in range(1_500)}
    case = Case(pl.DataFrame({**columns, TARGET: np.arange(24) % 6 == 0}), True, 0, rng)
    assert serious(case, depth="quick") == []


@pytest.mark.parametrize(("name", "classifies"), sorted(set(EVERY_CASE) - set(CASES)))
def test_most_random_rules_are_found_and_nothing_else(name, classifies):
    found = 0
    for seed in range(10, 16):
        case = clean_case(classifies, rows=4_000)
        case.rng = np.random.default_rng(seed)
        PLANTS[name][0](case)
        accused = examined(case).leaks
        assert accused <= set(case.leaks)
        found += bool(accused)
    assert found >= (3 if (name, classifies) == ("random formula of three", True) else 5)
