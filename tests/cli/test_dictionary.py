"""Declaring when columns are known: the option, the dictionary, the config and `init`."""

import csv
import shlex
from pathlib import Path

import polars as pl
import pytest

import featureaudit
from featureaudit.result import Declaration
from tests.cli.helpers import clean_table, cli

REPORT = ("report", "data.csv", "--target", "ill", "--depth", "quick", "-o", "a.json")


def declared(*words):
    result = cli(*REPORT, *words)
    assert (result.exit_code, result.stderr) == (0, "")
    return featureaudit.load("a.json").audit


@pytest.mark.parametrize(
    "content",
    [
        b"column,known\nweight,before\n",
        b"\xef\xbb\xbfColumn;Known;Description\r\n weight ; Before ;\r\ntown;;\r\n;;\r\n",
        "known\tcolumn\nBEFORE\tweight\n\theight\n".encode("utf-16"),
        b"column,description,known,protected,keep,\nweight,,before,no,,\nheight\n",
    ],
)
def test_a_dictionary_is_read_as_people_save_it(content):
    Path("d.csv").write_bytes(content)
    audit = declared("--dictionary", "d.csv")
    assert audit.dictionary == (Declaration(column="weight", known="before"),)
    assert audit.verdict.status == "clear"


def test_every_field_is_recorded_from_a_workbook_or_a_frame():
    row = {"column": "town", "description": "=Home", "known": None, "protected": True, "keep": "y"}
    wanted = (Declaration(column="town", description="=Home", protected=True, keep=True),)
    pl.DataFrame([row]).write_excel("d.xlsx")
    assert declared("--dictionary", "d.xlsx").dictionary == wanted
    result = featureaudit.audit("data.csv", depth="quick", dictionary=pl.DataFrame([row]))
    assert result.audit.dictionary == wanted


def test_the_option_overrides_the_dictionary_and_the_command_repeats_both():
    Path("d.csv").write_text("column,known\nweight,before\nheight,after\n")
    audit = declared("--dictionary", "d.csv", "--known", "weight=after")
    assert [entry.known for entry in audit.dictionary] == ["after", "after"]
    assert cli(*shlex.split(audit.provenance.command)[1:], "-o", "b.json").exit_code == 0
    assert featureaudit.load("b.json").audit.dictionary == audit.dictionary
    assert cli("apply", "a.json", "data.csv", "-o", "out.csv").exit_code == 0
    assert pl.read_csv("out.csv").columns == ["town", "ill"]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("column,known\nwieght,before\n", "Did you mean 'weight'?"),
        ("column,known\nweight,later\n", "before, after or empty, not 'later', for 'weight'"),
        ("column,keep\nweight,perhaps\n", "keep must be yes, no or empty"),
        ("column,knwon\nweight,before\n", "Did you mean 'known'?"),
        ("name,known\nweight,before\n", "No heading is 'column'"),
        ("column,known\nweight,before\nweight,after\n", "Two rows describe 'weight'"),
        ("column,known\nweight,before\n,after\n", "names no column"),
        ("", "In the dictionary"),
    ],
)
def test_a_faulty_dictionary_is_refused(content, words):
    Path("d.csv").write_text(content)
    result = cli(*REPORT, "--dictionary", "d.csv")
    assert result.exit_code == 2
    assert words in result.stderr


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--known", "weight=soon"], "'after' or 'before'"),
        (["--known", "wieght=after"], "given as --known"),
        (["--key", "ill"], "can't be the target"),
        (["--dictionary", "none.csv"], "There is no file none.csv"),
    ],
)
def test_a_faulty_option_is_refused(words, said):
    result = cli(*REPORT, *words)
    assert result.exit_code == 2
    assert said in result.stderr


def test_no_output_replaces_the_dictionary():
    Path("d.json").write_text('[{"column": "weight", "known": "before"}]')
    Path("d.csv").write_text("column,known\nweight,before\n")
    Path("featureaudit.toml").write_text('[audits.a]\nsource = "data.csv"\ndictionary = "d.json"')
    declared("--dictionary", "d.csv")
    before = Path("d.json").read_text(), Path("d.csv").read_text()
    assert cli(*REPORT, "--dictionary", "d.json", "-o", "d.json").exit_code == 2
    assert cli("run", "-o", "d.json").exit_code == 2
    assert cli("apply", "a.json", "data.csv", "-o", "d.csv").exit_code == 2
    with pytest.raises(featureaudit.InputError, match="also an input"):
        featureaudit.audit("data.csv", dictionary="d.json", outputs="d.json")
    assert (Path("d.json").read_text(), Path("d.csv").read_text()) == before


def test_init_drafts_the_questions_first_and_the_answers_clear_the_run():
    clean_table().select("town", "height", "ill", "weight").write_csv("data.csv")
    words = ("init", "data.csv", "--target", "ill", "--depth", "quick")
    assert "for weight." in cli(*words, "-o", "conf/a.toml").stdout
    draft = Path("conf/data-dictionary.csv")
    lines = draft.read_text().splitlines()
    assert (lines[:2], len(lines)) == (["column,description,known,protected,keep", "weight,,,,"], 5)

    def status():
        assert cli("run", "conf/a.toml", "-o", "a.json").exit_code == 0
        return featureaudit.load("a.json").status

    assert status() == "confirm"
    answers = draft.read_text().replace("weight,,", "weight,,before")
    draft.write_text(answers)
    assert status() == "clear"
    assert "Kept" in cli(*words, "-o", "conf/b.toml").stdout
    assert draft.read_text() == answers
    # A column that vanishes is a finding of the run, and not a fault of the dictionary.
    clean_table().drop("weight").write_csv("data.csv")
    assert status() == "review"


def test_drafted_names_stay_text_and_are_read_back():
    names = ["=1+1", "@a", "-b", "007", "1-2", "'c", "NA", 'é,"x"', "# of d", "2020", "Total"]
    table = clean_table()
    table.with_columns(
        table["weight"].shuffle(n).alias(name) for n, name in enumerate(names)
    ).write_parquet("t.parquet")
    assert cli("init", "t.parquet", "--target", "ill", "--depth", "quick").exit_code == 0
    with Path("t-dictionary.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    assert {f"'{name}" for name in names[:6]} | set(names[6:]) < {row[0] for row in rows}
    with Path("t-dictionary.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *([row[0], "", "before", "", ""] for row in rows)])
    audit = featureaudit.audit("t.parquet", depth="quick", dictionary="t-dictionary.csv").audit
    assert {entry.column for entry in audit.dictionary} == {*names, *table.columns}
