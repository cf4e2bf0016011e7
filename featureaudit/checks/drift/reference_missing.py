"""Columns are missing more or less often than in the reference.

Finds: Columns whose share of missing values and placeholders differs from the reference's by more
than chance, and by enough to matter. An empty target is normal in a test set, and so are
late labels.

Why: A source has failed or been repaired, and a model reads the gaps as information.

Wrong when: The latest rows are filled in later.

Do: Check the column's source and its joins.
"""

from collections.abc import Sequence

import numpy as np

from featureaudit import phrasing
from featureaudit.analyses.comparison import ColumnComparison, comparisons_of
from featureaudit.analyses.references import Reference
from featureaudit.facts.drift.comparison_charts import share_bars
from featureaudit.facts.drift.identity import also_listed
from featureaudit.facts.drift.severity import SERIOUS, by_size, importance_of, review
from featureaudit.facts.fact import Fact, Facts
from featureaudit.scanning.scan import Scan
from featureaudit.stats.chi_square import surely_related
from featureaudit.stats.distances import cohens_h

MOST_DRAWN = 12


def run(
    scan: Scan, references: Sequence[Reference], *, smallest: float = 0.25, serious: float = SERIOUS
) -> Facts:
    for comparison in comparisons_of(scan, references):
        yield comparison.covered(comparison.pairs)
        awaited = "target" if scan.late else None
        sizes = {
            p: size for p in comparison.pairs if p.column.role != awaited and (size := _size(p))
        }
        pairs = sorted((p for p in sizes if sizes[p] >= smallest), key=lambda pair: -sizes[pair])
        role, facts = comparison.reference.role, []
        drawn = pairs[:MOST_DRAWN]
        names, shares = [p.column.name for p in drawn], np.array(list(map(_shares, drawn))).T
        for place, pair in enumerate(pairs):
            column = pair.column
            was, now = (phrasing.percent(round(share, 3)) for share in _shares(pair))
            change = f"is missing on {now} of the rows, against {was} in {comparison.name}"
            severity = by_size(sizes[pair], serious, importance_of(scan, column))
            fact = Fact(
                severity=severity,
                columns=(column.name,),
                message=f"{column.name} {change}.",
                remedy="Check the source and its joins.",
                chart=None if place else share_bars(comparison, "Missing values", names, shares),
                key=role,
                size=round(sizes[pair], 3),
                proposals=review(scan, column, severity, f"It {change}."),
                group=f"missing against {comparison.name}",
            )
            facts.append(fact)
        yield from also_listed("drift/reference-missing", facts)


def _shares(pair: ColumnComparison) -> list[float]:
    return [side.absent / side.rows for side in (pair.old, pair.new)]


def _size(pair: ColumnComparison) -> float:
    if pair.column.role == "target" and not pair.old.present:
        return 0.0
    counts = np.array([[side.absent, side.present] for side in (pair.old, pair.new)])
    return abs(float(cohens_h(*_shares(pair)))) if surely_related(counts, pair.chance) else 0.0
