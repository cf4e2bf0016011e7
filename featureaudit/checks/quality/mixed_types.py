"""Words among numbers.

Finds: Columns in which at least four values in five are numbers and the rest are a few words, such
as "<5" or "refused". Such a column is read as labels, so that no value is lost.

Why: Every tool then treats the numbers as unordered labels, and so does this audit: the column's
rank and its checks are not those of a quantity.

Wrong when: The numbers are codes, and the words are codes too.

Do: Decide what each word stands for, convert the column to numbers, and audit it again.
"""

from featureaudit.checks.catalogue import Outcome
from featureaudit.checks.quality.listing import names, propose, subject, table
from featureaudit.phrasing import counted, listed
from featureaudit.result import Finding, Step
from featureaudit.scanning.column import Column
from featureaudit.scanning.evidence import Evidence
from featureaudit.scanning.mixed import as_numbers

ORDER = 40


def run(evidence: Evidence) -> Outcome:
    given = evidence.settings.reading.kinds
    mixed = [
        column
        for column in evidence.columns
        if column.kind == "categorical" and column.mixed and column.name not in given
    ]
    counts = [_count(evidence, column) for column in mixed]
    found = {c: (_described(c, n), n) for c, n in zip(mixed, counts, strict=True) if n}
    if found:
        first = next(iter(found))
        message = f"{first.name} holds numbers, but {found[first][0]}."
        if len(found) > 1:
            message = f"{subject(found, 'mixes', 'mix')} numbers and words. {message}"
        yield Finding(
            severity="high" if evidence.target in found else "medium",
            columns=names(found),
            message=message,
            remedy="Replace each word by a number or a missing value, then audit again.",
            tables=table(
                "Words", ("Column", "Words"), [(c.name, t) for c, (t, _) in found.items()]
            ),
            size=max(counts) / evidence.rows,
            proposals=tuple(
                propose(
                    column,
                    "transform",
                    f"It holds numbers, but {text}.",
                    Step(operation="to-number", labels=(column.mixed or ".",)),
                )
                for column, (text, _) in found.items()
            ),
        )
    yield f"{counted(len(found), 'column')} of numbers with words."


def _count(evidence: Evidence, column: Column) -> int:
    """Counted on every row, since one word in a million is enough to make a column labels."""
    parts = [column.cells] if evidence.complete else (
        partition.load([column.position]).to_series() for partition in evidence.table.partitions
    )  # fmt: skip
    mark = column.mixed or "."
    return sum(as_numbers(cells, mark).null_count() - cells.null_count() for cells in parts)


def _described(column: Column, count: int) -> str:
    text = f"{counted(count, 'row holds a word', 'rows hold words')}"
    if column.hidden:
        return text
    words = column.cells.filter(as_numbers(column.cells, column.mixed or ".").is_null())
    places = sorted(set(column.encoder(words.drop_nulls()).tolist()))
    examples = listed([f"“{column.show(place)}”" for place in places], 4)
    return f"{text} ({examples})" if places else text
