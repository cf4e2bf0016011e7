"""How many dimensions the columns of numbers really have: VIF and principal components."""

import numpy as np

from featureaudit.analyses.design_matrix import design_of, quantities, rows_to_describe
from featureaudit.analyses.similar_pairs import ROWS, matrix_of
from featureaudit.phrasing import counted, percent
from featureaudit.result import Exhibit, Grid, Mark, Plot, Series
from featureaudit.scanning.scan import Scan
from featureaudit.stats.pairwise import inflation_factors, standardised

HIGH_INFLATION = 10
MOST_LISTED = 12
MOST_DRAWN = 20
MOST_CELLS = 4_000_000
MOST_COMPONENTS = 1_000


def inflation(scan: Scan) -> list[Exhibit]:
    most_rows = rows_to_describe(scan, ROWS)
    design = design_of(scan, most_rows)
    if len(design.columns) < 3:
        return []
    factors = inflation_factors(design.correlation)
    high = int(np.count_nonzero(factors >= HIGH_INFLATION))
    order = np.argsort(-np.minimum(factors, 1e4).round(6), kind="stable")[:MOST_LISTED]
    rows = tuple(
        (
            design.columns[place].name,
            f"{factors[place]:,.1f}" if factors[place] < 1e4 else "over 10,000",
            percent(1 - 1 / factors[place]),
        )
        for place in order
        if factors[place] >= 2
    )
    grid = Grid(
        title="The largest factors", header=("Column", "VIF", "R² on the others"), rows=rows
    )
    omitted = len(quantities(scan)) - len(factors)
    rest = f" {omitted:,} more could not be included, mostly for lack of rows." * bool(omitted)
    exhibit = Exhibit(
        key="vif",
        section="redundancy",
        title="Variance inflation",
        text=(
            f"Of {len(factors):,} columns of numbers, {high or 'none'} "
            f"{'have' if high > 1 else 'has'} a variance inflation factor of {HIGH_INFLATION} or "
            "more, past which a linear model's weight for the column is unreliable. Measured on "
            f"{len(design.values):,} complete rows, without the columns that were set aside."
            + rest,
        ),
        tables=(grid,) if rows else (),
        figures={"largest": float(min(factors.max(), 1e4)), "high": high},
        sampled=scan.uniform(most_rows).stop < scan.rows,
    )
    return [exhibit]


def principal_components(scan: Scan) -> list[Exhibit]:
    columns = quantities(scan)
    if len(columns) < 3 or scan.rows < 10:
        return []
    wide = len(columns) > MOST_COMPONENTS
    most = np.clip(MOST_CELLS // len(columns), 100, MOST_COMPONENTS if wide else ROWS)
    rows = scan.uniform(rows_to_describe(scan, int(most)))
    scores = np.nan_to_num(standardised(matrix_of(columns, rows)))
    if not scores.any():
        return []
    shares, loadings = _decompose(scores)
    needed = int(np.searchsorted(np.cumsum(shares), 0.95 - 1e-9)) + 1
    names = [column.name for column in columns]
    text = (
        f"It takes {counted(needed, 'component')} to hold 95% of the variance of {len(names):,} "
        f"standardised columns of numbers; the first holds {percent(shares[0])}. Measured on "
        f"{len(scores):,} rows, with missing values at the mean."
    )
    limit = " With fewer rows than columns, the rows limit that count." * (len(scores) < len(names))
    exhibit = Exhibit(
        key="pca",
        section="redundancy",
        title="Principal components",
        text=(text + limit,),
        charts=(_scree(shares[:MOST_DRAWN]),),
        tables=(_main_loadings(names, shares, loadings),),
        figures={"components_for_95": needed, "first_share": float(shares[0])},
        sampled=rows.stop < scan.rows,
    )
    return [exhibit]


def _decompose(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every component's share of the variance, and the loadings of the first few."""
    tall = scores.shape[0] >= scores.shape[1]
    variances, vectors = np.linalg.eigh(scores.T @ scores if tall else scores @ scores.T)
    variances, vectors = np.maximum(variances[::-1], 0), vectors[:, ::-1][:, :5]
    vectors = vectors[:, variances[:5] > 1e-9 * variances[0]]
    loadings = vectors if tall else scores.T @ vectors
    return variances / variances.sum(), (loadings / np.linalg.norm(loadings, axis=0)).T


def _scree(shares: np.ndarray) -> Plot:
    return Plot(
        title="Variance explained",
        categories=tuple(str(place + 1) for place in range(len(shares))),
        series=(
            Series(name="each", style="bar", y=tuple(shares.round(4).tolist())),
            Series(name="in all", style="line", y=tuple(np.cumsum(shares).round(4).tolist())),
        ),
        x_label="component",
        y_label="share of the variance",
        y_scale="share",
        marks=(Mark(axis="y", at=0.95, label="95%"),),
        reading="The sooner the line reaches 95%, the more the columns repeat each other.",
    )


def _main_loadings(names: list[str], shares: np.ndarray, loadings: np.ndarray) -> Grid:
    rows = []
    for place, weights in enumerate(loadings):
        main = np.argsort(-np.abs(weights).round(6), kind="stable")[:4]
        signed = weights * np.sign(weights[main[0]])  # A component's sign is arbitrary.
        text = ", ".join(f"{names[k]} ({signed[k]:+.2f})" for k in main if abs(signed[k]) >= 0.005)
        rows.append((str(place + 1), percent(shares[place]), text))
    return Grid(
        title="Main loadings", header=("Component", "Variance", "Columns"), rows=tuple(rows)
    )
