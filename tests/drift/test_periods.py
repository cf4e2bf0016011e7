import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.helpers import scan_of

DATES = np.datetime64("2022-03-10") + np.arange(900)
SECONDS = DATES.astype("M8[s]").astype(np.int64)
DIGITS = np.char.replace(DATES.astype(str), "-", "").astype(int)


def periods_of(times):
    return scan_of({"t": times}, time="t").periods


@pytest.mark.parametrize(
    "times", [DATES, SECONDS, SECONDS * 10**3, SECONDS * 10**6, SECONDS * 10**9, DIGITS]
)
def test_every_way_to_write_the_dates_gives_the_same_months(times):
    scan = scan_of({"t": times}, time="t")
    assert scan.periods.names[:2] == ["2022-03", "2022-04"]
    assert scan.time.counts.by_period.sum(axis=0)[:3].tolist() == [22, 30, 31]


@pytest.mark.parametrize(
    ("times", "unit", "first"),
    [
        (np.arange(2005, 2020), "year", "2005"),
        (np.arange(1871, 1971), "5 years", "1870"),
        (np.arange(202101, 202113), "month", "2021-01"),
        (2020 + np.arange(24) / 12, "month", "2020-01"),
        (DATES[:120], "week", "2022-03-07"),
        (
            np.datetime64("2024-05-01T06:00", "ms") + np.arange(1_200) * 60_000,
            "hour",
            "2024-05-01 06:00",
        ),
        (np.arange(30, 500), "step of 20", "20"),
    ],
)
def test_the_period_suits_the_span(times, unit, first):
    periods = periods_of(times)
    assert (periods.unit.name, periods.names[0]) == (unit, first)


def test_a_stray_date_does_not_stretch_the_span():
    assert periods_of(np.append(DATES, np.datetime64("1907-06-04"))).names[0] == "2022-03"


@pytest.mark.parametrize(
    ("columns", "chosen"),
    [
        (
            {
                "date_of_birth": DATES,
                "seen": np.random.default_rng(0).permutation(DATES),
                "ordered": DATES,
            },
            "ordered",
        ),
        ({"timestamp": SECONDS}, "timestamp"),
        ({"population": SECONDS, "birth_date": DATES}, None),
    ],
)
def test_the_inferred_time(columns, chosen):
    time = scan_of(columns).time
    assert (time and time.name) == chosen


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.lists(st.floats(-1e19, 1e19) | st.integers(1900, 2030) | st.none(), min_size=1, max_size=30)
)
def test_every_row_falls_in_one_period_in_order(times):
    scan = scan_of({"t": pl.Series([5.0, *times], dtype=pl.Float64, strict=False)}, time="t")
    periods, values = scan.periods, np.sort(scan.time.values)
    assert periods.size <= 65
    assert (np.diff(periods(values)) >= 0).all()
    assert scan.time.counts.by_period.sum() == len(values)


def test_a_spreadsheets_serial_numbers_are_dates_if_so_named():
    serials = np.arange(45_292, 45_992)
    assert scan_of({"date": serials}, time="date").periods.names[0] == "2024-01"
    assert not periods_of(serials).clock.calendar
