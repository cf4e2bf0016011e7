"""Rare levels.

Finds: Categories with three or more levels that each have fewer than `rows` rows, in a table large
enough for that to be rare. Columns that the cardinality checks have named are left to them.

Why: A model can learn nothing sound about such a level, and a fold may never have seen it.

Wrong when: The rare levels are the ones that matter, or the table is a small sample.

Do: Group them into one level.
"""

from featureaudit.checks.catalogue import Outcome
from featureaudit.checks.quality.listing import names, propose, reported, subject, table
from featureaudit.errors import NotRun
from featureaudit.phrasing import counted, percent
from featureaudit.result import Finding, Step
from featureaudit.scanning.evidence import Evidence

ORDER = 42
FEWEST_LEVELS = 3
MOST_SHARE = 0.2  # Grouping more of the rows than this would throw the column away.


def run(evidence: Evidence, *, rows: float = 10) -> Outcome:
    if evidence.rows < 100 * rows:
        raise NotRun(f"It needs {100 * rows:,.0f} rows; in fewer, a small level is not rare.")
    told = reported(evidence, "cardinality/", "quality/mixed-types")
    found, shares = {}, []
    for column in evidence.usable:
        if column.kind != "categorical" or column.name in told or not column.counted_exactly:
            continue
        sizes = column.real[1]
        rare = sizes[sizes < rows]
        if len(rare) >= FEWEST_LEVELS and rare.sum() <= MOST_SHARE * sizes.sum():
            shares.append(rare.sum() / evidence.rows)
            found[column] = (
                f"{len(rare):,} of {len(sizes):,} levels with fewer than {rows:g} rows, "
                f"{percent(shares[-1])} of the rows in all"
            )
    if found:
        step = Step(operation="group-rare-levels")
        what = f"levels with fewer than {rows:g} rows" if shares[1:] else next(iter(found.values()))
        yield Finding(
            severity="low",
            columns=names(found),
            message=f"{subject(found, 'has', 'have')} {what}.",
            remedy="Group the rare levels into one.",
            tables=table(
                "Rare levels", ("Column", "Levels"), [(c.name, t) for c, t in found.items()]
            ),
            size=float(max(shares)),
            proposals=tuple(
                propose(c, "transform", f"It has {t}.", step) for c, t in found.items()
            ),
        )
    yield f"{counted(len(found), 'column')} with rare levels."
