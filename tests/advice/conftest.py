from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest

from tests.helpers import audit_of


def messy_table(rows, seed):
    """A fault or an opportunity in nearly every column."""
    rng = np.random.default_rng(seed)
    signal, wave = rng.normal(size=rows), rng.uniform(-3, 3, rows)
    shop, deck = rng.integers(0, 150, rows), rng.integers(0, 5, rows)
    odds = signal + 1.2 * np.cos(2 * wave) + 2 * (shop % 2) + (deck > 2) - 1.4
    zip_code = rng.integers(10_000, 10_060, rows)
    odds += 2.5 * (zip_code % 2) - 1.25
    y = (odds + rng.logistic(size=rows) > 0).astype(int)

    def spoilt(values, fault, share):
        return np.where(np.arange(rows) % round(1 / share) == 1, fault, values)

    return pl.DataFrame(
        {
            "id": np.arange(rows) + seed * rows,
            "signal": signal,
            "copy": signal,
            "refund": y * rng.uniform(1, 2, rows),
            "heat": spoilt(rng.normal(20, 3, rows), -999, 0.05),
            "ratio": spoilt(rng.normal(size=rows), np.inf, 0.01),
            "load": spoilt(rng.normal(size=rows), rng.uniform(1e6, 2e6, rows), 0.001),
            "income": rng.lognormal(8, 1.5, rows).round(),
            "dose": spoilt(rng.normal(50, 9, rows).round(1).astype(str), "refused", 0.02),
            "city": spoilt(rng.choice(["NY", "LA", "unknown"], rows), "ny", 0.1),
            "make": spoilt(rng.choice(["a", "b"], rows), np.char.add("r", shop.astype(str)), 0.005),
            "shop": np.char.add("s", shop.astype(str)),
            "cabin": [
                f"{'ABCDE'[d]}/{n}" for d, n in zip(deck, rng.integers(1, 900, rows), strict=True)
            ],
            "wave": wave,
            "bytes": rng.normal(0, 1e7, rows),
            "budget": rng.uniform(0, 1e7, rows),
            "zip_code": zip_code,
            "born": [
                datetime(1975, 1, 2) + timedelta(int(d)) for d in rng.integers(0, 9_000, rows)
            ],
            "y": y,
        }
    )


@pytest.fixture(scope="session")
def train():
    return messy_table(4_000, 1)


@pytest.fixture(scope="session")
def fresh():
    return messy_table(300, 2)


@pytest.fixture(scope="session")
def audit(train):
    return audit_of(train, target="y", depth="quick")
