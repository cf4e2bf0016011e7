"""One finding for all the columns that a cardinality check suspects."""

from collections.abc import Callable, Sequence

from featureaudit.checks.cardinality.memorising import Information, compared, information
from featureaudit.config.settings import Severity
from featureaudit.phrasing import listed
from featureaudit.result import Finding, Proposal
from featureaudit.scanning.column import Column
from featureaudit.scanning.evidence import Evidence

MOST_MEASURED = 50


def suspects(
    evidence: Evidence,
    columns: Sequence[Column],
    severity: Severity,
    are: tuple[str, str],
    remedy: str,
    propose: Callable[[Column, Information | None], Proposal],
) -> Finding:
    """`are` completes the message, for one column and for several."""
    measured = {
        column: information(evidence, column) if place < MOST_MEASURED else None
        for place, column in enumerate(columns)
    }
    tables, chart = compared(measured)
    first, details = columns[0], []
    if len(columns) > 1:
        message = f"{listed([f'{c.name} ({c.distinct:,} values)' for c in columns])} {are[1]}."
    else:
        message = f"{first.name} {are[0]}: {first.distinct:,} values in {first.present:,} rows."
        if found := measured[first]:
            verdict = "a model can only memorise it" if found.useless else found.verdict
            message += f" {verdict.capitalize()}."
            details.append(found.wording)
    proposals = tuple(propose(column, found) for column, found in measured.items())
    useless = [proposal.column for proposal in proposals if proposal.action == "drop"]
    if useless and first.kind not in ("identifier", "text"):
        rest = f" For the rest: {remedy[0].lower()}{remedy[1:]}" * (len(useless) < len(columns))
        remedy = f"Drop {listed(useless)}: on new rows, the levels tell nothing.{rest}"
    return Finding(
        severity=severity,
        columns=tuple(column.name for column in columns),
        message=message,
        remedy=remedy,
        details=tuple(details),
        tables=tables,
        chart=chart,
        sampled=chart is not None and not evidence.complete,
        proposals=proposals,
    )
