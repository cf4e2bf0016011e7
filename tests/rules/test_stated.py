"""The user's rules, the key, `--where`, the export of flagged cells, and setting rows aside."""

import json
import pickle
import re
import shlex
import tomllib
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import featureaudit
from featureaudit.advice import writing
from featureaudit.analyses import repeated_values
from featureaudit.config.settings import Rule
from featureaudit.errors import InputError
from featureaudit.reading import limits
from featureaudit.scanning import row_hashes, sampling
from tests.cli.helpers import cli
from tests.helpers import findings_of

QUICK = ("--depth", "quick")
SMALL = pl.DataFrame(
    {
        "id": ["007", "008", "008", "009", None, "011"],
        "age": [30, 12, None, 130, 40, 50],
        "day": [f"2024-01-0{n}" for n in range(1, 7)],
        "paid": ["Yes", "No", "Yes", "Yes", "No", "Yes"],
        "note": ["a", "=1+1", "c", "@x y", "e", "secret"],
    }
)
ADULT = "age BETWEEN 18 AND 110"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    SMALL.write_csv("data.csv")


def audit(data="data.csv", **options):
    return featureaudit.audit(data, depth="quick", **options)


def rows_of(result, check):
    return result.flagged_rows().filter(pl.col("check").str.starts_with(check))["row"].to_list()


def faulty(rows=3_000):
    """A fault for every check that flags cells."""
    rng, place = np.random.default_rng(0), np.arange(rows)
    start, code = np.datetime64("2020-01-01") + place % 500, rng.integers(0, 150, rows)
    table = pl.DataFrame(
        {
            "id": [f"K-{n:05d}" for n in np.where(place % 300 == 1, place - 1, place)],
            "start": start,
            "end": start + np.where(place % 170 == 2, -3, rng.integers(0, 20, rows)),
            "heat": np.where(place % 90 == 3, -999, rng.normal(20, 3, rows).round(2)),
            "size": np.where(place % 900 == 4, 7e4 + place, rng.normal(50, 5, rows).round(2)),
            "rate": np.where(place % 800 == 5, np.inf, rng.normal(size=rows)),
            "dose": np.where(place % 200 == 6, "<5", rng.integers(5, 90, rows).astype(str)),
            "shop": [f"S{n}" for n in code],
            "town": np.array(["Leeds", "Bristol", "Cardiff"])[(code + (place % 250 == 7)) % 3],
            "way": np.where(place % 100 == 8, "ROAD", rng.choice(["road", "rail"], rows)),
            "y": rng.integers(0, 2, rows),
        }
    )
    again = table[20:80].with_columns(
        id=pl.format("K-9{}", pl.int_range(1000, 1060)),
        y=pl.when(pl.int_range(60) < 30).then("y").otherwise(1 - pl.col("y")),
    )
    return pl.concat([table, again])


def test_a_rule_is_a_check_a_finding_and_a_test_case():
    done = cli("report", "data.csv", *QUICK, "--rule", ADULT, "--rule", "day >= '2024-01-01'",
               "--fail-on", "high", "-o", "a.xml")  # fmt: skip
    assert done.exit_code == 1
    cases = {case.get("name"): case for case in ElementTree.parse("a.xml").iter("testcase")}
    message = cases["quality/rule-age"].find("failure").get("message")
    assert message == f"The rule {ADULT} is broken on 2 of 6 rows."
    assert "leaves it open on 1 row" in cases["quality/rule-age"].find("system-out").text
    assert cases["quality/rule-day"].find("failure") is None


@pytest.mark.parametrize(
    ("sql", "rows"),
    [
        (ADULT, [2, 4]),
        (f"{ADULT} AND age IS NOT NULL", [2, 3, 4]),
        ("paid = 'Yes'", [2, 5]),
        ("paid", [2, 5]),
        ("day IN ('2024-01-01', '2024-01-02') OR age > 45", [5]),
        ("EXTRACT(day FROM day) < 6 AND note <> 'select from table' -- why", [6]),
    ],
)
def test_which_rows_break_a_rule(sql, rows):
    assert rows_of(audit(rules=sql), "quality/rule") == rows


def test_name_severity_and_tolerance():
    rules = (Rule(sql=ADULT, name="Adults only", severity="low", tolerance=0.3),)
    (finding,) = findings_of("quality/rule", SMALL, rules=rules)
    assert (finding.check, finding.severity) == ("quality/rule-adults-only", "low")
    assert not findings_of("quality/rule", SMALL, rules=(Rule(sql=ADULT, tolerance=2 / 6),))


def test_rules_on_one_column_are_told_apart():
    found = findings_of("quality/rule", SMALL, rules=(Rule(sql="age > 18"), Rule(sql="age < 99")))
    assert len({finding.id for finding in found}) == 2


@pytest.mark.parametrize("option", ["--rule", "--where"])
@pytest.mark.parametrize(
    ("sql", "complaint"),
    [
        ("age >", "not a condition"),
        ("age > 1 years", "not a condition"),
        ("", "not a condition"),
        ("agee > 1", "Did you mean 'age'"),
        ("age + 1", "true or false"),
        ("note > 1", "does not suit"),
        ("1 = 1", "must name"),
        ("age > AVG(age)", "own row"),
        ("day > '2024-01-01' AND COUNT(*) OVER (PARTITION BY id) = 1", "own row"),
        # Reading the file that is not there would fail in another way.
        ("age IN (SELECT age FROM read_csv('absent.csv'))", "own row"),
        ("age IN (FROM 'absent.csv')", "own row"),
        ("paid AND EXISTS (/* is distinct */ FROM 'absent.csv')", "not a condition"),
    ],
)
def test_a_bad_condition_is_refused_before_the_scan(option, sql, complaint, monkeypatch):
    monkeypatch.setattr("featureaudit.pipeline.scan_table", None)
    done = cli("report", "data.csv", option, sql)
    assert done.exit_code == 2 and complaint in done.stderr


def test_a_failed_cast_quotes_no_value():
    with pytest.raises(InputError, match="TRY_CAST") as caught:
        audit(rules="CAST(note AS INT) > 0")
    assert "secret" not in str(caught.value)


def test_a_key_that_repeats_or_is_missing():
    result = audit(key="id")
    cells = result.flagged_rows().filter(check="quality/repeated-key")
    assert cells.select("row", "id").rows() == [(2, "008"), (3, "008"), (5, None)]
    assert (
        result.findings.filter(check="quality/repeated-key")["severity"].to_list() == ["high"] * 2
    )
    assert rows_of(audit(key=["id", "day"], time="day"), "quality/repeated-key") == [5]


def test_where_keeps_the_numbers_of_the_source(monkeypatch):
    monkeypatch.setattr(limits, "PARTITION_ROWS", 2)
    result = audit(SMALL, where="age > 35", rules="age < 45")
    assert result.dataset.rows == 3
    assert rows_of(result, "quality/rule") == [4, 6]
    with pytest.raises(InputError, match="None of the 6 rows"):
        audit(where="age > 500")


def test_the_reference_is_cut_alike():
    table = faulty().with_columns(size=pl.col("size") + 100 * (pl.col("way") == "rail"))
    result = audit(
        table.select("size", "way"), reference=table.select("size", "way"), where="way = 'rail'"
    )
    assert not [f for f in result.audit.findings if f.family == "drift"]


def test_the_advised_filter_can_be_pasted():
    (finding,) = findings_of("quality/rule", SMALL, rules=(Rule(sql="age > 18 AND note <> '$e'"),))
    _, where = shlex.split(re.search("--where .*", finding.remedy)[0])
    assert audit(where=where).dataset.rows == 5


def test_redaction_withholds_the_sql_and_refuses_the_rows():
    words = ("report", "data.csv", *QUICK, "--redact", "--rule", "note <> 'secret'")
    done = cli(*words, "--where", "note <> 'hush'", "-o", "a.json", "-o", "a.html", "-o", "a.xml")
    text = done.output + "".join(Path(f"a.{end}").read_text() for end in ("json", "xml"))
    assert "The rule on note is broken on 1 of 6" in text and not re.search("secret|hush", text)
    assert cli(*words, "--flagged-rows", "rows.csv").exit_code == 2
    assert (
        "--rule" in cli("apply", "a.json", "data.csv", "-o", "x.csv", "--set-aside", "y.csv").stderr
    )
    with pytest.raises(InputError, match="redact"):
        audit(redact=True).flagged_rows()


def test_the_counts_equal_the_findings_however_the_table_is_cut(monkeypatch):
    whole = audit(faulty(), target="y", rules="size > 38")
    cells = whole.flagged_rows()
    assert {check.removeprefix("quality/") for check in cells["check"]} == {
        "repeated-key", "out-of-order", "disguised-missing", "outliers", "infinite", "mixed-types",
        "contradictions", "spelling-variants", "duplicate-rows", "conflicting-rows", "rule-size",
    }  # fmt: skip
    for id_, lines in cells["finding"].value_counts().rows():
        (message,) = whole.findings.filter(id=id_)["message"]
        assert re.search(rf"\b{lines} (rows|values|of 3,060)", message), message
    monkeypatch.setattr(limits, "PARTITION_ROWS", 700)
    monkeypatch.setattr(sampling, "MOST_ROWS", 1_500)
    monkeypatch.setattr(row_hashes, "MOST_HASHES", 2_000)
    monkeypatch.setattr(repeated_values, "MOST_HASHES", 1_600)
    parts = audit(faulty(), target="y", rules="size > 38")
    assert parts.dataset.sample_rows < 2_000
    assert_frame_equal(parts.flagged_rows(), cells, check_row_order=False)


def test_text_stays_text(monkeypatch):
    monkeypatch.setattr(writing, "SHEET_ROWS", 3)
    for name in ("rows.csv", "rows.parquet", "rows.xlsx"):
        result = audit(rules="LENGTH(note) = 1", key="id", flagged_rows=name)
    cells = result.flagged_rows()
    assert cells.columns == ["row", "column", "value", "check", "finding", "id"]
    assert_frame_equal(pl.read_parquet("rows.parquet"), cells)
    assert "'=1+1" in pl.read_csv("rows.csv")["value"]
    assert_frame_equal(pl.concat(pl.read_excel("rows.xlsx", sheet_id=0).values()), cells)
    assert b"<f>" not in zipfile.ZipFile("rows.xlsx").read("xl/worksheets/sheet1.xml")


@pytest.mark.parametrize("name", ["rows.csv", "rows.xlsx"])
def test_with_nothing_flagged_there_is_a_header(name):
    audit(SMALL.rename({"day": "row"}), key="row", flagged_rows=name)
    read = (
        pl.read_csv(name)
        if name == "rows.csv"
        else pl.read_excel(name, raise_if_empty=False, drop_empty_cols=False)
    )
    assert (read.height, read.columns[0], read.columns[-1]) == (0, "row", "row_")


def test_the_export_spares_the_input_and_its_failure_the_reports():
    assert cli("report", "data.csv", "--flagged-rows", "data.csv").exit_code == 2
    assert cli("report", "data.csv", "--flagged-rows", "rows.txt").exit_code == 2
    done = cli("report", "data.csv", *QUICK, "-o", "a.md", "--flagged-rows", "data.csv/rows.csv")
    assert done.exit_code == 3 and Path("a.md").exists()


def test_rows_come_only_from_the_table_that_was_audited():
    result = audit(SMALL, rules=ADULT, outputs="a.json")
    assert b"secret" not in pickle.dumps(result)
    with pytest.raises(InputError, match="holds no rows"):
        featureaudit.load("a.json").flagged_rows()
    result = audit(rules=ADULT)
    SMALL.reverse().write_csv("data.csv")
    with pytest.raises(InputError, match="has changed"):
        result.flagged_rows()


def test_apply_sets_rows_aside_and_loses_none(monkeypatch):
    audit(rules=[{"sql": ADULT, "name": "adult"}], key="id", outputs="a.json")
    words = ("apply", "a.json", "data.csv", "-o", "kept.csv")
    assert cli(*words, "--set-aside", "aside.parquet").exit_code == 0
    aside = pl.read_parquet("aside.parquet")
    assert aside.select("row", "broken_rules").rows() == [
        (2, "adult; the key repeats"), (3, "the key repeats"), (4, "adult"),
        (5, "the key is missing"),
    ]  # fmt: skip
    assert_frame_equal(aside[:, :5], pl.read_csv("data.csv", infer_schema=False)[1:5])
    assert pl.read_csv("kept.csv", infer_schema=False)["id"].to_list() == ["007", "011"]
    for refused in ("kept.csv", "data.csv"):
        assert cli(*words, "--set-aside", refused).exit_code == 2
    assert cli(*words).exit_code == 0 and pl.read_csv("kept.csv").height == 6


def test_init_offers_rules_that_a_run_then_enforces():
    faulty().write_csv("data.csv")
    assert cli("init", "data.csv", *QUICK, "--rule", "shop <> ''").exit_code == 0
    config = Path("featureaudit.toml")
    assert tomllib.loads(config.read_text())["audits"]["data"]["rules"] == [{"sql": "shop <> ''"}]
    assert re.search(r'# { sql = ".*end.* >= start" },  # Broken on 18 rows', config.read_text())
    config.write_text(
        config.read_text().replace("# { sql", "{ sql").replace("# flagged", "flagged")
    )
    assert cli("run", "-o", "a.json", "--rule", "y < 2").exit_code == 1
    runs = {run["check"]: run["status"] for run in json.loads(Path("a.json").read_text())["checks"]}
    assert (runs["quality/rule-end-start"], runs["quality/rule-y"]) == ("flagged", "passed")
    (rows,) = Path("rows").iterdir()
    assert pl.read_csv(rows, infer_schema=False).filter(check="quality/rule-end-start").height == 18
    assert cli("run", "--flagged-rows", "audit-history/data/rows.csv").exit_code == 2
