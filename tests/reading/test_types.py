from datetime import date, datetime

import polars as pl
import pytest

from featureaudit.errors import InputError
from tests.reading.support import read

INF = float("inf")


@pytest.mark.parametrize(
    ("cells", "storage", "values"),
    [
        (["1", "0", "-3"], "integer", [1, 0, -3]),
        (["1", "2", "2.5"], "float", [1, 2, 2.5]),
        ([" 1", "2 ", "\xa03"], "integer", [1, 2, 3]),
        (["1e3", "inf", "-Infinity", "NaN", ".5"], "float", [1000, INF, -INF, None, 0.5]),
        (["NA", "1", "?", "", "#DIV/0!", "None", "."], "integer", [None, 1] + [None] * 5),
        (["1,234,567", "12"], "integer", [1234567, 12]),
        (["1,234", "1,234.5"], "float", [1234, 1234.5]),
        (["1.234", "1.234,5", "7"], "float", [1234, 1234.5, 7]),
        (["1\xa0234,5", "0,125"], "float", [1234.5, 0.125]),
        (["1'234.5", "12,34,567"], "float", [1234.5, 1234567]),
        (["$1,200.50", "-$3", "($4.25)", "$-5"], "float", [1200.5, -3, -4.25, -5]),
        (["12,5 €", "3 €"], "float", [12.5, 3]),
        (["12.5%", "7 %"], "float", [12.5, 7]),
        (["−7.5", "3-", "１２", "1e-3"], "float", [-7.5, -3, 12, 0.001]),
        (["5 kg", "7.5 kg"], "float", [5, 7.5]),
        ([" $-   ", "$1,280.11", "$ -"], "float", [0, 1280.11, 0]),
        (["- €", "3,5 €"], "float", [0, 3.5]),
        (["1.20M", "850K", "-2.5B", "900"], "float", [1.2e6, 8.5e5, -2.5e9, 900]),
        (["3M", "250k"], "float", [3e6, 2.5e5]),
        (["£1.5m", "£2bn", "£40k", "(£3m)"], "float", [1.5e6, 2e9, 4e4, -3e6]),
        (["1,5 Mio. €", "2 Mrd. €"], "float", [1.5e6, 2e9]),
        (["51.2 p", "48 ep", "7*", "3 (e)", ": c", ":"], "float", [51.2, 48, 7, 3, None, None]),
        (["1.2E3", "1E+05", "2e-3"], "float", [1200, 1e5, 0.002]),
        (["00:12:30", "26:00:01.5", "59:30", "-0:00:30"], "float", [750, 93601.5, 3570, -30]),
        (["1 days 02:03:04", "0 days", "-1 days +23:00:00"], "float", [93784, 0, -3600]),
        (["2 days, 0:00:01", "1.02:03:04", "NaT"], "float", [172801, 93784, None]),
        (["1h 20m", "45m", "2 hours, 5 seconds"], "float", [4800, 2700, 7205]),
        (["PT1H20M", "P1DT0.5S", "P2W"], "float", [4800, 86400.5, 1209600]),
        (["5 min", "2 h"], "float", [300, 7200]),
        (["5 min", "7 min"], "integer", [5, 7]),
        (["#SPILL!", "1"], "integer", [None, 1]),
        (["9223372036854775807", "1"], "integer", [2**63 - 1, 1]),
        (["3.2e+20", "1"], "float", [3.2e20, 1]),
        (["-999", "5"], "integer", [-999, 5]),
        (["Yes", " no", "YES", "NA"], "boolean", [True, False, True, None]),
        (["t", "f"], "boolean", [True, False]),
        (["True", "None", "False"], "boolean", [True, None, False]),
        (["WAHR", "FALSCH"], "boolean", [True, False]),
        (["", "NA", " "], "empty", [None] * 3),
        (["00123", "45", "NA"], "label", ["00123", "45", None]),
        (["NY", "ny ", "N/A", "Ma\u0301laga"], "label", ["NY", "ny", None, "Málaga"]),
        (["red", "NA", "blue", "-"], "label", ["red", None, "blue", None]),
        (["TX", "NY", "CA", "NA"], "label", ["TX", "NY", "CA", None]),
    ],
)
def test_cells_are_typed_from_all_rows(column, cells, storage, values):
    found = column(cells)
    assert (found.storages["x"], found.columns["x"]) == (storage, values)


@pytest.mark.parametrize(
    "cells",
    [
        ["1", "2.50", "B7"],
        ["1", "unknown", "3"],
        ["45", "007"],
        ["1.5", "007"],
        ["007", "2,5"],
        ["1", "9223372036854775808"],
        ["+4915112345678", "+4915112345679"],
        ["$5", "€5"],
        ["1.5", "2,5"],
        ["DE", "NA", "FR"],
        ["EMEA", "APAC", "NA"],
        ["None", "Basic", "Full"],
        ["yes", "no", "None"],
        ["yes", "none"],
        ["+", "-"],
        ["t", "n"],
        ["F", "F"],
        ["1.2.3", "1.10.12"],
        ["10.0.0.1", "10.0.0.2"],
        ["192.168.100.200", "172.116.254.101"],
        ["555 123 456", "601 987 654"],
        ["18.00.00", "19.30.00"],
        ["13:08", "10:29"],
        ["2021-02-28", "2021-02-30"],
        ["2021-02-28", "2021-02-28 25:00"],
        ["13/01/2024", "01/13/2024"],
        ["750-67-8428", "226-31-3081"],
        ["1990-1999", "2000-2009"],
        ["Jan-05", "Mar-31"],
        ["2023-W54", "2023-W01"],
        ["12E3", "120E2"],
        ["1E3", "2E5"],
        ["0.3", "<0.05"],
        ["None", "1", "3+"],
        ["12B", "3B", "7"],
        ["5K", "10K"],
        ["273.1 K", "280.5 K"],
        ["5 d", "3 h"],
        ["5m", "1h"],
        ["P1D", "P2D"],
        ["PT1H", "P1M"],
        ["May", "March"],
    ],
)
def test_look_alikes_keep_every_value(column, cells):
    assert column(cells).columns["x"] == cells


@pytest.mark.parametrize(
    "spelled",
    [
        "2024-01-31 15:04",
        "2024-01-31T15:04:00.000",
        "2024-01-31T15:04:00Z",
        "2024-01-31 16:04:00+01:00",
        "2024-01-31 10:04:00 -0500",
        "2024-01-31 15:04:00+00",
        "2024-01-31 15:04:00 UTC",
        "2024/1/31 15:04",
        "31/01/2024 15:04",
        "1/31/2024 3:04 PM",
        "1/31/24 3:04pm",
        "31.01.2024, 15:04:00",
        "31 Jan 2024 15:04",
        "31-JAN-24 03.04.00 PM",
        "31. Januar 2024 15:04",
        "January 31st, 2024 at 3:04 p.m.",
        "Wed, 31 Jan 2024 15:04:00 GMT",
        "Wed Jan 31 10:04:00 EST 2024",
        "31JAN2024:15:04:00",
        "20240131T150400Z",
        "2024年1月31日 15:04",
    ],
)
def test_date_spellings(column, spelled):
    found = column([spelled, "NULL", "2023-12-01"])
    assert found.columns["x"] == [datetime(2024, 1, 31, 15, 4), None, datetime(2023, 12, 1)]
    assert not found.table.fields[1].day_order_guessed


def test_midnight_and_noon(column):
    found = column(["1/31/2024 12:10 AM", "1/31/2024 12:10 PM"])
    assert [moment.hour for moment in found.columns["x"]] == [0, 12]


def test_the_last_row_settles_the_day_order(column):
    found = column(["01/02/2024", "03/02/2024", "13/02/2024"])
    assert [moment.month for moment in found.columns["x"]] == [2, 2, 2]
    assert not found.table.fields[1].day_order_guessed


def test_a_two_digit_year_may_come_first(column):
    plain, likely = column(["99/01/05", "98/11/17"]), column(["24/01/05", "24/01/31"])
    assert plain.columns["x"] == [datetime(1999, 1, 5), datetime(1998, 11, 17)]
    assert likely.columns["x"] == [datetime(2024, 1, 5), datetime(2024, 1, 31)]
    assert [read.table.fields[1].day_order_guessed for read in (plain, likely)] == [False, True]
    assert column(["24/01/05", "25/01/06"]).columns["x"][0] == datetime(2005, 1, 24)


def test_an_open_day_order_is_flagged_until_the_format_is_given(column):
    cells = ["01/02/2024", "03/02/2024"]
    guessed, told = column(cells), column(cells, date_format="%d/%m/%Y")
    assert guessed.table.fields[1].day_order_guessed
    assert "--date-format" in guessed.notes
    assert not told.table.fields[1].day_order_guessed
    assert told.columns["x"] == [datetime(2024, 2, 1), datetime(2024, 2, 3)]


def test_other_columns_settle_what_one_cannot(saved, any_partitioning):
    found = read(saved("a;b;c;d\n1.234;2,5;01/02/2024;25/02/2024\n5;3,5;01/03/2024;26/02/2024\n"))
    assert found.columns["a"] == [1234, 5]
    assert found.columns["c"] == [datetime(2024, 2, 1), datetime(2024, 3, 1)]


def test_a_mark_before_three_digits(column):
    assert column(["1,234", "5"]).columns["x"] == [1234, 5]
    assert column(["1,234", "5"], ";").columns["x"] == [1.234, 5]
    assert column(["1,234", "5"], decimal=",").columns["x"] == [1.234, 5]
    assert column(["1.234", "5"], decimal=",").columns["x"] == [1234, 5]
    assert "--decimal" in column(["1,234", "5"]).notes


def test_booleans_remember_their_spelling(column):
    assert column(["Y", "N"]).table.fields[1].spellings == ("N", "Y")


def test_notes_count_missing_cells_and_quote_none(column):
    notes = column(["secret", "N/A", "N/A", ""]).notes
    assert "2 cells" in notes
    assert "secret" not in notes


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        (["007", "12"], "numeric", [7, 12]),
        (["yes", "no"], "numeric", [1, 0]),
        (["<0.05", "> 9", "10+", "0.3"], "numeric", [0.05, 9, 10, 0.3]),
        (["5K", "12E3"], "numeric", [5000, 12000]),
        (["45:12", "3:00"], "numeric", [2712, 180]),
        (["00:12:30", "1.2M"], "categorical", ["00:12:30", "1.2M"]),
        (["1950-1955", "1955-1960"], "datetime", [datetime(1950, 1, 1), datetime(1955, 1, 1)]),
        (["1", "0", ""], "boolean", [True, False, None]),
        (["1.50", "2", "NA"], "categorical", ["1.50", "2", None]),
        (["yes", "no"], "categorical", ["yes", "no"]),
        (["north", "NA"], "categorical", ["north", "NA"]),
        (["20240131", "45322", "1706659200"], "datetime", [datetime(2024, 1, 31)] * 3),
        (["1999", "2000"], "datetime", [datetime(1999, 1, 1), datetime(2000, 1, 1)]),
    ],
)
def test_a_kind_that_is_asked_for(column, cells, kind, values):
    assert column(cells, kinds={"x": kind}).columns["x"] == values


@pytest.mark.parametrize(
    ("cells", "kind"),
    [(["1", "one"], "numeric"), (["2024-01-01", "soon"], "datetime"), (["1", "2"], "boolean")],
)
def test_a_kind_that_does_not_fit_names_the_row(column, cells, kind):
    with pytest.raises(InputError, match=f"'x' cannot be read as {kind}: row 2"):
        column(cells, kinds={"x": kind})


@pytest.mark.parametrize(
    ("layout", "cell"),
    [
        ("%Y%m%d", "20240101"),
        ("%m.%Y", "01.2024"),
        ("%y|%j", "24|001"),
        ("%F %Hh", "2024-01-01 00h"),
    ],
)
def test_own_date_formats(column, layout, cell):
    found = column([cell, cell], date_format=layout)
    assert found.columns == {"n": [0, 1], "x": [datetime(2024, 1, 1)] * 2}


@pytest.mark.parametrize("layout", ["%d.%m.%Y", "DD/MM/YYYY", "%Q", "%"])
def test_a_date_format_that_fits_nothing(column, layout):
    with pytest.raises(InputError, match="--date-format"):
        column(["01/02/2024"], date_format=layout)


def test_exclude_and_unknown_names(column):
    assert column(["a"], exclude=("n",)).columns == {"x": ["a"]}
    with pytest.raises(InputError, match=r"no column 'X'.*--exclude.*'x'"):
        column(["a"], exclude=("X",))
    with pytest.raises(InputError, match="--kind"):
        column(["a"], kinds={"z": "text"})
    with pytest.raises(InputError, match="no columns left"):
        column(["a"], exclude=("n", "x"))


@pytest.mark.parametrize("last", ["007", "00", "+4915112345678"])
def test_one_code_at_the_end_of_many_integers(saved, last):
    cells = [*map(str, range(2000)), last]
    assert read(saved("\n".join(["x", *cells]))).columns["x"] == cells


def test_a_zone_never_moves_a_date_off_the_calendar(column):
    found = column(["9999-12-31 23:59:59-05:00", "0001-01-01T00:00:00+01:00"])
    assert found.columns["x"] == [datetime.max, datetime.min]


@pytest.mark.parametrize(
    ("cells", "starts"),
    [
        (["2023-W05", "2020W53", "2021-W01-3"], ["2023-01-30", "2020-12-28", "2021-01-06"]),
        (["2023-01-02/2023-01-08"], ["2023-01-02"]),
        (["2010H2", "2011-S1"], ["2010-07-01", "2011-01-01"]),
        (["Dec-11", "Jan-12"], ["2011-12-01", "2012-01-01"]),
        (["2003-2004", "1999/00", "FY 2012–13"], ["2003-01-01", "1999-01-01", "2012-01-01"]),
        (["2010-11", "2012-13"], ["2010-01-01", "2012-01-01"]),
        (["2010-11", "2010-12"], ["2010-11-01", "2010-12-01"]),
    ],
)
def test_a_period_is_its_first_day(column, cells, starts):
    assert column(cells).columns["x"] == list(map(datetime.fromisoformat, starts))


@pytest.mark.parametrize("options", [{}, {"date_format": "%d/%m/%y"}])
@pytest.mark.parametrize("offsets", [(-82, -60, -28, -95, 0), (-3, 1, 30), (-40, -2, 5)])
def test_two_digit_years_keep_births_past_and_due_dates_ahead(column, offsets, options):
    years = [date.today().year + offset for offset in offsets]
    found = column([f"24/04/{year % 100:02}" for year in years], **options)
    assert [moment.year for moment in found.columns["x"]] == years


def test_a_year_written_in_full_never_moves(column):
    found = column(["24/04/2065", "24/04/65 10:00 +0100", "Fri Apr 24 10:00:00 2065"])
    assert found.columns["x"][0].year == found.columns["x"][2].year == 2065


def test_the_users_own_spellings_of_missing(column):
    found = column(["1", " k.A.", "-999.0", "2"], missing=("k.A.", "-999"))
    assert found.columns["x"] == [1, None, None, 2] and "2 cells" in found.notes
    assert column(["red", "?!"], missing=("?!",)).columns["x"] == ["red", None]
    typed = read(pl.DataFrame({"x": [1, -999], "l": [[1], [2]]}), missing=("-999",))
    assert typed.columns["x"] == [1, None]


def test_billions_are_no_addresses(column):
    assert column(["1.200.100.200", "7.900.000.000"]).columns["x"] == [1200100200, 7900000000]
    assert column(["555 123 456", "55 123 456"]).columns["x"] == [555123456, 55123456]


@pytest.mark.parametrize(
    "spelled",
    [
        "1998 Q2",
        "1998Q2",
        "1998-q2",
        "Q2 1998",
        "1998 Apr",
        "Apr-98",
        "Apr '98",
        "1998M04",
        "1998m4",
    ],
)
def test_a_quarter_or_a_month_is_its_first_day(column, spelled):
    assert column([spelled]).columns["x"] == [datetime(1998, 4, 1)]
