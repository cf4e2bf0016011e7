"""Spelling variants.

Finds: Labels that differ only in case, accents, spaces or stops, such as `NY`, `ny` and `N.Y.`.

Why: A model takes each spelling for a level of its own, and meets new ones after training.

Wrong when: Case carries meaning, as in `mW` and `MW`.

Do: Merge each set of spellings into its commonest.
"""

from itertools import accumulate

import polars as pl

from featureaudit.checks.catalogue import Outcome
from featureaudit.checks.quality.listing import live, names, propose, subject, table
from featureaudit.phrasing import counted, listed
from featureaudit.result import Finding, Step
from featureaudit.scanning.column import Column
from featureaudit.scanning.evidence import Evidence
from featureaudit.stats.spelling import folded

ORDER = 41
MOST_LETTER_PAIRS = 3

Sets = list[list[int]]  # Of places among the labels, the commonest spelling first.


def run(evidence: Evidence) -> Outcome:
    columns = [c for c in live(evidence) if c.kind == "categorical" and len(c.labels) > 1]
    # Folded in one go, since each call has a fixed cost and the columns may be thousands.
    words = folded(pl.Series([label for c in columns for label in c.labels], dtype=pl.String))
    starts = accumulate((len(column.labels) for column in columns), initial=0)
    found = {
        column: sets
        for column, start in zip(columns, starts, strict=False)
        if (sets := _variants(column, words.slice(start, len(column.labels))))
    }
    if found:
        yield _finding(evidence, found)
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


def _stray_share(column: Column, sets: Sets) -> float:
    strays = [place for places in sets for place in places[1:]]
    return float(column.level_rows[strays].sum() / column.level_rows.sum())


def _described(column: Column, sets: Sets) -> str:
    text = f"{counted(len(sets), 'label')} in {sum(map(len, sets)):,} spellings"
    if column.hidden:
        return text
    shown = [f"“{column.show(place)}”" for place in sets[0]]
    spaced = len({"".join(label.split()) for label in shown}) == 1
    return f"{text}, such as {listed(shown, 4)}{', which differ in their spaces' * spaced}"


def _finding(evidence: Evidence, found: dict[Column, Sets]) -> Finding:
    shares = {column: _stray_share(column, sets) for column, sets in found.items()}
    worst = max(shares, key=shares.__getitem__)
    message = f"{worst.name} has {_described(worst, found[worst])}."
    if len(found) > 1:
        message = f"{subject(found, 'has', 'have')} spelling variants. {message}"
    splits_classes = evidence.target in found
    step = Step(operation="merge-spellings")
    return Finding(
        severity="high" if splits_classes else "medium" if shares[worst] >= 0.01 else "low",
        columns=names(found),
        message=message + " In the target, each counts as a class of its own." * splits_classes,
        remedy="Merge each label's spellings into the commonest.",
        tables=table(
            "Spellings",
            ("Column", "Variants", "Rows in a rarer spelling"),
            [
                (c.name, _described(c, sets), f"{round(shares[c] * c.present):,}")
                for c, sets in found.items()
            ],
        ),
        sampled=not all(column.counted_exactly for column in found),
        size=shares[worst],
        proposals=tuple(
            propose(column, "transform", f"It has {_described(column, sets)}.", step)
            for column, sets in found.items()
        ),
    )
