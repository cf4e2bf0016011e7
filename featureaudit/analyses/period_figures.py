"""One pass that sums up each recent period, and hashes the table's content."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from featureaudit.analyses.timeline.column_signals import has_levels
from featureaudit.result.ledger import Figures, Period
from featureaudit.scanning.column import Column
from featureaudit.scanning.row_hashes import hash_share
from featureaudit.scanning.sampling import SAMPLE_CELLS, lots
from featureaudit.scanning.scan import Scan

# The scan's own sample may hold only a few dozen rows of a day, so each period gets another.
FEWEST_SAMPLED, MOST_SAMPLED = 150, 3_000
MOST_LEVELS = 40
MIDDLES = np.arange(0.05, 1, 0.1)


@dataclass(frozen=True)
class _Reader:
    """Reads one partition. A row's *place* is its period less `first`."""

    time: int | None  # Without one, all the rows are in the first period.
    dating: Callable[[pl.Series], np.ndarray] | None
    first: int
    rates: np.ndarray
    by_name: list[int]
    compared: list[int]
    key: list[int]
    share: float

    def __call__(
        self, positions: np.ndarray, cells: list[pl.Series]
    ) -> tuple[int, pl.DataFrame, pl.DataFrame, pl.DataFrame]:
        frame = pl.DataFrame({str(place): column for place, column in enumerate(cells)})
        content = int(frame[:, self.by_name].hash_rows().to_numpy().sum())
        places = np.zeros(len(positions))
        if self.time is not None and self.dating:
            places = self.dating(cells[self.time]) - self.first
        recent = np.flatnonzero((places >= 0) & (places < len(self.rates)))
        place = places[recent].astype(int)
        frame = frame[recent].with_columns(place=place)
        keyed = frame.drop_nulls(list(map(str, self.key)))
        sample = frame.filter(lots(positions[recent]) < self.rates[place])
        return content, sample, self._hashes(frame, self.compared), self._hashes(keyed, self.key)

    def _hashes(self, frame: pl.DataFrame, columns: list[int]) -> pl.DataFrame:
        """Equal rows are kept or left out together."""
        frame = frame if columns else frame.clear()
        hashes = frame.select("place", hash=frame[:, columns or [0]].hash_rows())
        return hashes.filter(pl.col("hash") <= min(int(self.share * 2**64), 2**64 - 1))


def summed_up(
    scan: Scan,
    rows: dict[int, int],
    key: Sequence[Column],
    time: Column | None = None,
    dating: Callable[[pl.Series], np.ndarray] | None = None,
) -> tuple[str, dict[int, Period]]:
    """The content's hash, and the consecutive periods that have these `rows`."""
    columns, counts = scan.columns, np.array([*rows.values()])
    each = np.clip(SAMPLE_CELLS / len(columns) / len(rows), FEWEST_SAMPLED, MOST_SAMPLED)
    unique = {*key, *(c for c in columns if c.like_a_key)}
    read = list(dict.fromkeys([*columns, time or columns[0]]))
    reader = _Reader(
        time=read.index(time) if time else None,
        dating=dating,
        first=min(rows),
        rates=each / np.maximum(counts, 1),
        by_name=[c.position for c in sorted(columns, key=lambda c: c.name)],
        compared=[c.position for c in columns if c not in unique and c.role != "target"],
        key=[column.position for column in key],
        share=hash_share(int(counts.sum()) or 1),
    )
    contents, *parts = zip(*scan.table.map(read, reader), strict=True)
    sample, of_rows, of_keys = (pl.concat(part).sort("place") for part in parts)
    edges = np.searchsorted(sample["place"].to_numpy(), np.arange(len(rows) + 1))
    figures = {
        c.name: _figures(c, c.plan.values(sample[str(c.position)]), edges) for c in scan.columns
    }
    copies, repeated = (_repeats(hashes, len(rows)) for hashes in (of_rows, of_keys))
    periods = {
        period: Period(
            rows=count,
            sampled=int(edges[place + 1] - edges[place]),
            hashed=round(count * reader.share),
            copies=copies[place],
            repeated_keys=repeated[place],
            columns={name: own[place] for name, own in figures.items()} if count else {},
        )
        for place, (period, count) in enumerate(rows.items())
    }
    return f"{pl.__version__}:{sum(contents) % 2**64:016x}", periods


def _repeats(hashes: pl.DataFrame, periods: int) -> list[int]:
    later = hashes.filter(~pl.col("hash").is_first_distinct())
    return np.bincount(later["place"].to_numpy(), minlength=periods).tolist()


def _figures(column: Column, values: np.ndarray, edges: np.ndarray) -> list[Figures]:
    measured = column.kind in ("numeric", "categorical", "boolean") and column.role != "group"
    by_level = measured and has_levels(column)
    found = []
    for own in np.split(values, edges[1:-1]):
        known = np.sort(own[np.isfinite(own)])
        if not (measured and len(known)):
            found.append(Figures(missing=len(own) - len(known)))
            continue
        starts = np.flatnonzero(np.concatenate([[True], known[1:] != known[:-1]]))
        levels, rows = known[starts], np.concatenate([starts[1:], [len(known)]]) - starts
        others = known[known != 0] if column.ordered else known[:0]
        middles = others[(MIDDLES * len(others)).astype(int)] if len(others) else others
        found.append(
            Figures(
                missing=len(own) - len(known),
                zeros=(len(known) - len(others)) * column.ordered,
                commonest=int(rows[levels != 0].max(initial=0)) * column.ordered,
                tenths=tuple(middles.tolist()),
                levels=_levels(column, levels, rows) if by_level else None,
            )
        )
    return found


def _levels(column: Column, levels: np.ndarray, rows: np.ndarray) -> dict[str, int]:
    top = np.argsort(-rows, kind="stable")[:MOST_LEVELS]
    pairs = zip(levels[top].tolist(), rows[top].tolist(), strict=True)
    if column.ordered:
        return {repr(level + 0.0): count for level, count in pairs}
    return {column.labels[int(level)]: n for level, n in pairs if level < len(column.labels)}
