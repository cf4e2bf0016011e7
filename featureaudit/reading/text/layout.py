"""Where the table is on a page or a sheet: its header, and what stands above and below it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import dropwhile, islice, takewhile

from featureaudit.config.settings import ReadRequest
from featureaudit.errors import InputError
from featureaudit.phrasing import counted, listed
from featureaudit.reading.text.header import (
    CERTAIN,
    LIKELY,
    PLACEHOLDERS,
    Row,
    figure_columns,
    header_odds,
    is_year,
    shape,
)
from featureaudit.reading.text.summaries import is_label
from featureaudit.reading.types.spellings import tidy

HEAD_ROWS = 120
# Another table is sought in so many rows after a blank one, and after so many blank ones at once.
GAP_ROWS, MOST_GAPS = 10, 20
_MOST_SUBHEADINGS = 4
_MOST_TITLE_ROWS = 60
_BODY_ROWS = 30
_LONGEST_UNIT = 6
_COLUMNS_JUDGED = 60
_RULE = re.compile(r"[-=+:]+")


@dataclass(frozen=True)
class Layout:
    names: tuple[str, ...]
    unnamed: frozenset[str]
    header: tuple[str, ...]  # As written; empty without one.
    first_row: int
    notes: tuple[str, ...]
    figures: frozenset[int]  # The places of the columns of numbers or dates.


def check_header_row(rows: Sequence[Row], options: ReadRequest, name: str) -> None:
    if options.header_row and not (rows and any(map(tidy, rows[0]))):
        raise InputError(
            f"Row {options.header_row} of {name} (given as --header-row) is blank, or past its end."
        )


def find_layout(rows: Sequence[Row], options: ReadRequest) -> Layout:
    """From the first rows, of which at least one is not blank. They start at `--header-row`."""
    cut = [["" if cell in options.missing else cell for cell in _judged(row)] for row in rows]
    at = 0 if options.header_row else _header_row(cut)
    known = {*map(tidy, options.named), *options.expected}
    if not (options.header_row or options.no_header):
        at = _row_with_names(cut, known, at)
    header = [tidy(cell) for cell in rows[at]]
    above = sum(map(any, cut[:at]))
    notes = [f"Skipped {counted(above, 'row')} above the header."] if above else []
    if options.header_row or options.no_header or not known.isdisjoint(header):
        odds = 0.0 if options.no_header else CERTAIN
    elif options.expected and all(re.fullmatch(r"column_\d+", n) for n in options.expected):
        odds = 0.0
    else:
        odds = header_odds(cut[at], _body(cut, at, HEAD_ROWS))
    # Names are shown in every report, so a redacted one takes no chance with them.
    if odds < (CERTAIN if options.redact else 1):
        width = max(len(header), Counter(map(len, rows[at:])).most_common(1)[0][0])
        names = tuple(f"column_{place}" for place in range(1, width + 1))
        holds = "holds data, not names" if odds < 1 else "may hold data, which --redact withholds"
        notes.append(f"The first row {holds}; the columns are column_1 and so on (--header-row).")
        return Layout(names, frozenset(names), (), at, tuple(notes), _figures(cut[at:]))
    if odds < LIKELY:
        notes.append(
            "The first row is much like the others, and was taken for names (--no-header)."
        )
    first, written = at + 1 + _subheadings(cut, at), tuple(header)
    if first > at + 1:
        notes.append(f"Skipped {counted(first - at - 1, 'row')} of units or captions.")
    if len(header) > 1:
        header[0] = re.sub(r"^# +(?!of )", "", header[0])  # As NumPy writes a header.
    plain = header
    for below in range(at + 1, first):
        if not options.redact or header_odds(cut[below], _body(cut, first - 1)) >= CERTAIN:
            header = _completed(header, upper=header, lower=list(map(tidy, rows[below])))
    above_names = cut[at - 1] if at else []
    if sum(map(bool, above_names)) > 1 and _is_wordy(above_names) and not _is_comment(above_names):
        header = _completed(header, upper=list(map(tidy, rows[at - 1])), lower=header)
    if header != plain:
        notes.append("Completed blank or repeated names from the header's other rows.")
    names, unnamed, renamed = unique_names(header)
    return Layout(names, unnamed, written, first, (*notes, *renamed), _figures(cut[first:]))


def starts_table(rows: Iterable[Row], layout: Layout) -> bool:
    """Whether the rows after a blank one are another table: new names, with rows below them."""
    filled = (row for row in map(_judged, rows) if sum(map(bool, row)) > 1)  # Less any title.
    names = next(filled, [])
    words = [cell for cell in names if cell]
    if len(set(words)) < len(words) or set(words) <= set(layout.header[: len(names)]):
        return False
    if not _is_wordy(names):
        return False
    body = list(filled)
    width = max(
        (at + 1 for row in (names, *body) for at, cell in enumerate(row) if cell), default=0
    )
    # One word among figures may be a remark, unless the width changes with it.
    needed = 1 + (width == len(layout.names[:_COLUMNS_JUDGED]))
    return bool(body) and len(_words_at(names, {*figure_columns(body), *layout.figures})) >= needed


def _figures(rows: Sequence[Row]) -> frozenset[int]:
    """Judged by the rows up to the first gap, less any totals."""
    unbroken = takewhile(any, dropwhile(lambda row: not any(row), rows))
    plain = [row for row in islice(unbroken, _BODY_ROWS) if not any(map(is_label, row[:3]))]
    return frozenset(figure_columns(plain))


def _judged(row: Row) -> list[str]:
    return [tidy(cell) for cell in row[:_COLUMNS_JUDGED]]


def _is_wordy(row: Row) -> bool:
    """Whether it could hold names: it has no figures, other than years."""
    return all(shape(cell) != "figure" or is_year(cell) for cell in row)


def _words_at(row: Row, places: Iterable[int]) -> list[str]:
    cells = (row[place] for place in places if place < len(row))
    return [cell for cell in cells if shape(cell) == "word" and cell.lower() not in PLACEHOLDERS]


def _completed(names: list[str], upper: Row, lower: Row) -> list[str]:
    """`names`, which is one of two rows of a header, with the other telling its columns apart.

    A name in the upper row spans the blanks after it.
    """
    upper, lower = ([*row, *[""] * len(names)][: len(names)] for row in (upper, lower))
    groups, group = [], ""
    for own, cell in zip(upper, lower, strict=True):
        group = own or group
        groups.append(group if own or cell else "")
    spans, uses = Counter(groups), Counter(lower)
    joined = [
        group
        if spans[group] == 1 and group
        else " ".join(dict.fromkeys(filter(None, [group, cell])))
        for group, cell in zip(groups, lower, strict=True)
    ]
    # Under a column's own name stands a caption, such as "Response"; under a group's, a name.
    captions = [
        low for own, low in zip(groups, lower, strict=True) if low and own and spans[own] == 1
    ]
    if names == lower and len(captions) < 2:
        joined = [c if c and uses[c] == 1 else new for c, new in zip(lower, joined, strict=True)]
    return joined if len({*joined} - {""}) > len({*names} - {""}) else names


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


def _row_with_names(rows: Sequence[Row], names: set[str], likeliest: int) -> int:
    """The first row with the most of the names. One alone may be a title, or a value."""
    found = [len(names.intersection(row)) for row in rows]
    if max(found) > max(found[likeliest], 1):
        return found.index(max(found))
    in_upper_row = likeliest and found[likeliest - 1] > found[likeliest]
    return likeliest - bool(in_upper_row and _fullness(rows[likeliest - 1]) > 2)


def _body(rows: Sequence[Row], header: int, most: int = _BODY_ROWS) -> list[Row]:
    return [row for row in rows[header + 1 :] if any(row) and not _is_comment(row)][:most]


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
    upper = _body(rows[:at], best, HEAD_ROWS)
    heads_table = len(upper) > 2 and _words_at(earlier, figure_columns(upper))
    if heads_table and len(upper) > len(_body(rows, at, HEAD_ROWS)):
        return False  # Of two tables, the longer is meant.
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
    if _is_comment(earlier) and _is_comment(row):  # The last that fits, unless it holds units.
        return len(row) == usual_width > 1 and not any(cell.endswith((")", "]")) for cell in row)
    if _is_comment(row) or not _is_wordy(row):
        return False
    figures = figure_columns(body)
    named = [place for place in figures if place < len(row) and shape(row[place])]
    heads_figures = (
        any(shape(row[place]) == "word" for place in named)
        and len(named) >= len(figures) - 1
        and not PLACEHOLDERS & {row[place].lower() for place in named}
    )
    set_apart = not any(rows[at - 1]) or _is_comment(earlier)
    if heads_figures:
        is_table = len(upper) > len(body) or (len(upper) > 2 and figure_columns(upper))
        if rival > max(map(len, body)) == len(row):
            return True  # The earlier row has more names than there are columns.
        return fullness > rival or (set_apart and fullness == rival and not is_table)
    return fullness > rival and len(earlier) < len(row) == usual_width and set_apart


def _subheadings(rows: Sequence[Row], at: int) -> int:
    """How many rows under the names belong to the header, judged by the rows below them all."""
    names = rows[at]
    unnamed = [p for p, name in enumerate(names) if p and (not name or names[p - 1] == name)]
    for count in range(min(_MOST_SUBHEADINGS, len(rows) - at - 1), 0, -1):
        body = _body(rows, at + count)
        if all(
            _is_subheading(row, body) or _is_second_header(row, body, unnamed)
            for row in rows[at + 1 : at + 1 + count]
        ):
            return count
    return 0


def _is_second_header(row: Row, body: Sequence[Row], unnamed: Sequence[int]) -> bool:
    """Whether it names columns that are unnamed so far, or is very unlike the rows below."""
    if not _is_wordy(row):
        return False
    if any(row[place] for place in unnamed if place < len(row)):
        return header_odds(row, body) >= CERTAIN
    return bool(_words_at(row, figure_columns(body))) and header_odds(row, body) >= 100 * CERTAIN


def _is_subheading(row: Row, body: Sequence[Row]) -> bool:
    """A ruled line, or units or captions: words above columns that otherwise hold only figures."""
    if _RULE.fullmatch("".join(row)) and any(len(cell) > 2 for cell in row):
        return True
    if len(body) < 3 or any(shape(cell) == "figure" for cell in row):
        return False
    figures = [place for place in figure_columns(body) if place < len(row)]
    pure = (p for p in figures if not any(_words_at(other, [p]) for other in body))
    words = _words_at(row, pure)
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
