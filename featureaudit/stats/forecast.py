"""What a period should look like, given earlier ones with a season and a trend."""

from dataclasses import dataclass

import numpy as np

FEWEST_PERIODS = 5
RECENT = 3
FARTHEST = 21  # Periods past the latest known one, over which a trend is carried.
# A few periods can be alike by luck, so these stand beside the observed changes.
PRIOR_SPREAD, PRIOR_WEIGHT = 0.12, 2
UPPER_QUARTILE, MEDIAN = 1.3233, 0.4549  # Of a squared standard normal.


@dataclass(frozen=True)
class Forecast:
    """An entry for each signal."""

    expected: np.ndarray  # From like periods and the trend.
    lately: np.ndarray  # The same, moved with the last few periods, and the last like ones.
    variance: np.ndarray  # Of the forecast's error, but for the new period's sampling noise.
    widest: float  # The largest change, bar one period's, that any of the signals has shown.
    changes: int  # How many changes the spread rests on.

    def departure(self, observed: np.ndarray) -> np.ndarray:
        """The distance to the nearest expectation; 0 between them."""
        bounds = np.vstack([self.expected, self.lately])
        return observed - np.clip(observed, bounds.min(axis=0), bounds.max(axis=0))

    def surprise(self, observed: np.ndarray, noise: np.ndarray | float) -> np.ndarray:
        """In standard errors, less an allowance for a spread that is itself an estimate."""
        error = np.sqrt(self.variance + noise) * (1 + 2 / (self.changes + 1))
        return np.abs(self.departure(observed)) / error


def forecast(
    periods: np.ndarray, values: np.ndarray, noise: np.ndarray, wanted: int, cycle: int
) -> Forecast | None:
    """From `values` (periods × signals), each row with a sampling variance in `noise`.

    Periods a `cycle` apart are alike. The trend and the spread come from the changes between such
    periods, by their quantiles, so that an earlier incident widens neither.
    """
    like = (wanted - periods) % cycle == 0
    if len(periods) < FEWEST_PERIODS or not like.any():
        return None
    _, earlier, later = np.intersect1d(periods + cycle, periods, True, return_indices=True)
    seasoned = len(later) >= 4
    if not seasoned:  # Neighbours will do, though some of their changes are the season's.
        earlier, later = np.arange(len(periods) - 1), np.arange(1, len(periods))
    changes, count = values[later] - values[earlier], len(later)
    drift = _quantile(changes, 0.5) * seasoned
    squares, sampling = (changes - drift) ** 2, (noise[later] + noise[earlier])[:, None]
    share, scale = (0.75, UPPER_QUARTILE) if seasoned else (0.5, MEDIAN)
    own = np.maximum(_quantile(squares / scale - sampling, share) / 2, 0)
    own = (count * own + PRIOR_WEIGHT * np.maximum(own, PRIOR_SPREAD**2)) / (count + PRIOR_WEIGHT)
    drift *= drift**2 > 6 * (2 * own + sampling.mean()) / count  # Two standard errors of a median.
    flat = values + np.outer(min(wanted, periods[-1] + FARTHEST) - periods, drift / cycle)
    expected = _quantile(flat[like], 0.5)
    residuals = [
        flat[place] - _quantile(flat[(periods[place] - periods) % cycle == 0], 0.5)
        for place in range(-RECENT, 0)
    ]
    # After a step of some weeks ago, the weekdays' medians turn one by one.
    weeks = np.vstack([flat[like][-2:] - expected, np.zeros_like(expected)])
    moved = np.array(
        [_quantile(np.array(residuals), 0.5), np.sort(weeks, axis=0)[1] * (like.sum() > 2)]
    )
    # One odd period makes two changes, to it and from it. A step makes a cycle of equal ones,
    # of which only the first counts.
    sudden = np.minimum(np.sqrt(squares), np.abs(np.diff(changes, axis=0, prepend=drift[None])))
    beyond_noise = np.sort((sudden - 2 * np.sqrt(sampling)).max(axis=1))
    return Forecast(
        expected=expected,
        lately=expected + moved * (moved**2 > own + noise[-RECENT:].mean()),
        variance=own + (own + noise[like].mean()) / like.sum(),
        widest=max(float(beyond_noise[-3]), 0.0) * seasoned,
        changes=count,
    )


def _quantile(values: np.ndarray, share: float) -> np.ndarray:
    """Down each column. `np.quantile` takes ten times as long on so few values."""
    ordered, (place, part) = np.sort(values, axis=0), divmod(share * (len(values) - 1), 1)
    return ordered[int(place)] * (1 - part) + ordered[int(place) + bool(part)] * part
