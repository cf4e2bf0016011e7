"""A table or a query of a SQL database, fetched in batches and without the right to write."""

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from featureaudit.config.settings import ReadOptions
from featureaudit.errors import AuditError, InputError, did_you_mean
from featureaudit.phrasing import listed
from featureaudit.reading import limits
from featureaudit.reading.batches import Batches, Chunk, Source, first_line, needs_extra
from featureaudit.reading.sources.frames import PROBED_ROWS, object_series, rows_that_fit
from featureaudit.reading.sources.paths import (
    PASSWORD_VARIABLE,
    display_name,
    scheme_of,
    sqlite_path,
    without_secrets,
)
from featureaudit.reading.staging import Stage
from featureaudit.reading.text.layout import unique_names
from featureaudit.reading.text.streams import Stream

DATABASE_FILES = {"sqlite": rb"SQLite format 3\0", "duckdb": rb"(?s:.{8})DUCK..\0\0"}
_BATCH_CELLS = 500_000  # Rows arrive as Python objects, which are large.
_CONNECT_SECONDS = 15
_READ_ONLY = {
    "postgresql": "SET TRANSACTION READ ONLY",
    # The whole session, because DROP and TRUNCATE end a transaction before they run.
    "mysql": "SET SESSION TRANSACTION READ ONLY",
    "mariadb": "SET SESSION TRANSACTION READ ONLY",
    "oracle": "SET TRANSACTION READ ONLY",
}
_WRITES_ELSEWHERE = (sqlite3.SQLITE_ATTACH, sqlite3.SQLITE_DETACH)

_READS = re.compile(r"(?i)[\s(]*(SELECT|WITH|VALUES|TABLE|FROM|(UN)?PIVOT|SUMMARIZE|SHOW)\b")
# A second statement, or one of the ways in which a query of MySQL or DuckDB writes a file.
_DOES_MORE = re.compile(
    r"(?i);\s*[^\s;]|\bINTO\s+(OUT|DUMP)FILE\b|\b(AS|MATERIALIZED)[\s(]*\(\s*COPY\b"
)
_QUOTES_AND_COMMENTS = re.compile(
    r"""(?s)\b[Ee]'(\\.|[^'\\])*'|'[^']*'|"[^"]*"|`[^`]*`|(\$\w*\$).*?\2|--[^\r\n]*|/\*.*?\*/"""
)
# MySQL escapes with backslashes, and runs what is in a /*! comment.
_MYSQL_QUOTES_AND_COMMENTS = re.compile(
    r"""(?s)'(\\.|[^'\\])*'|"(\\.|[^"\\])*"|`[^`]*`|(#|--(?=\s))[^\n]*|/\*(?!M?!).*?\*/"""
)


@dataclass(frozen=True)
class DatabaseFile:
    engine: str
    path: Path


def file_engine(stream: Stream) -> str:
    """The database whose file this is, if any."""
    head = stream.read(0, 16)
    return next((engine for engine, magic in DATABASE_FILES.items() if re.match(magic, head)), "")


def database_source(
    url: str | DatabaseFile, name: str, options: ReadOptions, stage: Stage
) -> Source:
    if options.query and options.table:
        raise InputError("Give --query or --table, not both.")
    notes: list[str] = []
    return Source(_chunks(url, name, options, stage, notes), notes)


def _chunks(
    url: str | DatabaseFile, name: str, options: ReadOptions, stage: Stage, notes: list[str]
) -> Iterator[Chunk]:
    with _connected(url, name) as connection:
        dialect = connection.dialect
        if options.query:
            _require_one_query(options.query, dialect.name)
        if read_only := _READ_ONLY.get(dialect.name):
            connection.exec_driver_sql(read_only)
        query = options.query or f"SELECT * FROM {_table(connection, options.table, name, notes)}"
        if dialect.driver == "psycopg":
            from featureaudit.reading.sources.postgres import copied

            statement = query[: len(_code(query, dialect.name).partition(";")[0])]
            batches = copied(connection.connection.driver_connection, statement, options.encoding)
        else:
            batches = _fetched(connection, query.strip().rstrip(";"))
        with closing(batches):
            for header, columns in batches:
                names, _, renamed = unique_names(header)
                notes += renamed
                yield stage.hold(dict(zip(names, columns, strict=True)))


def _fetched(connection: Any, query: str) -> Batches:
    # Without parameters, a % or a :name in the query is only text.
    streaming = connection.execution_options(stream_results=True, no_parameters=True)
    with streaming.exec_driver_sql(query) as result:
        header = list(result.keys())
        most = min(limits.partition_rows(len(header)), _BATCH_CELLS // len(header) + 1)
        size = min(most, PROBED_ROWS)
        while rows := result.fetchmany(size):
            columns = list(map(object_series, zip(*rows, strict=True)))
            yield header, columns
            size = min(most, rows_that_fit(columns))


def _code(query: str, dialect: str) -> str:
    """The query with its quotations and comments blanked out."""
    inert = _MYSQL_QUOTES_AND_COMMENTS if dialect in ("mysql", "mariadb") else _QUOTES_AND_COMMENTS
    return inert.sub(lambda found: " " * len(found[0]), query)


def _require_one_query(query: str, dialect: str) -> None:
    """Other statements could end the read-only state, or write files in spite of it."""
    code = _code(query, dialect)
    if not _READS.match(code) or _DOES_MORE.search(code):
        raise InputError("--query must be one statement that only reads rows, such as a SELECT.")


def _table(connection: Any, asked: str | None, database: str, notes: list[str]) -> str:
    """The table's name, quoted as an identifier."""
    import sqlalchemy

    inspector = sqlalchemy.inspect(connection)
    known = sorted(inspector.get_table_names() + inspector.get_view_names())
    listing = f" Its tables are {listed(list(map(repr, known)), 12)}." if known else ""
    if asked is None and len(known) != 1:
        raise InputError(f"Say what to read from {database} with --table or --query.{listing}")
    table = known[0] if asked is None else asked
    schema, _, inner = table.partition(".")
    if table in known or inspector.has_table(table):
        parts = [table]
    elif inner and schema in inspector.get_schema_names() and inspector.has_table(inner, schema):
        parts = [schema, inner]
    else:
        hint = did_you_mean(table, known) or listing
        raise InputError(f"{database} has no table {table!r} (given as --table).{hint}")
    notes.append(f"Read table {table!r}.")
    quoted = ".".join(map(connection.dialect.identifier_preparer.quote_identifier, parts))
    # The quoting doubles each % for drivers that use it for parameters, and none are passed.
    return quoted.replace("%%", "%") if "format" in connection.dialect.paramstyle else quoted


@contextmanager
def _connected(url: str | DatabaseFile, name: str) -> Iterator[Any]:
    is_duckdb = (url.engine if isinstance(url, DatabaseFile) else scheme_of(url)) == "duckdb"
    try:
        if is_duckdb:
            with needs_extra("duckdb", name):
                import duckdb_engine  # noqa: F401
        import sqlalchemy

        engine = _engine(sqlalchemy, url)
        try:
            with engine.connect() as connection:
                yield connection
        finally:
            engine.dispose()
    except AuditError:
        raise
    except ImportError as error:
        raise InputError(
            f"Reading {name} needs the package {error.name}. Install featureaudit[sql], which"
            " covers SQLite and PostgreSQL, or the driver of your database."
        ) from None
    # Drivers raise what they like, and the cause is dropped because it may quote the password.
    except Exception as error:
        said = without_secrets(str(getattr(error, "orig", error)), str(url))
        reason = first_line(Exception(said))
        raise InputError(f"Could not read {name}: {reason}.") from None


def _engine(sqlalchemy: Any, url: str | DatabaseFile) -> Any:
    if isinstance(url, str) and url.startswith("sqlite"):
        path = sqlite_path(url)
        if path is None or not path.is_file():
            raise InputError(f"There is no SQLite file at {display_name(url)}.")
        url = DatabaseFile("sqlite", path)
    if isinstance(url, DatabaseFile):
        if url.engine == "duckdb":
            return _duckdb(sqlalchemy, sqlalchemy.URL.create("duckdb", database=str(url.path)))
        return sqlalchemy.create_engine("sqlite://", creator=partial(_open_sqlite, url.path))
    address = _address(sqlalchemy, url)
    if address.get_backend_name() == "duckdb":
        return _duckdb(sqlalchemy, address)
    if address.password is None and (password := os.environ.get(PASSWORD_VARIABLE)):
        address = address.set(password=password)
    if address.drivername in ("postgres", "postgresql"):
        address = address.set(drivername="postgresql+psycopg")
    if "psycopg" in address.drivername and "connect_timeout" not in address.query:
        address = address.update_query_dict({"connect_timeout": str(_CONNECT_SECONDS)})
    if address.drivername == "postgresql+psycopg":
        address = address.update_query_dict({"client_encoding": "utf8"})
    return sqlalchemy.create_engine(address)


def _duckdb(sqlalchemy: Any, address: Any) -> Any:
    on_disk = not (address.database or ":memory:").startswith(":memory:")
    # A view in the file could otherwise have it download an extension.
    config = {"autoinstall_known_extensions": False}
    return sqlalchemy.create_engine(address, connect_args={"read_only": on_disk, "config": config})


def _address(sqlalchemy: Any, url: str) -> Any:
    try:
        address = sqlalchemy.make_url(url)
        # The tail of a password with a bare @ would be looked up as a host.
        if "@" not in f"{address.host}{address.database}":
            return address
    except (ValueError, sqlalchemy.exc.ArgumentError):
        pass
    raise InputError(
        "The database URL is not of the form dialect://user:password@host:port/database. Write an"
        f" @ in the password as %40, or put the password in {PASSWORD_VARIABLE}."
    )


def _open_sqlite(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)
    connection.text_factory = lambda text: text.decode(errors="replace")
    connection.set_authorizer(lambda action, *_: int(action in _WRITES_ELSEWHERE))
    return connection
