"""How the table was read, so that later rows are read the same way."""

from typing import Literal

from featureaudit.result.base import Record

# The polars type of each, in every partition:
#   integer Int64 · float Float64, NaN made null · boolean Boolean · label String
#   datetime Datetime without a zone · nested String, as JSON · empty Null
Storage = Literal["integer", "float", "boolean", "datetime", "label", "nested", "empty"]


class ColumnFormat(Record, frozen=True, kw_only=True, omit_defaults=True):
    """Of the data, it holds only units and the spellings of missing, yes and no."""

    storage: Storage
    decimal: str | None = None  # The decimal mark, if the table or an option showed it.
    units: tuple[str, ...] = ()
    marks: tuple[str, ...] = ()  # Beside its numbers: "scale" (1.2M), "flag" (5 p), "bound" (<5).
    duration: bool = False  # Its numbers are seconds.
    # "unambiguous", "day first", "month first", "year first", "year spans", "timestamps" or
    # "own format".
    dates: str | None = None
    date_format: str | None = None
    past: bool = False  # No two-digit year lies in the future.
    whole_days: bool = False
    nanoseconds: bool = False  # Otherwise times are in microseconds.
    booleans: tuple[str, str] | None = None  # How false and true are written.
    words: bool = False  # Beside words, fewer spellings mean missing than beside numbers.
    not_missing: tuple[str, ...] = ()  # Such as NA among countries.
    guessed: bool = False  # Another format fits as well, and would give other values.


class TableFormat(Record, frozen=True, kw_only=True):
    columns: dict[str, ColumnFormat]
    encoding: str | None = None  # Of a text file that is not Unicode.
