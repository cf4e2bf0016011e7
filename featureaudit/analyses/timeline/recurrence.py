"""Steps that come on the same date every year. They are the sharp edges of a season."""

from dataclasses import replace

import numpy as np

from featureaudit.analyses.timeline.timeline import Slices
from featureaudit.scanning.clock import YEAR
from featureaudit.stats.change_points import Decomposition, noise_between_neighbours

ECHO = 0.55  # The share of a jump that the neighbouring years must repeat.
SIDE, FEWEST = 4, 3  # The slices that are compared on each side of a date.


def recurs(slices: Slices, means: np.ndarray, first: int, jump: float) -> bool:
    """`first` is the first slice after the step."""
    times, size = slices.times, len(means)
    if not (slices.calendar and 0 < first < size) or np.ptp(times) > size * YEAR / 6:
        return False
    moment, reach = slices.moments[slices.edges[first] - 1], FEWEST * np.median(np.diff(times))
    echoes = []
    for other in (moment - YEAR, moment + YEAR):
        if times[0] - reach < other < times[-1] + reach:
            at = int(np.searchsorted(times, other, side="right"))
            # At an end of the table, the step's own side stands in for the one that is missing.
            old, new = at if at >= FEWEST else first, at if at <= size - FEWEST else first
            echoes.append(means[new : new + SIDE].mean() - means[max(old - SIDE, 0) : old].mean())
    least = max(ECHO * abs(jump), 1.6 * noise_between_neighbours(means))
    return bool(echoes and (np.sign(jump) * np.array(echoes)).min() >= least)


def with_yearly_steps_as_season(
    slices: Slices, means: np.ndarray, found: Decomposition
) -> Decomposition:
    """In a table of two years, steps are a cheaper account of such a season than waves are."""
    plain = means - found.season
    steps = zip(found.cuts, found.jumps, strict=True)
    yearly = np.array([recurs(slices, plain, first, jump) for first, jump in steps], bool)
    if not yearly.any():
        return found
    # A yearly dip has two edges, although the other years may show only one.
    near = abs(found.cuts[:, None] - found.cuts[yearly]) <= SIDE
    yearly |= (near & (found.jumps[:, None] * found.jumps[yearly] < 0)).any(axis=1)
    edges = found.jumps[yearly] @ (np.arange(len(means)) >= found.cuts[yearly, None])
    gain = float(found.gains[yearly].sum())
    return replace(
        found,
        cuts=found.cuts[~yearly],
        ends=found.ends[~yearly],
        gains=found.gains[~yearly],
        jumps=found.jumps[~yearly],
        structure=found.structure + gain,
        season_gain=found.season_gain + gain,
        season=found.season + edges - edges.mean(),
    )
