import sys

import deltalake
import polars as pl
import pytest

from featureaudit.errors import InputError
from tests.reading.support import read

FRAME = pl.DataFrame({"n": [1, 2, 3], "town": ["Oslo", "Lima", "Oslo"]})


@pytest.fixture
def delta(tmp_path):
    folder = tmp_path / "my sales"
    for _ in range(2):
        deltalake.write_deltalake(folder, FRAME.to_arrow(), mode="overwrite", partition_by="town")
    deltalake.DeltaTable(folder).delete("n = 3")
    return folder


def test_a_delta_table_is_read_through_its_log(delta):
    found = read(delta)
    assert sorted(zip(*found.columns.values(), strict=True)) == [(1, "Oslo"), (2, "Lima")]
    assert "version 2 of a Delta Lake table" in found.notes
    assert found.table.checksum() == read(str(delta)).table.checksum()


def test_its_files_are_not_read_without_the_log(delta):
    for data in (delta / "town=Oslo", f"{delta}/**/*.parquet", delta.parent):
        with pytest.raises(InputError, match=r"Delta Lake table.*Give that folder itself"):
            read(data)


def test_the_extra_is_named(delta, monkeypatch):
    monkeypatch.setitem(sys.modules, "deltalake", None)
    with pytest.raises(InputError, match=r"featureaudit\[delta\]"):
        read(delta)


@pytest.mark.parametrize("lost", ["_delta_log/*.json", "*/*.parquet"])
def test_a_damaged_delta_table(delta, lost):
    for file in delta.glob(lost):
        file.write_text("{damaged")
    with pytest.raises(InputError, match=r"Could not read .* as a Delta Lake table"):
        read(delta)


@pytest.mark.parametrize(
    ("log", "name"),
    [("metadata/v1.metadata.json", "Iceberg"), (".hoodie/hoodie.properties", "Hudi")],
)
def test_other_table_formats_are_refused_by_name(saved, tmp_path, log, name):
    saved("{}", log)
    (tmp_path / "data").mkdir()
    FRAME.write_parquet(tmp_path / "data/0.parquet")
    for data in (tmp_path, tmp_path / "data"):
        with pytest.raises(InputError, match=name):
            read(data)
    assert read(tmp_path / "data/0.parquet").table.rows == 3
