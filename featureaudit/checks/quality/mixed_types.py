"""Words among numbers.

Finds: Columns in which at least four values in five are numbers and the rest are a few words, such
as "<5" or "refused". Such a column is read as labels, so that no value is lost.

Why: Every tool then treats the numbers as unordered labels, and so does this audit: the column's
rank and its checks are not those of a quantity.

Wrong when: The numbers are codes, and the words are codes too.

Do: Decide what each word stands for, convert the column to numbers, and audit it again.
"""

from functools import partial

import numpy as np
import polars as pl

from featureaudit.facts.fact import Facts, about
from featureaudit.phrasing import counted, listed
from featureaudit.result import Step
from featureaudit.scanning.mixed import as_numbers
from featureaudit.scanning.scan import Scan


def run(scan: Scan) -> Facts:
    mixed = [c for c in scan.columns if c.kind == "categorical" and c.mixed and not c.kind_given]
    # Counted on every row, since one word in a million is enough to make a column labels.
    marks = [column.mixed or "." for column in mixed]
    counts = np.sum(list(scan.table.map(mixed, partial(_words, marks))), axis=0) if mixed else []
    for column, mark, count in zip(mixed, marks, map(int, counts), strict=True):
        if not count:
            continue
        words = column.cells.filter(as_numbers(column.cells, mark).is_null()).drop_nulls()
        examples = listed(column.show.examples(np.unique(column.encoder(words))), 4)
        yield about(
            column,
            "high" if column is scan.target else "medium",
            f"holds numbers, but {counted(count, 'row holds a word', 'rows hold words')}"
            + f" ({examples})" * bool(examples),
            "mix numbers and words",
            "Replace each word by a number or a missing value, then audit again.",
            "transform",
            Step(operation="to-number", labels=(mark,)),
            size=count / scan.rows,
        )
    yield f"{counted(int(np.count_nonzero(counts)), 'column')} of numbers with words."


def _words(marks: list[str], _: np.ndarray, columns: list[pl.Series]) -> list[int]:
    pairs = zip(columns, marks, strict=True)
    return [as_numbers(cells, mark).null_count() - cells.null_count() for cells, mark in pairs]
