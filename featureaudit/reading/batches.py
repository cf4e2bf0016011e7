"""What every source gives: chunks of rows, named but not yet typed."""

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Protocol

import polars as pl

from featureaudit.errors import InputError

Batches = Generator[tuple[list[str], list[pl.Series]], None, None]  # Each with its header.


@dataclass
class Batch:
    columns: dict[str, pl.Series]
    file: str = ""  # Set where a table may be made of several.
    unnamed: frozenset[str] = frozenset()  # Names that were made up.
    tallies: Counter[str] = field(default_factory=Counter)  # Rows by what was odd about them.

    @property
    def rows(self) -> int:
        return len(next(iter(self.columns.values()), ()))


class Chunk(Protocol):
    def read(self) -> Batch:
        """The same rows each time."""


@dataclass
class Source:
    chunks: Iterable[Chunk]  # Gone through once.
    notes: list[str] = field(default_factory=list)
    separator: str = ""  # Of delimited text, where it hints at the decimal mark.
    encoding: str | None = None  # Of text that is not Unicode.
    is_workbook: bool = False
    checksum: Callable[[], str] | None = None  # Without one, the values are hashed.
    descriptions: dict[str, str] = field(default_factory=dict)  # Of columns, by the file itself.


def first_line(error: BaseException) -> str:
    text = getattr(error, "strerror", None) or str(error).strip() or type(error).__name__
    return text.splitlines()[0][:300].rstrip(".")


@contextmanager
def needs_extra(extra: str, name: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise InputError(
            f"Reading {name} needs the package {error.name}. Install featureaudit[{extra}]."
        ) from None


@contextmanager
def blaming(name: str, form: str, *errors: type[BaseException]) -> Iterator[None]:
    """Turn a parser's failure into a sentence about the file."""
    errors += (OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException)
    try:
        yield
    except errors as error:
        raise InputError(
            f"Could not read {name} as {form}; it may be truncated or damaged"
            f" ({first_line(error)})."
        ) from error
