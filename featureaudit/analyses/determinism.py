"""Whether a few columns leave almost no error in the target, whatever the form of the rule.

Each tested row is predicted by a small model of its neighbours. Any rule that is smooth in
pieces is nearly a line or a parabola that close up, so only noise is left over.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from featureaudit.analyses.labelled import Labelled, most_telling
from featureaudit.models.inputs import rank_shares
from featureaudit.scanning.column import Column
from featureaudit.stats.counts import dense_codes, rank_correlation
from featureaudit.stats.effect_sizes import correlation_ratio
from featureaudit.stats.local_models import local_boundaries, local_curves
from featureaudit.stats.pairwise import indicators

FEWEST_ROWS = 150
SEARCH_ROWS, SEARCH_TESTS, TESTS = 1_500, 200, 600
MOST_COLUMNS, MOST_CELLS = 4, 640  # In a rule; and of all the columns' bins, in the screen.
MOST_LEVELS, FEW_VALUES, BINS = 30, 12, 5
NEIGHBOURS = 30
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

    def __init__(self, sample: Labelled, rows: slice | np.ndarray) -> None:
        self.sample = sample = Labelled(sample.scan, sample.target, sample.rows[rows])
        self.scan, self.rows = sample.scan, sample.rows
        self.y = sample.classes if self.scan.classifies else sample.y
        clocks = [sample.positions, *([sample.values(self.scan.time)] if self.scan.time else [])]
        self.clocks = [rank_shares(clock) for clock in clocks if len(np.unique(clock)) > 1 / APART]

    def fit(self, columns: Sequence[Column], tests: int) -> Fit | None:
        values = np.array([column.values[self.rows] for column in columns])
        smooth = [place for place, column in enumerate(columns) if not is_discrete(column)]
        known = np.flatnonzero(np.isfinite(values[smooth]).all(axis=0))
        tested = self._telling(known)[:tests]
        if len(known) < max(len(self.rows) / 4, FEWEST_ROWS) or len(tested) < FEWEST_ROWS / 3:
            return None
        distances = self._distances(values, smooth, tested, known)
        nearest = np.argpartition(distances, NEIGHBOURS, axis=1)[:, :NEIGHBOURS]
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
            ranks = rank_shares(values[smooth])
            # Between two columns that are much alike, it is their difference that can matter.
            spread = np.atleast_2d(np.cov(ranks[:, known])) + 1e-3 * np.eye(len(smooth))
            places = np.linalg.solve(np.linalg.cholesky(spread), ranks)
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

        def steps(values: np.ndarray, discrete: bool) -> np.ndarray:
            gaps = np.abs(values[near] - values[own]) * 1.0
            return np.sign(gaps) if discrete else gaps

        classifies = self.scan.classifies
        gaps = steps(self.y if classifies else rank_shares(self.y), classifies)
        gaps -= gaps.mean(axis=1, keepdims=True)

        def relevance(column: Column) -> float:
            moves = steps(column.codes[self.rows].astype(np.float32), is_discrete(column))
            return float((gaps * moves).sum() / (moves.std() or np.inf))

        others = [column for column in columns if column not in fit.columns]
        return sorted(others, key=relevance, reverse=True)[:2]

    def best_pairs(self, columns: Sequence[Column]) -> Iterator[tuple[Column, Column]]:
        """By the variance that their joint bins explain, less chance's part."""
        cells, _, by_pair = indicators([_bins(c, self.sample.values(c)) for c in columns])
        counts = cells @ cells.T
        classes = self.sample.commonest[: 1 if self.scan.task == "binary" else 3]
        signals = [self.y == c for c in classes] if self.scan.classifies else [rank_shares(self.y)]
        centred = [(signal - signal.mean()).astype(np.float32) for signal in signals]
        between = sum(((cells * s) @ cells.T) ** 2 for s in centred) / np.maximum(counts, 1)
        total = sum(float(signal @ signal) for signal in centred) or np.inf
        filled = by_pair((counts > 0).astype(int))
        shares = np.triu(correlation_ratio(by_pair(between) / total, len(self.y), filled) ** 2, 1)
        for place in np.argsort(-shares, axis=None, kind="stable")[:STARTS]:
            if shares.flat[place] >= WORTH_FOLLOWING:
                yield columns[place // len(columns)], columns[place % len(columns)]


def _bins(column: Column, values: np.ndarray) -> np.ndarray:
    return dense_codes(values)[0] if is_discrete(column) else np.floor(rank_shares(values) * BINS)


def _searchable(columns: Sequence[Column]) -> list[Column]:
    """The most telling of those that a rule could use, as many as the screen has room for."""
    fit = [c for c in columns if c.kind != "datetime" and (c.ordered or c.distinct <= MOST_LEVELS)]
    fit = most_telling(fit)
    cells = np.cumsum([c.distinct if is_discrete(c) else BINS for c in fit])
    return fit[: np.searchsorted(cells, MOST_CELLS, side="right")]


def closest_fit(sample: Labelled, enough: float, besides: Sequence[Column] = ()) -> Fit | None:
    """The few columns that leave least error. The search stops once that is `enough`."""
    columns = [column for column in _searchable(sample.scan.usable) if column not in besides]
    if len(columns) < 2:
        return None
    search, fits = Neighbourhoods(sample, slice(SEARCH_ROWS)), []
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
    rows = Neighbourhoods(sample, slice(None))
    for spare in fit.columns:
        shorter = rows.fit([column for column in fit.columns if column is not spare], TESTS)
        if shorter and shorter.bulk_error < 2 * found.bulk_error + max_error / 2:
            return confirmed(sample, shorter, max_error)
    return found


def _one_curve(sample: Labelled, columns: Sequence[Column]) -> bool:
    """Series that are all smooth in time trace one curve, along which any gives any other."""
    order = np.argsort(sample.values(time) if (time := sample.scan.time) else sample.positions)
    series = (sample.values(column)[order] for column in (*columns, sample.target))
    return all(rank_correlation(values[1:], values[:-1]) > SMOOTH for values in series)


def _case_by_case(sample: Labelled, columns: Sequence[Column]) -> Neighbourhoods:
    """A run of rows that agree in these and the target may be one subject, so counts once."""
    order = np.argsort(sample.positions)
    values = np.nan_to_num([sample.values(c)[order] for c in (*columns, sample.target)], nan=np.inf)
    opens = np.append(True, (values[:, 1:] != values[:, :-1]).any(axis=0))
    return Neighbourhoods(sample, np.sort(order[opens]))
