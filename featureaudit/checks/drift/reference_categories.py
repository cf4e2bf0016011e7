"""Categories that the reference does not have.

Finds: Categories that hold more rows than the reference's own rare ones would lead one to expect;
common categories of the reference that are absent here; and pairs of these that look like one
category renamed.

Why: An encoder that was fitted on one of the tables has never seen the other's labels.

Wrong when: New labels are in the column's nature, as with product codes.

Do: Map renamed labels to one spelling, and make sure that the encoder copes with unseen ones.
"""

from collections.abc import Sequence

from featureaudit import phrasing
from featureaudit.analyses.comparison import Pair, Side, comparisons_of
from featureaudit.analyses.references import Reference
from featureaudit.analyses.stakes import by_size, review, stake_of
from featureaudit.analyses.timeline.levels import describe_levels
from featureaudit.facts.drift.comparison_charts import side_by_side
from featureaudit.facts.fact import Fact, Facts
from featureaudit.scanning.scan import Scan


def run(
    scan: Scan,
    references: Sequence[Reference],
    *,
    smallest_share: float = 0.005,
    serious_share: float = 0.05,
) -> Facts:
    for comparison in comparisons_of(scan, references):
        yield comparison.covered([p for p in comparison.comparable if not p.column.ordered])
        for pair in comparison.comparable:
            if pair.column.ordered:
                continue
            new = _only_in(pair.new, pair.old, pair.penalty, smallest_share)
            old = _only_in(pair.old, pair.new, pair.penalty, smallest_share)
            if not (new or old):
                continue
            column, share = pair.column, max(sum(new.values()), sum(old.values()))
            change = _wording(pair, old, new)
            rows = f"{phrasing.percent(round(share, 3))} of the rows"
            yield Fact(
                severity=by_size(share, serious_share, stake_of(scan, column)),
                columns=(column.name,),
                message=f"Against {comparison.name}, {column.name} {change} ({rows}).",
                remedy="Map renamed labels back. Make sure the encoder copes with unseen ones.",
                chart=side_by_side(comparison, pair),
                key=comparison.reference.role,
                size=round(share, 4),
                proposals=review(
                    scan, column, f"Its categories differ from those of {comparison.name}."
                )
                if share >= serious_share
                else (),
            )


def _only_in(side: Side, other: Side, penalty: float, smallest: float) -> dict[str, float]:
    """The shares of the levels that `other` lacks, commonest first, unless that is chance."""
    total, other_total = sum(side.levels.values()), sum(other.levels.values())
    shares = {name: rows / total for name, rows in side.levels.items() if name not in other.levels}
    # Good and Turing: the share of unseen levels is about that of the levels seen once.
    seen_once = sum(rows == 1 for rows in other.levels.values())
    expected = (1.5 * seen_once + penalty) / other_total
    share = sum(shares.values())
    if share < max(expected, smallest) or share * total < 3 + 2 * total * seen_once / other_total:
        return {}
    return dict(sorted(shares.items(), key=lambda item: (-item[1], item[0])))


def _wording(pair: Pair, old: dict[str, float], new: dict[str, float]) -> str:
    if not pair.hidden:
        return describe_levels(old, new)
    sides = (("gains", new), ("loses", old))
    return " and ".join(
        f"{verb} {phrasing.counted(len(s), 'category', 'categories')}" for verb, s in sides if s
    )
