"""Values that stand for "missing". They are found between the passes, and masked from then on.

A false placeholder would corrupt every later figure, so each rule asks for more than oddness.
"""

from collections.abc import Sequence
from datetime import datetime

import numpy as np

from featureaudit.scanning.outline import DAY, EPOCH, Outline
from featureaudit.scanning.placeholder_numbers import detached_codes
from featureaudit.scanning.placeholder_zeros import impossible_zeros

# "None", "other" and "not applicable" are answers, and "NA" is settled by reading.
_WORDS = frozenset(
    {
        "unknown", "unk", "unkn", "not known", "missing", "missing value", "missing data",
        "undefined", "unspecified", "not specified", "not stated", "not given", "not provided",
        "not recorded", "not reported", "not available", "no data", "no info", "no information",
        "no answer", "not set", "unknown/invalid", "n/a", "n.a.", "#n/a", "null", "nan", "tbd",
        "?", "??", "???", "-", "--", "---", "-1", "-99", "-999", "-9999", "0000-00-00", "xna",
        "desconocido", "desconhecido", "inconnu", "unbekannt", "sconosciuto", "onbekend",
    }
)  # fmt: skip
_LONGEST_WORD = max(map(len, _WORDS)) + 4
# Where the calendars of common systems start or end, and what people type for "never".
_DATES = np.array(
    [
        (datetime.fromisoformat(day) - EPOCH).days
        for day in (
            "1753-01-01", "1800-01-01", "1899-12-30", "1899-12-31", "1900-01-01", "1901-01-01",
            "1904-01-01", "1969-12-31", "1970-01-01", "2038-01-19", "2099-01-01", "2099-12-31",
            "2100-01-01", "2199-12-31", "2262-04-11", "2999-01-01", "2999-12-31", "3000-01-01",
        )
    ]
)  # fmt: skip
_FIRST_DAY, _LAST_DAY = ((datetime(year, 1, 1) - EPOCH).days for year in (1002, 4000))


def find_placeholders(outlines: Sequence[Outline]) -> list[tuple[float, ...]]:
    """The encoded placeholder values of each column."""
    numbers = [o for o in outlines if o.ordered and o.field.storage in ("integer", "float")]
    found = detached_codes(numbers)
    for position in impossible_zeros(numbers, found):
        found[position] = [*found.get(position, ()), 0.0]
    for outline in outlines:
        if outline.field.storage == "datetime":
            found[outline.position] = _dates(outline)
        elif outline.labels:
            found[outline.position] = _words(outline)
    return [_unless_needed(o, found.get(o.position, [])) for o in outlines]


def _unless_needed(outline: Outline, values: list[float]) -> tuple[float, ...]:
    """Beside a single other value, a would-be placeholder is one of two answers."""
    fewest = 1 if outline.field.storage == "datetime" and outline.role == "feature" else 2
    return tuple(sorted(values)) if len(outline.levels) - len(values) >= fewest else ()


def is_placeholder_word(label: str) -> bool:
    return len(label) <= _LONGEST_WORD and (
        label.casefold().replace("_", " ").strip(" ()[]<>") in _WORDS
    )


def _is_short_code(label: str) -> bool:
    """Among airports or tickers, UNK and NAN are real."""
    return len(label) == 3 and label.isalpha() and label.isupper()


def _words(outline: Outline) -> list[float]:
    found = {label: i for i, label in enumerate(outline.labels) if is_placeholder_word(label)}
    if found and {"+", "++"} & set(outline.labels):  # Then a dash is a minus.
        found = {label: i for label, i in found.items() if label.strip("-")}
    if found and sum(map(_is_short_code, outline.labels)) > max(10, len(outline.labels) / 2):
        found = {label: i for label, i in found.items() if not _is_short_code(label)}
    if "-1" in found and {"0", "1", "-2"} & set(outline.labels):  # Then it is a step of a scale.
        del found["-1"]
    return [float(place) for place in found.values()]


def _dates(outline: Outline) -> list[float]:
    days, rows = outline.levels // DAY, outline.level_rows
    absurd = (days < _FIRST_DAY) | (days > _LAST_DAY)
    usual = np.isin(days, _DATES)
    real = ~(absurd | usual)
    if real.all() or absurd.sum() > 5:
        return []
    found = outline.levels[absurd].tolist()
    if real.sum() < 2:
        return found
    others = days[real]
    # A series may honestly start on such a day, but then its next date is a usual step away.
    far = max(366, 3 * np.diff(others).max())
    for place in np.flatnonzero(usual):
        detached = not others[0] - far <= days[place] <= others[-1] + far
        if detached or rows[place] >= 10 * rows[real].max():
            found.append(float(outline.levels[place]))
    return found
