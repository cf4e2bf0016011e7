"""Sorts the columns that repeat each other into one keeper and its spares.

All sorts of copy are settled together, so that no finding keeps a column that another drops.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import log
from typing import Literal

import numpy as np

from featureaudit.checks.redundancy import rules
from featureaudit.checks.redundancy.rules import Curve, Line, Lookup, OneToOne, Rule, Same
from featureaudit.checks.redundancy.screen import repeats, screen_of
from featureaudit.scanning.column import Column
from featureaudit.scanning.evidence import Evidence
from featureaudit.scanning.kinds import named_like_a_key

Sort = Literal["same", "rescaled", "monotone", "recoded"]

FITTED_ROWS = 20_000
MOST_EXCEPTIONS = 0.05  # Of the rows that hold something other than the commonest value.
CHANCE = 0.01  # Of any false copy among all the pairs.
MOST_TRIES = 3


@dataclass(frozen=True)
class Copy:
    keeper: Column
    spare: Column
    sort: Sort
    rule: Rule
    exceptions: int = 0  # Over every row.


def copies_of(evidence: Evidence) -> list[Copy]:
    return evidence.once(_copies)


def unfit(evidence: Evidence, column: Column) -> bool:
    """Whether it is no model's input, whatever else it repeats."""
    finding = evidence.dropped.get(column.name)
    return column.kind == "identifier" or (finding is not None and finding.family != "redundancy")


def preference(evidence: Evidence, column: Column) -> tuple[int, ...]:
    """The column that sorts first is the one to keep."""
    feature = column.role == "feature"
    leaks = column.name in evidence.leaks
    return feature, leaks, feature and unfit(evidence, column), column.bin_rows[-1], column.position


def why_kept(evidence: Evidence, keeper: Column, others: list[Column]) -> str:
    if keeper.role != "feature":
        return f"it is the {keeper.role} column"
    honest = [other for other in others if not unfit(evidence, other)]
    if not honest:
        return "it is the only one fit for a model"
    if all(keeper.bin_rows[-1] < other.bin_rows[-1] for other in honest):
        return "it has the fewest missing values"
    return "it is as complete and comes first"


def _copies(evidence: Evidence) -> list[Copy]:
    screen = screen_of(evidence)
    rivals = dict.fromkeys((p for p, r in screen.correlated.items() if abs(r) > 0.9), screen.pairs)
    dependent = set(screen.dependent)
    rivals |= {pair: screen.pairs for pair in screen.dependent if pair[::-1] in dependent}
    partners: dict[Column, dict[Column, int]] = defaultdict(dict)
    for (left, right), pairs in (*rivals.items(), *screen.alike.items()):
        partners[left][right] = partners[right][left] = pairs
    order = sorted(partners, key=lambda column: preference(evidence, column))
    place = {column: place for place, column in enumerate(order)}
    found: dict[Column, Copy] = {}
    for spare in (column for column in order if column.role == "feature"):
        keepers = {
            found[other].keeper if other in found else other: pairs
            for other, pairs in partners[spare].items()
            if place[other] < place[spare]
        }
        likeliest = sorted(keepers, key=lambda c: (-_likeness(evidence, c, spare), place[c]))
        for keeper in likeliest[:MOST_TRIES]:
            if copy := _as_copy(evidence, keeper, spare, keepers[keeper]):
                found[spare] = copy
                break
    counts = rules.exceptions(evidence, [(c.rule, (c.keeper, c.spare)) for c in found.values()])
    return [
        replace(copy, exceptions=count)
        for copy, count in zip(found.values(), counts, strict=True)
        if count <= MOST_EXCEPTIONS * rules.unusual_rows(copy.spare)
    ]


def _likeness(evidence: Evidence, left: Column, right: Column) -> float:
    correlated = screen_of(evidence).correlated
    return round(abs(correlated.get((left, right)) or correlated.get((right, left), 1.0)), 3)


def _as_copy(evidence: Evidence, keeper: Column, spare: Column, rivals: int) -> Copy | None:
    if rules.arrangements(spare) < log(rivals / CHANCE):
        return None
    # A few rows dismiss most pairs cheaply; the whole sample then gives the better fit.
    for most in (500, FITTED_ROWS):
        rows = evidence.uniform(most)
        x, y = keeper.values[rows], spare.values[rows]
        unusual = rules.unusual_rows(spare) * len(x) / evidence.rows
        allowed = MOST_EXCEPTIONS * unusual
        last = most == FITTED_ROWS or rows.stop == evidence.drawn
        if not last and unusual < 50:
            continue
        with np.errstate(all="ignore"):
            fits = (
                Copy(keeper, spare, sort, rule)
                for sort, rule in _rules(keeper, spare, *rules.both_known(keeper, spare, rows))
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
        yield "rescaled", Line.of(x, y)
        # Whatever only ever grows is a monotone function of the time, and no copy of it.
        dated = "datetime" in (keeper.kind, spare.kind) or keeper.role != "feature"
        counter = keeper.kind == "identifier"
        if not (dated or counter) and (fewer >= 100 or fewer == more) and _keeps_order(x, y):
            curve = Curve.of(x, y)
            # A rare value that the curve never gives is news, however few its rows.
            if fewer >= 100 or len(np.unique(curve.answers)) == len(np.unique(y)):
                yield "monotone", curve
    if _is_code(keeper) and _is_code(spare):
        yield "recoded", OneToOne(Lookup.of(x, y), Lookup.of(y, x))


def _keeps_order(x: np.ndarray, y: np.ndarray) -> bool:
    steps = np.diff(y[np.argsort(x)])[np.diff(np.sort(x)) > 0]
    return len(x) >= 50 and bool((steps >= 0).all() or (steps <= 0).all())


def _is_code(column: Column) -> bool:
    """Labels, or numbers that only stand for them. A station's latitude says more than its name."""
    if not repeats(column):
        return False
    levels = column.real[0]
    if not column.ordered or len(levels) == 2:
        return True
    compact = levels[-1] - levels[0] <= 10 * len(levels)
    return column.kind == "numeric" and column.whole and (compact or named_like_a_key(column.name))
