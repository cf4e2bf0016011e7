"""Held-out scores of a set of columns. All the views of one table share their folds and fits."""

from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from featureaudit.config.settings import Depth
from featureaudit.errors import NotRun
from featureaudit.models.assessment import Assessment
from featureaudit.models.effort import EFFORTS
from featureaudit.models.folds import make_folds
from featureaudit.models.inputs import Inputs
from featureaudit.models.learners import BOOSTED
from featureaudit.models.quiet import load_models, quietly
from featureaudit.models.redrawing import redrawn
from featureaudit.models.response import Response
from featureaudit.models.trial import MANY_CLASSES, Trial
from featureaudit.result import Score
from featureaudit.scanning.cache import analysis
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan

# "usual" follows the group, and the time where that can be trusted; "random" follows neither.
Split = Literal["usual", "forward", "random"]

NO_MODELS = "The quick depth fits no models."
FEWEST_IN_LEVEL = 20


@dataclass(frozen=True, eq=False)
class ModelData:
    """The labelled rows of a table, and every column that a model might be given."""

    scan: Scan
    depth: Depth

    @staticmethod
    def of(scan: Scan, depth: Depth) -> "ModelData":
        shared = vars(scan.table).setdefault("_model_data", {})
        if depth not in shared:
            shared[depth] = ModelData(redrawn(scan.setting_aside(()), depth != "quick"), depth)
        return shared[depth]

    @cached_property
    def rows(self) -> np.ndarray:
        scan, most = self.scan, EFFORTS[self.depth].rows
        classes = scan.need_target().size if scan.classifies else 0
        few = self.depth == "quick" or classes > MANY_CLASSES + 1
        rows = scan.labelled(int(most / max(classes / MANY_CLASSES, 1) ** 0.6) if few else None)
        return rows[scan.weight.raw[rows] > 0] if scan.weight else rows

    @cached_property
    def response(self) -> Response:
        return Response.of_target(self.scan, self.rows)

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        return self.scan.candidates

    @cached_property
    def inputs(self) -> Inputs:
        return Inputs.of(self.columns, self.rows)

    def trial(self, split: Split, distrusted: Collection[str] = ()) -> Trial:
        """`NotRun` when the rows make no folds. An inferred time counts unless `distrusted`."""
        time, group = self.scan.time, self.scan.group
        if split == "random":
            return self._trial(None, None)
        if time and (split == "forward" or time.role == "time"):
            return self._trial(time, group)
        if time and time.name not in distrusted:
            with suppress(NotRun):
                return self._trial(time, group)
        return self._trial(None, group)

    @analysis
    def _trial(self, time: Column | None, group: Column | None) -> Trial:
        effort = EFFORTS[self.depth]
        folds = make_folds(self.scan, self.rows, self.response, effort.folds, time, group)
        return Trial(self.scan, self.columns, self.rows, self.response, folds, effort, self.inputs)


def _assessed(scan: Scan, columns: Sequence[Column], depth: Depth, split: Split) -> Assessment:
    if depth == "quick":
        raise NotRun(NO_MODELS)
    scan.need_target()
    if not (columns := [column for column in columns if column.varies]):
        raise NotRun("No column is left for a model to use.")
    # The import is mostly Python and the preparation mostly numpy, so they share two cores.
    with ThreadPoolExecutor(1) as pool:
        loaded = pool.submit(copy_context().run, load_models)
        trial = ModelData.of(scan, depth).trial(split, [column.name for column in scan.aside])
    loaded.result()
    with quietly():
        return Assessment.of(trial, BOOSTED, ((fold, columns) for fold in trial.scored_folds))


def held_out_score(
    scan: Scan, columns: Sequence[Column], depth: Depth, split: Split = "usual"
) -> Score:
    """The AUC or R² of boosted trees. `NotRun` at quick depth, and when the rows are too few."""
    return _assessed(scan, columns, depth, split).score()


def scores_by_level(
    scan: Scan,
    columns: Sequence[Column],
    depth: Depth,
    by: Column,
    levels: Callable[[Column], np.ndarray],
) -> dict[int, Score]:
    """One model's held-out score within each level. `levels(by)` numbers the rows of any sample.

    A level is left out if too few of its rows were held out. `NotRun` as for `held_out_score`.
    """
    assessed = _assessed(scan, columns, depth, "usual")
    trial = assessed.trial
    return assessed.within(levels(trial.scan.by_name[by.name])[trial.rows], FEWEST_IN_LEVEL)
