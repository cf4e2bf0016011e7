"""How often a fault in one segment is found, dated and named, and how often steady ones alarm.

python benchmarks/drift_segments.py [--tables 50] [--seed 20000]
"""

from concurrent.futures import Executor
from functools import partial
from itertools import product

import numpy as np
from drift import drift_findings, print_header, print_row, run_with
from drift_tables import SEGMENT_PLANTS, segmented

from featureaudit.phrasing import percent

SETTINGS = list(product(("panel", "events"), (5, 15, 50)))
NAMES = [f"{layout}, {segments}" for layout, segments in SETTINGS]
STEADY = 5  # Times as many tables, since a rate of 98% takes more to measure.


def options(seed: int) -> dict[str, str]:
    """Every other audit must choose the column by itself."""
    return {"segment": "site"} if seed % 2 else {}


def is_located(plant: str, layout: str, segments: int, seed: int) -> bool:
    """By a medium or high finding of the right check, within a period."""
    column, check, change = SEGMENT_PLANTS[plant]
    table = segmented(segments, layout, seed)
    table.site = f"S{table.random.integers(segments)}"
    change(table)
    findings, period = drift_findings(table, **options(seed))
    # A large site that stops is a category that vanishes.
    accounts = {(f"drift/{check}", column), ("drift/categories", "site")}
    return any(
        (finding.check, finding.columns[0]) in accounts
        and finding.segment.value == table.site
        and abs((np.datetime64(finding.at) - table.dates[0]).astype(int)) <= period
        for finding in findings
        if finding.segment and finding.severity != "low"
    )


def alarms(layout: str, segments: int, seed: int) -> tuple[bool, bool]:
    """Whether there is any medium or high finding, and whether one names a segment."""
    findings, _ = drift_findings(segmented(segments, layout, seed), **options(seed))
    raised = [finding for finding in findings if finding.severity != "low"]
    return bool(raised), any(finding.segment for finding in raised)


def print_tables(pool: Executor, seeds: range) -> None:
    print_header("Fault in one segment", "All tables", *NAMES)
    every = []
    for plant in SEGMENT_PLANTS:
        hits = np.array([list(pool.map(partial(is_located, plant, *s), seeds)) for s in SETTINGS])
        print_row(plant, *map(percent, (hits.mean(), *hits.mean(axis=1))))
        every.append(hits)
    print_row("all faults", *map(percent, (np.mean(every), *np.mean(every, axis=(0, 2)))))
    seeds = range(seeds.start, seeds.start + STEADY * len(seeds))
    quiet = ~np.array([list(pool.map(partial(alarms, *s), seeds)) for s in SETTINGS])
    print_header("Steady tables", "All tables", *NAMES)
    for place, title in enumerate(("no alarm", "no alarm that names a segment")):
        own = quiet[..., place]
        print_row(title, *(f"{part.sum()}/{part.size}" for part in (own, *own)))


if __name__ == "__main__":
    run_with(print_tables, __doc__, tables=50, seed=20_000)
