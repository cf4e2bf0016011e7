"""The newest rows repeat each other, or repeat earlier keys.

Finds: A newly arrived period in which many more rows than usual equal another in all but their
identifiers, or have a key that was already used. The key is `--key`, or else the first identifier.

Why: A load ran twice, an old file was sent again, or a join multiplied rows. One bad day is too
small a part of a long table to show in its total.

Wrong when: A real burst of equal events came in.

Do: Remove the copies, and make the load safe to repeat.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from featureaudit.analyses.departures import Departure, Faulty, Series, angles, share, spells
from featureaudit.analyses.references import Reference
from featureaudit.facts.drift.newest import arrivals_in, course, judged, spell_fact
from featureaudit.facts.fact import Facts
from featureaudit.phrasing import listed, percent
from featureaudit.result.ledger import Period
from featureaudit.scanning.scan import Scan

GRAVE = 0.1


def run(
    scan: Scan, references: Sequence[Reference], *, smallest: float = 0.25, surprise: float = 4.5
) -> Facts:
    arrivals = arrivals_in(scan, references)
    both = {
        field: Series.of(arrivals.periods, partial(_shares, field), arrivals.calendar.cycle)
        for field in ("copies", "repeated_keys")
    }

    def judge(period: int, faulty: Faulty) -> tuple[str, Departure] | None:
        found = ((f, s.departure(period, faulty, surprise, smallest)) for f, s in both.items())
        return next(((field, d) for field, d in found if d and d.sizes[0] > 0), None)

    yield judged(arrivals)
    for spell in spells(arrivals, "drift/newest-duplicates", (), judge):
        field, found = spell.found[-1]
        now, usual = share(found.observed[0]), share(found.expected[0])
        what = "another row" if field == "copies" else f"an earlier {listed(arrivals.after.key)}"
        yield spell_fact(
            scan,
            arrivals,
            spell,
            None,
            "high" if now - usual >= GRAVE else "medium",
            f"has duplicate {'rows' if field == 'copies' else 'keys'}",
            f"{percent(now)} of the rows repeat {what}, against {percent(usual)} as a rule",
            "Remove the copies, and check whether the load ran twice or a join multiplied rows.",
            course(arrivals, spell, "Repeats", both[field], 0, share),
        )


def _shares(field: str, periods: list[Period]) -> tuple[np.ndarray, np.ndarray]:
    counts = np.array([[getattr(period, field)] for period in periods])
    return angles(counts, np.array([period.hashed for period in periods]))
