"""Where the table is on a page or a sheet: its header, and what stands above and below it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from featureaudit.phrasing import counted, listed
from featureaudit.reading import dates, numbers
from featureaudit.reading.spellings import MISSING, tidy

Row = Sequence[str]
HEAD_ROWS = 120
_MOST_TITLE_ROWS = 60
_BODY_ROWS = 30
_LONGEST_UNIT = 6
_COLUMNS_JUDGED = 60
_RULE = re.compile(r"[-=+:]+")
_PLACEHOLDERS = frozenset({"unknown", "missing", "none", "error", "tbd", "pending"})


@dataclass(frozen=True)
class Layout:
    names: tuple[str, ...]
    unnamed: frozenset[str]
    header: tuple[str, ...]  # As written; empty without one.
    first_row: int
    notes: tuple[str, ...]


@lru_cache(maxsize=4096)
def shape(cell: str) -> str:
    """One of "", "figure" (a number or a date) and "word"."""
    if cell in MISSING:
        return ""
    return "figure" if numbers.may_be_numbers([cell]) or dates.may_be_dates([cell]) else "word"


def find_layout(rows: Sequence[Row]) -> Layout:
    """From the first rows, of which at least one is not blank."""
    cut = [[tidy(cell) for cell in row[:_COLUMNS_JUDGED]] for row in rows]
    at = _header_row(cut)
    header = [tidy(cell) for cell in rows[at]]
    above = sum(map(any, cut[:at]))
    notes = [f"Skipped {counted(above, 'row')} above the header."] if above else []
    if _is_data(cut[at], _body(cut, at)):
        width = max(len(header), Counter(map(len, rows[at:])).most_common(1)[0][0])
        names = tuple(f"column_{place}" for place in range(1, width + 1))
        notes.append("The first row holds data, not names; the columns are column_1 and so on.")
        return Layout(names, frozenset(names), (), at, tuple(notes))
    first = at + 1
    while first < min(at + 3, len(cut)) and _is_subheading(cut[first], _body(cut, first)):
        first += 1
    if first > at + 1:
        notes.append(f"Skipped {counted(first - at - 1, 'row')} of units or captions.")
    written = tuple(header)
    if len(header) > 1:
        header[0] = re.sub(r"^# +(?!of )", "", header[0])  # As NumPy writes a header.
    names, unnamed, renamed = unique_names(header)
    return Layout(names, unnamed, written, first, (*notes, *renamed))


def unique_names(header: Sequence[str]) -> tuple[tuple[str, ...], frozenset[str], list[str]]:
    """A name for each column, those that were made up, and a note on any that repeated."""
    taken, used = set(header), Counter[str]()
    names, unnamed, renamed = [], set(), []
    for place, written in enumerate(header, 1):
        name = stem = written or f"column_{place}"
        used[stem] += 1
        if used[stem] > 1 or not written:
            while name in taken:
                name = f"{stem}_{max(used[stem], 2)}"
                used[stem] += name in taken
            taken.add(name)
            if written:
                renamed.append(f"{written!r} to {name!r}")
            else:
                unnamed.add(name)
        names.append(name)
    notes = [f"Renamed columns whose name repeats: {listed(renamed)}."] if renamed else []
    return tuple(names), frozenset(unnamed), notes


def _body(rows: Sequence[Row], header: int) -> list[Row]:
    return [row for row in rows[header + 1 :] if any(row) and not _is_comment(row)][:_BODY_ROWS]


def _figure_columns(body: Sequence[Row]) -> list[int]:
    found = []
    for place in range(max(map(len, body), default=0)):
        shapes = Counter(shape(row[place]) for row in body if place < len(row))
        if shapes["figure"] > 4 * shapes["word"]:
            found.append(place)
    return found


def _fullness(row: Row) -> int:
    """Distinct cells. The first counts even if blank, as it is above the names of rows."""
    return len(set(row[1:]) - {"", row[0]}) + 1 if any(row) else 0


def _header_row(rows: Sequence[Row]) -> int:
    """The first row, unless a later one is plainly more of a header than all above it."""
    filled = [at for at, row in enumerate(rows) if any(row)]
    best = filled[0]
    for at in filled[1:_MOST_TITLE_ROWS]:
        if _outranks(rows, at, best):
            best = at
        elif _fullness(rows[at]) > 2 and not _is_comment(rows[at]) and _fills_table(rows, at):
            break
    return best


def _is_comment(row: Row) -> bool:
    return row[0].startswith(("# ", "##", "//", "```"))


def _fills_table(rows: Sequence[Row], at: int) -> bool:
    return sum(map(bool, rows[at])) >= max((sum(map(bool, row)) for row in rows[at:]), default=0)


def _outranks(rows: Sequence[Row], at: int, best: int) -> bool:
    row, earlier, body = rows[at], rows[best], _body(rows, at)
    if not body:
        return False
    fullness, rival = _fullness(row), _fullness(earlier)
    usual_width = Counter(map(len, body)).most_common(1)[0][0]
    if any(shape(cell) == "figure" for cell in row):
        # Only above names is a repeated word the name of a group.
        rival = sum(map(bool, earlier[1:])) + 1
    # A title fills a corner of the table's width.
    if 2 * rival <= fullness and len(row) <= max(usual_width, len(earlier)):
        return True
    if _is_comment(earlier) and len(earlier) != usual_width and not _is_comment(row):
        return True
    if _is_comment(row) or any(shape(cell) == "figure" and not _is_year(cell) for cell in row):
        return False
    figures = _figure_columns(body)
    named = [place for place in figures if place < len(row) and shape(row[place])]
    heads_figures = (
        any(shape(row[place]) == "word" for place in named)
        and len(named) >= len(figures) - 1
        and not _PLACEHOLDERS & {row[place].lower() for place in named}
    )
    set_apart = not any(rows[at - 1]) or _is_comment(earlier)
    if heads_figures:
        upper = _body(rows[:at], best)
        is_table = len(upper) > len(body) or (len(upper) > 2 and _figure_columns(upper))
        return fullness > rival or (set_apart and fullness == rival and not is_table)
    return fullness > rival and len(earlier) < len(row) == usual_width and set_apart


def _is_year(cell: str) -> bool:
    return re.fullmatch("(?:19|20)[0-9]{2}", cell) is not None


def _is_data(row: Row, body: Sequence[Row]) -> bool:
    """Whether the supposed header looks like every other row."""
    figures = [place for place in _figure_columns(body) if place < len(row)]
    shapes = {shape(row[place]) for place in figures}
    if "word" in shapes or "figure" not in shapes:
        return False
    for place, cell in enumerate(row):
        below = [other[place] for other in body if place < len(other)]
        if not cell and place == 0 and all(below):
            return False
        few_levels = len(below) >= 10 and len(set(below)) <= 3
        if place not in figures and shape(cell) == "word" and few_levels and cell not in below:
            return False
    figures = [place for place in figures if shape(row[place])]
    if any(
        _stands_out(row[place], [o[place] for o in body if place < len(o)]) for place in figures
    ):
        return False
    cells = [row[place] for place in figures]
    return not _is_axis(cells) or _is_axis([body[0][p] for p in figures if p < len(body[0])])


def _stands_out(cell: str, below: Sequence[str]) -> bool:
    """A date above numbers, or a whole number above nothing but fractions."""
    below = [other for other in below if shape(other)]
    if dates.may_be_dates([cell]):
        return not any(dates.may_be_dates([other]) for other in below)
    fractions = len(below) > 2 and all(
        re.search("[.,][0-9]{2}", other) or other[:2] == "0." for other in below
    )
    return fractions and cell.isdigit() and cell != "0"


def _is_axis(cells: Sequence[str]) -> bool:
    """Years, dates, wavelengths or 0, 1, 2: figures that name columns."""
    if all(map(_is_year, cells)) or (len(cells) > 2 and dates.may_be_dates(cells)):
        return True
    if len(cells) < 2 or not numbers.are_plain(cells):
        return list(cells) == ["0"]
    steps = [after - before for before, after in pairwise(map(float, cells))]
    if set(steps) == {1}:
        return len(cells) > 2 or cells[0] == "0"
    even = len(steps) > 2 and len(set(steps)) == 1
    return (even or len(steps) > 10) and (min(steps) > 0 or max(steps) < 0)


def _is_subheading(row: Row, body: Sequence[Row]) -> bool:
    """A ruled line, or units or captions: words above columns that otherwise hold only figures."""
    if _RULE.fullmatch("".join(row)) and any(len(cell) > 2 for cell in row):
        return True
    if len(body) < 3 or any(shape(cell) == "figure" for cell in row):
        return False
    figures = [place for place in _figure_columns(body) if place < len(row)]
    words = [
        row[place]
        for place in figures
        if shape(row[place]) == "word"
        and row[place].lower() not in _PLACEHOLDERS
        and all(shape(other[place]) != "word" for other in body if place < len(other))
    ]
    filled = sum(cell not in ("", "-", "–") for cell in row)  # A dash is for "no unit".
    if len(set(words)) == 1 and len(words) < filled and words[0][0] not in "[(":
        return False  # One word across a row of data, such as "absent".
    bracketed = any(word[0] in "[(" for word in words)
    alone = 0 < len(words) == filled < len(row) and not any(map(str.isdigit, "".join(words)))
    return (
        bracketed
        or (alone and max(map(len, words)) <= _LONGEST_UNIT)
        or (len(words) > 1 and 3 * len(words) >= len(figures))
    )
