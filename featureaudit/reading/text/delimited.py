"""CSV and its relatives, cut into byte ranges that each hold whole rows."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice, pairwise

import numpy as np
import polars as pl

from featureaudit.errors import InputError
from featureaudit.reading import limits
from featureaudit.reading.batches import Batch, blaming
from featureaudit.reading.table import key
from featureaudit.reading.text import margins, records, summaries
from featureaudit.reading.text.dialect import Dialect, too_long
from featureaudit.reading.text.layout import GAP_ROWS, MOST_GAPS, starts_table
from featureaudit.reading.text.streams import Stream
from featureaudit.reading.types.spellings import tidy


@dataclass(frozen=True)
class TextChunk:
    stream: Stream
    dialect: Dialect
    start: int
    length: int
    line: int
    last: bool = False
    multiline: bool = False  # Whether some row spans lines.
    table_below: bool = False

    def read(self) -> Batch:
        layout = self.dialect.layout
        block = self.stream.read(self.start, self.length)
        if len(block) < self.length:
            raise InputError(f"{self.stream.name} changed while it was being read.")
        separator = self.dialect.separator
        if self.last and (cut_short := records.unclosed_at_end(block, separator)) is not None:
            line = self.line + records.with_line_feeds(block).count(b"\n", 0, cut_short)
            raise InputError(
                f"{self.stream.name} ends inside a quoted field on line {line}, so it seems"
                " truncated."
            )
        block, strays = records.regular(block, separator)
        tallies = Counter(quote=strays, table=int(self.table_below))
        if self.multiline:
            block, freed = records.unswallowed(block, separator, len(layout.names))
            tallies["quote"] += freed
        with blaming(self.stream.name, "delimited text"):
            frame = self._frame(block, tallies)
        columns = dict(zip(layout.names, frame.get_columns(), strict=True))
        return Batch(columns, self.stream.name, layout.unnamed, tallies)

    def _frame(self, block: bytes, tallies: Counter[str]) -> pl.DataFrame:
        try:
            frame = self._parse(block, truncate=False)
            regular = not frame.to_series(-1).null_count() or self._all_full(block, frame)
        except (pl.exceptions.ComputeError, pl.exceptions.SchemaError):
            frame, regular = self._parse(block, truncate=True), False
        first = self.start == self.dialect.start
        data = margins.data_rows(frame, self.dialect.layout, tallies, first, self.last)
        if not regular or (self.dialect.separator == b" " and b"#" in block):
            data &= ~self._odd_rows(block, frame, data, tallies)
        if first and tallies["short"] == data.sum() > 1 and not self.dialect.header_given:
            raise InputError(
                f"The rows of {self.stream.name} all have fewer fields than the {frame.width} names"
                " above them, so the names may not belong to these columns. Give --separator or"
                " --no-header; or --header-row, if the last columns are merely empty."
            )
        return margins.only(frame, data)

    def _parse(self, block: bytes, truncate: bool) -> pl.DataFrame:
        keys = [key(place) for place in range(len(self.dialect.layout.names))]
        separator = self.dialect.separator.decode()
        # polars takes the width from the first line, and may take an x at the start for zlib.
        headed = truncate or len(keys) == 1 or not block[:1].strip(b"x\r\n")
        header = separator.join(f'"{name}"' for name in keys).encode()
        return pl.read_csv(
            b"%b\n%b" % (header, block) if headed else block,
            has_header=headed,
            separator=separator,
            schema=dict.fromkeys(keys, pl.String),
            truncate_ragged_lines=truncate,
        )

    def _all_full(self, block: bytes, frame: pl.DataFrame) -> bool:
        if b'"' in block or frame.width == 1:
            return False
        separators = np.count_nonzero(np.frombuffer(block, np.uint8) == self.dialect.separator[0])
        return separators == frame.height * (frame.width - 1)

    def _odd_rows(
        self, block: bytes, frame: pl.DataFrame, data: np.ndarray, tallies: Counter[str]
    ) -> np.ndarray:
        """Which rows to skip for their number of fields, which polars pads or cuts in silence."""
        separator, width = self.dialect.separator, frame.width
        ends, counts = records.field_counts(block, separator)
        starts = np.concatenate([[0], ends[:-1]])[: frame.height]
        counts = counts[: frame.height]
        first_bytes = np.frombuffer(block, np.uint8)[starts]
        blank = np.isin(first_bytes, list(b"\r\n")) & (width == 1)
        comments = data & ((counts != width) | (separator == b" ")) & (first_bytes == ord("#"))
        for row in np.flatnonzero(comments):
            # "#1042" starts a row of data, and "# note" a comment.
            comments[row] = counts[row] == 1 or block[starts[row] + 1] in b" #"
        totals = np.zeros(frame.height, bool)
        for row in np.flatnonzero((counts > width) & ~comments):
            text = block[starts[row] : ends[row]]
            if text.rstrip(b"\r\n").endswith(separator * (int(counts[row]) - width)):
                continue
            extra = list(filter(tidy, records.fields(text, separator)[width:]))
            if len(extra) == 1 and summaries.is_label(extra[0]) and not frame[int(row), 0]:
                totals[row] = data[row]  # Its label stands beside the table.
            elif extra and (data[row] or not frame[int(row), 0]):
                raise self._wrong_count(block, starts[row], counts[row])
        filled = (frame.to_series(0).str.strip_chars().fill_null("") != "").to_numpy()
        named = max(
            (at for at, name in enumerate(self.dialect.layout.header) if name), default=width - 1
        )
        short = np.flatnonzero(data & (counts <= named) & ~comments & (filled | (counts > 1)))
        if self.last and short.tolist() == [len(ends) - 1] and not block.endswith(b"\n"):
            raise self._wrong_count(block, starts[-1], counts[-1])
        skipped = {"blank": blank, "comment": comments, "total": totals}
        tallies.update({what: int(rows.sum()) for what, rows in skipped.items()}, short=len(short))
        return blank | comments | totals

    def _wrong_count(self, block: bytes, offset: int, count: int) -> InputError:
        line, width = self.line + block.count(b"\n", 0, offset), len(self.dialect.layout.names)
        cause = (
            "Put quotation marks round any cell that holds the separator, or give --separator."
            if count > width
            else "The file ends in the middle of that row, so it seems truncated."
        )
        return InputError(
            f"Line {line} of {self.stream.name} has {count} field{'s' * int(count != 1)}, but the"
            f" header has {width}. {cause}"
        )


def cut(stream: Stream, dialect: Dialect) -> Iterator[TextChunk]:
    """The chunks, each as soon as it is known, so that parsing starts before the cutting ends."""
    most_rows = limits.partition_rows(len(dialect.layout.names))
    chunk, rows, lines = TextChunk(stream, dialect, dialect.start, 0, dialect.line), 0, 0
    full, table_below = None, False
    for run in _runs(stream, dialect, most_rows):
        if run is None:
            table_below = True
            break
        length, more_rows, more_lines = run
        if rows and (rows + more_rows > most_rows or chunk.length >= limits.PARTITION_BYTES):
            if full:
                yield full
            full, start = chunk, chunk.start + chunk.length
            chunk, rows, lines = TextChunk(stream, dialect, start, 0, chunk.line + lines), 0, 0
        rows, lines = rows + more_rows, lines + more_lines
        chunk = replace(chunk, length=chunk.length + length, multiline=lines > rows)
        if full and rows >= margins.TAIL_ROWS:
            yield full
            full = None
    if full:  # A footer is recognised by the rows above it, so the last chunk is never tiny.
        multiline = full.multiline or chunk.multiline
        chunk = replace(full, length=full.length + chunk.length, multiline=multiline)
    if chunk.length:
        yield replace(chunk, last=True, table_below=table_below)


def _runs(
    stream: Stream, dialect: Dialect, most_rows: int
) -> Iterator[tuple[int, int, int] | None]:
    """The bytes, rows and lines of consecutive runs of whole rows; None at another table."""
    skip, line, rest = dialect.start, dialect.line, b""
    for piece in chain(stream.pieces(), [None]):
        complete, piece = piece is None, piece or b""
        raw, skip = rest + piece[skip:], max(skip - len(piece), 0)
        # A final CR waits for the next piece, which may start with its LF.
        block = records.with_line_feeds(raw if complete else raw.removesuffix(b"\r"))
        ends = records.row_ends(block, dialect.separator, complete)
        if (ends[0] if len(ends) else len(block)) > limits.MOST_ROW_BYTES:
            raise too_long(stream.name, line)
        ends, ended = _own_rows(block, ends, dialect, complete)
        begin, step, quoted = 0, max(most_rows // 10, 1), b'"' in block
        for first in range(0, len(ends), step):
            rows = min(step, len(ends) - first)
            end = int(ends[first + rows - 1])
            lines = block.count(b"\n", begin, end - 1) + 1 if quoted else rows
            yield end - begin, rows, lines
            begin, line = end, line + lines
        if ended:
            yield None
        rest = raw[begin:]


def _own_rows(
    block: bytes, ends: records.Offsets, dialect: Dialect, complete: bool
) -> tuple[records.Offsets, bool]:
    """The ends of the rows known to be this table's, and whether another table follows them."""
    separator, edges = dialect.separator, np.append(0, ends)
    first_bytes = np.frombuffer(block, np.uint8)[edges[:-1]]
    short = np.diff(edges) <= len(dialect.layout.names) + 2
    maybe = np.flatnonzero(short & np.isin(first_bytes, list(separator + b" \r\n")))
    gaps = (at for at in maybe if not block[edges[at] : edges[at + 1]].strip(separator + b" \r\n"))
    for gap in islice(gaps, MOST_GAPS):
        if gap + GAP_ROWS > len(ends) and not complete:
            return ends[:gap], False  # The rows that will tell are in the next piece.
        below = (block[begin:end] for begin, end in pairwise(edges[gap : gap + GAP_ROWS + 1]))
        rows = (records.fields(records.regular(row, separator)[0], separator) for row in below)
        if starts_table(rows, dialect.layout):
            return ends[:gap], True
    return ends, False
