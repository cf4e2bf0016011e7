"""Missing values.

Finds: Columns that lack a value on at least the share `share` of the rows and, apart from those,
columns that lack one on at least the share `mostly`.

Why: Many models refuse missing values, and dropping the rows biases what is left.

Wrong when: Missing means "none" or "does not apply", and is a value in its own right.

Do: Use a model that takes missing values, or impute inside the folds and add a flag. For a column
that is mostly missing, the flag alone may do.
"""

from featureaudit.checks.catalogue import Outcome
from featureaudit.checks.quality import listing
from featureaudit.checks.quality.listing import names, propose, rows_and_share, spread, subject
from featureaudit.phrasing import percent
from featureaudit.result import Finding, Proposal
from featureaudit.scanning.column import Column
from featureaudit.scanning.evidence import Evidence

ORDER = 21


def run(evidence: Evidence, *, share: float = 0.01, mostly: float = 0.9) -> Outcome:
    together = listing.reported(evidence, "quality/missing-together")
    columns = sorted(
        (c for c in listing.live(evidence) if c is not evidence.target and c.present and c.missing),
        key=lambda column: -column.missing,
    )
    # One value beside missing ones is a flag, however rarely it is set.
    sparse = [c for c in columns if c.missing >= mostly * c.rows and c.distinct > 1]
    told = together.union(names(sparse))
    some = [c for c in columns if c.missing >= share * c.rows and c.name not in told]
    if sparse:
        reasons = (f"It is missing on {percent(c.missing / c.rows)} of the rows." for c in sparse)
        proposals = tuple(propose(c, "review", why) for c, why in zip(sparse, reasons, strict=True))
        remedy = "Drop what is this sparse, or keep only a flag for whether there is a value."
        yield _finding(sparse, "mostly", remedy, proposals)
    if some:
        remedy = "Use a model that takes missing values, or impute inside the folds and add a flag."
        yield _finding(some, "some", remedy, ())
    cells = sum(column.missing for column in evidence.columns)
    yield f"{percent(cells / evidence.rows / len(evidence.columns))} of the cells are missing."
    if cells:
        most = columns[0].missing / evidence.rows if columns else 0
        yield f"The most in a feature still in use is {percent(most)}."


def _finding(
    columns: list[Column], key: str, remedy: str, proposals: tuple[Proposal, ...]
) -> Finding:
    rows, counts = columns[0].rows, [column.missing for column in columns]
    how = "mostly missing: on" if key == "mostly" else "missing on"
    return Finding(
        severity="low",
        columns=names(columns),
        message=f"{subject(columns, 'is', 'are')} {how} {spread(counts, rows)}.",
        remedy=remedy,
        tables=listing.table(
            "Missing values",
            ("Column", "Missing"),
            [(column.name, rows_and_share(column.missing, rows)) for column in columns],
        ),
        key=key,
        size=max(counts) / rows,
        proposals=proposals,
    )
