"""Both passes over a table."""

from collections.abc import Sequence
from dataclasses import fields

import numpy as np
import polars as pl

from featureaudit.config.settings import CheckOptions, Settings
from featureaudit.errors import InputError
from featureaudit.execution.workers import Workers
from featureaudit.reading.table import Table
from featureaudit.result import Role
from featureaudit.scanning.column import Column
from featureaudit.scanning.date_parts import given_parts, time_axis
from featureaudit.scanning.disclosure import Disclosure
from featureaudit.scanning.first_pass import placed, survey
from featureaudit.scanning.late_labels import without_late_labels
from featureaudit.scanning.outline import Outline
from featureaudit.scanning.periods import plan_periods
from featureaudit.scanning.personal import why_private
from featureaudit.scanning.placeholders import find_placeholders
from featureaudit.scanning.plan import ColumnPlan, plan_column, real_levels
from featureaudit.scanning.rereading import Rereader
from featureaudit.scanning.row_hashes import hash_share, merge_hashes
from featureaudit.scanning.sampling import class_rates, lots
from featureaudit.scanning.scan import Scan
from featureaudit.scanning.second_pass import ColumnCounts, Counter
from featureaudit.scanning.task import class_named, task_of


def scan_table(table: Table, settings: Settings, workers: Workers) -> Scan:
    found = survey(table, settings, _roles(table, settings), workers)
    if time := _with_role(found.outlines, "time"):
        _check_time(time)
    else:
        time, table = time_axis(table, found.outlines, found.positions, settings.time)
    table, late = without_late_labels(table, _with_role(found.outlines, "target"), time, settings)
    if late and late.masked:
        found = survey(table, settings, _roles(table, settings), workers)
    outlines = found.outlines
    masks = settings.checks.get("quality/disguised-missing", CheckOptions()).enabled
    placeholders = find_placeholders(outlines) if masks else [()] * len(outlines)
    target, group = (_with_role(outlines, role) for role in ("target", "group"))
    target = None if late and target and target.distinct < 2 else target  # It has yet to arrive.
    task = task_of(target, placeholders[target.position], settings.task) if target else None
    if time and time.position == len(outlines):  # It is put together from several columns.
        outlines, placeholders = [*outlines, time], [*placeholders, ()]
    time = time and outlines[time.position]
    if weight := _with_role(outlines, "weight"):
        _check_weight(weight)

    classes = target.distinct if target and task != "regression" else settings.bins
    plans = [plan_column(o, placeholders[o.position], settings, classes) for o in outlines]
    positive = None
    if target and task and settings.positive is not None:
        positive = class_named(settings.positive, target, plans[target.position], task)
    tops_up = target and task != "regression" and found.rate < 1
    counter = Counter(
        plans=plans,
        target=target.position if target else None,
        time=time.position if time else None,
        periods=plan_periods(time, placeholders[time.position]) if time else None,
        rate=found.rate,
        class_rates=_class_rates(target, plans, found.rate) if target and tops_up else None,
        compared=[o.position for o in found.outlines if not o.like_a_key and o is not target],
        hash_share=hash_share(table.rows),
    )
    counts: list[ColumnCounts] = []
    hashes, extras, places = [], [], []
    for part in workers.map(counter, placed(table)):
        counts = list(map(ColumnCounts.merge, counts, part.columns)) if counts else part.columns
        hashes.append(part.row_hashes)
        extras.append(part.extra)
        places.append(part.extra_positions)

    extra_positions = np.concatenate(places)
    shuffle = np.argsort(lots(extra_positions), kind="stable")
    extra = pl.concat(extras)[shuffle]
    gates = (_gate(o, found.positions, settings, o is time) for o in outlines)
    columns = tuple(map(_column, outlines, plans, counts, extra, gates))
    complete = len(found.positions) == table.rows
    return Scan(
        table=Rereader(table, workers, found.positions if complete else None),
        columns=columns[: len(table.fields)],
        target=columns[target.position] if target else None,
        task=task,
        late=late,
        time=columns[time.position] if time else None,
        periods=counter.periods,
        group=columns[group.position] if group else None,
        segment=columns[table.position(settings.segment, "--segment")]
        if settings.segment
        else None,
        positions=np.concatenate([found.positions, extra_positions[shuffle]]),
        drawn=len(found.positions),
        row_hashes=merge_hashes(hashes),
        hash_share=counter.hash_share,
        positive=positive,
    )


def _roles(table: Table, settings: Settings) -> dict[int, Role]:
    named: dict[Role, str | None] = {
        "target": settings.target,
        "time": None if given_parts(table, settings.time) else settings.time,
        "group": settings.group,
        "weight": settings.weight,
    }
    roles: dict[int, Role] = {table.position(name, "--key"): "key" for name in settings.key}
    roles |= {table.position(n, f"--{role}"): role for role, n in named.items() if n is not None}
    if settings.segment and settings.segment in (settings.target, settings.time):
        raise InputError(f"{settings.segment!r} is the target or time, so it can't be the segment.")
    for name in settings.show:
        table.position(name, "--show")
    for name in settings.edges:
        if table.fields[table.position(name, "--edges")].storage not in ("integer", "float"):
            raise InputError(f"--edges needs a column of numbers, and {name!r} is not one.")
    return roles


def _with_role(outlines: Sequence[Outline], role: str) -> Outline | None:
    return next((outline for outline in outlines if outline.role == role), None)


def _check_time(time: Outline) -> None:
    if time.field.day_order_guessed:
        raise InputError(
            f"The dates in the time column {time.name!r} are ambiguous: the day, the month and "
            "the year fit more than one order. Settle it with --date-format, such as '%d/%m/%Y' "
            "for day first or '%m/%d/%Y' for month first."
        )
    if not time.ordered or not np.isfinite(time.levels).any():
        raise InputError(
            f"The time column {time.name!r} holds neither dates nor numbers. If they are dates, "
            "give their form with --date-format, such as '%d.%m.%Y'."
        )


def _check_weight(weight: Outline) -> None:
    levels = weight.levels
    numbers = weight.ordered and weight.kind != "datetime" and np.isfinite(levels).all()
    if weight.missing or not numbers or levels[0] < 0 or not levels[-1]:
        raise InputError(
            f"The weight column {weight.name!r} must hold a number of 0 or more on every row, "
            "and not 0 on all."
        )


def _class_rates(target: Outline, plans: list[ColumnPlan], rate: float) -> np.ndarray:
    plan = plans[target.position]
    levels, rows = real_levels(target, plan.placeholders)
    class_rows = np.bincount(plan.binning(levels), rows, plan.binning.size - 1)
    return np.append(class_rates(class_rows, rate), 0.0)  # A missing target needs no topping up.


def _gate(outline: Outline, positions: np.ndarray, settings: Settings, is_time: bool) -> Disclosure:
    trusted = outline.name in settings.show
    clock = is_time and outline.field.storage != "datetime"  # Its long numbers are no accounts.
    private = "" if trusted or clock else why_private(outline, positions)
    return Disclosure(outline, private, settings.redact, trusted)


def _column(
    outline: Outline, plan: ColumnPlan, counts: ColumnCounts, extra: pl.Series, show: Disclosure
) -> Column:
    known = {field.name: getattr(outline, field.name) for field in fields(outline)}
    if len(extra):
        known["cells"] = pl.concat([outline.cells, extra])
        known["raw"] = np.concatenate([outline.raw, outline.encoder(extra)])
    return Column(**known, plan=plan, counts=counts, show=show)
