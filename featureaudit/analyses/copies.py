"""Sorts the columns that repeat each other into one keeper and its spares.

All sorts of copy are settled together, so that no finding keeps a column that another drops.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import log
from typing import Any

import numpy as np

from featureaudit.analyses.memorising import only_memorised
from featureaudit.analyses.similar_pairs import (
    SETTLED,
    STRONG,
    ColumnPair,
    alike_pairs,
    correlated_pairs,
    dependent_pairs,
    often_equal,
    pair_count,
    repeats,
)
from featureaudit.rules.copies import (
    Interpolation,
    Linear,
    OneToOne,
    Rule,
    Same,
    arrangements,
    both_known,
    exceptions,
    unusual_rows,
)
from featureaudit.rules.lookup import Lookup
from featureaudit.scanning.cache import analysis
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan
from featureaudit.stats.chi_square import surely_related
from featureaudit.stats.counts import crosstab

FITTED_ROWS = 20_000
MOST_EXCEPTIONS = 0.05  # Of the rows that hold something other than the commonest value.
CHANCE = 0.01  # Of any false copy among all the pairs.
MOST_TRIES = 3
SPARE_EXCEPTIONS = 0.01  # Of all rows. With more, the columns may differ in meaning.


@dataclass(frozen=True, eq=False)
class Copy:
    keeper: Column
    spare: Column
    rule: Any  # Its class says what sort of copy this is.
    exceptions: int  # Over every row.
    loose: bool  # They are too many for mere errors.
    telling: bool  # They predict the target, as a delivery abroad may predict fraud.

    @property
    def needless(self) -> bool:
        return not (self.loose or self.telling)


def preference(scan: Scan, column: Column) -> tuple[int, ...]:
    """The column that sorts first is the one to keep."""
    feature = column.role == "feature"
    unfit = feature and column not in _informative(scan)
    return feature, column in scan.aside, unfit, column.bin_rows[-1], column.position


@analysis
def _informative(scan: Scan) -> frozenset[Column]:
    return frozenset(scan.usable) - only_memorised(scan)


@analysis
def model_inputs(scan: Scan) -> tuple[Column, ...]:
    """What a model would be given, by the data alone: no leak, spare or identifier."""
    spares = {copy.spare for copy in copies_of(scan) if copy.needless}
    return tuple(c for c in scan.usable if c in _informative(scan) and c not in spares)


def why_kept(scan: Scan, keeper: Column, others: list[Column]) -> str:
    if keeper.role != "feature":
        return f"it is the {keeper.role} column"
    honest = [other for other in others if other in _informative(scan)]
    if not honest:
        return "it is the only one fit for a model"
    if all(keeper.bin_rows[-1] < other.bin_rows[-1] for other in honest):
        return "it has the fewest missing values"
    return "it is as complete and comes first"


@analysis
def copies_of(scan: Scan, most_exceptions: float = MOST_EXCEPTIONS) -> list[Copy]:
    correlated, dependent = correlated_pairs(scan, STRONG), dependent_pairs(scan, SETTLED)
    likely = [pair for pair, rho in correlated.items() if abs(rho) > 0.9]
    backwards = {pair[::-1] for pair in dependent}
    likely += (pair for pair in dependent if pair in backwards)
    if most_exceptions > MOST_EXCEPTIONS:  # The screens would lose a pair that differs this often.
        likely += often_equal(scan, 1 - 1.5 * most_exceptions)
    partners: dict[Column, dict[Column, int]] = defaultdict(dict)
    for (left, right), rivals in (*((p, pair_count(scan)) for p in likely), *alike_pairs(scan)):
        partners[left][right] = partners[right][left] = rivals
    order = sorted(partners, key=lambda column: preference(scan, column))
    place = {column: place for place, column in enumerate(order)}
    keepers: dict[Column, Column] = {}
    claims = []
    for spare in (column for column in order if column.role == "feature"):
        others = partners[spare].items()
        earlier = {keepers.get(c, c): rivals for c, rivals in others if place[c] < place[spare]}
        likeness = {c: correlated.get((c, spare)) or correlated.get((spare, c), 1) for c in earlier}
        likeliest = sorted(earlier, key=lambda c: (-round(abs(likeness[c]), 3), place[c]))
        for keeper in likeliest[:MOST_TRIES]:
            beyond_chance = arrangements(spare) >= log(earlier[keeper] / CHANCE)
            if beyond_chance and (rule := _rule(scan, keeper, spare, most_exceptions)):
                keepers[spare] = keeper
                claims.append((rule, (keeper, spare)))
                break
    most = max(SPARE_EXCEPTIONS * scan.rows, 3)
    return [
        Copy(*pair, rule, count, count > most, count > 0 and _exceptions_tell(scan, rule, *pair))
        for (rule, pair), count in zip(claims, exceptions(scan, claims), strict=True)
        if count <= most_exceptions * unusual_rows(pair[1])
    ]


def _exceptions_tell(scan: Scan, rule: Rule, keeper: Column, spare: Column) -> bool:
    if scan.target is None:
        return False
    rows = scan.labelled()
    odd = rule(keeper.values[rows], spare.values[rows])
    return surely_related(crosstab(odd, scan.target.codes[rows], (2, scan.target.size)))


def _rule(scan: Scan, keeper: Column, spare: Column, most_exceptions: float) -> Rule | None:
    unusual = unusual_rows(spare) / scan.rows

    def fitted(rows: slice, share: float) -> Rule | None:
        x, y = keeper.values[rows], spare.values[rows]
        rules = _rules(keeper, spare, *both_known(keeper, spare, rows))
        with np.errstate(all="ignore"):
            return next((r for r in rules if r(x, y).sum() <= share * unusual * len(x)), None)

    # A few rows dismiss most pairs cheaply; the whole sample then gives the better fit.
    if scan.drawn > 500 and unusual >= 0.1 and not fitted(scan.uniform(500), 2 * most_exceptions):
        return None
    return fitted(scan.uniform(FITTED_ROWS), most_exceptions)


def _rules(keeper: Column, spare: Column, x: np.ndarray, y: np.ndarray) -> Iterator[Rule]:
    if keeper.ordered == spare.ordered:
        yield Same.of(keeper, spare)
    if not len(x) or x.min() == x.max() or y.min() == y.max():
        return
    # A row counter follows whatever the rows are sorted by, and is dropped anyway.
    quantities = keeper.ordered and spare.ordered and spare.distinct > 2
    quantities &= spare.kind != "identifier"
    fewer, more = sorted((len(keeper.real[0]), len(spare.real[0])))
    # Rounding may merge some values, but a coarse banding is no copy.
    if quantities and (fewer >= 100 or fewer > more / 2):
        yield Linear.of(x[:, None], y)
        # Whatever only ever grows is a monotone function of the time, and no copy of it.
        dated = "datetime" in (keeper.kind, spare.kind) or keeper.role != "feature"
        if not dated and (fewer >= 100 or fewer == more) and _keeps_order(x, y):
            curve = Interpolation.of(x, y)
            # A rare value that the curve never gives is news, however few its rows.
            if fewer >= 100 or len(np.unique(curve.answers)) == len(np.unique(y)):
                yield curve
    if _is_code(keeper) and _is_code(spare):
        yield OneToOne(Lookup.of(x, y), Lookup.of(y, x))


def _keeps_order(x: np.ndarray, y: np.ndarray) -> bool:
    steps = np.diff(y[np.argsort(x)])[np.diff(np.sort(x)) > 0]
    return bool((steps >= 0).all() or (steps <= 0).all())


def _is_code(column: Column) -> bool:
    """Labels, or numbers that only stand for them. A station's latitude says more than its name."""
    if not repeats(column):
        return False
    levels = column.real[0]
    if not column.ordered or len(levels) == 2:
        return True
    compact = levels[-1] - levels[0] <= 10 * len(levels)
    return column.kind == "numeric" and column.whole and bool(compact)


def no_copies(scan: Scan, pairs: Iterable[ColumnPair]) -> list[ColumnPair]:
    """The pairs that are not two copies of one column."""
    keepers = {copy.spare: copy.keeper for copy in copies_of(scan)}
    return [(a, b) for a, b in pairs if keepers.get(a, a) is not keepers.get(b, b)]
