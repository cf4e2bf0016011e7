import shutil
import sys
from datetime import date, datetime
from pathlib import Path

import pandas as pd
import polars as pl
import pyreadstat
import pytest

import featureaudit
from featureaudit.advice.apply import apply_audit
from featureaudit.errors import InputError
from tests.reading.support import read

SAS = Path(__file__).parents[1] / "fixtures" / "sas"  # Written with the ReadStat library.
LABELS = {"answer": {1: "Gladly", 2: "Never"}, "age": {90: "90 or more"}}
DAYS = [datetime(2024, 1, 31), *(datetime(2024, 2, day) for day in (1, 2, 3))]


@pytest.fixture(params=["sav", "zsav", "dta", "old dta"])
def survey(request, tmp_path):
    path, is_stata = tmp_path / "survey", "dta" in request.param
    frame = pd.DataFrame(
        {
            "answer": [1, 2, "a" if is_stata else 9, None],
            "age": [31, 90, 45, "b" if is_stata else -8],
            "day": [day.date() for day in DAYS],
        }
    )
    how = {"variable_value_labels": LABELS, "column_labels": {"answer": "Would you come again?"}}
    if is_stata:
        how |= {"version": 10 if "old" in request.param else 15}
        pyreadstat.write_dta(
            frame, path, missing_user_values={"answer": ["a"], "age": ["b"]}, **how
        )
    else:
        ranges = {"answer": [9], "age": [{"lo": -9, "hi": -1}]}
        pyreadstat.write_sav(
            frame, path, missing_ranges=ranges, compress="z" in request.param, **how
        )
    return path


def test_labels_and_missing_codes(survey, any_partitioning):
    found = read(survey)
    expected = {"answer": ["Gladly", "Never", None, None], "age": [31, 90, 45, None], "day": DAYS}
    assert found.columns == expected
    assert "Read 'answer' by their value labels" in found.notes
    assert "2 cells with a code that the file declares as missing" in found.notes
    assert read(survey, kinds={"answer": "numeric"}).columns["answer"] == [1, 2, None, None]


def test_a_truncated_file_is_refused(survey):
    content = survey.read_bytes()
    for length in (len(content) // 2, len(content) - 230):
        survey.write_bytes(content[:length])
        with pytest.raises(InputError, match="truncated"):
            read(survey)


def test_sas_with_and_without_its_catalog(tmp_path, any_partitioning):
    found = read(SAS / "survey.sas7bdat")
    assert found.columns == {"answer": ["Gladly", "Never", None, None], "day": DAYS}
    assert "1 cell with a code" in found.notes
    shutil.copy(SAS / "survey.sas7bdat", tmp_path)
    assert read(tmp_path).columns["answer"] == [1, 2, None, None]


def test_a_sas_transport_file(tmp_path, any_partitioning):
    path = tmp_path / "t.xpt"
    frame = pd.DataFrame({"n": [1.5, None], "town": ["Oslo", ""], "day": date(2024, 1, 31)})
    pyreadstat.write_xport(frame, path)
    assert read(path).columns == {"n": [1.5, None], "town": ["Oslo", None], "day": DAYS[:1] * 2}
    path.write_bytes(path.read_bytes()[:-70])
    with pytest.raises(InputError, match="truncated"):
        read(path)


def test_which_columns_are_answers(tmp_path):
    columns = {
        "stray": [1, 2] * 49 + [1, 7],
        "mostly_zero": [0] * 97 + [3, 5, 8],
        "scale": [1, 2, 3, 4, 5] * 20,
        "twice": [1, 2] * 50,
    }
    labels = {
        "stray": {1: "Female", 2: "Male"},
        "mostly_zero": {0: "No visits"},
        "scale": {1: "Low", 3: "Middling", 5: "High"},
        "twice": {1: "Other", 2: "Other"},
    }
    pyreadstat.write_sav(pd.DataFrame(columns), tmp_path / "t.sav", variable_value_labels=labels)
    assert read(tmp_path / "t.sav").columns == columns | {
        "stray": ["Female", "Male"] * 49 + ["Female", "7"],
        "twice": ["Other (1)", "Other (2)"] * 50,
    }


def test_variable_labels_describe_the_columns_and_codes_can_be_applied(tmp_path):
    path = tmp_path / "t.sav"
    frame = pd.DataFrame({"answer": [1, 2, 2] * 20, "age": [n * 7 % 23 + 0.5 for n in range(60)]})
    pyreadstat.write_sav(frame, path, column_labels=["Again?", "Age"], variable_value_labels=LABELS)
    own = pl.DataFrame({"column": ["age"], "description": ["In years"]})
    result = featureaudit.audit(path, depth="quick", dictionary=own, kinds={"answer": "numeric"})
    described = {row.column: row.description for row in result.audit.dictionary}
    assert described == {"age": "In years", "answer": "Again?"}
    apply_audit(result.audit, path, tmp_path / "clean.parquet")
    assert pl.read_parquet(tmp_path / "clean.parquet")["answer"].head(2).to_list() == [1, 2]


def test_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(InputError, match=r"featureaudit\[stats\]"):
        read(SAS / "survey.sas7bdat")
