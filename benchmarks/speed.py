"""featureaudit beside its peers: whole processes, CSV in and HTML out.

    python -m benchmarks.speed [--largest ROWS]

Ours is the median of three runs, and a peer's is one. The first run installs the peers and writes
the tables (5 GB) under benchmarks/.work.
"""

import argparse
from functools import cache
from pathlib import Path

from benchmarks.peers import DEEPCHECKS, POINTBLANK, PROFILING, SKRUB, Peer
from benchmarks.tables import synthetic_csv
from benchmarks.timing import FEATUREAUDIT, WORK, Timing, measure

Shape = tuple[int, int]
SMALL, MEDIUM, LARGE = (1_000, 20), (100_000, 50), (1_000_000, 50)
WIDE, HUGE = (5_000, 1_000), (10_000_000, 50)

# Our depth, the table, the peer, and how many times faster we aim to be.
GOALS = [
    ("standard", SMALL, PROFILING, 2),
    ("standard", MEDIUM, PROFILING, 3),
    ("standard", MEDIUM, DEEPCHECKS, 10),
    ("standard", LARGE, PROFILING, 5),
    ("standard", WIDE, POINTBLANK, 1.5),
    ("quick", SMALL, SKRUB, 3),
    ("quick", MEDIUM, SKRUB, 3),
    ("quick", LARGE, SKRUB, 3),
    ("quick", LARGE, POINTBLANK, 1),
]


@cache
def ours(depth: str, shape: Shape, *more: str) -> Timing:
    data = str(synthetic_csv(WORK, *shape))
    options = ["--target", "target", "--time", "timestamp", "--depth", depth, "-o", "audit.html"]
    return measure([FEATUREAUDIT, "report", data, *options, *more], runs=3)


@cache
def theirs(peer: Peer, shape: Shape) -> Timing:
    def run(size: Shape) -> Timing:
        return measure(peer.command(WORK, synthetic_csv(WORK, *size), Path("report.html")))

    run(SMALL)  # Brings the peer's own files into the disk cache, as ours are.
    return run(shape)


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--largest", type=int, default=HUGE[0], help="skip longer tables")
    largest = parser.parse_args().largest
    row("Our run", "Table", "Ours", "Against", "Theirs", "Ratio", "Goal")
    row(*["---"] * 7)
    for depth, shape, peer, goal in GOALS:
        if shape[0] <= largest:
            mine, other = ours(depth, shape), theirs(peer, shape)
            times = other.seconds / mine.seconds
            ratio = f"{times:.1f}× faster" if times >= 1 else f"{1 / times:.1f}× as long"
            row(depth, "{:,} × {:,}".format(*shape), mine, peer.name, other, ratio, f"{goal}×")
    if MEDIUM[0] <= largest:
        added = (
            ours("standard", MEDIUM, "-o", "audit.pdf").seconds - ours("standard", MEDIUM).seconds
        )
        other = theirs(SKRUB, MEDIUM)
        share = f"{added / other.seconds:.2f} of it"
        row("adding the PDF", "100,000 × 50", f"{added:.2f} s", SKRUB.name, other, share, "0.5")
    if HUGE[0] <= largest:
        mine, tenth = ours("standard", HUGE), ours("standard", LARGE)
        ratio = f"{mine.seconds / tenth.seconds:.1f}× as long"
        row("standard", "10,000,000 × 50", mine, "ours at 1,000,000", tenth, ratio, "10×")


if __name__ == "__main__":
    main()
