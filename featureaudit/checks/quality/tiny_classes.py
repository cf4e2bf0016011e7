"""Tiny classes.

Finds: Classes of the target with fewer than `rows` rows. It is a high finding when that leaves
fewer than two classes to learn.

Why: Such a class can be neither learnt nor scored, and some folds get none of it.

Wrong when: The classes are steps of a scale, so that their neighbours inform them.

Do: Collect more rows, merge the class into a neighbour, or leave it out.
"""

import numpy as np

from featureaudit.config.settings import Severity
from featureaudit.errors import NotRun
from featureaudit.facts.fact import Fact, Facts
from featureaudit.phrasing import counted, listed
from featureaudit.scanning.scan import Scan


def run(scan: Scan, *, rows: float = 10) -> Facts:
    target = scan.need_target()
    if not scan.classifies:
        raise NotRun("The target is a quantity.")
    sizes = target.bin_rows[:-1]
    tiny = np.flatnonzero((sizes > 0) & (sizes < rows))
    yield f"The smallest class has {counted(int(sizes[sizes > 0].min()), 'row')}."
    if not len(tiny):
        return
    severity: Severity = "low" if target.ordered else "medium"
    each = [f"{target.bin_names[place]} ({sizes[place]})" for place in tiny]
    yield Fact(
        severity="high" if np.count_nonzero(sizes >= rows) < 2 else severity,
        columns=(target.name,),
        message=(
            f"The target {target.name} has {counted(len(tiny), 'class', 'classes')} with fewer "
            f"than {rows:g} rows: {listed(each)}."
        ),
        remedy="Collect more rows, merge each such class into a neighbour, or leave it out.",
        size=len(tiny),
    )
