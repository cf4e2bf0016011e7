"""What all the result's types share."""

from typing import Literal

from msgspec import Struct

# A measured figure. JSON has no NaN or infinity, so those are stored, and read back, as None.
Figure = float | None
# Counted on every row; estimated from a bounded summary of every row; or measured on the sample.
Basis = Literal["exact", "sketched", "sampled"]


class Record(Struct, frozen=True, kw_only=True):
    """Frozen, serialisable, and open to keys that a later release adds."""


class Grid(Record, frozen=True, kw_only=True):
    """A small table of evidence, already put into words."""

    title: str
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
