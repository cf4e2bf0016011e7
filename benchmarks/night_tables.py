"""Seeded sources that gain a day's orders each night, and what can go wrong with a load."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, timedelta

import numpy as np
import polars as pl

FIRST_DAY = date(2025, 1, 6)
PAST = 120  # The days that a growing table holds on its first night.
DELAY = 30
KINDS = {
    "growing": "A growing table",
    "rolling": "A window of 90 days",
    "live": "A growing table, read in mid-load",
    "batch": "The newest day only",
    "undated": "The same, with no dates",
}
Fault = Callable[[pl.DataFrame], pl.DataFrame]


def _on_some(column: str, share: float, value: object) -> Fault:
    some = pl.int_range(pl.len()).shuffle(seed=0) < share * pl.len()
    return lambda day: day.with_columns(
        pl.when(some).then(pl.lit(value)).otherwise(column).alias(column)
    )


def _set(column: str, values: pl.Expr) -> Fault:
    return lambda day: day.with_columns(values.alias(column))


def _repeating_keys(day: pl.DataFrame) -> pl.DataFrame:
    return day.with_columns(pl.col("order").gather(pl.int_range(pl.len()) * 4 // 5))


# What befalls a day's rows, and the column that the news has to name.
INCIDENTS: dict[str, tuple[Fault, str | None]] = {
    "half a load": (lambda day: day.head(len(day) // 2), None),
    "no load": (lambda day: day.clear(), None),
    "a load that ran twice": (lambda day: pl.concat([day, day]), None),
    "a fifth of the keys repeat": (_repeating_keys, None),
    "a column is half null": (_on_some("income", 0.5, None), "income"),
    "a column is wholly null": (_on_some("age", 1, None), "age"),
    "unit ×100": (_set("amount", pl.col("amount") * 100), "amount"),
    "a column is stuck": (_set("score", pl.lit(50.0)), "score"),
    "a default on 40% of the rows": (_on_some("income", 0.4, 0.0), "income"),
    "level, 1.5 sd": (_set("age", pl.col("age") + 18), "age"),
    "a category is renamed": (_set("region", pl.col("region").replace("North", "N")), "region"),
    "a new category on 20%": (_on_some("channel", 0.2, "kiosk"), "channel"),
    "the table falls to 500 rows": (lambda day: day, None),
    "a past week vanishes": (lambda day: day, None),
}
OF_THE_PAST = ("the table falls to 500 rows", "a past week vanishes")


@dataclass
class Source:
    """Days are counted from `FIRST_DAY`, a Monday. The night of a day follows it."""

    kind: str
    seed: int
    rows: int = 0  # On a weekday; by default, from 100 to 600.
    faults: dict[int, str] = field(default_factory=dict)  # By day, until they are repaired.
    _days: dict[int, pl.DataFrame] = field(default_factory=dict)

    def __post_init__(self) -> None:
        random = np.random.default_rng([self.seed, 1])
        self.rows = self.rows or int(np.exp(random.uniform(np.log(100), np.log(600))))
        weekend = random.uniform(0.35, 0.8)
        self._week = np.r_[random.normal(1, 0.06, 5), weekend, weekend * random.uniform(0.7, 1)]
        self._growth, self._noise = random.uniform(-0.001, 0.004), random.uniform(0.02, 0.08)
        self._default = random.random() < 0.5  # Late labels say "no", and are not empty.

    @property
    def whole(self) -> bool:
        return self.kind not in ("batch", "undated")

    def day(self, number: int) -> pl.DataFrame:
        if number not in self._days:
            self._days[number] = self._draw(number)
        fault = self.faults.get(number)
        return INCIDENTS[fault][0](self._days[number]) if fault else self._days[number]

    def _draw(self, number: int) -> pl.DataFrame:
        random, weekend = np.random.default_rng([self.seed, 2, number]), number % 7 >= 5
        level = self._growth * (number - PAST) + random.normal(0, self._noise)
        n = random.poisson(self.rows * self._week[number % 7] * np.exp(level))
        mood = random.normal(0, 0.06, 4)  # Each day differs a little from like ones.
        age = random.normal(42 - 7 * weekend + 12 * mood[0], 12, n).round().clip(18)
        score = random.normal(55 + 0.02 * number + 15 * mood[1], 15, n).round(1)
        income = random.lognormal(8 + 0.4 * mood[2], 0.4, n).round(-1)
        income[random.random(n) < 0.03 + 0.07 * weekend] = np.nan
        mix = (0.3, 0.6, 0.1) if weekend else (0.55, 0.25, 0.2)
        risk = -1.4 - (score - 55 - 0.02 * number) / 18 - (age - 42) / 30
        seconds = np.sort(random.integers(0, 86_400, n)).astype("m8[s]")
        return pl.DataFrame(
            {
                "order": [f"A{number:04}{row:05}" for row in random.permutation(n)],
                "placed": (np.datetime64(FIRST_DAY + timedelta(number)) + seconds).astype("M8[us]"),
                "age": age,
                "income": pl.Series(income, nan_to_null=True),
                "amount": random.lognormal(4 + 0.5 * weekend + 0.8 * mood[3], 0.8, n).round(2),
                "score": score,
                "items": random.poisson(1.5 + weekend, n) + 1,
                "discount": (random.random(n) < 0.15) * random.uniform(1, 30, n).round(),
                "region": random.choice(["North", "South", "East", "West"], n),
                "channel": random.choice(["web", "app", "phone"], n, p=mix),
                "returned": (random.random(n) < 1 / (1 + np.exp(-risk))).astype(int),
            }
        )

    def table(self, night: int) -> pl.DataFrame:
        """What the source holds early on the day after `night`."""
        if not self.whole:
            loaded = (day for number in range(night, 0, -1) if len(day := self.day(number)))
            return next(loaded).drop(["placed"] if self.kind == "undated" else [])
        days = [self.day(n) for n in range(night - 89 if self.kind == "rolling" else 0, night + 1)]
        if self.kind == "live" and self.faults.get(night) != "no load":
            hours = np.random.default_rng([self.seed, 3, night]).integers(1, 6)
            days.append(self._draw(night + 1).filter(pl.col("placed").dt.hour() < hours))
        table = pl.concat(days, rechunk=True)
        late = pl.col("placed").dt.date() > FIRST_DAY + timedelta(night - DELAY)
        unknown = pl.when(late).then(0 if self._default else None)
        table = table.with_columns(returned=unknown.otherwise("returned"))
        if self.faults.get(night) == OF_THE_PAST[0]:
            return table.sample(500, seed=0) if self.seed % 2 else table.tail(500)
        if self.faults.get(night) == OF_THE_PAST[1]:
            began = min(day for day, fault in self.faults.items() if fault == OF_THE_PAST[1])
            week = (FIRST_DAY + timedelta(began - back) for back in (20, 14))
            return table.filter(~pl.col("placed").dt.date().is_between(*week))
        return table
