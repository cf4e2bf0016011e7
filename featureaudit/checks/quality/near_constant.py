"""Nearly constant columns.

Finds: Features in which one value fills at least the share `share` of the rows that have one,
unless the few other rows clearly differ in the target.

Why: A model fits the few other rows by heart, and a fold may get none of them.

Wrong when: The rare value marks something that matters and that more data would bear out.

Do: Drop the column, unless you know that the rare value matters.
"""

from featureaudit.checks.catalogue import Outcome
from featureaudit.checks.quality.listing import names, propose, rows_and_share, subject, table
from featureaudit.phrasing import counted, percent
from featureaudit.result import Finding
from featureaudit.scanning.column import Column
from featureaudit.scanning.evidence import Evidence
from featureaudit.stats.pairwise import surely_related

ORDER = 13


def run(evidence: Evidence, *, share: float = 0.995) -> Outcome:
    others = {
        column: _other_rows(column)
        for column in evidence.usable
        if column.counted_exactly
        and 0 < _other_rows(column) <= (1 - share) * column.present
        and not surely_related(column.target_table)
    }
    if others:
        most = "" if len(others) == 1 else "at most "
        yield Finding(
            severity="low",
            columns=names(others),
            message=(
                f"{subject(others, 'has', 'each have')} one value on all but {most}"
                f"{rows_and_share(max(others.values()), evidence.rows)}."
            ),
            remedy="Drop what is nearly constant, unless you know that the rare values matter.",
            tables=table(
                "Nearly constant",
                ("Column", "Rows with another value"),
                [(c.name, rows_and_share(rows, evidence.rows)) for c, rows in others.items()],
            ),
            proposals=tuple(
                propose(column, "review", f"It has one value on all but {counted(rows, 'row')}.")
                for column, rows in others.items()
            ),
        )
    yield f"{counted(len(others), 'column')} with one value on {percent(share)} of the rows."


def _other_rows(column: Column) -> int:
    rows = column.real[1]
    return int(rows.sum() - rows.max(initial=0))
