import os
import sqlite3
import sys
import tempfile
from contextlib import closing
from datetime import datetime
from pathlib import Path

import duckdb
import psycopg
import pytest
import sqlalchemy
from pymysql.constants import CLIENT

from featureaudit.errors import InputError
from featureaudit.reading.sources.paths import input_paths
from tests.reading.support import read

ODD_NAME = 'odd "%" name; --'
SETUP = [
    "CREATE TABLE sales (n integer, town text, day text)",
    "INSERT INTO sales VALUES (1, 'Oslo', '2024-01-31'), (2, NULL, NULL), (NULL, '5%:x', NULL)",
    'CREATE TABLE "odd ""%"" name; --" AS SELECT 7 AS n',
]
ROUTINES = [
    "CREATE FUNCTION emptied() RETURNS integer BEGIN DELETE FROM sales; RETURN 1; END",
    "CREATE PROCEDURE wipe() BEGIN SET SESSION TRANSACTION READ WRITE; TRUNCATE sales; END",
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


@pytest.fixture
def mariadb():
    url = os.environ.get("FEATUREAUDIT_TEST_MARIADB")
    if not url:
        pytest.skip("no MariaDB: run the tests through .ci/mariadb")
    name = f"reading_{os.getpid()}"
    with sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool).connect() as server:
        run = server.execution_options(no_parameters=True).exec_driver_sql
        for statement in (f"CREATE DATABASE {name}", f"USE {name}", "SET sql_mode = ANSI_QUOTES"):
            run(statement)
        for statement in (*SETUP, *ROUTINES):
            run(statement)
        # As with mysqlclient, the driver lets several statements through.
        yield f"{url.rpartition('/')[0]}/{name}?client_flag={CLIENT.MULTI_STATEMENTS}"
        run(f"DROP DATABASE {name}")


@pytest.fixture
def duck(tmp_path):
    with duckdb.connect(tmp_path / "shop.duckdb") as connection:
        connection.execute(";".join(SETUP))
    return f"duckdb:///{tmp_path}/shop.duckdb"


@pytest.fixture(params=["sqlite", "postgres", "mariadb", "duck"])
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
    ],
)
def test_refusals_leave_the_data_alone(url, options, message):
    with pytest.raises(InputError, match=message):
        read(url, **options)
    assert read(url, table="sales").columns == SALES


WRITES = [
    "DROP TABLE sales",
    "truncate sales",
    "ALTER TABLE sales RENAME TO gone",
    "DELETE FROM sales RETURNING n",
    "/* SELECT */ DROP TABLE sales",
    "COMMIT; DROP TABLE sales",
    "SELECT 1; COMMIT; DELETE FROM sales; COMMIT",
    "SELECT ';'; SET SESSION TRANSACTION READ WRITE; DROP TABLE sales",
    "SELECT 1; COMMIT; BEGIN READ WRITE; DROP TABLE sales; COMMIT",
    "SELECT set_config('transaction_read_only', 'off', false)",
    "SET STATEMENT tx_read_only = 0 FOR DROP TABLE sales",
    "/*!SET STATEMENT tx_read_only = 0 FOR CREATE OR REPLACE TABLE sales AS */ SELECT n",
    "BEGIN NOT ATOMIC SET SESSION TRANSACTION READ WRITE; DROP TABLE sales; END",
    "CALL wipe()",
    "SELECT emptied()",
    "WITH one AS (SELECT 1) DELETE FROM sales RETURNING n",
    "WITH gone AS (DELETE FROM sales RETURNING n) SELECT * FROM gone",
    "SELECT * FROM sales INTO OUTFILE '{folder}/copy'",
    "COPY sales TO '{folder}/copy'",
    "WITH saved AS (COPY sales TO '{folder}/copy') SELECT 1",
    "EXPORT DATABASE '{folder}/copy'",
    "ATTACH '{folder}/copy' AS other",
]


def test_no_query_changes_a_table_or_writes_a_file(url):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o777)  # The servers run as other users.
        for query in WRITES:
            with pytest.raises(InputError, match=r"only reads rows|Could not read"):
                read(url, query=query.format(folder=folder))
            assert read(url, table="sales").columns == SALES, query
            assert not list(Path(folder).iterdir()), query


@pytest.mark.parametrize("database", ["sqlite", "postgres", "mariadb", "duck"])
def test_the_database_itself_refuses_to_write(database, request, monkeypatch):
    url = request.getfixturevalue(database)
    monkeypatch.setattr("featureaudit.reading.sources.database._require_one_query", lambda *_: None)
    for query in ("DROP TABLE sales", "TRUNCATE sales", "COMMIT; DROP TABLE sales"):
        with pytest.raises(InputError, match="Could not read"):
            read(url, query=query)
        assert read(url, table="sales").columns == SALES, query


def test_comments_and_quotes_may_hold_anything(url):
    query = """-- Don't; drop
        /* it's; fine */ WITH t AS (SELECT 'a''; into outfile' AS "x;y") SELECT * FROM t; -- end"""
    assert read(url, query=query).columns == {"x;y": ["a'; into outfile"]}


@pytest.mark.parametrize(
    ("database", "query"),
    [
        ("mariadb", "# it's; fine\n(SELECT 'a\\'; b' AS `x`)"),
        ("postgres", "SELECT E'a\\'; b' AS x"),
        ("postgres", "SELECT $tag$a'; b$tag$ AS x"),
        ("duck", "FROM (SELECT $$a'; b$$ AS x)"),
    ],
)
def test_each_database_has_its_own_quotes(database, query, request):
    assert read(request.getfixturevalue(database), query=query).columns == {"x": ["a'; b"]}


def test_a_mistyped_duckdb_path_creates_no_file(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        read(f"duckdb:///{tmp_path}/typo.duckdb", table="sales")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("url", ["duckdb://", "duckdb:///:memory:"])
def test_duckdb_in_memory_queries_files(url, saved):
    path = saved("n\n1\n2\n")
    assert read(url, query=f"SELECT n FROM '{path}'").columns == {"n": [1, 2]}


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
        "h": [34_200],
    }
    assert read(postgres, table="public.sales").columns == SALES


def test_postgres_values_that_copy_escapes_or_python_lacks(postgres, any_partitioning):
    query = r"""SELECT * FROM (VALUES
        (E'a\tb\nc\\n', '0044-03-15 BC'::date, '1900-01-01 00:00+00'::timestamptz, 2::numeric,
            'NaN'::float8, 'up'::bytea, '{2024-01-31}'::date[]),
        ('"x', '2024-01-31', '-infinity', 1.5, '-Infinity', NULL, NULL),
        (NULL, '12024-01-31', '2024-01-01 05:30:00.5+05:30', NULL, 0.1::float8 + 0.2, 'on', NULL)
    ) t (a, b, c, d, e, f, g)"""
    settings = "-c DateStyle=SQL,DMY -c TimeZone=Asia/Kolkata -c extra_float_digits=0"
    assert read(f"{postgres}?options={settings}", query=query).columns == {
        "a": ["a\tb\nc\\n", '"x', None],
        "b": [datetime.min, datetime(2024, 1, 31), datetime(9999, 12, 31)],
        "c": [datetime(1900, 1, 1), datetime.min, datetime(2024, 1, 1, microsecond=500_000)],
        "d": [2, 1.5, None],
        "e": [None, float("-inf"), 0.1 + 0.2],
        "f": ["up", None, "on"],
        "g": ['["2024-01-31"]', None, None],
    }
    day_first = read(f"{postgres}?options={settings}", query="SELECT '01/02/2024'::date AS d")
    assert day_first.columns == {"d": [datetime(2024, 2, 1)]}
    lone = read(postgres, query="VALUES (''), ('x'), (NULL), ('')")
    assert lone.columns == {"column1": [None, "x", None, None]}
    wide = read(postgres, query="SELECT 1152921504606846977.5 AS n")
    assert wide.columns == {"n": ["1152921504606846977.5"]}


def test_a_query_cannot_reach_out_of_copy(postgres):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o777)
        with pytest.raises(InputError, match="syntax error"):
            read(postgres, query=f"SELECT 1) TO '{folder}/copy' (HEADER")
        assert not list(Path(folder).iterdir())


def test_a_query_that_fails_half_way_gives_no_table(postgres, any_partitioning):
    with pytest.raises(InputError, match="division by zero"):
        read(postgres, query="SELECT 1 / (9 - n) FROM generate_series(1, 20) n")


def test_a_sql_ascii_database(postgres):
    name = f"ascii_{os.getpid()}"
    url = f"{postgres.rpartition('/')[0]}/{name}"
    with psycopg.connect(postgres, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name} ENCODING SQL_ASCII TEMPLATE template0")
        with psycopg.connect(url) as connection:
            rows = r"(E'caf\303\251'), (E'caf\351')"
            connection.execute(f'CREATE TABLE "é" (où) AS VALUES {rows}'.encode())
        assert read(url).columns == {"où": ["café", "café"]}
        assert read(url, encoding="cp1251").columns == {"où": ["café", "cafй"]}
        server.execute(f"DROP DATABASE {name}")


def test_duckdb_files(duck, tmp_path, monkeypatch):
    path = (tmp_path / "shop.duckdb").rename(tmp_path / "my 50% ?.db")
    before = path.read_bytes()
    assert read(path, table="sales").columns == SALES
    query = "SELECT '2024-01-01 01:00:00+01'::timestamptz a, INTERVAL 90 SECOND b, 1.25 c"
    assert read(path, query=query).columns == {"a": [datetime(2024, 1, 1)], "b": [90], "c": [1.25]}
    with pytest.raises(InputError, match=r"--table or --query.*'sales'"):
        read(path)
    assert path.read_bytes() == before
    monkeypatch.setitem(sys.modules, "duckdb_engine", None)
    with pytest.raises(InputError, match=r"featureaudit\[duckdb\]"):
        read(path, table="sales")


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
