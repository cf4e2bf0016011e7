"""A column holds a later period's target.

Finds: a column that equals the target of a later row: in time order, within each group, or in the
order of the file.

Why: a shift went the wrong way. The column is not known yet when the prediction is made.

Wrong when: the file has no time column and runs from newest to oldest, so that the column really
holds the previous value.

Do: shift the column the other way, or drop it.
"""

from collections.abc import Iterator

import numpy as np

from featureaudit.checks.catalogue import Outcome
from featureaudit.checks.leakage import charts
from featureaudit.checks.leakage.inquiry import Inquiry, accuse, searched, support
from featureaudit.checks.leakage.level_rules import LevelFit
from featureaudit.phrasing import counted
from featureaudit.result import Finding
from featureaudit.scanning.column import Column
from featureaudit.scanning.evidence import Evidence
from featureaudit.stats.counts import crosstab

ORDER = 40
WINDOW = 10_000
MOST_GATHERED = 1_000_000
STEPS = (1, 2, 3, 7, 12)
MOST_KEYS = 3
MOST_COMPARED = 1_000
FEWEST_CHANGES = 12


def run(evidence: Evidence, *, min_agreement: float = 0.9) -> Outcome:
    inquiry = Inquiry.of(evidence, most=len(evidence.positions))
    columns = [column for column in inquiry.suspects if _could_hold(inquiry, column)]
    yield searched(columns)
    if not columns:
        return
    for way, positions, y, entities in _sequences(inquiry):
        rows, places = _shared(inquiry, positions)
        for step in STEPS:
            ahead = np.minimum(places + step, len(y) - 1)
            usable = (places + step < len(y)) & (entities[ahead] == entities[places])
            later = np.where(usable, y[ahead], np.nan)
            for column in list(columns):
                if finding := _compare(inquiry, column, rows, later, min_agreement, step, way):
                    columns.remove(column)
                    yield finding


def _could_hold(inquiry: Inquiry, column: Column) -> bool:
    """A shifted copy has the target's distribution."""
    target = inquiry.target
    if inquiry.evidence.classifies:
        mine, theirs = (np.sort(c.real[1]) / max(c.real[1].sum(), 1) for c in (column, target))
        return len(mine) == len(theirs) and bool(np.abs(mine - theirs).max() < 0.1)
    if not len(column.percentiles):
        return False
    low, high = target.percentiles[[25, 75]]
    return bool(low <= column.percentiles[50] <= high)


def _sequences(inquiry: Inquiry) -> Iterator[tuple[str, np.ndarray, np.ndarray, np.ndarray]]:
    """Unbroken runs of rows: how they are ordered, their positions, targets and entities."""
    evidence, target = inquiry.evidence, inquiry.target
    time = evidence.time
    # Wide enough that some hundreds of its rows are in the sample.
    window = min(max(WINDOW, 300 * evidence.rows // evidence.drawn), MOST_GATHERED // 2)
    if time is None or not len(time.percentiles):
        keys = [evidence.group] if evidence.group else []
        positions, y, *groups = evidence.gather([target, *keys], lambda at, *_: at < window)
        clock, way = positions, "in the file"
    else:
        keys = [evidence.group] if evidence.group else _panel_keys(inquiry, time)
        end = np.nanquantile(time.values[evidence.uniform()], min(window / evidence.rows, 1))
        positions, clock, y, *groups = evidence.gather(
            [time, target, *keys], lambda _, times, *__: times <= end, MOST_GATHERED
        )
        way = "in time"
    order = np.lexsort((positions, clock))
    yield way, positions[order], y[order], np.zeros(len(y))
    for key, entities in zip(keys, groups, strict=True):
        order = np.lexsort((positions, clock, entities))
        yield f"{way} for the same {key.name}", positions[order], y[order], entities[order]


def _panel_keys(inquiry: Inquiry, time: Column) -> list[Column]:
    """Columns that tell apart the rows of one moment, as a shop or a station does."""
    if time.distinct > 0.9 * time.present:
        return []
    times, keys = inquiry.values(time)[:5_000], []
    for column in inquiry.evidence.features[:100]:
        if (column.whole or not column.ordered) and 1 < column.distinct <= column.present / 5:
            pairs = times + 1j * inquiry.values(column)[:5_000]
            if len(np.unique(pairs)) >= 0.999 * len(pairs):
                keys.append(column)
    return sorted(keys, key=lambda column: column.distinct)[:MOST_KEYS]


def _shared(inquiry: Inquiry, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sample rows that are in a sequence, and their places in it."""
    known = inquiry.evidence.positions[inquiry.rows]
    _, mine, places = np.intersect1d(known, positions, assume_unique=True, return_indices=True)
    first = np.argsort(mine)[:MOST_COMPARED]
    return inquiry.rows[mine[first]], places[first]


def _compare(
    inquiry: Inquiry, column: Column, rows: np.ndarray, later: np.ndarray, min_agreement: float,
    step: int, way: str,
) -> Finding | None:  # fmt: skip
    target, values = inquiry.target, column.values[rows]
    known = ~np.isnan(values + later)
    values, later, now = values[known], later[known], target.values[rows][known]
    # A target that seldom changes equals its neighbours anyway, so the changes must match.
    changes = later != now
    if changes.sum() < FEWEST_CHANGES:
        return None
    if inquiry.evidence.classifies:
        mine, theirs = (
            np.searchsorted(column.real[0], values),
            np.searchsorted(target.real[0], later),
        )
        table = crosstab(mine, theirs, (len(target.real[0]),) * 2)
        equal = table.argmax(axis=1)[mine] == theirs
        if not inquiry.beyond_chance(LevelFit.of(table).bits, len(STEPS)):
            return None
    else:
        equal = np.isclose(values, later, rtol=1e-6, atol=0)
    if min(equal.mean(), equal[changes].mean()) < min_agreement:
        return None
    subject = f"{target.name} {counted(step, 'row')} later"
    if inquiry.evidence.classifies:
        names = [[c.show(level) for level in c.real[0]] for c in (column, target)]
        chart = charts.stacked(f"{subject} by {column.name}", names[0], names[1], table)
    else:
        chart = charts.against(column.name, values, subject, later, column.hidden or target.hidden)
    return accuse(
        [column],
        "high" if inquiry.evidence.time else "medium",
        f"{column.name} equals {subject} {way}, {support(int(equal.sum()), len(equal))}.",
        "It holds a later period's target.",
        remedy="Shift it so that it holds an earlier period's value, or drop it.",
        size=float(equal.mean()),
        sampled=len(rows) < target.bin_rows[:-1].sum(),
        chart=chart,
    )
