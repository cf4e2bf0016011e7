"""Extreme outliers.

Finds: A few values that lie at least `ratio` times as far from the median as all the others, across
a gap that the column's own tail does not explain. A long but unbroken tail is left alone.

Why: They are often an error of unit or of typing, and one of them can decide a mean, a scale or a
least-squares fit.

Wrong when: The value is real, such as the one very large customer.

Do: Check the rows at their source. Correct them, or cap the column at the last ordinary value.
"""

from featureaudit.analyses.row_rules.bounds import bounds_of
from featureaudit.analyses.stray_values import OUTLYING, beyond, can_have_outliers, ordinary_range
from featureaudit.facts.fact import Fact, Facts, about
from featureaudit.facts.rows import FEWEST_HARMFUL, flagging
from featureaudit.phrasing import counted
from featureaudit.result import Step
from featureaudit.rules.flags import count_flagged
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan

OVERWHELMING = 50  # Times the width of all the other values.


def run(scan: Scan, *, ratio: float = OUTLYING) -> Facts:
    columns = list(filter(can_have_outliers, scan.columns))
    bounds = {c: pair for c in columns if (pair := ordinary_range(c, ratio))}
    flags = [beyond(column, *pair) for column, pair in bounds.items()]
    for column, flag, rows in zip(bounds, flags, count_flagged(scan, flags), strict=True):
        yield flagging(_fact(scan, column, *bounds[column], rows), flag)
    yield f"{counted(len(bounds), 'column')} of {len(columns):,} with extreme outliers."


def _fact(scan: Scan, column: Column, low: float, high: float, rows: int) -> Fact:
    least, most = column.percentiles[[0, -1]].tolist()
    farthest = most if most - high >= low - least else least
    where = "far beyond all the others"
    if shown := column.show.examples([farthest, low, high]):
        where = "as far out as {}, while the others run from {} to {}".format(*shown)
    # Such rows are reported once, here, with what makes them more than unusual.
    broken = (rule for rule in bounds_of(scan, column) if rule.worth_counting and rule.telling)
    past = [r for r in broken if (r.key == "negative") == (farthest < low)]
    where += f": it {past[0].fault.removeprefix(column.name)[1:]} there" if past else ""
    gross = max(most - high, low - least) >= OVERWHELMING * (high - low)
    capped = column.role == "feature" and column.kind != "datetime"
    return about(
        column,
        "medium" if gross or (past and rows >= FEWEST_HARMFUL) else "low",
        f"has {counted(rows, 'value')} {where}",
        "have extreme outliers",
        "Check those rows at their source; --flagged-rows lists them. Correct or cap the values.",
        "transform" if capped else "review",
        Step(operation="cap-outliers", numbers=column.show.parameters([low, high]))
        if capped
        else None,
        size=rows / column.rows,
    )
