"""Nearly constant columns.

Finds: Features in which one value fills at least the share `share` of the rows that have one,
unless the few other rows clearly differ in the target.

Why: A model fits the few other rows by heart, and a fold may get none of them.

Wrong when: The rare value marks something that matters and that more data would bear out.

Do: Drop the column, unless you know that the rare value matters.
"""

from featureaudit.facts.fact import Facts, about
from featureaudit.phrasing import counted, percent, rows_and_share
from featureaudit.rules.copies import unusual_rows
from featureaudit.scanning.scan import Scan
from featureaudit.stats.chi_square import surely_related


def run(scan: Scan, *, share: float = 0.995) -> Facts:
    counted_whole = (c for c in scan.features if c.counted_exactly and len(c.real[0]) > 1)
    others = {
        column: rows
        for column in counted_whole
        if (rows := round(unusual_rows(column))) <= (1 - share) * column.present
        and not surely_related(column.target_table)
    }
    for column, rows in others.items():
        yield about(
            column, "low", f"has one value on all but {rows_and_share(rows, scan.rows)}",
            "are nearly constant",
            "Drop what is nearly constant, unless you know that the rare values matter.", "review",
        )  # fmt: skip
    yield f"{counted(len(others), 'column')} with one value on {percent(share)} of the rows."
