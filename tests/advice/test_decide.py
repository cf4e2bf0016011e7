from typing import get_args

import numpy as np
import pytest
from msgspec.structs import replace

from featureaudit.advice.decide import recommend
from featureaudit.config.settings import Acceptance, CheckOptions
from featureaudit.ranking.ranking import Ranking
from featureaudit.result import Ranked, Score, Scores
from featureaudit.result.advice import Operation
from featureaudit.result.storage import dumps
from featureaudit.triage.triage import Triaged
from tests.helpers import audit_of, scan_of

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
    assert {name for _, steps in found.values() for name in steps} == set(get_args(Operation))


def test_an_accepted_finding_asks_for_nothing():
    x = np.random.default_rng(0).normal(size=200)
    (finding,) = audit_of({"a": x, "b": x}, depth="quick").findings
    accepted = (Acceptance(id=finding.id, reason="They will part."),)
    audit = audit_of({"a": x, "b": x}, depth="quick", accepted=accepted)
    assert [r.action for r in audit.recommendations] == ["keep", "keep"]


@pytest.mark.parametrize(("selected_score", "noise"), [(0.80, "drop"), (0.70, "keep")])
def test_only_what_is_shown_useless_is_dropped(selected_score, noise):
    rng = np.random.default_rng(0)
    a, weak, idle, unsure = rng.normal(size=(4, 2_000))
    columns = {
        "a": a,
        "weak": weak,
        "idle": idle,
        "unsure": unsure,
        "last": idle[::-1],
        "y": a + weak / 2 > 0,
    }
    verdicts = {"a": "confirmed", "weak": "rejected", "idle": "rejected", "unsure": "tentative"}
    verdicts["last"] = None  # Screened out.
    everything, selection = (
        Score(metric="AUC", value=value, error=0.01, rows=2_000, folds="")
        for value in (0.8, selected_score)
    )
    analysis = Ranking(
        ranking=tuple(Ranked(column=name, rank=1, boruta=v) for name, v in verdicts.items()),
        selected=("a",),
        scores=Scores(honest=everything, selected=selection),
    )
    actions = [r.action for r in recommend(scan_of(columns, target="y"), Triaged(), analysis)]
    assert actions == ["keep", "keep", noise, "keep", noise, "keep"]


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
    x, days = random.normal(size=1500), np.arange(1500)
    columns = {
        "day": np.datetime64("2020-01-01") + days,
        "x": x,
        "idle": random.normal(size=1500),
        "savings": random.normal(50, 5, 1500) * np.where(days < 900, 1, 100),
        "y": (x + random.normal(size=1500) > 0).astype(int),
    }
    audit = audit_of(columns, target="y", time="day")
    actions = {r.column: r.action for r in audit.recommendations}
    assert (actions["savings"], actions["idle"]) == ("review", "drop")
    assert all(run.value for run in audit.checks)
