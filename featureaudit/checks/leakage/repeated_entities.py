"""The same entities repeat, with much the same target.

Finds: a column with many values, such as a patient or a customer, whose rows share their target.

Why: a random split puts the same entity on both sides, so a model can score by recognising it, and
then fails on new ones.

Wrong when: the model will only ever predict for entities that it has seen.

Do: split by that column, and give it as `--group` so that the audit's scores do the same.
"""

import numpy as np

from featureaudit.checks.catalogue import Outcome
from featureaudit.checks.leakage.inquiry import Inquiry
from featureaudit.phrasing import percent
from featureaudit.result import Finding, Plot, Proposal, Series
from featureaudit.scanning.column import Column
from featureaudit.scanning.evidence import Evidence
from featureaudit.scanning.kinds import named_like_a_key
from featureaudit.stats.counts import average_ranks

ORDER = 70
FEWEST_ENTITIES = 30
MOST_COLUMNS = 30


def run(evidence: Evidence, *, min_likeness: float = 0.5, fixed_likeness: float = 0.99) -> Outcome:
    inquiry = Inquiry.of(evidence)
    columns = [evidence.group] if evidence.group else list(filter(_entity, inquiry.suspects))
    measured = [(*_likeness(inquiry, column), column) for column in columns[:MOST_COLUMNS]]
    likeness, repeated, column = max(measured, key=lambda m: m[0] * m[1], default=(0.0, 0.0, None))
    yield f"Greatest likeness of the target within an entity: {likeness:.2f}."
    if column is None or likeness < min_likeness or repeated < 0.3:
        return
    given, target = column.role == "group", inquiry.target.name
    serious = likeness >= fixed_likeness and not given
    reason = "Its rows share their target, so it should define the split and not be a feature."
    yield Finding(
        severity="medium" if serious else "low",
        columns=(column.name,),
        message=f"{percent(repeated)} of rows share their {column.name} with another row, and such "
        f"rows agree on {target} ({likeness:.2f}, where 0 is chance and 1 is always). A random "
        "split would flatter a model.",
        remedy=f"Split by {column.name} when you train, as this audit's scores do."
        if given
        else f"Split by {column.name}, and audit again with it as --group.",
        size=likeness,
        sampled=inquiry.sampled,
        proposals=(Proposal(column=column.name, action="review", reason=reason),) * serious,
        chart=Plot(
            title=f"Likeness of {target} between two rows",
            categories=(f"same {column.name}", "any two rows"),
            series=(Series(name="likeness", style="bar", y=(likeness, 0.0)),),
            horizontal=True,
        ),
    )


def _entity(column: Column) -> bool:
    named = column.whole and named_like_a_key(column.name)
    labelled = not column.ordered and column.kind != "text"
    return column.distinct >= FEWEST_ENTITIES and (labelled or named)


def _likeness(inquiry: Inquiry, column: Column) -> tuple[float, float]:
    """The agreement of pairs of rows of one entity, beyond chance; and the share that repeat."""
    values = inquiry.values(column)
    order = np.argsort(values, kind="stable")
    paired = values[order][1:] == values[order][:-1]
    first, second = order[1:][paired], order[:-1][paired]
    rows = column.real[1]
    if len(first) < 50 or not len(rows):
        return 0.0, 0.0
    if inquiry.evidence.classifies:
        classes = inquiry.classes
        by_chance = np.sum((np.bincount(classes[first]) / len(first)) ** 2)
        agreeing = np.mean(classes[first] == classes[second])
        likeness = (agreeing - by_chance) / (1 - by_chance) if by_chance < 0.98 else 0.0
    else:
        ranks = average_ranks(inquiry.y)
        likeness = 1 - np.mean((ranks[first] - ranks[second]) ** 2) / (2 * ranks.var() or 1)
    return max(float(likeness), 0.0), float(rows[rows > 1].sum() / rows.sum())
