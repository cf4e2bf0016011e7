"""One column determines another.

Finds: A column whose value follows from another's on at least the share `agreement` of the rows:
the country from the city, or an age band from the age. Identifiers and dates, which settle
everything, are left out.

Why: The coarser column holds no new information, and the two share their importance.

Wrong when: It is no fault: the coarser column often helps a model with levels that are rare.

Do: Keep both for trees. For a linear model, or to explain a model, keep one.
"""

from featureaudit.analyses.copies import model_inputs
from featureaudit.analyses.dependencies import AGREEMENT, dependencies
from featureaudit.facts.copies import bundled, on_rows
from featureaudit.facts.fact import Fact, Facts
from featureaudit.phrasing import counted, listed
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan


def run(scan: Scan, *, agreement: float = AGREEMENT) -> Facts:
    found = dependencies(scan, agreement)
    facts = [_finding(scan, left, settled) for left, settled in found.items()]
    yield from bundled(facts, "columns that follow from one", "A linear model needs one of each.")
    yield f"{counted(sum(map(len, found.values())), 'column')} determined by another."


def _finding(scan: Scan, left: Column, settled: dict[Column, int]) -> Fact:
    names = [column.name for column in settled]
    remedy = (
        f"Trees can use them all. For a linear model keep {left.name}, which holds all the "
        f"information, or {listed(names)} if that is detail enough."
    )
    if left not in model_inputs(scan):
        remedy = f"{left.name} is set aside, so check that {listed(names)} can't stand in for it."
    return Fact(
        severity="low",
        columns=(left.name, *names),
        message=(f"{left.name} determines {listed(names)} {on_rows(scan, max(settled.values()))}."),
        remedy=remedy,
    )
