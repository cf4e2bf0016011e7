"""A date comes from the future.

Finds: a date whose distance from another date reveals the outcome, and a date that falls after the
time of prediction, which is the `--time` column.

Why: a closing, cancellation or discharge date is written when the outcome is, and a model can read
the outcome from it.

Wrong when: the later date is planned in advance, like a due date. One that tells nothing about the
target is therefore only a low finding.

Do: drop the date, unless it is fixed before the prediction is made.
"""

from itertools import combinations

import numpy as np

from featureaudit.analyses.dates import Moment, moments
from featureaudit.analyses.labelled import Labelled
from featureaudit.errors import NotRun
from featureaudit.facts import charts
from featureaudit.facts.accusations import accuse
from featureaudit.facts.fact import Fact, Facts
from featureaudit.phrasing import percent, support
from featureaudit.rules.cuts import fit_cuts
from featureaudit.scanning.column import Column
from featureaudit.scanning.outline import DAY
from featureaudit.scanning.scan import Scan
from featureaudit.stats.counts import average_ranks, crosstab, rank_correlation
from featureaudit.stats.information import bits_of, entropy

JOINT = True
REASON = "It is a date from after the prediction."


def run(scan: Scan, *, min_strength: float = 0.75, min_later: float = 0.05) -> Facts:
    sample = Labelled.of(scan)
    dates = moments(sample)
    if len(dates) < 2:
        raise NotRun("The table has no two dates to compare.")
    accused: set[str] = set()
    for pair in combinations(dates, 2):
        if not accused & {date.name for date in pair} and (
            finding := _revealing_gap(sample, *pair, min_strength)
        ):
            accused.update(finding.columns)
            yield finding
    now = dates[0]
    if now.column and now.column.role == "time":
        for date in dates[1:]:
            if date.column and date.name not in accused:
                yield from _later(sample, now, date, date.column, min_later)
    yield f"Dates compared: {len(dates)}."


def _revealing_gap(
    sample: Labelled, first: Moment, second: Moment, min_strength: float
) -> Fact | None:
    suspects = [d for d in (first, second) if d.column and d.column.role == "feature"]
    gap = (second.seconds - first.seconds) / DAY
    if not suspects or np.count_nonzero(~np.isnan(gap)) < 20:
        return None
    late = second if np.nanmedian(gap) >= 0 else first
    blamed = late if late in suspects else suspects[0]
    column, target = blamed.column, sample.target
    assert column is not None
    other = first if blamed is second else second
    gap = gap if blamed is second else -gap
    subject = f"{column.name} − {other.name} (in days)"
    # If one of the dates tells as much by itself, the target has a trend and no leak.
    if max(d.column.share_explained for d in (first, second) if d.column) > 0.6:
        return None
    if sample.scan.classifies:
        fit = fit_cuts(gap, sample.classes)
        if not fit or 1 - fit.remaining < min_strength or not sample.beyond_chance(fit.bits):
            return None
        show = column.show.number

        rule = fit.rule.wording(target.name, target.bin_names, subject, show)
        held = support(len(fit.numbers) - fit.errors, len(fit.numbers))
        message, strength = f"{rule}, {held}.", 1 - fit.remaining
        groups = np.where(np.isnan(gap), len(fit.rule.classes), fit.rule.stretch(gap))
        names = [*fit.rule.stretch_names(show), "missing"]
        chart = charts.by_groups(sample, "days between the dates", names, groups)
    else:
        correlation = rank_correlation(gap, sample.y)
        if (strength := correlation**2) < (1 + min_strength) / 2:
            return None
        message = f"{target.name} follows {subject}: their rank correlation is {correlation:.3f}."
        chart = charts.against("days", gap, target.name, sample.y, [target, column])
    sampled = sample.sampled
    return accuse([column], "high", message, REASON, size=strength, sampled=sampled, chart=chart)


def _later(sample: Labelled, now: Moment, date: Moment, column: Column, min_later: float) -> Facts:
    gap = date.seconds - now.seconds
    known = ~np.isnan(gap)
    if known.sum() < 20 or np.mean(gap[known] > 0) < min_later:
        return
    assert now.column is not None
    later, rows = sample.scan.table.count(
        [column, now.column], lambda a, b: [np.sum(a > b), np.sum(~np.isnan(a - b))]
    ).tolist()
    fifths = ((average_ranks(gap[known]) - 1) * 5 // known.sum()).astype(int)
    table = crosstab(fifths, sample.classes[known], (5, sample.class_count))
    bits = bits_of(table) - table.size
    share = bits / known.sum() / (entropy(table.sum(axis=0)) or 1)
    telling = sample.beyond_chance(bits) and share >= 0.1
    tells = f"explains {percent(share)} of" if telling else "tells little about"
    yield accuse(
        [column],
        "medium" if telling else "low",
        f"{column.name} is later than {now.name} {support(later, rows)}, and the time between "
        f"them {tells} {sample.target.name}.",
        REASON,
        size=later / rows,
        chart=charts.by_tenths(sample, f"time from {now.name} to {column.name}", gap),
    )
