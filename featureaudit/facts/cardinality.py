"""Facts about columns with many values."""

from collections.abc import Callable, Iterator, Sequence

from featureaudit.analyses.memorising import MOST_MEASURED, HeldOutInformation, held_out_information
from featureaudit.config.settings import Severity
from featureaudit.facts.bars import bars
from featureaudit.facts.fact import Fact, propose
from featureaudit.result import Plot, Proposal, Step
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan

COMMON_LEVELS = 30
UNFIT_KINDS = {
    "identifier": "It is an identifier: a model could only memorise it.",
    "text": "It is free text, which needs a text model before it can be a feature.",
}
Proposer = Callable[[Column, HeldOutInformation | None], Proposal]


def suspects(
    scan: Scan, columns: Sequence[Column], severity: Severity, are: tuple[str, str], remedy: str,
    proposer: Proposer,
) -> Iterator[Fact]:  # fmt: skip
    """`are` completes the message, for one column and for several."""
    for place, column in enumerate(columns):
        found = held_out_information(scan, column) if place < MOST_MEASURED else None
        proposal = proposer(column, found)
        useless = proposal.action == "drop" and column.kind not in ("identifier", "text")
        verdict = f" {found.verdict}" if found else ""
        yield Fact(
            severity=severity,
            columns=(column.name,),
            message=f"{column.name} {are[0]}: {column.distinct:,} values in "
            f"{column.present:,} rows.{verdict}",
            plural=are[1],
            remedy="Drop a column whose levels tell nothing on new rows." if useless else remedy,
            details=(found.wording(column.name),) if found else (),
            chart=_chart(column, found) if found else None,
            sampled=found is not None and not scan.complete,
            proposals=(proposal,),
        )


def _chart(column: Column, found: HeldOutInformation) -> Plot:
    bits = {"on seen rows": found.seen, "on new rows": found.held_out}
    return bars(f"What {column.name} tells about the target", "information", bits, y_label="bits")


def for_many_levels(column: Column, found: HeldOutInformation | None) -> Proposal:
    levels = f"{column.distinct:,} levels"
    if found and found.useless:
        reason = f"Its {levels} tell nothing on new rows: a model can only memorise them."
        return propose(column, "drop", reason)
    rows = column.real[1]
    unproven = found is None or not found.helps
    if unproven or sum(sorted(rows.tolist())[-COMMON_LEVELS:]) >= 0.9 * rows.sum():
        reason, step = f"Most of its {levels} are rare.", Step(operation="group-rare-levels")
    else:
        reason = f"Its {levels} help on new rows, but are too many to learn one by one."
        step = Step(operation="target-encode")
    return propose(column, "transform", reason, step)
