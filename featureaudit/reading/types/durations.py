"""Durations as text, in seconds: `00:12:30`, `1 days 02:03:04`, `1h 20m` or `PT1H20M`."""

import re
from collections.abc import Sequence

import polars as pl

_SECONDS = {"w": 604_800, "d": 86_400, "h": 3_600, "m": 60, "s": 1}
_WORDS = {
    "w": "weeks?|w",
    "d": "days?|d",
    "h": "hours?|hrs?|h",
    "m": "minutes?|mins?|m",
    "s": "seconds?|secs?|s",
}


def _parts(ending: str, units: str = "wdhms") -> str:
    endings = {unit: ending.format(words=_WORDS[unit], letter=unit.upper()) for unit in units}
    return "".join(rf"(?:(?P<{unit}>[0-9]+(?:\.[0-9]+)?){endings[unit]})?" for unit in units)


_FORMS = (
    r"^-?(?:(?:(?P<d>[0-9]+)(?: days?,? \+?|\.))?(?P<h>[0-9]+):)?(?P<m>[0-9]+)"
    r":(?P<s>[0-5][0-9](?:\.[0-9]+)?)$",
    f"^-?{_parts(' ?(?:{words}),? ?')}$",
    f"^-?P{_parts('{letter}', 'wd')}(?:T{_parts('{letter}', 'hms')})?$",
)
# Without one of these, 12:30 could be hours or minutes, and 5m or P1D a code.
CERTAIN = r":.*[:.]|[a-z],? ?[0-9]|[a-z]{3}|T"


def may_be_durations(probe: Sequence[str]) -> bool:
    return all(
        re.search("[0-9]", text[:20]) and any(re.match(form, text) for form in _FORMS)
        for text in probe
    )


def parse(text: pl.Series) -> pl.Series:
    """Null where the text is no duration. Of two parts, as in 12:30, the last is seconds."""
    distinct = text.drop_nulls().unique()
    seconds = distinct.cast(pl.Float64, strict=False).clear(len(distinct))
    for form in _FORMS:
        if seconds.has_nulls():
            seconds = seconds.fill_null(_by_form(distinct, form))
    return text.replace_strict(distinct, seconds, default=None, return_dtype=pl.Float64)


def _by_form(text: pl.Series, form: str) -> pl.Series:
    parts = text.str.extract_groups(form).struct.unnest()
    each = [pl.col(unit).cast(pl.Float64) * _SECONDS[unit] for unit in parts.columns]
    total = pl.when(pl.any_horizontal(pl.all().is_not_null())).then(pl.sum_horizontal(each))
    seconds, days = parts.select(total=total, days=pl.col("d").cast(pl.Float64) * _SECONDS["d"])
    # In "-1 days +23:00:00", as Python and pandas write it, only the days are negative.
    negative = days.zip_with(text.str.contains("day.*:"), seconds)
    return (seconds - 2 * negative).zip_with(text.str.starts_with("-"), seconds)
