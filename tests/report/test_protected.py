"""Protected columns: the groups' figures, and the features that stand in for them."""

import numpy as np
import polars as pl
import pytest

import featureaudit
from featureaudit.checks.redundancy import proxy
from featureaudit.errors import NotRun
from featureaudit.result.storage import dumps
from tests.helpers import scan_of

ROWS = 1200


def people():
    rng = np.random.default_rng(0)
    group = rng.choice(["zqlmany", "zqlsome"], ROWS, p=[0.7, 0.3])
    group[:3] = "zqrare"
    some, x = group == "zqlsome", rng.normal(size=ROWS)
    return {
        "group": group,
        "x": x,
        "height": np.where(some & (np.arange(ROWS) % 2 == 0), np.nan, rng.normal(size=ROWS) + some),
        # x decides the outcome in one group, and tells nothing in the other.
        "y": np.where(some, rng.random(ROWS) < 0.2, x > 0),
    }


def audited(**options):
    dictionary = pl.DataFrame({"column": ["group"], "protected": ["yes"]})
    table = pl.DataFrame(people(), nan_to_null=True)
    return featureaudit.audit(table, dictionary=dictionary, **options).audit


def proxies(columns, protected):
    facts = proxy.run(scan_of(columns), protected)
    return {fact.columns: fact for fact in facts if not isinstance(fact, str)}


def test_each_group_has_its_rows_missingness_rate_and_score():
    audit, table = audited(target="y"), people()
    many, some, others = audit.protected[0].groups
    rows = table["group"] == "zqlsome"
    assert (some.label, some.rows) == ("zqlsome", rows.sum())
    assert some.outcome == pytest.approx(table["y"][rows].mean())
    assert some.missing == pytest.approx(np.isnan(table["height"][rows]).mean() / 2)
    assert many.missing == 0 and many.score.value > 0.95 and some.score.value < 0.65
    assert (others.label, others.rows, others.outcome, others.score) == ("(others)", 3, None, None)
    assert b"zqrare" not in dumps(audit)
    (finding,) = (f for f in audit.findings if f.check == "redundancy/proxy")
    assert finding.message.startswith("height can stand in for the protected column group")


@pytest.mark.parametrize("target", ["y", "x", None])
def test_redaction_hides_the_groups_labels(target):
    audit = audited(target=target, redact=True, depth="quick")
    assert not [run for run in audit.checks if run.status == "failed"]
    assert audit.protected[0].groups[0].label == "level 1" and b"zql" not in dumps(audit)


def test_a_stand_in_is_graded_by_its_correlation_ratio():
    rng = np.random.default_rng(1)
    age, band = rng.uniform(20, 70, 5000), rng.integers(0, 2, 5000)
    columns = {
        "age": age,
        "senior": age > 45,  # Halving a uniform number explains three quarters of its variance.
        "faint": np.where(rng.random(5000) < 0.45, age > 45, band),
        "noise": rng.normal(size=5000),
    }
    found = proxies(columns, ["age"])
    assert {names: fact.severity for names, fact in found.items()} == {
        ("senior", "age"): "medium",
        ("faint", "age"): "low",
    }
    assert found["senior", "age"].size == pytest.approx(0.75**0.5, abs=0.01)
    assert len(proxies({"age": age, "senior": age > 45}, ["age", "senior"])) == 1


def test_one_small_group_that_a_feature_singles_out_is_found():
    rng = np.random.default_rng(2)
    origin = rng.choice(list("pqrst"), 3000, p=[0.3, 0.3, 0.2, 0.17, 0.03])
    area = np.where(origin == "t", "harbour", rng.choice(["hill", "town"], 3000))
    assert proxies({"origin": origin, "area": area}, ["origin"])["area", "origin"].size == 1


def test_chance_among_many_features_and_tiny_groups_is_no_stand_in():
    rng = np.random.default_rng(3)
    noise = {f"x{n}": rng.normal(size=60) for n in range(80)}
    assert proxies({"sex": ["f", "m"] * 30, **noise}, ["sex"]) == {}
    first = np.arange(500) == 0
    assert proxies({"origin": np.where(first, "p", "q"), "flag": first}, ["origin"]) == {}
    with pytest.raises(NotRun):
        proxies(noise, [])
