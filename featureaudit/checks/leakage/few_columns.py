"""A few columns leave almost no error.

Finds: up to four columns that together give the target on held-out rows, by a rule of any form.
The finding is high if the rule can be stated, as a lookup, a distance or a formula that holds
within a level, and otherwise medium.

Why: real outcomes have noise. One without any was computed from these columns, or they from it.

Wrong when: a law of nature ties them, or the classes are natural kinds. Where other columns tell
the classes apart nearly as well, the finding is low.

Do: find out how the target was made, and drop what it was made from.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from featureaudit.analyses.determinism import FEWEST_ROWS, Fit, closest_fit, confirmed, is_discrete
from featureaudit.analyses.labelled import Labelled
from featureaudit.analyses.strength import NATURAL_CLASSES
from featureaudit.errors import NotRun
from featureaudit.facts.accusations import (
    DEFINES,
    Cuts,
    accuse,
    accuse_by_rule,
    accuse_of_cuts,
    excused,
)
from featureaudit.facts.fact import Fact, Facts
from featureaudit.phrasing import listed, percent
from featureaudit.rules.cuts import fit_cuts
from featureaudit.rules.forms import FORMS
from featureaudit.rules.formula_search import find_formula
from featureaudit.rules.lookup import Lookup
from featureaudit.rules.terms import rounding_unit
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan

JOINT = {"numeric", "boolean", "categorical"}
ROWS = 4_000
REASON = "With a few other columns, it gives the target."
NATURAL = 0.35  # Other columns that leave no more error than this describe the classes too.


def run(scan: Scan, *, max_class_error: float = 0.05, max_number_error: float = 0.04) -> Facts:
    sample = Labelled.of(scan, ROWS)
    if len(sample.rows) < FEWEST_ROWS:
        raise NotRun(f"It needs {FEWEST_ROWS} rows to tell a rule from a close fit.")
    allowed = max_class_error if scan.classifies else max_number_error
    fit = closest_fit(sample, allowed)
    yield f"Least error that a few columns leave: {percent(min(fit.error, 1) if fit else 1)}."
    # The search has fewer rows, and so more error, than the confirmation.
    if fit is None or fit.error > 3 * allowed or not (fit := confirmed(sample, fit, allowed)):
        return
    named = sorted(fit.columns, key=lambda column: column.position)
    fact = next(_stated(sample, named), None) or _unexplained(sample, named, fit)
    others = scan.classifies and closest_fit(sample, NATURAL, besides=named)
    yield excused(fact, NATURAL_CLASSES) if others and others.error <= NATURAL else fact


def _unexplained(sample: Labelled, columns: list[Column], fit: Fit) -> Fact:
    message = (
        f"{listed([c.name for c in columns])} {'together give' if columns[1:] else 'gives'} "
        f"{sample.target.name} almost exactly: "
        f"on held-out rows that leaves {percent(round(fit.error, 3))} of the error of guessing."
    )
    # Labels beside a quantity only pick its rule, as a currency does its rate.
    blamed = [c for c in fit.columns if c.ordered or all(map(is_discrete, columns))]
    more: dict = {"details": ("No simple rule was found that says how.",), "sampled": True}
    return accuse(sample, blamed, "medium", message, REASON, 1 - fit.error, **more)


def _stated(sample: Labelled, columns: list[Column]) -> Iterator[Fact]:
    discrete = list(filter(is_discrete, columns))
    if len(discrete) == len(columns):
        yield from _lookup(sample, columns)
    elif len(discrete) == 1 and not sample.scan.classifies:
        yield from _within_a_level(sample, discrete[0], [c for c in columns if c not in discrete])
    if len(columns) == 2 and all(column.ordered for column in columns):
        yield from _two_place_form(sample, columns)


def _high(
    sample: Labelled, accused: list[Column], rule: str, count: Callable, columns: Sequence[Column]
) -> Fact:
    counts = sample.scan.table.count(columns, count)
    return accuse_by_rule(sample, accused, "high", rule, REASON, counts)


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
        yield _high(sample, columns, wording, count, [sample.target, *columns])


def _within_a_level(sample: Labelled, switch: Column, terms: list[Column]) -> Iterator[Fact]:
    level = switch.real[0][switch.real[1].argmax()]
    formula = find_formula(sample.target, terms, sample.rows[sample.values(switch) == level], 0.9)
    if formula:
        tally, inputs = formula.claim

        def count(levels: np.ndarray, *arrays: np.ndarray) -> list[int]:
            return tally(*(array[levels == level] for array in arrays))

        wording = f"Where {switch.name} is {switch.show(level)}, {formula.wording}"
        yield _high(sample, terms, wording, count, [switch, *inputs])


def _two_place_form(sample: Labelled, columns: list[Column]) -> Iterator[Fact]:
    target, values = sample.target, list(map(sample.values, columns))
    slack = sum(map(rounding_unit, (target, *columns)))

    def agreeing(form: Callable, y: np.ndarray, *arrays: np.ndarray) -> list[int]:
        misfit = np.abs(y - form(*arrays))
        return [int((misfit <= slack + 1e-6 * np.abs(y)).sum()), int(np.isfinite(misfit).sum())]

    for wording, form in FORMS.items():
        subject = wording.format(*(column.name for column in columns))
        if sample.scan.classifies:
            fit = fit_cuts(form(*values), sample.classes)
            if fit and fit.remaining <= 0.2 and fit.clean:
                cuts = Cuts(columns, target, sample.contrasts[0], fit.rule, columns, subject, form)
                yield from accuse_of_cuts(sample, [cuts], DEFINES)
        elif (seen := agreeing(form, sample.y, *values))[0] >= 0.9 * seen[1]:
            rule = f"{target.name} = {subject}"
            yield _high(sample, columns, rule, partial(agreeing, form), [target, *columns])
