"""How well the flagged rows match faults that are planted in real tables, or known in a dirty one.

    python -m benchmarks.rules planted CORPUS [--trials 20] [--seed 0] [--only TABLE ...]
    python -m benchmarks.rules dirty TABLE ERRORS [--seed 0]

CORPUS is a folder of tables with a manifest.json. ERRORS lists the wrong cells of TABLE, under the
header row,column. Tables with `other_faults` are left out, unless named.
Only the quality checks run, with no rules and no key given.
"""

import argparse
import json
import time
from collections import Counter
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.planted_rows import PLANTS, mistyped
from featureaudit.advice.flagged import FlaggedRows
from featureaudit.checks.catalogue import all_checks
from featureaudit.checks.runner import run_checks
from featureaudit.config.settings import ReadOptions, Settings
from featureaudit.execution.workers import Threads
from featureaudit.reading import open_table
from featureaudit.scanning.passes import scan_table
from featureaudit.triage.triage import triage

RATES = (0.001, 0.003, 0.01, 0.02)
FEWEST_ROWS, MOST_ROWS, MOST_COLUMNS = 1_000, 8_000, 40
DAMAGES = ("typos", "swaps", "blanks")


def flagged(frame: pl.DataFrame) -> pl.DataFrame:
    settings, checks = Settings(), [c for c in all_checks() if c.name.startswith("quality/")]
    rows = FlaggedRows(frame, settings)
    with open_table(frame, ReadOptions()) as table:
        scan = scan_table(table, settings, Threads())
        checked = run_checks(scan, settings, checks=checks)
        assert not [run for run in checked.runs if run.status == "failed"]
        rows(scan, checked.facts, triage(scan, checked.facts, settings, date.today()).findings)
    return rows.frame().drop_nulls("column")


def scores(found: int, right: int, wanted: int) -> str:
    figures = (right / max(found, 1), right / max(wanted, 1), 2 * right / max(found + wanted, 1))
    return " | ".join(f"{figure:.3f}" for figure in figures)


def corpus_tables(folder: Path, only: list[str]) -> list[pl.DataFrame]:
    frames = []
    for case in json.loads((folder / "manifest.json").read_text("utf-8")):
        if case["name"] not in only if only else case.get("other_faults"):
            continue
        with open_table(folder / case["file"], ReadOptions()) as table:
            if table.rows >= FEWEST_ROWS and len(table.fields) <= MOST_COLUMNS:
                frames.append(table.partitions[0].load().head(MOST_ROWS))
    return frames


def planted(folder: Path, only: list[str], trials: int, seed: int) -> None:
    """A cell that is flagged without the plant too counts neither for nor against."""
    rng, tables = np.random.default_rng(seed), corpus_tables(folder, only)
    before = [flagged(frame) for frame in tables]
    totals: dict[str, Counter[str]] = {}
    for kind, plant in PLANTS.items():
        for trial in range(trials):
            rate, made = RATES[trial % len(RATES)], None
            while not made:
                frame = tables[at := rng.integers(len(tables))]
                rows = rng.choice(frame.height, round(rate * frame.height), replace=False)
                made = plant(frame, np.sort(rows), rng)
            new = flagged(made[0]).join(
                before[at], on=["row", "column", "value"], how="anti", nulls_equal=True
            )
            found, wanted = set(new["row"] - 1), set(made[1].tolist())
            for name in (kind, f"{rate:.1%} of the rows", "all"):
                tally = totals.setdefault(name, Counter())
                tally.update(found=len(found), right=len(found & wanted), wanted=len(wanted))
    print(
        f"{len(tables)} tables\n| fault | rows | precision | recall | F1 |\n|---|---|---|---|---|"
    )
    for name in sorted(totals, key=lambda name: (name not in PLANTS, name == "all")):
        print(f"| {name} | {totals[name]['wanted']:,} | {scores(**totals[name])} |")


def dirty(path: Path, errors: Path, seed: int) -> None:
    """The table as it is, and with further damage to the columns that have some."""
    frame, known = pl.read_csv(path, infer_schema=False), set(pl.read_csv(errors).rows())
    rng = np.random.default_rng(seed)
    cases = [((), 0.0), *(((damage,), 0.1) for damage in DAMAGES), (DAMAGES, 0.1), (DAMAGES, 0.2)]
    print("| added | wrong cells | precision | recall | F1 | CPU seconds |\n" + "|---" * 6 + "|")
    for damages, rate in cases:
        columns, wanted = frame.to_dict(as_series=False), set(known)
        for name in sorted({name for _, name in known}):
            for row in np.flatnonzero(rng.random(frame.height) < rate).tolist():
                cell, other = frame[name][row], frame[name][int(rng.integers(frame.height))]
                spoilt = {"typos": mistyped(cell, rng), "swaps": other, "blanks": None}
                columns[name][row] = spoilt[rng.choice(damages)]
                if columns[name][row] != cell:
                    wanted.add((row + 1, name))
        start = time.process_time()
        found = set(flagged(pl.DataFrame(columns)).select("row", "column").rows())
        added = f"{', '.join(damages)} in {rate:.0%} of the cells" if damages else "nothing"
        figures = scores(len(found), len(found & wanted), len(wanted))
        print(f"| {added} | {len(wanted):,} | {figures} | {time.process_time() - start:.1f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=["planted", "dirty"])
    parser.add_argument("paths", type=Path, nargs="+")
    parser.add_argument("--only", nargs="+", default=[])
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    if given.mode == "planted":
        planted(given.paths[0], given.only, given.trials, given.seed)
    else:
        dirty(*given.paths, given.seed)
