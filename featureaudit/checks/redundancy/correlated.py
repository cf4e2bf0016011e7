"""Strongly correlated columns.

Finds: Clusters of columns linked by a rank correlation (Spearman's ρ) of at least `strength` in
size, beyond what chance gives among this many columns.

Why: They share their importance, so each looks weaker than it is, and a linear model's weights
swing between them.

Wrong when: The small difference between them is what predicts the target. So none is dropped here:
all go on to the ranking, which selects by held-out score.

Do: If one must stand for the cluster, take the one that the finding names.
"""

from collections import defaultdict
from collections.abc import Iterator
from math import atanh, log, sqrt

from featureaudit.analyses.copies import model_inputs, no_copies, preference, why_kept
from featureaudit.analyses.dependencies import AGREEMENT, dependencies
from featureaudit.analyses.similar_pairs import (
    STRONG,
    ColumnPair,
    correlated_pairs,
    pair_count,
    screened,
)
from featureaudit.facts.copies import bundled
from featureaudit.facts.fact import Fact, Facts, propose
from featureaudit.phrasing import counted, listed
from featureaudit.rules.copies import both_known
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan
from featureaudit.stats.counts import rank_correlation
from featureaudit.stats.information import mutual_information

NEARLY_THE_SAME = 0.999

Links = dict[Column, dict[Column, float]]


def run(scan: Scan, *, strength: float = 0.95) -> Facts:
    usable, rows = set(model_inputs(scan)), screened(scan)[1].stop
    tied = [{left, *settled} for left, settled in dependencies(scan, AGREEMENT).items()]
    pairs = correlated_pairs(scan, min(strength, STRONG))
    strong = {pair: rho for pair, rho in pairs.items() if abs(rho) >= strength}
    untold = (p for p in strong if usable >= {*p} and not any(group >= {*p} for group in tied))
    links: Links = defaultdict(dict)
    for left, right in no_copies(scan, untold):
        rho = _beyond_chance(scan, (left, right), strong[left, right])
        if abs(rho) >= strength:
            links[left][right] = links[right][left] = rho
    findings = [_finding(scan, cluster, links) for cluster in _clusters(links)]
    remedy = "Let the ranking choose within each group, or keep the column that the table names."
    yield from bundled(findings, "strongly correlated columns", remedy)
    sample = "a sample of " * (rows < scan.rows)
    yield f"{counted(len(findings), 'cluster')} in {sample}{rows:,} rows."


def _beyond_chance(scan: Scan, pair: ColumnPair, rho: float) -> float:
    """The correlation on the rows that both have; 0 if chance could give it to some pair."""
    x, y = both_known(*pair, screened(scan)[1])
    if any(column.bin_rows[-1] for column in pair):
        rho = rank_correlation(x, y)
    # Ties carry no evidence: two rare flags agree on nearly every row.
    telling = len(x) * min(1, *(2 * (1 - c.real[1].max() / c.real[1].sum()) for c in pair))
    score = atanh(min(abs(rho), 0.99)) * sqrt(max(telling - 3, 0))
    return rho if telling >= 10 and score > sqrt(2 * log(100 * pair_count(scan))) else 0.0


def _clusters(links: Links) -> Iterator[list[Column]]:
    seen: set[Column] = set()
    for first in sorted(links, key=lambda column: column.position):
        if first not in seen:
            cluster = [first]
            seen.add(first)
            for member in cluster:
                cluster += (joining := [other for other in links[member] if other not in seen])
                seen.update(joining)
            yield sorted(cluster, key=lambda column: column.position)


def _keeper(scan: Scan, cluster: list[Column]) -> tuple[Column, str]:
    keeper, *others = sorted(cluster, key=lambda column: preference(scan, column))
    if scan.target:
        best = max(others, key=lambda column: mutual_information(column.target_table))
        if mutual_information(best.target_table) > 1.1 * mutual_information(keeper.target_table):
            return best, f"it says the most about {scan.target.name}"
    return keeper, why_kept(scan, keeper, others)


def _finding(scan: Scan, cluster: list[Column], links: Links) -> Fact:
    keeper, why = _keeper(scan, cluster)
    rhos = [rho for column in cluster for rho in links[column].values()]
    low, high = _shown(min(map(abs, rhos))), _shown(max(map(abs, rhos)))
    span = low if low == high else f"{low} to {high}"
    figure = f"ρ = {_shown(rhos[0])}" if len(cluster) == 2 else f"rank correlations of {span}"
    names = tuple(column.name for column in cluster)
    return Fact(
        severity="low",
        columns=names,
        message=f"{listed(names)} are strongly correlated ({figure}).",
        remedy=f"If one must stand for them, keep {keeper.name}: {why}.",
        sampled=screened(scan)[1].stop < scan.rows,
        proposals=tuple(
            propose(other, "review", f"It is nearly the same as {keeper.name} (ρ = {_shown(rho)}).")
            for other, rho in links[keeper].items()
            if abs(rho) >= NEARLY_THE_SAME
        ),
    )


def _shown(rho: float) -> str:
    return f"{rho:.3f}".replace("-", "−")
