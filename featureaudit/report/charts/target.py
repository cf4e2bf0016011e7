"""A feature's target plots, from its `Relation`."""

import math
from dataclasses import dataclass

from featureaudit.phrasing import number
from featureaudit.report.charts.axes import day
from featureaudit.report.charts.cross import CrossPlot
from featureaudit.report.text import shortened
from featureaudit.report.wording import outcome
from featureaudit.result import Audit, ColumnProfile, Mark, Plot, Relation, Series, Target

MOST_CLASSES = 6
Z = 1.96


@dataclass(frozen=True)
class TargetPlots:
    column: ColumnProfile
    relation: Relation
    cross: CrossPlot
    boxes: CrossPlot | None
    densities: Plot | None


def target_plots(audit: Audit, columns: list[ColumnProfile]) -> list[TargetPlots]:
    target = audit.target
    if target is None:
        return []
    profile = next(column for column in audit.columns if column.name == target.name)
    return [
        TargetPlots(c, r, _of_shares(c, r, target), _by_class(c, r, target), _densities(c, r))
        if r.counts
        else TargetPlots(c, r, _of_means(c, r, profile), None, None)
        for c in columns
        if (r := c.relation)
    ]


def by_period(audit: Audit) -> Plot | None:
    """The target over time."""
    stability, target = audit.stability, audit.target
    if stability is None or target is None or not stability.outcomes:
        return None
    name, _ = outcome(audit)
    return Plot(
        title=f"{name} by period",
        series=(Series(name=name, style="line", y=stability.outcomes),),
        categories=stability.periods,
        y_label=f"Share where {target.event}" if target.event else name,
        y_scale="share" if target.event else "number",
    )


def wilson(hits: int, rows: int) -> tuple[float, float]:
    """The 95% interval of a share."""
    middle = (hits + Z**2 / 2) / (rows + Z**2)
    half = Z * math.sqrt(hits * (rows - hits) / rows + Z**2 / 4) / (rows + Z**2)
    return round(max(middle - half, 0), 6), round(min(middle + half, 1), 6)


def _of_shares(column: ColumnProfile, relation: Relation, target: Target) -> CrossPlot:
    def shares(classes: list[int]) -> tuple[float, ...]:
        return tuple(round(sum(row[c] for c in classes) / sum(row), 6) for row in relation.counts)

    name, overall = shortened(target.name, 40), None
    if len(target.classes) == 2:
        low, high = zip(*(wilson(row[1], sum(row)) for row in relation.counts), strict=True)
        series = [Series(name=target.classes[1], style="bar", y=shares([1]), low=low, high=high)]
        measure = f"Share where {name} is {shortened(target.classes[1], 30)}"
        overall = target.counts[1] / target.rows
    else:
        by_size = sorted(range(len(target.classes)), key=lambda c: -target.counts[c])
        shown, others = sorted(by_size[:MOST_CLASSES]), by_size[MOST_CLASSES:]
        series = [Series(name=target.classes[c], style="bar", y=shares([c])) for c in shown]
        if others:
            rest = target.classes[others[0]] if len(others) == 1 else f"{len(others)} other classes"
            series.append(Series(name=rest, style="bar", y=shares(others)))
        measure = f"Share of each class of {name}"
    return CrossPlot(
        title=column.name,
        measure=measure,
        labels=relation.bins,
        rows=relation.rows,
        shares=tuple(series),
        overall=overall,
        reading=relation.reading,
    )


def _of_means(column: ColumnProfile, relation: Relation, target: ColumnProfile) -> CrossPlot:
    name = shortened(target.name, 40)
    return CrossPlot(
        title=column.name,
        measure=f"Mean and spread of {f'the percentile of {name}' if target.hidden else name}",
        labels=relation.bins,
        rows=relation.rows,
        boxes=relation.boxes,
        unit="time" if target.kind == "datetime" and not target.hidden else "number",
        overall=50 if target.hidden else target.mean,
        reading=relation.reading,
    )


def _by_class(column: ColumnProfile, relation: Relation, target: Target) -> CrossPlot | None:
    means = sorted((box.mean, box.label) for box in relation.boxes if box.mean is not None)
    if not means:
        return None
    spell = day if column.kind == "datetime" else number
    (low, lowest), (high, highest) = means[0], means[-1]
    reading = f"The mean is {spell(high)} where {target.name} is {highest}"
    reading += f", against {spell(low)} where it is {lowest}." if len(means) > 1 else "."
    largest = len(relation.boxes) < len(target.classes)
    return CrossPlot(
        title=column.name,
        measure=f"Mean and spread in {'the largest classes' if largest else 'each class'}",
        labels=tuple(box.label for box in relation.boxes),
        rows=tuple(box.rows for box in relation.boxes),
        boxes=relation.boxes,
        of_classes=True,
        unit="time" if column.kind == "datetime" else "number",
        reading=reading,
    )


def _densities(column: ColumnProfile, relation: Relation) -> Plot | None:
    densities = relation.densities
    if densities is None:
        return None
    steps = len(densities.curves[0]) - 1
    low, high = densities.low, densities.high
    grid = tuple(
        float(f"{low * (1 - i / steps) + high * (i / steps):.10g}") for i in range(steps + 1)
    )
    return Plot(
        title=column.name,
        series=tuple(
            Series(name=box.label, style="line", x=grid, y=curve)
            for box, curve in zip(relation.boxes, densities.curves, strict=True)
        ),
        y_label="Relative density; dashed: the means",
        x_scale="time" if column.kind == "datetime" else "number",
        marks=tuple(
            Mark(axis="x", at=box.mean, label=box.label)
            for box in relation.boxes
            if box.mean is not None and low <= box.mean <= high
        ),
    )
