"""What the quality checks share: one finding names many columns, with a row for each."""

from collections.abc import Iterable, Sequence

from featureaudit.phrasing import counted, listed, percent
from featureaudit.result import Action, Grid, Proposal, Step
from featureaudit.scanning.column import Column
from featureaudit.scanning.evidence import Evidence

MOST_ROWS = 40


def live(evidence: Evidence) -> list[Column]:
    """The columns that no earlier finding has set aside."""
    return [column for column in evidence.columns if column.name not in evidence.dropped]


def reported(evidence: Evidence, *checks: str) -> set[str]:
    """The columns that these checks, or families, have named."""
    return {name for f in evidence.findings if f.check.startswith(checks) for name in f.columns}


def names(columns: Iterable[Column]) -> tuple[str, ...]:
    return tuple(column.name for column in columns)


def subject(columns: Iterable[Column], singular: str, plural: str) -> str:
    """The start of a sentence: "a has", "a and b have", "9 columns (a, b and 7 more) have"."""
    named = names(columns)
    if len(named) > 5:
        return f"{len(named):,} columns ({listed(named, 4)}) {plural}"
    return f"{listed(named)} {singular if len(named) == 1 else plural}"


def rows_and_share(count: int, rows: int) -> str:
    return f"{counted(count, 'row')} ({percent(count / rows)})"


def spread(counts: Iterable[int], rows: int) -> str:
    """The rows of one column, or the range over several."""
    low, high = min(counts := list(counts)), max(counts)
    if low == high:
        return rows_and_share(low, rows)
    return f"{low:,} to {high:,} rows ({'up to ' * (high >= rows / 1000)}{percent(high / rows)})"


def table(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> tuple[Grid, ...]:
    """Nothing for a single row, which the message already gives."""
    if len(rows) < 2:
        return ()
    if len(rows) > MOST_ROWS:
        title = f"{title}: the first {MOST_ROWS} of {len(rows):,}"
    return (Grid(title=title, header=tuple(header), rows=tuple(map(tuple, rows[:MOST_ROWS]))),)


def propose(column: Column, action: Action, reason: str, step: Step | None = None) -> Proposal:
    return Proposal(column=column.name, action=action, reason=reason, step=step)
