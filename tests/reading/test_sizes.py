"""Long text and endless keys, at limits that are scaled down."""

import json
import sqlite3
from contextlib import closing

import deltalake
import numpy as np
import polars as pl
import pytest

from featureaudit.errors import InputError
from featureaudit.reading import limits
from featureaudit.reading.sources import json_rows
from featureaudit.scanning import first_pass
from featureaudit.scanning.tally import Tally
from tests.helpers import scan_of
from tests.reading.support import read

ROWS = 3_000
LONG = pl.DataFrame({"n": range(ROWS), "body": [f"{n} " + "word " * 200 for n in range(ROWS)]})


def in_sqlite(path):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE t (n, body)")
        database.executemany("INSERT INTO t VALUES (?, ?)", LONG.iter_rows())


def in_delta(path):
    for part in LONG.iter_slices(700):
        deltalake.write_deltalake(path, part.to_arrow(), mode="append")


SAVED = {
    "Parquet": LONG.write_parquet,
    "Parquet of one text": LONG.with_columns(body=pl.lit("word " * 200)).write_parquet,
    "Arrow": lambda path: LONG.write_ipc(path, compression="zstd"),
    "Arrow stream": LONG.write_ipc_stream,
    "Delta": in_delta,
    "SQLite": in_sqlite,
}
FRAMES = {"polars": LONG, "lazy": LONG.lazy(), "pandas": LONG.to_pandas()}


@pytest.mark.parametrize("source", [*SAVED, *FRAMES])
def test_partitions_are_bounded_in_bytes(tmp_path, monkeypatch, source):
    monkeypatch.setattr(limits, "PARTITION_BYTES", 300_000)
    if source in SAVED:
        SAVED[source](tmp_path / "t")
    found = read(FRAMES.get(source, tmp_path / "t"))
    assert sorted(found.columns["n"]) == list(range(ROWS))
    assert 100 < max(partition.rows for partition in found.table.partitions) < 310


def test_the_sample_and_the_labels_are_bounded_in_bytes(monkeypatch):
    columns = {**LONG.to_dict(), "code": [f"c{n}" for n in range(ROWS)], "y": np.arange(ROWS) % 2}
    assert scan_of(columns, target="y").complete
    monkeypatch.setattr(first_pass, "SAMPLE_TEXT_BYTES", 1_000_000)
    monkeypatch.setattr(first_pass, "LABEL_BYTES", 200_000)
    scan = scan_of(columns, target="y")
    body, code = scan.by_name["body"], scan.by_name["code"]
    assert 900 < scan.drawn < 1_100
    assert (body.kind, body.distinct, body.counted_exactly) == ("text", ROWS, False)
    assert 0 < len(body.labels) < 110
    assert code.counted_exactly
    assert len(code.labels) == ROWS


def test_a_tally_of_long_labels_is_the_same_however_it_is_cut():
    text = LONG["body"].head(900)
    whole = Tally.of(text, ROWS, 500_000)
    first, second, third = (Tally.of(text[at : at + 300], ROWS, 500_000) for at in (0, 300, 600))
    assert first.values is not None
    assert first.merge(second).merge(third).sketch.tolist() == whole.sketch.tolist()
    assert whole.distinct == 900


def lines(records):
    return "\n".join(map(json.dumps, records))


@pytest.mark.parametrize(
    "content",
    [
        lines({"y": n % 2, f"key{n}": 1} for n in range(20_000)),
        lines({"y": n % 2, f"key{n // 3}": 1} for n in range(20_000)),
        json.dumps({f"key{n}": {str(n): 1} for n in range(20_000)}),
    ],
    ids=["every row", "every third row", "by columns"],
)
def test_endless_json_keys_are_refused_before_any_column_is_made(saved, monkeypatch, content):
    monkeypatch.delattr(json_rows, "from_objects")
    with pytest.raises(InputError, match=r"nearly empty columns|columns; the limit"):
        read(saved(content))


def test_json_that_is_merely_wide_or_sparse_is_read(saved, monkeypatch):
    monkeypatch.setattr(limits, "MOST_RARE_KEYS", 20)
    sparse = ({f"word{n % 50}": 1} | ({f"odd{n}": 1} if n < 20 else {}) for n in range(2_000))
    assert len(read(saved(lines(sparse))).columns) == 70
