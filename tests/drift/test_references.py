from datetime import timedelta

import msgspec
import numpy as np
import polars as pl
import pytest
from msgspec.structs import replace

from featureaudit.config.settings import Settings
from featureaudit.pipeline import run_audit
from tests.drift.tables import Days, alarms, only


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


def test_long_codes_are_told_apart():
    def coded(seed, shares):
        codes = np.random.default_rng(seed).choice([1000001, 1000002, 1000003], 1_500, p=shares)
        return table(seed).with_columns(plan=codes)

    old = coded(1, [0.8, 0.1, 0.1])
    for reference in (old, stored(old)):
        assert against(coded(2, [0.8, 0.1, 0.1]), reference) == []
        found = only(against(coded(2, [0.1, 0.1, 0.8]), reference), "reference-shift")
        assert found.chart.categories == ("1,000,001", "1,000,002", "1,000,003")


def test_each_changed_column_is_a_finding_of_one_group(reference):
    found = against(table(2).with_columns(pl.col("twin", "price") + 15), reference)
    assert {f.columns for f in found} == {("twin",), ("price",)}
    assert found[0].group == found[1].group != ""


@pytest.mark.parametrize(
    "change",
    [
        pl.col("twin") + 3,
        pl.when(pl.col("stars") > 4).then("price"),
        pl.col("city").replace("Pune", "Poona").replace("Oslo", "Olso"),
        pl.col("price") * 100,
    ],
)
def test_the_classifier_is_low_beside_a_finding_on_its_column(change):
    found = against(table(2).with_columns(change), table(1), depth="standard")
    (classifier,) = [f for f in found if f.check == "drift/reference-classifier"]
    assert classifier.size > 0.2 and classifier.severity == "low"


def test_a_month_that_is_constant_in_each_table_is_no_drift_but_a_stuck_column_is():
    def night(month):
        when = pl.datetime(2025, month, 9) + pl.int_range(pl.len()) * timedelta(seconds=30)
        return table(month).with_columns(at=when, m=when.dt.month(), b=when.dt.strftime("%b"))

    for reference in (night(2), stored(night(2))):
        assert against(night(3), reference, time="at") == []
        stuck = against(night(3).with_columns(stars=3), reference, time="at")
        assert only(stuck, "reference-shift").columns == ("stars",)


def stored(frame):
    return run_audit(frame, Settings(target="y", depth="quick"))


def labelled(seed, **columns):
    random = np.random.default_rng(seed)
    return table(seed).with_columns(**{n: random.choice(v, 1_500) for n, v in columns.items()})


def text_of(result):
    return msgspec.json.encode(result).decode()


MANAGERS = [f"{a} {b}" for a in ("Anna", "Omar", "Wei") for b in (f"Qu{c}ll" for c in "abcdefghij")]


def in_the_clear(frame, name):
    """An audit that holds every label of a column, as older ones do."""
    result, levels = stored(frame), dict(frame[name].value_counts().iter_rows())
    columns = (
        replace(c, levels=levels, digests={}, hidden=False, withheld="") if c.name == name else c
        for c in result.columns
    )
    return replace(result, columns=tuple(columns))


FORMS = {"table": lambda f, name: f, "audit": lambda f, name: stored(f), "older": in_the_clear}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("now", "check"),
    [
        (MANAGERS, None),
        (MANAGERS[:20] + [f"{name}son" for name in MANAGERS[20:]], "reference-categories"),
        (MANAGERS + MANAGERS[:1] * 30, "reference-shift"),
    ],
    ids=["same", "replaced", "shifted"],
)
def test_a_withheld_column_is_compared_and_not_quoted(form, now, check):
    result = audit(labelled(2, manager=now), FORMS[form](labelled(1, manager=MANAGERS), "manager"))
    found = [f.check for f in result.findings if f.check.startswith("drift/")]
    assert found == ([f"drift/{check}"] if check else [])
    assert not [name for name in MANAGERS if name in text_of(result)]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("label", ["Anna Berg", "ann@example.org"])
def test_the_labels_of_a_reference_are_screened_one_by_one(form, label):
    old = labelled(1, via=["web", "shop", "fax", "post", "app"] * 8 + [label])
    old[0, "via"] = "pigeon"
    result = audit(labelled(2, via=["web", "shop", "post", "app"]), FORMS[form](old, "via"))
    (found,) = [f for f in result.findings if f.check == "drift/reference-categories"]
    assert "withheld categor" in found.message
    if "@" not in label or form == "older":  # An address has the reference's column withheld whole.
        assert "“fax”" in found.message
    assert label not in text_of(result) and "pigeon" not in text_of(result)


def test_a_column_that_only_the_reference_withholds_is_not_quoted():
    names = [f"Qu{c}ll Z{c}rn" for c in "abcdefghijklmnopqrstuvwxyz"]
    result = audit(labelled(2, lead=["none", "open", "n/k"]), labelled(1, lead=names))
    assert any(f.check == "drift/reference-categories" for f in result.findings)
    assert not [name for name in names if name in text_of(result)]


def test_a_label_over_time_is_screened_too():
    t = Days()
    via = np.where(t.since("2024-02-20") & (t.noise() > 0.8), "Anna Berg", t.labels(*"abcd"))
    found = t.findings(via=via)
    assert "gains 1 withheld category" in found[0].message and "Anna" not in text_of(found)


@pytest.mark.parametrize("seed", range(2, 6))
def test_the_rare_labels_that_an_audit_omits_raise_no_alarm_and_hide_no_new_one(seed):
    codes = ["a", "b"] * 200 + [f"k{i}" for i in range(400)]
    old = stored(labelled(1, code=codes))
    assert against(labelled(seed, code=codes), old) == []
    found = only(against(labelled(seed, code=codes + ["c"] * 60), old), "reference-categories")
    assert "gains the category “c”" in found.message
