"""A format that nearly all of a column's labels share."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby

import polars as pl

from featureaudit.analyses.row_rules.candidate import FEWEST_ROWS, MOST_BROKEN, Candidate
from featureaudit.analyses.row_rules.labels import label_counts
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
MOST_REPEATS = 0.1  # Of the rows of a usual label; an odd label that is commoner is a word.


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
    for column in scan.columns:
        textual = column.field.storage == "label" and column.kind != "text" and not column.mixed
        if textual and column.distinct > FEWEST_LABELS and column.present >= FEWEST_ROWS:
            counts = label_counts(column, MOST_LABELS)
            shapes = counts.select(g.shapes(pl.col("label")).alias(str(g)) for g in GRAINS)
            tried = (_format(column, counts, *pair) for pair in zip(GRAINS, shapes, strict=True))
            if found := next(filter(None, tried), None):
                yield found


def _format(
    column: Column, counts: pl.DataFrame, grain: Grain, shapes: pl.Series
) -> Candidate | None:
    if shapes.n_unique() > 0.6 * len(shapes) + FEWEST_LABELS:
        return None
    counts, rows = counts.with_columns(shape=shapes), counts["rows"].sum()
    groups = counts.group_by("shape").agg(pl.sum("rows"), labels=pl.len())
    groups = groups.filter(pl.col("rows") >= USUAL * rows, pl.col("labels") > 1)
    usual = groups.sort("rows", "shape", descending=True)["shape"].to_list()
    if not 0 < len(usual) <= (1 if grain.counted else MOST_SHAPES):
        return None
    if groups["labels"].sum() < FEWEST_LABELS or not all(_has_form(s, grain) for s in usual):
        return None
    fits = pl.col("shape").is_in(usual)
    typical = (counts.filter(fits)["rows"] ** 2).sum() / groups["rows"].sum()
    is_word = pl.col("rows") >= max(MOST_REPEATS * rows / FEWEST_LABELS, min(typical, rows), 5)
    words, odd = counts.filter(~fits, is_word), counts.filter(~fits, ~is_word)
    share = odd["rows"].sum() / (odd["rows"].sum() + groups["rows"].sum())
    # Typos take many shapes and keep about the length, where a second format does neither.
    lengths = [part["label"].str.len_chars().median() for part in (odd, counts.filter(fits))]
    scattered = odd["shape"].n_unique() >= FEWEST_LABELS and abs(lengths[0] - lengths[1]) <= 1
    if share > (MOST_ODD if scattered else 1 - ONE_LENGTH) or len(words) > MOST_SHAPES:
        return None
    pattern = "|".join([*map(grain.pattern, usual), *map(pl.escape_regex, words["label"])])
    form = f"the form {listed([f'“{s}”' for s in usual], joint='or')}"
    return Candidate(
        (column,),
        f"{column.name} does not have {form if column.show.values else 'its usual form'}",
        telling=grain.counted and set(usual[0]) != {"x"} and (scattered or share <= MOST_BROKEN),
        sql=f"{identifier(column.name)} ~ {literal(f'^(?:{pattern})$')}",
        quotable=column.show.values
        and all(map(column.show.allows_label, words["label"], words["rows"])),
        worth_counting=bool(len(odd)) or rows < column.present,
    )


def _has_form(shape: str, grain: Grain) -> bool:
    """Words alone have none: any name may have one more, or a hyphen."""
    if grain.counted and not re.search("9|x|^[A\\W]+$", shape):
        return False
    if grain.counted:
        return sum(mark in grain.classes for mark in shape) >= FEWEST_FIXED
    return "9" in shape or "@" in shape
