"""Severity, acceptance and each column's fate are decided once."""

import numpy as np
import polars as pl
import pytest

import featureaudit
from featureaudit.scanning.rereading import Rereader
from tests.advice.test_decide import leaky_table
from tests.helpers import audit_of, findings_of, scan_of


def audited(columns, **options):
    return featureaudit.audit(pl.DataFrame(columns), target="y", depth="quick", **options)


def fate(result, name):
    action = next(r.action for r in result.audit.recommendations if r.column == name)
    ranked = next(entry.rank is not None for entry in result.audit.ranking if entry.column == name)
    return action, ranked


def accepting(result, check):
    return [{"id": f.id, "reason": "Known."} for f in result.audit.findings if f.check == check]


def test_an_acceptance_holds_on_unchanged_data_although_its_column_goes_as_a_leak():
    first = audited(leaky_table())
    accepted = accepting(first, "quality/mixed-types")
    second = audited(leaky_table(), accepted=accepted, previous=first)
    third = audited(leaky_table(), accepted=accepted, previous=second)
    for result in (second, third):
        assert [f.check for f in result.audit.findings if f.accepted] == ["quality/mixed-types"]
        assert not result.changes.worse


@pytest.mark.parametrize(
    ("severity", "expected"),
    [("high", ("drop", False)), ("medium", ("review", False)), ("low", ("review", True))],
)
def test_the_severity_that_the_user_gives_a_leak_decides_its_fate(severity, expected):
    rng = np.random.default_rng(0)
    y = rng.random(400) < 0.4
    table = {"x": rng.normal(size=400), "later": np.where(y, rng.random(400), np.nan), "y": y}
    result = audited(table, checks={"leakage/recorded-after": {"severity": severity}})
    assert fate(result, "later") == expected
    assert ("later" in result.transformer().fit_transform(pl.DataFrame(table))) == expected[1]


def test_an_identifier_reaches_no_model_whether_accepted_or_unchecked():
    rng = np.random.default_rng(0)
    table = {"id": rng.permutation(300), "x": rng.normal(size=300), "y": rng.random(300) < 0.5}
    accepted = audited(table, accepted=accepting(audited(table), "cardinality/identifier"))
    skipped = audited(table, checks={"cardinality/identifier": {"enabled": False}})
    assert accepted.passed and fate(accepted, "id") == fate(skipped, "id") == ("drop", False)
    assert fate(audited(table, kinds={"id": "numeric"}), "id")[1]


def test_a_check_whose_fact_is_told_by_another_does_not_say_that_it_passed():
    y = np.arange(300) % 3 == 0
    audit = audit_of({"copy": np.where(y, "a", "b"), "y": y}, target="y", depth="quick")
    run = next(run for run in audit.checks if run.check == "leakage/follows-target")
    assert [finding.check for finding in audit.findings] == ["leakage/determines-target"]
    assert run.status == "flagged" and "another check's finding" in run.value


def test_accepting_a_list_covers_the_column_that_goes_anyway():
    rng = np.random.default_rng(0)
    y = rng.random(600) < 0.5
    table = {"x": rng.normal(size=600), "leak": y + rng.random(600), "y": y}
    table["x"][:5] = table["leak"][:5] = np.inf
    [whole] = findings_of("quality/infinite", table)
    result = audited(table, accepted=[{"id": whole.id, "reason": "Known."}])
    parts = [f for f in result.audit.findings if f.check == "quality/infinite"]
    assert {(f.columns, f.severity) for f in parts if f.accepted} == {
        (("x",), "medium"),
        (("leak",), "low"),
    }


@pytest.mark.parametrize(
    ("part", "name"),
    [
        ("exhibits.components.principal_components", "principal-components"),
        ("pipeline.rank_features", "ranking"),
        ("pipeline.relations", "target-plots"),
    ],
)
def test_a_crash_outside_the_checks_loses_only_its_own_part(monkeypatch, tmp_path, part, name):
    monkeypatch.setattr(f"featureaudit.{part}", lambda *_: 1 / 0)
    result = audited(leaky_table(), outputs=[tmp_path / "a.html", tmp_path / "a.md"])
    assert [run.check for run in result.audit.checks if run.status == "failed"] == [
        f"report/{name}"
    ]
    assert fate(result, "boat") == ("drop", False) and not result.passed


def test_the_passes_of_an_audit_do_not_grow_with_its_columns(monkeypatch):
    def passes(width):
        rng, calls = np.random.default_rng(0), []
        y = rng.random(70_000) < 0.5
        table = {"y": y}
        for k in range(width):
            table[f"rate{k}"] = rng.beta(5, 5, len(y)).round(2)
            table[f"cut{k}"] = y + rng.random(len(y))
            table[f"fee{k}"] = y * rng.random(len(y)) * (rng.random(len(y)) < 0.5)
        monkeypatch.setattr(Rereader, "map", lambda *given: calls.append(1) or plain(*given))
        audit_of(table, target="y", depth="quick")
        return len(calls)

    plain = Rereader.map
    # One for each check that confirms claims, and a few more in the loop; not one a column.
    assert 0 < passes(14) <= 8


def test_a_target_of_many_even_classes_is_neither_merged_nor_imbalanced():
    table = {"y": [f"c{n % 900}" for n in range(18_000)], "x": np.arange(18_000) % 7}
    audit = audit_of(table, target="y", depth="quick")
    assert audit.target.counts == (20,) * 900
    assert "quality/class-imbalance" not in {finding.check for finding in audit.findings}


@pytest.mark.parametrize("values", [2, 5])
def test_a_target_that_is_said_to_be_numeric_is_regressed(values):
    table = {"x": np.arange(300) % 11, "y": np.arange(300) % values}
    assert scan_of(table, target="y").task != "regression"
    assert audited(table, kinds={"y": "numeric"}).audit.target.task == "regression"
