"""The four statuses, the columns that are asked about, and what an answer changes."""

import json

import numpy as np
import polars as pl
import pytest

import featureaudit
from featureaudit.models.scoring import held_out_score
from tests.cli.helpers import ROOT, script_checks
from tests.helpers import scan_of
from tests.verdict.tables import calls


def audit(table, **options):
    return featureaudit.audit(table, **{"target": "bought", **options})


def asked(result):
    return result.to_confirm["column"].to_list()


def action(result, column):
    return dict(result.recommendations.select("column", "action").iter_rows())[column]


def test_the_strongest_column_is_asked_about_first_with_the_score_without_it():
    result = audit(calls())
    assert result.to_dict()["verdict"] == {"status": "confirm", "text": result.verdict}
    assert asked(result)[0] == "duration"
    assert set(asked(result)) == {"duration", "age", "wealth"}
    scan = scan_of(calls().drop("duration"), target="bought")
    truth = held_out_score(scan, scan.usable, "standard").value
    assert truth < result.scores.honest.value - 0.1
    assert result.audit.to_confirm[0].score_without == pytest.approx(truth, abs=0.05)
    assert result.passed


@pytest.mark.parametrize("blur", [0, 20])
def test_twins_do_not_hide_each_other(blur):
    table = calls()
    noise = np.random.default_rng(1).normal(0, blur, table.height)
    result = audit(table.with_columns(minutes=(pl.col("duration") + noise) / 60))
    first, second = result.audit.to_confirm[:2]
    assert {first.column, second.column} == {"duration", "minutes"}
    assert (first.twins, second.twins) == ((second.column,), (first.column,))
    assert first.score_without == second.score_without < result.scores.honest.value - 0.1


def test_a_copy_of_a_late_column_is_asked_about_and_not_dropped_in_its_favour():
    table = calls().with_columns(minutes=pl.col("duration") / 60)
    result = audit(table, known={"duration": "after"})
    assert asked(result)[0] == "minutes"


def test_a_weak_relative_of_a_late_column_comes_before_an_honest_one():
    table = calls()
    noise = np.random.default_rng(1).normal(0, 1, table.height)
    table = table.with_columns(notes=pl.col("noise_0") + 0.3 * noise, late=pl.col("noise_0")).drop(
        "noise_0"
    )
    assert "notes" not in asked(audit(table))
    assert "notes" in asked(audit(table, known={"late": "after"}))[:3]


@pytest.mark.parametrize("depth", ["quick", "standard"])
def test_answering_every_question_once_makes_the_table_clear(depth):
    names = asked(audit(calls(), depth=depth))
    partly = audit(calls(), depth=depth, known=dict.fromkeys(names[:-1], "before"))
    assert (partly.status, asked(partly)) == ("confirm", names[-1:])
    result = audit(calls(), depth=depth, known=dict.fromkeys(names, "before"))
    assert (result.status, asked(result)) == ("clear", [])
    assert result.verdict.endswith("No drift check ran.")


def test_the_quick_depth_asks_without_scores():
    result = audit(calls(), depth="quick")
    assert (result.status, asked(result)[0]) == ("confirm", "duration")
    assert result.to_confirm["score_without"].is_null().all()


def test_nothing_is_asked_where_nothing_predicts_and_the_verdict_says_so():
    result = audit(calls().drop("age", "wealth", "duration"))
    assert (result.status, asked(result)) == ("clear", [])
    assert "no feature clearly predicts" in result.verdict


def test_a_column_known_after_is_left_out_everywhere():
    result = audit(calls(), known={"duration": "after", "bought": "after"})
    assert "duration" not in [*asked(result), *result.selected]
    assert (action(result, "duration"), action(result, "bought")) == ("drop", "keep")
    assert result.scores.honest.value < result.scores.leaky.value - 0.1
    assert "duration" not in result.transformer().fit(calls()).get_feature_names_out()


def with_rule():
    return calls().with_columns(receipt=pl.col("bought").replace({"yes": "sent", "no": "unsent"}))


def test_an_exact_rule_outlasts_before_and_is_settled_by_after():
    assert audit(with_rule()).status == "stop"
    before = audit(with_rule(), known={"receipt": "before"})
    assert (before.status, action(before, "receipt")) == ("stop", "drop")
    after = audit(with_rule(), known={"receipt": "after"})
    assert (after.status, action(after, "receipt")) == ("confirm", "drop")
    assert [f.severity for f in after.audit.findings if f.family == "leakage"] == ["low"]


def test_before_lowers_a_suspicion_and_puts_the_column_back():
    table = calls()
    noise = np.random.default_rng(1).normal(0, 0.3, table.height)
    table = table.with_columns(gauge=(pl.col("bought") == "yes") + noise).drop("duration")
    doubted = audit(table)
    assert (doubted.status, action(doubted, "gauge")) == ("review", "review")
    result = audit(table, known={"gauge": "before"})
    assert [f.severity for f in result.audit.findings if "gauge" in f.columns] == ["low"]
    assert "gauge" in result.selected
    assert "gauge" not in asked(result)


def test_a_table_with_nothing_left_is_not_clear():
    known = dict.fromkeys(calls().columns, "after")
    result = audit(calls(), known=known)
    assert result.status == "review"
    assert "no usable feature" in result.verdict


def test_a_failed_check_is_not_clear(monkeypatch):
    script_checks(monkeypatch).append(ZeroDivisionError())
    assert audit(calls(), known=dict.fromkeys(calls().columns, "before")).status == "review"


def test_without_a_target_the_verdict_says_what_it_cannot_judge():
    result = audit(calls(), target=None)
    assert (result.status, asked(result)) == ("clear", [])
    assert "Leakage cannot be judged without a target" in result.verdict


def test_an_audit_stored_without_a_verdict_is_never_clear(tmp_path):
    plain = audit(calls()).to_dict()
    del plain["verdict"], plain["to_confirm"], plain["dictionary"]
    (tmp_path / "old.json").write_text(json.dumps(plain))
    old = featureaudit.load(tmp_path / "old.json")
    assert (old.to_dict()["verdict"]["status"], asked(old)[0]) == ("confirm", "duration")
    assert featureaudit.load(ROOT / "tests/fixtures/format-1/audit.json").status != "clear"
