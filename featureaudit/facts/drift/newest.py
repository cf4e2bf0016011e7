"""The wording, the id and the chart of a fault in the newest rows."""

from collections.abc import Callable, Sequence
from typing import Any

from featureaudit.analyses.arrivals import Arrivals, arrivals_of
from featureaudit.analyses.departures import Series as Signals
from featureaudit.analyses.departures import Spell
from featureaudit.analyses.references import Reference
from featureaudit.config.settings import SEVERITIES, Severity
from featureaudit.errors import NotRun
from featureaudit.facts.drift.severity import review
from featureaudit.facts.fact import Fact
from featureaudit.phrasing import counted
from featureaudit.result import Mark, Plot, Series
from featureaudit.result.findings import finding_id
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan

OVER = "Later loads are normal, but these rows are still as they came. Reload or leave them out."


def previous_run(references: Sequence[Reference]) -> Reference:
    if found := [reference for reference in references if reference.watch]:
        return found[0]
    raise NotRun("It needs an earlier run: use `featureaudit run`, or give --previous.")


def arrivals_in(scan: Scan, references: Sequence[Reference]) -> Arrivals:
    watch = previous_run(references).watch
    assert watch is not None
    arrivals = arrivals_of(scan, watch)
    if not arrivals.before.sightings:
        raise NotRun("The earlier run kept no figures by period. The next one can compare.")
    return arrivals


def judged(arrivals: Arrivals) -> str:
    """What a check measured, for the table of checks."""
    unit, new = arrivals.calendar.unit, arrivals.new
    if not new:
        return f"No complete {unit} has arrived since the last run."
    if not arrivals.seasoned:
        return f"Too few like {unit}s are known as yet to give a normal range."
    earlier = sum(number < new[0] for number in arrivals.periods)
    return f"Held {counted(len(new), f'new {unit}')} against {earlier:,} before."


def when(arrivals: Arrivals, spell: Spell[Any]) -> str:
    """As in "on 2026-03-14"."""
    calendar = arrivals.calendar
    if not arrivals.dated:
        return f"in the run of {spell.at}" if spell.first == spell.last else f"since {spell.at}"
    if spell.first < spell.last:
        return f"from {spell.at} to {calendar.iso(spell.last)}"
    return f"on {spell.at}" if calendar.unit == "day" else f"in the {calendar.unit} of {spell.at}"


def spell_fact(
    scan: Scan,
    arrivals: Arrivals,
    spell: Spell[Any],
    column: Column | None,
    severity: Severity,
    predicate: str,
    figures: str,
    remedy: str,
    chart: Plot | None,
    formerly: str = "",
) -> Fact:
    """`formerly` is the check that tells of the same fault until there is a normal range."""
    columns = (column.name,) if column else ()
    subject = "The table" if column is None else column.name
    subject = f"The target {subject}" if column and column.role == "target" else subject
    latest = "; in the latest, " if spell.first < spell.last else ": "
    predicate = f"{predicate} {when(arrivals, spell)}{latest * bool(figures)}{figures}"
    # Once told, a fault that has ended should not hold the gate shut.
    past = spell.over and spell.told
    severity = "low" if past else min(severity, spell.told or severity, key=SEVERITIES.index)
    inherits = formerly and not arrivals.growing
    return Fact(
        severity=severity,
        columns=columns,
        message=f"{subject} {predicate}.",
        remedy=OVER if past else remedy,
        at=spell.at,
        until=arrivals.calendar.iso(spell.last) if spell.over and arrivals.dated else None,
        chart=chart,
        key=f"from {spell.at}",
        proposals=review(scan, column, severity, f"It {predicate}.") if column else (),
        group=f"load of {spell.at}",
        aliases={finding_id(formerly, columns, "previous run"): None} if inherits else {},
    )


def course(
    arrivals: Arrivals,
    spell: Spell[Any],
    title: str,
    signals: Signals,
    place: int,
    shown: Callable[[float], float],
    is_share: bool = True,
) -> Plot:
    """One of the signals over the periods, with the spell shaded."""
    calendar, half = arrivals.calendar, arrivals.calendar.seconds / 2
    ahead = arrivals.after.ahead
    x = tuple(calendar.start(number - ahead) for number in signals.periods.tolist())
    y = tuple(map(shown, signals.values[:, place].tolist()))
    start, end = (calendar.start(number - ahead) for number in (spell.first, spell.last))
    return Plot(
        title=f"{title}, by {calendar.unit}",
        series=(Series(name=title, style="line", x=x, y=y),),
        x_scale="time",
        y_scale="share" if is_share else "number",
        marks=(Mark(axis="x", at=start - half, until=end + half),),
        reading="The shaded stretch is outside the normal range.",
    )
