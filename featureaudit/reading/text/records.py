"""Where the rows and fields of delimited text end, stray quotation marks notwithstanding."""

import re
from functools import cache

import numpy as np
from numpy.typing import NDArray

Offsets = NDArray[np.intp]
_QUOTE, _LF, _CR = b'"\n\r'
_LONE_CR = re.compile(rb"\r(?!\n)")


def with_line_feeds(block: bytes) -> bytes:
    """Old Mac line ends made line feeds; no byte moves."""
    return _LONE_CR.sub(b"\n", block) if b"\r" in block else block


def offsets(block: bytes, byte: int) -> Offsets:
    return np.flatnonzero(np.frombuffer(block, np.uint8) == byte)


def _regular_quotes(block: bytes, separator: bytes) -> Offsets | None:
    """The offsets of the quotes, if each opens a field, closes one or doubles another."""
    if b'"' not in block:
        return np.empty(0, np.intp)
    data, quotes = np.frombuffer(block, np.uint8), offsets(block, _QUOTE)
    borders = np.zeros(256, bool)
    borders[[separator[0], _QUOTE, _LF, _CR]] = True
    before = data.take(quotes[::2] - 1, mode="clip")
    after = data.take(quotes[1::2] + 1, mode="clip")
    return quotes if borders[before].all() and borders[after].all() else None


@cache
def _field_with_quotes(separator: bytes, complete: bool) -> re.Pattern[bytes]:
    """Matches, whole, each field that holds a quote: by the first reading that ends the field."""
    mark = re.escape(separator)
    padding = b"" if separator == b" " else b" *+"
    end = padding + rb"(?=[%b\r\n]|\Z)" % mark
    readings = [
        rb'"(?P<regular>(?:[^"]++|"")*+)"' + end,
        rb'(?P<open>"(?:[^"]++|"")*+\Z)' if not complete else rb"(?P<open>(?!))",
        rb'"(?P<escaped>(?:[^"\\\n]++|\\.)*+)"' + end,
        # Quotes inside that nobody doubled; a later field's opening quote ends the attempt.
        rb'"(?P<paired>(?:(?!%b *")[^"\n]|"[^"%b\n]*+")*+)"' % (mark, mark) + end,
        rb'"(?P<loose>(?:(?!%b *")[^\n])*?)"' % mark + end,
    ]
    stray = rb'(?P<stray>[^"%b\n]*+"[^%b\r\n]*+)' % (mark, mark)
    return re.compile(rb"(?<![^%b\n])(?:%b(?:%b)|%b)" % (mark, padding, b"|".join(readings), stray))


def _outside(places: Offsets, edges: Offsets) -> Offsets:
    return places[np.searchsorted(edges, places) % 2 == 0] if len(edges) else places


def row_ends(block: bytes, separator: bytes, complete: bool) -> Offsets:
    """The offset after each row. Unless the block is complete, its unfinished row is left out."""
    edges = _regular_quotes(block, separator)
    if edges is None or (complete and len(edges) % 2):
        found: list[int] = []
        for field in _field_with_quotes(separator, complete).finditer(block):
            found += [field.start()] if field["open"] else [field.start(), field.end() - 1]
        edges = np.array(found, np.intp)
    ends = _outside(offsets(block, _LF), edges) + 1
    if complete and len(block) > (ends[-1] if len(ends) else 0):
        return np.append(ends, len(block))
    return ends


def regular(block: bytes, separator: bytes) -> tuple[bytes, int]:
    """Whole rows as standard CSV, and the number of fields whose stray quotes were kept as text."""
    block = with_line_feeds(block)
    if b"\0" in block:
        block = block.replace(b"\0", b"")
    if separator == b" ":
        block = block.replace(b"\t", b" ")
        block = re.sub(rb'(?m)("[^"\n]*")|^ +| +(?=\r?$)|( ) +', rb"\1\2", block)
    if b"\r" in block and b'"' in block:
        block = block.replace(b"\r\n", b"\n")
    quotes = _regular_quotes(block, separator)
    if quotes is not None and len(quotes) % 2 == 0:
        return block, 0
    strays = 0

    def requoted(field: re.Match[bytes]) -> bytes:
        nonlocal strays
        if field["regular"] is not None:
            return b'"%b"' % field["regular"]
        if field["escaped"] is not None:
            text = re.sub(rb'\\(["\\])', rb"\1", field["escaped"])
        else:
            text = field["stray"] or field["paired"] or field["loose"]
            # Excel's ="007" keeps the zeros of a code.
            text, formulas = re.subn(rb'^="(.*)"$', rb"\1", text)
            strays += not formulas
        return b'"%b"' % text.replace(b'"', b'""')

    return _field_with_quotes(separator, True).sub(requoted, block), strays


def unclosed_at_end(block: bytes, separator: bytes) -> int | None:
    """The offset of a quote that opens the last field of a file which stops in mid-line."""
    at = block.rfind(b'"')
    if at < 1 or block[at - 1 : at] != separator or re.search(rb"[\r\n]", block[at:]):
        return None
    return at if block.count(b'"') % 2 and separator not in block[at:] else None


def unswallowed(block: bytes, separator: bytes, width: int) -> tuple[bytes, int]:
    """Undo the accident of two stray quotes that pair up and swallow the rows between them.

    It shows in that each line of every such cell is a complete row.
    """
    if width < 2:
        return block, 0
    quotes = offsets(block, _QUOTE)
    feeds = offsets(block, _LF)
    inside = np.searchsorted(quotes, feeds) % 2 == 1
    edges = np.concatenate([[0], feeds[~inside] + 1, [len(block)]])
    rows = np.unique(np.searchsorted(edges, feeds[inside], side="right"))
    parts, done = [], 0
    for row in rows:
        lines = [
            regular(line, separator)[0]
            for line in block[edges[row - 1] : edges[row]].splitlines(True)
        ]
        # Two short lines could be complete by chance.
        if len(lines) * (width - 1) < 6 or any(
            len(fields(line, separator)) != width for line in lines
        ):
            return block, 0
        parts += [block[done : edges[row - 1]], *lines]
        done = edges[row]
    return b"".join([*parts, block[done:]]), 2 * len(rows)


def field_counts(block: bytes, separator: bytes) -> tuple[Offsets, Offsets]:
    """For standard CSV: the offset after each row, and its number of fields."""
    ends = row_ends(block, separator, complete=True)
    separators = _outside(offsets(block, separator[0]), offsets(block, _QUOTE))
    return ends, np.diff(np.searchsorted(separators, ends), prepend=0) + 1


def fields(row: bytes, separator: bytes) -> list[str]:
    """The fields of one row of standard CSV."""
    text, mark = row.rstrip(b"\r\n").decode(errors="replace"), separator.decode()
    if '"' not in text:
        return text.split(mark)
    escaped = re.escape(mark)
    found = re.findall(f'(?:"((?:[^"]++|"")*+)"|([^{escaped}]*)){escaped}', text + mark)
    return [quoted.replace('""', '"') or bare for quoted, bare in found]
