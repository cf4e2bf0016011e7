"""Tables whose leaks no single extract can prove."""

import numpy as np
import polars as pl


def calls(rows=1_500, seed=0):
    """`duration` is strong but no rule; `age` and `wealth` are honest; the rest is noise."""
    random = np.random.default_rng(seed)
    talk, age, wealth, *noise = random.normal(size=(6, rows))
    bought = random.random(rows) < 1 / (1 + np.exp(1 - 1.8 * talk - 0.8 * age - 0.7 * wealth))
    columns = {"age": 45 + 8 * age, "wealth": 50 + 9 * wealth, "duration": 300 + 60 * talk}
    columns |= {f"noise_{place}": values for place, values in enumerate(noise)}
    frame = pl.DataFrame({name: values.round(2) for name, values in columns.items()})
    return frame.with_columns(bought=np.where(bought, "yes", "no"))


def extracts(rows=3_000, seed=0, share=0.63):
    """March and June. `calls` rose for a `share` of those who left; all else moved on alike."""
    random = np.random.default_rng(seed)
    fee, keen = random.normal(50, 10, rows).round(2), random.random(rows)
    leaves = random.random(rows) < 0.04 + 0.25 * keen * (fee > 50)
    march = pl.DataFrame(
        {
            "customer": random.permutation(rows) + 70_001,
            "tenure": random.integers(1, 9, rows),
            "balance": random.normal(900, 200, rows).round(2),
            "visits": random.poisson(5, rows),
            "calls": random.poisson(4, rows),
            "fee": fee,
            "plan": random.choice(["basic", "plus", "family"], rows),
            "churned": ["no"] * rows,
        }
    )
    june = march.with_columns(
        tenure=pl.col("tenure") + 3,
        balance=pl.col("balance") + random.normal(0, 60, rows).round(2),
        # Keen customers visit more and leave more, which is no rewriting by the outcome.
        visits=pl.col("visits") + (random.random(rows) < keen).astype(int),
        calls=pl.col("calls") + (leaves & (random.random(rows) < share)).astype(int),
        churned=np.where(leaves, "yes", "no"),
    )
    return march, june.sample(fraction=1, shuffle=True, seed=seed)
