from datetime import timedelta

import msgspec
import numpy as np
import polars as pl
import pytest

from featureaudit.config.settings import Settings
from featureaudit.pipeline import run_audit
from tests.drift.tables import alarms, only


def table(seed, rows=1_500):
    random = np.random.default_rng(seed)
    x = random.normal(size=rows)
    return pl.DataFrame(
        {
            "x": x,
            "twin": x + random.normal(0, 0.5, rows),
            "price": random.lognormal(3, 0.5, rows),
            "city": random.choice(["Oslo", "Lima", "Pune"], rows),
            "code": np.char.add("k", random.zipf(1.5, rows).clip(max=400).astype(str)),
            "member": random.random(rows) < 0.3,
            "stars": random.integers(1, 6, rows),
            "y": x + random.normal(size=rows) > 0,
        }
    )


def audit(current, reference, role="reference", **settings):
    settings = Settings(**{"target": "y", "depth": "quick", **settings})
    result = run_audit(current, settings, references=[(role, reference)])
    assert not [run for run in result.checks if run.status == "failed"]
    return result


def against(*args, **settings):
    return [f for f in audit(*args, **settings).findings if f.check.startswith("drift/reference")]


@pytest.fixture(scope="module", params=["table", "audit"])
def reference(request):
    old = table(1)
    return old if request.param == "table" else run_audit(old, Settings(target="y", depth="quick"))


def test_another_sample_of_the_same_rows_passes(reference):
    assert against(table(2), reference) == []


def test_a_shifted_column(reference):
    found = only(against(table(2).with_columns(pl.col("twin") + 1), reference), "reference-shift")
    assert (found.columns, found.severity) == (("twin",), "medium")
    assert found.chart.side_by_side


def test_a_shifted_flag(reference):
    found = only(against(table(2).with_columns(~pl.col("member")), reference), "reference-shift")
    assert found.columns == ("member",)


def test_a_change_of_unit_is_called_one(reference):
    current = table(2).with_columns(pl.col("price") * 100)
    found = only(against(current, reference, "previous run"), "reference-unit")
    assert "×100" in found.message and "the previous run" in found.message
    assert found.key == "previous run"


def test_a_renamed_category(reference):
    current = table(2).with_columns(pl.col("city").replace("Pune", "Poona"))
    found = only(against(current, reference), "reference-categories")
    assert "“Pune” renamed to “Poona”" in found.message


def test_more_missing_values(reference):
    current = table(2).with_columns(price=pl.when(pl.col("stars") > 2).then("price"))
    assert only(against(current, reference), "reference-missing").columns == ("price",)


def test_lost_new_and_retyped_columns(reference):
    current = table(2).rename({"twin": "fresh"}).with_columns(stars=pl.format("{} stars", "stars"))
    found = {finding.key: finding.columns for finding in against(current, reference)}
    assert found == {
        "reference: lost": ("twin",),
        "reference: new": ("fresh",),
        "reference: type": ("stars",),
    }


def test_a_column_that_has_become_constant_alarms(reference):
    (message,) = alarms(against(table(2).with_columns(price=3.0), reference))
    assert message.startswith("price is distributed differently")


def test_a_flag_that_has_become_text(reference):
    found = only(against(table(2).with_columns(member="code"), reference), "reference-schema")
    assert "holds text here, but flags" in found.message


def test_a_test_table_may_lack_the_target():
    assert against(table(2), table(1).drop("y")) == []
    assert not alarms(against(table(2).drop("y"), table(1), target=None))


def test_a_later_window_does_not_alarm_because_time_and_ids_moved_on():
    def night(number):
        row = pl.int_range(pl.len()) + 1_500 * number
        when = pl.datetime(2025, 1, 30) + row * timedelta(minutes=1)
        return table(number).with_columns(
            id=row, at=when, order_month=when.dt.month(), odometer=row * 7 + row % 3
        )

    result = audit(night(2), night(0), "previous run", time="at", depth="standard")
    assert not [f for f in result.findings if f.check.startswith("drift/reference")]
    assert [e.section for e in result.exhibits if e.key == "against-previous-run"] == ["changes"]


def test_a_model_sees_a_changed_correlation_that_no_column_shows():
    current = table(2).with_columns(-pl.col("twin"))
    found = only(against(current, table(1), depth="standard"), "reference-classifier")
    assert set(found.columns) == {"x", "twin"} and found.severity == "medium"


def test_a_redacted_audit_says_what_it_could_not_compare():
    old = run_audit(table(1), Settings(target="y", depth="quick", redact=True))
    run = next(c for c in audit(table(2), old).checks if c.check == "drift/reference-shift")
    assert "does not hold the values of x" in run.value


def test_redaction_hides_the_labels_of_both_tables():
    current = table(2).with_columns(pl.col("city").replace("Pune", "Poona"))
    result = audit(current, table(1), redact=True)
    assert any(finding.check == "drift/reference-categories" for finding in result.findings)
    text = msgspec.json.encode(result).decode()
    assert not [label for label in ("Pune", "Poona", "Oslo") if label in text]
