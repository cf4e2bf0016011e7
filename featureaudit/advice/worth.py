"""What the ranking says of a column that no finding speaks against."""

from collections.abc import Sequence

from featureaudit.ranking.ranking import Ranking
from featureaudit.result import Finding
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan
from featureaudit.stats.chi_square import surely_related


class Worth:
    def __init__(self, scan: Scan, findings: Sequence[Finding], ranking: Ranking) -> None:
        self.has_target = scan.target is not None
        self.ranked = {ranked.column: ranked for ranked in ranking.ranking}
        self.ranks = sum(ranked.rank is not None for ranked in ranking.ranking)
        self.boruta_ran = any(ranked.boruta for ranked in ranking.ranking)
        self.selected = frozenset(ranking.selected)
        self.combined = {name for c in ranking.combinations for name in (c.left, c.right)}
        self.keepers = {
            finding.columns[0]: proposal.column
            for finding in findings
            if finding.family == "redundancy" and not finding.accepted
            for proposal in finding.proposals
            if proposal.action == "drop"
        }
        everything, selection = ranking.scores.honest, ranking.scores.selected
        self.selection_suffices = bool(
            self.selected
            and everything
            and selection
            and selection.value >= everything.value - everything.error
        )

    def why_useless(self, column: Column) -> str:
        """Not being selected is no reason to drop: that takes three kinds of evidence together."""
        name, ranked = column.name, self.ranked.get(column.name)
        needed = name in self.selected or name in self.combined or name in self.keepers
        # In a wide table, the weakest columns are screened out before Boruta runs.
        screened_out = self.boruta_ran and ranked and ranked.rank and not ranked.boruta
        rejected = screened_out or (ranked and ranked.boruta == "rejected")
        if needed or column.mixed or not (rejected and self.selection_suffices):
            return ""
        if surely_related(column.target_table, chance=0.01):
            return ""
        how = "fell at the first screening" if screened_out else "does no better than a shuffle"
        return (
            f"It shows no link to the target, {how}, and the selected features score as well "
            "without it."
        )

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
        return f"It {rank}: harmless, but not among the selected features."
