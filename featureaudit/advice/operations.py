"""What each step does to a column, and what it must learn from data first."""

from collections.abc import Callable

import numpy as np
import polars as pl
from msgspec.structs import replace

from featureaudit.analyses.calendar import date_part
from featureaudit.phrasing import listed, number
from featureaudit.reading.types.numbers import as_text
from featureaudit.result import Step
from featureaudit.result.advice import Operation
from featureaudit.scanning.binning import plan_cuts
from featureaudit.scanning.disclosure import digest
from featureaudit.scanning.encoding import Encoder
from featureaudit.scanning.mixed import as_numbers
from featureaudit.scanning.placeholders import is_placeholder_word
from featureaudit.stats import tails
from featureaudit.stats.spelling import folded

Parts = dict[str, pl.Series]  # By the suffix of their names; "" is the column itself.

OTHER = "(other)"
FEWEST_ROWS = 10  # Of a level that is not rare.
MOST_LEVELS = 500
BINS = 10
# These only put the values right, so they also suit a target and the terms of a combination.
CLEANING: tuple[Operation, ...] = (
    "flag-placeholders", "placeholders-to-missing", "to-number", "infinities-to-missing",
    "merge-spellings",
)  # fmt: skip
ORDER: tuple[Operation, ...] = (
    *CLEANING, "to-category", "split-compound", "split-date", "group-rare-levels", "target-encode",
    "cap-outliers", "bin", "log", "min-max", "standardise",
)  # fmt: skip
LEARNT: frozenset[Operation] = frozenset(
    {"merge-spellings", "group-rare-levels", "cap-outliers", "bin", "log", "min-max", "standardise"}
)

BY_LABEL: tuple[Operation, ...] = ("merge-spellings", "group-rare-levels")

as_floats = Encoder()


def is_ready(step: Step) -> bool:
    """Whether it has the parameters that it needs. A redacted audit keeps none."""
    parameters = step.labels or step.digests if step.operation in BY_LABEL else step.numbers
    return step.operation not in LEARNT or bool(parameters)


def learn(step: Step, values: pl.Series, rows_each: float = 1.0) -> Step:
    """The step with its parameters, from values that each stand for `rows_each` rows."""
    if step.operation not in LEARNT:
        return step
    if step.operation in BY_LABEL:
        step = replace(step, digests=())
        counts = as_text(values).drop_nulls().alias("label").value_counts()
        counts = counts.sort("count", "label", descending=[True, False])
        if step.operation == "merge-spellings":
            return replace(step, labels=_usual_spellings(counts["label"]))
        fewest = step.numbers[0] if step.numbers else FEWEST_ROWS
        common = counts.filter(pl.col("count") >= max(fewest / rows_each, 2))
        return replace(step, labels=tuple(common["label"].head(MOST_LEVELS)))
    floats = as_floats(values)
    levels, rows = np.unique(floats[np.isfinite(floats)], return_counts=True)
    if not len(levels):
        levels, rows = np.array([0.0]), np.array([1])
    return replace(step, numbers=tuple(map(float, _NUMBERS[step.operation](levels, rows))))


def _usual_spellings(labels: pl.Series) -> tuple[str, ...]:
    words = folded(labels)
    wanted = words.is_duplicated() | (pl.int_range(len(words), eager=True) < MOST_LEVELS)
    return tuple(labels.filter(words.is_first_distinct() & wanted))


def _mean_and_spread(levels: np.ndarray, rows: np.ndarray) -> tuple[float, float]:
    unit = np.abs(levels).max() or 1.0  # Keeps the squares from overflowing.
    mean = np.average(levels / unit, weights=rows)
    return mean * unit, np.sqrt(np.average((levels / unit - mean) ** 2, weights=rows)) * unit


_NUMBERS: dict[str, Callable[[np.ndarray, np.ndarray], tuple[float, ...]]] = {
    "cap-outliers": tails.fences,
    "bin": lambda levels, rows: plan_cuts(levels, rows, BINS).edges or (levels[0],),
    "log": lambda levels, rows: (tails.log_unit(levels, rows),),
    "min-max": lambda levels, rows: (levels[0], levels[-1] - levels[0]),
    "standardise": _mean_and_spread,
}


def carry_out(step: Step, values: pl.Series) -> Parts:
    match step.operation:
        case "split-date":
            return {f"_{part}": date_part(values, part) for part in step.labels}
        case "split-compound":
            return _compound_parts(values, *step.labels)
        case "flag-placeholders":
            marks = _placeholders(step, values).fill_null(False).cast(pl.Int64)
            return {"": values, "_placeholder": marks}
        case "placeholders-to-missing":
            done = _missing_where(values, _placeholders(step, values))
        case "infinities-to-missing":
            done = _missing_where(values, pl.Series(np.isinf(as_floats(values))))
        case "to-number":
            done = as_numbers(values, step.labels[0] if step.labels else ".")
        case "to-category" | "target-encode":  # Only the transformer can go on to encode it.
            done = as_text(values)
        case "merge-spellings":
            text, usual = as_text(values), pl.Series(step.labels, dtype=pl.String)
            merged = folded(text).replace_strict(folded(usual), usual, default=None)
            # A withheld spelling can only be recognised, so it is sought among the usual cases.
            cases = (text.str.to_lowercase(), text.str.to_titlecase(), text.str.to_uppercase())
            known = (_missing_where(case, ~_by_digest(case, step)) for case in cases)
            done = pl.select(pl.coalesce(merged.cast(pl.String), *known, text)).to_series()
        case "group-rare-levels":
            text = as_text(values)
            done = text.set(
                ~(text.is_in(step.labels) | _by_digest(text, step)).fill_null(True), OTHER
            )
        case "bin":
            done = _binned(as_floats(values), step.numbers)
        case "cap-outliers":
            done = _series(np.clip(as_floats(values), step.numbers[0], step.numbers[1]))
        case "log":
            done = _series(tails.signed_log(as_floats(values), step.numbers[0]))
        case "min-max" | "standardise":
            done = _series((as_floats(values) - step.numbers[0]) / (step.numbers[1] or 1))
    return {"": done}


def combine(operation: str, left: pl.Series, right: pl.Series) -> pl.Series:
    arithmetic = {"ratio": np.divide, "product": np.multiply, "difference": np.subtract}[operation]
    with np.errstate(all="ignore"):
        values = arithmetic(as_floats(left), as_floats(right))
    return _series(np.where(np.isinf(values), np.nan, values))


def _series(values: np.ndarray) -> pl.Series:
    return pl.Series(values, nan_to_null=True)


def _missing_where(values: pl.Series, where: pl.Series) -> pl.Series:
    return pl.select(pl.when(~where).then(values)).to_series()


def _by_digest(text: pl.Series, step: Step) -> pl.Series:
    known = frozenset(step.digests)
    labels = text.drop_nulls().unique() if known else ()
    return text.is_in([label for label in labels if digest(label) in known])


def _placeholders(step: Step, values: pl.Series) -> pl.Series:
    if step.numbers:
        return pl.Series(np.isin(as_floats(values), step.numbers))
    text = as_text(values)
    # An audit that withholds the words relies on the list that found them.
    words = step.labels or tuple(filter(is_placeholder_word, text.drop_nulls().unique()))
    return text.is_in(words)


def _binned(values: np.ndarray, edges: tuple[float, ...]) -> pl.Series:
    bounds = ["-inf", *(number(edge, 10).replace(",", "") for edge in edges), "inf"]
    labels = [f"({bounds[place]}, {bounds[place + 1]}]" for place in range(len(edges) + 1)]
    places = np.where(np.isnan(values), len(labels), np.searchsorted(edges, values))
    return pl.Series([*labels, None]).gather(places)


def _compound_parts(values: pl.Series, separator: str, *sorts: str) -> Parts:
    pieces = as_text(values).str.splitn(separator, len(sorts)).struct.unnest()
    parts = {}
    for place, (sort, piece) in enumerate(zip(sorts, pieces, strict=True), start=1):
        text = piece.str.strip_chars()
        parts[f"_{place}"] = as_numbers(text, ".") if sort == "number" else text
    return parts


def describe(step: Step) -> str:
    """What the step does, as a clause in the past tense."""
    first, last = (
        (number(v, 6) for v in (*step.numbers[:1], *step.numbers[-1:]))
        if step.numbers
        else ("", "")
    )
    levels = len(step.labels) + len(step.digests)
    return {
        "flag-placeholders": "marked the placeholders in a new column",
        "placeholders-to-missing": "made placeholders missing",
        "infinities-to-missing": "made infinities missing",
        "to-number": "converted to numbers, with words made missing",
        "to-category": "made labels of the codes",
        "merge-spellings": "merged spellings",
        "group-rare-levels": f"kept {levels:,} levels and made the rest “{OTHER}”",
        "target-encode": "left as labels, as only the transformer can target-encode without a leak",
        "bin": f"cut into {len(step.numbers) + 1} bins",
        "cap-outliers": f"capped at {first} and {last}",
        "log": "took log(1 + x)" if first == "1" else f"took log(1 + x / {first})",
        "min-max": "scaled the audited range to 0–1",
        "standardise": f"subtracted {first} and divided by {last}",
        "split-date": f"made columns of its {listed(step.labels)}",
        "split-compound": f"split into {len(step.labels) - 1} parts",
    }[step.operation]
