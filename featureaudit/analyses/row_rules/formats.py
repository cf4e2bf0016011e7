"""A format that nearly all of a column's labels share."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate, chain, groupby
from statistics import median

import polars as pl

from featureaudit.analyses.row_rules.candidate import FEWEST_ROWS, MOST_BROKEN, Candidate
from featureaudit.phrasing import listed
from featureaudit.rules.conditions import identifier, literal
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan

MOST_LABELS = 2_000
FEWEST_LABELS = 10  # A format is a rule only if it stands for many different labels.
MOST_SHAPES = 3
USUAL = 0.05  # A shape on this share of the rows is no exception.
MOST_ODD = 0.2
# A counter has up to 90% of its values at one length.
ONE_LENGTH = 0.93
FEWEST_FIXED = 4
WORD = 0.01  # Of the rows.


@dataclass(frozen=True)
class Grain:
    """How finely labels are told apart. Each class of characters is written as its mark."""

    classes: Mapping[str, str]
    counted: bool  # Whether the length of a run matters.

    def shapes(self, labels: pl.Expr) -> pl.Expr:
        for mark, members in self.classes.items():
            labels = labels.str.replace_all(members + ("" if self.counted else "+"), mark)
        return labels

    def pattern(self, shape: str) -> str:
        runs = ((mark, len(list(run))) for mark, run in groupby(shape))
        return "".join(
            self.classes[mark] + (f"{{{length}}}" if self.counted else "+")
            if mark in self.classes
            else pl.escape_regex(mark * length)
            for mark, length in runs
        )


_DIGITS = {"9": "[0-9]"}
_LETTERS = {"A": r"\p{Lu}", "a": r"\p{Ll}", **_DIGITS}
GRAINS = (  # Finest first.
    Grain(_DIGITS, counted=True),
    Grain(_LETTERS, counted=True),
    Grain({"x": "[0-9A-Za-z]"}, counted=True),
    Grain({"9": r"(?:-?[0-9]+(?:[.,][0-9]+)*)"}, counted=False),
    Grain({"a": r"\pL", **_DIGITS}, counted=False),
    Grain({"x": r"[\w.+'-]"}, counted=False),
)


def candidates(scan: Scan) -> Iterator[Candidate]:
    counts = {column: _label_counts(column) for column in scan.columns if _may_have_form(column)}
    # All in one go, since each call has a fixed cost and the columns may be thousands.
    labels = pl.DataFrame({"label": list(chain(*counts.values()))}, {"label": pl.String})
    shapes = labels.select(grain.shapes(pl.col("label")).alias(str(grain)) for grain in GRAINS)
    starts = accumulate(map(len, counts.values()), initial=0)
    for (column, rows), start in zip(counts.items(), starts, strict=False):
        tried = (
            _format(column, rows, grain, each.slice(start, len(rows)).to_list())
            for grain, each in zip(GRAINS, shapes, strict=True)
        )
        if found := next(filter(None, tried), None):
            yield found


def _may_have_form(column: Column) -> bool:
    coded = column.field.storage == "label" and column.kind != "text"
    return (
        coded
        and column.distinct > FEWEST_LABELS
        and column.present >= FEWEST_ROWS
        and not column.mixed
    )


def _label_counts(column: Column) -> dict[str, int]:
    """Of every row if the labels are few, or else of some rows of the sample; no placeholders."""
    counts = dict(zip(column.labels[:MOST_LABELS], column.level_rows.tolist(), strict=False))
    if not column.counted_exactly or column.distinct > MOST_LABELS:
        counts = Counter(column.cells[:MOST_LABELS].drop_nulls().to_list())
    for place in column.plan.placeholders:
        counts.pop(column.labels[int(place)], None)
    return counts


def _format(
    column: Column, counts: dict[str, int], grain: Grain, shapes: list[str]
) -> Candidate | None:
    rows, by_shape, labels = sum(counts.values()), Counter[str](), Counter(shapes)
    for shape, times in zip(shapes, counts.values(), strict=True):
        by_shape[shape] += times
    usual = [s for s, n in by_shape.most_common() if n >= USUAL * rows and labels[s] > 1]
    if not 0 < len(usual) <= (1 if grain.counted else MOST_SHAPES):
        return None
    if sum(labels[s] for s in usual) < FEWEST_LABELS or not all(_has_form(s, grain) for s in usual):
        return None
    shape_of, fitting = dict(zip(counts, shapes, strict=True)), sum(by_shape[s] for s in usual)
    fit = [label for label in counts if shape_of[label] in usual]
    typical = sum(counts[label] ** 2 for label in fit) / fitting  # The rows of a row's label.
    if typical > rows / 3:  # A few words, whose typos make them look like many.
        return None
    # A label such as "none" may be common enough to be meant.
    common = max(WORD * rows, typical, 5)
    words = [label for label in counts if shape_of[label] not in usual and counts[label] >= common]
    odd = [label for label in counts if shape_of[label] not in usual and counts[label] < common]
    share = (broken := sum(counts[label] for label in odd)) / (broken + fitting)
    # Typos take many shapes and keep about the length, where a second format does neither.
    scattered = len({shape_of[label] for label in odd}) >= FEWEST_LABELS and (
        abs(median(map(len, odd)) - median(map(len, fit))) <= 1
    )
    loose = not grain.counted and all(set(shape) <= {*grain.classes, *" /-"} for shape in usual)
    most = MOST_BROKEN if loose else MOST_ODD if scattered else 1 - ONE_LENGTH
    if share > most or len(words) > MOST_SHAPES:
        return None
    damaged = scattered or (share <= MOST_BROKEN and len(odd) >= min(broken, FEWEST_LABELS / 2))
    if grain.counted and _counts_on(odd, fit):
        return None
    pattern = "|".join([*map(grain.pattern, usual), *map(pl.escape_regex, words)])
    shown = all(column.show.allows_label(shape, by_shape[shape]) for shape in usual)
    form = f"the form {listed([f'“{s}”' for s in usual], joint='or')}"
    return Candidate(
        (column,),
        f"{column.name} does not have {form if shown else 'its usual form'}",
        telling=grain.counted and set(usual[0]) != {"x"} and damaged,
        sql=f"{identifier(column.name)} ~ {literal(f'^(?:{pattern})$')}",
        quotable=shown and all(column.show.allows_label(w, counts[w]) for w in words),
        worth_counting=bool(odd) or rows + column.bin_rows[-1] < column.rows,
    )


def _counts_on(odd: list[str], fit: list[str]) -> bool:
    """Whether the odd labels are only where a counter had a digit less, or has got one more."""
    parts = [re.fullmatch(r"(\D*)([1-9][0-9]{0,17})", label) for label in (*odd, *fit)]
    found = [part for part in parts if part]
    if not odd or len(found) < len(parts) or len({part[1] for part in found}) > 1:
        return False
    numbers = [int(part[2]) for part in found]
    edge = 10 ** (max(len(str(n)) for n in (numbers[0], numbers[-1])) - 1)
    reach = max(abs(number - edge) for number in numbers[: len(odd)])
    return reach / (max(numbers) - min(numbers)) <= 2 * (len(odd) + 1) / len(numbers)


def _has_form(shape: str, grain: Grain) -> bool:
    """Words alone have none: any name may have one more, or a hyphen."""
    if grain.counted and not re.search("9|x|^[A\\W]+$", shape):
        return False
    if grain.counted:
        return sum(mark in grain.classes for mark in shape) >= FEWEST_FIXED
    return "9" in shape or "@" in shape
