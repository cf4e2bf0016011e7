"""Sorts the columns that repeat each other into one keeper and its spares.

All sorts of copy are settled together, so that no finding keeps a column that another drops.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from math import log
from typing import Literal

import numpy as np

from featureaudit.analyses.memorising import only_memorised
from featureaudit.analyses.similar_pairs import ColumnPair, often_equal, repeats, similar_pairs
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

Sort = Literal["same", "rescaled", "monotone", "recoded"]

FITTED_ROWS = 20_000
MOST_EXCEPTIONS = 0.05  # Of the rows that hold something other than the commonest value.
CHANCE = 0.01  # Of any false copy among all the pairs.
MOST_TRIES = 3
SPARE_EXCEPTIONS = 0.01  # Of all rows. With more, the columns may differ in meaning.


@dataclass(frozen=True, eq=False)
class Copy:
    keeper: Column
    spare: Column
    sort: Sort
    rule: Rule
    exceptions: int = 0  # Over every row.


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
    spares = {copy.spare for copy in copies_of(scan) if is_spare(scan, copy)}
    return tuple(c for c in scan.usable if c in _informative(scan) and c not in spares)


def is_spare(scan: Scan, copy: Copy) -> bool:
    return not (is_loose(scan, copy) or exceptions_tell(scan, copy))


def is_loose(scan: Scan, copy: Copy) -> bool:
    return copy.exceptions > max(SPARE_EXCEPTIONS * scan.rows, 3)


@analysis
def exceptions_tell(scan: Scan, copy: Copy) -> bool:
    """Whether the exceptions predict the target, as a delivery abroad may predict fraud."""
    if not copy.exceptions or scan.target is None:
        return False
    rows = scan.labelled()
    target = scan.target.codes[rows]
    odd = copy.rule(copy.keeper.values[rows], copy.spare.values[rows])
    return surely_related(crosstab(odd, target, (2, scan.target.size)))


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
    screen = similar_pairs(scan)
    rivals = dict.fromkeys((p for p, r in screen.correlated.items() if abs(r) > 0.9), screen.pairs)
    if most_exceptions > MOST_EXCEPTIONS:  # The screen would lose a pair that differs this often.
        rivals |= dict.fromkeys(often_equal(screen, 1 - 1.5 * most_exceptions), screen.pairs)
    dependent = set(screen.dependent)
    rivals |= {pair: screen.pairs for pair in screen.dependent if pair[::-1] in dependent}
    partners: dict[Column, dict[Column, int]] = defaultdict(dict)
    for (left, right), pairs in (*rivals.items(), *screen.alike.items()):
        partners[left][right] = partners[right][left] = pairs
    order = sorted(partners, key=lambda column: preference(scan, column))
    place = {column: place for place, column in enumerate(order)}
    found: dict[Column, Copy] = {}
    for spare in (column for column in order if column.role == "feature"):
        keepers = {
            found[other].keeper if other in found else other: pairs
            for other, pairs in partners[spare].items()
            if place[other] < place[spare]
        }
        likeliest = sorted(keepers, key=lambda c: (-_likeness(scan, c, spare), place[c]))
        for keeper in likeliest[:MOST_TRIES]:
            if copy := _as_copy(scan, keeper, spare, keepers[keeper], most_exceptions):
                found[spare] = copy
                break
    counts = exceptions(scan, [(c.rule, (c.keeper, c.spare)) for c in found.values()])
    return [
        replace(copy, exceptions=count)
        for copy, count in zip(found.values(), counts, strict=True)
        if count <= most_exceptions * unusual_rows(copy.spare)
    ]


def _likeness(scan: Scan, left: Column, right: Column) -> float:
    correlated = similar_pairs(scan).correlated
    return round(abs(correlated.get((left, right)) or correlated.get((right, left), 1.0)), 3)


def _as_copy(
    scan: Scan, keeper: Column, spare: Column, rivals: int, most_exceptions: float
) -> Copy | None:
    if arrangements(spare) < log(rivals / CHANCE):
        return None
    # A few rows dismiss most pairs cheaply; the whole sample then gives the better fit.
    for most in (500, FITTED_ROWS):
        rows = scan.uniform(most)
        x, y = keeper.values[rows], spare.values[rows]
        unusual = unusual_rows(spare) * len(x) / scan.rows
        allowed = most_exceptions * unusual
        last = most == FITTED_ROWS or rows.stop == scan.drawn
        if not last and unusual < 50:
            continue
        with np.errstate(all="ignore"):
            fits = (
                Copy(keeper, spare, sort, rule)
                for sort, rule in _rules(keeper, spare, *both_known(keeper, spare, rows))
                if np.count_nonzero(rule(x, y)) <= (allowed if last else 2 * allowed)
            )
            copy = next(fits, None)
        if copy is None or last:
            break
    return copy


def _rules(
    keeper: Column, spare: Column, x: np.ndarray, y: np.ndarray
) -> Iterator[tuple[Sort, Rule]]:
    if keeper.ordered == spare.ordered:
        yield "same", Same.of(keeper, spare)
    if not len(x) or x.min() == x.max() or y.min() == y.max():
        return
    # A row counter follows whatever the rows are sorted by, and is dropped anyway.
    quantities = keeper.ordered and spare.ordered and spare.distinct > 2
    quantities &= spare.kind != "identifier"
    fewer, more = sorted((len(keeper.real[0]), len(spare.real[0])))
    # Rounding may merge some values, but a coarse banding is no copy.
    if quantities and (fewer >= 100 or fewer > more / 2):
        yield "rescaled", Linear.of(x[:, None], y)
        # Whatever only ever grows is a monotone function of the time, and no copy of it.
        dated = "datetime" in (keeper.kind, spare.kind) or keeper.role != "feature"
        if not dated and (fewer >= 100 or fewer == more) and _keeps_order(x, y):
            curve = Interpolation.of(x, y)
            # A rare value that the curve never gives is news, however few its rows.
            if fewer >= 100 or len(np.unique(curve.answers)) == len(np.unique(y)):
                yield "monotone", curve
    if _is_code(keeper) and _is_code(spare):
        yield "recoded", OneToOne(Lookup.of(x, y), Lookup.of(y, x))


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
