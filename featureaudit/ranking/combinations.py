"""Ratios, products and differences of two selected numbers that gain on held-out rows."""

from functools import partial
from itertools import combinations
from typing import Literal

import numpy as np

from featureaudit.models.binned import explained
from featureaudit.models.inputs import rank_shares
from featureaudit.models.quiet import in_parallel
from featureaudit.models.trial import Trial, standard_error
from featureaudit.ranking.study import FoldFit, Study
from featureaudit.result import Combination

Arithmetic = Literal["ratio", "product", "difference"]
Derivation = tuple[Arithmetic, int, int]

OPERATIONS = {"ratio": np.divide, "product": np.multiply, "difference": np.subtract}
SIGNS = {"ratio": "/", "product": "×", "difference": "−"}
MOST_NUMBERS = 6
FEWEST_VALUES = 6
SCREENING_ROWS = 2_000
SHORTLIST = 4
MOST_TRIED = 2
# The gain must pass all three: a share of the error that was left, a floor, and its own noise.
SHARE_OF_ERROR, LEAST_GAIN, ERRORS = 0.05, 0.002, 3


def suggest(study: Study, size: int) -> tuple[Combination, ...]:
    """Those that every fold's training rows shortlist, and that add to its `size` features."""
    trial = study.trial
    first, *others = (_shortlist(trial, run, size) for run in study.runs)
    agreed = [option for option in first if all(option in found for found in others)]
    before = np.array([run.scores[size] for run in study.runs])
    found = []
    for option in agreed[:MOST_TRIED]:
        new = rank_shares(_combined(trial, option, trial.rows)[None])
        gains = np.array(in_parallel(partial(_score_with, trial, size, new), study.runs)) - before
        bar = max(SHARE_OF_ERROR * (1 - before.mean()), LEAST_GAIN, ERRORS * standard_error(gains))
        if gains.mean() > bar:
            found.append(_describe(trial, option, float(before.mean()), float(gains.mean())))
    return tuple(sorted(found, key=lambda combination: -combination.gain))


def _shortlist(trial: Trial, run: FoldFit, size: int) -> list[Derivation]:
    """Each pair's best operation, if it tells more than either number, or than their plain sum."""
    train = trial.response.thinned(run.fold.train, SCREENING_ROWS)
    rows, columns = trial.rows[train], trial.columns
    numbers = [
        int(place)
        for place in run.order[:size]
        if columns[place].kind == "numeric" and columns[place].distinct >= FEWEST_VALUES
    ]
    found = []
    for left, right in combinations(
        sorted(numbers[:MOST_NUMBERS], key=lambda p: columns[p].position), 2
    ):
        options: list[Derivation] = [("difference", left, right), ("product", left, right)]
        for above, below in ((left, right), (right, left)):
            if 0 not in columns[below].real[0]:
                options.append(("ratio", above, below))
                break
        a, b = columns[left].values[rows], columns[right].values[rows]
        made = [*(_combined(trial, option, rows) for option in options), a, b, a + b]
        shares = explained(rank_shares(np.array(made)), trial.response, train)
        best = int(shares.argmax())
        if best < len(options) and shares[best] > shares[-3:].max():
            found.append((shares[best] - shares[-3:-1].max(), options[best]))
    return [option for _, option in sorted(found, reverse=True)[:SHORTLIST]]


def _combined(trial: Trial, option: Derivation, rows: np.ndarray) -> np.ndarray:
    operation, *places = option
    values = OPERATIONS[operation](*(trial.columns[place].values[rows] for place in places))
    return np.where(np.isfinite(values), values, np.nan)


def _score_with(trial: Trial, size: int, new: np.ndarray, run: FoldFit) -> float:
    selected = trial.inputs.matrix(trial.response, run.fold.train, np.sort(run.order[:size]))
    return trial.fit_and_score(np.vstack([selected.T, new]).T, run.fold)


def _describe(trial: Trial, option: Derivation, before: float, gain: float) -> Combination:
    operation, left, right = option[0], trial.columns[option[1]].name, trial.columns[option[2]].name
    return Combination(
        name=f"{left} {SIGNS[operation]} {right}",
        operation=operation,
        left=left,
        right=right,
        gain=gain,
        reason=f"Added to the selected features, it raises the held-out {trial.response.metric} "
        f"from {before:.3f} to {before + gain:.3f}.",
    )
