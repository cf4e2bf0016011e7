"""Words among numbers.

Finds: Columns in which at least four values in five are numbers and the rest are a few words, such
as "<5" or "refused". Such a column is read as labels, so that no value is lost.

Why: Every tool then treats the numbers as unordered labels, and so does this audit: the column's
rank and its checks are not those of a quantity.

Wrong when: The numbers are codes, and the words are codes too.

Do: Decide what each word stands for, convert the column to numbers, and audit it again.
"""

import numpy as np

from featureaudit.analyses.stray_values import are_words, holds_words, words_in
from featureaudit.facts.fact import Fact, Facts, about
from featureaudit.facts.rows import flagging
from featureaudit.phrasing import counted, listed
from featureaudit.result import Step
from featureaudit.rules.flags import count_flagged
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan


def run(scan: Scan) -> Facts:
    flags = {column: words_in(column) for column in filter(holds_words, scan.columns)}
    # Counted on every row, since one word in a million is enough to make a column labels.
    counts = count_flagged(scan, list(flags.values()))
    for column, count in zip(flags, counts, strict=True):
        if count:
            yield flagging(_fact(column, count), flags[column])
    yield f"{counted(int(np.count_nonzero(counts)), 'column')} of numbers with words."


def _fact(column: Column, count: int) -> Fact:
    mark = column.mixed or "."
    words = column.cells.filter(are_words(column.cells, mark))
    examples = listed(column.show.examples(np.unique(column.encoder(words))), 4)
    return about(
        column,
        "high" if column.role == "target" else "medium",
        f"holds numbers, but {counted(count, 'row holds a word', 'rows hold words')}"
        + f" ({examples})" * bool(examples),
        "mix numbers and words",
        "Replace each word by a number or a missing value, then audit again.",
        "transform",
        Step(operation="to-number", labels=(mark,)),
        size=count / column.rows,
    )
