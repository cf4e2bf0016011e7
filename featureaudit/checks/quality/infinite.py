"""Infinite values.

Finds: Columns that hold positive or negative infinity. The audit's other figures leave them out.

Why: Most models refuse them, and they turn a mean or a scale into infinity too.

Wrong when: Infinity is meant, as "no limit". It still needs another form.

Do: Fix the division by zero that made them, or turn them into missing values.
"""

import numpy as np

from featureaudit.facts.fact import Facts, about
from featureaudit.facts.rows import flagging
from featureaudit.phrasing import counted, rows_and_share
from featureaudit.result import Step
from featureaudit.rules.flags import where_value
from featureaudit.scanning.scan import Scan


def run(scan: Scan) -> Facts:
    columns = [column for column in scan.columns if column.infinite]
    for column in columns:
        fact = about(
            column,
            "high" if column is scan.target else "medium",
            f"is infinite on {rows_and_share(column.infinite, scan.rows)}",
            "hold infinities",
            "Look for a division by zero upstream, or make the infinities missing.",
            "transform",
            Step(operation="infinities-to-missing"),
            size=column.infinite / scan.rows,
        )
        yield flagging(fact, where_value(column, np.isinf))
    yield f"{counted(len(columns), 'column')} with infinities."
