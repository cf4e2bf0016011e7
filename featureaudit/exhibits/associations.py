"""The report's overview of redundancy, whether or not anything was flagged."""

from collections import defaultdict

import numpy as np

from featureaudit.analyses.design_matrix import rows_to_describe
from featureaudit.analyses.similar_pairs import (
    SETTLED,
    STRONG,
    correlated_pairs,
    dependent_pairs,
    matrix_of,
    screened,
)
from featureaudit.result import Exhibit, Grid, HeatMap
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan
from featureaudit.stats import pairwise

ROWS = 2_000
MOST_COMPARED = 80
MOST_DRAWN = 30
MOST_PAIRS = 15
WORTH_LISTING = 0.3
MEASURES = ("Pearson's r", "Spearman's ρ", "Cramér's V", "correlation ratio", "mutual information")
PEARSON, SPEARMAN, CRAMER, RATIO, INFORMATION = range(5)


def _compared(scan: Scan) -> tuple[list[Column], int]:
    """The features with the strongest links, and how many there were to choose from."""
    strongest: dict[Column, float] = defaultdict(float)
    links = correlated_pairs(scan, STRONG) | dict.fromkeys(dependent_pairs(scan, SETTLED), 1.0)
    for pair, rho in links.items():
        for column in pair:
            strongest[column] = max(strongest[column], abs(rho))
    kinds = ("numeric", "boolean", "categorical", "datetime")
    columns = [c for c in screened(scan)[0] if c.role == "feature" and c.kind in kinds]
    chosen = sorted(columns, key=lambda column: -strongest[column])[:MOST_COMPARED]
    return sorted(chosen, key=lambda column: column.position), len(columns)


def suited_measures(columns: list[Column], rows: slice) -> tuple[np.ndarray, np.ndarray]:
    """For each pair, the value of the measure that suits it, and its place in `MEASURES`."""
    codes = [column.plan.coarse(column.codes[rows]) for column in columns]
    values, information = pairwise.table_associations(codes)
    measures = np.full(values.shape, CRAMER)
    numbers = [place for place, column in enumerate(columns) if column.ordered]
    if not numbers:
        return values, measures
    matrix = matrix_of([columns[place] for place in numbers], rows)
    scores, block = pairwise.standardised(matrix), np.ix_(numbers, numbers)
    r = pairwise.correlations(scores)
    rho = pairwise.correlations(pairwise.standardised(pairwise.ranked(matrix)))
    # Where the two part, a bend or a few far rows are moving Pearson's r.
    straight = np.abs(r - rho) <= 0.05
    usual = np.where(straight, r, rho)
    # Even a perfect U shares only about half of its binned information, hence the root.
    curved = (information[block] >= 0.15) & (np.sqrt(information[block]) > np.abs(usual) + 0.2)
    values[block] = np.where(curved, information[block], usual)
    measures[block] = np.where(curved, INFORMATION, np.where(straight, PEARSON, SPEARMAN))
    for place in (place for place, column in enumerate(columns) if not column.ordered):
        ratios = pairwise.correlation_ratios(codes[place], scores)
        values[place, numbers] = values[numbers, place] = ratios
        measures[place, numbers] = measures[numbers, place] = RATIO
    return values, measures


def exhibits(scan: Scan) -> list[Exhibit]:
    columns, among = _compared(scan)
    if len(columns) < 2 or scan.rows < 10:
        return []
    rows = scan.uniform(rows_to_describe(scan, ROWS))
    values, measures = suited_measures(columns, rows)
    strength = np.abs(values)
    np.fill_diagonal(strength, 0)
    names = [column.name for column in columns]
    pairs = _strongest_pairs(names, values, measures)
    text = [
        "Two numbers are compared by Pearson's r, by Spearman's ρ where the two differ, or by the "
        "share of their information that is mutual where the link is not monotone. Two categories "
        "are compared by Cramér's V, and a category and a number by the correlation ratio, both "
        f"corrected for chance. Measured on {rows.stop:,} rows."
    ]
    if among > len(columns):
        text.append(
            f"Of {among:,} features, the {len(columns)} most strongly linked were compared."
        )
    if not pairs.rows:
        text.append(f"No pair reaches {WORTH_LISTING}.")
    exhibit = Exhibit(
        key="associations",
        section="redundancy",
        title="How the features relate to each other",
        text=tuple(text),
        charts=(_heat_map(names, strength),),
        tables=(pairs,) if pairs.rows else (),
        figures={"strongest": float(strength.max())},
        sampled=rows.stop < scan.rows,
    )
    return [exhibit]


def _strongest_pairs(names: list[str], values: np.ndarray, measures: np.ndarray) -> Grid:
    left, right = np.triu_indices(len(names), 1)
    order = np.argsort(-np.abs(values[left, right]).round(6), kind="stable")
    # A link that no correlation shows is the likeliest to be news.
    curved = [p for p in order[MOST_PAIRS:] if measures[left[p], right[p]] == INFORMATION]
    return Grid(
        title="The strongest pairs",
        header=("Column", "Column", "Measure", "Value"),
        rows=tuple(
            (names[a], names[b], MEASURES[measures[a, b]], f"{values[a, b]:.2f}")
            for a, b in ((left[p], right[p]) for p in (*order[:MOST_PAIRS], *curved[:3]))
            if abs(values[a, b]) >= WORTH_LISTING or measures[a, b] == INFORMATION
        ),
    )


def _heat_map(names: list[str], strength: np.ndarray) -> HeatMap:
    drawn = np.sort(np.argsort(-strength.max(axis=1).round(6), kind="stable")[:MOST_DRAWN])
    drawn = drawn[pairwise.clustered_order(strength[np.ix_(drawn, drawn)].round(6))]
    cells = strength[np.ix_(drawn, drawn)] + np.eye(len(drawn))
    labels = tuple(names[place] for place in drawn)
    some = f" These are the {len(drawn)} with the strongest links." * (len(drawn) < len(names))
    return HeatMap(
        title="Association between features",
        rows=labels,
        columns=labels,
        values=tuple(map(tuple, cells.round(3).tolist())),
        measure="strength of association",
        reading="Related features stand together, so a block on the diagonal is a cluster." + some,
    )
