import csv
import gzip
import io
from contextlib import suppress
from datetime import datetime
from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

from featureaudit.errors import InputError
from featureaudit.reading import limits
from featureaudit.reading.text import margins, streams
from tests.reading.support import read

quick = settings(max_examples=120, deadline=None, derandomize=True, database=None)

WORDS = st.text('abé ,;|\t\n"', max_size=8).map(lambda inner: f"x{inner}z")
YEAR = datetime.now().year  # Two-digit years are read by their distance from it.
MOMENTS = st.datetimes(datetime(YEAR - 45, 1, 1), datetime(YEAR + 30, 1, 1)).map(
    lambda moment: moment.replace(day=13 + moment.day % 15, microsecond=0)
)
VALUES = [
    st.integers(-(2**63), 2**63 - 1),
    st.integers(-(10**9), 10**9).map(lambda cents: cents / 100),
    st.booleans(),
    WORDS,
    MOMENTS,
]
DIALECTS = st.fixed_dictionaries(
    {
        "separator": st.sampled_from(",;\t|"),
        "line_end": st.sampled_from(["\n", "\r\n", "\r"]),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        "encoding": st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
        "marks": st.sampled_from([("", "."), (",", "."), ("", ","), (".", ","), ("\xa0", ",")]),
        "dates": st.sampled_from(["%FT%T", "%d/%m/%Y %T", "%m/%d/%y %I:%M:%S %p", "%d %b %Y %T"]),
        "booleans": st.sampled_from([("no", "yes"), ("FALSE", "TRUE")]),
        "missing": st.sampled_from(["", "NA", "NULL", "?"]),
        "padding": st.sampled_from(["", " "]),
        "title": st.booleans(),
        "packed": st.booleans(),
    }
)


@st.composite
def tables(draw):
    rows = draw(st.integers(2, 12))
    columns = {"row": list(range(rows))}
    for at, values in enumerate(draw(st.lists(st.sampled_from(VALUES), min_size=1, max_size=5))):
        columns[f"v{at}"] = draw(st.lists(values | st.none(), min_size=rows, max_size=rows))
    return columns


def spelled(value, dialect):
    if value is None:
        return dialect["missing"]
    if isinstance(value, bool):
        return dialect["booleans"][value]
    if isinstance(value, float):
        return f"{value:,.2f}".translate(dict(zip(b",.", dialect["marks"], strict=True)))
    return value.strftime(dialect["dates"]) if isinstance(value, datetime) else str(value)


def saved_as(columns, dialect):
    lines = ["Monthly export", ""] if dialect["title"] else []
    for row in [columns, *zip(*columns.values(), strict=True)]:
        line = io.StringIO()
        writer = csv.writer(line, delimiter=dialect["separator"], quoting=dialect["quoting"])
        writer.writerow(spelled(value, dialect) + dialect["padding"] for value in row)
        lines.append(line.getvalue().removesuffix("\r\n"))
    content = "".join(line + dialect["line_end"] for line in lines).encode(dialect["encoding"])
    return gzip.compress(content) if dialect["packed"] else content


@quick
@given(tables(), DIALECTS, st.sampled_from([17, 64, 1 << 20]))
def test_any_dialect_reads_back_the_same_values(tmp_path_factory, columns, dialect, block):
    path = tmp_path_factory.getbasetemp() / "dialect.csv"
    path.write_bytes(saved_as(columns, dialect))
    with patch.object(streams, "PIECE", block), patch.object(limits, "PARTITION_ROWS", block // 8):
        assert read(path).columns == columns


CELLS = """1 007 2.5 1.234 1,234 2,5 $3 €3 1e3 inf NaN NA None - + yes no True DE word 01/02/2024
13/02/2024 02/13/2024 2024-01-02 99999999999999999999 1.2M 5K <5 $- 12E3 0:10:00 12:30 5m
24/04/65 24/04/35 2010-11 2012-13 Dec-31 Dec-11"""


@quick
@given(st.lists(st.sampled_from(["", " 4 ", *CELLS.split()]), min_size=2, max_size=4))
def test_partitions_do_not_change_the_result(tmp_path_factory, cells):
    path = tmp_path_factory.getbasetemp() / "cells.csv"
    path.write_text("n\tx\n" + "".join(f"{n}\t{cell}\n" for n, cell in enumerate(cells)), "utf-8")
    whole = read(path)
    with patch.object(limits, "PARTITION_ROWS", 1), patch.object(margins, "TAIL_ROWS", 1):
        parts = read(path)
    assert (parts.columns, parts.table.fields) == (whole.columns, whole.table.fields)
    assert parts.notes == whole.notes


@quick
@given(st.lists(st.sampled_from([*b'a1,,;\t "\n\n\r#.\\\0\xe9{[:']), max_size=40).map(bytes))
def test_any_bytes_give_a_table_or_a_refusal(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "noise.csv"
    path.write_bytes(content)
    with suppress(InputError):
        assert read(path).table.rows > 0
