"""Words among numbers.

Finds: Columns of numbers with words or bounds among them, such as "refused" or "<0.05", at any
share of the rows; and numbers whose units differ or can be read in two ways, as in "5 kg" beside
"7 lb", or "45:12". Such a column is read as labels, so that no value is lost. Numbers whose flags
were dropped, as from "51.2 p", get a low finding.

Why: Every tool then treats the numbers as unordered labels, and so does this audit: the column's
rank and its checks are not those of a quantity.

Wrong when: The numbers are codes, and the words are codes too.

Do: Name the words that mean missing with `--missing`, and give `--kind COL=numeric`, which reads a
bound as the number itself. Convert different units to one.
"""

import numpy as np
import polars as pl

from featureaudit.analyses.stray_values import holds_words, words_in
from featureaudit.facts.fact import Fact, Facts, about
from featureaudit.facts.rows import flagging
from featureaudit.phrasing import counted, listed
from featureaudit.reading.types import numbers
from featureaudit.result import Step
from featureaudit.rules.flags import count_flagged
from featureaudit.scanning.column import Column
from featureaudit.scanning.mixed import are_words
from featureaudit.scanning.scan import Scan


def run(scan: Scan) -> Facts:
    flags = {column: words_in(column) for column in filter(holds_words, scan.columns)}
    # Counted on every row, since one word in a million is enough to make a column labels.
    counts = count_flagged(scan, list(flags.values()))
    for column, count in zip(flags, counts, strict=True):
        mark = column.mixed or "."
        if count:
            yield flagging(_with_words(column, mark, count), flags[column])
        elif mark == ":" or _has_units(column.cells, mark):
            yield _in_open_units(scan, column)
    formats = scan.table.source.format.columns if scan.table.source.format else {}
    for name in (name for name, found in formats.items() if "flag" in found.marks):
        yield about(
            scan.by_name[name],
            "low",
            "has flags or footnote marks after some numbers, which were read without them",
            "have flags or footnote marks after some numbers",
            "See what the flags mean: such a number may be provisional or an estimate.",
            key="flags",
        )
    yield f"{counted(int(np.count_nonzero(counts)), 'column')} of numbers with words."


def _with_words(column: Column, mark: str, count: int) -> Fact:
    words = column.cells.filter(are_words(column.cells, mark))
    examples = listed(column.show.examples(np.unique(column.encoder(words))), 4)
    return about(
        column,
        "high" if column.role == "target" else "medium",
        f"holds numbers, but {counted(count, 'row holds a word', 'rows hold words')}"
        + f" ({examples})" * bool(examples),
        "mix numbers and words",
        "Replace each word by a number, or name it with --missing. --kind COL=numeric reads a "
        "bound such as <5 as the number itself.",
        "transform",
        Step(operation="to-number", labels=(mark,)),
        size=count / column.rows,
    )


def _has_units(cells: pl.Series, mark: str) -> bool:
    """Without any, reading had another reason to keep the labels, as for versions."""
    found = numbers.parse(cells, mark, ())[0]
    return bool(found.units or found.marks)


def _in_open_units(scan: Scan, column: Column) -> Fact:
    return about(
        column,
        "high" if column is scan.target else "medium",
        "holds quantities whose units differ, or can be read in two ways",
        "hold quantities whose units differ, or can be read in two ways",
        "Convert them to one unit. --kind COL=numeric takes the numbers as written, with 5K as "
        "5,000 and 45:12 as minutes and seconds.",
        "review",
        key="units",
    )
