"""Categories that the reference does not have.

Finds: Categories that hold more rows than the reference's own rare ones would lead one to expect;
common categories of the reference that are absent here; and pairs of these that look like one
category renamed.

Why: An encoder that was fitted on one of the tables has never seen the other's labels.

Wrong when: New labels are in the column's nature, as with product codes.

Do: Map renamed labels to one spelling, and make sure that the encoder copes with unseen ones.
"""

from collections.abc import Sequence

import numpy as np

from featureaudit import phrasing
from featureaudit.analyses.comparison import ColumnSummary, comparisons_of
from featureaudit.analyses.references import Reference
from featureaudit.analyses.timeline.categories import describe_levels
from featureaudit.facts.drift.comparison_charts import side_by_side
from featureaudit.facts.drift.severity import (
    by_size,
    importance_of,
    review,
)
from featureaudit.facts.fact import Fact, Facts
from featureaudit.scanning.disclosure import FEWEST_ROWS
from featureaudit.scanning.scan import Scan
from featureaudit.stats.chi_square import surely_related


def run(
    scan: Scan,
    references: Sequence[Reference],
    *,
    smallest_share: float = 0.005,
    serious_share: float = 0.05,
) -> Facts:
    for comparison in comparisons_of(scan, references):
        pairs = [pair for pair in comparison.comparable if not pair.column.ordered]
        yield comparison.covered(pairs)
        for pair in pairs:
            old = _only_in(pair.old, pair.new, pair.chance, smallest_share)
            new = _only_in(pair.new, pair.old, pair.chance, smallest_share)
            if not (new or old):
                continue
            column, share = pair.column, max(sum(new.values()), sum(old.values()))
            lost, gained = ([(pair.label(k), n) for k, n in side.items()] for side in (old, new))
            change = f"{describe_levels(lost, gained)} ({phrasing.percent(round(share, 3))}"
            severity = by_size(share, serious_share, importance_of(scan, column))
            reason = f"Its categories differ from those of {comparison.name}."
            yield Fact(
                severity=severity,
                columns=(column.name,),
                message=f"Against {comparison.name}, {column.name} {change} of the rows).",
                remedy="Map renamed labels back. Make sure the encoder copes with unseen ones.",
                chart=side_by_side(comparison, pair),
                key=comparison.reference.role,
                size=round(share, 4),
                proposals=review(scan, column, severity, reason),
            )


def _only_in(
    side: ColumnSummary, other: ColumnSummary, chance: float, smallest: float
) -> dict[str, float]:
    """The shares of the levels that `other` lacks, commonest first, unless that is chance."""
    rows = {name: count for name, count in side.levels.items() if name not in other.levels}
    # Good and Turing: the levels seen fewer than k times in one sample get about as many rows in
    # the next as those seen up to k times have in the first.
    least = FEWEST_ROWS if other.omitted else 1
    rare = other.omitted + sum(count for count in other.levels.values() if count == least)
    expected = rare / other.present
    needed = max(1.5 * expected - np.log(chance) / other.present, 2 * expected + 3 / side.present)

    def could_be_omitted(count: int) -> bool:
        table = np.array([[count, side.present - count], [least - 1, other.present - least + 1]])
        commoner = count / side.present > least / other.present
        return not (commoner and surely_related(table, chance / len(side.levels)))

    if other.omitted:
        doubtful = {name: count for name, count in rows.items() if could_be_omitted(count)}
        if sum(doubtful.values()) < needed * side.present:
            rows, needed = {name: rows[name] for name in rows.keys() - doubtful.keys()}, 0
    if sum(rows.values()) < max(needed, smallest) * side.present:
        return {}
    return {k: rows[k] / side.present for k in sorted(rows, key=lambda k: (-rows[k], k))}
