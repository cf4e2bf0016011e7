"""Faults in rows, to plant in a table. Each plant returns the table and the cells that it spoilt.

Where a table has nothing for a rule to be about, the plant first adds columns that obey one.
"""

from collections.abc import Callable
from string import ascii_lowercase

import numpy as np
import polars as pl

Rng = np.random.Generator
Planted = tuple[pl.DataFrame, np.ndarray] | None  # None if the table does not suit.
Plant = Callable[[pl.DataFrame, np.ndarray, Rng], Planted]


def mistyped(label: str, rng: Rng) -> str:
    """With one letter replaced, dropped, added, or swapped with the next."""
    while True:
        at, letter = rng.integers(len(label)), rng.choice(list(ascii_lowercase))
        before, here, after = label[:at], label[at], label[at + 1 :]
        edits = (letter + after, after, letter + here + after, after[:1] + here + after[1:])
        if (typo := before + edits[rng.integers(4)]) and typo.lower() != label.lower():
            return typo


def _amounts(frame: pl.DataFrame, rng: Rng) -> list[pl.Series]:
    """The complete columns of positive numbers, in random order."""
    found = [c for c in frame if c.dtype.is_numeric() and not c.null_count() and c.min() > 0]
    found = [c for c in found if 10 <= c.n_unique() < 0.9 * len(c) or c.dtype.is_float()]
    found = [c for c in found if c.n_unique() >= 10]
    return [found[at] for at in rng.permutation(len(found))]


def _changed(frame: pl.DataFrame, column: pl.Series, rows: np.ndarray, values: object) -> Planted:
    return frame.with_columns(column.clone().scatter(rows, values)), rows


def _dates(count: int, rng: Rng) -> np.ndarray:
    return np.datetime64("2019-01-01") + rng.integers(0, 1_000, count)


def key(frame: pl.DataFrame, rows: np.ndarray, rng: Rng) -> Planted:
    """Both rows of a repeated key are at fault, since nothing says which is the original."""
    numbers = 10_000 + rng.permutation(frame.height)
    originals = rng.choice(np.setdiff1d(np.arange(frame.height), rows), len(rows), replace=False)
    numbers[rows] = numbers[originals]
    ids = pl.Series("p_a", numbers if rng.random() < 0.5 else [f"K-{n:06d}" for n in numbers])
    return frame.with_columns(ids), np.concatenate([rows, originals])


def lookup(frame: pl.DataFrame, rows: np.ndarray, rng: Rng) -> Planted:
    """Postcodes of unequal size, some of whose rows get another postcode's city."""
    codes = int(np.clip(frame.height // rng.integers(15, 60), 12, 2_000))
    cities, weights = max(codes // 4, 4), rng.lognormal(0, 0.7, codes)
    code = rng.choice(codes, frame.height, p=weights / weights.sum())
    city = rng.integers(cities, size=codes)[code]
    city[rows] = (city[rows] + rng.integers(1, cities, len(rows))) % cities
    names = np.array(["".join(rng.choice(list(ascii_lowercase), 7)) for _ in range(cities)])
    postcodes = rng.choice(np.arange(10_000, 99_999), codes, replace=False)
    return frame.with_columns(p_a=postcodes[code], p_b=names[city]), rows


def date_order(frame: pl.DataFrame, rows: np.ndarray, rng: Rng) -> Planted:
    start = _dates(frame.height, rng)
    days = np.ceil(rng.gamma(2, rng.choice([2, 20, 200]), frame.height)).astype(int)
    days[rows] = -days[rows] if rng.random() < 0.5 else -rng.integers(1, 30, len(rows))
    return frame.with_columns(p_a=start, p_b=start + days), rows


def number_order(frame: pl.DataFrame, rows: np.ndarray, rng: Rng) -> Planted:
    """A low and a high around one of the table's columns, swapped."""
    if not (amounts := _amounts(frame, rng)):
        return None
    middle = amounts[0].to_numpy()
    low, high = (middle + side * middle.std() * rng.gamma(3, 0.1, len(middle)) for side in (-1, 1))
    low[rows], high[rows] = high[rows], low[rows]
    return frame.drop(amounts[0].name).with_columns(p_a=low, p_b=high), rows


def _formula(operation: Callable[..., np.ndarray], terms: int) -> Plant:
    def plant(frame: pl.DataFrame, rows: np.ndarray, rng: Rng) -> Planted:
        if len(amounts := _amounts(frame, rng)) < terms:
            return None
        total = operation(*(column.to_numpy().astype(float) for column in amounts[:terms]))
        size = np.abs(total[rows]) + np.median(np.abs(total))
        total[rows] += size * rng.uniform(0.03, 0.4, len(rows)) * rng.choice([-1, 1], len(rows))
        decimals = max(2, 4 - int(np.log10(np.median(np.abs(total)) or 1)))
        return frame.with_columns(p_a=total.round(decimals)), rows

    return plant


def sign(frame: pl.DataFrame, rows: np.ndarray, rng: Rng) -> Planted:
    amounts = _amounts(frame, rng)
    return _changed(frame, amounts[0], rows, -amounts[0].gather(rows)) if amounts else None


def share(frame: pl.DataFrame, rows: np.ndarray, rng: Rng) -> Planted:
    shares = 100 * rng.beta(*rng.uniform(1, 5, 2), frame.height)
    shares[rows] = rng.uniform(101, 200, len(rows))
    return frame.with_columns(p_a=shares.round(1)), rows


def future(frame: pl.DataFrame, rows: np.ndarray, rng: Rng) -> Planted:
    dates = _dates(frame.height, rng)
    dates[rows] = np.datetime64("today") + rng.integers(30, 5_000, len(rows))
    return frame.with_columns(p_a=dates), rows


def code_format(frame: pl.DataFrame, rows: np.ndarray, rng: Rng) -> Planted:
    form = rng.choice(["AA-9999-99", "999-999-9999", "A9A 9A9"])
    letters = {"A": list(ascii_lowercase.upper()), "9": list("0123456789")}
    columns = [rng.choice(letters.get(mark, [mark]), frame.height) for mark in form]
    codes = pl.Series("p_a", ["".join(code) for code in zip(*columns, strict=True)])
    damages = (lambda c: c[:-1], lambda c: c.replace("-", "").replace(" ", ""), lambda c: c + "x")
    return _changed(frame, codes, rows, [damages[rng.integers(3)](c) for c in codes.gather(rows)])


def typo(frame: pl.DataFrame, rows: np.ndarray, rng: Rng) -> Planted:
    """In one of the table's own columns of words."""
    words = [c for c in frame if c.dtype == pl.String and not c.null_count()]
    words = [c for c in words if 1 < c.n_unique() <= 50 and c.str.len_chars().min() >= 4]
    if not words:
        return None
    column = words[rng.integers(len(words))]
    return _changed(frame, column, rows, [mistyped(label, rng) for label in column.gather(rows)])


def gap(frame: pl.DataFrame, rows: np.ndarray, rng: Rng) -> Planted:
    """A closing date that only the closed accounts should have."""
    status = rng.choice(["open", "closed", "frozen"], frame.height, p=[0.6, 0.3, 0.1])
    filled = status == "closed"
    filled[rows] = ~filled[rows]
    closed = pl.Series(_dates(frame.height, rng)).scatter(np.flatnonzero(~filled), None)
    return frame.with_columns(p_a=status, p_b=closed), rows


PLANTS: dict[str, Plant] = {
    "key": key,
    "lookup": lookup,
    "order of dates": date_order,
    "order of numbers": number_order,
    "sum": _formula(lambda a, b, c: a + b + c, 3),
    "difference": _formula(np.subtract, 2),
    "product": _formula(np.multiply, 2),
    "sign": sign,
    "share": share,
    "future": future,
    "format": code_format,
    "typo": typo,
    "gap": gap,
}
