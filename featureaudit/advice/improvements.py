"""Steps that mend no fault but help a model. Each is proposed only on evidence that it helps."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from featureaudit.advice.operations import BINS, as_floats, carry_out, date_part
from featureaudit.phrasing import listed, number
from featureaudit.result import Proposal, Step
from featureaudit.scanning.column import Column
from featureaudit.scanning.evidence import Evidence
from featureaudit.scanning.outline import DAY
from featureaudit.stats.counts import average_ranks, crosstab, dense_codes
from featureaudit.stats.pairwise import surely_related

ROWS = 10_000
SEPARATORS = ("/", "|", ";", ":", "_", " x ", "-")
MOST_PARTS = 4
MOST_PART_LEVELS = 50
FAR_SCALE = 1_000
# A part of the calendar means something once there are many dates, over two of its cycles.
CYCLES = {"month": 700 * DAY, "weekday": 14 * DAY, "hour": 2 * DAY}


def _transform(column: Column, reason: str, step: Step) -> Proposal:
    return Proposal(column=column.name, action="transform", reason=reason, step=step)


def _filled_rows(evidence: Evidence, column: Column) -> np.ndarray:
    rows = evidence.labelled(ROWS) if evidence.target else np.arange(evidence.uniform(ROWS).stop)
    return rows[~np.isnan(column.values[rows])]


def _tells(evidence: Evidence, rows: np.ndarray, values: np.ndarray) -> bool:
    """Whether these values, of these labelled rows, are related to the target."""
    target = evidence.need_target()
    codes, levels = dense_codes(values)
    if levels > MOST_PART_LEVELS:
        codes, levels = codes * BINS // levels, BINS
    return surely_related(crosstab(codes, target.codes[rows], (levels, target.size)))


def split_date(evidence: Evidence, column: Column) -> Proposal | None:
    if column.field.storage != "datetime" or len(column.real[0]) < 2:
        return None
    span = column.percentiles[-1] - column.percentiles[0]
    rows = _filled_rows(evidence, column)
    parts = []
    for part in (part for part, cycle in CYCLES.items() if span >= cycle and column.distinct >= 24):
        values = as_floats(date_part(column.cells[rows], part))
        if _tells(evidence, rows, values) if evidence.target else len(set(values)) > 1:
            parts.append(part)
    bears = f"; its {listed(parts)} {'bear' if parts[1:] else 'bears'} on the target"
    bears *= bool(parts and evidence.target)
    if column.role == "feature":
        reason, parts = f"A model needs a date as numbers{bears}.", ["days", *parts]
    elif bears:
        reason = f"It orders the rows and is no feature itself{bears}."
    else:
        return None
    return _transform(column, reason, Step(operation="split-date", labels=tuple(parts)))


def split_compound(evidence: Evidence, column: Column) -> Proposal | None:
    """For a category of many levels such as 120/80 or B/12/left, whose parts are far simpler."""
    if column.kind != "categorical" or column.ordered or column.personal or column.distinct < 30:
        return None
    if not any(separator in label for label in column.labels[:3] for separator in SEPARATORS):
        return None
    rows = _filled_rows(evidence, column)
    cells = column.cells[rows].cast(pl.String)
    step = _compound_step(cells) if len(cells) else None
    if step is None:
        return None
    parts = [part.rank("dense").to_numpy() for part in carry_out(step, cells).values()]
    if evidence.target and not any(_tells(evidence, rows, part) for part in parts):
        return None
    reason = f"Its {column.distinct:,} levels are made of {len(parts)} simpler parts."
    return _transform(column, reason, step)


def _compound_step(cells: pl.Series) -> Step | None:
    for separator in SEPARATORS:
        counts = cells.str.count_matches(separator, literal=True).to_numpy()
        usual = int(np.median(counts))
        if not 0 < usual < MOST_PARTS or np.mean(counts == usual) < 0.98:
            continue
        pieces = cells.str.splitn(separator, usual + 1).struct.unnest()
        levels = [piece.n_unique() for piece in pieces]
        numeric = [
            piece.str.strip_chars().cast(pl.Float64, strict=False).null_count()
            == piece.null_count()
            for piece in pieces
        ]
        few = min(MOST_PART_LEVELS, cells.n_unique() / 2)
        simple = all(n or count <= few for n, count in zip(numeric, levels, strict=True))
        if simple and sum(count > 1 for count in levels) > 1:
            sorts = ("number" if is_number else "label" for is_number in numeric)
            return Step(operation="split-compound", labels=(separator, *sorts))
    return None


def bin_noisy(evidence: Evidence, column: Column) -> Proposal | None:
    """For a weak effect that no slope can follow, and of which finer bins learn no more."""
    if evidence.target is None or evidence.task == "multiclass" or column.kind != "numeric":
        return None
    if column.distinct < 10 * BINS or not surely_related(column.target_table[:-1]):
        return None
    rows = _filled_rows(evidence, column)
    if len(rows) < 200 * BINS:
        return None
    x = (average_ranks(column.values[rows]) - 1) / len(rows)
    y = average_ranks(evidence.target.values[rows])
    if not y.std():
        return None
    y = (y - y.mean()) / y.std()
    slope = float(np.mean(y * (x - x.mean())) / x.std()) ** 2 if x.std() else 0.0
    coarse, fine = (_held_out_fit((x * bins).astype(int), y) for bins in (BINS, 3 * BINS))
    if not (0.02 <= coarse <= 0.2 and coarse > 4 * slope and coarse >= fine):
        return None
    reason = (
        f"Its effect is noisy and has no one direction: {BINS} bins give a held-out R² of "
        f"{coarse:.2f}, and a slope {slope:.2f}."
    )
    return _transform(column, reason, Step(operation="bin"))


def _held_out_fit(bins: np.ndarray, y: np.ndarray) -> float:
    """The R² of predicting each standardised `y` by the mean of the others in its bin."""
    others = np.maximum(np.bincount(bins)[bins] - 1, 1)
    return float(1 - np.mean((y - (np.bincount(bins, y)[bins] - y) / others) ** 2))


def rescale(columns: Sequence[Column]) -> Iterator[Proposal]:
    """For the few columns whose spread is out of all proportion to that of the rest."""
    shapes = {c: c.counts.moments.describe() for c in columns if c.counts.moments}
    spreads = {column: std for column, (_, std, _, _) in shapes.items() if 0 < std < np.inf}
    if len(spreads) < 3:
        return
    ascending = sorted(spreads.values())
    third = (len(ascending) + 1) // 3
    usual = float(np.median(ascending))
    for column, spread in spreads.items():
        wide = spread > FAR_SCALE * max(ascending[-1 - third], 1)
        if wide or spread < min(ascending[third], 1) / FAR_SCALE:
            times = number(float(f"{spread / usual if wide else usual / spread:.2g}"))
            reason = (
                f"Its spread is {times} times {'wider' if wide else 'narrower'} than is usual "
                "here, which misleads distances and penalties."
            )
            flat = shapes[column][3] < -1  # It fills its range, so the range is a sound scale.
            yield _transform(column, reason, Step(operation="min-max" if flat else "standardise"))
