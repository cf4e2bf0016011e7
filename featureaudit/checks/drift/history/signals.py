"""One figure per row, and the steps in it that are both certain and large enough to matter."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Literal

import numpy as np

from featureaudit.checks.drift.history.timeline import Series, nearest
from featureaudit.measures.change_points import CALM_COST, Decomposition, decompose, likeliest_cut, step_at
from featureaudit.measures.information import mutual_information
from featureaudit.scanning.clock import YEAR

# How a step's size is measured: in standard deviations; likewise, for a share of the rows; in
# doublings of the signal's square; or as it stands.
Scale = Literal["deviations", "share", "doublings", "plain"]
CLEAR_MARGIN = 3.0  # In deviance, beyond the penalty.
SHARE_MARGIN = 9.0  # A share's noise varies with the share, which the model does not allow for.
FEWEST_WOBBLES, WOBBLES = 0.8, 1.25  # For a step to be mentioned, and to be clear.
PARTS, NEIGHBOURS = 12, 12
FEW_SLICES = 30  # With fewer, there is no telling whether a series is calm.


@dataclass(frozen=True, eq=False)
class Cut:
    """`before`, `at` and `after` bound the two sides, as places in the series."""

    at: int
    gain: float
    jump: float
    before: int = 0
    after: int = 0
    size: float = 0.0
    slack: int = 0


@dataclass(frozen=True, eq=False)
class Signal:
    series: Series
    figures: np.ndarray
    scale: Scale
    penalty: float  # The deviance that a step must save.
    smallest: float  # The size that it must have.
    calm: bool = False

    @cached_property
    def means(self) -> np.ndarray:
        return self.series.means(self.figures)

    @cached_property
    def steps(self) -> Decomposition:
        return decompose(self.series.slices.background, self.means, self.penalty, self.calm)

    @cached_property
    def cuts(self) -> list[Cut]:
        steps = self.steps
        cuts = list(map(self._placed, steps.cuts, steps.ends, steps.gains, steps.jumps))
        cuts = list({cut.at: cut for cut in sorted(cuts, key=lambda cut: cut.at)}.values())
        while True:
            bounds = [0, *(cut.at for cut in cuts), len(self.figures)]
            measured = [self._measured(c, bounds[i], bounds[i + 2]) for i, c in enumerate(cuts)]
            failed = [i for i, cut in enumerate(measured) if not self._holds(cut, self.penalty)]
            if not failed:
                least = FEWEST_WOBBLES * self._wobble(measured) if measured else 0.0
                return [c for c in measured if abs(c.jump) >= least or c.gain >= 1.4 * self.penalty]
            del cuts[min(failed, key=lambda i: measured[i].gain)]

    def cut_near(self, place: int, penalty: float) -> Cut | None:
        """A step at a place of the timeline that another column's change suggests."""
        series = self.series
        at = int(series.ticks[nearest(series.ticks, int(np.searchsorted(series.places, place)))])
        edge = int(nearest(series.edges, at))
        if not 0 < edge < len(self.means) or (abs(self.steps.cuts - edge) <= 3).any():
            return None
        gain, jump = step_at(
            series.slices.background,
            self.means, edge, np.union1d(self.steps.cuts, self.steps.ends)
        )
        bounds = [0, *(cut.at for cut in self.cuts), len(self.figures)]
        if gain < penalty or at in bounds:
            return None
        side = int(np.searchsorted(bounds, at))
        cut = self._measured(Cut(at, gain, jump), bounds[side - 1], bounds[side])
        return cut if self._holds(cut, penalty) else None

    def course(self, cuts: list[Cut]) -> tuple[np.ndarray, np.ndarray]:
        """The means of a few parts of the series, less its season and its steps; and their rows."""
        rows = np.diff(self.series.edges)
        rest = self.means - self.steps.season
        for cut in cuts:
            rest = rest - cut.jump * np.clip((self.series.edges[1:] - cut.at) / rows, 0, 1)
        starts = np.unique(np.linspace(0, len(rest), PARTS, endpoint=False).astype(int))
        weights = np.add.reduceat(rows, starts)
        return np.add.reduceat(rest * rows, starts) / weights, weights

    @property
    def moves(self) -> bool:
        """Whether it has a trend, a season or a wander."""
        return self.steps.structure >= self.penalty / 2

    @property
    def seasonal(self) -> bool:
        return self.steps.season_gain >= self.penalty / 2

    def is_clear(self, cut: Cut) -> bool:
        """Whether the step is well beyond chance, and beyond what the series does by degrees."""
        wobble, margin = self._wobble(self.cuts), CLEAR_MARGIN + self.calm * CALM_COST
        if self.moves and len(self.steps.jumps) >= 3:  # Jumps are part of how it moves.
            wobble = max(wobble, 2 * np.sort(np.abs(self.steps.jumps))[-3])
        margin += SHARE_MARGIN * (self.scale == "share")
        wobbles = FEWEST_WOBBLES if cut.gain >= 2.5 * self.penalty else WOBBLES
        return bool(cut.gain >= self.penalty + margin and abs(cut.jump) >= wobbles * wobble)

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

    def _wobble(self, cuts: list[Cut]) -> float:
        """The largest gradual move from one part of the series to the next."""
        unsure = self.moves or len(self.means) < FEW_SLICES
        return float(np.abs(np.diff(self.course(cuts)[0])).max()) if unsure else 0.0

    @cached_property
    def _noise(self) -> float:
        """The standard deviation of a slice's mean, judged from the moves between neighbours."""
        return float(np.median(np.abs(np.diff(self.means - self.steps.season)))) * 1.05

    def _roughness(self, cut: Cut) -> float:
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
        error = self._noise * np.sqrt(1 / len(old) + 1 / len(new)) * (not self.moves)
        return bool(np.sign(cut.jump) * (new.mean() - old.mean()) + error >= abs(cut.jump) / 2)

    def _recurs(self, cut: Cut) -> bool:
        """Whether the same step comes on the same date in each neighbouring year."""
        slices, plain = self.series.slices, self.means - self.steps.season
        if not slices.calendar or np.ptp(slices.times) > len(plain) * YEAR / 6:
            return False
        moment, echoes = slices.moments[slices.edges[nearest(self.series.edges, cut.at)] - 1], []
        for other in (moment - YEAR, moment + YEAR):
            at = int(np.searchsorted(slices.times, other, side="right"))
            if 3 <= at <= len(plain) - 3:
                echoes.append(
                    (plain[at : at + 4].mean() - plain[max(at - 4, 0) : at].mean()) / cut.jump
                )
        return bool(echoes) and min(echoes) >= max(0.65, 1.6 * self._noise / abs(cut.jump))

    def _placed(self, first: int, last: int, gain: float, jump: float) -> Cut:
        """Dates a step between the rows, more finely than the slices do."""
        edges, ticks, cuts = self.series.edges, self.series.ticks, self.steps.cuts
        ends = self.steps.ends
        start = edges[max(first - 8, ends[ends < first].max(initial=0))]
        stop = edges[min(last + 8, cuts[cuts > last].min(initial=len(edges) - 1))]
        near = ticks[(ticks > edges[first - 1]) & (ticks < edges[last + 1])]
        at = start + likeliest_cut(self.figures[start:stop].astype(float), near - start)
        return Cut(int(at), float(gain), float(jump))

    def _measured(self, cut: Cut, before: int, after: int) -> Cut:
        old, new = self.figures[before : cut.at], self.figures[cut.at : after]
        middle = float(old.mean() + new.mean()) / 2
        pooled = float(old.var() * len(old) + new.var() * len(new)) / (after - before)
        if self.scale == "share":
            pooled = middle * (1 - middle)
        deviations = min(abs(cut.jump) / (np.sqrt(pooled) + 1e-300), 20.0)
        size = abs(cut.jump) if self.scale == "plain" else deviations
        if self.scale == "share":  # A burst that dies away has a large jump, but leaves no mark.
            lasting = np.sign(cut.jump) * (new.mean() - old.mean())
            size = min(size, 1.5 * lasting / (np.sqrt(pooled) + 1e-300))
        if self.scale == "doublings":
            sides = (middle + abs(cut.jump) / 2, middle - abs(cut.jump) / 2)
            by_sides = abs(np.log2((new.mean() + 1e-9) / (old.mean() + 1e-9)))
            size = 2 * min(
                np.log2(sides[0] / max(sides[1], 1e-3 * sides[0], 1e-300) + 1e-300), by_sides
            )
        rows = len(self.figures)
        slack = int(
            min(10 / max(deviations, 1e-3) ** 2 + rows / 120 / max(deviations, 1), rows / 12)
        )
        return replace(cut, before=before, after=after, size=float(size), slack=slack)

    def _holds(self, cut: Cut, penalty: float) -> bool:
        """The rows must bear the step out too: slices may be few, uneven or far from normal."""
        # In a series that moves anyway, a small step is part of the movement.
        if cut.size < self.smallest * (2 if self.moves and self.scale == "deviations" else 1):
            return False
        if cut.gain < penalty * min(self._roughness(cut) / 1.6, 3) or not self._lasts(cut):
            return False
        if self._recurs(cut):
            return False
        sides = self.figures[cut.before : cut.at], self.figures[cut.at : cut.after]
        if self.scale == "share":
            table = np.array([[side.sum(), len(side) - side.sum()] for side in sides], float)
            return bool(2 * np.log(2) * table.sum() * mutual_information(table) >= 0.8 * penalty)
        pooled = sum(side.var() * len(side) for side in sides) / (cut.after - cut.before)
        error = sum(
            (side.var() * len(side) + 5 * pooled) / (len(side) + 5) / len(side) for side in sides
        )
        return bool(cut.jump**2 >= 0.7 * penalty * error)
