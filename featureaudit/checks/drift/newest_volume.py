"""The newest rows are too few, too many, or have not arrived.

Finds: A day (or week, or month) that has arrived since the last run with far fewer or more rows
than like days before it, allowing for trend; and one that is due and has no rows. A day that is
still being loaded is left for the next run.

Why: A load failed, stopped halfway or ran twice, or the source has stopped advancing.

Wrong when: It is a public holiday, or the business really did change overnight.

Do: Compare with the source's own count, and reload. Accept the finding if the new level is right.
"""

from collections.abc import Sequence
from dataclasses import replace
from statistics import median

import numpy as np

from featureaudit.analyses.arrivals import Arrivals
from featureaudit.analyses.departures import Faulty, Series, spells
from featureaudit.analyses.references import Reference
from featureaudit.config.settings import Severity
from featureaudit.facts.drift.newest import arrivals_in, course, judged, spell_fact
from featureaudit.facts.fact import Facts
from featureaudit.result.ledger import Period
from featureaudit.scanning.scan import Scan
from featureaudit.stats.forecast import FEWEST_PERIODS

FEWEST_DUE = 12  # By chance, a period with this many rows on average is empty once in 160,000.
GRAVE = 2 / 3


def run(
    scan: Scan,
    references: Sequence[Reference],
    *,
    fall: float = 0.2,
    rise: float = 0.55,
    surprise: float = 3.0,
) -> Facts:
    arrivals = arrivals_in(scan, references)
    series = replace(Series.of(arrivals.periods, _logarithms, arrivals.calendar.cycle), counts=True)

    def judge(period: int, faulty: Faulty) -> tuple[int, int] | None:
        rows = arrivals.periods[period].rows
        found = series.departure(period, faulty, surprise, -np.log1p(-fall))
        if found and found.sizes[0] > 0:
            found = series.departure(period, faulty, surprise, np.log1p(rise))
        if not rows:
            usual = _rows(found.expected[0]) if found else 0
            return (0, due) if (due := _due(arrivals, period, faulty, usual, bool(found))) else None
        return (rows, _rows(found.expected[0])) if found and found.sizes.any() else None

    yield judged(arrivals)
    for spell in spells(arrivals, "drift/newest-volume", (), judge):
        rows, usual = spell.found[-1]
        ways = {"too few" if count < expected else "too many" for count, expected in spell.found}
        predicate = f"has {' and '.join(sorted(ways))} rows"
        figures = f"{rows:,}, where about {usual:,} were expected"
        remedy = "Check whether the load stopped short, ran twice, or gained or lost a source."
        if not any(count for count, _ in spell.found):
            predicate, figures = "has no new rows", f"about {usual:,} were due"
            remedy = "Check that the load ran, and that its source is still advancing."
        grave = any(count <= GRAVE * expected for count, expected in spell.found)
        chart = course(arrivals, spell, "Rows", series, 0, _rows, is_share=False)
        severity: Severity = "high" if grave else "medium"
        yield spell_fact(scan, arrivals, spell, None, severity, predicate, figures, remedy, chart)


def _logarithms(periods: list[Period]) -> tuple[np.ndarray, np.ndarray]:
    rows = np.array([period.rows for period in periods]) + 0.5
    return np.log(rows)[:, None], 1 / rows


def _rows(logarithm: float) -> int:
    return max(round(float(np.exp(logarithm)) - 0.5), 0)


def _due(arrivals: Arrivals, period: int, faulty: Faulty, usual: int, seasoned: bool) -> int:
    """The rows that an empty period should have had, unless such periods are often empty."""
    calendar = arrivals.calendar
    past = {n: p.rows for n, p in arrivals.periods.items() if n < period and n not in faulty}
    if seasoned:
        like = [rows for n, rows in past.items() if (period - n) % calendar.cycle == 0]
        regular = sum(map(bool, past.values())) >= FEWEST_PERIODS
        regular &= like.count(0) <= len(like) / 4
    else:  # In the first week, only the calendar says which days are alike.
        like = [rows for n, rows in past.items() if not calendar.on_a_weekend(n)]
        regular = arrivals.dated and len(like) > 1 and all(like)
        regular &= not calendar.on_a_weekend(period)
        usual = round(median(like or [0]))
    return usual if regular and usual >= FEWEST_DUE else 0
