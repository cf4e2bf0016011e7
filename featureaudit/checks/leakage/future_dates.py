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

from featureaudit.analyses.dates import assembled_date
from featureaudit.analyses.labelled import Labelled
from featureaudit.config.settings import Severity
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

JOINT = {"datetime"}
MOST_DATES = 12
FEWEST_ROWS = 20
REASON = "It is a date from after the prediction."


def run(scan: Scan, *, min_strength: float = 0.75, min_later: float = 0.05) -> Facts:
    sample = Labelled.of(scan)
    given = [column for column in scan.columns if column.role == "time"]
    dates = [c for c in (*given, *scan.candidates) if c.kind == "datetime"][:MOST_DATES]
    seconds = {c.name: sample.values(c) for c in dates} | (assembled_date(sample) if dates else {})
    if len(seconds) < 2:
        raise NotRun("The table has no two dates to compare.")
    suspects = {column.name: column for column in dates if column.role == "feature"}
    # If one of the dates tells as much by itself, the target has a trend and no leak.
    passed_over = {column.name for column in dates if column.share_explained > 0.6}
    for other, name in combinations(seconds, 2):
        gap = (seconds[name] - seconds[other]) / DAY
        if passed_over & {other, name} or np.count_nonzero(~np.isnan(gap)) < FEWEST_ROWS:
            continue
        # The later date is blamed, if it is a feature.
        if other in suspects and (np.nanmedian(gap) < 0 or name not in suspects):
            other, name, gap = name, other, -gap
        if name in suspects and (fact := _by_gap(sample, suspects[name], other, gap, min_strength)):
            passed_over.add(suspects.pop(name).name)
            yield fact
    for column in suspects.values() if dates[0].role == "time" else ():
        yield from _later(sample, dates[0], column, min_later)
    yield f"Dates compared: {len(seconds)}."


def _by_gap(
    sample: Labelled, column: Column, other: str, gap: np.ndarray, min_strength: float
) -> Fact | None:
    target, subject = sample.target, f"{column.name} − {other} (in days)"
    if sample.scan.classifies:
        fit, show = fit_cuts(gap, sample.classes), column.show.number
        if fit and 1 - fit.remaining >= min_strength and sample.beyond_chance(fit.bits):
            rule, rows = fit.rule, len(fit.numbers)
            wording = rule.wording(target.name, target.bin_names, subject, show)
            message = f"{wording}, {support(rows - fit.errors, rows)}."
            groups = np.where(np.isnan(gap), len(rule.classes), rule.stretch(gap))
            names = [*rule.stretch_names(show), "missing"]
            chart = charts.by_groups(sample, "days between the dates", names, groups)
            return accuse(sample, [column], "high", message, REASON, 1 - fit.remaining, chart)
    elif (correlation := rank_correlation(gap, sample.y)) ** 2 >= (1 + min_strength) / 2:
        message = f"{target.name} follows {subject}: their rank correlation is {correlation:.3f}."
        chart = charts.against("days", gap, target.name, sample.y, [target, column])
        return accuse(sample, [column], "high", message, REASON, correlation**2, chart)
    return None


def _later(sample: Labelled, now: Column, column: Column, min_later: float) -> Facts:
    gap = sample.values(column) - sample.values(now)
    known = ~np.isnan(gap)
    if known.sum() < FEWEST_ROWS or np.mean(gap[known] > 0) < min_later:
        return
    later, rows = sample.scan.table.count(
        [column, now], lambda a, b: [np.sum(a > b), np.sum(~np.isnan(a - b))]
    ).tolist()
    fifths = ((average_ranks(gap[known]) - 1) * 5 // known.sum()).astype(int)
    table = crosstab(fifths, sample.classes[known], (5, sample.class_count))
    bits = bits_of(table) - table.size
    share = bits / known.sum() / (entropy(table.sum(axis=0)) or 1)
    telling = sample.beyond_chance(bits) and share >= 0.1
    tells = f"explains {percent(share)} of" if telling else "tells little about"
    message = (
        f"{column.name} is later than {now.name} {support(later, rows)}, and the time between "
        f"them {tells} {sample.target.name}."
    )
    severity: Severity = "medium" if telling else "low"
    chart = charts.by_tenths(sample, f"time from {now.name} to {column.name}", gap)
    yield accuse(sample, [column], severity, message, REASON, later / rows, chart, sampled=False)
