"""Columns are missing more or less often than in the reference.

Finds: Columns whose share of missing values and placeholders differs from the reference's by more
than chance, and by enough to matter. An empty target is normal in a test set.

Why: A source has failed or been repaired, and a model reads the gaps as information.

Wrong when: The latest rows are filled in later.

Do: Check the column's source and its joins.
"""

from collections.abc import Sequence

import numpy as np

from featureaudit import phrasing
from featureaudit.analyses.comparison import Pair, comparisons_of, differ
from featureaudit.analyses.references import Reference
from featureaudit.analyses.stakes import SERIOUS, by_size, review, stake_of
from featureaudit.config.settings import SEVERITIES
from featureaudit.facts.drift.comparison_charts import share_bars
from featureaudit.facts.fact import Fact, Facts
from featureaudit.scanning.scan import Scan
from featureaudit.stats.distances import cohens_h

MOST_DRAWN = 12


def run(
    scan: Scan, references: Sequence[Reference], *, smallest: float = 0.25, serious: float = SERIOUS
) -> Facts:
    for comparison in comparisons_of(scan, references):
        yield comparison.covered(comparison.pairs)
        sizes = {pair: _size(pair) for pair in comparison.pairs}
        pairs = sorted((p for p in sizes if sizes[p] >= smallest), key=lambda pair: -sizes[pair])
        if not pairs:
            continue
        grades = [by_size(sizes[p], serious, stake_of(scan, p.column)) for p in pairs]
        names, shares = [pair.column.name for pair in pairs], np.array(list(map(_shares, pairs))).T
        was, now = (phrasing.percent(round(share, 3)) for share in shares[:, 0])
        others = f" That share has changed in {phrasing.listed(names[1:])} too." * (len(names) > 1)
        reason = f"Its share of missing values differs from that in {comparison.name}."
        yield Fact(
            severity=min(grades, key=SEVERITIES.index),
            columns=tuple(names),
            message=(
                f"{names[0]} is missing on {now} of the rows, "
                f"against {was} in {comparison.name}.{others}"
            ),
            remedy="Check the source and its joins.",
            chart=share_bars(
                comparison, "Missing values", names[:MOST_DRAWN], shares[:, :MOST_DRAWN]
            ),
            key=comparison.reference.role,
            size=round(sizes[pairs[0]], 3),
            proposals=tuple(
                proposal
                for pair, grade in zip(pairs, grades, strict=True)
                if grade != "low"
                for proposal in review(scan, pair.column, reason)
            ),
        )


def _shares(pair: Pair) -> list[float]:
    return [side.absent / side.rows for side in (pair.old, pair.new)]


def _size(pair: Pair) -> float:
    if pair.old.absent == pair.new.absent == 0:
        return 0.0
    if pair.column.role == "target" and not pair.old.present:
        return 0.0
    counts = np.array([[side.absent, side.present] for side in (pair.old, pair.new)])
    return abs(float(cohens_h(*_shares(pair)))) if differ(counts, pair.penalty) else 0.0
