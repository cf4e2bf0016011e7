"""Recall and false alarms of the leakage checks, with leaks planted in clean real tables.

    python -m benchmarks.leakage [--corpus FOLDER] [--trials 40] [--seed 0]

Without a corpus (tables, and a manifest.json that lists their targets and known leaks), it uses
the tables that come with scikit-learn. Columns get meaningless names.
"""

import argparse
import json
from collections import Counter
from contextlib import ExitStack
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.planted_leaks import PLANTS, TARGET, Case, suits
from featureaudit.analyses.references import open_reference
from featureaudit.checks.catalogue import all_checks
from featureaudit.checks.runner import run_checks
from featureaudit.config.settings import ReadOptions, Settings
from featureaudit.execution.workers import Threads
from featureaudit.reading import open_table
from featureaudit.scanning.passes import scan_table
from featureaudit.triage.triage import Triaged, triage

SIZES = (200, 1_000, 5_000)
NOISES = (0.0, 0.0, 0.01, 0.03)
MOST_FEATURES = 60

Clean = tuple[pl.DataFrame, bool]  # A table, and whether its target is of classes.


def anonymous(features: pl.DataFrame, target: pl.Series, classifies: bool) -> Clean:
    features = features[:, :MOST_FEATURES]
    features.columns = [f"f{place}" for place in range(features.width)]
    y = (target.rank("dense") - 1).cast(pl.Int64) if classifies else target.cast(pl.Float64)
    return features.with_columns(y.alias(TARGET)).drop_nulls(TARGET), classifies


def bundled_tables() -> list[Clean]:
    from sklearn import datasets

    loaded = [getattr(datasets, f"load_{name}")() for name in ("breast_cancer", "wine", "diabetes")]
    return [
        anonymous(pl.DataFrame(t.data), pl.Series(t.target), len(set(t.target)) < 10)
        for t in loaded
    ]


def corpus_tables(folder: Path) -> list[Clean]:
    tables = []
    for case in json.loads((folder / "manifest.json").read_text("utf-8")):
        if case["leaks"] or case["soft_leaks"] or case.get("time"):
            continue
        with open_table(folder / case["file"], ReadOptions()) as table:
            frame = pl.concat(partition.load() for partition in table.partitions)
            target = frame.drop_in_place(frame.columns[table.position(case["target"], "target")])
        if frame.height >= SIZES[0]:
            tables.append(anonymous(frame, target, case["task"] != "regression"))
    return tables


def examined(case: Case) -> Triaged:
    settings = Settings(target=TARGET, time=case.time)
    checks = [check for check in all_checks() if check.name.startswith("leakage/")]
    with ExitStack() as stack:
        table = stack.enter_context(open_table(case.frame, ReadOptions()))
        scan = scan_table(table, settings, Threads())
        sources = [] if case.reference is None else [case.reference]
        others = [open_reference("reference", s, scan, settings, stack) for s in sources]
        checked = run_checks(scan, settings, others, checks=checks)
    if crashed := [run.check for run in checked.runs if run.status == "failed"]:
        raise RuntimeError(f"{crashed} failed")
    return triage(scan, checked.facts, settings, date.today())


def draw(tables: list[Clean], rng: np.random.Generator) -> Case:
    frame, classifies = tables[rng.integers(len(tables))]
    rows = rng.permutation(frame.height)[: rng.choice(SIZES)]
    return Case(frame[rows], classifies, float(rng.choice(NOISES)), rng)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path)
    parser.add_argument("--trials", type=int, default=40)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", default=[*PLANTS, "permuted"])
    args = parser.parse_args()
    tables = corpus_tables(args.corpus) if args.corpus else bundled_tables()
    print("| Mechanism | Leaks found | Tables with a false alarm |\n|---|---|---|")
    total: Counter[str] = Counter()
    for place, (name, (plant, _)) in enumerate(PLANTS.items()):
        if name not in args.only:
            continue
        tally: Counter[str] = Counter()
        for trial in range(args.trials):
            rng = np.random.default_rng([args.seed, place, trial])
            case = draw([table for table in tables if suits(name, table[1])], rng)
            plant(case)
            done = examined(case)
            found = done.leaks
            tally.update(
                found=len(found & set(case.leaks))
                + any(f.check == case.check for f in done.findings),
                planted=len(case.leaks) + bool(case.check),
                alarms=bool(found - {*case.leaks, *case.either}),
                tables=1,
            )
        print_row(name, tally)
        total += tally
    print_row("**all**", total)
    if "permuted" in args.only:
        alarms, trials = 0, 10 * args.trials
        for trial in range(trials):
            case = draw(tables, np.random.default_rng([args.seed, len(PLANTS), trial]))
            case.retarget(case.rng.permutation(case.y))
            alarms += bool(examined(case).leaks)
        print(f"| permuted target, no leak | | {alarms} of {trials} |")


def print_row(name: str, tally: Counter[str]) -> None:
    recall = tally["found"] / max(tally["planted"], 1)
    print(f"| {name} | {recall:.0%} | {tally['alarms']} of {tally['tables']} |", flush=True)


if __name__ == "__main__":
    main()
