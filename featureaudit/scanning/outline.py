"""What the first pass knows of a column: enough to decide its kind, placeholders and bins."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

import numpy as np
import polars as pl

from featureaudit import phrasing
from featureaudit.config.settings import Kind
from featureaudit.reading.table import Field
from featureaudit.result import Role
from featureaudit.scanning.encoding import Encoder
from featureaudit.scanning.mixed import decimal_mark_if_mixed

EPOCH = datetime(1970, 1, 1)
DAY = 86_400


@dataclass(eq=False, kw_only=True)
class Outline:
    position: int
    field: Field
    kind: Kind
    role: Role
    rows: int
    missing: int  # Placeholders are not counted here.
    distinct: int
    encoder: Encoder
    # The sorted distinct values, encoded, and their rows: placeholders and infinities included.
    # Of every row if `counted_exactly`; otherwise of the uniform sample.
    levels: np.ndarray
    level_rows: np.ndarray
    counted_exactly: bool
    cells: pl.Series  # The sample as it was read.
    raw: np.ndarray  # The sample encoded, with its placeholders and infinities.
    personal: str | None = None  # What sort of personal data it seems to hold.
    private: bool = False  # No output may hold its values.
    redacted: bool = False

    @property
    def name(self) -> str:
        return self.field.name

    @property
    def present(self) -> int:
        return self.rows - self.missing

    @property
    def labels(self) -> tuple[str, ...]:
        return self.encoder.labels or ()

    @property
    def ordered(self) -> bool:
        """Whether the encoded values are quantities, not mere stand-ins for labels."""
        return self.encoder.labels is None

    @property
    def hidden(self) -> bool:
        return self.private or self.redacted

    @cached_property
    def mixed(self) -> str | None:
        """If its labels are numbers but for a few words, their decimal mark."""
        return decimal_mark_if_mixed(self.cells) if self.field.storage == "label" else None

    @cached_property
    def whole(self) -> bool:
        return self.ordered and bool((self.levels == np.floor(self.levels)).all())

    @cached_property
    def _digits(self) -> int:
        """Enough digits to tell the values apart, as 1013.2 from 1013.4."""
        finite = self.levels[np.isfinite(self.levels)]
        if len(finite) < 2:
            return 4
        low, high = finite[len(finite) // 4], finite[3 * len(finite) // 4]
        return int(np.clip(3 + np.log10(max(abs(low), abs(high)) / (high / 2 - low / 2)), 4, 12))

    def show(self, value: float) -> str:
        """An encoded value as an output may spell it. All users' values go through here."""
        if np.isnan(value):
            return "missing"
        if self.hidden:
            if self.ordered and self.distinct > 10:
                return "(hidden)"
            return f"level {np.searchsorted(self.levels, value) + 1}"
        if not self.ordered:
            return self.labels[int(value)] if value < len(self.labels) else "(a rare value)"
        if self.field.storage == "boolean":
            return self.field.spellings[int(value > 0)]
        if self.field.storage == "datetime":
            return show_moment(value)
        return phrasing.number(float(value), self._digits)


def show_moment(seconds: float) -> str:
    """Seconds since 1970 as an ISO date, with the time of day if there is one."""
    bounds = (
        (datetime.min - EPOCH).total_seconds(),
        (datetime(9999, 12, 31) - EPOCH).total_seconds(),
    )
    moment = EPOCH + timedelta(seconds=float(np.clip(seconds, *bounds)))
    return moment.isoformat(" ", "minutes").removesuffix(" 00:00")
