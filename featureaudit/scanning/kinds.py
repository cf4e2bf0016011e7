"""What sort of thing a column holds, judged from its values."""

import numpy as np
import polars as pl

from featureaudit.config.settings import Kind
from featureaudit.reading.table import Field
from featureaudit.scanning.mixed import decimal_mark_if_mixed

FEWEST_ROWS = 20  # Below this, all values differing says nothing.
NEARLY_UNIQUE = 0.95
YEARS = 1700, 2100
_CLOCK = r"^[0-9]{1,3}:[0-5][0-9](:[0-5][0-9])?([.,][0-9]+)?( ?[AaPp][Mm])?$"


def kind_of(field: Field, cells: pl.Series, present: int, distinct: int) -> Kind:
    """`cells` is the sample; `present` and `distinct` are of the whole column."""
    if not present:
        return "empty"
    if field.storage in ("boolean", "datetime", "nested"):
        return field.storage
    unique_share = distinct / present if present >= FEWEST_ROWS else 0.0
    if field.storage == "label":
        kind = _kind_of_labels(cells, unique_share, distinct)
        measured = kind == "identifier" and (
            decimal_mark_if_mixed(cells) or cells.str.contains(_CLOCK).all()
        )
        return "categorical" if measured else kind
    if field.duration:
        return "numeric"
    if distinct == 2 and set(cells.drop_nulls().unique()) == {0, 1}:
        return "boolean"
    if unique_share >= NEARLY_UNIQUE and _numbers_identify(cells):
        return "identifier"
    return "numeric"


def _kind_of_labels(cells: pl.Series, unique_share: float, distinct: int) -> Kind:
    if unique_share < 0.2 and distinct < 1_000:
        return "categorical"
    some = cells.drop_nulls().head(2_000)
    words = some.str.count_matches(r"\s+").to_numpy() + 1
    # Chinese, Japanese and Thai put no spaces between words.
    unspaced = some.str.count_matches(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]").to_numpy()
    if len(some) and distinct >= FEWEST_ROWS and np.mean(words + unspaced / 2) >= 5:
        return "text"
    return "identifier" if unique_share >= NEARLY_UNIQUE else "categorical"


def _numbers_identify(cells: pl.Series) -> bool:
    """Whether nearly unique numbers were handed out, as opposed to measured."""
    values = cells.drop_nulls().to_numpy()
    if len(values) < 2 or not np.isfinite(values).all() or (values != np.floor(values)).any():
        return False
    if values.min() >= YEARS[0] and values.max() <= YEARS[1]:  # A yearly series has each once.
        return False
    gaps = np.diff(np.sort(values))
    ties, neighbours = np.count_nonzero(gaps == 0), np.count_nonzero(gaps == 1)
    # A measurement lands on the same number about half as often as on the next one.
    if neighbours >= 15 and ties <= neighbours / 20:
        return True
    return ties == 0 and of_one_length(values, digits=9)


def of_one_length(values: np.ndarray, digits: int) -> bool:
    """Amounts of so many digits vary in length, or are round."""
    lengths = {len(str(int(end))) for end in (values.min(), values.max())}
    return values.min() >= 10 ** (digits - 1) and len(lengths) == 1 and bool((values % 100).any())
