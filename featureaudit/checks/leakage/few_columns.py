"""A few columns leave almost no error.

Finds: up to four columns that together give the target on held-out rows, by a rule of any form.
The finding is high if the rule can be stated, as a lookup, a distance or a formula that holds
within a level, and otherwise medium.

Why: real outcomes have noise. One without any was computed from these columns, or they from it.

Wrong when: a law of nature ties them, or the classes are natural kinds. Where other columns tell
the classes apart nearly as well, the finding is low.

Do: find out how the target was made, and drop what it was made from.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from featureaudit.analyses.determinism import (
    FEWEST_ROWS,
    ROWS,
    Fit,
    closest_fit,
    confirmed,
    is_discrete,
    searchable,
)
from featureaudit.analyses.labelled import Labelled
from featureaudit.analyses.strength import NATURAL_CLASSES
from featureaudit.errors import NotRun
from featureaudit.facts import charts
from featureaudit.facts.accusations import accuse, cut_of_formula, excused
from featureaudit.facts.fact import Fact, Facts
from featureaudit.phrasing import listed, percent, support
from featureaudit.rules.cuts import fit_cuts
from featureaudit.rules.forms import FORMS
from featureaudit.rules.formula_search import find_formula
from featureaudit.rules.lookup import Lookup
from featureaudit.rules.terms import rounding_unit
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan

JOINT = True
REASON = "With a few other columns, it gives the target."
NATURAL = 0.35  # Other columns that leave no more error than this describe the classes too.


def run(scan: Scan, *, max_class_error: float = 0.05, max_number_error: float = 0.04) -> Facts:
    sample = Labelled.of(scan, ROWS)
    if len(sample.rows) < FEWEST_ROWS:
        raise NotRun(f"It needs {FEWEST_ROWS} rows to tell a rule from a close fit.")
    allowed = max_class_error if scan.classifies else max_number_error
    columns = searchable(scan.usable)
    fit = closest_fit(sample, columns, allowed)
    yield f"Least error that a few columns leave: {percent(min(fit.error, 1) if fit else 1)}."
    # The search has fewer rows, and so more error, than the confirmation.
    if fit is None or fit.error > 3 * allowed or not (fit := confirmed(sample, fit, allowed)):
        return
    named = sorted(fit.columns, key=lambda column: column.position)
    fact = next(_stated(sample, named), None) or _unexplained(sample, named, fit)
    others = scan.classifies and closest_fit(
        sample, [c for c in columns if c not in named], NATURAL
    )
    yield excused(fact, NATURAL_CLASSES) if others and others.error <= NATURAL else fact


def _unexplained(sample: Labelled, columns: list[Column], fit: Fit) -> Fact:
    return accuse(
        _to_blame(columns),
        "medium",
        f"{listed([c.name for c in columns])} {'together give' if columns[1:] else 'gives'} "
        f"{sample.target.name} almost exactly: "
        f"on held-out rows that leaves {percent(round(fit.error, 3))} of the error of guessing.",
        REASON,
        details=("No simple rule was found that says how.",),
        size=1 - fit.error,
        sampled=True,
        chart=charts.by_bins(sample, fit.columns[0]),
    )


def _to_blame(columns: list[Column]) -> list[Column]:
    """Labels beside a quantity only pick its rule, as a currency does its rate."""
    quantities = [column for column in columns if column.ordered]
    return quantities if not all(map(is_discrete, columns)) else columns


def _stated(sample: Labelled, columns: list[Column]) -> Iterator[Fact]:
    discrete = list(filter(is_discrete, columns))
    if len(discrete) == len(columns):
        yield from _lookup(sample, columns)
    elif len(discrete) == 1 and not sample.scan.classifies:
        yield from _within_a_level(sample, discrete[0], [c for c in columns if c not in discrete])
    if len(columns) == 2 and all(column.ordered for column in columns):
        yield from _two_place_form(sample, columns)


def _high(sample: Labelled, columns: list[Column], rule: str, holding: int, rows: int) -> Fact:
    chart = charts.by_bins(sample, columns[0])
    message = f"{rule} {support(holding, rows)}."
    return accuse(columns, "high", message, REASON, size=holding / rows, chart=chart)


def _lookup(sample: Labelled, columns: list[Column]) -> Iterator[Fact]:
    levels = [column.real[0] for column in columns]

    def keys(*arrays: np.ndarray) -> np.ndarray:
        places = tuple(map(np.searchsorted, levels, arrays))
        return np.ravel_multi_index(places, [len(each) + 1 for each in levels])

    rule = Lookup.of(keys(*map(sample.values, columns)), sample.y)

    def count(y: np.ndarray, *arrays: np.ndarray) -> list[int]:
        known = ~np.isnan(y)
        return [int((known & ~rule(keys(*arrays), y)).sum()), int(known.sum())]

    if rule.holds(max_exceptions=0.04):
        names = listed([column.name for column in columns])
        wording = (
            f"Each of the {len(rule.keys)} combinations of {names} has one {sample.target.name},"
        )
        counts = sample.scan.table.count([sample.target, *columns], count)
        yield _high(sample, columns, wording, *counts.tolist())


def _within_a_level(sample: Labelled, switch: Column, terms: list[Column]) -> Iterator[Fact]:
    level = switch.real[0][switch.real[1].argmax()]
    formula = find_formula(sample.target, terms, sample.rows[sample.values(switch) == level], 0.9)
    if formula:
        tally, inputs = formula.claim
        counts = sample.scan.table.count(
            [switch, *inputs], lambda levels, *arrays: tally(*(a[levels == level] for a in arrays))
        )
        wording = f"Where {switch.name} is {switch.show(level)}, {formula.wording}"
        yield _high(sample, terms, wording, *counts.tolist())


def _two_place_form(sample: Labelled, columns: list[Column]) -> Iterator[Fact]:
    target, table = sample.target, sample.scan.table
    slack = sum(map(rounding_unit, (target, *columns)))
    for wording, form in FORMS.items():
        subject, values = (
            wording.format(*(c.name for c in columns)),
            form(*map(sample.values, columns)),
        )

        def agreeing(y: np.ndarray, a: np.ndarray, b: np.ndarray, form: Any = form) -> list[int]:
            misfit = np.abs(y - form(a, b))
            return [int((misfit <= slack + 1e-6 * np.abs(y)).sum()), int(np.isfinite(misfit).sum())]

        if sample.scan.classifies:
            cut = fit_cuts(values, sample.classes)
            if cut and cut.remaining <= 0.2 and cut.clean:
                yield cut_of_formula(
                    sample, columns, columns, subject, form, cut.rule, sample.contrasts[0]
                )
        elif (seen := agreeing(sample.y, *map(sample.values, columns)))[0] >= 0.9 * seen[1]:
            counts = table.count([target, *columns], agreeing)
            yield _high(sample, columns, f"{target.name} = {subject}", *counts.tolist())
