"""What kind of target it is, and which of its classes is the one of interest."""

from dataclasses import replace

import numpy as np
import polars as pl

from featureaudit.config.settings import Settings
from featureaudit.errors import InputError, did_you_mean
from featureaudit.reading.types.numbers import as_text
from featureaudit.reading.types.spellings import NO, YES
from featureaudit.result import Task
from featureaudit.scanning.encoding import Encoder
from featureaudit.scanning.outline import Outline
from featureaudit.scanning.plan import MOST_CLASSES, MOST_WHOLE_CLASSES, real_levels


def as_asked(column: Outline, settings: Settings) -> Outline:
    """The target as labels, if it must be: to be classes, or to have the positive class last."""
    if column.role != "target" or not (settings.positive or settings.task == "multiclass"):
        return column
    if settings.task == "regression" or column.distinct > MOST_CLASSES:
        what = "--positive" if settings.positive else "--task multiclass"
        raise InputError(f"{what} needs a target of classes, and {column.name!r} is not one.")
    levels = pl.Series(column.levels).cast(column.cells.dtype) if column.ordered else None
    labels = list(column.labels) if levels is None else as_text(levels).to_list()
    order = np.arange(len(labels))
    if settings.positive:
        order = np.argsort(order == _place_of(settings.positive, labels, column), kind="stable")
    few = len(labels) <= MOST_WHOLE_CLASSES and column.whole
    if (few or not column.ordered) and (np.diff(order) > 0).all():
        return column
    encoder = Encoder(tuple(labels[place] for place in order))
    return replace(
        column,
        kind="categorical",
        encoder=encoder,
        levels=np.arange(len(labels), dtype=float),
        level_rows=column.level_rows[order],
        raw=encoder(column.cells),
    )


def _place_of(wanted: str, labels: list[str], target: Outline) -> int:
    """A yes/no column may have been written in words, and a whole number with a decimal."""
    word = wanted.strip().casefold()
    spellings = [wanted, word, word.removesuffix(".0")]
    if target.cells.dtype == pl.Boolean:
        spellings.append({**dict.fromkeys(YES, "true"), **dict.fromkeys(NO, "false")}.get(word, ""))
    for known in (labels, [label.casefold() for label in labels]):
        if found := [spelling for spelling in spellings if spelling in known]:
            return known.index(found[0])
    raise InputError(
        f"The target {target.name!r} has no class {wanted!r} (given as --positive)."
        f"{did_you_mean(wanted, labels)}"
    )


def task_of(target: Outline, placeholders: tuple[float, ...], asked: Task | None) -> Task:
    values, _ = real_levels(target, placeholders)
    if (finite := np.count_nonzero(np.isfinite(values))) < 2:
        amount = "only one value" if finite else "no values"
        amount += " besides infinities" if finite < len(values) else ""
        raise InputError(
            f"The target {target.name!r} has {amount}, so there is nothing to predict."
        )
    if asked == "binary" and len(values) != 2:
        raise InputError(f"--task binary needs two classes, and {target.name!r} has {finite:,}.")
    if asked == "regression" and not target.ordered:
        raise InputError(
            f"--task regression needs numbers, and {target.name!r} holds labels. Give "
            f"--kind '{target.name}=numeric' to see which cell is not a number."
        )
    if asked == "regression" or (target.kind_given and target.kind == "numeric" and not asked):
        return "regression"
    if len(values) == 2:
        return "binary"
    if target.ordered:
        few = len(values) <= MOST_WHOLE_CLASSES and np.isfinite(values).all()
        return "multiclass" if few and target.whole and target.kind != "datetime" else "regression"
    if target.distinct > MOST_CLASSES or target.kind in ("identifier", "nested"):
        raise InputError(
            f"The target {target.name!r} has {target.distinct:,} different labels in "
            f"{target.present:,} rows, too many to be classes. If it should hold numbers, "
            f"give --kind '{target.name}=numeric' to see which cell is not one."
        )
    return "multiclass"
