import numpy as np
import polars as pl
import pytest

import featureaudit
from featureaudit.advice.apply import apply_audit
from featureaudit.errors import InputError
from featureaudit.scanning import sampling
from tests.helpers import scan_of

DRAW = np.random.default_rng(0)
TIMES = pl.Series(np.datetime64("2020-12-20T00", "us") + np.arange(600) * np.timedelta64(29, "h"))
T = TIMES.dt
YMD = {"year": T.year(), "month": T.month(), "day": T.day()}


def seconds(times):
    return times.dt.epoch("s").to_list()


def axis(columns, **settings):
    scan = scan_of(columns, **settings)
    assert [column.name for column in scan.columns] == list(columns)
    return scan.time and scan.time.values[np.argsort(scan.positions)].tolist()


@pytest.mark.parametrize(
    ("columns", "unit"),
    [
        (YMD, "1d"),
        (YMD | {"hour": T.hour()}, "1h"),
        ({"Tag": T.day(), "Monat": T.strftime("%m"), "Jahr": T.year()}, "1d"),
        ({"in_year": T.year(), "in_month": T.strftime("%B"), "in_day_of_month": T.day()}, "1d"),
        ({"MoSold": T.month(), "YearBuilt": T.year() - 30, "YrSold": T.year()}, "1mo"),
        ({"year": T.year(), "month": T.month(), "day_of_week": T.weekday()}, "1mo"),
        ({"year": T.year(), "quarter": "Q" + T.quarter().cast(pl.String)}, "1q"),
        ({"year": T.iso_year(), "week": T.week()}, "1w"),
        ({"year": T.year(), "day_of_year": T.ordinal_day()}, "1d"),
    ],
)
def test_parts_that_are_inferred(columns, unit):
    assert axis(columns) == seconds(T.truncate(unit))


@pytest.mark.parametrize(
    "columns",
    [
        {"year": T.year()},
        {"year": T.year(), "month": DRAW.integers(1, 60, 600)},
        {"year": T.year() - 2015, "month": T.month()},
        {"year": T.year(), "month": T.month(), "day": DRAW.integers(1, 35, 600)},
        {"year_built": T.year(), "month_sold": T.month()},
        {f"birth_{unit}": values for unit, values in YMD.items()},
    ],
)
def test_columns_that_make_no_time(columns):
    assert axis(columns) is None


def test_a_column_of_the_same_dates_is_preferred():
    assert scan_of(YMD | {"date": TIMES}).time.name == "date"
    later = TIMES + pl.Series(DRAW.integers(5, 200, 600).astype("m8[D]").astype("m8[us]"))
    assert scan_of(YMD | {"closed": later}).time.name == "year,month,day"


def test_parts_that_are_given():
    days = seconds(T.truncate("1d"))
    assert axis(YMD, time="day, month, year") == days
    assert axis(dict(zip("abc", YMD.values(), strict=True)), time="a,b,c") == days
    for clock in (T.strftime("%H:%M"), T.strftime("%H:%M:%S"), T.time(), T.hour()):
        assert axis({"d": T.date(), "t": clock}, time="d,t") == seconds(TIMES)
    assert scan_of({"a,b": TIMES}, time="a,b").time.role == "time"


def test_a_day_that_no_month_has_is_no_time():
    columns = {"year": [2023] * 3, "month": [2] * 3, "day": [27, 28, 29]}
    assert np.isnan(axis(columns, time="year,month,day")).tolist() == [False, False, True]


@pytest.mark.parametrize(("time", "message"), [("year,mnth", "'month'"), ("month,day", "no date")])
def test_parts_that_are_refused(time, message):
    with pytest.raises(InputError, match=message):
        scan_of(YMD, time=time)


def test_every_row_is_counted_though_the_sample_is_a_part(monkeypatch):
    monkeypatch.setattr(sampling, "MOST_ROWS", 200)
    scan = scan_of(YMD)
    assert not scan.complete and scan.time.counts.by_period[:, :-1].sum() == 600
    assert scan.table.count([scan.time], np.sum) == sum(seconds(T.truncate("1d")))


@pytest.mark.parametrize("time", [None, "year,month,day"])
def test_drift_is_dated_and_the_parts_stay_features(tmp_path, time):
    draw = np.random.default_rng(2)
    load = draw.normal(size=600) + 3 * (np.arange(600) >= 400)
    frame = pl.DataFrame(YMD | {"load": load, "y": draw.integers(0, 2, 600)})
    frame = frame.filter(~pl.int_range(600).is_between(100, 200))
    outputs = [tmp_path / f"audit.{suffix}" for suffix in ("html", "md")]
    audit = featureaudit.audit(frame, target="y", time=time, depth="quick", outputs=outputs).audit
    assert not [run for run in audit.checks if run.status == "failed"]
    assert {(f.check, f.columns, f.at[:7]) for f in audit.findings if f.at} == {
        ("drift/shift", ("load",), "2022-04"),
        ("drift/row-count", ("year,month,day",), "2021-04"),
    }
    assert {column.role for column in audit.columns[:3]} == {"feature"}
    assert audit.dataset.time_inferred == (time is None)
    assert "499 rows" in apply_audit(audit, frame, tmp_path / "clean.csv")[-1]


def test_a_name_nominates_a_numeric_time_and_the_values_confirm_it():
    assert scan_of({"created": DRAW.permutation(seconds(TIMES))}).time.name == "created"
    assert scan_of({"time_ms": DRAW.normal(45_000, 3_000, 600).round()}).time is None
    office_hours = [f"{9 + n % 7}:{n % 60:02}:00" for n in range(600)]
    assert scan_of({"time": office_hours}).time is None
