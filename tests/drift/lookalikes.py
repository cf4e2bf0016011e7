"""Seeded columns that have no fault on any date, but look as if they had one."""

import numpy as np
import polars as pl
from scipy.signal import lfilter

from tests.drift.tables import Days


def slow(t, memory=0.98):
    """A daily autocorrelated series of unit variance."""
    days = t.day[-1] + 1
    daily = lfilter([np.sqrt(1 - memory**2)], [1, -memory], t.random.normal(size=days + 400))
    return daily[-days:][t.day]


def wave(t):
    return np.sin(2 * np.pi * (t.day / 365.25 + t.random.random()))


def spikes(t):
    shocks = (t.random.random(t.day[-1] + 1) < 0.004) * t.random.exponential(4, t.day[-1] + 1)
    return lfilter([1], [1, -0.9], shocks)[t.day]


def jumpy(t, memory):
    """Daily moves with heavy tails."""
    moves = t.random.standard_t(2.5 if memory == 1 else 2, t.day[-1] + 1)
    return lfilter([1], [1, -memory], moves)[t.day]


def heating(t):
    return 2.0 * ((t.day + t.random.integers(365)) % 365 > 200)


def holes(t, where):
    return np.where(where, np.nan, t.noise())


def levels(scores):
    return np.array(list("abcde"))[np.searchsorted([-2, -0.5, 0.5, 2], scores)]


def thinned(t, chance):
    return {"kept": t.random.random(t.rows) < chance}


def coupled(t, strength):
    x = t.noise()
    return {"x": x, "y": strength * x + t.noise()}


LOOKALIKES = {
    "autocorrelated": lambda t: {"x": slow(t) + t.noise(spread=0.7)},
    "rounded slow series": lambda t: {"x": np.round(3 * slow(t, 0.995))},
    "spikes": lambda t: {"x": spikes(t) + t.noise(spread=0.5)},
    "volatile spells": lambda t: {"x": t.noise() * np.exp(0.6 * slow(t))},
    "heavy-tailed days": lambda t: {"x": t.random.standard_t(2, 1_096)[t.day] + t.noise()},
    "growth from nothing": lambda t: {"x": (t.day + 1.0) ** 3 * np.exp(slow(t) + t.noise(0, 0.1))},
    "rain": lambda t: {"x": np.maximum(1.2 * wave(t) + 0.5 * slow(t) + t.noise() - 1, 0)},
    "clipped": lambda t: {"x": np.minimum(slow(t) + t.noise(spread=0.3), 0.8)},
    "rare amounts": lambda t: {"x": np.maximum(0.5 * slow(t) + t.noise() - 1.7, 0)},
    "closed in winter": lambda t: {
        "x": holes(t, t.day % 365 > 280),
        "z": np.where(t.day % 365 > 280, 0.5, t.noise()),
    },
    "bursts of holes": lambda t: {"x": holes(t, slow(t) + t.noise() > 2)},
    "mostly empty": lambda t: {"x": holes(t, 0.5 * slow(t) + t.noise() < 1.5)},
    "sticky flag": lambda t: {"x": slow(t, 0.95) + t.noise(spread=0.4) > 0.8},
    "moving mix": lambda t: {"x": levels(slow(t) + t.noise())},
    "fading category": lambda t: {"x": levels(4 * t.day / t.day[-1] - 2 + t.noise())},
    "product lines": lambda t: {"x": ((t.day + t.noise(75, 30).clip(0, 150)) // 150).astype(str)},
    "a few more holes": lambda t: {
        "x": holes(t, t.random.random(t.rows) < 0.13 * (t.day > 600) + 0.005)
    },
    "early test rows": lambda t: thinned(t, (t.day < 8) | (t.day > 120)),
    "milder relation": lambda t: coupled(t, np.where(t.day > 500, 0.85, 5)),
    "busy spells": lambda t: thinned(t, 0.3 * np.exp(0.6 * slow(t))),
    "slow start": lambda t: thinned(t, (t.day / t.day[-1]) ** 3 + 0.01),
    "sports season": lambda t: thinned(t, t.day % 365 < 250),
    "two random walks": lambda t: {"x": slow(t) + t.noise(0, 0.2), "y": slow(t) + t.noise(0, 0.2)},
    "prices": lambda t: {"x": jumpy(t, 1) + t.noise(spread=0.1)},
    "heavy-tailed moves": lambda t: {"x": jumpy(t, 0.95) + t.noise()},
    "heating season": lambda t: {"x": heating(t) + slow(t) + t.noise(spread=0.5)},
    "smooth season": lambda t: {"x": 2 * wave(t) + slow(t, 0.9) + t.noise(spread=0.5)},
    "moves across a gap": lambda t: {
        "x": slow(t) + t.noise(spread=0.3),
        "kept": abs(t.day - 500) > 60,
    },
    "varying relation": lambda t: coupled(t, 0.5 + 0.5 * slow(t)),
}


def lookalike(name, rows, seed):
    """Three years of it. The target, if there is one, is `y`."""
    t = Days(rows=rows, days=1_096, seed=seed)
    frame = pl.DataFrame({"date": t.dates, **LOOKALIKES[name](t)}, nan_to_null=True)
    return frame.filter("kept").drop("kept") if "kept" in frame else frame
