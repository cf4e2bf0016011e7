"""Rare labels that are a common one mistyped or abbreviated."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from featureaudit.analyses.row_rules.candidate import Candidate
from featureaudit.analyses.row_rules.determinants import Dependency, dependencies_of
from featureaudit.result import Grid
from featureaudit.rules.flags import where_among
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan

RARER = 4  # Times, than the label that it stands for.
FEWEST_ROWS = 6  # Of that label.
MOST_COMMON = 300
MOST_RARE = 3_000
LONGEST = 300
MOST_EDITED = 0.34  # Of a label's characters.
DENSE = 0.2  # Of the frequent labels, that have another as near.
SHORT = 4
FEW = 10
MANY = 5
OFTEN = 0.01  # Of the rows.
MOST_SHOWN = 10


def candidates(scan: Scan) -> Iterator[Candidate]:
    for column in scan.columns:
        if column.field.storage != "label" or not column.labels or column.mixed:
            continue
        rules = [rule for rule in dependencies_of(scan) if rule.dependent is column]
        meant = _typos(column, rules) | _abbreviations(scan, column, rules)
        if meant:
            yield _candidate(column, meant)


def _pairs(column: Column) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The places of the rare labels and of the common ones, and which pairs differ enough."""
    places, rows = column.real
    listed = places < len(column.labels)
    places, rows = places[listed].astype(int), rows[listed]
    rare = np.flatnonzero(rows * RARER <= rows.max(initial=0))[-MOST_RARE:]
    common = np.flatnonzero(rows >= FEWEST_ROWS)[:MOST_COMMON]
    return places[rare], places[common], rows[rare, None] * RARER <= rows[common]


def _typos(column: Column, rules: list[Dependency]) -> dict[int, int]:
    rare, common, rarer = _pairs(column)
    if not rarer.any():
        return {}
    from rapidfuzz.distance import OSA
    from rapidfuzz.process import cdist

    words, usual = ([column.labels[at][:LONGEST].lower() for at in p] for p in (rare, common))
    distances = np.where(rarer, cdist(words, usual, scorer=OSA.distance), LONGEST + 1)
    nearest, edits = distances.argmin(axis=1), distances.min(axis=1)
    lengths = np.array([len(word) for word in usual])[nearest]
    # Among many short labels, such as the codes of countries, any one is near another.
    telling = (lengths > SHORT) | (len(common) <= FEW)
    near = np.flatnonzero((edits > 0) & (edits <= MOST_EDITED * lengths) & telling).tolist()
    # Where real labels are as alike as that, as codes are, nearness says nothing.
    sizes = column.level_rows[common]
    frequent = sizes * RARER > np.quantile(sizes, 0.5, weights=sizes, method="inverted_cdf")
    apart = cdist(usual, usual, scorer=OSA.distance).astype(float)[:, frequent]
    spacing = np.where(apart > 0, apart, np.inf).min(axis=1)
    spacing = np.minimum(spacing, np.quantile(spacing[frequent], DENSE, method="lower"))
    # A label that some key always has is that key's own.
    own = {answer for rule in rules for answer in rule.answers}
    near = [
        at
        for at in near
        if edits[at] < spacing[nearest[at]]
        and rare[at] not in own
        and _is_slip(words[at], usual[nearest[at]], edits[at])
    ]
    rows = column.level_rows[rare]
    # In a long tail of real labels some resemble a common one by chance, and so do pairs such as
    # "typical" and "atypical". Unless typos plainly abound, each must be beyond doubt.
    unexplained = int(np.sum(np.delete(rows, near) < FEWEST_ROWS))
    if len(near) < max(MANY, unexplained):
        shortest = 3 if unexplained <= 1 else 6 if unexplained < 50 else 9
        near = [
            at
            for at in near
            if lengths[at] >= shortest + 5 * (edits[at] - 1)
            and (rows[at] <= 2 or (edits[at] == 1 and _same_start(words[at], usual[nearest[at]])))
        ]
    return {int(rare[at]): int(common[nearest[at]]) for at in near}


def _same_start(word: str, meant: str) -> bool:
    return not (word.endswith(meant) or meant.endswith(word))


def _is_slip(word: str, meant: str, edits: int) -> bool:
    """Another number is another thing, and so is another word, as in "type A" and "type B"."""
    if [c for c in word if not c.isdigit()] == [c for c in meant if not c.isdigit()]:
        return False
    parts, others = (
        Counter("".join(c if c.isalnum() else " " for c in w).split()) for w in (meant, word)
    )
    changed = sum(len(part) * times for part, times in (parts - others).items())
    return changed >= 2 * edits if changed else edits == 1


def _abbreviations(scan: Scan, column: Column, rules: list[Dependency]) -> dict[int, int]:
    """Those that stand where another column calls for the full label."""
    meant = {}
    for rule in rules:
        found, expected = rule.contradictions(scan)
        for place in np.unique(found[found < len(column.labels)]).astype(int):
            answers, times = np.unique(expected[found == place], return_counts=True)
            full = answers[times.argmax()]
            if times.max() >= max(MANY, 0.9 * times.sum()) and full < len(column.labels):
                short, letters = (
                    column.labels[place].lower(),
                    iter(column.labels[int(full)].lower()),
                )
                shortens = len(short) < len(column.labels[int(full)]) - 1
                if shortens and all(letter in letters for letter in short.replace(".", "")):
                    meant[int(place)] = int(full)
    return meant


def _candidate(column: Column, meant: dict[int, int]) -> Candidate:
    places = sorted(meant)
    lines = [(column.show(at), column.show(meant[at])) for at in places if column.show.allows(at)]
    example = "such as “{}” for “{}”".format(*lines[0]) if lines else ""
    if not lines and (shown := column.show.examples([meant[places[0]]])):
        example = f"for {shown[0]}{' among others' * (len(set(meant.values())) > 1)}"
    # One rare label may be a real one after all, and so may any code.
    closed = column.distinct - len(places) <= MOST_COMMON
    abound = sum(not re.search(r"\d", column.labels[at]) for at in meant.values()) >= MANY
    return Candidate(
        (column,),
        f"{column.name} has a misspelt or shortened label",
        telling=closed
        and (abound or column.level_rows[places].sum() >= OFTEN * column.level_rows.sum()),
        own_flag=where_among(column, places),
        example=example,
        table=Grid(title="Spellings", header=("Found", "Meant"), rows=tuple(lines[:MOST_SHOWN]))
        if len(lines) > 1
        else None,
    )
