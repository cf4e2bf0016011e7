from typing import get_args

import numpy as np
import polars as pl
import pytest
from msgspec.structs import replace

import featureaudit
from featureaudit.config.settings import Acceptance, CheckOptions
from featureaudit.report.scores import expectation
from featureaudit.result.advice import Operation
from featureaudit.result.storage import dumps
from tests.helpers import audit_of

EXPECTED = {
    "id": ("drop", []),
    "signal": ("keep", []),
    "copy": ("drop", []),
    "refund": ("drop", []),
    "heat": ("transform", ["placeholders-to-missing"]),
    "ratio": ("transform", ["infinities-to-missing"]),
    "load": ("transform", ["cap-outliers"]),
    "income": ("transform", ["log"]),
    "dose": ("transform", ["to-number"]),
    "city": ("transform", ["placeholders-to-missing", "merge-spellings"]),
    "make": ("transform", ["group-rare-levels"]),
    "shop": ("transform", ["target-encode"]),
    "cabin": ("transform", ["split-compound"]),
    "wave": ("transform", ["bin"]),
    "bytes": ("transform", ["standardise"]),
    "budget": ("transform", ["min-max"]),
    "zip_code": ("transform", ["to-category"]),
    "born": ("transform", ["split-date"]),
    "y": ("keep", []),
}


def test_one_action_for_each_column_and_every_operation_among_them(audit):
    found = {r.column: (r.action, [s.operation for s in r.steps]) for r in audit.recommendations}
    assert found == EXPECTED
    assert {name for _, steps in found.values() for name in steps} == set(get_args(Operation)) - {
        "flag-placeholders"
    }


def test_an_accepted_finding_asks_for_nothing():
    x = np.random.default_rng(0).normal(size=200)
    (finding,) = audit_of({"a": x, "b": x}, depth="quick").findings
    accepted = (Acceptance(id=finding.id, reason="They will part."),)
    audit = audit_of({"a": x, "b": x}, depth="quick", accepted=accepted)
    assert [r.action for r in audit.recommendations] == ["keep", "keep"]


def table_of(rows, weights, intercept=0.0):
    random = np.random.default_rng(0)
    matrix = random.normal(size=(len(weights), rows))
    y = np.array(weights) @ matrix + intercept + random.logistic(size=rows) > 0
    return {f"x{place}": values for place, values in enumerate(matrix)} | {"y": y}


def dropped(audit):
    return {r.column: r.ground for r in audit.recommendations if r.action == "drop"}


def test_noise_adds_little_and_a_copy_is_faulty():
    table = table_of(5_000, [1.5, 1, 0.5, *[0] * 8])
    audit = audit_of(table | {"twin": table["x0"]}, target="y")
    grounds = dropped(audit)
    assert grounds.pop("twin") == "faulty"
    assert set(grounds.values()) == {"adds little"}
    assert len(grounds) >= 6 and not grounds.keys() & {"x0", "x1", "x2"}


def test_many_weak_features_are_kept_though_few_show_alone():
    audit = audit_of(table_of(6_000, [0.8, 0.8, *[0.1] * 40], intercept=-2.5), target="y")
    assert not dropped(audit)
    assert len(audit.selected) > 15


def test_with_few_events_nothing_is_dropped_and_the_report_says_why():
    audit = audit_of(table_of(2_000, [2, 1.5, *[0] * 8], intercept=-5), target="y")
    assert audit.selected and not dropped(audit)
    assert f"{audit.target.counts[1]} events are too few" in expectation(audit)


@pytest.mark.parametrize("telling", [True, False])
def test_a_placeholder_that_tells_leaves_an_indicator(telling):
    table = table_of(1_000, [1, 0])
    coded = np.random.default_rng(1).random(1_000) < 0.1 + 0.15 * telling * table["y"]
    frame = pl.DataFrame(table | {"x1": np.where(coded, -999, table["x1"])})
    out = featureaudit.audit(frame, target="y", depth="quick").transformer().fit_transform(frame)
    assert out["x1"].null_count() == coded.sum()
    assert ("x1_placeholder" in out) == telling
    assert not telling or (out["x1_placeholder"].to_numpy() == coded).all()


def test_the_dictionary_keeps_a_column_against_the_advice():
    table = table_of(300, [1, 0])
    frame = pl.DataFrame(table | {"twin": table["x0"], "paid": table["y"] * table["x1"] ** 2})
    keep = pl.DataFrame({"column": ["twin", "paid"], "keep": ["yes", "yes"]})
    plain, result = (
        featureaudit.audit(frame, target="y", depth="quick", dictionary=d) for d in (None, keep)
    )
    assert dropped(plain.audit).keys() == {"twin", "paid"} and not dropped(result.audit)
    assert result.findings.equals(plain.findings)
    reasons = dict(result.recommendations.select("column", "reason").rows())
    assert reasons["twin"].startswith("The dictionary keeps it, against this advice: ")
    assert result.transformer(selected_only=True).fit_transform(frame).columns == [
        "x0",
        "twin",
        "paid",
    ]
    with pytest.raises(featureaudit.InputError, match="no model may keep"):
        featureaudit.audit(frame, target="y", dictionary=keep, known={"paid": "after"})


def test_nothing_is_dropped_for_its_rank_without_a_target():
    matrix = np.random.default_rng(0).normal(size=(5, 300))
    audit = audit_of(dict(zip("abcde", matrix, strict=True)))
    assert {r.action for r in audit.recommendations} == {"keep"}


def test_a_redacted_audit_holds_no_values_in_its_advice(train):
    audit = audit_of(train, target="y", depth="quick", redact=True)
    steps = [step for r in audit.recommendations for step in r.steps]
    assert {step.operation for step in steps if step.numbers} == {"log", "group-rare-levels"}
    told = dumps(replace(audit, checks=()))
    assert not [word for word in (b'"NY', b"refused", b"-999") if word in told]


def leaky_table():
    """`boat` mixes words with numbers, and is filled for one outcome only."""
    random = np.random.default_rng(0)
    y = random.integers(0, 2, 600)
    boats = random.choice([*map(str, range(1, 25)), "A", "B", "C"], 600)
    boat = [str(name) if saved else None for name, saved in zip(boats, y, strict=True)]
    return {"boat": boat, "x": random.normal(size=600), "y": y}


def test_a_fault_in_a_column_that_goes_as_a_leak_is_minor_and_says_why():
    def mixed(**settings):
        findings = audit_of(leaky_table(), depth="quick", **settings).findings
        return next(f for f in findings if f.check == "quality/mixed-types")

    assert mixed().severity == "medium" and "drop" not in mixed().remedy
    moot = mixed(target="y")
    assert moot.severity == "low" and moot.remedy.startswith(
        "The advice is to leave out boat as leakage."
    )
    insisted = {"quality/mixed-types": CheckOptions(severity="high")}
    assert mixed(target="y", checks=insisted).severity == "high"


def test_a_column_that_changes_unit_is_repaired_before_it_is_judged_useless():
    random = np.random.default_rng(0)
    x, days = random.normal(size=6000), np.arange(6000)
    columns = {
        "day": np.datetime64("2020-01-01") + days,
        "x": x,
        "idle": random.normal(size=6000),
        "savings": random.normal(50, 5, 6000) * np.where(days < 3600, 1, 100),
        "y": (x + random.normal(size=6000) > 0).astype(int),
    }
    audit = audit_of(columns, target="y", time="day")
    actions = {r.column: r.action for r in audit.recommendations}
    assert (actions["savings"], actions["idle"]) == ("review", "drop")
    assert all(run.value for run in audit.checks)
