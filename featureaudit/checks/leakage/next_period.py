"""A column holds a later period's target.

Finds: a column that equals the target of a row up to 400 later: in time order, within each group,
or in the order of the file.

Why: a shift went the wrong way. The column is not known yet when the prediction is made.

Wrong when: the file has no time column and runs from newest to oldest, so that the column really
holds the previous value.

Do: shift the column the other way, or drop it.
"""

from collections.abc import Iterator

import numpy as np

from featureaudit.analyses.labelled import Labelled
from featureaudit.config.settings import Severity
from featureaudit.facts import charts
from featureaudit.facts.accusations import accuse_by_rule, searched
from featureaudit.facts.fact import Fact, Facts
from featureaudit.phrasing import counted
from featureaudit.rules.lookup import Lookup
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan
from featureaudit.stats.counts import crosstab
from featureaudit.stats.pairwise import standardised

WINDOW = 10_000
MOST_GATHERED = 1_000_000
MOST_STEPS = 400  # A year of days, and more.
SCREENED = 400
MOST_KEYS = 3
MOST_COMPARED = 1_000
FEWEST_CHANGES = 12
REASON = "It holds a later period's target."
REMEDY = "Shift it so that it holds an earlier period's value, or drop it."


def run(scan: Scan, *, min_agreement: float = 0.9) -> Facts:
    sample = Labelled.of(scan, most=len(scan.positions))
    columns = [column for column in scan.candidates if _could_hold(sample, column)]
    yield searched(columns)
    if not columns:
        return
    for way, positions, y, entities in _sequences(sample):
        rows, places = _shared(sample, positions)
        steps = np.arange(1, min(MOST_STEPS, len(y) // 4) + 1)
        ahead = np.minimum(places[:, None] + steps, len(y) - 1)
        usable = (places[:, None] + steps < len(y)) & (entities[ahead] == entities[places, None])
        later = np.where(usable, y[ahead], np.nan)
        for column, best in _likeliest_leads(sample, columns, rows, later):
            lead = f"{sample.target.name} {counted(int(steps[best]), 'row')} later"
            if fact := _compare(sample, column, rows, later[:, best], min_agreement, lead, way):
                columns = [other for other in columns if other is not column]
                yield fact


def _likeliest_leads(
    sample: Labelled, columns: list[Column], rows: np.ndarray, later: np.ndarray
) -> Iterator[tuple[Column, int]]:
    """By cross-correlation: for each column, the step at which the target is most like it."""

    def scores(values: np.ndarray, column: Column) -> np.ndarray:
        if not sample.scan.classifies:  # Far-out values would decide the correlation alone.
            return values.clip(*sample.target.percentiles[[5, 95]])
        return np.where(np.isnan(values), np.nan, values == column.real[0][column.real[1].argmax()])

    if not (columns and later.size):
        return
    mine = np.column_stack([scores(column.values[rows[:SCREENED]], column) for column in columns])
    theirs = standardised(scores(later[:SCREENED], sample.target))
    known = np.maximum(np.isfinite(theirs).sum(axis=0), FEWEST_CHANGES)
    likeness = np.abs(np.nan_to_num(standardised(mine)).T @ np.nan_to_num(theirs)) / known
    for column, by_step in zip(columns, likeness, strict=True):
        if by_step.max() > 0.2:
            # A series that repeats itself matches again further on; the nearest lead is named.
            yield column, int((by_step >= 0.999 * by_step.max()).argmax())


def _could_hold(sample: Labelled, column: Column) -> bool:
    """A shifted copy has the target's distribution."""
    target = sample.target
    if sample.scan.classifies:
        mine, theirs = (np.sort(c.real[1]) / max(c.real[1].sum(), 1) for c in (column, target))
        return len(mine) == len(theirs) and bool(np.abs(mine - theirs).max() < 0.1)
    low, high = target.percentiles[[25, 75]]
    return bool(len(column.percentiles) and low <= column.percentiles[50] <= high)


def _sequences(sample: Labelled) -> Iterator[tuple[str, np.ndarray, np.ndarray, np.ndarray]]:
    """Unbroken runs of rows: how they are ordered, their positions, targets and entities."""
    scan, target = sample.scan, sample.target
    time = scan.time
    # Wide enough that some hundreds of its rows are in the sample.
    window = min(max(WINDOW, 300 * scan.rows // scan.drawn), MOST_GATHERED // 2)
    if time is None or not len(time.percentiles):
        keys = [scan.group] if scan.group else []
        positions, y, *groups = scan.table.gather([target, *keys], lambda at, *_: at < window)
        clock, way = positions, "in the file"
    else:
        keys = [scan.group] if scan.group else _panel_keys(sample, time)
        end = np.nanquantile(time.values[scan.uniform()], min(window / scan.rows, 1))
        positions, clock, y, *groups = scan.table.gather(
            [time, target, *keys], lambda _, times, *__: times <= end, MOST_GATHERED
        )
        way = "in time"
    order = np.lexsort((positions, clock))
    yield way, positions[order], y[order], np.zeros(len(y))
    for key, entities in zip(keys, groups, strict=True):
        order = np.lexsort((positions, clock, entities))
        yield f"{way} for the same {key.name}", positions[order], y[order], entities[order]


def _panel_keys(sample: Labelled, time: Column) -> list[Column]:
    """Columns that tell apart the rows of one moment, as a shop or a station does."""
    if time.distinct > 0.9 * time.present:
        return []
    times, keys = sample.values(time)[:5_000], []
    for column in sample.scan.features[:100]:
        if (column.whole or not column.ordered) and 1 < column.distinct <= column.present / 5:
            pairs = times + 1j * sample.values(column)[:5_000]
            if len(np.unique(pairs)) >= 0.999 * len(pairs):
                keys.append(column)
    return sorted(keys, key=lambda column: column.distinct)[:MOST_KEYS]


def _shared(sample: Labelled, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sample rows that are in a sequence, and their places in it."""
    known = sample.scan.positions[sample.rows]
    _, mine, places = np.intersect1d(known, positions, assume_unique=True, return_indices=True)
    first = np.argsort(mine)[:MOST_COMPARED]
    return sample.rows[mine[first]], places[first]


def _compare(
    sample: Labelled, column: Column, rows: np.ndarray, later: np.ndarray, min_agreement: float,
    lead: str, way: str,
) -> Fact | None:  # fmt: skip
    target, values = sample.target, column.values[rows]
    known = ~np.isnan(values + later)
    values, later, now = values[known], later[known], target.values[rows][known]
    # A target that seldom changes equals its neighbours anyway, so the changes must match.
    changes = later != now
    if changes.sum() < FEWEST_CHANGES:
        return None
    if sample.scan.classifies:
        mine, theirs = column.real[0].searchsorted(values), target.real[0].searchsorted(later)
        table = crosstab(mine, theirs, (len(target.real[0]),) * 2)
        equal = table.argmax(axis=1)[mine] == theirs
        if not sample.beyond_chance(Lookup.of_table(table).bits, MOST_STEPS):
            return None
    else:
        equal = np.isclose(values, later, rtol=1e-6, atol=0)
    if min(equal.mean(), equal[changes].mean()) < min_agreement:
        return None
    if sample.scan.classifies:
        names = [[c.show(level) for level in c.real[0]] for c in (column, target)]
        chart = charts.stacked(f"{lead} by {column.name}", names[0], names[1], table)
    else:
        chart = charts.against(column.name, values, lead, later, [column, target])
    severity: Severity = "high" if sample.scan.time else "medium"
    rule, counts = f"{column.name} equals {lead} {way},", (equal.sum(), len(equal))
    sampled = len(rows) < target.bin_rows[:-1].sum()
    return accuse_by_rule(
        sample, [column], severity, rule, REASON, counts, chart, remedy=REMEDY, sampled=sampled
    )
