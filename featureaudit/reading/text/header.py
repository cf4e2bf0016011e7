"""Whether a row names the columns below it, or is one more row of data."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from featureaudit.reading.types import dates, durations, numbers
from featureaudit.reading.types.spellings import MISSING

Row = Sequence[str]
PLACEHOLDERS = frozenset({"unknown", "missing", "none", "error", "tbd", "pending"})
# Odds. No one column of words reaches the second, since one odd cell may just be an odd value.
LIKELY, CERTAIN = 10.0, 1_000.0
_RECURRING = 1 / 50  # A name is seldom also a value of its column, as "spam" is beside "ham".
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.[A-Za-z]{2,}")
_NUMBERED = re.compile(r"^\W*\d|\d{3}")


@lru_cache(maxsize=4096)
def shape(cell: str) -> str:
    """One of "", "figure" (a number, a date or a time) and "word"."""
    if cell in MISSING:
        return ""
    timed = ":" in cell and durations.may_be_durations([cell])
    is_figure = timed or numbers.may_be_numbers([cell]) or dates.may_be_dates([cell])
    return "figure" if is_figure else "word"


def figure_columns(body: Sequence[Row]) -> list[int]:
    found = []
    for place in range(max(map(len, body), default=0)):
        shapes = Counter(shape(row[place]) for row in body if place < len(row))
        if shapes["figure"] > 4 * shapes["word"]:
            found.append(place)
    return found


def is_year(cell: str) -> bool:
    return re.fullmatch("(?:19|20)[0-9]{2}", cell) is not None


def header_odds(row: Row, body: Sequence[Row]) -> float:
    """The odds that the row is a header: each cell counts by how unlike its column it is."""
    if any("@" in cell and _EMAIL.search(cell[:200]) for cell in row):
        return 0.0
    others = [other for other in body if other != row]
    figures = [place for place in figure_columns(others[:30]) if place < len(row)]
    copies = len(body) - len(others)
    if copies and len(row) > 1 and (figures or 10 * copies < len(body)):
        # A header may be repeated; but so may a row of words.
        return min(header_odds(row, others), math.inf if figures else LIKELY)
    odds, like_values = 1.0, False
    for place, cell in enumerate(row):
        cells = [other[place] for other in body if place < len(other)]
        below = [other for other in cells if other not in MISSING]
        if place == 0 and not cell and cells and all(cells):
            odds *= 10 * LIKELY  # The corner above the names of rows.
        elif not shape(cell) or not below or (place in figures and cell.lower() in PLACEHOLDERS):
            continue
        elif place in figures and shape(cell) == "word":
            odds *= CERTAIN if below.count(cell) < 2 else _RECURRING
        elif place in figures:
            odds *= 10 * LIKELY if _stands_out(cell, below[:30]) else 1
            like_values = True
        elif cell in below:
            # A form's tick boxes hold nothing but their own name.
            odds *= _RECURRING if len(set(below)) > 1 or below == cells else 1
        else:
            odds *= _surprise(cell, below)
            like_values |= bool(_NUMBERED.search(cell)) and _form(cell) in map(_form, below)
    figures = [place for place in figures if shape(row[place]) == "figure"]
    if figures and _is_axis([row[place] for place in figures]):
        like_values = _is_axis([body[0][place] for place in figures if place < len(body[0])])
        odds *= 1 if like_values else LIKELY
    # Where one name is a number or a code, so are its neighbours: together they count once.
    return odds / (2 * LIKELY) if like_values else odds


@lru_cache(maxsize=4096)
def _form(cell: str) -> str:
    """`Ann Lee` is `Aa Aa`, and `AB-1234` is `A-9`."""
    kinds = (
        "9" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else c for c in cell[:40]
    )
    return re.sub(r"(.)\1+", r"\1", "".join(kinds))


def _surprise(cell: str, below: Sequence[str]) -> float:
    """One over the chance of so new a value: the share of those seen once (Good–Turing)."""
    new = [below]
    if _form(cell) not in (forms := list(map(_form, below))):
        new.append(forms)
    once = min(sum(count == 1 for count in Counter(seen).values()) for seen in new)
    if 2 * len(cell) < min(map(len, below)):
        once = 0
    return (len(below) + 1) / (once + 1)


def _stands_out(cell: str, below: Sequence[str]) -> bool:
    """A date above numbers, or a whole number above nothing but fractions."""
    if dates.may_be_dates([cell]):
        return not any(dates.may_be_dates([other]) for other in below)
    fractions = len(below) > 2 and all(
        re.search("[.,][0-9]{2}", other) or other[:2] == "0." for other in below
    )
    return fractions and cell.isdigit() and cell != "0"


def _is_axis(cells: Sequence[str]) -> bool:
    """Years, dates, wavelengths or 0, 1, 2: figures that name columns."""
    if all(map(is_year, cells)) or (len(cells) > 2 and dates.may_be_dates(cells)):
        return True
    if len(cells) < 2 or not numbers.are_plain(cells):
        return list(cells) == ["0"]
    steps = [after - before for before, after in pairwise(map(float, cells))]
    if set(steps) == {1}:
        return len(cells) > 2 or cells[0] == "0"
    even = len(steps) > 2 and len(set(steps)) == 1
    return (even or len(steps) > 10) and (min(steps) > 0 or max(steps) < 0)
