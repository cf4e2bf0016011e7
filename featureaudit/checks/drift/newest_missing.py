"""A column is missing more often in the newest rows.

Finds: A newly arrived period in which a column's share of missing values and placeholders is well
above that of like periods. A column that is always filled in a little later is not reported.

Why: One of the load's sources or joins has failed. A model reads the gaps as information.

Wrong when: The column does not apply on that day, as on a public holiday.

Do: Restore the column's source, and reload those rows.
"""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from featureaudit.analyses.arrivals import Arrivals
from featureaudit.analyses.departures import Departure, Faulty, angles, series_of, share, spells
from featureaudit.analyses.references import Reference
from featureaudit.facts.drift.newest import arrivals_in, course, judged, spell_fact
from featureaudit.facts.drift.severity import as_fault, importance_of
from featureaudit.facts.fact import Fact, Facts
from featureaudit.phrasing import percent
from featureaudit.result.ledger import Period
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan

GRAVE = 1.0  # In Cohen's h: from none to a quarter of the rows.


def run(
    scan: Scan, references: Sequence[Reference], *, smallest: float = 0.4, surprise: float = 4.5
) -> Facts:
    arrivals = arrivals_in(scan, references)
    yield judged(arrivals)
    for column in scan.columns:
        if not (column.role == "target" and scan.late and scan.late.stated):
            yield from _facts(scan, arrivals, column, smallest, surprise)


def _facts(
    scan: Scan, arrivals: Arrivals, column: Column, smallest: float, surprise: float
) -> Iterator[Fact]:
    if not column.bin_rows[-1]:
        return
    series = series_of(arrivals, partial(_missing, column.name))

    def judge(period: int, faulty: Faulty) -> Departure | None:
        found = series.departure(period, faulty, surprise, smallest)
        return found if found and found.sizes[0] > 0 else None

    for spell in spells(arrivals, "drift/newest-missing", (column.name,), judge):
        found, grave = spell.found[-1], any(each.sizes[0] >= GRAVE for each in spell.found)
        now, usual = (percent(share(side[0])) for side in (found.observed, found.expected))
        unset = column.role == "target" and scan.late and scan.late.at_default
        yield spell_fact(
            scan,
            arrivals,
            spell,
            column,
            as_fault(importance_of(scan, column)) if grave else "medium",
            "is left at its default" if unset else "goes missing",
            f"{now} of the rows lack it, against {usual} as a rule",
            "Check the column's source and its joins, and reload those rows.",
            course(arrivals, spell, f"{column.name} missing", series, 0, share),
            formerly="drift/reference-missing",
        )


def _missing(name: str, periods: list[Period]) -> tuple[np.ndarray, np.ndarray]:
    counts = [[p.columns[name].missing if name in p.columns else np.nan] for p in periods]
    return angles(np.array(counts), np.array([period.sampled for period in periods]))
