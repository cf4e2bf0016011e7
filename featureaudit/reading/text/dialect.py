"""The separator and the header of a delimited file, from its first rows."""

import codecs
import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

from featureaudit.config.settings import ReadRequest
from featureaudit.errors import InputError
from featureaudit.reading import limits
from featureaudit.reading.text import records
from featureaudit.reading.text.header import shape
from featureaudit.reading.text.layout import (
    HEAD_ROWS,
    Layout,
    check_header_row,
    find_layout,
    unique_names,
)
from featureaudit.reading.text.streams import Stream
from featureaudit.reading.types.spellings import tidy

# In a tie the earlier wins: commas turn up inside cells far more often than tabs do.
SEPARATORS = {b"\t": "tab", b";": "semicolon", b"|": "pipe", b",": "comma", b"\x01": "control-A"}
_SPOKEN = {name: mark for mark, name in SEPARATORS.items()} | {"\\t": b"\t", "space": b" "}
NO_SEPARATOR = b"\x1f"  # For a single column, whose cells may then hold commas.
_HEAD_BYTES = 1 << 19
_LEAST_ROWS = 6
_COMMENT_MARKS = ("#", "##", "%", "//")


@dataclass(frozen=True)
class Dialect:
    separator: bytes
    layout: Layout
    start: int  # The offset of the first row of data.
    line: int  # Its line, counted from 1.
    header_given: bool

    @property
    def note(self) -> str:
        spoken = {**SEPARATORS, b" ": "space"}.get(self.separator, repr(self.separator.decode()))
        return "a single column" if self.separator == NO_SEPARATOR else f"{spoken}-separated text"


def find_dialect(stream: Stream, options: ReadRequest) -> Dialect | None:
    """None for a file with nothing in it."""
    skipped = (options.header_row or 1) - 1
    head, complete = _head(stream, skipped)
    start = len(codecs.BOM_UTF8) * head.startswith(codecs.BOM_UTF8)
    hint = re.match(rb'"?sep=([\t -~])"?[,;\t]*\r?\n', head[start:], re.IGNORECASE)
    start += hint.end() if hint else 0
    if skipped:
        line_ends = records.offsets(head, ord("\n"))
        start = int(line_ends[skipped - 1]) + 1 if skipped <= len(line_ends) else len(head)
    text, asked = head[start:], options.separator
    first_line = text.partition(b"\n")[0]
    limits.check_columns(max(map(first_line.count, SEPARATORS)) + 1, stream.name)
    separator = _asked(asked) if asked else hint[1] if hint else _likeliest(text, complete)
    edges = [0, *records.row_ends(text, separator, complete)[:HEAD_ROWS].tolist()]
    rows = []
    for begin, end in pairwise(edges):
        row = records.regular(text[begin:end], separator)[0]
        if row.count(separator) >= limits.MOST_COLUMNS:
            limits.check_columns(records.field_counts(row, separator)[1].max(), stream.name)
        rows.append(records.fields(row, separator))
    rows = _with_comment_marks_joined(rows, separator)
    check_header_row(rows, options, stream.name)
    if not any(tidy(cell) for row in rows for cell in row):
        if complete and edges[-1] == len(text):
            return None
        raise InputError(f"Found no header in the first {HEAD_ROWS} rows of {stream.name}.")
    layout = find_layout(rows, options)
    if len(layout.names) == 1 and _is_wrapped(rows):
        raise InputError(
            f"Each line of {stream.name} is one quoted field, as when a spreadsheet opens a CSV"
            " file with the wrong separator and saves it again. Use the original file."
        )
    if _has_row_names(layout, rows[layout.first_row :], text, separator):
        names, unnamed, _ = unique_names(["", *layout.names])
        note = f"The header is one name short, as R writes it; the row names are {names[0]!r}."
        layout = replace(layout, names=names, unnamed=unnamed, notes=(*layout.notes, note))
    start += edges[layout.first_row]
    return Dialect(
        separator, layout, start, head.count(b"\n", 0, start) + 1, bool(options.header_row)
    )


def _with_comment_marks_joined(rows: list[list[str]], separator: bytes) -> list[list[str]]:
    """In `# a b c` above rows of three fields, the mark is no field of its own."""
    width = max((len(row) for row in rows if row[0] not in _COMMENT_MARKS), default=0)
    marked = {len(row) for row in rows if row[0] in _COMMENT_MARKS}
    if width + 1 not in marked and (width in marked or separator != b" "):
        return rows
    return [
        ["# " + "".join(row[1:2]).rstrip(","), *(cell.rstrip(",") for cell in row[2:])]
        if row[0] in _COMMENT_MARKS
        else row
        for row in rows
    ]


def too_long(name: str, line: int) -> InputError:
    return InputError(
        f"The row at line {line} of {name} is longer than the limit of"
        f" {limits.megabytes(limits.MOST_ROW_BYTES)}, or opens a quotation mark that never closes."
    )


def _head(stream: Stream, skipped: int) -> tuple[bytes, bool]:
    """The first lines, and whether they are the whole file."""
    size = _HEAD_BYTES
    while True:
        head = records.with_line_feeds(stream.read(0, size))
        lines = max(head.count(b"\n") - skipped, 0)
        if len(head) < size or lines >= _LEAST_ROWS or size >= limits.MOST_ROW_BYTES:
            break
        size *= 4
    if not (lines or skipped) and len(head) >= limits.MOST_ROW_BYTES:
        raise too_long(stream.name, 1)
    if lines > 20 * HEAD_ROWS:
        return head[: records.offsets(head, ord("\n"))[skipped + 20 * HEAD_ROWS - 1] + 1], False
    return head, len(head) < size


def _asked(separator: str) -> bytes:
    mark = _SPOKEN.get(separator.lower()) or separator.encode(errors="replace")
    if len(mark) != 1 or mark in b'"\r\n\0':
        raise InputError(f"--separator takes one plain character or 'tab', not {separator!r}.")
    return mark


def _likeliest(text: bytes, complete: bool) -> bytes:
    """The separator that cuts the most rows into the same number of fields."""
    scores = {}
    for separator in SEPARATORS:
        if separator in text and (rows := _rows(text, separator, complete)):
            widths = [width for _, width in rows]
            split = Counter(width for width in widths if width > 1)
            if not split or (widths[0] == 1 and _is_one_column(rows, split.total())):
                continue
            usual, agreeing = split.most_common(1)[0]
            scores[separator] = (agreeing + split.total()) / len(rows) + (widths[0] >= usual) / 2
    best = max(scores, key=lambda separator: scores[separator], default=NO_SEPARATOR)
    if best == NO_SEPARATOR or (best == b"\t" and _pads_with_tabs(text, complete)):
        return b" " if _is_spaced(_rows(text, b" ", complete)) else best
    return best


def _pads_with_tabs(text: bytes, complete: bool) -> bool:
    """Whether tabs only help spaces to line up the columns, as in `1  2.5<tab>"name"`."""
    rows = _rows(text, b"\t", complete)
    if len({width for _, width in _rows(text, b" ", complete)}) > 1:
        return False
    cells = [records.fields(row, b"\t") for row, _ in rows]
    return len({width for _, width in rows}) > 1 or all(
        any(shape(c) == "word" and {*map(shape, c.split())} <= {"figure", ""} for c in row)
        for row in cells[1:]
    )


def _rows(text: bytes, separator: bytes, complete: bool) -> list[tuple[bytes, int]]:
    """The first rows that are neither blank nor comments, with their number of fields."""
    ends = records.row_ends(text, separator, complete)[:HEAD_ROWS]
    block = records.regular(text[: ends[-1]], separator)[0] if len(ends) else b""
    ends, widths = records.field_counts(block, separator)
    rows = [block[begin:end].strip() for begin, end in pairwise([0, *ends.tolist()])]
    found = [(row, int(width)) for row, width in zip(rows, widths, strict=True) if row]
    return [(row, width) for row, width in found if not row.startswith((b"#", b"% "))] or found


def _is_one_column(rows: list[tuple[bytes, int]], split: int) -> bool:
    """Under a header without the separator: prose with some commas, or decimal commas."""
    below = [row.decode(errors="replace") for row, _ in rows[1:]]
    if all(shape(row) != "word" for row in below):
        return True
    first_split = next(at for at, (_, width) in enumerate(rows) if width > 1)
    after = Counter(width for _, width in rows[first_split:])
    return split < 2 or after[1] > split or after.most_common(1)[0][1] < after.total() / 2


def _is_spaced(rows: list[tuple[bytes, int]]) -> bool:
    """Columns lined up with spaces: all rows alike, and a figure standing alone in each."""
    widths = {width for _, width in rows[1:]}
    if len(widths) != 1 or rows[0][1] < 2 or min(widths) - rows[0][1] not in (0, 1):
        return False
    return all(
        shape(row.decode(errors="replace")) == "word"
        and any(shape(cell) == "figure" for cell in records.fields(row, b" "))
        for row, _ in rows[1:]
    )


def _is_wrapped(rows: list[list[str]]) -> bool:
    cells = [row[0] for row in rows if row[0]]
    return len(cells) > 1 and any(
        all(cell.count(mark) >= cells[0].count(mark) > 1 for cell in cells) for mark in ",;\t"
    )


def _has_row_names(layout: Layout, rows: list[list[str]], text: bytes, separator: bytes) -> bool:
    rows = [row for row in rows if any(row)]
    return (
        len(rows) > 1
        and all(len(row) == len(layout.names) + 1 for row in rows)
        and any(tidy(row[-1]) for row in rows)
        and len({row[0] for row in rows}) == len(rows)
        # An unquoted decimal comma in every row looks the same, but R quotes its names.
        and (text.startswith(b'"') or separator != b",")
    )
