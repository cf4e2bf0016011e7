import os
import sqlite3
from contextlib import closing
from datetime import datetime

import psycopg
import pytest
import sqlalchemy

from featureaudit.errors import InputError
from featureaudit.reading.sources import input_paths
from tests.reading.support import read

ODD_NAME = 'odd "%" name; --'
SETUP = [
    "CREATE TABLE sales (n integer, town text, day text)",
    "INSERT INTO sales VALUES (1, 'Oslo', '2024-01-31'), (2, NULL, NULL), (NULL, '5%:x', NULL)",
    'CREATE TABLE "odd ""%"" name; --" AS SELECT 7 AS n',
]
SALES = {
    "n": [1, 2, None],
    "town": ["Oslo", None, "5%:x"],
    "day": [datetime(2024, 1, 31), None, None],
}


@pytest.fixture
def sqlite(tmp_path):
    with closing(sqlite3.connect(tmp_path / "my shop.db")) as connection:
        connection.executescript(";".join(SETUP))
    return f"sqlite:///{tmp_path}/my shop.db"


@pytest.fixture
def postgres():
    url = os.environ.get("FEATUREAUDIT_TEST_POSTGRES")
    if not url:
        pytest.skip("no PostgreSQL: run the tests through .ci/postgres")
    name = f"reading_{os.getpid()}"
    with psycopg.connect(url, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
        own = f"{url.rpartition('/')[0]}/{name}"
        with psycopg.connect(own) as connection:
            connection.execute(";".join(SETUP))
        yield own
        server.execute(f"DROP DATABASE {name}")  # Fails if a connection was left open.


@pytest.fixture(params=["sqlite", "postgres"])
def url(request):
    return request.getfixturevalue(request.param)


def test_tables_and_queries(url, any_partitioning):
    assert read(url, table="sales").columns == SALES
    assert read(url, table=ODD_NAME).columns == {"n": [7]}
    query = "SELECT town, town FROM sales WHERE town LIKE '5%:x';"
    assert read(url, query=query).columns == {"town": ["5%:x"], "town_2": ["5%:x"]}


def test_the_checksum_follows_the_rows(url):
    queries = ["SELECT n FROM sales", "SELECT n FROM sales ", "SELECT n + 1 AS n FROM sales"]
    first, again, changed = (read(url, query=query).table.checksum() for query in queries)
    assert first == again != changed


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "--table or --query.*'sales'"),
        ({"table": "sale"}, "Did you mean 'sales'"),
        ({"table": "sales; DROP TABLE sales"}, "no table"),
        ({"table": "sales", "query": "SELECT 1"}, "not both"),
        ({"query": "SELECT nothing_such FROM sales"}, "nothing_such"),
        ({"query": "SELECT * FROM sales WHERE n > 9"}, "no rows"),
        ({"query": "DELETE FROM sales RETURNING n"}, "Could not read"),
        ({"query": "SELECT 1; COMMIT; DELETE FROM sales; COMMIT"}, "Could not read"),
    ],
)
def test_refusals_leave_the_data_alone(url, options, message):
    with pytest.raises(InputError, match=message):
        read(url, **options)
    assert read(url, table="sales").columns == SALES


def test_sqlite_files(sqlite, tmp_path):
    assert input_paths(sqlite) == [tmp_path / "my shop.db"]
    assert read(tmp_path / "my shop.db", table="sales").columns == SALES
    mixed = read(sqlite, query="SELECT 1 AS x UNION ALL SELECT 'one'")
    assert mixed.columns == {"x": ["1", "one"]}
    with pytest.raises(InputError, match="no SQLite file"):
        read(f"sqlite:///{tmp_path}/other.db", table="sales")
    with pytest.raises(InputError):
        read(sqlite, query=f"VACUUM INTO '{tmp_path}/other.db'")
    assert not (tmp_path / "other.db").exists()


def test_postgres_types(postgres):
    query = """SELECT 1.25::numeric a, '2024-01-01 01:00+01'::timestamptz b, '90s'::interval c,
        '{"k": 1}'::jsonb d, ARRAY[1, 2] e, true f, 'infinity'::date g, '09:30'::time h"""
    assert read(postgres, query=query).columns == {
        "a": [1.25],
        "b": [datetime(2024, 1, 1)],
        "c": [90],
        "d": ['{"k": 1}'],
        "e": ["[1, 2]"],
        "f": [True],
        "g": [datetime(9999, 12, 31)],
        "h": ["09:30:00"],
    }
    assert read(postgres, table="public.sales").columns == SALES


def test_the_password_stays_secret_and_may_come_from_the_environment(postgres, monkeypatch):
    address = sqlalchemy.make_url(postgres)
    found = read(postgres, table="sales")
    assert address.password not in found.table.name + found.notes
    for wrong in ("hunter2", "hun@ter2"):
        with pytest.raises(InputError) as refusal:
            read(postgres.replace(address.password, wrong), table="sales")
        assert "ter2" not in str(refusal.value)
        assert refusal.value.__cause__ is None
    monkeypatch.setenv("FEATUREAUDIT_DB_PASSWORD", address.password)
    assert read(postgres.replace(f":{address.password}", ""), table="sales").columns == SALES


def test_an_unknown_kind_of_database():
    with pytest.raises(InputError, match="nosuchbase"):
        read("nosuchbase:///sales", table="sales")
