"""What is frozen between the passes, so that every partition is binned alike."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from featureaudit.config.settings import Settings
from featureaudit.scanning.binning import Binning, Cuts, Levels, plan_cuts
from featureaudit.scanning.encoding import Encoder, without
from featureaudit.scanning.outline import Outline
from featureaudit.stats.counts import equal_shares

MOST_CLASSES = 1_000
MOST_WHOLE_CLASSES = 10  # More whole numbers than this make a numeric target.
TARGET_TABLE_CELLS = 500_000
COARSE_LEVELS = 40


@dataclass(frozen=True)
class ColumnPlan:
    encoder: Encoder
    placeholders: tuple[float, ...]
    binning: Binning
    centre: float
    unit: float

    def values(self, column: pl.Series) -> np.ndarray:
        return without(self.encoder(column), self.placeholders)

    @property
    def coarse_size(self) -> int:
        """The number of codes once all but the commonest labels share one."""
        size = self.binning.size
        return min(size, COARSE_LEVELS + 2) if isinstance(self.binning, Levels) else size

    def coarse(self, codes: np.ndarray) -> np.ndarray:
        size = self.coarse_size
        if size == self.binning.size:
            return codes
        return np.where(codes == self.binning.size - 1, size - 1, np.minimum(codes, size - 2))


def real_levels(outline: Outline, placeholders: tuple[float, ...]) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values that are no placeholders, and their rows."""
    if not placeholders:
        return outline.levels, outline.level_rows
    real = ~np.isin(outline.levels, placeholders)
    return outline.levels[real], outline.level_rows[real]


def plan_column(
    outline: Outline, placeholders: tuple[float, ...], settings: Settings, classes: int
) -> ColumnPlan:
    if not outline.ordered:
        most = MOST_CLASSES if outline.role == "target" else TARGET_TABLE_CELLS // classes
        listed = min(len(outline.labels), most)
        levels = Levels(listed, others=outline.distinct > listed or not outline.counted_exactly)
        return ColumnPlan(outline.encoder, placeholders, levels, 0.0, 1.0)
    values, rows = real_levels(outline, placeholders)
    if edges := settings.edges.get(outline.name):
        cuts = Cuts(tuple(sorted(set(edges))))
    elif outline.role == "target":
        most = MOST_CLASSES if settings.task == "multiclass" else MOST_WHOLE_CLASSES
        cuts = plan_cuts(values, rows, max(settings.bins, most), most)
    else:
        cuts = plan_cuts(values, rows, settings.bins)
    finite = np.isfinite(values)
    centre, unit = 0.0, 1.0
    if finite.any():
        low, centre, high = equal_shares(values[finite], rows[finite], 2)
        unit = float(high / 2 - low / 2) or 1.0
    return ColumnPlan(outline.encoder, placeholders, cuts, float(centre), unit)
