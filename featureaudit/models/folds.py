"""Splits of the rows into training and held-out ones."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from featureaudit.errors import NotRun
from featureaudit.models.response import Response
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan

# "declared" follows `--time` and `--group`; "forward" follows an inferred time column too.
Split = Literal["declared", "forward", "random"]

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
    redrawn: Callable[[int], list[Fold]] | None  # By seed; time allows only one split.

    def repeated(self, times: int) -> list[Fold]:
        """These folds, and those of further random splits."""
        if self.redrawn is None:
            return list(self.each)
        return [*self.each, *(fold for seed in range(1, times) for fold in self.redrawn(seed))]


def respected(scan: Scan, split: Split) -> tuple[Column | None, Column | None]:
    """The time and the group that the folds follow."""
    if split == "random":
        return None, None
    given = scan.time is not None and scan.time.role == "time"
    return scan.time if given or split == "forward" else None, scan.group


def make_folds(
    scan: Scan,
    rows: np.ndarray,
    response: Response,
    split: Split = "declared",
    count: int = 4,
) -> Folds:
    """Folds in which the outcome varies on both sides; `NotRun` unless there are two."""
    if len(rows) < FEWEST_ROWS:
        raise NotRun(f"Fewer than {FEWEST_ROWS} rows are too few to hold some out.")
    time, group = respected(scan, split)
    times = time.values[rows] if time else None
    groups = group.values[rows] if group else None

    def draw(seed: int) -> list[Fold]:
        return [
            fold
            for fold in split_rows(response, count, times, groups, seed)
            if len(fold.train) >= FEWEST_TRAINING_ROWS
            and response.varies(fold.train)
            and response.varies(fold.test)
        ]

    folds = draw(0)
    manner = [
        *([f"each later in {time.name} than its training rows"] if time else []),
        *([f"with no {group.name} on both sides"] if group else []),
    ]
    if len(folds) < 2:
        kind = f"folds, {', '.join(manner)}," if manner else "folds"
        raise NotRun(f"The rows do not make two {kind} in which the target varies.")
    size = len(folds)
    words = f"{size} folds, {', '.join(manner)}" if manner else f"{size} random folds"
    return Folds(tuple(folds), words, None if time else draw)


def split_rows(
    response: Response,
    count: int,
    times: np.ndarray | None = None,
    groups: np.ndarray | None = None,
    seed: int = 0,
) -> list[Fold]:
    """Stratified folds; or whole groups held out; or later rows held out; or both at once."""
    random = np.random.default_rng(seed)
    parts = (
        _stratified(response, count, random) if groups is None else _dealt(groups, count, random)
    )
    sides = [(parts != part, parts == part) for part in range(count)]
    if times is not None:
        periods = _periods(times, count)
        sides = [(times < start, (times >= start) & (times < end)) for start, end in periods]
        if groups is not None:
            # Holding out half the groups at a time leaves rows on both sides of a panel.
            held = [parts % 2 == turn % 2 for turn in range(len(sides))]
            sides = [_apart(a, b, half, groups) for (a, b), half in zip(sides, held, strict=True)]
    return [Fold(np.flatnonzero(train), np.flatnonzero(test)) for train, test in sides]


def _stratified(response: Response, count: int, random: np.random.Generator) -> np.ndarray:
    size = len(response.values)
    order = random.permutation(size)
    if response.classes:
        order = order[np.argsort(response.values[order], kind="stable")]
    parts = np.empty(size, int)
    parts[order] = np.arange(size) % count
    return parts


def _dealt(groups: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """Groups dealt round the folds, largest first. A row with no group is a group of its own."""
    _, codes, sizes = np.unique(groups, return_inverse=True, return_counts=True, equal_nan=False)
    order = np.lexsort((random.random(len(sizes)), -np.log2(sizes).round()))
    parts = np.empty(len(sizes), int)
    parts[order] = np.arange(len(sizes)) % count
    return parts[codes]


def _periods(times: np.ndarray, count: int) -> list[tuple[float, float]]:
    """Spans that share the later two thirds of the rows; equal times are never parted."""
    known = np.sort(times[~np.isnan(times)])
    if not len(known):
        return []
    starts = known[(np.linspace(1 / 3, 1, count + 1)[:-1] * len(known)).astype(int)]
    later = np.unique(known)[1:]
    starts = np.unique(starts[starts > known[0]]) if len(later) > count else later
    return list(zip(starts, [*starts[1:], np.inf], strict=False))


def _apart(
    train: np.ndarray, test: np.ndarray, held: np.ndarray, groups: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Test on new groups and on the `held` old ones, and train on no group that is tested."""
    test = test & (held | ~np.isin(groups, groups[train]))
    return train & ~np.isin(groups, groups[test]), test
