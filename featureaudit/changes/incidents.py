"""One bad load shows in many checks, some of them only days later. It is one piece of news."""

from collections.abc import Sequence
from datetime import date, timedelta

from msgspec.structs import replace

from featureaudit.changes.memory import Known, Memory
from featureaudit.result import Audit, Finding
from featureaudit.result.ledger import LOST_ROWS, NEWEST, Fault, mostly_lost

# A bad stretch of rows shows in the other checks of these families. These say more than that.
SYMPTOMS, OWN_NEWS = ("drift", "quality"), ("quality/rule", "quality/personal-data")
OF_THE_SIZE = {"quality/too-few-rows", "quality/tiny-classes"}
OF_THE_ROWS = {"drift/row-count", "quality/duplicate-rows", "quality/repeated-key", *OF_THE_SIZE}
RECURS_WITHIN = 28  # Runs.
DAYS = {"day": 1, "week": 7, "month": 31}
SLACK = 3  # Periods by which another check's estimate of the date may be out.


def cause_of(finding: Finding, audit: Audit) -> Fault | None:
    """The fault in the newest rows that this finding states, or only restates."""
    if audit.ledger is None:
        return None
    if finding.check.startswith(NEWEST):
        return next((fault for fault in audit.ledger.faults if fault.id == finding.id), None)
    present, at = {f.id for f in audit.findings}, finding.at
    for fault in reversed(audit.ledger.faults):
        related = finding.check in OF_THE_ROWS
        if fault.columns:
            kin = finding.family in SYMPTOMS and finding.check not in OWN_NEWS
            related = kin and bool({*fault.columns} & {*finding.columns})
        if related and (_near(at, fault, DAYS[audit.ledger.unit]) if at else fault.id in present):
            return fault
    return None


def _near(at: str, fault: Fault, days: int) -> bool:
    since = date.fromisoformat(at) - date.fromisoformat(fault.at)
    return -SLACK <= since / timedelta(days) <= fault.last - fault.first + 1 + SLACK


def in_their_groups(audit: Audit, new: Sequence[str]) -> Audit:
    """With each restatement in the group of its cause."""
    lost = mostly_lost(audit.findings)

    def group(finding: Finding) -> str:
        if lost and finding.id in new and finding.family != "leakage":
            return "lost rows"
        cause = cause_of(finding, audit)
        return (
            f"load of {cause.at}" if cause and (finding.at or finding.id in new) else finding.group
        )

    return replace(audit, findings=tuple(replace(f, group=group(f)) for f in audit.findings))


def premature(audit: Audit, memory: Memory, new: Sequence[str]) -> set[str]:
    """What turns up in the remnant of a table is news only once its rows are back."""
    told = any(known.check == LOST_ROWS and not known.accepted for known in memory.known)
    waiting = (f for f in audit.findings if f.check != LOST_ROWS and f.family != "leakage")
    return {f.id for f in waiting if f.id in new} if told and mostly_lost(audit.findings) else set()


def obscured(known: Known, audit: Audit) -> bool:
    """Whether a bad load may be all that hides a finding, which its repair would bring back."""
    if audit.ledger is None or known.check == LOST_ROWS:
        return False
    pressing = [f for f in audit.findings if f.severity != "low" and not f.accepted]
    if mostly_lost(audit.findings):
        return True
    return not known.check.startswith(NEWEST) and any(
        {*f.columns} & {*known.columns} if f.columns else not audit.ledger.rows
        for f in pressing
        if f.check.startswith(NEWEST)
    )


def within_one_batch(finding: Finding, audit: Audit) -> bool:
    """Whether it is a lesser change in the course of a batch that like ones have vouched for.

    A search that errs on one table in fifty would otherwise cry wolf every few weeks.
    """
    ledger = audit.ledger
    batch = ledger is not None and ledger.seasoned and ledger.time is not None and not ledger.rows
    dated = finding.at is not None and not finding.check.startswith(NEWEST)
    return batch and dated and finding.severity != "high"


def may_recur(known: Known, audit: Audit) -> bool:
    """Each batch is a new sample, so a finding near its threshold comes and goes by chance."""
    ledger = audit.ledger
    if ledger is None or ledger.rows or known.absent >= RECURS_WITHIN:
        return False
    steady = known.against_previous or known.check.startswith(NEWEST) or known.severity == "high"
    return known.check in OF_THE_SIZE or (ledger.time is not None and not steady)
