"""Rows have vanished since the last run.

Finds: Past periods that hold fewer rows than they did in the previous run. The oldest end of a
rolling window does not count, nor does the removal of duplicates that were reported. Where there
are no periods to go by, it finds a table that has lost a large part of its rows.

Why: A table was truncated, a partition was overwritten, or a filter has changed.

Wrong when: The rows were deleted on purpose, or the time column is one that gets updated.

Do: Restore the rows. If they are meant to be gone, accept the finding.
"""

from collections.abc import Sequence

from featureaudit.analyses.arrivals import Arrivals, arrivals_of
from featureaudit.analyses.loads import loaded
from featureaudit.analyses.references import Reference
from featureaudit.facts.drift.newest import previous_run
from featureaudit.facts.fact import Fact, Facts
from featureaudit.phrasing import counted, percent
from featureaudit.result.ledger import Ledger
from featureaudit.scanning.scan import Scan

FEWEST_ROWS = 10
MOST_COPIES = 4  # Of a period that was reported, and has now been cleaned.
LONGEST_BATCH = 7  # Periods. The next batch may be shorter, as after a holiday.
GRAVE = 0.1
PURGED = 0.1  # A window may lose this share of its length, since purges come in batches.


def run(
    scan: Scan, references: Sequence[Reference], *, share: float = 0.01, fall: float = 0.4
) -> Facts:
    previous = previous_run(references)
    assert previous.watch is not None
    arrivals, before = arrivals_of(scan, previous.watch), previous.ledger
    lost, had, where = 0, previous.rows, ""
    if before and before.rows and before.time == arrivals.after.time:
        # While an older run is the one compared with, the rows that came after it count too.
        held = arrivals.before.rows | before.rows
        losses = _losses(arrivals, arrivals.before) | _losses(arrivals, before)
        had = sum(held.values())
        halved = any(rows >= max(held[n] / 2, FEWEST_ROWS) for n, rows in losses.items())
        if halved or sum(losses.values()) >= max(share * had, FEWEST_ROWS):
            first, last = map(arrivals.calendar.iso, (min(losses), max(losses)))
            lost = sum(losses.values())
            where = f", dated {first}{f' to {last}' * (first != last)}"
    elif not (arrivals.supersedes(before) or arrivals.across_a_weekend(before)):
        lost = previous.rows - scan.rows if scan.rows <= (1 - fall) * previous.rows else 0
    yield f"{counted(scan.rows, 'row')}, against {previous.rows:,} in the previous run."
    if lost:
        yield Fact(
            severity="high" if lost >= GRAVE * had else "medium",
            columns=(),
            message=(
                f"The table has lost {counted(lost, 'row')} ({percent(min(lost / had, 1))}) "
                f"that the previous run had{where}; it now has {scan.rows:,}."
            ),
            remedy="Restore them. If they are meant to be gone, accept the finding.",
            key=previous.role,
            size=lost / had,
        )


def _losses(arrivals: Arrivals, before: Ledger) -> dict[int, int]:
    """By period. A window that keeps its length has only rolled on."""
    if not before.rows:
        return {}
    now, then = arrivals.rows, loaded(before.rows)
    present = loaded(now)
    length = then[-1] - then[0]
    rolled = present[-1] - present[0] >= (1 - PURGED) * length - 2 and present[-1] >= then[-1]
    rolled |= length <= LONGEST_BATCH and present[0] > then[-1]
    mended = {
        number
        for fault in arrivals.before.faults
        if not fault.columns
        for number in range(fault.first, fault.last + 1)
    }
    return {
        number: rows - now.get(number, 0)
        for number, rows in before.rows.items()
        if rows > now.get(number, 0) * (MOST_COPIES if number in mended else 1)
        if not (rolled and number <= present[0])
    }
