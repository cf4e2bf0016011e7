"""Each feature's relation to the target: the data of its target plots."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from featureaudit.describing.bins import shown_bins
from featureaudit.describing.contrast import BinComparison
from featureaudit.describing.evidence import binning_table
from featureaudit.describing.outcome import event_of, has_two_sides
from featureaudit.describing.spreads import ClassSpreads, TargetSpreads
from featureaudit.result import Ranked, Relation
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan

MOST_FEATURES = 1000
MOST_SPREADS = 60  # Boxes and densities by class cost more than all the rest.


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
    events = event_of(scan)[0] if has_two_sides(scan) else None
    found = (
        (c.name, _relation(scan, c, spreads, events, c.name in fixed, place < MOST_SPREADS))
        for place, c in enumerate(features[:MOST_FEATURES])
    )
    return {name: relation for name, relation in found if relation}


def _relation(
    scan: Scan, column: Column, spreads: ClassSpreads | TargetSpreads, events: np.ndarray | None,
    fixed: bool, leading: bool,
) -> Relation | None:  # fmt: skip
    target = scan.need_target()
    shown = shown_bins(column)
    table = shown.summed(column.target_table)
    filled = table.sum(axis=1).nonzero()[0]
    if len(filled) < 2:
        return None
    classes = np.array(scan.classes or target.bin_rows[:-1].nonzero()[0])
    table, bins = table[np.ix_(filled, classes)], tuple(shown.names[place] for place in filled)
    contrast = BinComparison(column, target, bins, table, classes if scan.classifies else None)
    if isinstance(spreads, ClassSpreads):
        boxes, densities = spreads.of(column) if leading else ((), None)
        reading = contrast.of_shares()
    else:
        boxes, densities = spreads.of(shown.of[column.codes], filled, bins), None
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
        binning=None if events is None else binning_table(shown, events, fixed),
    )


def with_information_values(
    ranking: Sequence[Ranked], related: Mapping[str, Relation]
) -> tuple[Ranked, ...]:
    """For a target of two classes."""
    values = {
        name: round(sum(relation.binning.iv), 6)
        for name, relation in related.items()
        if relation.binning and len(relation.counts[0]) == 2
    }
    return tuple(replace(entry, information_value=values.get(entry.column)) for entry in ranking)
