"""A feature stands in for a protected column.

Finds: a feature whose bins tell much of a column that the dictionary marks as protected. The
measure is the correlation ratio, corrected for chance: of the protected column's rank if it is a
number, and otherwise of membership in whichever of its groups is told best. By Cohen's convention,
0.3 is a moderate link, which is low, and 0.5 a strong one, which is medium.

Why: leaving a protected column out does not keep it from a model that is given its stand-in.

Wrong when: the feature has a justified use of its own. Features are tried one at a time, so no
finding does not show that several together cannot rebuild the column.

Do: leave the feature out, or accept the finding with the reason why it may be used.
"""

from collections.abc import Collection

import numpy as np

from featureaudit.describing.bins import shown_bins
from featureaudit.errors import NotRun
from featureaudit.facts.charts import stacked
from featureaudit.facts.fact import Fact, Facts
from featureaudit.phrasing import counted
from featureaudit.result import Plot
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan
from featureaudit.stats import pairwise
from featureaudit.stats.chi_square import upper_tail
from featureaudit.stats.counts import crosstab
from featureaudit.stats.effect_sizes import correlation_ratio

MOST_ROWS, MOST_GROUPS, MOST_FOUND = 20_000, 40, 20
FEWEST_MEMBERS = 20  # A smaller group can fall into one bin by chance.
CHANCE = 0.001  # Of any false finding for one protected column.


def run(
    scan: Scan, protected: Collection[str], *, min_ratio: float = 0.3, strong_ratio: float = 0.5
) -> Facts:
    columns = [column for column in scan.columns if column.name in protected]
    if not columns:
        raise NotRun("The dictionary marks no column as protected.")
    rows, told = scan.uniform(MOST_ROWS), set()
    for column in columns:
        ratios = _ratios(column, [c for c in scan.usable if c is not column], rows)
        for feature in sorted(ratios, key=lambda feature: -ratios[feature])[:MOST_FOUND]:
            if (ratio := round(ratios[feature], 2)) < min_ratio or (column, feature) in told:
                continue
            told.add((feature, column))
            yield Fact(
                severity="medium" if ratio >= strong_ratio else "low",
                columns=(feature.name, column.name),
                message=f"{feature.name} can stand in for the protected column {column.name}: "
                f"their correlation ratio is {ratio:.2f}, where 0 is no link and 1 a perfect one.",
                remedy=f"Decide whether {feature.name} may be used, and record why; or leave "
                f"{feature.name} out.",
                size=ratio,
                sampled=rows.stop < scan.rows,
                chart=_chart(feature, column, rows),
                group=f"proxies of {column.name}",
            )
    yield f"Compared the features with {counted(len(columns), 'protected column')}."


def _ratios(column: Column, features: list[Column], rows: slice) -> dict[Column, float]:
    """Of the features whose link to the column is beyond chance."""
    values = column.values[rows]
    if column.ordered and column.distinct > 10:
        traits = pairwise.ranked(values[:, None])
    else:
        codes = column.codes[rows]
        sizes = np.bincount(codes[~np.isnan(values)])
        large = np.flatnonzero(np.minimum(sizes, sizes.sum() - sizes) >= FEWEST_MEMBERS)[
            :MOST_GROUPS
        ]
        traits = np.where(np.isnan(values)[:, None], np.nan, codes[:, None] == large)
    scores, found = pairwise.standardised(traits), {}
    for feature in features if traits.size else ():
        shares, known, bins = pairwise.between_groups(feature.codes[rows], scores)
        best = shares.argmax()
        chance = upper_tail(int(bins[best]) - 1, float(shares[best] * known[best]))
        if bins[best] > 1 and chance * len(features) * len(shares) < CHANCE:
            found[feature] = float(correlation_ratio(shares[best], known[best], bins[best]))
    return found


def _chart(feature: Column, column: Column, rows: slice) -> Plot:
    bars, groups = shown_bins(feature), shown_bins(column).banded()
    shape = len(bars.names), len(groups.names)
    table = crosstab(bars.of[feature.codes[rows]], groups.of[column.codes[rows]], shape)
    return stacked(f"{column.name} by {feature.name}", bars.names, groups.names, table)
