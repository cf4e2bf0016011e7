"""A key that repeats.

Finds: Rows that share the key given as `--key`, or lack it; that is high. Without one, the few rows
that share a value of an identifier that is otherwise unique; that is medium from the share `share`
of the rows, if the values are codes. Every row of a repeated key is counted, the first one too.

Why: A join on the key multiplies those rows, and two cases are taken for one.

Wrong when: The column names something that may recur, such as a customer who seldom returns.

Do: Give each case a key of its own, or remove the rows that were loaded twice.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
import polars as pl

from featureaudit.analyses.repeated_rows import repeats_of
from featureaudit.analyses.repeated_values import any_missing, repeating_rows
from featureaudit.config.settings import Settings, Severity
from featureaudit.facts.fact import Fact, Facts
from featureaudit.facts.rows import SEE_THEM, RowFact, is_harmful, on_rows
from featureaudit.phrasing import counted, listed
from featureaudit.rules.flags import Flag, Rows, at_positions, count_flagged
from featureaudit.scanning.column import Column
from featureaudit.scanning.kinds import NEARLY_UNIQUE, of_one_length
from featureaudit.scanning.scan import Scan

MOST_KEYS = 5
FEWEST_ROWS = 50
MOST_REPEATS = 0.03
LONGEST = 40  # Characters of a label that are looked at.


def run(scan: Scan, settings: Settings, *, share: float = 0.001) -> Facts:
    given = [scan.by_name[name] for name in dict.fromkeys(settings.key)]
    likely = [column for column in scan.features if _is_key(column)][:MOST_KEYS]
    yield f"{counted(bool(given) + len(likely), 'key')} looked at."
    if given:
        yield from _declared(scan, given)
    for column in likely:
        if not (column.counted_exactly and column.distinct == column.present):
            yield from _learned(scan, column, share)


def _is_key(column: Column) -> bool:
    if column.present < FEWEST_ROWS or column.kind not in ("identifier", "numeric"):
        return False
    if column.like_a_key or column.kind_given:
        return column.like_a_key
    # Long random numbers count as an identifier only while none repeats.
    unique = column.distinct >= NEARLY_UNIQUE * column.present and column.whole
    return unique and column.field.storage == "integer" and of_one_length(column.levels, digits=8)


def _declared(scan: Scan, key: Sequence[Column]) -> Facts:
    rows = repeating_rows(scan, key).filter(~pl.col("same_missing"))
    if len(rows):
        yield _fact(scan, key, rows, "high")
    if any(column.missing for column in key):
        reads = tuple(column.position for column in key)
        flag = Flag(reads[0], reads, partial(_lacking, reads))
        (count,) = count_flagged(scan, [flag])
        names = tuple(column.name for column in key)
        yield RowFact(
            severity="high",
            columns=names,
            message=f"The key ({listed(names)}) is missing {on_rows(count, scan)}.",
            remedy=f"Give those rows their key. {SEE_THEM}",
            key="missing",
            size=count / scan.rows,
            stands_if_dropped=True,
            flag=flag,
        )


def _lacking(reads: Sequence[int], rows: Rows) -> np.ndarray:
    return any_missing([rows.cells[at] for at in reads], len(rows.positions))


def _learned(scan: Scan, column: Column, share: float) -> Facts:
    rows = repeating_rows(scan, [column], scan.columns, at_a_glance=True)
    rows = rows.filter(~pl.col("same_missing"))
    extra = len(rows) - rows["same"].n_unique()
    if not 0 < extra <= max(MOST_REPEATS * column.present, 1) or _by_nature(column, extra):
        return
    repeats, copies = repeats_of(scan), rows["other"].n_unique() == rows["same"].n_unique()
    if copies and repeats.copies >= share * scan.rows and repeats.beyond_chance(repeats.copies):
        return  # Whole rows were loaded twice, and the check of duplicate rows says so.
    # Two people may well have one name, or one address.
    coded = (
        column.cells.cast(pl.String).str.contains(r"^\S*\d\S*$").sum() > 0.9 * column.cells.count()
    )
    harmful = coded and is_harmful(len(rows), share, scan)
    yield _fact(scan, [column], rows, "medium" if harmful else "low")


def _by_nature(column: Column, extra: int) -> bool:
    """Values that are drawn at random collide now and then; those handed out in turn never do."""
    if column.ordered:
        tied = column.level_rows[:-1] > 1
        if tied.any() and (np.diff(column.levels) == column.level_rows[:-1])[tied].all():
            return True  # A rank, which skips a place after each tie.
        chance = 1 / (2 * np.ptp(column.percentiles[[25, 75]]) + 1)
    else:
        labels = column.cells.cast(pl.String).drop_nulls().head(2_000).to_list()
        places = np.array(labels, f"U{LONGEST}").view(np.uint32).reshape(-1, LONGEST).T
        shares = (np.unique(place, return_counts=True)[1] / len(labels) for place in places)
        chance = np.prod([(share**2).sum() for share in shares])
    expected = chance * column.present**2 / 2
    return bool(expected / 3 - 1 <= extra <= expected + 4 * np.sqrt(expected))


def _fact(scan: Scan, key: Sequence[Column], rows: pl.DataFrame, severity: Severity) -> Fact:
    names = tuple(column.name for column in key)
    subject = f"The key ({listed(names)})" if severity == "high" else names[0]
    values = counted(rows["same"].n_unique(), "value is", "values are")
    return RowFact(
        severity=severity,
        columns=names,
        message=f"{subject} is not unique {on_rows(len(rows), scan)}: {values} repeated.",
        remedy=f"Give each case a key of its own, or remove what was loaded twice. {SEE_THEM}",
        size=len(rows) / scan.rows,
        stands_if_dropped=True,
        flag=at_positions(key[0], rows["position"].to_numpy()),
    )
