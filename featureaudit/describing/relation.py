"""Each feature's relation to the target: the data of its target plots."""

from collections.abc import Sequence

import numpy as np

from featureaudit.describing.contrast import Contrast
from featureaudit.describing.spreads import ClassSpreads, TargetSpreads
from featureaudit.result import Ranked, Relation
from featureaudit.scanning.column import Column
from featureaudit.scanning.evidence import Evidence

MOST_FEATURES = 300
MOST_LEVELS = 12


def relations(evidence: Evidence, ranking: Sequence[Ranked]) -> dict[str, Relation]:
    """By column name. Of a wider table, only the leaks and the best-ranked features get one."""
    if evidence.target is None:
        return {}
    rank = {entry.column: entry.rank for entry in ranking}
    features = sorted(
        (column for column in evidence.features if column.varies),
        key=lambda column: (column.name not in evidence.leaks, rank.get(column.name) or np.inf),
    )
    spreads = ClassSpreads(evidence) if evidence.classifies else TargetSpreads(evidence)
    found = ((c.name, _relation(evidence, c, spreads)) for c in features[:MOST_FEATURES])
    return {name: relation for name, relation in found if relation}


def _relation(
    evidence: Evidence, column: Column, spreads: ClassSpreads | TargetSpreads
) -> Relation | None:
    target = evidence.need_target()
    shown_bin, names = _shown_bins(column)
    table = np.zeros((len(names), target.size - 1), np.int64)
    np.add.at(table, shown_bin, column.target_table)
    filled = table.sum(axis=1).nonzero()[0]
    if len(filled) < 2:
        return None
    classes = target.bin_rows[:-1].nonzero()[0]
    table, bins = table[np.ix_(filled, classes)], tuple(names[place] for place in filled)
    contrast = Contrast(column, target, bins, table, classes if evidence.classifies else None)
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
        counts=tuple(map(tuple, table.tolist())) if evidence.classifies else (),
        boxes=boxes,
        densities=densities,
        boxes_sampled=bool(boxes) and spreads.sampled,
        fewer_bins=None if column.name in evidence.settings.edges else contrast.fewer_bins(),
    )


def _shown_bins(column: Column) -> tuple[np.ndarray, list[str]]:
    """The shown bin of each of the column's bins, and the shown bins' names."""
    if column.private or column.kind == "nested":
        kept, names = 0, ["present"]
    elif not column.ordered and column.size - 1 > MOST_LEVELS:
        kept = MOST_LEVELS - 1
        names = [*map(column.show, range(kept)), "(others)"]
    else:
        return np.arange(column.size), column.bin_names
    shown_bin = np.minimum(np.arange(column.size), kept)
    shown_bin[-1] = kept + 1
    return shown_bin, [*names, "missing"]
