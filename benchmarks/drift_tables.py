"""Seeded tables over time, with and without a planted change."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

DAYS = 1096
START = np.datetime64("2021-01-01")
CHANNELS = np.array(["web", "shop", "phone", "post"])


@dataclass
class Draft:
    """`late` flags the rows from the planted date on; `spell`, 15% of the span from that date."""

    random: np.random.Generator
    days: np.ndarray
    columns: dict[str, np.ndarray]
    day: int
    second_day: int = 0
    site: str = ""  # If given, only its rows are late.

    @property
    def late(self) -> np.ndarray:
        return (self.days >= self.day) & (self.columns["site"] == self.site if self.site else True)

    @property
    def spell(self) -> np.ndarray:
        return self.late & (self.days < self.day + 0.15 * DAYS)

    @property
    def dates(self) -> list[np.datetime64]:
        return [START + day for day in (self.day, self.second_day) if day]

    def put(self, name: str, where: np.ndarray, values: np.ndarray | float | str) -> None:
        self.columns[name] = np.where(where, values, self.columns[name])

    def keep(self, rows: np.ndarray) -> None:
        self.days = self.days[rows]
        self.columns = {name: values[rows] for name, values in self.columns.items()}

    def outcome(self, slope: np.ndarray | float = 1.0, level: np.ndarray | float = 0.0) -> None:
        c = self.columns
        signal = slope * 2 * c["driver"] + 0.4 * (c["size"] - 50) / 10 + level
        c["outcome"] = signal + self.random.normal(size=len(signal))

    def frame(self) -> pl.DataFrame:
        moments = START + (self.days * 86_400_000).astype("m8[ms]")
        return pl.DataFrame({"date": moments, **self.columns}, nan_to_null=True)


def autoregression(random: np.random.Generator, memory: float, *shape: int) -> np.ndarray:
    """A stationary daily series of unit variance, in which each day keeps `memory` of the last."""
    series = random.normal(size=(DAYS, *shape))
    for day in range(1, DAYS):
        series[day] = memory * series[day - 1] + np.sqrt(1 - memory**2) * series[day]
    return series


def draft(rows: int, seed: int, background: str = "independent") -> Draft:
    """Rows in random order over three years. A background adds movement that is no fault."""
    random = np.random.default_rng([seed, rows])
    days = random.uniform(0, DAYS, rows)
    if background == "panel":
        entity, dates = np.arange(rows) % 20, rows // 20
        days = (np.arange(rows) // 20 * DAYS // dates).astype(float)

    def noise() -> np.ndarray:
        own = random.normal(size=rows)
        if background == "autocorrelated":
            return (
                0.7 * own
                + 0.7 * autoregression(random, random.choice([0.7, 0.9, 0.98]))[days.astype(int)]
            )
        if background == "seasonal":
            return 0.7 * own + np.sin(2 * np.pi * (days / 365.25 + random.random()))
        if background == "trending":
            return 0.7 * own + random.uniform(-3, 3) * (days / DAYS - 0.5)
        if background == "panel":
            daily = autoregression(random, 0.5)[days.astype(int)]
            return 0.5 * own + 0.8 * random.normal(size=20)[entity] + 0.3 * daily
        return own

    return filled(random, days, noise)


def filled(random: np.random.Generator, days: np.ndarray, noise: Callable[[], np.ndarray]) -> Draft:
    """Nine features of mixed kinds and a target, each from its own `noise` of unit variance."""
    rows = len(days)
    columns = {
        "size": 50 + 10 * noise(),
        "amount": np.exp(3 + 0.8 * noise()).round(2),
        "driver": noise(),
        "heavy": random.standard_t(2, rows),
        "visits": random.poisson(np.exp(1 + 0.3 * noise())),
        "refund": np.maximum(noise() - 0.7, 0) * 30,
        "score": np.where(noise() > 1.6, np.nan, 20 + 3 * noise()),
        "channel": CHANNELS[np.searchsorted([-0.25, 0.5, 1.1], noise())],
        "member": noise() > 0.5,
    }
    table = Draft(random, days, columns, int(random.uniform(0.25, 0.7) * DAYS))
    table.outcome()
    return table


def segmented(segments: int, layout: str, seed: int) -> Draft:
    """Sites with levels of their own. A `panel` has a row for each site and day; `events` come at
    random, 400 to a site on average, with the largest site four times the smallest.

    Within a site, about half of a column's variance is a season and autocorrelated moves, partly
    shared and partly the site's own.
    """
    random = np.random.default_rng([seed, segments, layout == "panel"])
    if layout == "panel":
        days, site = np.divmod(np.arange(DAYS * segments), segments)
    else:
        shares = np.geomspace(1, 4, segments)
        site = random.choice(segments, 400 * segments, p=shares / shares.sum())
        days = random.uniform(0, DAYS, len(site))
    day = days.astype(int)

    def noise() -> np.ndarray:
        season = np.sin(2 * np.pi * (days / 365.25 + random.random()))
        own = autoregression(random, random.choice([0.5, 0.9]), segments)[day, site]
        return (
            0.7 * random.normal(size=len(site))
            + 0.7 * random.normal(size=segments)[site]
            + 0.5 * random.uniform(0.5, 1.5, segments)[site] * season
            + 0.4 * autoregression(random, random.choice([0.7, 0.9, 0.98]))[day]
            + 0.4 * own
        )

    table = filled(random, days.astype(float), noise)
    table.columns["site"] = np.char.add("S", site.astype(str))
    return table


def _step(deviations: float) -> Callable[[Draft], None]:
    return lambda t: t.put("size", t.late, t.columns["size"] + 10 * deviations)


def _sometimes(name: str, share: float, value: float | str) -> Callable[[Draft], None]:
    return lambda t: t.put(name, t.late & _chance(t, share), value)


def _twice(t: Draft) -> None:
    t.put("size", t.late, t.columns["size"] + 20)
    t.second_day = t.day + DAYS // 5
    t.put("size", t.days >= t.second_day, t.columns["size"] + 20)


def _shape(t: Draft) -> None:
    rows = len(t.days)
    humps = t.random.choice([-0.95, 0.95], rows) + 0.31 * t.random.normal(size=rows)
    t.put("size", t.late, 50 + 10 * humps)


def _unreliable(t: Draft) -> None:
    t.day = 90
    t.put("score", ~t.late, np.nan)
    t.put("amount", ~t.late, 9.99)
    t.put("size", ~t.late, t.columns["size"] + 60)


def _unrelate(t: Draft) -> None:
    t.put("driver", t.late, t.random.permutation(t.columns["driver"]))


def _chance(t: Draft, share: float) -> np.ndarray:
    return t.random.random(len(t.days)) < share


def _cents(t: Draft) -> None:
    t.put("amount", t.late, t.columns["amount"] * 100)


def _base_rate(t: Draft) -> None:
    t.outcome(level=3.4 * t.late)
    t.columns["outcome"] = t.columns["outcome"] > 3


def _shop_becomes(label: str) -> Callable[[Draft], None]:
    return lambda t: t.put("channel", t.late & (t.columns["channel"] == "shop"), label)


# What is planted: the column that must be named, the check that must name it, and how.
Plant = tuple[str, str, Callable[[Draft], None]]
PLANTS: dict[str, Plant] = {
    "level, 1.5 sd": ("size", "shift", _step(1.5)),
    "level, twice by 2 sd": ("size", "shift", _twice),
    "spread ×3": ("size", "shift", lambda t: t.put("size", t.late, t.columns["size"] * 3 - 100)),
    "shape, to two humps": ("size", "shift", _shape),
    "unit ×100": ("amount", "unit-change", _cents),
    "column starts": ("score", "outage", lambda t: t.put("score", ~t.late, np.nan)),
    "column stops": ("score", "outage", lambda t: t.put("score", t.late, np.nan)),
    "column freezes": ("size", "frozen", lambda t: t.put("size", t.spell, 48.5)),
    "placeholders": ("amount", "outage", lambda t: t.put("amount", t.spell, -999.0)),
    "category appears": ("channel", "categories", _sometimes("channel", 0.3, "app")),
    "category vanishes": ("channel", "categories", _shop_becomes("web")),
    "category renamed": ("channel", "categories", _shop_becomes("store")),
    "gap in the rows": ("date", "row-count", lambda t: t.keep(~t.spell)),
    "rows fall to a quarter": ("date", "row-count", lambda t: t.keep(~t.late | _chance(t, 0.25))),
    "target, 1.5 sd": ("outcome", "target", lambda t: t.outcome(level=3.4 * t.late)),
    "relation vanishes": ("driver", "relation", _unrelate),
    "relation reverses": ("driver", "relation", lambda t: t.outcome(slope=1 - 2 * t.late)),
    "unreliable period": ("amount", "unreliable-period", _unreliable),
}
# Changes of about one standard deviation or less, which show where detection ends.
FAINT_PLANTS: dict[str, Plant] = {
    "level, 1 sd": ("size", "shift", _step(1.0)),
    "level, 0.5 sd": ("size", "shift", _step(0.5)),
    "yes/no target, 10% to 57%": ("outcome", "target", _base_rate),
    "yes/no feature, 31% to 65%": ("member", "shift", _sometimes("member", 0.5, True)),
    "missing, 5% to 38%": ("score", "outage", _sometimes("score", 0.35, np.nan)),
}


def _loaded_twice(t: Draft) -> None:
    t.keep(np.append(np.arange(len(t.days)), np.flatnonzero(t.late)))


# Planted in one site of a `segmented` table.
SEGMENT_PLANTS: dict[str, Plant] = {
    **{name: PLANTS[name] for name in ("column stops", "placeholders", "column freezes")},
    "unit ×100": PLANTS["unit ×100"],
    "level, 2 sd": ("size", "shift", _step(2.0)),
    "level, 1.5 sd": PLANTS["level, 1.5 sd"],
    "gap in the rows": PLANTS["gap in the rows"],
    "rows stop": ("date", "row-count", lambda t: t.keep(~t.late)),
    "rows fall to a quarter": PLANTS["rows fall to a quarter"],
    "rows are loaded twice": ("date", "row-count", _loaded_twice),
}
