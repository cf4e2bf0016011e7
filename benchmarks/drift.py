"""How often the drift checks date a planted change, and how often they alarm without one.

python benchmarks/drift.py [--tables 40] [--seed 0]
"""

import argparse
from datetime import date

import numpy as np
from drift_tables import PLANTS, Draft, draft

from featureaudit.checks.catalogue import all_checks
from featureaudit.checks.runner import run_check
from featureaudit.reading import open_table
from featureaudit.result import Finding
from featureaudit.scanning.scan import scan
from featureaudit.settings import ReadOptions, Settings
from featureaudit.workers import Threads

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


def drift_findings(table: Draft) -> tuple[list[Finding], float]:
    """The findings, and the length of a period in days."""
    with open_table(table.frame(), ReadOptions()) as opened:
        evidence = scan(opened, Settings(target="outcome", time="date", depth="quick"), Threads())
        for check in all_checks():
            if check.name.startswith("drift/"):
                findings, run = run_check(check, evidence, date.today())
                if run.status == "failed":
                    raise RuntimeError(f"{check.name}: {run.value}")
                evidence = evidence.after(findings)
    return list(evidence.findings), evidence.periods.unit.seconds / 86_400


def is_dated(plant: str, rows: int, background: str, seed: int) -> bool:
    column, check, change = PLANTS[plant]
    table = draft(rows, seed, background)
    change(table)
    findings, period = drift_findings(table)
    named = [f for f in findings if column in f.columns and f.check == f"drift/{check}"]
    found = np.array([finding.at for finding in named], "M8[D]")
    return all((abs((found - day).astype(int)) <= period).any() for day in table.dates)


def is_quiet(rows: int, background: str, seed: int) -> bool:
    findings, _ = drift_findings(draft(rows, seed, background))
    return all(finding.severity == "low" for finding in findings)


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=40, help="for each cell")
    parser.add_argument("--seed", type=int, default=0, help="of the first table")
    args = parser.parse_args()
    seeds = range(args.seed, args.seed + args.tables)

    print_row("Planted change", *(f"{rows:,} rows, {name}" for rows, name in SETTINGS))
    print_row(*["---"] * (len(SETTINGS) + 1))
    for plant in PLANTS:
        hits = (sum(is_dated(plant, *setting, seed) for seed in seeds) for setting in SETTINGS)
        print_row(plant, *(f"{count}/{len(seeds)}" for count in hits))

    print()
    print_row("No change", *(f"{rows:,} rows" for rows, _ in SIZES))
    print_row(*["---"] * (len(SIZES) + 1))
    for background in BACKGROUNDS:
        runs = (
            [is_quiet(rows, background, s) for s in seeds[: max(round(share * len(seeds)), 1)]]
            for rows, share in SIZES
        )
        print_row(background, *(f"{sum(quiet)}/{len(quiet)}" for quiet in runs))


if __name__ == "__main__":
    main()
