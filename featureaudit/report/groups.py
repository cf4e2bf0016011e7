"""Findings with a common cause, which a report shows as one item."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from featureaudit.config.settings import SEVERITIES
from featureaudit.phrasing import counted, listed
from featureaudit.result import Finding, Resolved


@dataclass(frozen=True)
class Group:
    lead: Finding
    others: list[Finding]

    @property
    def findings(self) -> list[Finding]:
        return [self.lead, *self.others]

    @property
    def also(self) -> str:
        """What follows the lead's message: each other check's first, and the further columns."""
        by_check: dict[str, list[Finding]] = {}
        for finding in self.findings:
            by_check.setdefault(finding.check, []).append(finding)
        sentences = []
        for first, *rest in by_check.values():
            sentences += [first.message] * (first is not self.lead)
            if names := list(dict.fromkeys(name for f in rest for name in f.columns)):
                sentences.append(f"Also in {listed(names, 4)}.")
        return "".join(f" {sentence}" for sentence in sentences)


def grouped(findings: Iterable[Finding]) -> list[Group]:
    """In the order of their first findings. Accepted findings stand apart from the open ones."""
    members: dict[object, list[Finding]] = {}
    for place, finding in enumerate(findings):
        key = (finding.group, bool(finding.accepted)) if finding.group else place
        members.setdefault(key, []).append(finding)
    groups = []
    for each in members.values():
        lead, *others = sorted(each, key=_precedence)
        # So that one step in the target is not lost behind forty outages.
        counts = Counter(finding.check for finding in each)
        others.sort(key=lambda finding: (counts[finding.check], finding.check))
        groups.append(Group(lead, others))
    return groups


def _precedence(finding: Finding) -> tuple[int, bool, float]:
    return SEVERITIES.index(finding.severity), finding.chart is None, -(finding.size or 0)


def resolved_lines(resolved: Iterable[Resolved]) -> list[str]:
    """A sentence for each group of resolved findings."""
    members: dict[object, list[Resolved]] = {}
    for place, finding in enumerate(resolved):
        members.setdefault(finding.group or place, []).append(finding)
    return [
        first.message + f" With it, {counted(len(rest), 'more finding')}." * bool(rest)
        for first, *rest in members.values()
    ]
