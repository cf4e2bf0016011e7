"""The same entities repeat, with much the same target.

Finds: a column with many values, such as a patient or a customer, whose rows share their target.

Why: a random split puts the same entity on both sides, so a model can score by recognising it, and
then fails on new ones.

Wrong when: the model will only ever predict for entities that it has seen.

Do: split by that column, and give it as `--group` so that the audit's scores do the same.
"""

from featureaudit.analyses.entities import MIN_LIKENESS, likeliest_entities
from featureaudit.analyses.labelled import Labelled
from featureaudit.facts.bars import bars
from featureaudit.facts.fact import Fact, Facts, propose
from featureaudit.phrasing import percent
from featureaudit.scanning import names
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan

JOINT = {"numeric", "boolean", "categorical", "identifier", "nested"}


def run(scan: Scan, *, min_likeness: float = MIN_LIKENESS, fixed_likeness: float = 0.99) -> Facts:
    sample = Labelled.of(scan)
    found = likeliest_entities(sample, _numbered)
    column, likeness, repeated = found.column, found.likeness, found.repeated
    yield f"Greatest likeness of the target within an entity: {likeness:.2f}."
    if column is None or not found.repeat(min_likeness):
        return
    given, target = column.role == "group", sample.target.name
    serious = likeness >= fixed_likeness and not given
    reason = "Its rows share their target, so it should define the split and not be a feature."
    figures = {f"same {column.name}": likeness, "any two rows": 0.0}
    yield Fact(
        severity="medium" if serious else "low",
        columns=(column.name,),
        message=f"{percent(repeated)} of rows share their {column.name} with another row, and such "
        f"rows agree on {target} ({likeness:.2f}, where 0 is chance and 1 is always). A random "
        "split would flatter a model.",
        remedy=f"Split by {column.name} when you train, as this audit's scores do."
        if given
        else f"Split by {column.name}, and audit again with it as --group.",
        size=likeness,
        sampled=sample.sampled,
        proposals=(propose(column, "review", reason),) * serious,
        chart=bars(f"Likeness of {target} between two rows", "likeness", figures),
    )


def _numbered(column: Column) -> bool:
    return column.whole and names.like_a_key(column.name)
