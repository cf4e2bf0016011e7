"""Splits of the rows into training and held-out ones."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from featureaudit.errors import NotRun
from featureaudit.models.redrawing import row_keys
from featureaudit.models.response import Response
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan
from featureaudit.stats.counts import dense_codes

# Forward folds learn from the rows up to such a share, and are tested on the next quarter.
# The first two do not overlap, and give the score.
ORIGINS = np.array([12, 8, 10, 9, 11, 7, 6, 5]) / 16
HORIZON = 0.25
BY_CHANCE = 0.1  # A row is no copy if independent columns would give this many like it.
MOST_COPIES = 0.01  # Of the rows. A pattern more common than this will be met again.
FEWEST_ROWS = 20
FEWEST_TRAINING_ROWS = 8


@dataclass(frozen=True, eq=False)
class Fold:
    """Places among the rows that were split, not in the sample."""

    train: np.ndarray
    test: np.ndarray


@dataclass(frozen=True, eq=False)
class Folds:
    each: tuple[Fold, ...]
    description: str
    redrawn: Callable[[int], list[Fold]] | None = None  # By seed; time allows only one split.
    times: np.ndarray | None = None
    units: np.ndarray | None = None  # Rows with one number are never parted: a group, or copies.

    def repeated(self, times: int) -> list[Fold]:
        """These folds, and those of further random splits."""
        if self.redrawn is None:
            return list(self.each)
        return [*self.each, *(fold for seed in range(1, times) for fold in self.redrawn(seed))]

    def among(self, rows: np.ndarray) -> "Folds":
        """The same folds, of only these rows."""

        def narrowed(fold: Fold) -> Fold:
            return Fold(*(np.flatnonzero(np.isin(rows, side)) for side in (fold.train, fold.test)))

        redrawn = self.redrawn
        again = redrawn and (lambda seed: list(map(narrowed, redrawn(seed))))
        return Folds(tuple(map(narrowed, self.each)), self.description, again)


def make_folds(
    scan: Scan,
    rows: np.ndarray,
    response: Response,
    count: int,
    time: Column | None,
    group: Column | None,
) -> Folds:
    """Folds in which the outcome varies on both sides; `NotRun` unless there are two."""
    if len(rows) < FEWEST_ROWS:
        raise NotRun(f"Fewer than {FEWEST_ROWS} rows are too few to hold some out.")
    times = time.values[rows] if time else None
    units = group.values[rows] if group else None if time else _copies(scan, rows, response)

    def draw(seed: int) -> list[Fold]:
        return [
            fold
            for fold in split_rows(response, count, times, units, seed)
            if len(fold.train) >= FEWEST_TRAINING_ROWS
            and response.varies(fold.train)
            and response.varies(fold.test)
        ]

    manner = [f"forward in {time.name}" if time else "at random"]
    if group:
        manner.append(f"with no {group.name} on both sides")
    elif units is not None:
        manner.append("with copies of a row kept together")
    words, folds = ", ".join(manner), draw(0)
    if len(folds) < 2:
        raise NotRun(f"Split {words}, the rows do not make two folds in which the target varies.")
    return Folds(tuple(folds), f"split {words}", None if time else draw, times, units)


def _copies(scan: Scan, rows: np.ndarray, response: Response) -> np.ndarray | None:
    """A number shared by copies of a row, and NaN for other rows; or None if there are no copies.

    Rows that are alike by chance, or differ in their target, are no copies: new rows will repeat
    them too.
    """
    columns = [column.values[rows] for column in scan.usable]
    codes, size = dense_codes(row_keys(columns, len(rows)))
    counts = np.bincount(codes)
    outcomes = np.bincount(np.unique(codes + 1j * response.values).real.astype(int), minlength=size)
    few = counts <= max(MOST_COPIES * len(rows), 3)
    suspects = np.flatnonzero(((counts > 1) & few & (outcomes == 1))[codes])
    if not len(suspects):
        return None
    expected = np.full(len(suspects), float(len(rows)))
    for values in columns:
        levels, _ = dense_codes(values)
        expected *= np.bincount(levels)[levels[suspects]] / len(rows)
    copies = suspects[expected < BY_CHANCE]
    units = np.full(len(rows), np.nan)
    units[copies] = codes[copies]
    return units if len(copies) else None


def split_rows(
    response: Response,
    count: int,
    times: np.ndarray | None = None,
    groups: np.ndarray | None = None,
    seed: int = 0,
) -> list[Fold]:
    """Stratified folds; or whole groups held out; or later rows held out; or both at once."""
    random = np.random.default_rng(seed)
    parts = _dealt(response, groups, count, random)
    sides = [(parts != part, parts == part) for part in range(count)]
    if times is not None:
        periods = _periods(times, count)
        sides = [(times < start, (times >= start) & (times < end)) for start, end in periods]
        if groups is not None:
            # Holding out half the groups at a time leaves rows on both sides of a panel.
            held = [parts % 2 == turn % 2 for turn in range(len(sides))]
            sides = [_apart(a, b, half, groups) for (a, b), half in zip(sides, held, strict=True)]
    return [Fold(np.flatnonzero(train), np.flatnonzero(test)) for train, test in sides]


def unit_numbers(groups: np.ndarray | None, rows: int) -> np.ndarray:
    """The place of the first row of each row's group. A row with no group is one of its own."""
    if groups is None:
        return np.arange(rows)
    _, firsts, codes = np.unique(groups, return_index=True, return_inverse=True)
    return np.where(np.isnan(groups), np.arange(rows), firsts[codes])


def _dealt(
    response: Response, groups: np.ndarray | None, count: int, random: np.random.Generator
) -> np.ndarray:
    """Groups dealt round the folds, largest first, and class by class."""
    units = unit_numbers(groups, len(response.values))
    firsts, codes, sizes = np.unique(units, return_inverse=True, return_counts=True)
    classes = response.values[firsts] * bool(response.classes)
    order = np.lexsort((random.random(len(sizes)), classes, -np.log2(sizes).round()))
    parts = np.empty(len(sizes), int)
    parts[order] = np.arange(len(sizes)) % count
    return parts[codes]


def _periods(times: np.ndarray, count: int) -> list[tuple[float, float]]:
    """The spans to test on. Equal times are never parted, and each span holds one at least."""
    known = np.sort(times[~np.isnan(times)])
    ticks = np.append(np.unique(known), np.inf)
    if len(ticks) < 3:
        return []
    earlier = np.searchsorted(known, ticks) / len(known)
    starts, ends = (
        np.abs(earlier - shares[:count, None]).argmin(axis=1)
        for shares in (ORIGINS, ORIGINS + HORIZON)
    )
    starts = starts.clip(1, len(ticks) - 2)
    spans = dict(zip(starts.tolist(), np.maximum(ends, starts + 1).tolist(), strict=True))
    if len(spans) < 2 and starts[0] > 1:  # The last time holds most of the rows.
        spans[starts[0] - 1] = starts[0]
    return [(ticks[start], ticks[end]) for start, end in spans.items()]


def _apart(
    train: np.ndarray, test: np.ndarray, held: np.ndarray, groups: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Test on new groups and on the `held` old ones, and train on no group that is tested."""
    test = test & (held | ~np.isin(groups, groups[train]))
    return train & ~np.isin(groups, groups[test]), test
