"""Rare levels.

Finds: Categories with three or more levels that each have fewer than `rows` rows, in a table large
enough for that to be rare. Columns that the cardinality checks have named are left to them.

Why: A model can learn nothing sound about such a level, and a fold may never have seen it.

Wrong when: The rare levels are the ones that matter, or the table is a small sample.

Do: Group them into one level.
"""

from featureaudit.errors import NotRun
from featureaudit.facts.fact import Facts, about
from featureaudit.phrasing import counted, percent
from featureaudit.result import Step
from featureaudit.scanning.scan import Scan

RARE_ROWS = 10
FEWEST_LEVELS = 3
FEWEST_ROWS = 1_000
MOST_SHARE = 0.2  # Grouping more of the rows than this would throw the column away.


def run(scan: Scan, *, rows: float = RARE_ROWS) -> Facts:
    if scan.rows < FEWEST_ROWS:
        raise NotRun(f"It needs {FEWEST_ROWS:,} rows; in fewer, a small level is not rare.")
    step, found = Step(operation="group-rare-levels", numbers=(rows,)), 0
    for column in (c for c in scan.features if c.kind == "categorical" and c.counted_exactly):
        sizes = column.real[1]
        rare = sizes[sizes < rows]
        # A raised threshold asks for more grouping, so it must not trip this limit.
        scattered = rare[rare < RARE_ROWS].sum() > MOST_SHARE * sizes.sum()
        if FEWEST_LEVELS <= len(rare) < len(sizes) and not scattered:
            share, found = float(rare.sum() / scan.rows), found + 1
            yield about(
                column, "low",
                f"has {len(rare):,} of {len(sizes):,} levels with fewer than {rows:g} rows, "
                f"{percent(share)} of the rows in all",
                "have rare levels", "Group the rare levels into one.", "transform", step,
                size=share,
            )  # fmt: skip
    yield f"{counted(found, 'column')} with rare levels."
