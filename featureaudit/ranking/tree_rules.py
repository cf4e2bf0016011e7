"""A small pruned tree on the selected features, listed as rules."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from featureaudit.phrasing import listed, percent
from featureaudit.ranking.study import Study
from featureaudit.result import Exhibit, Grid
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan

MOST_RULES = 8
MOST_FEATURES = 12
LEAST_GAIN = 0.005  # The share of the impurity that a branch must remove to survive pruning.
FEWEST_ROWS = 5
MOST_LEVELS = 20  # A rule about a column with more is a list that nobody reads.
MOST_LABELS = 4


def pruned_tree(
    matrix: np.ndarray, truth: np.ndarray, classifies: bool, weights: np.ndarray | None = None
) -> Any:
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    counts = np.bincount(truth, weights) if classifies else None
    impurity = truth.var() if counts is None else 1 - ((counts / counts.sum()) ** 2).sum()
    model = (DecisionTreeClassifier if classifies else DecisionTreeRegressor)(
        max_leaf_nodes=MOST_RULES,
        min_samples_leaf=max(FEWEST_ROWS, len(truth) // 200),
        ccp_alpha=impurity * max(LEAST_GAIN, 8 / len(truth)),
        random_state=0,
    )
    return model.fit(matrix, truth, sample_weight=weights)


def exhibits(scan: Scan, study: Study, size: int) -> list[Exhibit]:
    """None if pruning leaves no rule."""
    trial = study.trial
    selected = study.whole.order[: min(size, MOST_FEATURES)].tolist()
    places = [place for place in selected if _readable(trial.columns[place])]
    if not places:
        return []
    kept = np.sort(trial.response.thinned(study.whole.fold.train, 2 * trial.effort.tree_rows))
    rows, matrix = trial.rows[kept], study.whole.columns(places)[kept]
    weights = scan.weights(rows)
    tree = pruned_tree(matrix, trial.response.values[kept], scan.classifies, weights).tree_
    if tree.node_count == 1:
        return []
    columns, target = [trial.columns[place] for place in places], scan.need_target()

    def leaves(node: int, inside: np.ndarray, path: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
        if tree.children_left[node] < 0:
            share = percent(weights[inside].sum() / len(rows))
            yield "; ".join(path), share, _answer(scan, rows[inside], weights[inside])
            return
        column = columns[tree.feature[node]]
        low = matrix[inside, tree.feature[node]] <= tree.threshold[node]
        left, right = _conditions(column, column.values[rows[inside]], low)
        yield from leaves(tree.children_left[node], inside[low], (*path, left))
        yield from leaves(tree.children_right[node], inside[~low], (*path, right))

    grid = Grid(
        title="One rule for each leaf",
        header=("If", "Rows", target.name),
        rows=tuple(leaves(0, np.arange(len(rows)), ())),
    )
    text = (
        f"Fitted to {len(rows):,} rows, and measured on the same ones: a description, not a test."
    )
    title = "The selected features as a pruned tree"
    return [Exhibit(key="tree", section="ranking", title=title, text=(text,), tables=(grid,))]


def _readable(column: Column) -> bool:
    return column.ordered or column.distinct <= MOST_LEVELS


def _conditions(column: Column, values: np.ndarray, low: np.ndarray) -> tuple[str, str]:
    """Both sides of a split, in words."""
    if column.ordered and column.distinct > 2:
        below = values[low][~np.isnan(values[low])]
        if not len(below):
            return f"{column.name} is missing", f"{column.name} is present"
        or_missing = " or missing" if len(below) < low.sum() else ""
        edge = column.show(below.max())
        return f"{column.name} ≤ {edge}{or_missing}", f"{column.name} > {edge}"
    levels, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    goes_low = np.bincount(codes, low) > counts / 2

    def side(chosen: np.ndarray) -> str:
        commonest = levels[chosen][np.argsort(-counts[chosen], kind="stable")]
        names = [column.show(level) for level in commonest[:MOST_LABELS]]
        names += [""] * (len(commonest) - len(names))  # Only counted.
        return f"{column.name} is {listed(names, MOST_LABELS, 'or') or 'one of its rarer values'}"

    return side(goes_low), side(~goes_low)


def _answer(scan: Scan, rows: np.ndarray, weights: np.ndarray) -> str:
    target = scan.need_target()
    if not scan.classifies:
        return f"median {target.show(np.quantile(target.values[rows], 0.5, method='lower'))}"
    shares = np.bincount(target.codes[rows], weights) / weights.sum()
    return f"{target.bin_names[shares.argmax()]} ({percent(shares.max())})"
