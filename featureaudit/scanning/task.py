"""What kind of target it is, and which of its classes is the one of interest."""

import numpy as np

from featureaudit.errors import InputError, did_you_mean
from featureaudit.reading.types.spellings import NO, YES
from featureaudit.result import Task
from featureaudit.scanning.outline import Outline
from featureaudit.scanning.plan import MOST_CLASSES, MOST_WHOLE_CLASSES, ColumnPlan, real_levels


def class_named(wanted: str, target: Outline, plan: ColumnPlan, task: Task) -> int:
    """The target's bin for `--positive`, which may be typed in any case."""
    if task == "regression":
        raise InputError(f"--positive names a class, and {target.name!r} is a quantity.")
    values, _ = real_levels(target, plan.placeholders)
    labels = [target.labels[int(v)] if target.labels else f"{v:.15g}" for v in values]
    word = wanted.strip().casefold()
    spellings = [wanted, word, word.removesuffix(".0")]
    if target.ordered and (word in YES or word in NO):
        spellings.append("1" if word in YES else "0")
    for known in (labels, [label.casefold() for label in labels]):
        if found := [spelling for spelling in spellings if spelling in known]:
            return int(plan.binning(values)[known.index(found[0])])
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
    if target.ordered and asked is None:
        few = len(values) <= MOST_WHOLE_CLASSES and np.isfinite(values).all()
        return "multiclass" if few and target.whole and target.kind != "datetime" else "regression"
    if target.distinct > MOST_CLASSES or target.kind in ("identifier", "nested"):
        raise InputError(
            f"The target {target.name!r} has {target.distinct:,} different labels in "
            f"{target.present:,} rows, too many to be classes. If it should hold numbers, "
            f"give --kind '{target.name}=numeric' to see which cell is not one."
        )
    return "multiclass"
