"""The outcome picks a column's value from other columns.

Finds: a column that equals one column for one outcome and another for the next, such as the price
of the product that was chosen; one that equals another column for a single outcome; and a numeric
target that always equals one of a few columns.

Why: comparing the columns gives the outcome, though each looks harmless alone.

Wrong when: two columns agree for one outcome, and the wrong one of them is blamed. The one that
tells more about the target is accused.

Do: drop the column that was picked, and keep those that it was picked from.
"""

import numpy as np

from featureaudit.analyses.labelled import Labelled
from featureaudit.facts import charts
from featureaudit.facts.accusations import accuse, searched
from featureaudit.facts.fact import Fact, Facts
from featureaudit.phrasing import listed, percent, support
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan

JOINT = True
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
    if len(rows) and rows.max() > 0.3 * rows.sum():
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
    sizes = np.bincount(sample.classes)
    for outcome in np.argsort(-sizes, kind="stable")[:MOST_CLASSES].tolist():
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
    holding = rows = 0
    groups = np.full(len(sample.rows), len(picks))
    for turn, (outcome, source) in enumerate(picks.items()):
        inside = (sample.classes == outcome) & ~np.isnan(matrix[place] + matrix[source])
        equal = matrix[place] == matrix[source]
        holding, rows = holding + int(equal[inside].sum()), rows + int(inside.sum())
        groups[equal] = turn
    cases = [
        f"{columns[source].name} when {target.name} is {target.bin_names[outcome]}"
        for outcome, source in picks.items()
    ]
    names = [*(f"= {columns[source].name}" for source in picks.values()), "other"]
    several = len(set(picks.values())) > 1
    only = "" if several else ", and seldom otherwise"
    return accuse(
        [column],
        "high" if several else "medium",
        f"{column.name} equals {listed(cases)}, {support(holding, rows)}{only}.",
        "The outcome picks its value from other columns.",
        size=holding / rows,
        sampled=sample.sampled,
        chart=charts.by_groups(sample, column.name, names, groups),
    )


def _target_among(
    sample: Labelled, columns: list[Column], matrix: np.ndarray, min_agreement: float
) -> Facts:
    y = _comparable(sample, sample.target)
    equal = (matrix == y)[:, ~np.isnan(y)]
    covered = np.zeros(equal.shape[1], bool)
    chosen: list[int] = []
    while len(chosen) < 6 and (gains := (equal & ~covered).sum(axis=1)).max() >= max(
        FEWEST_ROWS, 0.03 * len(covered)
    ):
        chosen.append(int(gains.argmax()))
        covered |= equal[chosen[-1]]
    if len(chosen) < 2 or covered.mean() < (1 + min_agreement) / 2:
        return
    named = [columns[place] for place in sorted(chosen)]
    shares = [f"{columns[k].name} on {percent(equal[k].mean())}" for k in sorted(chosen)]
    groups = np.full(len(y), len(chosen))
    for turn, place in enumerate(sorted(chosen)):
        groups[matrix[place] == y] = turn
    yield accuse(
        named,
        "medium",
        f"{sample.target.name} equals one of {listed([c.name for c in named])} "
        f"{support(int(covered.sum()), len(covered))}.",
        "On some rows it is the target itself.",
        details=(f"It equals {listed(shares)} of rows.",),
        size=float(covered.mean()),
        sampled=sample.sampled,
        chart=charts.by_groups(
            sample, "the column that it equals", [*(c.name for c in named), "none"], groups
        ),
    )
