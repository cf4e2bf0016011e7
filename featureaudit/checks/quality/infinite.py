"""Infinite values.

Finds: Columns that hold positive or negative infinity. The audit's other figures leave them out.

Why: Most models refuse them, and they turn a mean or a scale into infinity too.

Wrong when: Infinity is meant, as "no limit". It still needs another form.

Do: Fix the division by zero that made them, or turn them into missing values.
"""

from featureaudit.checks.catalogue import Outcome
from featureaudit.checks.quality.listing import (
    names,
    propose,
    rows_and_share,
    spread,
    subject,
    table,
)
from featureaudit.phrasing import counted
from featureaudit.result import Finding, Step
from featureaudit.scanning.evidence import Evidence

ORDER = 14


def run(evidence: Evidence) -> Outcome:
    columns = [column for column in evidence.columns if column.infinite]
    if columns:
        counts = [column.infinite for column in columns]
        step = Step(operation="infinities-to-missing")
        yield Finding(
            severity="high" if evidence.target in columns else "medium",
            columns=names(columns),
            message=f"{subject(columns, 'is', 'are')} infinite on {spread(counts, evidence.rows)}.",
            remedy="Look for a division by zero upstream, or make the infinities missing.",
            tables=table(
                "Infinite values",
                ("Column", "Rows"),
                [(c.name, rows_and_share(c.infinite, evidence.rows)) for c in columns],
            ),
            size=max(counts) / evidence.rows,
            proposals=tuple(
                propose(c, "transform", f"It is infinite on {counted(c.infinite, 'row')}.", step)
                for c in columns
            ),
        )
    yield f"{counted(len(columns), 'column')} with infinities."
