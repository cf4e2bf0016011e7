"""What the ranking says of a column that no finding speaks against."""

from collections.abc import Sequence

from featureaudit.ranking.ranking import Ranking
from featureaudit.result import Finding
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan


class Worth:
    def __init__(self, scan: Scan, findings: Sequence[Finding], ranking: Ranking) -> None:
        self.has_target = scan.target is not None
        self.ranked = {ranked.column: ranked for ranked in ranking.ranking}
        self.ranks = sum(ranked.rank is not None for ranked in ranking.ranking)
        self.selected = frozenset(ranking.selected)
        self.combined = {name for c in ranking.combinations for name in (c.left, c.right)}
        self.keepers = {
            finding.columns[0]: proposal.column
            for finding in findings
            if finding.family == "redundancy" and not finding.accepted
            for proposal in finding.proposals
            if proposal.action == "drop"
        }
        self.idle, self.calendar = ranking.idle, ranking.calendar

    def why_useless(self, column: Column) -> str:
        needed = column.name in self.combined or column.name in self.keepers or column.mixed
        return "" if needed else self.idle.get(column.name, "")

    def why_kept(self, column: Column) -> str:
        ranked = self.ranked.get(column.name)
        if ranked is None or ranked.rank is None or not self.has_target:
            spare = self.keepers.get(column.name)
            return f"It stands in for {spare}." if spare else "No check asks for a change."
        rank = f"ranks {ranked.rank:,} of {self.ranks:,}"
        if column.name in self.selected:
            return f"It is selected, and {rank}."
        if not self.selected:
            return f"It {rank}, and no check asks for a change."
        if ranked.boruta == "confirmed":
            return f"It {rank} and carries signal, but the selected features do as well without it."
        return f"It {rank}. It is not selected, but may still help a model."
