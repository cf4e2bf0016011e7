"""The report's overview of redundancy, whether or not anything was flagged."""

from featureaudit.result import Exhibit
from featureaudit.scanning.evidence import Evidence


def exhibits(evidence: Evidence) -> list[Exhibit]:
    return []
