"""With no target: cluster the rows, and rank the features by how well they tell clusters apart."""

from collections.abc import Sequence

import numpy as np

from featureaudit.config.settings import Depth
from featureaudit.errors import NotRun
from featureaudit.models.binned import blocks
from featureaudit.models.inputs import rank_shares
from featureaudit.phrasing import percent
from featureaudit.ranking.vote import Vote
from featureaudit.result import Exhibit, Grid, HeatMap, Method
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan
from featureaudit.stats.counts import crosstab
from featureaudit.stats.information import information

METHOD = Method(
    key="clusters",
    title="Cluster separation",
    family="clustering",
    description="Mutual information with the k-means clusters of the rows, in bits, less what "
    "chance gives. A low rank is no reason to drop a feature.",
)
FEWEST_ROWS = 20
MOST_ROWS = {"standard": 4_000, "deep": 20_000}
MOST_CLUSTERS = 8
LABELS = 8  # The commonest of each column get a dimension each.
DIMENSIONS = 12
SILHOUETTE_ROWS = 1_000
CLEAR_SILHOUETTE = 0.25
MOST_PROFILED = 12


def cluster(scan: Scan, depth: Depth) -> tuple[Vote, Exhibit]:
    columns, rows = scan.usable, scan.uniform(MOST_ROWS[depth])
    if rows.stop < FEWEST_ROWS:
        raise NotRun(f"Fewer than {FEWEST_ROWS} rows are too few to cluster.")
    labels, silhouette = _best_clusters(_points(columns, rows))
    size = int(labels.max()) + 1
    found = information([crosstab(c.codes[rows], labels, (c.size, size)) for c in columns])
    scores = found.mutual - found.chance
    leading = [columns[place] for place in np.argsort(-scores, kind="stable")[:MOST_PROFILED]]
    return Vote(METHOD, scores, rows.stop), _exhibit(leading, rows, labels, silhouette)


def _points(columns: Sequence[Column], rows: slice) -> np.ndarray:
    """The rows in their main dimensions, with each column given the same total variance."""
    from sklearn.utils.extmath import randomized_svd

    numbers, parts = [column for column in columns if column.ordered], []
    for block in blocks(len(numbers), rows.stop):
        ranks = rank_shares(np.array([column.values[rows] for column in numbers[block]]))
        centred = np.where(ranks < 0, 0, ranks - 0.5)
        # One scale for all: a rare flag, standardised, would make a cluster of its own.
        parts.append(centred * np.float32(12**0.5))
    for column in columns:
        if not column.ordered:
            flags = column.values[rows] == np.arange(min(column.distinct, LABELS))[:, None]
            parts.append((flags - flags.mean(axis=1, keepdims=True)).astype(np.float32))
    points = np.vstack(parts).T
    if points.shape[1] <= DIMENSIONS:
        return points
    directions, sizes, _ = randomized_svd(points, DIMENSIONS, n_iter=3, random_state=0)
    return directions * sizes


def _best_clusters(points: np.ndarray) -> tuple[np.ndarray, float]:
    """The k-means clusters with the best silhouette, numbered from the largest."""
    from sklearn.cluster import KMeans
    from sklearn.metrics import pairwise_distances, silhouette_score

    distances = pairwise_distances(points[:SILHOUETTE_ROWS])
    found = []
    for count in range(2, min(MOST_CLUSTERS, len(points) // 10) + 1):
        labels = KMeans(count, n_init=3, max_iter=50, random_state=0).fit_predict(points)
        some = labels[:SILHOUETTE_ROWS]
        if np.ptp(some):
            found.append((float(silhouette_score(distances, some, metric="precomputed")), labels))
    if not found:
        raise NotRun("The rows are too much alike to cluster.")
    silhouette, labels = max(found, key=lambda item: item[0])
    return np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels], silhouette


def _exhibit(columns: list[Column], rows: slice, labels: np.ndarray, silhouette: float) -> Exhibit:
    members = [labels == label for label in range(labels.max() + 1)]
    names = tuple(f"Cluster {n} ({percent(m.mean())})" for n, m in enumerate(members, start=1))
    grid = Grid(
        title="Each cluster's median, or its commonest value",
        header=("Feature", *names),
        rows=tuple((c.name, *(_typical(c, c.values[rows][m]) for m in members)) for c in columns),
    )
    numbers = [column for column in columns if column.ordered]
    heat = HeatMap(
        title="Where each cluster stands",
        rows=tuple(column.name for column in numbers),
        columns=names,
        values=tuple(_standing(column.values[rows], members) for column in numbers),
        measure="mean rank, from −1 (lowest) to 1 (highest)",
        low=-1.0,
        reading="A strong colour marks a feature that is unusually low or high in that cluster.",
    )
    quality = (
        "They stand fairly well apart"
        if silhouette >= CLEAR_SILHOUETTE
        else "They overlap, so read them as a way to divide the rows, not as natural groups"
    )
    return Exhibit(
        key="clusters",
        section="ranking",
        title="Clusters of rows",
        text=(
            f"k-means divides {len(labels):,} rows into {len(members)} clusters. {quality} "
            f"(silhouette {silhouette:.2f}).",
            "With no target, a low rank is no reason to drop a feature.",
        ),
        charts=(heat,) if numbers else (),
        tables=(grid,),
        figures={"clusters": len(members), "silhouette": silhouette},
    )


def _typical(column: Column, values: np.ndarray) -> str:
    present = values[~np.isnan(values)]
    if column.ordered and column.distinct > 2 and len(present):
        return column.show(np.quantile(present, 0.5, method="lower"))
    levels, counts = np.unique(values, return_counts=True)
    return f"{column.show(levels[counts.argmax()])} ({percent(counts.max() / len(values))})"


def _standing(values: np.ndarray, members: list[np.ndarray]) -> tuple[float | None, ...]:
    ranks = rank_shares(values)
    each = (ranks[inside & (ranks >= 0)] for inside in members)
    return tuple(float(2 * some.mean() - 1) if len(some) else None for some in each)
