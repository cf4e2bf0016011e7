"""Time and memory of audits of long text, and of JSON Lines with a new key in every row.

    python -m benchmarks.sizes long.csv 100000 --bytes 10000

The name's ending chooses the format: csv, parquet, jsonl or, for the keys, `keys.jsonl`.
"""

import argparse
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow.parquet as pq

from benchmarks.timing import FEATUREAUDIT, measure

BLOCK_BYTES = 500_000_000


def long_rows(rows: int, size: int) -> Iterator[pl.DataFrame]:
    rng = np.random.default_rng(0)
    words = ["".join(rng.choice(list("abcdefghijklmnop"), 6)) for _ in range(2_000)]
    prose = " ".join(rng.choice(words, 300_000))
    step = BLOCK_BYTES // size
    for start in range(0, rows, step):
        x = rng.normal(size=min(step, rows - start))
        offsets = enumerate(rng.integers(len(prose) - size, size=len(x)), start)
        body = [f"{row} {prose[at : at + size]}" for row, at in offsets]
        yield pl.DataFrame({"x": x, "body": body, "y": x + rng.normal(size=len(x)) > 0})


def write(path: Path, rows: int, size: int) -> None:
    with path.open("wb") as file:
        if path.name == "keys.jsonl":
            file.writelines(
                f"{json.dumps({'y': n % 2, f'k{n}': 1})}\n".encode() for n in range(rows)
            )
        elif path.suffix == ".parquet":
            schema = next(long_rows(1, size)).to_arrow().schema
            with pq.ParquetWriter(file, schema) as writer:
                for block in long_rows(rows, size):
                    writer.write(block.to_arrow())
        else:
            for at, block in enumerate(long_rows(rows, size)):
                if path.suffix == ".csv":
                    block.write_csv(file, include_header=not at)
                else:
                    block.write_ndjson(file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name")
    parser.add_argument("rows", type=int)
    parser.add_argument("--bytes", type=int, default=10_000)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, given.name)
        write(path, given.rows, given.bytes)
        audit = [FEATUREAUDIT, "report", str(path), "--target", "y", "-o", "audit.html"]
        if given.name == "keys.jsonl":  # Its refusal is what is timed.
            audit = ["sh", "-c", '"$@"; test $? = 2', "sh", *audit]
        print(measure(audit))


if __name__ == "__main__":
    main()
