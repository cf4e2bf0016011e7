"""Whether a column looks like personal data."""

import polars as pl


def personal_data(name: str, cells: pl.Series) -> str | None:
    """What the sample's values look like, such as "e-mail addresses"; or None."""
    if cells.dtype != pl.String:
        return None
    some = cells.drop_nulls().head(500)
    matches = some.str.contains(r"^[^@\s]+@[^@\s]+\.\w+$").sum()
    return "e-mail addresses" if matches > len(some) / 2 else None
