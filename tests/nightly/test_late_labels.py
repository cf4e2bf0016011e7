from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

import featureaudit
from featureaudit.errors import InputError
from tests.helpers import findings_of, scan_of

DAYS, EACH = 200, 30
AGE = np.repeat(np.arange(DAYS)[::-1], EACH)
ROLES = {"target": "bad", "time": "day"}


def loans(unknown=None, late=AGE < 30, rate=0.3):
    random = np.random.default_rng(0)
    size = random.normal(size=len(AGE))
    bad = pl.Series((random.random(len(AGE)) < rate * (1 + np.tanh(size))).astype(int))
    days = [date(2025, 12, 31) - timedelta(int(age)) for age in AGE]
    table = pl.DataFrame({"day": days, "size": size, "bad": bad})
    return table.with_columns(bad=pl.when(pl.Series(late)).then(unknown).otherwise("bad"))


def serious(table, **settings):
    found = findings_of(("drift", "quality/missing-target"), table, **ROLES, **settings)
    return [f for f in found if f.severity != "low"], [f for f in found if f.key == "late"]


@pytest.mark.parametrize(("unknown", "words"), [(None, "has not arrived"), (0, "at its default")])
def test_late_labels_are_said_calmly_and_count_as_unknown(unknown, words):
    pressing, (late,) = serious(loans(unknown))
    assert not pressing
    assert words in late.message
    assert "newest 30 days, 900 rows (15%)" in late.message
    assert len(scan_of(loans(unknown), **ROLES).labelled()) == 170 * EACH


@pytest.mark.parametrize("unknown", [None, 0])
def test_labels_that_trickle_in_are_left_out_from_where_they_thin(unknown):
    table = loans(unknown, np.random.default_rng(1).random(len(AGE)) > (AGE - 3) / 40)
    assert not serious(table)[0]
    assert 30 * EACH <= scan_of(table, **ROLES).target.missing <= 55 * EACH


def test_their_features_are_still_audited():
    table = loans().with_columns(pl.when(pl.Series(AGE >= 20)).then("size"))
    assert [(f.check, f.columns) for f in serious(table)[0]] == [("drift/outage", ("size",))]


def test_a_stated_delay_holds_and_a_longer_one_is_a_finding():
    assert not serious(loans(), label_delay="30d")[0]
    (overdue,) = serious(loans(), label_delay="3w")[0]
    assert "longer than the stated delay of 21 days" in overdue.message
    assert [f.key for f in serious(loans(0), label_delay="0d")[0]] == ["overdue"]
    early = loans(late=AGE < 0)
    assert scan_of(early, **ROLES, label_delay="10d").target.missing == 10 * EACH


def test_a_target_that_stopped_long_ago_is_an_outage():
    assert "drift/outage" in [f.check for f in serious(loans(late=AGE < 120))[0]]


def test_a_rate_that_falls_at_a_stroke_is_drift():
    table = loans(0, (AGE < 3) | ((AGE < 40) & (np.arange(len(AGE)) % 8 > 0)))
    assert scan_of(table, **ROLES).late is None


def test_a_quiet_spell_like_earlier_ones_is_not_a_default():
    assert scan_of(loans(0, AGE % 50 < 15), **ROLES).late is None


def test_a_few_days_without_a_rare_event_are_not_a_default():
    assert scan_of(loans(0, AGE < 8, rate=0.02), **ROLES).late is None


def test_an_inferred_time_hides_no_value():
    assert scan_of(loans(0), target="bad").late is None
    assert scan_of(loans(), target="bad").late


def test_a_batch_without_labels_is_audited_for_its_features():
    audit = featureaudit.audit(loans().tail(EACH * 2), **ROLES, outputs=["a.html", "a.md"]).audit
    assert audit.target is None
    assert not [run for run in audit.checks if run.status == "failed"]
    assert {f.severity for f in audit.findings if "bad" in f.columns} == {"low"}


def test_every_row_is_masked_in_a_table_larger_than_the_sample(monkeypatch):
    monkeypatch.setattr("featureaudit.scanning.sampling.MOST_ROWS", 2_000)
    audit = featureaudit.audit(loans(0), **ROLES, label_delay="31d", depth="quick").audit
    assert audit.dataset.sample_rows < audit.dataset.rows
    assert audit.target.rows == 169 * EACH


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"label_delay": "soon", **ROLES}, "such as 30d"),
        ({"label_delay": "3d"}, "needs a --target"),
    ],
)
def test_a_delay_that_cannot_be_used_is_refused(options, words):
    with pytest.raises(InputError, match=words):
        featureaudit.audit(loans(), **options)
