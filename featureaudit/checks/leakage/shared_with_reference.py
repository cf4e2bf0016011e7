"""Rows or entities are on both sides of the split.

Finds: rows, and `--group` entities, that are both in the table and in the `--reference` table.

Why: a model is then tested on what it was trained on, and its score is too high.

Wrong when: the reference is an earlier copy of the same growing table, and not a training or test
set; `--key` says so. Rows that repeat within each table as often as across them are put down to
chance.

Do: remove the shared rows from one side, or split again by entity.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
import polars as pl

from featureaudit.analyses.references import EARLIER_EXTRACT, Reference
from featureaudit.errors import NotRun
from featureaudit.facts.bars import bars
from featureaudit.facts.fact import Fact, Facts
from featureaudit.phrasing import percent
from featureaudit.reading.table import key
from featureaudit.scanning.column import Column
from featureaudit.scanning.row_hashes import hash_rows, hash_share, merge_hashes
from featureaudit.scanning.scan import Scan

SERIOUS = 0.05


def run(scan: Scan, references: Sequence[Reference], *, min_share: float = 0.001) -> Facts:
    if any(reference.role == EARLIER_EXTRACT for reference in references):
        raise NotRun("The reference is an earlier extract, so shared rows are expected.")
    tables = [r for r in references if r.role == "reference" and r.scan]
    if not tables or (other := tables[0].scan) is None:
        raise NotRun("No reference was given.")
    name, group = "the reference table", scan.group
    common = [
        column
        for column in scan.columns
        if column.name in other.by_name and column.role != "target" and not column.like_a_key
    ]

    def fact(columns: tuple[str, ...], share: float, claim: str, remedy: str) -> Fact:
        shares = {"shared": share, "only here": 1 - share}
        return Fact(
            severity="high" if share >= SERIOUS else "medium",
            columns=columns,
            message=claim,
            remedy=remedy,
            size=share,
            sampled=hash_share(max(scan.rows, other.rows)) < 1,
            chart=bars("Rows on both sides", "share of rows", shares, y_scale="share"),
        )

    if common:
        share, repeated = _overlap(scan, other, common)
        yield f"Rows also in the reference: {percent(share)}."
        # A row finds a twin by chance about as often in the reference as in its own table.
        by_chance = 1 - (1 - repeated) ** max(other.rows / scan.rows, 1)
        if share >= min_share and share > 2 * by_chance + 2 / scan.rows:
            claim = f"{percent(share)} of rows are also in {name}, equal in {len(common)} columns."
            yield fact((), share, claim, "Remove them from one of the tables.")
    if group and group.name in other.by_name:
        share, _ = _overlap(scan, other, [group])
        if share >= min_share:
            claim = f"{percent(share)} of rows have a {group.name} that is also in {name}."
            remedy = f"Split again, keeping all the rows of each {group.name} on one side."
            yield fact((group.name,), share, claim, remedy)


def _overlap(scan: Scan, other: Scan, columns: list[Column]) -> tuple[float, float]:
    """The share of rows that are in the other table, and of those that repeat in their own."""
    share = hash_share(max(scan.rows, other.rows))
    sides = {side: [side.by_name[column.name] for column in columns] for side in (scan, other)}
    storages = ({c.field.storage for c in pair} for pair in zip(*sides.values(), strict=True))
    work = partial(_hashes, widened=[s == {"integer", "float"} for s in storages], share=share)
    hashes = [merge_hashes(side.table.map(own, work)) for side, own in sides.items()]
    rows = hashes[0]["rows"].to_numpy()
    shared = hashes[0]["features"].is_in(hashes[1]["features"].implode()).to_numpy()
    total = max(int(rows.sum()), 1)
    return int(rows[shared].sum()) / total, int(rows[rows > 1].sum()) / total


def _hashes(
    _: np.ndarray, cells: list[pl.Series], widened: list[bool], share: float
) -> pl.DataFrame:
    # The same number may be whole in one table and fractional in the other.
    alike = (c.cast(pl.Float64) if wide else c for c, wide in zip(cells, widened, strict=True))
    frame = pl.DataFrame({key(place): column for place, column in enumerate(alike)})
    filled = frame.filter(pl.any_horizontal(pl.all().is_not_null()))
    return hash_rows(filled, range(frame.width), None, share)
