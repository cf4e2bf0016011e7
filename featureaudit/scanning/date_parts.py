"""A time that is split over several columns, such as year, month and day.

It is worked out as each partition is loaded, as one more column after the table's own. The scan
lists it as its time, and not among its columns.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

import numpy as np
import polars as pl

from featureaudit.errors import InputError
from featureaudit.reading.naming import name_in
from featureaudit.reading.table import Field, Partition, Table, key
from featureaudit.reading.types import dates, durations
from featureaudit.reading.types.timestamps import month_starts
from featureaudit.scanning import names
from featureaudit.scanning.encoding import Encoder
from featureaudit.scanning.kinds import YEARS
from featureaudit.scanning.outline import DAY, Outline
from featureaudit.scanning.periods import inferred_time

Parts = dict[str, int]  # The position of the column that holds each unit.

RANGES = {
    "year": YEARS, "quarter": (1, 4), "month": (1, 12), "week": (1, 53), "day": (1, 366),
    "hour": (0, 24), "minute": (0, 59), "second": (0, 60), "clock": (0, DAY),
}  # fmt: skip
SECONDS = {"hour": 3600, "minute": 60, "second": 1, "clock": 1}
# The ways to name a day or a longer period, finest first. Without a month, a day is of the year.
CALENDARS = (("month", "day"), ("week",), ("month",), ("day",), ("quarter",))
LEAST_VALID = 0.95  # Of the rows that have every part.
_NUMBERED = dates.MONTHS | {f"q{quarter}": quarter for quarter in range(1, 5)}


def given_parts(table: Table, time: str | None) -> list[int]:
    """The columns of `--time year,month,day`. A column of that very name comes first."""
    known = [field.name for field in table.fields]
    if time is None or time in known or "," not in time:
        return []
    return [table.position(name_in(known)(name), "--time") for name in time.split(",")]


def time_axis(
    table: Table, outlines: Sequence[Outline], positions: np.ndarray, given: str | None
) -> tuple[Outline | None, Table]:
    """The time, if no one column was named; and the table, which can load it."""
    if given:
        parts = _as_given([outlines[place] for place in given_parts(table, given)])
        time = replace(_outline(parts, outlines), role="time")
        if time.present < time.rows / 2:
            raise InputError(
                f"--time {given} makes no date in most rows. Give a year of four digits and then"
                " the month, day, hour and minute, as far as there are any; or a date and its time."
            )
        return time, _with_time(table, parts)
    joined = {_outline(parts, outlines): parts for parts in _nominated(outlines)}
    joined = {time: parts for time, parts in joined.items() if _is_news(time, parts, outlines)}
    places = {o: o.position for o in outlines} | {o: min(p.values()) for o, p in joined.items()}
    chosen = inferred_time(sorted(places, key=lambda outline: places[outline]), positions)
    return chosen, _with_time(table, joined[chosen]) if chosen in joined else table


def _as_given(columns: Sequence[Outline]) -> Parts:
    """By their names if these tell; else by their order."""
    units = [names.calendar_part(column.name)[0] for column in columns]
    if columns[0].field.storage == "datetime":
        is_clock = columns[1].field.duration or not columns[1].ordered
        units = ["date", "clock"] if is_clock else ["date", "hour", "minute", "second"]
    elif "year" not in units or len({*units} - {""}) < len(units):
        units = ["year", "month", "day", "hour", "minute", "second"]
    if len(columns) > len(units) or any(column.field.day_order_guessed for column in columns):
        raise InputError(
            "The columns of --time make no one time: there are too many, or the order of day and"
            " month is open (--date-format)."
        )
    return {unit: column.position for unit, column in zip(units, columns, strict=False)}


def _nominated(outlines: Sequence[Outline]) -> Iterator[Parts]:
    """Columns that are named as parts of one thing's date, and whose values could be such parts."""
    by_subject: dict[tuple[str, ...], Parts] = defaultdict(dict)
    for outline in outlines:
        unit, subject = names.calendar_part(outline.name)
        if unit and outline.role in ("feature", "key") and outline.present:
            values = _numbers(outline.cells.drop_nulls(), unit)
            # A day that never passes 7 is a weekday, and a week that never passes 5 is of a month.
            reaches = np.nanmax(values, initial=0) > {"day": 7, "week": 5}.get(unit, -1)
            if reaches and np.mean(~np.isnan(values)) >= LEAST_VALID:
                by_subject[subject].setdefault(unit, outline.position)
    for parts in by_subject.values():
        for units in CALENDARS if "year" in parts else ():
            if parts.keys() >= set(units) and (
                units != ("day",) or _of_year(outlines[parts["day"]])
            ):
                finer = takewhile(parts.__contains__, SECONDS) if "day" in units else ()
                yield {unit: parts[unit] for unit in ("year", *units, *finer)}
                break


def _of_year(day: Outline) -> bool:
    return day.ordered and day.levels[-1] > 31


def _is_news(time: Outline, parts: Parts, outlines: Sequence[Outline]) -> bool:
    """Whether the parts make real dates, which no column of dates holds already."""
    filled = np.all([~np.isnan(outlines[place].raw) for place in parts.values()], axis=0)
    if np.count_nonzero(~np.isnan(time.raw)) < LEAST_VALID * filled.sum():
        return False
    # Where the parts stop at the month, a date is later than they say by up to a step.
    step = np.median(np.diff(time.levels)) if len(time.levels) > 1 else 0.0
    others = (o for o in outlines if o.kind == "datetime" and not o.field.day_order_guessed)
    return not any(np.mean(np.abs(o.raw - time.raw) <= 1.1 * step + DAY) > 0.9 for o in others)


def _outline(parts: Parts, outlines: Sequence[Outline]) -> Outline:
    """From the sample, which spares a pass over the table."""
    cells = _moments({unit: outlines[place].cells for unit, place in parts.items()})
    raw, rows = Encoder()(cells), outlines[0].rows
    levels, level_rows = np.unique(raw[~np.isnan(raw)], return_counts=True)
    return Outline(
        position=len(outlines),
        field=Field(",".join(outlines[place].name for place in parts.values()), "datetime"),
        kind="datetime",
        role="feature",
        rows=rows,
        missing=round(rows * cells.null_count() / len(cells)),
        distinct=len(levels),
        encoder=Encoder(),
        levels=levels,
        level_rows=level_rows,
        counted_exactly=len(cells) == rows,
        cells=cells,
        raw=raw,
    )


def _numbers(cells: pl.Series, unit: str) -> np.ndarray:
    """NaN for what cannot be such a part."""
    if unit == "date":
        return Encoder()(cells) // DAY * DAY
    if cells.dtype == pl.String and unit == "clock":
        cells = durations.parse(cells.str.replace(r"^([0-9]+:[0-9]+)$", "${1}:00"))
    elif cells.dtype == pl.String:
        named = cells.str.to_lowercase().replace_strict(_NUMBERED, default=None)
        cells = cells.cast(pl.Float64, strict=False).fill_null(named)
    values, (low, high) = cells.cast(pl.Float64).to_numpy(), RANGES[unit]
    whole = (values == np.floor(values)) | (unit in ("second", "clock"))
    return np.where(whole & (values >= low) & (values <= high), values, np.nan)


def _moments(columns: dict[str, pl.Series]) -> pl.Series:
    parts = {unit: _numbers(cells, unit) for unit, cells in columns.items()}
    valid = ~np.isnan(list(parts.values())).any(axis=0)
    parts = {unit: np.where(valid, values, 1) for unit, values in parts.items()}
    seconds = parts.get("date")
    if seconds is None:
        year, month = parts["year"], parts.get("month", 3 * parts.get("quarter", np.ones(1)) - 2)
        seconds = month_starts(year, month) + (parts.get("day", 1) - 1) * DAY
        if "week" in parts and "month" not in parts:  # ISO's first week holds 4 January.
            weekday = (month_starts(year, np.ones(1)) / DAY + 6) % 7
            seconds += (3 - weekday + 7 * (parts["week"] - 1)) * DAY
        elif "day" in parts:
            valid &= seconds < month_starts(year, month + (1 if "month" in parts else 12))
    seconds = seconds + sum(parts[unit] * SECONDS[unit] for unit in parts.keys() & SECONDS)
    micros = pl.Series(np.where(valid, np.round(seconds * 1e6), np.nan), nan_to_null=True)
    return micros.cast(pl.Int64).cast(dates.MOMENT)


def _with_time(table: Table, parts: Parts) -> Table:
    timed = (_Timed(partition, parts, len(table.fields)) for partition in table.partitions)
    return replace(table, partitions=tuple(timed))


@dataclass(frozen=True)
class _Timed:
    partition: Partition
    parts: Parts
    position: int

    @property
    def rows(self) -> int:
        return self.partition.rows

    def load(self, positions: Sequence[int] | None = None) -> pl.DataFrame:
        wanted = range(self.position + 1) if positions is None else positions
        if self.position not in wanted:
            return self.partition.load(positions)
        frame = self.partition.load(sorted({*wanted, *self.parts.values()} - {self.position}))
        time = _moments({unit: frame[key(place)] for unit, place in self.parts.items()})
        return frame.with_columns(time.alias(key(self.position))).select(map(key, wanted))
