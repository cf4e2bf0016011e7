"""Writes loans.csv: two years of invented loan applications, with faults planted in them.

| column               | planted fault                                           |
|----------------------|---------------------------------------------------------|
| collections_fee      | leak: charged only after a default                      |
| account_status       | leak: a finer label of the outcome                      |
| application_id       | identifier                                              |
| broker               | hundreds of levels that carry no signal                 |
| annual_income        | twelve times monthly_income                             |
| credit_score         | -999 stands for "no score"                              |
| savings              | recorded in cents from 2025-04-01                       |
| region               | some rows are typed in lower case                       |
| currency             | constant                                                |
"""

from pathlib import Path

import numpy as np
import polars as pl

ROWS = 5_000


def loans(rows: int = ROWS, seed: int = 7) -> pl.DataFrame:
    rng = np.random.default_rng(seed)
    applied_on = np.datetime64("2024-01-01") + np.sort(rng.integers(0, 731, rows))
    monthly_income = np.round(rng.lognormal(8.1, 0.4, rows), -1)
    credit_score = np.round(np.clip(rng.normal(680, 55, rows), 420, 850))
    debt_to_income = np.round(rng.beta(2.5, 6, rows), 3)
    late_payments = rng.poisson(0.5, rows)
    amount = np.round(monthly_income * rng.lognormal(1.1, 0.5, rows), -2)
    savings = np.round(rng.lognormal(8.3, 0.7, rows))
    employment = rng.choice(
        ["salaried", "self-employed", "retired", "temporary"], rows, p=[0.62, 0.18, 0.1, 0.1]
    )
    risk = (
        -2.3
        - (credit_score - 680) / 60
        + 4.5 * (debt_to_income - 0.3)
        + 0.55 * late_payments
        + 0.9 * (employment == "temporary")
        + 0.5 * np.log(amount / monthly_income / 3)
    )
    defaulted = rng.random(rows) < 1 / (1 + np.exp(-risk))
    region = rng.choice(["North", "South", "East", "West"], rows)
    return pl.DataFrame(
        {
            "application_id": [f"A{number}" for number in rng.permutation(rows) + 100_000],
            "applied_on": applied_on,
            "age": np.clip(rng.normal(42, 12, rows), 18, 80).astype(int),
            "region": np.where(rng.random(rows) < 0.03, np.char.lower(region), region),
            "employment": employment,
            "monthly_income": monthly_income.astype(int),
            "annual_income": (12 * monthly_income).astype(int),
            "savings": np.where(applied_on >= np.datetime64("2025-04-01"), 100, 1)
            * savings.astype(int),
            "credit_score": np.where(rng.random(rows) < 0.04, -999, credit_score).astype(int),
            "debt_to_income": debt_to_income,
            "late_payments": late_payments,
            "amount": amount.astype(int),
            "term_months": rng.choice([12, 24, 36, 60], rows),
            "purpose": rng.choice(["car", "home", "education", "debt", "other"], rows),
            "broker": [f"B{number:03}" for number in rng.integers(0, 400, rows)],
            "currency": ["EUR"] * rows,
            "account_status": np.where(
                defaulted,
                rng.choice(["in collections", "written off"], rows),
                rng.choice(["repaid", "repaid early", "refinanced"], rows),
            ),
            "collections_fee": pl.Series(
                np.where(
                    defaulted & (rng.random(rows) < 0.8),
                    rng.uniform(40, 400, rows).round(2),
                    np.nan,
                ),
                nan_to_null=True,
            ),
            "defaulted": np.where(defaulted, "yes", "no"),
        }
    )


if __name__ == "__main__":
    loans().write_csv(Path(__file__).with_name("loans.csv"))
