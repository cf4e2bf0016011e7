"""Which rows are equal, in bounded memory.

Past `MOST_HASHES` rows, only hashes in the lowest part of the range are kept. Equal rows are kept
or left out together, so their share can still be estimated without bias.
"""

from collections.abc import Iterable, Sequence

import polars as pl

from featureaudit.reading.table import key

MOST_HASHES = 250_000


def hash_share(rows: int) -> float:
    return min(MOST_HASHES / rows, 1.0)


def hash_rows(
    frame: pl.DataFrame, positions: Sequence[int], target: int | None, share: float
) -> pl.DataFrame:
    """How many `rows` have each pair of hashes, of the `features` and of the `target`."""
    blank = pl.repeat(0, frame.height, dtype=pl.UInt64, eager=True)
    features = frame[[key(p) for p in positions]].hash_rows() if positions else blank
    answers = blank if target is None else frame[key(target)].hash()
    hashes = pl.DataFrame({"features": features, "target": answers})
    if share < 1:
        hashes = hashes.filter(pl.col("features") < int(share * 2**64))
    return hashes.group_by("features", "target").agg(rows=pl.len().cast(pl.Int64))


def merge_hashes(parts: Iterable[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(parts).group_by("features", "target").sum()
