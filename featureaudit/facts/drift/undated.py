"""A low fact for each column that moves without a date."""

from featureaudit.analyses.copies import model_inputs
from featureaudit.analyses.timeline.change import Movement
from featureaudit.analyses.timeline.search import drift_over_time
from featureaudit.facts.drift.dated import axis_note
from featureaudit.facts.drift.timeline_charts import timeline_chart
from featureaudit.facts.fact import Fact, Facts
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan


def undated_facts(
    scan: Scan, wording: dict[str, str], plural: str, remedy: str, reading: str
) -> Facts:
    """Of the kinds of movement that have a `wording`, the largest in each column of a model."""
    drift, largest = drift_over_time(scan), dict[Column, Movement]()
    used = {*model_inputs(scan), scan.target} if drift.movements else set()
    for movement in sorted(drift.movements, key=lambda movement: -movement.size):
        if movement.kind in wording and movement.column in used:
            largest.setdefault(movement.column, movement)
    yield f"Columns that {plural}: {len(largest):,}."
    for place, (column, movement) in enumerate(largest.items()):
        subject = f"The target {column.name}" if column is scan.target else column.name
        yield Fact(
            severity="low",
            columns=(column.name,),
            message=f"{subject} {wording[movement.kind]}.",
            plural=plural,
            remedy=remedy,
            details=axis_note(drift.timeline),
            chart=None  # The merged finding shows the largest.
            if place
            else timeline_chart(drift.timeline, column, movement.trace, [], reading),
            sampled=not scan.complete,
            size=round(movement.size, 3),
        )
