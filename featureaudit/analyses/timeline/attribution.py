"""Whether a change belongs to one segment, to the mix of segments, or to all of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from featureaudit import phrasing
from featureaudit.analyses.segments import Segment, Segmentation, scatter
from featureaudit.analyses.timeline.change import STATES, Change
from featureaudit.analyses.timeline.segment_screening import measured
from featureaudit.analyses.timeline.timeline import Timeline

REACHES = (1 / 24, 1 / 6, 1.0)  # Shares of the rows on each side: trends and seasons favour few.
SURE = 3.5  # In standard errors.
LASTING = 0.4  # The share of its first size that a step must keep.
REST = 0.35  # The share of a change that may be left over once it is explained.


@dataclass(frozen=True)
class Contrast:
    """Before and after a date × segments; last, the rows that are in no segment."""

    rows: np.ndarray
    sums: np.ndarray
    variance: float  # Of a row, within its segment and side.

    @cached_property
    def shares(self) -> np.ndarray:
        return self.rows / self.rows.sum(axis=1, keepdims=True)

    @cached_property
    def jumps(self) -> np.ndarray:
        return np.diff(self.sums / np.maximum(self.rows, 1), axis=0)[0] * (self.weights > 0)

    @cached_property
    def weights(self) -> np.ndarray:
        """A jump's variance is that of a row over this."""
        return self.rows.prod(axis=0) / np.maximum(self.rows.sum(axis=0), 1)

    @property
    def whole(self) -> "Contrast":
        return replace(self, rows=self.rows.sum(1)[:, None], sums=self.sums.sum(1)[:, None])

    def within(self, without: int | None = None) -> tuple[float, float]:
        """The mean jump within segments, which their mix does not affect; and its error."""
        weights = self.weights * (np.arange(len(self.weights)) != without)
        if not weights.any():
            return 0.0, np.inf
        return weights @ self.jumps / weights.sum(), np.sqrt(self.variance / weights.sum())

    def departure(self, code: int) -> float:
        """Of one segment's jump from the others', in standard errors. Those are the wider, the
        more the others differ among themselves.
        """
        rest, error = self.within(without=code)
        z = (self.jumps - rest) / np.sqrt(self.variance / self.weights + error**2)
        others = np.delete(z, code)[np.delete(self.weights, code) > 0]
        return float(z[code] / np.maximum(scatter(others), 1.0))


def _contrasts(timeline: Timeline, change: Change, segments: Segmentation) -> Iterator[Contrast]:
    """Over several reaches, and signed so that the change is a rise."""
    codes, size = segments.codes[timeline.rows], segments.size + 1
    figures = _figures(timeline, change, codes if change.segment else np.zeros_like(codes))
    end = change.stop if change.start and change.stop else timeline.size
    for share in REACHES:
        reach = round(share * timeline.size)
        places = np.arange(max(change.edge - reach, 0), min(change.edge + reach, end))
        places = places[~np.isnan(figures[places])]
        cells, own = codes[places] + size * (places >= change.edge), figures[places]
        rows, sums = (np.bincount(cells, w, 2 * size).reshape(2, size) for w in (None, own))
        if rows.sum(axis=1).all():
            squares = own @ own - (sums**2 / np.maximum(rows, 1)).sum()
            variance = max(float(squares), 1e-9) / max(len(own) - int(np.count_nonzero(rows)), 1)
            yield Contrast(rows, sums if change.start else -sums, variance)


def _figures(timeline: Timeline, change: Change, codes: np.ndarray) -> np.ndarray:
    """One for each place, which the change makes larger."""
    values, sign = change.column.values[timeline.rows], change.direction or 1
    if change.column is timeline.time:
        return np.zeros(timeline.size)
    if change.kind in ("empty", "missing"):
        return sign * np.isnan(values).astype(float)
    if change.values:
        flags = np.where(np.isnan(values), np.nan, np.isin(values, change.values))
        return flags if change.gains else -flags
    if change.trace and change.trace.style == "correlation":
        return sign * change.trace.figures
    if change.unit and not change.unit.offset:
        return sign * np.log(np.where(values == 0, np.nan, np.abs(values)))
    figures = measured(timeline, change.column)
    if change.kind in ("spread", "shape"):
        known = ~np.isnan(figures)
        means = np.bincount(codes, np.nan_to_num(figures)) / np.bincount(codes, known)
        figures = np.abs(figures - means[codes])
    return sign * figures


def sets_it_apart(timeline: Timeline, change: Change, errors: float) -> bool:
    """Whether a segment's change is twice that of the others, and so many errors beyond it."""
    assert change.segment is not None
    if change.column is timeline.time:  # Its rows were counted against the others' already.
        return True
    code, contrasts = change.segment.code, list(_contrasts(timeline, change, change.segment.of))

    def excess(contrast: Contrast) -> float:
        return float(contrast.jumps[code] - contrast.within(without=code)[0])

    def apart(contrast: Contrast) -> bool:
        if not contrast.weights[code] or not 0 < contrast.jumps[code] < 2 * excess(contrast):
            return False
        lasts = excess(contrasts[-1]) >= LASTING * excess(contrasts[0])  # Unlike a spike.
        return change.kind in STATES or (lasts and contrast.departure(code) >= errors)

    return any(map(apart, contrasts))


def explained(
    timeline: Timeline, change: Change, segmentations: Sequence[Segmentation], local: list[Change]
) -> Change:
    """A change in the whole table, with the segment or the mix that accounts for it, if one does.

    `local` are the changes within segments.
    """
    if change.kind == "gap":
        return change
    near = [other for other in local if other.meets(change, timeline)]
    for other in near:
        assert other.segment is not None
        if other.doubtful > change.doubtful or other.column is not change.column:
            continue
        if not goes_beyond(timeline, change, other.segment):
            return replace(change, segment=other.segment, account=other)
    for segments in segmentations:
        if segments.column is change.column:
            if segment := _whose_rows(timeline, change, segments, near):
                return replace(change, segment=segment)
            continue
        for contrast in _contrasts(timeline, change, segments):
            if (code := _culprit(change, contrast)) is not None and code < segments.size:
                return replace(change, segment=Segment(segments, code))
            if _is_mix(contrast):
                return replace(change, mix=_mix(segments, contrast), innocent=segments.named)
    return change


def goes_beyond(timeline: Timeline, change: Change, segment: Segment) -> bool:
    """Whether the change is there without the segment too."""

    def remains(contrast: Contrast) -> bool:
        if change.kind == "count":
            return bool(_volume_explained(change, contrast)[segment.code] < 1 - REST)
        rest, error = contrast.within(without=segment.code)
        return bool(rest >= max(REST * contrast.whole.jumps[0], 2 * error))

    return all(map(remains, _contrasts(timeline, change, segment.of)))


def _whose_rows(
    timeline: Timeline, change: Change, segments: Segmentation, near: list[Change]
) -> Segment | None:
    """The one segment whose rows come or go, as a change in its own column shows."""
    moved = {c.segment for c in near if c.column is timeline.time}
    if change.kind == "levels" and change.direction:
        codes = np.flatnonzero(np.isin(segments.values, change.values)).tolist()
        moved = {Segment(segments, code) for code in codes}
    own = [segment for segment in moved if segment and segment.of is segments]
    return own[0] if len(own) == 1 else None


def _volume_explained(change: Change, contrast: Contrast) -> np.ndarray:
    """For each segment, the part of the jump in rows that the others would not have made."""
    before, after = 1 - contrast.shares
    return np.nan_to_num(np.log2(before / after) / (change.direction * change.size))


def _culprit(change: Change, contrast: Contrast) -> int | None:
    if change.kind == "count":
        parts = _volume_explained(change, contrast)
        return int(parts.argmax()) if parts.max() >= 1 - REST else None
    code = int((contrast.jumps * contrast.weights).argmax())
    (rest, error), within = contrast.within(without=code), contrast.within()[0]
    alone = abs(rest) + error <= REST * within and within >= contrast.whole.jumps[0] / 2
    return code if alone and contrast.departure(code) >= SURE else None


def _is_mix(contrast: Contrast) -> bool:
    (within, error), jump = contrast.within(), contrast.whole.jumps[0]
    return bool(abs(within) + error <= REST * jump and jump - within >= SURE * error)


def _mix(segments: Segmentation, contrast: Contrast) -> str:
    """In words, with the segment that adds most to the change."""
    means = contrast.sums.sum(axis=0) / np.maximum(contrast.rows.sum(axis=0), 1)
    parts = np.diff(contrast.shares, axis=0)[0] * (
        means - contrast.sums.sum() / contrast.rows.sum()
    )
    segment = Segment(segments, int(parts[:-1].argmax()))
    old, new = (phrasing.percent(round(share, 2)) for share in contrast.shares[:, segment.code])
    name = segments.column.name
    return (
        f"That comes from the mix of {name}, and not from a change within any {name}: "
        f"{segment.shown.value} goes from {old} to {new} of the rows."
    )
