"""Whether a few columns leave almost no error in the target, whatever the form of the rule.

Each tested row is predicted by a small model of its neighbours. Any rule that is smooth in
pieces is nearly a line or a parabola that close up, so only noise is left over.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from featureaudit.analyses.labelled import Labelled, most_telling
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan
from featureaudit.stats.counts import dense_codes, rank_correlation
from featureaudit.stats.effect_sizes import correlation_ratio
from featureaudit.stats.local_models import local_boundaries, local_curves
from featureaudit.stats.pairwise import ranked

ROWS, FEWEST_ROWS = 4_000, 150
SEARCH_ROWS, SEARCH_TESTS, TESTS = 1_500, 200, 600
MOST_COLUMNS, MOST_CELLS = 4, 640  # In a rule; and of all the columns' bins, in the screen.
MOST_LEVELS, FEW_VALUES, BINS = 30, 12, 5
NEIGHBOURS = {"classes": 30, "numbers": 30}
APART = 0.01  # Rows this close in the file or in time may be one case, or one smooth stretch.
WORTH_FOLLOWING = 0.25  # The share of the variance that a pair's bins must explain.
STARTS = 2
SMOOTH = 0.999  # The correlation of each row with the next.
_FAR = np.float32(1e3)
PROGRESS = 0.75  # A further column must cut the error to this share.


@dataclass(frozen=True, eq=False)
class Fit:
    columns: tuple[Column, ...]
    error: float  # As a share of what guessing leaves.
    bulk_error: float  # The same on nearly all rows, which shows a column that few of them need.
    tested: np.ndarray
    neighbours: np.ndarray


def is_discrete(column: Column) -> bool:
    return not column.ordered or column.distinct <= FEW_VALUES


class Neighbourhoods:
    """Some rows of the sample, ready to be predicted from each other."""

    def __init__(self, scan: Scan, rows: np.ndarray) -> None:
        self.scan, self.rows = scan, rows
        target = scan.need_target()
        self.y = target.codes[rows].astype(np.intp) if scan.classifies else target.values[rows]
        clocks = [scan.positions[rows], *([scan.time.values[rows]] if scan.time else [])]
        self.clocks = [_shares(clock) for clock in clocks if len(np.unique(clock)) > 1 / APART]

    def fit(self, columns: Sequence[Column], tests: int) -> Fit | None:
        values = np.array([column.values[self.rows] for column in columns])
        smooth = [place for place, column in enumerate(columns) if not is_discrete(column)]
        known = np.flatnonzero(np.isfinite(values[smooth]).all(axis=0))
        tested = self._telling(known)[:tests]
        if len(known) < max(len(self.rows) / 4, FEWEST_ROWS) or len(tested) < FEWEST_ROWS / 3:
            return None
        distances = self._distances(values, smooth, tested, known)
        count = NEIGHBOURS["classes" if self.scan.classifies else "numbers"]
        nearest = np.argpartition(distances, count, axis=1)[:, :count]
        # A row of another level, or of the same case, has next to no say.
        weights = np.where(np.take_along_axis(distances, nearest, axis=1) < _FAR, 1, 1e-4)
        near = known[nearest]
        offsets = (values[smooth][:, near] - values[smooth][:, tested, None]).transpose(1, 2, 0)
        predict = self._classes if self.scan.classifies else self._numbers
        errors = predict(offsets, self.y[near], weights, self.y[tested])
        return Fit(tuple(columns), *errors, tested, near)

    def _telling(self, known: np.ndarray) -> np.ndarray:
        """Rare classes get their share of the tests, and a number that fills many rows none."""
        _, codes, counts = np.unique(self.y[known], return_inverse=True, return_counts=True)
        if not self.scan.classifies:
            return known[counts[codes] <= 0.2 * len(known)]
        turns = np.arange(len(known)) * np.sqrt(counts[codes])
        return known[np.argsort(turns, kind="stable")]

    def _distances(
        self, values: np.ndarray, smooth: list[int], tested: np.ndarray, known: np.ndarray
    ) -> np.ndarray:
        apart = np.zeros((len(tested), len(known)), bool)
        for place, column in enumerate(values):
            codes = dense_codes(column)[0].astype(np.int16)
            same = codes[tested, None] == codes[known]
            # A quantity's very same value marks the same subject more often than it helps a rule.
            apart |= same if place in smooth else ~same
        for clock in self.clocks:
            apart |= np.abs(clock[tested, None] - clock[known]) <= APART
        distances = apart * _FAR + (tested[:, None] == known) * _FAR
        if smooth:
            ranks = np.array([_shares(values[place]) for place in smooth])
            # Between two columns that are much alike, it is their difference that can matter.
            spread = np.atleast_2d(np.cov(ranks[:, known])) + 1e-3 * np.eye(len(smooth))
            places = np.linalg.solve(np.linalg.cholesky(spread), np.nan_to_num(ranks))
            for axis in places.astype(np.float32):
                distances += (axis[tested, None] - axis[known]) ** 2
        return distances

    def _numbers(
        self, offsets: np.ndarray, near: np.ndarray, weights: np.ndarray, y: np.ndarray
    ) -> tuple[float, float]:
        centre = np.median(y)
        spread = np.median(np.abs(y - centre)) or np.inf
        predicted = local_curves(offsets, (near - centre) / spread, weights)
        errors = np.sort(np.nan_to_num(np.abs(predicted - (y - centre) / spread), nan=1))
        return float(np.median(errors)), float(errors[: len(errors) * 9 // 10].mean())

    def _classes(
        self, offsets: np.ndarray, near: np.ndarray, weights: np.ndarray, y: np.ndarray
    ) -> tuple[float, float]:
        votes = np.zeros((len(y), self.y.max() + 2))
        np.add.at(votes, (np.arange(len(y))[:, None], near), weights)
        second, predicted = np.argsort(votes, axis=1)[:, -2:].T
        mixed = votes.max(axis=1) < 0.85 * votes.sum(axis=1)
        inside = near[mixed] == predicted[mixed, None]
        first = local_boundaries(offsets[mixed], inside, weights[mixed])
        predicted[mixed] = np.where(first, predicted[mixed], second[mixed])
        counts = np.bincount(self.y)
        share = counts[y] / np.bincount(y)[y]  # The rows that each tested one stands for.
        wrong, guessing = share * (predicted != y), max(share.sum() - counts.max(), 1)
        stray = min(wrong[~mixed].sum(), 0.04 * share.sum(), 0.2 * guessing)
        return (float((wrong.sum() - stray) / guessing),) * 2

    def likeliest_additions(self, fit: Fit, columns: Sequence[Column]) -> list[Column]:
        """Those in which neighbours differ most when their targets do, as in ReliefF."""
        own, near = fit.tested[:, None], fit.neighbours
        differs = self.y[near] != self.y[own]
        gaps = (
            differs * 1.0
            if self.scan.classifies
            else np.abs(_shares(self.y)[near] - _shares(self.y)[own])
        )
        gaps -= gaps.mean(axis=1, keepdims=True)

        def relevance(column: Column) -> float:
            codes = column.codes[self.rows].astype(np.int32)
            steps = (
                codes[near] != codes[own]
                if is_discrete(column)
                else np.abs(codes[near] - codes[own])
            )
            return float((gaps * steps).sum() / (steps.std() or np.inf))

        others = [column for column in columns if column not in fit.columns]
        return sorted(others, key=relevance, reverse=True)[:2]

    def best_pairs(self, columns: Sequence[Column]) -> Iterator[tuple[Column, Column]]:
        """By the variance that their joint bins explain, less chance's part."""
        codes = [self._bins(column) for column in columns]
        blocks = [each == np.unique(each)[:, None] for each in codes]
        starts = np.cumsum([0, *map(len, blocks)])[:-1]
        cells = np.concatenate(blocks).astype(np.float32)
        counts = cells @ cells.T
        commonest = np.argsort(-np.bincount(self.y))[:3] if self.scan.classifies else None
        signals = [_shares(self.y)] if commonest is None else [self.y == c for c in commonest]
        signals = signals[:1] if self.scan.task == "binary" else signals
        centred = [(signal - signal.mean()).astype(np.float32) for signal in signals]
        between = sum(((cells * signal) @ cells.T) ** 2 for signal in centred) / np.maximum(
            counts, 1
        )

        def by_pair(table: np.ndarray) -> np.ndarray:
            return np.add.reduceat(np.add.reduceat(table, starts, axis=0), starts, axis=1)

        total = sum(float(signal @ signal) for signal in centred) or np.inf
        filled = by_pair((counts > 0).astype(int))
        shares = np.triu(correlation_ratio(by_pair(between) / total, len(self.y), filled) ** 2, 1)
        for place in np.argsort(-shares, axis=None, kind="stable")[:STARTS]:
            if shares.flat[place] >= WORTH_FOLLOWING:
                yield columns[place // len(columns)], columns[place % len(columns)]

    def _bins(self, column: Column) -> np.ndarray:
        values = column.values[self.rows]
        if is_discrete(column):
            return dense_codes(values)[0]
        return np.nan_to_num(_shares(values) * BINS, nan=BINS).astype(int)


def _shares(values: np.ndarray) -> np.ndarray:
    """Ranks from 0 to 1; NaN stays."""
    ranks = ranked(values[:, None].astype(float))[:, 0]
    return (ranks / max(np.count_nonzero(~np.isnan(ranks)), 1)).astype(np.float32)


def searchable(columns: Sequence[Column]) -> list[Column]:
    """The most telling of those that a rule could use, as many as the screen has room for."""
    fit = [c for c in columns if c.kind != "datetime" and (c.ordered or c.distinct <= MOST_LEVELS)]
    fit = most_telling(fit, len(fit))
    cells = np.cumsum([c.distinct if is_discrete(c) else BINS for c in fit])
    return fit[: np.searchsorted(cells, MOST_CELLS, side="right")]


def closest_fit(sample: Labelled, columns: Sequence[Column], enough: float) -> Fit | None:
    """The few columns that leave least error. The search stops once that is `enough`."""
    search = Neighbourhoods(sample.scan, sample.rows[:SEARCH_ROWS])
    if len(columns) < 2 or len(search.rows) < FEWEST_ROWS:
        return None
    fits = []
    for pair in search.best_pairs(columns):
        fit = search.fit(pair, SEARCH_TESTS)
        while fit and fit.bulk_error > enough and len(fit.columns) < MOST_COLUMNS:
            additions = search.likeliest_additions(fit, columns)
            longer = _best(search.fit([*fit.columns, each], SEARCH_TESTS) for each in additions)
            if longer is None or longer.bulk_error > PROGRESS * fit.bulk_error:
                break
            fit = longer
        fits.append(fit)
        if fit and fit.error <= enough:
            break
    return _best(fits)


def _best(fits: Iterable[Fit | None]) -> Fit | None:
    return min(filter(None, fits), key=lambda fit: fit.bulk_error, default=None)


def confirmed(sample: Labelled, fit: Fit, max_error: float) -> Fit | None:
    """On more rows, and with only the columns that it cannot do without."""
    found = _case_by_case(sample, fit.columns).fit(fit.columns, TESTS)
    if found is None or found.error > max_error or _one_curve(sample, fit.columns):
        return None
    if len(fit.columns) == 1:  # Classes from one column have a check of their own.
        return None if sample.scan.classifies or found.bulk_error > max_error else found
    rows = Neighbourhoods(sample.scan, sample.rows)
    for spare in fit.columns:
        shorter = rows.fit([column for column in fit.columns if column is not spare], TESTS)
        if shorter and shorter.bulk_error < 2 * found.bulk_error + max_error / 2:
            return confirmed(sample, shorter, max_error)
    return found


def _one_curve(sample: Labelled, columns: Sequence[Column]) -> bool:
    """Series that are all smooth in time trace one curve, along which any gives any other."""
    scan = sample.scan
    order = np.argsort(sample.values(scan.time) if scan.time else scan.positions[sample.rows])
    series = (sample.values(column)[order] for column in (*columns, sample.target))
    return all(rank_correlation(values[1:], values[:-1]) > SMOOTH for values in series)


def _case_by_case(sample: Labelled, columns: Sequence[Column]) -> Neighbourhoods:
    """A run of rows that agree in these and the target may be one subject, so counts once."""
    order = np.argsort(sample.scan.positions[sample.rows])
    values = np.nan_to_num([sample.values(c)[order] for c in (*columns, sample.target)], nan=np.inf)
    opens = np.append(True, (values[:, 1:] != values[:, :-1]).any(axis=0))
    return Neighbourhoods(sample.scan, sample.rows[np.sort(order[opens])])
