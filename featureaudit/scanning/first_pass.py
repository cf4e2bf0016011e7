"""Pass 1: count each column's values and draw the sample."""

import math
from dataclasses import dataclass
from functools import partial
from itertools import accumulate

import numpy as np
import polars as pl

from featureaudit.config.settings import Kind, Settings
from featureaudit.execution.workers import Workers
from featureaudit.reading.table import Field, Partition, Table
from featureaudit.reading.types.numbers import as_text
from featureaudit.result import Role
from featureaudit.scanning.encoding import Encoder, per_second
from featureaudit.scanning.kinds import kind_of
from featureaudit.scanning.outline import Outline
from featureaudit.scanning.personal import personal_data
from featureaudit.scanning.sampling import lots, sample_rate
from featureaudit.scanning.tally import SKETCH_ERROR, Tally, detached, labels_within

EXACT_CELLS = 12_000_000  # A table this small has every value counted exactly.
MOST_COUNTED = 16_384  # Distinct values, in a larger table.
MOST_LABELS = 10_000
SAMPLE_TEXT_BYTES = 64 << 20
FEWEST_LONG_ROWS = 200  # So many are sampled, whatever they weigh.
LABEL_BYTES = 16 << 20  # Of long labels, shared out among the columns of text.
LARGEST_EXACT_FLOAT = 2**53

Placed = tuple[int, Partition]  # A partition, after the position of its first row.


@dataclass(frozen=True)
class Survey:
    outlines: list[Outline]
    positions: np.ndarray  # Of the sample's rows, which stand in random order.
    rate: float


def placed(table: Table) -> list[Placed]:
    starts = accumulate((partition.rows for partition in table.partitions), initial=0)
    return [pair for pair in zip(starts, table.partitions, strict=False) if pair[1].rows]


def _summarise(
    part: Placed, width: int, rate: float, limit: int, label_bytes: float
) -> tuple[list[Tally], pl.DataFrame, np.ndarray]:
    start, partition = part
    frame = partition.load(range(width))  # Not a time that is derived from them.
    drawn = np.flatnonzero(lots(np.arange(start, start + frame.height)) < rate)
    tallies = [Tally.of(column, limit, label_bytes) for column in frame]
    return tallies, take(frame, drawn), start + drawn


def take(frame: pl.DataFrame, rows: np.ndarray) -> pl.DataFrame:
    return frame if len(rows) == frame.height else pl.DataFrame([*map(detached, frame[rows])])


def survey(table: Table, settings: Settings, roles: dict[int, Role], workers: Workers) -> Survey:
    rows, width = table.rows, len(table.fields)
    text_bytes = max(table.size - 8 * rows * width, 1)
    affordable = max(SAMPLE_TEXT_BYTES / text_bytes, FEWEST_LONG_ROWS / rows)
    rate = min(sample_rate(rows, width), affordable)
    texts = sum(field.storage in ("label", "nested") for field in table.fields)
    label_bytes = LABEL_BYTES / texts if text_bytes > LABEL_BYTES else math.inf
    small = rows * width <= EXACT_CELLS and rows <= 1_000_000
    limit = rows if small else MOST_COUNTED
    tallies: list[Tally] = []
    samples, places = [], []
    for part, sample, drawn in workers.map(
        partial(_summarise, width=width, rate=rate, limit=limit, label_bytes=label_bytes),
        placed(table),
    ):
        tallies = list(map(Tally.merge, tallies, part)) if tallies else part
        samples.append(sample)
        places.append(drawn)
    positions = np.concatenate(places)
    shuffle = np.argsort(lots(positions), kind="stable")
    sample = pl.concat(samples)[shuffle]
    outlines = [
        _outline(i, field, roles.get(i, "feature"), tallies[i], cells, rows, settings, label_bytes)
        for i, (field, cells) in enumerate(zip(table.fields, sample, strict=True))
    ]
    return Survey(outlines, positions[shuffle], rate)


def _outline(
    position: int, field: Field, role: Role, tally: Tally, cells: pl.Series, rows: int,
    settings: Settings, label_bytes: float,
) -> Outline:  # fmt: skip
    kind = settings.reading.kinds.get(field.name) or _kind(field, role, tally, cells)
    as_labels = field.storage in ("label", "nested") or (
        field.storage in ("integer", "float")
        and (kind in ("categorical", "text") or (kind == "identifier" and _beyond_floats(cells)))
    )
    exact = tally.values is not None
    counted = tally if exact else Tally.of(cells, len(cells))
    assert counted.values is not None and counted.counts is not None
    if as_labels:
        encoder, levels, level_rows = _label_levels(counted.values, counted.counts, label_bytes)
    else:
        scale = per_second(cells) if field.storage == "datetime" else 1
        encoder, levels, level_rows = Encoder(), *_number_levels(counted, scale)
    return Outline(
        position=position,
        field=field,
        kind=kind,
        role=role,
        rows=rows,
        missing=rows - tally.present,
        distinct=tally.distinct,
        encoder=encoder,
        levels=levels,
        level_rows=level_rows,
        counted_exactly=exact,
        cells=cells,
        raw=encoder(cells),
        personal=personal_data(field.name, cells),
        kind_given=field.name in settings.reading.kinds,
    )


def _kind(field: Field, role: Role, tally: Tally, cells: pl.Series) -> Kind:
    if role == "key" and tally.present:
        return "identifier"
    # A sketch that errs low must not turn an identifier into a category.
    margin = 1 if tally.values is not None else 1 + 2 * SKETCH_ERROR
    kind = kind_of(field, cells, tally.present, round(tally.distinct * margin))
    is_number = field.storage in ("integer", "float")
    return (
        "numeric"
        if kind == "identifier" and is_number and role in ("target", "time", "weight")
        else kind
    )


def _beyond_floats(cells: pl.Series) -> bool:
    return bool((cells.cast(pl.Float64).abs() >= LARGEST_EXACT_FLOAT).any())


def _label_levels(
    values: pl.Series, counts: np.ndarray, most_bytes: float
) -> tuple[Encoder, np.ndarray, np.ndarray]:
    text, rows = pl.DataFrame({"text": as_text(values), "rows": counts}).sort(
        "rows", "text", descending=[True, False]
    )
    encoder = Encoder(tuple(text.head(min(labels_within(text, most_bytes) or 1, MOST_LABELS))))
    levels = encoder(text)
    order = np.argsort(levels, kind="stable")
    return encoder, levels[order], rows.to_numpy()[order]


def _number_levels(tally: Tally, scale: float) -> tuple[np.ndarray, np.ndarray]:
    assert tally.values is not None and tally.counts is not None
    levels = tally.values.to_numpy().astype(float) / scale
    if (levels[1:] > levels[:-1]).all():
        return levels, tally.counts
    levels, places = np.unique(levels, return_inverse=True)
    return levels, np.bincount(places, tally.counts).astype(np.int64)
