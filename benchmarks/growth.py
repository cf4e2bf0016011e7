"""How time and memory grow: other sources, shapes and commands, at a usual size and ten times it.

    python -m benchmarks.growth [--only NAME ...]

Each is one run of the whole process.
"""

import argparse
import shutil
import sqlite3
import subprocess
import sys
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.speed import row
from benchmarks.tables import synthetic, synthetic_csv
from benchmarks.timing import FEATUREAUDIT, WORK, measure

ROLES = ["--target", "target", "--time", "timestamp"]
COLUMNS = 50


def saved(name: str, write: Callable[[Path], object]) -> str:
    path = WORK / name
    if not path.exists():
        WORK.mkdir(exist_ok=True)
        write(path)
    return str(path)


def report(data: str | Path, *options: str) -> list[str]:
    return [FEATUREAUDIT, "report", str(data), "-o", "audit.html", *options]


def plain(rows: int) -> Path:
    return synthetic_csv(WORK, rows, COLUMNS)


def changed(name: str, rows: int, change: Callable[[pl.DataFrame], pl.DataFrame]) -> str:
    return saved(
        f"{name}-{rows}.csv", lambda path: change(synthetic(rows, COLUMNS)).write_csv(path)
    )


def parquet(rows: int) -> list[str]:
    data = saved(f"{rows}.parquet", lambda path: synthetic(rows, COLUMNS).write_parquet(path))
    return report(data, *ROLES)


def excel(rows: int) -> list[str]:
    return report(saved(f"{rows}.xlsx", lambda p: synthetic(rows, COLUMNS).write_excel(p)), *ROLES)


def sqlite(rows: int) -> list[str]:
    def write(path: Path) -> None:
        frame = synthetic(rows, COLUMNS).with_columns(pl.col("timestamp").cast(pl.String))
        with closing(sqlite3.connect(path)) as database, database:
            database.execute(f"CREATE TABLE t ({', '.join(frame.columns)})")
            places = ", ".join("?" * frame.width)
            database.executemany(f"INSERT INTO t VALUES ({places})", frame.iter_rows())

    return report(f"sqlite:///{saved(f'{rows}.db', write)}", "--table", "t", *ROLES)


def in_memory(library: str) -> Callable[[int], list[str]]:
    script = (
        f"import sys, featureaudit, {library}; frame = {library}.read_parquet(sys.argv[1]); "
        "featureaudit.audit(frame, target='target', time='timestamp', outputs='audit.html')"
    )
    return lambda rows: [sys.executable, "-c", script, parquet(rows)[2]]


def text_heavy(rows: int) -> list[str]:
    def with_text(frame: pl.DataFrame) -> pl.DataFrame:
        rng = np.random.default_rng(0)

        def words(count: int, vocabulary: int) -> pl.Expr:
            drawn = (pl.Series(rng.integers(0, vocabulary, rows)) for _ in range(count))
            return pl.concat_str([pl.format("w{}", pl.lit(word)) for word in drawn], separator=" ")

        texts = {f"note_{k}": words(20, 9_000) for k in range(4)}
        keys = {f"key_{k}": words(1, 10**12) for k in range(6)}
        return frame.select(*frame.columns[:8], "target", **texts, **keys)

    return report(changed("text", rows, with_text), *ROLES)


def many_classes(rows: int) -> list[str]:
    classes = pl.format("c{}", (pl.col("float_0") + pl.col("float_2")).rank() * 100 // (rows + 1))
    target = pl.when(pl.col("id") % 3 == 0).then(classes.shuffle(0)).otherwise(classes)
    return report(changed("classes", rows, lambda f: f.with_columns(target=target)), *ROLES)


def stored_audit(rows: int) -> str:
    def write(path: Path) -> None:
        command = [FEATUREAUDIT, "report", plain(rows), *ROLES, "-o", path]
        subprocess.run(command, check=True, capture_output=True)

    return saved(f"audit-{rows}.json", write)


def nightly(runs: int) -> list[str]:
    """A history of so many runs, made by copying the first."""
    folder = WORK / f"nightly-{runs}"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for words in (["init", plain(100_000), *ROLES], ["run"]):
        subprocess.run([FEATUREAUDIT, *words], cwd=folder, capture_output=True)
    first = next(folder.glob("**/00001_*"))
    for number in range(2, runs + 1):
        copy = first.with_name(f"{number:05}{first.name[5:]}")
        shutil.copytree(first, copy, copy_function=lambda old, new: Path(new).hardlink_to(old))
    return [FEATUREAUDIT, "run", str(folder / "featureaudit.toml")]


# A name, the usual size, and the command for a size.
CASES: dict[str, tuple[int, Callable[[int], list[str]]]] = {
    "Parquet": (100_000, parquet),
    "Excel": (10_000, excel),
    "SQLite": (100_000, sqlite),
    "polars frame": (100_000, in_memory("polars")),
    "pandas frame": (100_000, in_memory("pandas")),
    "text and unique keys": (100_000, text_heavy),
    "100 classes": (100_000, many_classes),
    "numeric target": (100_000, lambda n: report(plain(n), "--target", "float_2", *ROLES[2:])),
    "no target": (100_000, lambda n: report(plain(n), *ROLES[2:])),
    "200 rows, by columns": (2_000, lambda n: report(synthetic_csv(WORK, 200, n), *ROLES)),
    "--reference": (100_000, lambda n: report(plain(n), *ROLES, "--reference", parquet(n)[2])),
    "deep": (100_000, lambda n: report(plain(n), *ROLES, "--depth", "deep")),
    "apply": (
        100_000,
        lambda n: [FEATUREAUDIT, "apply", stored_audit(n), str(plain(n)), "-o", "clean.parquet"],
    ),
    "render": (100_000, lambda n: [FEATUREAUDIT, "render", stored_audit(n), "-o", "audit.html"]),
    "run, by nights of history": (365, nightly),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", default=list(CASES), choices=CASES)
    names = parser.parse_args().only
    row("Case", "Usual size", "At that size", "At ten times it")
    row(*["---"] * 4)
    for name in names:
        size, command = CASES[name]
        row(name, f"{size:,}", measure(command(size)), measure(command(10 * size)))


if __name__ == "__main__":
    main()
