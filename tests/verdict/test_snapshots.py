"""Columns that were rewritten between two extracts, and innocent ones that merely moved on."""

import re

import numpy as np
import polars as pl
import pytest

import featureaudit
from featureaudit.analyses import snapshots
from featureaudit.reading import limits
from featureaudit.scanning import sampling
from tests.verdict.tables import extracts

CHECK = "leakage/rewritten"
LEFT = pl.col("churned") == "yes"


def audit(march, june, **options):
    options = {"target": "churned", "key": "customer", "depth": "quick", **options}
    result = featureaudit.audit(june, reference=march, **options).audit
    assert not [run for run in result.checks if run.status == "failed"]
    return result


def rewritten(result):
    return {f.columns[0]: f for f in result.findings if f.check == CHECK and f.severity != "low"}


def measured(result):
    return next(run.value for run in result.checks if run.check == CHECK)


def test_a_weak_column_written_after_the_outcome_is_proved_and_nothing_else_is_raised():
    march, june = extracts()
    alone = featureaudit.audit(june, target="churned", key="customer")
    assert alone.status == "confirm"
    result = audit(march, june, depth="standard")
    (finding,) = [f for f in result.findings if f.severity != "low"]
    assert (finding.check, finding.severity, finding.columns) == (CHECK, "high", ("calls",))
    both = june.join(march, on="customer").filter(LEFT)
    share = (both["calls"] > both["calls_right"]).mean()
    assert finding.message == (
        f"calls rose on {share:.1%} of the rows where churned became “yes” since the earlier "
        "extract, and on 0% of the others."
    )
    assert "alike whatever the outcome: tenure, balance and visits" in measured(result)


@pytest.mark.parametrize("seed", range(5))
def test_columns_that_move_on_whatever_the_outcome_are_innocent(seed):
    result = audit(*extracts(seed=seed, share=0))
    assert result.verdict.status == "confirm"


def test_without_a_key_the_same_tables_raise_the_ordinary_alarms():
    march, june = extracts(share=0)
    result = audit(march, june, key=())
    assert any(f.family == "drift" and f.severity == "medium" for f in result.findings)


def test_shared_rows_are_no_finding():
    _, june = extracts()
    assert audit(june.head(2_000), june).verdict.status == "confirm"
    assert audit(june.head(2_000), june, key=()).verdict.status == "stop"


def test_rows_that_had_left_before_stand_still_and_accuse_nothing():
    march, june = extracts(share=0)
    gone = march.head(1_200).with_columns(
        churned=pl.lit("yes"), customer=pl.col("customer") + 9_000
    )
    assert not rewritten(audit(pl.concat([march, gone]), pl.concat([june, gone])))


SOME = LEFT & (pl.col("customer") % 3 == 0)


@pytest.mark.parametrize(
    ("column", "value", "verb"),
    [
        ("plan", pl.lit("basic"), "changed"),
        ("fee", pl.lit(None), "was emptied"),
        ("fee", pl.col("fee") - 1, "fell"),
    ],
)
def test_each_kind_of_change_is_named(column, value, verb):
    march, june = extracts(share=0)
    june = june.with_columns(pl.when(SOME).then(value).otherwise(column).alias(column))
    found = rewritten(audit(march, june))
    assert list(found) == [column]
    assert found[column].message.startswith(f"{column} {verb} on ")


def test_a_column_that_stops_with_the_outcome_is_a_suspicion_that_before_lowers():
    march, june = extracts(share=0)
    june = june.with_columns(tenure=pl.col("tenure") - 3 * SOME)
    assert rewritten(audit(march, june))["tenure"].severity == "medium"
    assert not rewritten(audit(march, june, known={"tenure": "before"}))


@pytest.mark.parametrize("earlier", ["absent", "empty", "final"])
def test_the_extract_need_not_show_the_outcome_arriving(earlier):
    march, june = extracts()
    march = march.drop("churned")
    if earlier == "empty":
        march = march.with_columns(churned=None)
    if earlier == "final":
        march = march.join(june.select("customer", "churned"), on="customer")
    assert list(rewritten(audit(march, june))) == ["calls"]


def test_a_numeric_outcome_that_is_filled_in():
    march, june = extracts()
    loss = np.random.default_rng(0).gamma(2, 100, june.height)
    june = june.with_columns(churned=pl.when(LEFT).then(pl.Series(loss)))
    assert list(rewritten(audit(march.with_columns(churned=None), june))) == ["calls"]


@pytest.mark.parametrize("scale", [1, 10**11])
@pytest.mark.parametrize(
    "respelt",
    [
        pl.col("customer").cast(pl.Float64),
        pl.col("customer").cast(pl.String),
        pl.format("00{}", "customer"),
        pl.when(pl.int_range(pl.len()) > 0)
        .then(pl.format("{}.0", "customer"))
        .otherwise(pl.lit("x")),
    ],
)
def test_keys_match_whatever_their_type(respelt, scale):
    march, june = (t.with_columns(pl.col("customer") * scale) for t in extracts())
    result = audit(march.with_columns(customer=respelt), june)
    assert re.match("Matched (3,000|2,999) rows", measured(result))
    assert list(rewritten(result)) == ["calls"]


def test_a_column_that_is_stored_differently_has_not_changed():
    march, june = extracts()
    march = march.with_columns(pl.col("fee").cast(pl.Float32), pl.col("calls").cast(pl.Float64))
    assert "Columns rewritten: 4 of 6" in measured(audit(march, june))


def test_a_key_of_two_columns_is_withheld_and_is_no_feature():
    def split(table):
        branch = pl.format("branch-{}", pl.col("customer") % 7)
        return table.with_columns(branch=branch, customer=pl.col("customer") // 7)

    march, june = map(split, extracts())
    result = featureaudit.audit(june, target="churned", key=["branch", "customer"], reference=march)
    assert [f.columns for f in result.audit.findings if f.severity != "low"] == [("calls",)]
    assert {"branch", "customer"}.isdisjoint(result.ranking["column"])
    assert {"branch", "customer"}.isdisjoint(result.transformer().fit(june).get_feature_names_out())
    assert "branch-" not in str(result.to_dict())
    with pytest.raises(featureaudit.InputError, match="does not identify the rows"):
        audit(march, june, key="branch")


def test_a_few_repeated_or_missing_keys_are_left_out_and_counted():
    march, june = extracts()
    march = pl.concat([march, march.head(100), march.head(20).with_columns(customer=None)])
    result = audit(march, june)
    assert "Matched 2,900 rows" in measured(result)
    assert any("repeats or is missing on 7.1%" in f.message for f in result.findings)
    assert list(rewritten(result)) == ["calls"]


def test_keys_that_are_absent_or_never_match_get_an_answer():
    march, june = extracts()
    with pytest.raises(featureaudit.InputError, match="The reference has no column 'customer'"):
        audit(march.drop("customer"), june)
    with pytest.raises(featureaudit.InputError, match="given as --key"):
        audit(march, june, key="client")
    with pytest.raises(featureaudit.InputError, match="does not identify the rows"):
        audit(march.with_columns(customer=None), june)
    result = audit(june.with_columns(pl.col("customer") + 10_000), june)
    assert "Too few rows match" in rewritten(result)["customer"].message
    assert any(f.check == "leakage/shared-with-reference" for f in result.findings)


def test_without_a_target_the_changed_columns_are_listed():
    march, june = extracts()
    (finding,) = [f for f in audit(march, june, target=None).findings if f.check == CHECK]
    assert (finding.severity, len(finding.columns)) == ("low", 5)


def test_a_large_table_is_matched_on_a_sample_of_keys_however_it_is_cut(monkeypatch):
    monkeypatch.setattr(snapshots, "MOST_HASHES", 2_000)
    march, june = extracts(12_000)
    whole = audit(march.head(9_000), june)
    monkeypatch.setattr(sampling, "MOST_ROWS", 3_000)
    monkeypatch.setattr(limits, "partition_rows", lambda *_: 1_000)
    parts = audit(march.head(9_000), june)
    assert re.match(r"Matched a sample of (1,9|2,0)\d\d rows", measured(parts))
    assert rewritten(parts)["calls"].message == rewritten(whole)["calls"].message
    assert rewritten(parts)["calls"].sampled
