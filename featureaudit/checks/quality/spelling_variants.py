"""Spelling variants.

Finds: Labels that differ only in case, accents, spaces or stops, such as `NY`, `ny` and `N.Y.`.

Why: A model takes each spelling for a level of its own, and meets new ones after training.

Wrong when: Case carries meaning, as in `mW` and `MW`.

Do: Merge each set of spellings into its commonest.
"""

from itertools import accumulate

import polars as pl

from featureaudit.facts.fact import Fact, Facts, about
from featureaudit.phrasing import counted, listed
from featureaudit.result import Step
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan
from featureaudit.stats.spelling import folded

MOST_LETTER_PAIRS = 3

Sets = list[list[int]]  # Of places among the labels, the commonest spelling first.


def run(scan: Scan) -> Facts:
    columns = [c for c in scan.columns if c.kind == "categorical" and len(c.labels) > 1]
    # Folded in one go, since each call has a fixed cost and the columns may be thousands.
    words = folded(pl.Series([label for c in columns for label in c.labels], dtype=pl.String))
    starts = accumulate((len(column.labels) for column in columns), initial=0)
    found = {
        column: sets
        for column, start in zip(columns, starts, strict=False)
        if (sets := _variants(column, words.slice(start, len(column.labels))))
    }
    yield from map(_fact, found, found.values())
    yield f"{counted(len(found), 'column')} of {len(columns):,} with variants."


def _variants(column: Column, words: pl.Series) -> Sets:
    if words.n_unique() == len(words):
        return []
    frame = pl.DataFrame({"word": words}).with_row_index("place")
    frame = frame.filter(~pl.col("place").is_in([int(p) for p in column.plan.placeholders]))
    places = frame.group_by("word", maintain_order=True).agg("place")["place"]
    sets = places.filter(places.list.len() > 1).to_list()
    return [] if _case_is_a_code(column, sets) else sets


def _case_is_a_code(column: Column, sets: Sets) -> bool:
    """Generated codes use both cases freely: `a` to `z` beside `A` to `Z`, or `aB` beside `Ab`."""
    spellings = [column.labels[place] for places in sets for place in places]
    letters = sum(len(column.labels[places[0]]) == 1 for places in sets)
    jumbled = sum(s not in (s.lower(), s.upper(), s.title(), s.capitalize()) for s in spellings)
    short = all(len(spelling) <= 6 and spelling.isalnum() for spelling in spellings)
    return letters > MOST_LETTER_PAIRS or (
        short and len(sets) > 5 and jumbled > len(spellings) / 10
    )


def _fact(column: Column, sets: Sets) -> Fact:
    strays = [place for places in sets for place in places[1:]]
    share = float(column.level_rows[strays].sum() / column.level_rows.sum())
    text = f"has {counted(len(sets), 'label')} in {sum(map(len, sets)):,} spellings"
    if shown := column.show.examples(sets[0]):
        spaced = len(shown) > 1 and len({"".join(label.split()) for label in shown}) == 1
        text += f", such as {listed(shown, 4)}{', which differ in their spaces' * spaced}"
    is_target = column.role == "target"
    return about(
        column,
        "high" if is_target else "medium" if share >= 0.01 else "low",
        text + "; each counts as a class of its own" * is_target,
        "have spelling variants",
        "Merge each label's spellings into the commonest.",
        "transform",
        Step(operation="merge-spellings"),
        sampled=not column.counted_exactly,
        size=share,
    )
