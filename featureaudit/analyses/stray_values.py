"""Values that are out of place in their own column, whatever the rest of the row holds."""

from functools import partial
from itertools import accumulate

import numpy as np
import polars as pl

from featureaudit.rules.flags import Flag, where_among, where_cell, where_value
from featureaudit.scanning.cache import analysis
from featureaudit.scanning.column import Column
from featureaudit.scanning.mixed import are_words
from featureaudit.scanning.scan import Scan
from featureaudit.stats.spelling import folded
from featureaudit.stats.tails import fences

OUTLYING = 3.0
FEWEST_LEVELS = 10
MOST_LETTER_PAIRS = 3

Sets = list[list[int]]  # Of places among the labels, the commonest spelling first.


def flags_of(scan: Scan, column: Column) -> list[Flag]:
    """The cells that the checks of a single column report."""
    flags = [words_in(column)] if holds_words(column) else []
    if can_have_outliers(column) and (bounds := ordinary_range(column, OUTLYING)):
        flags.append(beyond(column, *bounds))
    if sets := spelling_sets(scan).get(column):
        flags.append(rarer_spellings(column, sets))
    return flags


def holds_words(column: Column) -> bool:
    return column.kind == "categorical" and bool(column.mixed) and not column.kind_given


def words_in(column: Column) -> Flag:
    return where_cell(column, partial(are_words, mark=column.mixed or "."))


def can_have_outliers(column: Column) -> bool:
    return column.kind in ("numeric", "datetime") and len(column.real[0]) >= FEWEST_LEVELS


def ordinary_range(column: Column, ratio: float) -> tuple[float, float] | None:
    least, low, middle, high, most = column.percentiles[[0, 10, 50, 90, 100]].tolist()
    if most - middle <= ratio * (high - middle) and middle - least <= ratio * (middle - low):
        return None
    values, rows = column.real
    if not column.counted_exactly:
        # The extremes are of every row, and so lie further out than a sample's would.
        values, rows = np.concatenate([[least], values, [most]]), np.pad(rows, 1)
        rows[[0, -1]] = least < values[1], most > values[-2]
    low, high = fences(values, rows, ratio)
    if (low, high) == (least, most):
        return None
    if not column.counted_exactly:  # Leave room for the ordinary rows that the sample lacks.
        low, high = max(2 * low - middle, least), min(2 * high - middle, most)
    return low, high


def beyond(column: Column, low: float, high: float) -> Flag:
    return where_value(column, partial(_beyond, low, high, column.plan.placeholders))


def _beyond(
    low: float, high: float, placeholders: tuple[float, ...], values: np.ndarray
) -> np.ndarray:
    return ((values < low) | (values > high)) & np.isfinite(values) & ~np.isin(values, placeholders)


@analysis
def spelling_sets(scan: Scan) -> dict[Column, Sets]:
    """For each column of several labels, those that differ only in case, accents or spaces."""
    columns = [c for c in scan.columns if c.kind == "categorical" and len(c.labels) > 1]
    # Folded in one go, since each call has a fixed cost and the columns may be thousands.
    words = folded(pl.Series([label for c in columns for label in c.labels], dtype=pl.String))
    starts = accumulate((len(column.labels) for column in columns), initial=0)
    return {
        column: _variants(column, words.slice(start, len(column.labels)))
        for column, start in zip(columns, starts, strict=False)
    }


def rarer_spellings(column: Column, sets: Sets) -> Flag:
    return where_among(column, [place for places in sets for place in places[1:]])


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
