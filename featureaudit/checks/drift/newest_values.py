"""A column's values are unusual in the newest rows.

Finds: A newly arrived period in which a column has changed unit, is stuck at one value, gains,
loses or renames a category, or moves in level, spread or shares far beyond what like periods show.

Why: The source's format or meaning has changed, and a model will be wrong on those rows without
any error.

Wrong when: Something real happened on that day, such as a sale or a storm.

Do: Fix the source and reload those rows. Accept the finding if the new values are right.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from featureaudit.analyses.arrivals import DIGEST
from featureaudit.analyses.comparison import moving_on
from featureaudit.analyses.departures import Spell, share, spells
from featureaudit.analyses.newest_values import ColumnValues, Difference
from featureaudit.analyses.references import Reference
from featureaudit.analyses.timeline.categories import describe_levels
from featureaudit.config.settings import Severity
from featureaudit.facts.drift.newest import arrivals_in, course, judged, spell_fact
from featureaudit.facts.drift.severity import (
    SERIOUS,
    as_fault,
    by_size,
    importance_of,
    unit_severity,
)
from featureaudit.facts.fact import Fact, Facts
from featureaudit.phrasing import percent
from featureaudit.scanning.scan import Scan

FORMERLY = {"unit": "drift/reference-unit", "levels": "drift/reference-categories"}


def run(
    scan: Scan, references: Sequence[Reference], *, smallest: float = SERIOUS, surprise: float = 5.0
) -> Facts:
    arrivals = arrivals_in(scan, references)
    yield judged(arrivals)
    for column in (c for c in scan.columns if c not in moving_on(scan)):
        values = ColumnValues(arrivals, column)
        judge = partial(values.difference, surprise=surprise, smallest=smallest)
        for spell in spells(arrivals, "drift/newest-values", (column.name,), judge):
            yield _fact(scan, values, spell, smallest)


def _fact(scan: Scan, values: ColumnValues, spell: Spell[Difference], serious: float) -> Fact:
    column, arrivals, found = values.column, values.arrivals, spell.found[-1]
    importance, chart = importance_of(scan, column), None
    severity: Severity = by_size(abs(found.size), serious, importance)
    remedy = "Find out whether the source changed. Accept the finding if the values are right."
    if found.unit:
        severity = unit_severity(found.unit, importance)
        remedy = f"Fix the source. In those rows, {found.unit.undoing}."
    elif found.kind == "frozen":
        severity, remedy = as_fault(importance), "Restore its source, and reload those rows."
    elif found.kind == "levels":
        severity = "medium"
        remedy = "Map renamed labels back. Make sure the encoder copes with unseen ones."
    if found.kind not in ("unit", "level", "spread"):
        title = f"{column.name}: share of {_subject(values, found)}"
        chart = course(arrivals, spell, title, found.series, found.place, share)
    elif column.show.values:
        title, mean = f"Mean of {column.name}", values.spread.__mul__
        chart = course(arrivals, spell, title, found.series, 0, mean, is_share=False)
    predicate, figures = _words(values, found)
    formerly = FORMERLY.get(found.kind, "drift/reference-shift")
    return spell_fact(
        scan, arrivals, spell, column, severity, predicate, figures, remedy, chart, formerly
    )


def _words(values: ColumnValues, found: Difference) -> tuple[str, str]:
    departure, show = found.departure, values.column.show
    if found.kind == "levels":
        gained, lost = (
            [
                (_label(values, place), share(angles[place]))
                for place in np.flatnonzero(flags).tolist()
            ]
            for flags, angles in zip(
                values.came_and_went(departure),
                (departure.observed, departure.expected),
                strict=True,
            )
        )
        most = max(sum(part for _, part in side) for side in (gained, lost))
        return describe_levels(lost, gained), f"{percent(min(most, 1))} of the rows"
    if found.kind in ("unit", "level", "spread"):
        now, then = (
            " to ".join(show.examples(np.array(values.figures[n].tenths, float)[[0, -1]]))
            for n in (departure.period, departure.like)
        )
        words = {"level": ("lower", "higher"), "spread": ("less varied", "more varied")}
        predicate = (
            f"changes unit ({found.unit.name})"
            if found.unit
            else f"is {words[found.kind][found.size > 0]} than usual"
        )
        return predicate, now and f"its middle 90% is {now}, against {then} before"
    now, usual = (percent(share(s[found.place])) for s in (departure.observed, departure.expected))
    figures = f"{now} of the rows hold {_subject(values, found)}, against {usual} as a rule"
    return "is stuck" if found.kind == "frozen" else "has an unusual mix of values", figures


def _subject(values: ColumnValues, found: Difference) -> str:
    """The value whose share a signal follows."""
    if values.by_level:
        label = _label(values, found.place)
        return "one withheld value" if label is None else f"“{label}”"
    return "one and the same number" if found.place or not values.column.show.values else "zero"


def _label(values: ColumnValues, place: int) -> str | None:
    level, column = values.levels[place], values.column
    if column.ordered:
        return next(iter(column.show.examples([float(level)])), None)
    rows = max(values.level_rows(period)[place] for period in values.arrivals.periods.values())
    return level if level[:1] != DIGEST and column.show.allows_label(level, rows) else None
