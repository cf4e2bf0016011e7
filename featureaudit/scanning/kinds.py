"""What sort of thing a column holds, judged from its values."""

import re

import numpy as np
import polars as pl

from featureaudit.config.settings import Kind
from featureaudit.reading.table import Field
from featureaudit.scanning.mixed import decimal_mark_if_mixed

FEWEST_ROWS = 20  # Below this, all values differing says nothing.
NEARLY_UNIQUE = 0.95
_KEY_WORDS = {"id", "uid", "uuid", "guid", "key", "pk", "index", "idx", "serial", "ref", "code"}
_KEY_ENDINGS = {"no", "nr", "num", "number", "nbr"}
_COUNTS_OF_YEARS = {"year", "yr", "age"}  # A yearly series or a life table has each once.
_MEASURES = {
    "amount", "balance", "bytes", "cost", "count", "date", "income", "percentile", "population",
    "price", "rank", "ranking", "revenue", "salary", "sales", "score", "size", "total", "volume",
}  # fmt: skip
_CLOCK = r"^[0-9]{1,3}:[0-5][0-9](:[0-5][0-9])?([.,][0-9]+)?( ?[AaPp][Mm])?$"


def words_of(name: str) -> list[str]:
    """The lower-case words of a name, whether in snake case, camel case or plain."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)]


def named_like_a_key(name: str) -> bool:
    words = words_of(name)
    return bool(words) and (words[-1] in _KEY_WORDS | _KEY_ENDINGS or words[0] in ("id", "uuid"))


def _named_like_a_measure(name: str) -> bool:
    words = words_of(name)
    measure = _COUNTS_OF_YEARS.intersection(words) or _MEASURES.intersection(words[-1:])
    return bool(measure) and not named_like_a_key(name)


def kind_of(field: Field, cells: pl.Series, present: int, distinct: int) -> Kind:
    """`cells` is the sample; `present` and `distinct` are of the whole column."""
    if not present:
        return "empty"
    if field.storage in ("boolean", "datetime", "nested"):
        return field.storage
    unique_share = distinct / present if present >= FEWEST_ROWS else 0.0
    if field.storage == "label":
        kind = _kind_of_labels(cells, unique_share, distinct)
        doubtful = kind == "identifier" and not named_like_a_key(field.name)
        measured = doubtful and (decimal_mark_if_mixed(cells) or cells.str.contains(_CLOCK).all())
        return "categorical" if measured else kind
    if distinct == 2 and set(cells.drop_nulls().unique()) == {0, 1}:
        return "boolean"
    if unique_share >= NEARLY_UNIQUE and _numbers_identify(field.name, cells):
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


def _numbers_identify(name: str, cells: pl.Series) -> bool:
    """Whether nearly unique numbers were handed out, as opposed to measured."""
    values = cells.drop_nulls().to_numpy()
    if len(values) < 2 or not np.isfinite(values).all() or (values != np.floor(values)).any():
        return False
    if _named_like_a_measure(name):
        return False
    gaps = np.diff(np.sort(values))
    ties, neighbours = np.count_nonzero(gaps == 0), np.count_nonzero(gaps == 1)
    # A measurement lands on the same number about half as often as on the next one.
    if neighbours >= 15 and ties <= neighbours / 20:
        return True
    if ties > 0.05 * len(values):
        return False
    if named_like_a_key(name):
        return True
    fixed_width = values.min() >= 1e7 and len(str(int(values.min()))) == len(str(int(values.max())))
    rounded = not (values % 100).any()
    return bool(fixed_width and ties == 0 and not rounded)
