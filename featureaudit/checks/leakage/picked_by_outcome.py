"""The outcome picks a column's value from other columns.

Finds: a column that equals one column for one outcome and another for the next, such as the price
of the product that was chosen; one that equals another column for a single outcome; and a numeric
target that always equals one of a few columns.

Why: comparing the columns gives the outcome, though each tells little alone.

Wrong when: two columns agree for one outcome, and the wrong one of them is blamed. The one that
tells more about the target is accused.

Do: drop the column that was picked, and keep those that it was picked from.
"""

import numpy as np

from featureaudit.analyses.labelled import Labelled
from featureaudit.config.settings import Severity
from featureaudit.facts import charts
from featureaudit.facts.accusations import accuse, searched
from featureaudit.facts.fact import Fact, Facts
from featureaudit.phrasing import listed, percent, support
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan

JOINT = {"numeric", "boolean", "categorical", "datetime", "identifier", "text", "nested"}
ROWS = 2_000
SCREEN_ROWS = 24
MOST_COLUMNS = 1_000
MOST_CLASSES = 12
FEWEST_ROWS = 15


def run(scan: Scan, *, min_agreement: float = 0.9) -> Facts:
    sample = Labelled.of(scan, ROWS)
    columns = [column for column in scan.candidates if column.distinct > 3][:MOST_COLUMNS]
    yield searched(columns)
    if len(columns) < 2:
        return
    matrix = np.array([_comparable(sample, column) for column in columns])
    if not scan.classifies:
        yield from _target_among(sample, columns, matrix, min_agreement)
        return
    sources = _sources(sample, matrix, min_agreement)
    blamed: set[int] = set()
    for place in sorted(
        sources, key=lambda k: (-len(set(sources[k].values())), -columns[k].share_explained)
    ):
        picks = sources[place]
        if not blamed & {place, *picks.values()}:
            blamed.add(place)
            yield _finding(sample, columns, matrix, place, picks)


def _comparable(sample: Labelled, column: Column) -> np.ndarray:
    """Values that are equal across columns when the cells are; NaN for a column's usual value."""
    values = sample.values(column)
    levels, rows = column.real
    if rows.max(initial=0) > 0.3 * rows.sum():
        values = np.where(values == levels[rows.argmax()], np.nan, values)
    if column.ordered:
        return values
    hashes = column.cells.gather(sample.rows).hash().to_numpy() >> np.uint64(12)
    return np.where(np.isnan(values), np.nan, hashes)


def _sources(
    sample: Labelled, matrix: np.ndarray, min_agreement: float
) -> dict[int, dict[int, int]]:
    """For each column, the column that it equals within a class, and in that class alone."""
    sources: dict[int, dict[int, int]] = {}
    for outcome in sample.commonest[:MOST_CLASSES]:
        inside = sample.classes == outcome
        hits = np.zeros((len(matrix), len(matrix)), np.uint8)
        for row in matrix[:, inside][:, :SCREEN_ROWS].T:
            hits += row[:, None] == row
        likely = np.triu(hits >= 0.7 * np.minimum.outer(np.diag(hits), np.diag(hits)), 1)
        for a, b in np.argwhere(likely & (hits >= 6))[:500].tolist():
            both = ~(np.isnan(matrix[a]) | np.isnan(matrix[b]))
            equal = matrix[a] == matrix[b]
            # The same column may be picked for several classes, but not for all.
            hit, seen = (np.bincount(sample.classes, rows) for rows in (equal, both))
            unpicked = (hit < min_agreement * seen)[sample.classes]
            here, elsewhere = equal[inside & both], equal[unpicked & both]
            if min(len(here), len(elsewhere)) < FEWEST_ROWS or here.mean() < min_agreement:
                continue
            if elsewhere.mean() <= 0.25 and sample.beyond_chance(2 * here.sum(), len(matrix)):
                sources.setdefault(a, {})[outcome] = b
                sources.setdefault(b, {})[outcome] = a
    return sources


def _finding(
    sample: Labelled, columns: list[Column], matrix: np.ndarray, place: int, picks: dict[int, int]
) -> Fact:
    target, column = sample.target, columns[place]
    sources = matrix[[*picks.values()]]
    equal, inside = sources == matrix[place], sample.classes == np.array([*picks])[:, None]
    holding, rows = np.sum(inside & equal), np.sum(inside & ~np.isnan(sources + matrix[place]))
    cases = [
        f"{columns[source].name} when {target.name} is {target.bin_names[outcome]}"
        for outcome, source in picks.items()
    ]
    names = [*(f"= {columns[source].name}" for source in picks.values()), "other"]
    several = len(set(picks.values())) > 1
    only = "" if several else ", and seldom otherwise"
    message = f"{column.name} equals {listed(cases)}, {support(holding, rows)}{only}."
    severity: Severity = "high" if several else "medium"
    chart = charts.by_groups(sample, column.name, names, _last_match(equal))
    reason = "The outcome picks its value from other columns."
    return accuse(sample, [column], severity, message, reason, float(holding / rows), chart)


def _last_match(equal: np.ndarray) -> np.ndarray:
    """For each row, the last of the columns that it equals; one more for none."""
    return np.where(equal.any(axis=0), len(equal) - 1 - equal[::-1].argmax(axis=0), len(equal))


def _target_among(
    sample: Labelled, columns: list[Column], matrix: np.ndarray, min_agreement: float
) -> Facts:
    y = _comparable(sample, sample.target)
    equal = (matrix == y)[:, ~np.isnan(y)]
    covered = np.zeros(equal.shape[1], bool)
    chosen: list[int] = []
    least = max(FEWEST_ROWS, 0.03 * len(covered))
    while len(chosen) < 6 and (gains := (equal & ~covered).sum(axis=1)).max() >= least:
        chosen.append(int(gains.argmax()))
        covered |= equal[chosen[-1]]
    if len(chosen) < 2 or covered.mean() < (1 + min_agreement) / 2:
        return
    chosen.sort()
    named, names = [columns[k] for k in chosen], [columns[k].name for k in chosen]
    shares = [f"{columns[k].name} on {percent(equal[k].mean())}" for k in chosen]
    groups = _last_match(matrix[chosen] == y)
    held = support(int(covered.sum()), len(covered))
    yield accuse(
        sample,
        named,
        "medium",
        f"{sample.target.name} equals one of {listed(names)} {held}.",
        "On some rows it is the target itself.",
        float(covered.mean()),
        charts.by_groups(sample, "the column that it equals", [*names, "none"], groups),
        details=(f"It equals {listed(shares)} of rows.",),
    )
