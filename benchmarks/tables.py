"""The tables that speed is measured on."""

from pathlib import Path

import numpy as np
import polars as pl

CHUNK_CELLS = 10_000_000
LEVELS = (5_000, 3, 8, 20, 50)
YEARS = 2


def synthetic(rows: int, columns: int, start: int = 0, total: int | None = None) -> pl.DataFrame:
    """An id, a timestamp, a binary target, 60% floats, 15% integers and the rest categories."""
    rng = np.random.default_rng([7, start])
    floats, integers = round(0.6 * columns), round(0.15 * columns)
    ids = np.arange(start, start + rows)
    seconds = (ids * (YEARS * 365 * 86_400 / (total or rows))).astype("timedelta64[s]")
    data = {
        "id": pl.Series(ids),
        "timestamp": pl.Series(np.datetime64("2024-01-01", "ms") + seconds),
    }
    signal = rng.logistic(size=rows) - 1
    for place in range(floats):
        normal = rng.normal(size=rows)
        signal += normal * 0.9 / (1 + place) * (place < 6)
        values = np.exp(normal + 3) if place % 4 == 3 else 10 * normal + place
        data[f"float_{place}"] = pl.Series(values.round(4))
    for place in range(integers):
        data[f"int_{place}"] = pl.Series(rng.poisson(3 * 4 ** (place % 4), rows))
    for place in range(columns - floats - integers - 3):
        codes = rng.integers(0, LEVELS[0] if place == 0 else LEVELS[1 + place % 4], rows)
        signal += 0.5 * (codes == 1) * (place < 3)
        data[f"category_{place}"] = "level_" + pl.Series(codes).cast(pl.String)
    for name in list(data)[3::5]:
        data[name] = data[name].scatter(np.flatnonzero(rng.random(rows) < 0.08), None)
    return pl.DataFrame({**data, "target": (signal > 0).astype(int)})


def synthetic_csv(folder: Path, rows: int, columns: int) -> Path:
    """The table as a file, written a chunk at a time and kept for the next run."""
    path = folder / f"table-{rows}x{columns}.csv"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        step, partial = CHUNK_CELLS // columns, path.with_suffix(".partial")
        with partial.open("wb") as file:
            for start in range(0, rows, step):
                chunk = synthetic(min(step, rows - start), columns, start, rows)
                chunk.write_csv(file, include_header=not start, datetime_format="%Y-%m-%d %H:%M:%S")
        partial.rename(path)
    return path
