"""A table or a query of a SQL database, fetched in batches and without the right to write."""

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from featureaudit.config.settings import ReadOptions
from featureaudit.errors import AuditError, InputError, did_you_mean
from featureaudit.phrasing import listed
from featureaudit.reading import limits
from featureaudit.reading.batches import Chunk, Source, first_line
from featureaudit.reading.sources.paths import display_name, sqlite_path
from featureaudit.reading.staging import Stage
from featureaudit.reading.text.layout import unique_names
from featureaudit.reading.types.values import from_objects

PASSWORD_VARIABLE = "FEATUREAUDIT_DB_PASSWORD"
_BATCH_CELLS = 500_000  # Rows arrive as Python objects, which are large.
_FIRST_BATCH_ROWS = 1_000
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


def database_source(url: str | Path, options: ReadOptions, stage: Stage) -> Source:
    """`url` may also be the path of a SQLite file."""
    if options.query and options.table:
        raise InputError("Give --query or --table, not both.")
    notes: list[str] = []
    return Source(_chunks(url, options, stage, notes), notes)


def _chunks(
    url: str | Path, options: ReadOptions, stage: Stage, notes: list[str]
) -> Iterator[Chunk]:
    name = display_name(url)
    with _connected(url) as connection:
        if options.query:
            _require_one_query(options.query, connection.dialect.name)
        if read_only := _READ_ONLY.get(connection.dialect.name):
            connection.exec_driver_sql(read_only)
        query = options.query or f"SELECT * FROM {_table(connection, options.table, name, notes)}"
        # Without parameters, a % or a :name in the query is only text.
        streaming = connection.execution_options(stream_results=True, no_parameters=True)
        with streaming.exec_driver_sql(query.strip().rstrip(";")) as result:
            names, _, renamed = unique_names(list(result.keys()))
            notes += renamed
            most = min(limits.partition_rows(len(names)), _BATCH_CELLS // len(names) + 1)
            size = min(most, _FIRST_BATCH_ROWS)
            while rows := result.fetchmany(size):
                columns = list(map(from_objects, zip(*rows, strict=True)))
                yield stage.hold(dict(zip(names, columns, strict=True)))
                row_bytes = sum(values.estimated_size() for values in columns) / len(rows)
                size = min(most, int(limits.PARTITION_BYTES / (row_bytes + 1)) + 1)


def _require_one_query(query: str, dialect: str) -> None:
    """Other statements could end the read-only state, or write files in spite of it."""
    inert = _MYSQL_QUOTES_AND_COMMENTS if dialect in ("mysql", "mariadb") else _QUOTES_AND_COMMENTS
    code = inert.sub(" ", query)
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
def _connected(url: str | Path) -> Iterator[Any]:
    name = display_name(url)
    try:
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
        reason = first_line(Exception(_without_secrets(str(getattr(error, "orig", error)), url)))
        raise InputError(f"Could not read {name}: {reason}.") from None


def _engine(sqlalchemy: Any, url: str | Path) -> Any:
    if isinstance(url, Path) or url.startswith("sqlite"):
        path = url if isinstance(url, Path) else sqlite_path(url)
        if path is None or not path.is_file():
            raise InputError(f"There is no SQLite file at {display_name(url)}.")
        return sqlalchemy.create_engine("sqlite://", creator=lambda: _open_sqlite(path))
    address = _address(sqlalchemy, url)
    if address.password is None and (password := os.environ.get(PASSWORD_VARIABLE)):
        address = address.set(password=password)
    if address.drivername in ("postgres", "postgresql"):
        address = address.set(drivername="postgresql+psycopg")
    if "psycopg" in address.drivername and "connect_timeout" not in address.query:
        address = address.update_query_dict({"connect_timeout": str(_CONNECT_SECONDS)})
    if address.get_backend_name() == "duckdb":
        on_disk = not (address.database or ":memory:").startswith(":memory:")
        return sqlalchemy.create_engine(address, connect_args={"read_only": on_disk})
    engine = sqlalchemy.create_engine(address)
    if address.drivername == "postgresql+psycopg":
        sqlalchemy.event.listen(engine, "connect", _allow_endless_dates)
    return engine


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


def _allow_endless_dates(connection: Any, _: Any) -> None:
    """Read PostgreSQL's infinity, which Python lacks, as the last or first day there is."""
    import psycopg

    for kind in ("date", "timestamp", "timestamptz"):
        oid = connection.adapters.types[kind].oid
        usual = connection.adapters.get_loader(oid, psycopg.pq.Format.TEXT)
        connection.adapters.register_loader(kind, _endless(usual))


def _endless(usual: Any) -> type:
    from psycopg.adapt import Loader

    ends = {b"infinity": datetime(9999, 12, 31), b"-infinity": datetime.min}

    class Endless(Loader):
        def __init__(self, oid: int, context: Any = None) -> None:
            super().__init__(oid, context)
            self._usual = usual(oid, context)

        def load(self, data: Any) -> Any:
            return ends.get(bytes(data)) or self._usual.load(data)

    return Endless


def _without_secrets(message: str, url: str | Path) -> str:
    secrets = re.findall(r"://[^:/]*:(.+)@", str(url))
    secrets += re.findall(r"(?i)(?:pass|pwd|secret|token|key)\w*=([^&;]+)", unquote(str(url)))
    secrets.append(os.environ.get(PASSWORD_VARIABLE, ""))
    spellings = {form(secret) for secret in secrets if secret for form in (str, quote, unquote)}
    for secret in sorted(spellings, key=len, reverse=True):
        message = message.replace(secret, "***")
    return message
