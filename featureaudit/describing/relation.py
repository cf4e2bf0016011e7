"""Each feature's relation to the target: the data of its target plots."""

from collections.abc import Collection, Sequence

import numpy as np

from featureaudit.describing.contrast import BinComparison
from featureaudit.describing.spreads import ClassSpreads, TargetSpreads
from featureaudit.result import Ranked, Relation
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan

MOST_FEATURES = 300
MOST_LEVELS = 12


def relations(
    scan: Scan, ranking: Sequence[Ranked], fixed: Collection[str] = ()
) -> dict[str, Relation]:
    """By column name. Of a wider table, only the leaks and the best-ranked features get one.

    The `fixed` columns have the user's own edges.
    """
    if scan.target is None:
        return {}
    rank = {entry.column: entry.rank for entry in ranking}
    leaks = {entry.column for entry in ranking if entry.set_aside == "leak"}
    features = sorted(
        (column for column in scan.features if column.varies),
        key=lambda column: (column.name not in leaks, rank.get(column.name) or np.inf),
    )
    spreads = ClassSpreads(scan) if scan.classifies else TargetSpreads(scan)
    found = (
        (c.name, _relation(scan, c, spreads, c.name in fixed)) for c in features[:MOST_FEATURES]
    )
    return {name: relation for name, relation in found if relation}


def _relation(
    scan: Scan, column: Column, spreads: ClassSpreads | TargetSpreads, fixed: bool
) -> Relation | None:
    target = scan.need_target()
    shown_bin, names = _shown_bins(column)
    table = np.zeros((len(names), target.size - 1), np.int64)
    np.add.at(table, shown_bin, column.target_table)
    filled = table.sum(axis=1).nonzero()[0]
    if len(filled) < 2:
        return None
    classes = np.array(scan.classes or target.bin_rows[:-1].nonzero()[0])
    table, bins = table[np.ix_(filled, classes)], tuple(names[place] for place in filled)
    contrast = BinComparison(column, target, bins, table, classes if scan.classifies else None)
    if isinstance(spreads, ClassSpreads):
        boxes, densities = spreads.of(column)
        reading = contrast.of_shares()
    else:
        boxes, densities = spreads.of(shown_bin[column.codes], filled, bins), None
        reading = contrast.of_means(boxes)
    return Relation(
        bins=bins,
        rows=tuple(table.sum(axis=1).tolist()),
        reading=reading,
        counts=tuple(map(tuple, table.tolist())) if scan.classifies else (),
        boxes=boxes,
        densities=densities,
        boxes_sampled=bool(boxes) and spreads.sampled,
        fewer_bins=None if fixed else contrast.fewer_bins(),
    )


def _shown_bins(column: Column) -> tuple[np.ndarray, list[str]]:
    """The shown bin of each of the column's bins, and the shown bins' names."""
    if column.ordered and not column.show.private:
        return np.arange(column.size), column.bin_names
    own = column.show.own_bars(min(MOST_LEVELS - (column.size - 1 > MOST_LEVELS), column.size - 1))
    shown_bin = np.full(column.size, len(own))
    shown_bin[own], shown_bin[-1] = range(len(own)), len(own) + 1
    return shown_bin, [*map(column.show, own), "(others)" if own else "present", "missing"]
