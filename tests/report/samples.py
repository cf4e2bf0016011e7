"""Audits for the report's tests: a small real one, and one with every part of the result filled."""

from datetime import date
from functools import cache

import numpy as np
import polars as pl
from msgspec.structs import replace

import featureaudit
from featureaudit import result as r
from featureaudit.result.storage import as_stored
from tests.helpers import audit_of

# Markup of every format, and a terminal's escape code.
AWKWARD = '<b>x</b></script> & "q" *a* |c| [l](u) @me %{x} \x1b[31m\n'


def table(rows=400, name="plan", label="gold"):
    rng = np.random.default_rng(1)
    age = rng.normal(50, 10, rows).round(1)
    plan = rng.choice([label, "silver", "basic"], rows)
    left = rng.random(rows) < 0.1 + 0.3 * (age > 50) + 0.3 * (plan == label)
    spend = rng.lognormal(3, 1, rows).round(2)
    return {"age": age, name: plan, "spend": spend, "left": np.where(left, "yes", "no")}


def plots(name="plan"):
    line = r.Series(name=name, style="line", y=(0.1, None, 0.3, 0.2), low=(0, 0, 0.2, 0.1),
                    high=(0.2, 0.2, 0.4, 0.3), x=(1.70e9, 1.71e9, 1.72e9, 1.73e9))  # fmt: skip
    bars = [r.Series(name=n, style="bar", y=(3.0, -1.0)) for n in (name, "other")]
    marks = (r.Mark(axis="x", at=1.71e9, until=1.72e9, label=name), r.Mark(axis="y", at=0.2))
    return (
        r.Plot(title=name, series=(line,), x_scale="time", y_scale="share", marks=marks),
        r.Plot(title="Bars", series=tuple(bars), categories=(name, "12"), x_label=name),
        r.Plot(title="Turned", series=tuple(bars), categories=(name, "12"), horizontal=True),
        r.HeatMap(title="Map", rows=(name, "b"), columns=("a", name), measure=name, low=-1,
                  values=((1.0, -0.5), (None, 0.2))),
    )  # fmt: skip


def finding(check, severity, column, **more):
    return r.Finding(
        check=check,
        id=f"{check.partition('/')[2]}-{severity}",
        severity=severity,
        columns=(column,),
        message=f"{column} has a {severity} fault.",
        remedy=f"Mend {column}.",
        **more,
    )


@cache
def plain_audit(name="plan", label="gold"):
    return audit_of(table(name=name, label=label), target="left", depth="quick")


@cache
def full_audit(name="plan", label="gold"):
    """Its findings are made up, so that these tests don't move when a check does."""
    audit = plain_audit(name, label)
    counts = (label, "1,200"), ("b", "90"), ("c", "10,426 rows"), ("d", "481 rows")
    grid = r.Grid(title=name, header=(name, "Rows"), rows=counts)
    leak = r.Proposal(column=name, action="drop", reason="It leaks.")
    accepted = r.Accepted(reason=f"Known: {label}", expires=date(2030, 1, 31))
    findings = (
        finding("leakage/one", "high", name, chart=plots(name)[0], tables=(grid,),
                details=(label,), proposals=(leak,), sampled=True),
        finding("quality/two", "medium", "spend", at="2024-03-01"),
        finding("quality/two", "low", "age"),
        finding("drift/three", "high", "age", accepted=accepted),
    )  # fmt: skip
    statuses = {"leakage/one": "flagged", "leakage/calm": "passed", "quality/two": "flagged",
                "drift/three": "flagged", "drift/idle": "not run"}  # fmt: skip
    score = r.Score(metric="AUC", value=0.712, error=0.02, rows=400, folds="5 folds")
    return as_stored(
        replace(
            audit,
            findings=findings,
            checks=tuple(
                r.CheckRun(check=check, title=check, why="Because.", status=status, value=label)
                for check, status in statuses.items()
            ),
            scores=r.Scores(honest=score, leaky=replace(score, value=0.998)),
            exhibits=(
                r.Exhibit(
                    key="all", section="drift", title=name, text=(label,), charts=plots(name)
                ),
            ),
            recommendations=tuple(
                r.Recommendation(
                    column=c.name,
                    action="drop" if c.name == name else "keep",
                    reason=label,
                    ground="faulty" if c.name == name else None,
                )
                for c in audit.columns
            ),
            changes=r.Changes(
                since="2024-05-01T02:00:00+00:00",
                new=("two-medium",),
                resolved=(r.Resolved(id="x", check="a/b", severity="low", message="Gone now."),),
                notes=(f"{name} is new.",),
            ),
        )
    )


@cache
def loans():
    """A real audit, with a dictionary, a time, a leak, and more columns than have a drawn plot."""
    rng, rows = np.random.default_rng(2), 1500
    age, grade = rng.integers(20, 70, rows), rng.choice(7, rows)
    income = (rng.normal(3000, 400, rows) + 30 * age).round()
    bad = rng.random(rows) < 0.05 + 0.06 * grade + 0.25 * (income < 4000)
    frame = {
        "day": np.datetime64("2024-01-01") + np.arange(rows) * 730 // rows,
        "age": age,
        "grade": np.array(list("ABCDEFG"))[grade],
        "income": income,
        "fee": np.where(bad, 25, 0),
        "note": rng.choice(["a", "b"], rows),
        "branch": rng.choice(["north", "south"], rows),
        **{f"V{n}": rng.integers(0, 3, rows) for n in range(1, 61)},
        "bad": np.where(bad, "yes", "no"),
    }
    dictionary = {
        "column": ["age", "income", "note", "branch"],
        "description": ["In years", "Net income <b>", "Typed by agents", ""],
        "known": ["before", "before", "", ""],
        "protected": ["yes", "", "", ""],
        "keep": ["", "", "", "yes"],
    }
    return featureaudit.audit(
        pl.DataFrame(frame), target="bad", time="day", dictionary=pl.DataFrame(dictionary),
        exclude=["note"], purpose="Approve loans.", owner="Credit risk", depth="quick",
        target_definition="Ninety days late.", checks={"quality/skew": {"enabled": False}},
    ).audit  # fmt: skip


def widened(audit, count, like="age"):
    """The audit with one column repeated under `count` names."""
    (model,) = (column for column in audit.columns if column.name == like)
    names = [f"copy_{place}" for place in range(count)]
    columns = tuple(replace(model, name=name) for name in names)
    return replace(
        audit,
        columns=(*columns, *audit.columns),
        ranking=tuple(r.Ranked(column=name, rank=count - p) for p, name in enumerate(names)),
    )
