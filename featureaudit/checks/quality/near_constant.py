"""Nearly constant columns.

Finds: Features in which one value fills at least the share `share` of the rows that have one,
unless the few other rows clearly differ in the target.

Why: A model fits the few other rows by heart, and a fold may get none of them.

Wrong when: The rare value marks something that matters and that more data would bear out.

Do: Drop the column, unless you know that the rare value matters.
"""

from featureaudit.facts.fact import Facts, about
from featureaudit.phrasing import counted, percent, rows_and_share
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan
from featureaudit.stats.chi_square import surely_related


def run(scan: Scan, *, share: float = 0.995) -> Facts:
    others = {
        column: _other_rows(column)
        for column in scan.features
        if column.counted_exactly
        and 0 < _other_rows(column) <= (1 - share) * column.present
        and not surely_related(column.target_table)
    }
    for column, rows in others.items():
        yield about(
            column, "low", f"has one value on all but {rows_and_share(rows, scan.rows)}",
            "are nearly constant",
            "Drop what is nearly constant, unless you know that the rare values matter.", "review",
        )  # fmt: skip
    yield f"{counted(len(others), 'column')} with one value on {percent(share)} of the rows."


def _other_rows(column: Column) -> int:
    rows = column.real[1]
    return int(rows.sum() - rows.max(initial=0))
