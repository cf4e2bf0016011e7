"""One action per column."""

from featureaudit.ranking.analysis import Analysis
from featureaudit.result import Recommendation
from featureaudit.scanning.evidence import Evidence


def recommend(evidence: Evidence, analysis: Analysis) -> tuple[Recommendation, ...]:
    proposals = {p.column: p for f in reversed(evidence.findings) for p in f.proposals}
    return tuple(
        Recommendation(column=column.name, action=proposal.action, reason=proposal.reason)
        if (proposal := proposals.get(column.name))
        else Recommendation(column=column.name, action="keep", reason="No check found a fault.")
        for column in evidence.columns
    )
