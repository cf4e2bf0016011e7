"""Rows or entities are on both sides of the split.

Finds: rows, and `--group` entities, that are both in the table and in the `--reference` table.

Why: a model is then tested on what it was trained on, and its score is too high.

Wrong when: the reference is an earlier copy of the same growing table, and not a training or test
set. Rows that repeat within each table as often as across them are put down to chance.

Do: remove the shared rows from one side, or split again by entity.
"""

from functools import partial

import polars as pl

from featureaudit.checks.catalogue import Outcome
from featureaudit.errors import NotRun
from featureaudit.phrasing import percent
from featureaudit.reading.table import Partition, key
from featureaudit.result import Finding, Plot, Series
from featureaudit.scanning.column import Column
from featureaudit.scanning.evidence import Evidence
from featureaudit.scanning.row_hashes import hash_rows, hash_share, merge_hashes

ORDER = 90
SERIOUS = 0.05


def run(evidence: Evidence, *, min_share: float = 0.001) -> Outcome:
    tables = [r for r in evidence.references if r.role == "reference" and r.evidence]
    if not tables or (other := tables[0].evidence) is None:
        raise NotRun("No reference was given.")
    name, group = tables[0].name, evidence.group
    common = [
        column
        for column in evidence.columns
        if column.name in other.by_name and column.role != "target" and column.kind != "identifier"
    ]
    if common:
        share, repeated = _overlap(evidence, other, common)
        yield f"Rows also in the reference: {percent(share)}."
        # A row finds a twin by chance about as often in the reference as in its own table.
        by_chance = 1 - (1 - repeated) ** max(other.rows / evidence.rows, 1)
        if share >= min_share and share > 2 * by_chance + 2 / evidence.rows:
            claim = f"{percent(share)} of rows are also in {name}, equal in {len(common)} columns."
            yield _finding(evidence, other, (), share, claim, "Remove them from one of the tables.")
    if group and group.name in other.by_name:
        share, _ = _overlap(evidence, other, [group])
        if share >= min_share:
            claim = f"{percent(share)} of rows have a {group.name} that is also in {name}."
            remedy = f"Split again, keeping all the rows of each {group.name} on one side."
            yield _finding(evidence, other, (group.name,), share, claim, remedy)


def _overlap(evidence: Evidence, other: Evidence, columns: list[Column]) -> tuple[float, float]:
    """The share of rows that are in the other table, and of those that repeat in their own."""
    share = hash_share(max(evidence.rows, other.rows))
    mixed = [
        column.name
        for column in columns
        if {column.field.storage, other.by_name[column.name].field.storage} == {"integer", "float"}
    ]
    hashes = []
    for side in (evidence, other):
        positions = [side.by_name[column.name].position for column in columns]
        widened = [side.by_name[name].position for name in mixed]
        work = partial(_hashes, positions=positions, widened=widened, share=share)
        hashes.append(merge_hashes(side.workers.map(work, side.table.partitions)))
    rows = hashes[0]["rows"].to_numpy()
    shared = hashes[0]["features"].is_in(hashes[1]["features"].implode()).to_numpy()
    total = max(int(rows.sum()), 1)
    return int(rows[shared].sum()) / total, int(rows[rows > 1].sum()) / total


def _hashes(
    partition: Partition, positions: list[int], widened: list[int], share: float
) -> pl.DataFrame:
    frame = partition.load(sorted(positions))
    # The same number may be whole in one table and fractional in the other.
    frame = frame.cast(dict.fromkeys(map(key, widened), pl.Float64))
    filled = frame.filter(pl.any_horizontal(pl.col(key(p)).is_not_null() for p in positions))
    return hash_rows(filled, positions, None, share)


def _finding(
    evidence: Evidence, other: Evidence, columns: tuple[str, ...], share: float, message: str,
    remedy: str,
) -> Finding:  # fmt: skip
    return Finding(
        severity="high" if share >= SERIOUS else "medium",
        columns=columns,
        message=message,
        remedy=remedy,
        size=share,
        sampled=hash_share(max(evidence.rows, other.rows)) < 1,
        chart=Plot(
            title="Rows on both sides",
            categories=("shared", "only here"),
            series=(Series(name="share of rows", style="bar", y=(share, 1 - share)),),
            y_scale="share",
            horizontal=True,
        ),
    )
