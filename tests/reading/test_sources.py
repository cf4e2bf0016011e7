import bz2
import gzip
import hashlib
import io
import json
import lzma
import pickle
import sys
import zipfile
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
import zstandard

import featureaudit
from featureaudit.config.settings import ReadOptions
from featureaudit.errors import InputError
from featureaudit.reading import limits, open_table
from featureaudit.reading.sources.paths import display_name, input_paths
from tests.reading.support import read

COLUMNS = {"n": [1, 2, 3], "town": ["Oslo", None, "Lima"]}
FRAME = pl.DataFrame(COLUMNS)
CSV = FRAME.write_csv().encode()


def written(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def zipped(members):
    def write(file):
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, content)

    return written(write)


def workbook(**sheets):
    def write(file):
        with xlsxwriter.Workbook(file, {"default_date_format": "yyyy-mm-dd hh:mm"}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for at, row in enumerate(rows):
                    sheet.write_row(at, 0, row)

    return written(write)


FILES = {
    "gzip": gzip.compress(CSV, mtime=0),
    "zstd": zstandard.compress(CSV),
    "zstd frames": zstandard.compress(CSV[:9]) + zstandard.compress(CSV[9:]),
    "bzip2": bz2.compress(CSV),
    "xz": lzma.compress(CSV),
    "zip": zipped({"d/t.csv": CSV, "__MACOSX/d/._t.csv": b"\0\5", "README.txt": "Hello"}),
    "Parquet": written(FRAME.write_parquet),
    "zipped Parquet": zipped({"t.parquet": written(FRAME.write_parquet)}),
    "Arrow": written(FRAME.write_ipc),
    "Arrow stream": written(FRAME.write_ipc_stream),
    "Excel": workbook(Data=[FRAME.columns, *FRAME.rows()]),
    "JSON array": json.dumps(FRAME.to_dicts(), indent=2).encode(),
    "JSON in a wrapper": json.dumps({"count": 3, "items": FRAME.to_dicts()}).encode(),
    "JSON by columns": json.dumps(COLUMNS).encode(),
    "JSON of pandas": FRAME.to_pandas().to_json().encode(),
    "JSON split": FRAME.to_pandas().to_json(orient="split").encode(),
    "JSON under a comment": b"// exported\n" + FRAME.write_ndjson().encode(),
    "JSON Lines": FRAME.write_ndjson().encode(),
}


@pytest.mark.parametrize("content", FILES.values(), ids=FILES)
def test_the_content_tells_the_format(saved, any_partitioning, content):
    found = read(saved(content, "data [1].csv"))
    assert found.columns == COLUMNS
    assert found.table.checksum() == hashlib.sha256(content).hexdigest()


@pytest.mark.parametrize("content", FILES.values(), ids=FILES)
def test_a_truncated_file_is_refused(saved, content):
    with pytest.raises(InputError, match=r"truncated|not valid JSON"):
        read(saved(content[: len(content) * 4 // 5 - 1]))


@pytest.mark.parametrize("content", [CSV, FILES["gzip"], FILES["Parquet"]])
def test_standard_input(monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert read("-").columns == COLUMNS


def test_a_hive_folder(saved, tmp_path):
    saved(written(pl.DataFrame({"x": [1]}).write_parquet), "k=2/town=New%20York/a.parquet")
    later = pl.DataFrame({"y": ["b"], "x": [2.5]})
    saved(written(later.write_parquet), "k=10/town=__HIVE_DEFAULT_PARTITION__/a.parquet")
    saved("", "_SUCCESS")
    saved("junk", "k=2/.a.parquet.crc")
    expected = {"x": [1, 2.5], "k": [2, 10], "town": ["New York", None], "y": [None, "b"]}
    assert read(tmp_path).columns == read(f"{tmp_path}/**/*.parquet").columns == expected
    assert "Not every file has 'y'" in read(tmp_path).notes
    assert len(read(tmp_path).table.partitions) == 1
    assert len(input_paths(tmp_path)) == 2


def test_files_of_different_tables_are_refused(saved, tmp_path):
    saved("a,b\n1,2\n", "one.csv")
    saved("c,d\n1,2\n", "two.csv")
    with pytest.raises(InputError, match=r"one\.csv and two\.csv are not parts of one table"):
        read(tmp_path)


def test_what_is_not_there(saved, tmp_path):
    with pytest.raises(InputError, match="holds no"):
        read(tmp_path)
    saved(CSV, "sales.csv")
    with pytest.raises(InputError, match=r"Did you mean 'sales\.csv'"):
        read(tmp_path / "sale.csv")
    for data in ("", "x" * 5000, "a\0b", [1, 2], pd.Series([1])):
        with pytest.raises(InputError):
            read(data)


def test_every_arrow_type(tmp_path):
    moment = datetime(2024, 1, 31, 15, 4)
    cases = {
        "uint64": (pa.array([2**64 - 1], pa.uint64()), "label", str(2**64 - 1)),
        "int8": (pa.array([3], pa.int8()), "integer", 3),
        "half": (pa.array(np.array([1.5], np.float16)), "float", 1.5),
        "nan": (pa.array([float("nan")]), "empty", None),
        "decimal": (pa.array([Decimal("1.25")]), "float", 1.25),
        "date": (pa.array([date(2024, 1, 31)]), "datetime", datetime(2024, 1, 31)),
        "zoned": (pa.array([moment], pa.timestamp("ns", "Asia/Tokyo")), "datetime", moment),
        "for ever": (pa.array([2**31 - 1], pa.date32()), "datetime", datetime(9999, 12, 31)),
        "duration": (pa.array([timedelta(milliseconds=1500)]), "float", 1.5),
        "time": (pa.array([time(9, 30)]), "label", "09:30:00"),
        "dictionary": (pa.array(["7"]).dictionary_encode(), "label", "7"),
        "binary": (pa.array([b"\xff"]), "nested", '"ff"'),
        "list": (pa.array([[1, 2]]), "nested", "[1, 2]"),
        "struct": (pa.array([{"a": moment}]), "nested", '{"a": "2024-01-31 15:04:00"}'),
        "null": (pa.array([None]), "empty", None),
        "text": (pa.array([" 12 "]), "integer", 12),
        "*": (pa.array([True]), "boolean", True),
    }
    others = {
        "map": pa.array([[("k", 1)]], pa.map_(pa.string(), pa.int8())),
        "uuid": pa.array([bytes(range(16))], pa.uuid()),
        "array": pa.array([[1.0, 2.0]], pa.list_(pa.float32(), 2)),
    }
    table = pa.table({name: case[0] for name, case in cases.items()} | others)
    pq.write_table(table, tmp_path / "t.parquet")
    found = read(tmp_path / "t.parquet")
    for name, (_, storage, value) in cases.items():
        assert (name, found.storages[name], found.columns[name]) == (name, storage, [value])
    assert {found.storages[name] for name in others} == {"nested"}


def as_stream(table, file):
    with pa.ipc.new_stream(file, table.schema) as writer:
        writer.write(table)


def as_file(table, file):
    with pa.ipc.new_file(file, table.schema) as writer:
        writer.write(table)


@pytest.mark.parametrize("write", [pq.write_table, as_file, as_stream, None])
def test_arrow_types_that_polars_lacks(saved, any_partitioning, capfd, write):
    moment, huge = datetime(2024, 1, 31, 15, 4), "1" + "0" * 45 + ".5"
    cases = {
        "offset": (pa.array([moment, None], pa.timestamp("us", "+05:30")), [moment, None]),
        "zulu": (pa.array([moment, None], pa.timestamp("ns", "Z")), [moment, None]),
        "decimal": (pa.array([Decimal("1.250"), None], pa.decimal256(50, 3)), [1.25, None]),
        "huge": (pa.array([Decimal(huge)] * 2, pa.decimal256(50, 1)), [huge] * 2),
        "view": (pa.array([[1, 2], None], pa.list_view(pa.int8())), ["[1, 2]", None]),
        "bytes": (pa.array(["é".encode(), None]), ["é", None]),
        "plain": (pa.array([1, 2]), [1, 2]),
    }
    if write is not pq.write_table:
        cases["runs"] = pa.RunEndEncodedArray.from_arrays([2], ["a"]), ["a", "a"]
    elif pa.__version__.startswith("18."):  # The lowest release cannot write it.
        del cases["view"]
    table = pa.table({name: values for name, (values, _) in cases.items()})
    if write:
        data = saved(written(partial(write, table)))
    else:
        data = pd.DataFrame({n: pd.arrays.ArrowExtensionArray(table[n]) for n in cases})
    assert read(data).columns == {name: expected for name, (_, expected) in cases.items()}
    assert not capfd.readouterr().err  # polars prints its panics.


def test_bytes_are_labels_unless_they_are_not_text():
    frame = pd.DataFrame({b"name": [b"up", None], "blob": [b"\0\1", b"a"], "raw": [b"\xff", None]})
    frame["level"] = pd.Categorical([b"a", b"b"])
    found = read(frame)
    assert found.storages == {"name": "label", "blob": "nested", "raw": "nested", "level": "label"}
    assert (found.columns["name"], found.columns["level"]) == (["up", None], ["a", "b"])


@pytest.mark.parametrize(
    ("labels", "target"), [([0, 1, 2], "2"), ([("a", "min"), ("a", "max"), ("y", "")], "y")]
)
def test_options_take_the_labels_of_pandas(labels, target):
    frame = pd.DataFrame([[n * 7 % 5, n, [b"bad", b"good"][n % 2]] for n in range(40)])
    frame.columns = pd.Index(labels)
    first, second, last = frame.columns
    kinds = {first: "categorical"}
    found = featureaudit.audit(frame, target=last, exclude=[second], kinds=kinds, depth="quick")
    assert found.audit.target.name == target
    assert [column.kind for column in found.audit.columns] == ["categorical"] * 2


def test_pandas_types(any_partitioning):
    frame = pd.DataFrame(
        {
            "nullable": pd.array([2**60 + 1, None], "Int64"),
            "flag": pd.array([True, None], "boolean"),
            "mixed": [1, "a"],
            "objects": pd.array([Decimal("1.5"), np.float32(2)], object),
            "level": pd.Categorical([3, None]),
            "text": ["a", None],
            "zoned": pd.to_datetime(["2024-01-01 01:00+01:00", None]),
            "seconds": np.array(["2024-01-01", "NaT"], "M8[s]"),
            "wait": pd.to_timedelta(["90s", None]),
            "month": pd.PeriodIndex(["2024-01", None], freq="M"),
            "sparse": pd.arrays.SparseArray([0, 2]),
            "arrow": pd.array([1, None], "int64[pyarrow]"),
            "lists": [[1], {"a": 2}],
            "complex": [1j, 2j],
            0: [0.5, np.nan],
        }
    ).set_axis(pd.Index(["r", "s"], name="row"))
    before = frame.copy()
    new_year = [datetime(2024, 1, 1), None]
    assert read(frame).columns == {
        "row": ["r", "s"],
        "nullable": [2**60 + 1, None],
        "flag": [True, None],
        "mixed": ["1", "a"],
        "objects": [1.5, 2],
        "level": ["3", None],
        "text": ["a", None],
        "zoned": new_year,
        "seconds": new_year,
        "wait": [90, None],
        "month": new_year,
        "sparse": [0, 2],
        "arrow": [1, None],
        "lists": ["[1]", '{"a": 2}'],
        "complex": ["1j", "2j"],
        "0": [0.5, None],
    }
    pd.testing.assert_frame_equal(frame, before)


def test_frames_have_a_checksum_of_their_content():
    same = {read(data).table.checksum() for data in (FRAME, FRAME.lazy(), FRAME.to_pandas())}
    assert len(same) == 1
    assert read(FRAME.with_columns(n=pl.col("n") + 1)).table.checksum() not in same
    assert FRAME.to_dict(as_series=False) == COLUMNS


def test_excel_as_people_lay_it_out(saved):
    rows = [
        ["Sales report"],
        [],
        ["day", "at", "code", "rate", "paid", 2024],
        [date(2024, 1, 31), time(9, 30), "007", 1.234567890123e-7, True, 1],
        [datetime(2024, 2, 1, 8, 15), time(10), 12, 0.1, False, "n/a"],
        [],
        ["Total", None, None, 0.1],
    ]
    path = saved(workbook(Cover=[["Read me"]], Data=rows, Other=[["k"], [5]]), "book.xlsx")
    assert read(path).columns == {
        "day": [datetime(2024, 1, 31), datetime(2024, 2, 1, 8, 15)],
        "at": [34_200, 36_000],
        "code": ["007", "12"],
        "rate": [1.234567890123e-7, 0.1],
        "paid": [True, False],
        "2024": [1, None],
    }
    assert read(path, sheet="other").columns == read(path, sheet="3").columns == {"k": [5]}
    with pytest.raises(InputError, match="Did you mean 'Data'"):
        read(path, sheet="Date")
    with pytest.raises(InputError, match="no rows"):
        read(saved(workbook(Empty=[])))


def test_json_values_that_change(saved, any_partitioning):
    lines = '{"a": 1, "b": true, "d": 1}\n\n{"a": NaN, "b": "x", "c": [1], "d": 1' + "0" * 30 + "}"
    assert read(saved(lines)).columns == {
        "a": [1, None],
        "b": ["true", "x"],
        "d": ["1", "1" + "0" * 30],
        "c": [None, "[1]"],
    }
    with pytest.raises(InputError, match=r"Line 2 .* not valid JSON"):
        read(saved('{"a": 1}\n{"a": oops}\n{"a": 3}\n'))


def test_json_longer_than_one_piece(saved):
    rows = [{"n": n, "text": "é" * 997} for n in range(1500)]
    assert read(saved(json.dumps(rows, ensure_ascii=False))).columns["n"] == list(range(1500))


def test_spilled_partitions_are_removed(saved, tmp_path, monkeypatch):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    monkeypatch.setattr(limits, "STAGED_BYTES", 0)
    assert read(saved(CSV)).columns == COLUMNS
    with pytest.raises(KeyError), open_table(saved(CSV), ReadOptions()):
        assert list(scratch.glob("*/*"))
        raise KeyError
    with pytest.raises(InputError):
        read(saved(gzip.compress(b"a\tb\n1\t2\n1\t2\t3\n")))
    assert not list(scratch.iterdir())


class Elsewhere:
    """Stands in for a cluster: everything that travels is pickled."""

    remote = True

    def map(self, work, items):
        for item in items:
            task, argument = pickle.loads(pickle.dumps((work, item)))
            yield pickle.loads(pickle.dumps(task(argument)))


def test_a_cluster_reads_the_same_from_small_descriptions(saved, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "PARTITION_ROWS", 700)
    rows = "".join(f"{n},01/02/2024\n" for n in range(2000))
    saved("n,day\n" + rows, "1.csv")
    saved(gzip.compress(f"n,day\n{rows}0.5,13/02/2024\n".encode("utf-16")), "2.csv.gz")
    saved(written(pl.DataFrame({"n": [7], "day": [datetime.now(UTC)]}).write_parquet), "3.parquet")
    here, there = read(tmp_path), read(tmp_path, Elsewhere())
    assert there.columns == here.columns
    assert (there.notes, there.table.checksum()) == (here.notes, here.table.checksum())
    assert max(len(pickle.dumps(partition)) for partition in there.table.partitions) < 3000
    with pytest.raises(InputError, match="--scheduler"):
        read(FRAME, Elsewhere())


def test_limits(saved, monkeypatch):
    monkeypatch.setattr(limits, "FREELY_UNPACKED_BYTES", 1 << 20)
    monkeypatch.setattr(limits, "MOST_CELL_BYTES", 1 << 20)
    bomb = b"a,b\n" + b"0,0\n" * 1_000_000
    far_cell = workbook(Data=[["a"], *[[]] * 9_999, [None] * 9_999 + [1]])
    for content, message in [
        (gzip.compress(bomb), "unpacks to more"),
        (zstandard.compress(bomb), "unpacks to more"),
        (zipped({"a.csv": bomb}), "unpacks to more"),
        (gzip.compress(gzip.compress(gzip.compress(FILES["gzip"]))), "within archives"),
        (b"a," * 100_001 + b"\n", "100,002 columns"),
        (b"a,b\n1," + b"x" * 2_000_000, "'b' has a cell longer"),
        (far_cell, "limits for a workbook"),
    ]:
        with pytest.raises(InputError, match=message):
            read(saved(content))


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://ann:hunter2@db/sales",
        "postgresql://ann:hun/ter2@x?y@db/sales",
        "postgresql://ann:hunter2?key=1@db/sales",
        "postgresql://ann:1/hunter2&pass=1@db/sales",
        "postgresql://ann@db/sales?password=hunter2",
        "postgresql://db/sales?sslmode=require&password=x@hunter2",
        "mssql+pyodbc:///?odbc_connect=PWD%3Dhunter2",
        "ann:hunter2@db/sales",
        "host=db password=hunter2",
    ],
)
def test_names_hold_no_password(url):
    assert "ter2" not in display_name(url)


def test_a_damaged_sheet_is_refused(saved):
    content = bytearray(FILES["Excel"])
    at = content.index(b"xl/worksheets/sheet1.xml") + len("xl/worksheets/sheet1.xml")
    content[at : at + 8] = b"\xff" * 8
    with pytest.raises(InputError, match="damaged"):
        read(saved(bytes(content)))


def test_thousands_typed_as_text_in_a_workbook(saved):
    rows = [["typed", "stored", "padded"], ["12.000", 1.234, "1.250"], [250, 5, "2.000"]]
    found = read(saved(workbook(Data=rows), "book.xlsx"))
    assert found.columns == {"typed": [12000, 250], "stored": [1.234, 5], "padded": [1.25, 2]}
    assert "In 'typed', the mark" in found.notes
    assert "In 'padded', the mark" in found.notes
