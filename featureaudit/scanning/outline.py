"""What the first pass knows of a column: enough to decide its kind, placeholders and bins."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

import numpy as np
import polars as pl

from featureaudit.config.settings import Kind
from featureaudit.reading.table import Field
from featureaudit.result import Role
from featureaudit.scanning import names
from featureaudit.scanning.encoding import Encoder
from featureaudit.scanning.kinds import FEWEST_ROWS, NEARLY_UNIQUE, of_one_length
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
    kind_given: bool = False  # By the user, and not inferred.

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

    @cached_property
    def mixed(self) -> str | None:
        """If its labels are numbers but for a few words, their decimal mark."""
        return decimal_mark_if_mixed(self.cells) if self.field.storage == "label" else None

    @cached_property
    def like_a_key(self) -> bool:
        """An identifier, or nearly unique whole numbers whose length or name suggests one."""
        if self.kind != "numeric" or self.kind_given or self.role != "feature":
            return self.kind == "identifier"
        unique = self.distinct >= max(NEARLY_UNIQUE * self.present, FEWEST_ROWS) and self.whole
        finite = self.levels[np.isfinite(self.levels)]
        uniform = unique and self.level_rows.max() == 1 and of_one_length(finite, digits=8)
        return uniform or (unique and names.like_a_key(self.name))

    @cached_property
    def whole(self) -> bool:
        return self.ordered and bool((self.levels == np.floor(self.levels)).all())


def show_moment(seconds: float) -> str:
    """Seconds since 1970 as an ISO date, with the time of day if there is one."""
    bounds = (
        (datetime.min - EPOCH).total_seconds(),
        (datetime(9999, 12, 31) - EPOCH).total_seconds(),
    )
    moment = EPOCH + timedelta(seconds=float(np.clip(seconds, *bounds)))
    return moment.isoformat(" ", "minutes").removesuffix(" 00:00")
