"""One figure per row, and the steps in it that are both certain and large enough to matter."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from featureaudit.analyses.timeline.cuts import Cut, Scale
from featureaudit.analyses.timeline.recurrence import with_yearly_steps_as_season
from featureaudit.analyses.timeline.sudden import LEAST_PENALTY, sudden_cuts
from featureaudit.analyses.timeline.timeline import Subseries, nearest
from featureaudit.stats.change_points import (
    STATIONARY_COST,
    Decomposition,
    decompose,
    decompose_shares,
    noise_between_neighbours,
    step_at,
)

CLEAR_MARGIN = 3.0  # In deviance, beyond the penalty.
SHARE_MARGIN = 3.0  # Counts of rare rows are far from normal.
MOVING_MARGIN = 3.0  # Autocorrelation that had to be estimated mimics a step more often than noise.
RAMP = 1.3  # A step that grows to this many times its sudden part is told as a whole.
FAINT_RATIO, CLEAR_RATIO = (
    0.8,
    1.25,
)  # To the largest gradual move: to be mentioned, and clear.
PARTS, NEIGHBOURS = 12, 12
FEW_SLICES = 30  # With fewer, there is no telling whether a series is stationary.


@dataclass(frozen=True, eq=False)
class Signal:
    series: Subseries
    figures: np.ndarray
    scale: Scale
    penalty: float  # The deviance that a step must save.
    smallest: float  # The size that it must have.
    stationary: bool = False
    sudden_too: bool = False  # Whether to search fine slices as well, if the series moves.

    @cached_property
    def means(self) -> np.ndarray:
        return self.series.means(self.figures)

    @cached_property
    def steps(self) -> Decomposition:
        slices = self.series.slices
        if self.scale == "share":
            rows = len(self.figures) / len(self.means)
            found = decompose_shares(slices.background, self.means, rows, self.penalty)
        else:
            found = decompose(slices.background, self.means, self.penalty, self.stationary)
        return with_yearly_steps_as_season(slices, self.means, found)

    @cached_property
    def cuts(self) -> list[Cut]:
        steps = self.steps
        cuts = self._borne_out(
            list(map(self._placed, steps.cuts, steps.ends, steps.gains, steps.jumps))
        )
        if self.sudden_too and self.moves:
            for sudden in sudden_cuts(self.series, self.figures, self.penalty):
                rivals = [c for c in cuts if self._near(c, sudden) and c.jump * sudden.jump > 0]
                if not any(self._outranks(rival, sudden, cuts) for rival in rivals):
                    cuts = self._borne_out([sudden, *(c for c in cuts if c not in rivals)])
        return cuts

    def cut_near(self, place: int, penalty: float) -> Cut | None:
        """A step at a place of the timeline that another column's change suggests."""
        series = self.series
        at = int(series.ticks[nearest(series.ticks, int(np.searchsorted(series.places, place)))])
        edge = int(nearest(series.edges, at))
        if not 0 < edge < len(self.means) or (abs(self.steps.cuts - edge) <= 3).any():
            return None
        others = np.union1d(self.steps.cuts, self.steps.ends)
        gain, jump = step_at(series.slices.background, self.means, edge, others)
        bounds = [0, *(cut.at for cut in self.cuts), len(self.figures)]
        if gain < penalty or at in bounds:
            return None
        side = int(np.searchsorted(bounds, at))
        cut = Cut(at, gain, jump).measured(self.figures, self.scale, bounds[side - 1], bounds[side])
        return cut if self._holds(cut, penalty) else None

    def course(self, cuts: list[Cut]) -> tuple[np.ndarray, np.ndarray]:
        """The means of a few parts of the series, less its season and its steps; and their rows."""
        rows = np.diff(self.series.edges)
        rest = self.means - self.steps.season
        for cut in cuts:
            rest = rest - cut.jump * self.series.shares_from(cut.at)
        starts = np.unique(np.linspace(0, len(rest), PARTS, endpoint=False).astype(int))
        weights = np.add.reduceat(rows, starts)
        return np.add.reduceat(rest * rows, starts) / weights, weights

    @property
    def moves(self) -> bool:
        """Whether it has a trend, a season or autocorrelation."""
        return self.steps.structure >= self.penalty / 2

    @property
    def seasonal(self) -> bool:
        return self.steps.season_gain >= self.penalty / 2

    def is_clear(self, cut: Cut) -> bool:
        """Whether the step is well beyond chance, and beyond what the series does by degrees."""
        return self._is_clear_among(self.cuts, cut)

    def _is_clear_among(self, cuts: list[Cut], cut: Cut) -> bool:
        margin = CLEAR_MARGIN + self.stationary * STATIONARY_COST + self.moves * MOVING_MARGIN
        if cut.sudden:
            return cut.gain >= max(self.penalty, LEAST_PENALTY) + margin
        gradual = self._gradual_move(cuts)
        if self.moves and len(self.steps.jumps) >= 3:  # Jumps are part of how it moves.
            gradual = max(gradual, 2 * np.sort(np.abs(self.steps.jumps))[-3])
        margin += SHARE_MARGIN * (self.scale == "share")
        ratio = FAINT_RATIO if cut.gain >= 2.5 * self.penalty else CLEAR_RATIO
        return bool(cut.gain >= self.penalty + margin and abs(cut.jump) >= ratio * gradual)

    def locally_centred(self) -> np.ndarray:
        """The figures less the mean of their neighbours, if that moves."""
        if not self.moves:
            return self.centred()
        edges, size = self.series.edges, len(self.figures)
        wanted = (
            np.linspace(0, size, max(size // NEIGHBOURS, 1) + 1)
            if size < NEIGHBOURS * len(edges)
            else edges
        )
        bounds = np.union1d(edges[nearest(edges, wanted)], np.array([c.at for c in self.cuts], int))
        rows = np.diff(bounds)
        return self.figures - np.repeat(np.add.reduceat(self.figures, bounds[:-1]) / rows, rows)

    def centred(self) -> np.ndarray:
        """The figures less the mean of their side of each step."""
        bounds = [0, *(cut.at for cut in self.cuts), len(self.figures)]
        parts = (self.figures[start:stop] for start, stop in pairwise(bounds))
        return np.concatenate([part - part.mean() for part in parts])

    def _near(self, cut: Cut, other: Cut) -> bool:
        return abs(cut.at - other.at) < len(self.figures) / PARTS

    def _outranks(self, rival: Cut, sudden: Cut, cuts: list[Cut]) -> bool:
        """Whether the step that is already known is the better account of one change."""
        better = rival.gain > sudden.gain or rival.jump / sudden.jump > RAMP
        better |= not self._is_clear_among(cuts, sudden)
        return rival.sudden or (better and self._is_clear_among(cuts, rival))

    def _borne_out(self, cuts: list[Cut]) -> list[Cut]:
        """Those that pass the guards, in order and measured."""
        cuts = list({cut.at: cut for cut in sorted(cuts, key=lambda cut: cut.at)}.values())
        while True:
            bounds = [0, *(cut.at for cut in cuts), len(self.figures)]
            cuts = [
                cut.measured(self.figures, self.scale, bounds[i], bounds[i + 2])
                for i, cut in enumerate(cuts)
            ]
            if not (failed := [cut for cut in cuts if not self._holds(cut, self.penalty)]):
                break
            worst = min(failed, key=lambda cut: cut.gain)
            # One edge of a burst, left alone, would pass for a lasting step.
            undoing = [c for c in cuts if self._near(c, worst) and -worst.jump / c.jump > 0.6]
            cuts = [cut for cut in cuts if cut not in (worst, *undoing)]
        least = FAINT_RATIO * self._gradual_move(cuts) if cuts else 0.0
        return [c for c in cuts if c.sudden or abs(c.jump) >= least or c.gain >= 1.4 * self.penalty]

    def _gradual_move(self, cuts: list[Cut]) -> float:
        """The largest gradual move from one part of the series to the next."""
        unsure = self.moves or len(self.means) < FEW_SLICES
        return float(np.abs(np.diff(self.course(cuts)[0])).max()) if unsure else 0.0

    def _local_variance_ratio(self, cut: Cut) -> float:
        """How much noisier the series is near the cut than on the whole, in variance."""
        moves = np.abs(np.diff(self.means - self.steps.season))
        apart = np.abs(np.arange(1, len(self.means)) - nearest(self.series.edges, cut.at))
        near, others = moves[(apart > 1) & (apart <= 10)], moves[apart > 1]
        return float(near.mean() / others.mean()) ** 2 if len(near) and others.any() else 1.0

    def _lasts(self, cut: Cut) -> bool:
        """Whether the plain means on either side differ as the step says, unlike after a spike."""
        edges, reach = self.series.edges, max(len(self.means) // PARTS, 1)
        before, at, after = nearest(edges, np.array([cut.before, cut.at, cut.after]))
        plain = self.means - self.steps.season
        old, new = plain[max(before, at - reach) : at], plain[at : min(after, at + reach)]
        if not (len(old) and len(new)):
            return True
        error = (
            noise_between_neighbours(plain)
            * np.sqrt(1 / len(old) + 1 / len(new))
            * (not self.moves)
        )
        return bool(np.sign(cut.jump) * (new.mean() - old.mean()) + error >= abs(cut.jump) / 2)

    def _placed(self, first: int, last: int, gain: float, jump: float) -> Cut:
        cuts, ends = self.steps.cuts, self.steps.ends
        free = ends[ends < first].max(initial=0), cuts[cuts > last].min(initial=len(self.means))
        at = self.series.likeliest_place(self.figures, first, last, free)
        return Cut(at, float(gain), float(jump))

    def _holds(self, cut: Cut, penalty: float) -> bool:
        # In a series that moves anyway, a small step is part of the movement.
        if cut.size < self.smallest * (2 if self.moves and self.scale == "deviations" else 1):
            return False
        if not cut.sudden and (
            cut.gain < penalty * min(self._local_variance_ratio(cut) / 1.6, 3)
            or not self._lasts(cut)
        ):
            return False
        return cut.shows_in_rows(self.figures, self.scale, penalty)
