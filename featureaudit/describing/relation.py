"""A feature's relation to the target: the data of its cross plot."""

from featureaudit.result import Relation
from featureaudit.scanning.column import Column
from featureaudit.scanning.evidence import Evidence


def relation(evidence: Evidence, column: Column) -> Relation | None:
    if evidence.target is None or column.private or not column.varies or column.size > 30:
        return None
    table = column.target_table
    filled = table.sum(axis=1).nonzero()[0]
    return Relation(
        bins=tuple(column.bin_names[place] for place in filled),
        rows=tuple(table[filled].sum(axis=1).tolist()),
        counts=tuple(map(tuple, table[filled].tolist())) if evidence.classifies else (),
        reading="",
    )
