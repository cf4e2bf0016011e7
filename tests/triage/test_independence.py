"""What one check or column does to the findings about others."""

from functools import cache

import numpy as np
import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from featureaudit.checks.catalogue import all_checks
from featureaudit.config.settings import CheckOptions
from tests.helpers import audit_of

ROWS = 1_500
quick = settings(max_examples=20, deadline=None, derandomize=True)


@cache
def faulty(seed):
    """Faults of every family, several of them in one column or on one date."""
    rng, rows = np.random.default_rng(seed), np.arange(ROWS)
    late = rows >= 900
    signal, lost = rng.normal(size=ROWS), rng.random(ROWS) < 0.2
    y = signal + 2 * late + rng.logistic(size=ROWS) > 1
    size = rng.lognormal(3, 1.5, ROWS).round(2)
    return pl.DataFrame(
        {
            "day": np.datetime64("2022-01-01") + rows // 2,
            "serial": rng.permutation(ROWS),
            "signal": signal,
            "twin": 2 * signal + 1,
            "near": signal + rng.normal(0, 0.1, ROWS),
            "refund": np.where(y, rng.lognormal(2, 1.5, ROWS).round(2), np.nan),
            "size": size,
            "heat": np.where(rows % 20 == 0, -999, rng.normal(20, 3, ROWS).round(1)),
            "rest": np.where(rows % 12 == 0, 0, rng.normal(70, 6, ROWS).round(1)),
            "probe": np.where(late, np.nan, rng.normal(size=ROWS)),
            "price": rng.normal(50, 5, ROWS) * np.where(late, 100, 1),
            "left": np.where(lost, np.nan, rng.normal(size=ROWS)),
            "right": np.where(lost, np.nan, rng.normal(size=ROWS)),
            "lines": rng.zipf(1.6, ROWS).clip(max=5_000),
            "town": rng.choice(["Ayr", "ayr", "Bath", "Cork"], ROWS),
            "flat": np.ones(ROWS),
            "y": y,
        }
    )


def audited(table, **options):
    return audit_of(table, target="y", time="day", depth="quick", **options)


@cache
def before(seed):
    return audited(faulty(seed))


def stated(audit, renamed=None):
    """Each check with each column that it names."""
    names = renamed or {}
    return {(f.check, names.get(c, c)) for f in audit.findings for c in f.columns or [""]}


def test_the_table_has_findings_of_every_family():
    assert len({finding.family for finding in before(0).findings}) == 5


@settings(quick, max_examples=40)
@given(st.integers(0, 1), st.data())
def test_skipping_a_check_erases_no_other_finding(seed, data):
    flagged = [run.check for run in before(seed).checks if run.status == "flagged"]
    skipped = data.draw(st.sampled_from(flagged) | st.sampled_from([c.name for c in all_checks()]))
    # That check also says which values are missing, so turning it off changes the data.
    if skipped != "quality/disguised-missing":
        after = audited(faulty(seed), checks={skipped: CheckOptions(enabled=False)})
        assert stated(after) >= {each for each in stated(before(seed)) if each[0] != skipped}


NAMES = ["salary", "gehalt", "lines_of_code", "loc", "customer_id", "zip", "log_x", "month", "year"]
NAMES += ["manager", "dob", "rank", "predicted", "date", "email", "account_no", "x"]


@settings(quick, max_examples=40)
@given(st.integers(0, 1), st.sampled_from(faulty(0).columns[1:-1]), st.sampled_from(NAMES))
def test_a_name_erases_no_finding_and_changes_no_step(seed, old, new):
    def steps(audit):
        return [[step.operation for step in advice.steps] for advice in audit.recommendations]

    after = audited(faulty(seed).rename({old: new}))
    assert stated(after) >= stated(before(seed), {old: new})
    assert steps(after) == steps(before(seed))
    assert [(c.kind, c.placeholders) for c in after.columns] == [
        (c.kind, c.placeholders) for c in before(seed).columns
    ]


LEAKS = {
    "copy": lambda y, rng: np.where(y, "gone", "here"),
    "cut": lambda y, rng: y + rng.random(ROWS),
    "filled": lambda y, rng: np.where(y, rng.lognormal(2, 1.5, ROWS), np.nan),
    "flag": lambda y, rng: y & (rng.random(ROWS) < 0.3),
    "order": lambda y, rng: np.argsort(np.argsort(y + rng.random(ROWS))),
}


@quick
@given(st.integers(0, 1), st.lists(st.sampled_from(list(LEAKS)), min_size=1, max_size=4))
def test_adding_leaks_erases_no_other_finding(seed, kinds):
    rng, y = np.random.default_rng(7), faulty(seed)["y"].to_numpy()
    leaks = {f"leak{place}": LEAKS[kind](y, rng) for place, kind in enumerate(kinds)}
    after = audited(faulty(seed).hstack(pl.DataFrame(leaks)))
    assert stated(after) >= stated(before(seed))
    assert {name for check, name in stated(after) if check.startswith("leakage/")} >= set(leaks)
