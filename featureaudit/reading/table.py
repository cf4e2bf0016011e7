"""What reading hands on: typed partitions, and an account of the decisions taken."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import polars as pl

from featureaudit.errors import unknown_column
from featureaudit.result.formats import Storage, TableFormat


def key(position: int) -> str:
    """Inside, a column goes by its position, so that a name such as `*` is only ever data."""
    return f"c{position}"


@dataclass(frozen=True)
class Field:
    name: str
    storage: Storage
    spellings: tuple[str, str] = ("false", "true")  # How the file writes a boolean.
    day_order_guessed: bool = False  # Its dates fit more than one order of day, month and year.
    duration: bool = False  # Its numbers are seconds.


class Partition(Protocol):
    """Consecutive rows of the table. It can be loaded many times, and pickled for a cluster."""

    @property
    def rows(self) -> int: ...

    def load(self, positions: Sequence[int] | None = None) -> pl.DataFrame:
        """These columns (by default all), each named by `key`."""


@dataclass(frozen=True)
class Table:
    name: str  # Never holds a password.
    fields: tuple[Field, ...]
    partitions: tuple[Partition, ...]
    notes: tuple[str, ...] = ()  # How it was read. They quote no cell of the data.
    checksum: Callable[[], str] = str  # Waits for it, if it is still being worked out.
    format: TableFormat | None = None
    files: tuple[str, ...] = ()  # A hash of the path of each.
    excluded: tuple[str, ...] = ()  # The columns left out, as they would have been named.
    size: int = 0  # Bytes of all the values, as polars holds them.
    descriptions: dict[str, str] = field(default_factory=dict)  # Of columns, by the file itself.

    @property
    def rows(self) -> int:
        return sum(partition.rows for partition in self.partitions)

    def position(self, name: str, option: str) -> int:
        names = [field.name for field in self.fields]
        if name not in names:
            raise unknown_column(name, option, names)
        return names.index(name)
