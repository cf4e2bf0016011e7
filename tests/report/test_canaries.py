"""Personal data as it turns up in real tables reaches no output under default settings."""

import json
from datetime import date, timedelta
from functools import cache

import numpy as np
import polars as pl
import pytest

import featureaudit
from featureaudit.scanning.personal import is_sensitive
from tests.cli.helpers import cli
from tests.helpers import scan_of
from tests.report.test_privacy import found, outputs

ROWS = 3_000
CANARY = r"zq|(?<![\d.])(7382\d{5}|7\d\d-81-\d{4}|DE89 ?3704|555.?01\d\d)"
SYLLABLES = [a + b for a in "bdfgklmnprst" for b in "aeiou"]


def word(number):
    return f"Zq{SYLLABLES[number % 60]}{SYLLABLES[number // 60 % 60]}"


@cache
def people(seed=0, managers=0):
    """The columns' names say nothing, unless their values have no form to go by."""
    rng, rows = np.random.default_rng(seed), np.arange(ROWS)
    late = rows > 2_000
    ids, manager = rng.integers(0, 300, ROWS), rng.integers(0, 30, ROWS) + managers

    def mostly(share, secrets, ordinary):
        return np.where(rng.random(ROWS) < share, secrets, ordinary)

    mails = np.array([f"zq{n}@example.org" for n in rng.integers(0, 3, ROWS) + 3 * late])
    comments = [
        f"Rang about zq{n} and was told that nobody could come before Monday" for n in ids % 4
    ]
    return pl.DataFrame(
        {
            "day": np.datetime64("2023-01-01") + rows // 5,
            "a": [f"{word(n)} {word(n + 100)}" for n in manager],
            "manager": [word(n) for n in rng.integers(0, 30, ROWS)],
            "b": [f"{n + 1} {word(n)} Street" for n in rng.integers(0, 400, ROWS)],
            "c": [f"7{n % 90 + 10}-81-{n * 31:04}" for n in ids],
            "d": [f"ZQ-{n * 173 + 100_000}" for n in rng.integers(0, 498, ROWS)],
            "e": 738_200_000 + rng.integers(0, 498, ROWS) * 173,
            "paid": mostly(0.5, [f"DE89 3704 0044 0532 01{n % 40:02} 00" for n in ids], "cash"),
            "reach": mostly(0.5, [f"+1 202-555-01{n % 40:02}" for n in ids], "not given"),
            "notes": mostly(0.05, mails, rng.choice(["fine", "late"], ROWS)),
            "remarks": mostly(0.1, comments, rng.choice(["ok", "none"], ROWS)),
            "source": np.where(late & (rows % 2 == 0), "zq9@example.org", "web"),
            "region": mostly(
                0.01, [word(n) for n in rows], rng.choice(["North East", "South"], ROWS)
            ),
            "plan": rng.choice(["Premium Plus", "Basic"], ROWS),
            "grade": rng.choice(list("ABCD"), ROWS),
            "churned": rng.random(ROWS) < 0.1 + 0.02 * (manager % 30),
        }
    )


def test_no_output_holds_personal_data_and_ordinary_categories_stay_readable(tmp_path):
    result = featureaudit.audit(people(), target="churned", time="day", reference=people(1, 10))
    texts = outputs(result, tmp_path)
    assert found(CANARY, texts) == {}
    for ordinary in ("North East", "Premium Plus"):
        assert {"audit.html", "audit.json"} <= found(ordinary, texts).keys()
    assert any("source" in f.columns for f in result.audit.findings if f.family == "drift")


def test_nor_does_the_history_or_the_news(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    config = '[audits.t]\nsource = "t.csv"\ntarget = "churned"\ntime = "day"\ndepth = "quick"\n'
    (tmp_path / "featureaudit.toml").write_text(config)
    texts = {}
    for night, table in enumerate((people(), people(1, 10))):
        table.write_csv("t.csv")
        texts[f"night {night}"] = cli("run", "--quiet").output
    stored = list((tmp_path / "audit-history").rglob("*.json"))
    texts |= {str(path): path.read_text("utf-8") for path in stored}
    assert len(stored) == 4 and found(CANARY, texts) == {}


def test_a_later_audit_sees_a_change_in_a_withheld_column():
    def changed(table):
        result = featureaudit.audit(table, depth="quick", previous=before)
        return {
            name
            for f in result.audit.findings
            if f.is_against("previous run")
            for name in f.columns
        }

    before = featureaudit.audit(people(), depth="quick")
    assert changed(people(1)) == set()
    assert changed(people(1, 10)) == {"a"}


def test_a_small_table_gives_away_no_name_or_note(tmp_path):
    table = {
        "who": [word(n) for n in range(15)],
        "note": [f"zq {n % 7}" for n in range(15)],
        "left": [n % 2 == 0 for n in range(15)],
    }
    assert (
        found(CANARY, outputs(featureaudit.audit(pl.DataFrame(table), target="left"), tmp_path))
        == {}
    )


@pytest.mark.parametrize("name", ["dob", "Geburtsdatum", "d1"])
def test_birth_dates_are_withheld(tmp_path, name):
    rng = np.random.default_rng(0)
    born = [date(1950, 1, 2) + timedelta(int(days)) for days in rng.integers(0, 17_000, 40)]
    result = featureaudit.audit(pl.DataFrame({name: born, "x": rng.normal(size=40)}), target="x")
    assert found("|".join(map(str, born)), outputs(result, tmp_path)) == {}
    profile = result.audit.columns[0]
    assert (profile.percentiles, profile.mean, result.dataset.time) == ((), None, None)


def test_a_long_series_of_days_is_no_birth_dates():
    days = np.random.default_rng(0).permutation(np.datetime64("1970-01-05") + np.arange(12_000))
    assert scan_of({"d1": days}).time.show.values


def test_a_column_that_was_withheld_by_mistake_can_be_shown():
    teams = pl.DataFrame({"team": [f"{word(n % 12)} United" for n in range(600)]})

    def levels(**options):
        return json.dumps(featureaudit.audit(teams, depth="quick", **options).to_dict()["columns"])

    assert "United" not in levels() and "United" in levels(show="team")
    assert "United" not in levels(show="team", redact=True)
    with pytest.raises(featureaudit.InputError, match="--show"):
        levels(show="teams")


def test_a_label_that_few_rows_hold_is_not_shown_even_as_a_class():
    classes = ["won"] * 200 + ["lost"] * 195 + ["zq"] * 4
    result = featureaudit.audit(pl.DataFrame({"x": range(399), "y": classes}), target="y")
    assert result.audit.target.classes == ("won", "lost", "(withheld 3)")
    assert "zq" not in json.dumps(result.to_dict())


@pytest.mark.parametrize(
    "label",
    [
        "ann@example.org", "call (020) 7946 0958", "GB82WEST12345698765432", "078-05-1120",
        "710-81-0000", "749-81-3999", "12000 Mill Lane",
        "QQ 12 34 56 C", "4111 1111 1111 1111", "10.0.3.17", "ACC-00123", "12 Mill Lane",
        "Hauptstraße 5", "Calle Mayor 12", "Maria Lopez", "Lopez, José", "Dr Okafor", "1984-03-07",
        "https://example.org/u/7", "3f2504e0-4f89-11d3-9a0c-0305e82c3301",
        "she said that the parcel had been left in the rain again",
    ],
)  # fmt: skip
def test_a_sensitive_label(label):
    assert is_sensitive(label)


@pytest.mark.parametrize(
    "label",
    [
        "North East", "New York", "Premium Plus", "B2", "18-24", "$50,000 - $74,999", "2003-2004",
        "10000-19999", "Bank transfer (automatic)", "36 months", "10+ years", "0.1234567", "90210",
        "Married-civ-spouse", "3 way switch", "Q3 2024", "Type 2 diabetes",
    ],
)  # fmt: skip
def test_an_ordinary_label(label):
    assert not is_sensitive(label)


@pytest.mark.parametrize(
    ("name", "values", "withheld"),
    [
        ("account_type", ["Savings", "Current"], False),
        ("plan_name", ["Gold", "Silver"], False),
        ("contact", ["cellular", "telephone"], False),
        ("open_accounts", range(40), False),
        ("week_number", range(1, 54), False),
        ("account_no", range(4_000, 4_040), True),
        ("created_by", ["jsmith", "mlopez", "akhan", "bchen", "tngata", "pvega"], True),
        ("Surname", ["Smith", "Lopez", "Khan"], True),
    ],
)
def test_what_a_name_withholds(name, values, withheld):
    [column] = scan_of({name: list(values) * 20}).columns
    assert column.show.values is not withheld
