"""A binary target with stray values.

Finds: A target in which two values fill all but `max_share` of the rows, and each other value is
rare: under `rows` rows, or one in a thousand. A count that tails off, with fewer twos than ones and
fewer threes than twos, is left alone. So are labels under `rows` rows, which are tiny classes.

Why: The target is then taken for several classes or for a quantity, so every score and ranking
answers the wrong question. Such values often come from rows of totals, or from typing errors.

Wrong when: The rare values are real classes.

Do: Correct or remove those rows, or name the values with `--missing`.
"""

import numpy as np

from featureaudit.facts.fact import Facts, about
from featureaudit.phrasing import counted, listed, percent
from featureaudit.scanning.scan import Scan


def run(scan: Scan, *, max_share: float = 0.05, rows: float = 10) -> Facts:
    target = scan.need_target()
    values, sizes = target.real
    order = np.argsort(-sizes, kind="stable")
    usual, strays = np.sort(order[:2]), order[2:]
    count, smaller = int(sizes[strays].sum()), sizes[usual].min()
    yield f"The two commonest values fill {percent(1 - count / sizes.sum())} of the rows."
    if not 0 < count <= min(max_share * sizes.sum(), smaller / 4):
        return
    if not (0 if target.ordered else rows) <= sizes[strays[0]] < max(rows, sizes.sum() / 1000):
        return
    # After n zeros and m ones, a Poisson count has m² / 2n twos, and most counts have more.
    expected = sizes[usual[1]] ** 2 / (2 * sizes[usual[0]])
    counts_on = target.whole and np.array_equal(values[:3], values[0] + np.arange(3))
    if counts_on and usual[1] == 1 and sizes[2] >= max(expected / 5, sizes[strays[0]] / 2):
        return
    examples = listed(target.show.examples(values[strays]), 4)
    yield about(
        target,
        "medium",
        f"has two values but for {counted(count, 'row')}" + f" ({examples})" * bool(examples),
        "",
        "Correct or remove those rows, which may be totals, or name the values with --missing.",
        size=count / sizes.sum(),
    )
