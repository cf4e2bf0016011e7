"""How often the drift checks date a planted change, and how often they alarm without one.

python benchmarks/drift.py [--tables 200] [--seed 10000]
"""

import argparse
import os
from collections.abc import Callable
from concurrent.futures import Executor, ProcessPoolExecutor
from datetime import date
from functools import partial
from multiprocessing import get_context

import numpy as np
from drift_tables import FAINT_PLANTS, PLANTS, Draft, draft

from featureaudit.checks.catalogue import all_checks
from featureaudit.checks.runner import run_checks
from featureaudit.config.settings import ReadOptions, Settings
from featureaudit.execution.workers import Threads
from featureaudit.phrasing import percent
from featureaudit.reading import open_table
from featureaudit.result import Finding
from featureaudit.scanning.passes import scan_table
from featureaudit.triage.triage import triage

BACKGROUNDS = ("independent", "autocorrelated", "panel", "seasonal", "trending")
# Rows and background, for the planted changes.
SETTINGS = (
    (500, "independent"),
    (5_000, "independent"),
    (5_000, "autocorrelated"),
    (5_000, "seasonal"),
)
# Rows, and the share of `--tables` to run, for the tables without a change.
SIZES = ((500, 1.0), (5_000, 1.0), (100_000, 0.25), (1_000_000, 0.1))


def drift_findings(table: Draft, **roles: str) -> tuple[list[Finding], float]:
    """The findings, and the length of a period in days."""
    settings = Settings(target="outcome", time="date", depth="quick", **roles)
    with open_table(table.frame(), ReadOptions()) as opened:
        scan = scan_table(opened, settings, Threads())
        checks = [check for check in all_checks() if check.name.startswith("drift/")]
        checked = run_checks(scan, settings, checks=checks)
    if crashed := [run for run in checked.runs if run.status == "failed"]:
        raise RuntimeError(crashed)
    findings = triage(scan, checked.facts, settings, date.today()).findings
    return findings, scan.periods.unit.seconds / 86_400


def is_dated(plant: str, rows: int, background: str, seed: int) -> tuple[bool, bool]:
    """By any finding, and by a medium or high one."""
    column, check, change = (PLANTS | FAINT_PLANTS)[plant]
    table = draft(rows, seed, background)
    change(table)
    findings, period = drift_findings(table)
    named = [f for f in findings if column in f.columns and f.check == f"drift/{check}"]

    def covers(some: list[Finding]) -> bool:
        found = np.array([finding.at for finding in some], "M8[D]")
        return all((abs((found - day).astype(int)) <= period).any() for day in table.dates)

    return covers(named), covers([finding for finding in named if finding.severity != "low"])


def is_quiet(rows: int, background: str, seed: int) -> bool:
    findings, _ = drift_findings(draft(rows, seed, background))
    return all(finding.severity == "low" for finding in findings)


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))


def print_planted(pool: Executor, title: str, plants: list[str], seeds: range) -> None:
    names = (f"{rows:,} rows, {name}" for rows, name in SETTINGS)
    print_header(title, "All tables", *names, "As medium or high")
    for plant in plants:
        hits = np.array([list(pool.map(partial(is_dated, plant, *s), seeds)) for s in SETTINGS])
        dated, alarmed = hits[..., 0], hits[..., 1]
        shares = (dated.mean(), *dated.mean(axis=1), alarmed.mean())
        print_row(plant, *map(percent, shares))


def print_quiet(pool: Executor, seeds: range) -> None:
    print_header("No change", *(f"{rows:,} rows" for rows, _ in SIZES))
    for background in BACKGROUNDS:
        runs = (
            list(
                pool.map(
                    partial(is_quiet, rows, background), seeds[: max(round(share * len(seeds)), 1)]
                )
            )
            for rows, share in SIZES
        )
        print_row(background, *(f"{sum(quiet)}/{len(quiet)}" for quiet in runs))


def print_tables(pool: Executor, seeds: range) -> None:
    print_planted(pool, "Planted change", list(PLANTS), seeds)
    print_planted(pool, "Fainter change", list(FAINT_PLANTS), seeds)
    print_quiet(pool, seeds)


def run_with(work: Callable[[Executor, range], None], usage: str, tables: int, seed: int) -> None:
    parser = argparse.ArgumentParser(description=usage)
    parser.add_argument("--tables", type=int, default=tables, help="for each cell")
    parser.add_argument("--seed", type=int, default=seed, help="of the first table")
    args = parser.parse_args()
    os.environ.update(OPENBLAS_NUM_THREADS="1", POLARS_MAX_THREADS="1")  # For each worker.
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        work(pool, range(args.seed, args.seed + args.tables))


if __name__ == "__main__":
    run_with(print_tables, __doc__, tables=200, seed=10_000)
