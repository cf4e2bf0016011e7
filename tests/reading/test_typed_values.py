"""A typed value is never read again as text, and no digit is lost."""

import os
from datetime import datetime
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from featureaudit.config.settings import ReadOptions
from featureaudit.reading import open_table
from tests.reading.support import read
from tests.reading.test_sources import workbook

DECIMALS = [Decimal("12.500"), Decimal("250"), Decimal("1.250")]


@pytest.mark.parametrize("decimal", [None, ","])
def test_decimal_objects(any_partitioning, decimal):
    assert read(pd.DataFrame({"x": DECIMALS}), decimal=decimal).columns["x"] == [12.5, 250, 1.25]


def test_typed_numbers_beside_text(saved, any_partitioning):
    columns = {
        "x": [1.234, "2,5", "n/a", 7],
        "y": [1.234, "n/a", None, 2.5],
        "z": [1.5, "a", 2, 3.0],
    }
    expected = {
        "x": [1.234, 2.5, None, 7],
        "y": [1.234, None, None, 2.5],
        "z": ["1.5", "a", "2", "3"],
    }
    frame = pd.DataFrame(columns)
    sheet = workbook(Data=[list(columns), *zip(*columns.values(), strict=True)])
    for data in (frame, saved(frame.to_json(orient="records"), "t.json"), saved(sheet, "t.xlsx")):
        assert read(data, decimal=",").columns == read(data).columns == expected


def test_a_decimal_comma_applies_only_to_the_text_of_a_sheet(saved):
    rows = [["typed", "text", "huge"], [1.234, "1.234", 1e300], [12.125, "12.125", 5]]
    assert read(saved(workbook(Data=rows), "t.xlsx"), decimal=",").columns == {
        "typed": [1.234, 12.125],
        "text": [1234, 12125],
        "huge": [1e300, 5],
    }


@pytest.mark.parametrize(
    "cells",
    [
        ["1152921504606846977.0", "1152921504606846978.0", "5.0"],
        ["1152921504606846977", "2.5"],
        ["12345678901234567.01", "12345678901234567.02"],
        ["3.10", "3.1", "3.9"],
        ["3.8", "3.9", "3.10", "3.11"],
    ],
)
def test_text_that_floats_would_change_stays_as_written(column, cells):
    assert column(cells).columns["x"] == cells
    assert column(cells, kinds={"x": "numeric"}).columns["x"] == list(map(float, cells))


def test_a_version_far_down_the_file(saved):
    cells = ["3.1", "3.9"] * 500 + ["3.10"]
    assert read(saved("\n".join(["x", *cells, "NA"]))).columns["x"] == [*cells, None]


@pytest.mark.parametrize(
    "cells",
    [
        ["3.10", "3.20", "3.15"],
        ["2.5", "2.50", "3.10", "3.1"],
        ["0.33333333333333333333", "0.3333333333333333", "0.66666666666666666667"],
        ["1.000000000000000056e-01", "6.02e23"],
        ["100000000000000000000.0", "1.5"],
    ],
)
def test_amounts_stay_numbers(column, cells):
    assert column(cells).columns["x"] == list(map(float, cells))


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1152921504606846977.0", "1152921504606846978.0"], [2**60 + 1, 2**60 + 2]),
        (["12345678901234567890.25", "12345678901234567890.75"], None),
        (["0.100000000000000000001", "0.100000000000000000002"], None),
    ],
)
def test_wide_decimals_do_not_merge(cells, values):
    decimals = {"x": list(map(Decimal, cells))}
    for frame in (pl.DataFrame(decimals), pd.DataFrame(decimals)):
        assert read(frame).columns["x"] == (values or cells)


def test_nanoseconds(saved, any_partitioning):
    stamps = [1_700_000_000_000_000_000, 1_700_000_000_000_000_001, 1_700_000_000_123_456_700]
    frame = pd.DataFrame({"x": pd.to_datetime(stamps)})
    for data, kinds in [
        (frame, {}),
        (pl.from_pandas(frame), {}),
        (saved(frame.to_csv(index=False)), {}),
        (pl.DataFrame({"x": stamps}), {"x": "datetime"}),
    ]:
        with open_table(data, ReadOptions(kinds=kinds)) as table:
            values = pl.concat(part.load() for part in table.partitions).to_series()
        assert values.to_physical().to_list() == stamps


@pytest.mark.parametrize("freq", ["Y", "Y-JUN", "Q", "Q-MAR", "M", "W", "W-WED", "D", "h", "min"])
def test_periods_in_parquet_start_as_pandas_says(tmp_path, freq):
    periods = pd.PeriodIndex(["1965-03-04 05:06", "2024-11-30 23:59"], freq=freq)
    pd.DataFrame({"x": periods}).to_parquet(tmp_path / "t.parquet")
    assert read(tmp_path / "t.parquet").columns["x"] == list(periods.start_time)


def test_an_unnamed_index_is_kept_if_it_holds_times(tmp_path):
    days = pd.to_datetime(["2024-01-01", "2024-03-01"])
    for index, kept in [(days, list(days)), (days.to_period("M"), list(days)), ([5, 3], None)]:
        frame = pd.DataFrame({"x": [1, 2]}, index=index)
        frame.to_parquet(tmp_path / "t.parquet")
        for data in (frame, tmp_path / "t.parquet"):
            assert read(data).columns.get("index") == kept


def test_the_years_of_int96(tmp_path, any_partitioning):
    moments = [datetime(1, 1, 1), datetime(9999, 12, 31, 23, 59, 59), datetime(2024, 1, 31), None]
    table = pa.table({"x": pa.array(moments, pa.timestamp("us")), "n": [1, 2, 3, 4]})
    path = tmp_path / "spark.parquet"
    pq.write_table(table, path, use_deprecated_int96_timestamps=True, store_schema=False)
    assert read(path).columns["x"] == moments


def test_postgres_numerics_and_points():
    url = os.environ.get("FEATUREAUDIT_TEST_POSTGRES")
    if not url:
        pytest.skip("no PostgreSQL: run the tests through .ci/postgres")
    query = """SELECT * FROM (VALUES (12.500, point(1, 2), 'NaN'::numeric), (250, point(3, 450), 1),
        (1.250, NULL, 1 / 3.0)) AS t (n, p, q)"""
    assert read(url, query=query).columns == {
        "n": [12.5, 250, 1.25],
        "p": ["(1,2)", "(3,450)", None],
        "q": [None, 1, 1 / 3],
    }
