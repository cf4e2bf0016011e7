"""Findings brought into line with the advice, which is decided after them and knows more."""

from collections.abc import Sequence

from msgspec.structs import replace

from featureaudit.phrasing import listed
from featureaudit.result import Finding, Recommendation
from featureaudit.scanning.evidence import Evidence


def reconciled(evidence: Evidence, advice: Sequence[Recommendation]) -> list[Finding]:
    dropped = {each.column: each for each in advice if each.action == "drop"}
    return [_reconciled(evidence, finding, dropped) for finding in evidence.findings]


def _reconciled(
    evidence: Evidence, finding: Finding, dropped: dict[str, Recommendation]
) -> Finding:
    """A finding that asks to repair a column says so if the column is to go anyway."""
    repaired = dict.fromkeys(p.column for p in finding.proposals if p.action != "drop")
    moot = [name for name in repaired if name in dropped]
    # Personal data is a fault in the table, whether or not a model sees it.
    if not moot or finding.accepted or finding.check == "quality/personal-data":
        return finding
    if set(moot) != set(finding.columns):
        note = f"The advice is to drop {listed(moot)} anyway."
        return replace(finding, remedy=f"{finding.remedy} {note}")
    them = "it" if len(moot) == 1 else "them"
    leaking = all(name in evidence.leaks for name in moot)
    idle = not any(dropped[name].findings for name in moot)
    why = " as leakage" if leaking else ", as no use to a model" if idle else " for another fault"
    remedy = f"The advice is to drop {them}{why}. If you keep {them}: {_lower(finding.remedy)}"
    options = evidence.settings.checks.get(finding.check)
    lowered = leaking and finding.family == "quality" and not (options and options.severity)
    return replace(finding, remedy=remedy, severity="low" if lowered else finding.severity)


def _lower(remedy: str) -> str:
    return remedy[0].lower() + remedy[1:]
