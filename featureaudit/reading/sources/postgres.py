"""PostgreSQL's rows through COPY, so that polars parses the common types and not Python."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from typing import Any

import polars as pl
import psycopg
from psycopg.adapt import Transformer

from featureaudit.reading import limits
from featureaudit.reading.batches import Batches
from featureaudit.reading.sources.frames import object_series
from featureaudit.reading.table import key

# How values are written out. The order of day and month in the query's own dates is left as it is.
_STYLES = ("DateStyle = ISO", "IntervalStyle = postgres", "extra_float_digits = 3")
_ESCAPES = {f"\\{letter}": text for letter, text in zip("\\bfnrtv", "\\\b\f\n\r\t\v", strict=True)}
_EXACT_DIGITS = 15
_TIME = "%Y-%m-%d %H:%M:%S%.f"
_MOMENTS = {"date": "%Y-%m-%d", "timestamp": _TIME, "timestamptz": f"{_TIME}%#z"}
_TYPES = {
    **dict.fromkeys(["int2", "int4", "int8"], pl.Int64),
    **dict.fromkeys(["float4", "float8"], pl.Float64),
    **dict.fromkeys(["text", "varchar", "bpchar", "uuid"], pl.String),
}


def copied(connection: psycopg.Connection, query: str, encoding: str | None) -> Batches:
    for style in _STYLES:
        connection.execute(f"SET LOCAL {style}")
    # A cursor takes only one whole query, so none can reach out of the brackets of COPY.
    with connection.cursor("described") as cursor:
        described = cursor.execute(query.encode()).description or []
        names = [column.name for column in described]
        parsers = [_parser(connection, column.type_code) for column in described]
    if connection.info.parameter_status("server_encoding") == "SQL_ASCII":
        # It holds whatever bytes it was sent, and would refuse to pass on those that aren't UTF-8.
        connection.execute("SET LOCAL client_encoding = SQL_ASCII")
    with connection.cursor().copy(f"COPY ({query}\n) TO STDOUT".encode()) as rows:
        for block in _blocks(rows, limits.partition_rows(len(names))):
            frame = _frame(block, len(names), encoding)
            yield names, [parse(text) for parse, text in zip(parsers, frame, strict=True)]


def _blocks(rows: Iterable[Any], most: int) -> Iterator[bytearray]:
    block, count = bytearray(), 0
    for row in rows:
        block += row
        count += 1
        if count == most or len(block) > limits.PARTITION_BYTES:
            yield block
            block, count = bytearray(), 0
    if count:
        yield block


def _frame(block: bytearray, width: int, encoding: str | None) -> pl.DataFrame:
    # polars would take some first bytes for a byte-order mark or an archive, but for a header.
    keys = list(map(key, range(width)))
    frame = pl.read_csv(
        "\t".join(keys).encode() + b"\n" + _in_utf8(block, encoding),
        separator="\t",
        quote_char=None,
        null_values="\\N",
        schema=dict.fromkeys(keys, pl.String),
    )
    escaped = block.count(b"\\") > block.count(b"\\N")  # Each NULL has one backslash.
    return frame.select(pl.all().str.replace_many(_ESCAPES)) if escaped else frame


def _in_utf8(block: bytearray, encoding: str | None) -> bytes | bytearray:
    """Each row of a SQL_ASCII database may have an encoding of its own."""
    try:
        block.decode()
    except UnicodeDecodeError:
        rows = block.splitlines(keepends=True)
        if len(rows) == 1:
            return block.decode(encoding or "cp1252", errors="replace").encode()
        return b"".join(_in_utf8(row, encoding) for row in rows)
    return block


def _parser(connection: psycopg.Connection, oid: int) -> Callable[[pl.Series], pl.Series]:
    known = connection.adapters.types.get(oid)
    kind = known.name if known and known.oid == oid else ""  # An array goes by its item's name.
    loader = Transformer(connection).get_loader(oid, psycopg.pq.Format.TEXT)

    def load(text: str) -> Any:
        try:
            return loader.load(text.encode())
        except psycopg.DataError:
            # Python has no infinity, no BC and no year past 9999, and no time of 24:00.
            if kind not in _MOMENTS:
                return text
            return datetime.min if text[0] == "-" or text.endswith("BC") else datetime(9999, 12, 31)

    def parse(text: pl.Series) -> pl.Series:
        values = _cast(text, kind)
        if values is not None and values.null_count() == text.null_count():
            return values
        return object_series([cell and load(cell) for cell in text])

    return parse


def _cast(text: pl.Series, kind: str) -> pl.Series | None:
    if kind in _TYPES:
        return text.cast(_TYPES[kind], strict=False)
    if kind == "bool":
        return text == "t"
    if kind in _MOMENTS:
        moments = text.str.to_datetime(_MOMENTS[kind], time_unit="us", strict=False)
        return moments.dt.replace_time_zone(None)
    if kind == "numeric" and (text.str.len_bytes() <= _EXACT_DIGITS).all():
        return text.cast(pl.Float64 if text.str.contains("[.NI]").any() else pl.Int64)
    return None
