"""What it changes that a column is declared as known before the prediction, or only after."""

from collections.abc import Mapping

from msgspec.structs import replace

from featureaudit.analyses.references import EARLIER_EXTRACT
from featureaudit.config.settings import Timing
from featureaudit.facts.fact import Fact
from featureaudit.phrasing import listed

# The passing of time explains every other difference from an earlier extract.
STRUCTURAL = ("drift/reference-schema", "drift/reference-unit")


def answered(fact: Fact, known: Mapping[str, Timing]) -> Fact:
    """A declaration settles a suspicion of leakage. A rule that holds (high) stands regardless."""
    suspects = [p.column for p in fact.proposals] or list(
        fact.columns if fact.severity == "low" else ()
    )
    before = [name for name in suspects if known.get(name) == "before"]
    if fact.family != "leakage" or not before:
        return fact
    declared = f"Declared as known before the prediction: {listed(before)}."
    if fact.severity == "high":
        remedy = f"{fact.remedy} {declared} If that holds despite this rule, accept the finding."
        return replace(fact, remedy=remedy)
    proposals = tuple(p for p in fact.proposals if p.column not in before)
    if all(name in known for name in suspects):
        return replace(fact, severity="low", remedy=declared, proposals=proposals)
    return replace(fact, remedy=f"{fact.remedy} {declared}", proposals=proposals)


def allowing_for_time(fact: Fact) -> Fact:
    """Columns move on, fill up and gain labels between two extracts of one table."""
    if not fact.is_against(EARLIER_EXTRACT) or fact.check in STRUCTURAL:
        return fact
    remedy = "The extract is earlier, so some change is expected. Look only if this one is not."
    return replace(fact, severity="low", remedy=remedy, proposals=())
