"""The options that several commands share."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, get_args

import click

from featureaudit.config.settings import SEVERITIES, Depth, Kind, Paper, Task

Decorator = Callable[[Any], Any]
PATH = click.Path(path_type=Path, readable=False)
SOURCE = click.Path(readable=False)  # Kept as typed, since it may be a URL; completes as a path.


class Assignment(click.ParamType):
    """A value such as COL=KIND. A column's name may itself hold an equals sign."""

    name = "assignment"

    def __init__(self, form: str, read: Callable[[str], Any] = str, first: bool = False) -> None:
        self.form, self.read, self.split = form, read, str.partition if first else str.rpartition

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return self.form

    def convert(self, value: str, param: Any, ctx: Any) -> tuple[str, Any]:
        name, _, given = self.split(value, "=")
        if name and given.strip():
            with suppress(ValueError):
                return name, self.read(given.strip())
        raise click.BadParameter(f"{value!r} is not of the form {self.form}.", ctx, param)


def examples(*commands: str) -> str:
    return "\b\nExamples:\n" + "\n".join(f"  featureaudit {command}" for command in commands)


def together(*decorators: Decorator) -> Decorator:
    def decorate(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _repeated(flag: str, name: str, form: Assignment, text: str) -> Decorator:
    return click.option(flag, name, type=form, multiple=True, help=f"{text} Repeatable.")


def _numbers(text: str) -> list[float]:
    return [float(number) for number in text.split(",")]


# fmt: off
roles = together(
    click.option("--target", metavar="COL", help="The column to predict."),
    click.option("--time", metavar="COL", help="When each row was known; by default, an inferred "
                 "date column."),
    click.option("--group", metavar="COL", help="The entity that rows belong to, such as a "
                 "customer; folds keep it whole."),
    click.option("--key", metavar="COL", multiple=True, help="The column that identifies a row; "
                 "it matches rows with an earlier extract given as --reference. Repeatable."),
    click.option("--segment", metavar="COL", help="Look for faults within each level of this "
                 "column; by default, the group and a few suitable columns."),
    click.option("--weight", metavar="COL", help="How much each row counts in the score."),
    click.option("--task", type=click.Choice(get_args(Task)), help="What kind of target it is; "
                 "by default, inferred."),
    click.option("--positive", metavar="LABEL", help="The target's class of interest."),
    click.option("--label-delay", metavar="30d", help="How long the target takes to arrive."),
)
rules = together(
    click.option("--rule", "rules", metavar="SQL", multiple=True, help="A condition that every "
                 "row must meet, such as 'age BETWEEN 18 AND 110'. Repeatable."),
    click.option("--where", metavar="SQL", help="Audit only the rows that meet this condition."),
)
flagged_rows = click.option("--flagged-rows", type=PATH, metavar="FILE", help="Write a line for "
                            "each flagged cell, with its raw value: .csv, .parquet or .xlsx.")
declarations = together(
    _repeated("--known", "known", Assignment("COL=before|after"), "Whether a column is known "
              "before the moment of prediction, or only after it, and so left out."),
    click.option("--dictionary", type=SOURCE, metavar="FILE", help="A table with the header "
                 "column,description,known,protected,keep."),
)
reference = click.option("--reference", type=SOURCE, metavar="DATA|AUDIT.json", help="Another "
                         "table, or an earlier audit, to compare with.")
depth = click.option("--depth", type=click.Choice(get_args(Depth)), help="quick fits no models; "
                     "deep adds the costly ones. Default: standard.")
reading = together(
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    click.option("--query", metavar="SQL", help="The query to run on a database."),
    click.option("--table", metavar="NAME", help="The table to read from a database."),
    click.option("--encoding", metavar="NAME", help="The text's encoding, such as cp1252."),
    click.option("--separator", metavar="CHAR", help="The character between fields."),
    click.option("--header-row", type=int, metavar="N", help="The line of a text file, or the "
                 "row of a sheet, that names the columns."),
    click.option("--no-header", is_flag=True, default=None, help="The first row is data; the "
                 "columns are column_1 and so on."),
    click.option("--missing", metavar="TEXT", multiple=True, help="Further text that stands for "
                 "a missing value. Repeatable."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    click.option("--date-format", metavar="FORMAT", help="How dates are written, such as "
                 "%d/%m/%Y."),
    _repeated("--kind", "kinds", Assignment("COL=KIND"), "Treat a column as one of: "
              f"{', '.join(get_args(Kind))}."),
    click.option("--exclude", metavar="COL", multiple=True, help="Leave a column out. Repeatable."),
)
tuning = together(
    click.option("--bins", type=int, metavar="N", help="Equal-frequency bins per number. "
                 "Default: 10."),
    _repeated("--edges", "edges", Assignment("COL=1,2,3", _numbers), "Cut a column at these "
              "values."),
    click.option("--skip", metavar="CHECK", multiple=True, help="Turn a check off. Repeatable."),
    _repeated("--severity", "severities", Assignment("CHECK=LEVEL"), "Give a check's findings "
              "this severity."),
    _repeated("--threshold", "thresholds", Assignment("CHECK:NAME=VALUE", float), "Change a "
              "threshold; `explain CHECK` lists them."),
    _repeated("--accept", "accepted", Assignment("ID=REASON", first=True), "Accept a finding: "
              "it stays in the report, and passes the gate."),
    click.option("--scheduler", metavar="ADDRESS", help="Scan the partitions on this Dask "
                 "cluster."),
)
outputs = together(
    click.option("-o", "--output", "outputs", type=PATH, metavar="FILE", multiple=True,
                 help="A report to write: .html, .pdf, .json, .md or .xml (JUnit). Repeatable."),
    click.option("--charts", type=PATH, metavar="DIR", help="Also export the charts as SVG files."),
)
cover = together(
    click.option("--title", help="The report's title."),
    click.option("--author", help="The author, for the cover."),
    click.option("--purpose", metavar="TEXT", help="What the model is for."),
    click.option("--owner", metavar="NAME", help="Who answers for the table."),
    click.option("--target-definition", metavar="TEXT", help="What the target means."),
    click.option("--paper", type=click.Choice(get_args(Paper)), help="The PDF's page size. "
                 "Default: A4."),
)
privacy = together(
    click.option("--redact/--no-redact", default=None, help="Also hide category labels, "
                 "extremes and cut points."),
    click.option("--show", metavar="COL", multiple=True, help="Show the values of a column that "
                 "was withheld by mistake. Repeatable."),
)
gate = together(
    click.option("--fail-on", type=click.Choice(SEVERITIES), help="Exit with 1 if a finding is "
                 "this severe, or more."),
    click.option("--new-only/--no-new-only", default=None, help="Fail only on findings that are "
                 "new or worse since the previous run."),
)
quiet = click.option("-q", "--quiet", is_flag=True, help="Print only errors and news.")
# fmt: on


def given(values: dict[str, Any]) -> dict[str, Any]:
    """The options that the user typed, under the names and in the shapes of the config file."""
    typed = {name: value for name, value in values.items() if value not in (None, ())}
    checks: dict[str, dict[str, Any]] = {name: {"enabled": False} for name in typed.pop("skip", ())}
    for name, severity in typed.pop("severities", ()):
        checks.setdefault(name, {})["severity"] = severity
    for place, value in typed.pop("thresholds", ()):
        name, _, threshold = place.partition(":")
        checks.setdefault(name, {}).setdefault("thresholds", {})[threshold] = value
    if checks:
        typed["checks"] = checks
    for name in typed.keys() & {"kinds", "edges", "known"}:
        typed[name] = dict(typed[name])
    if "accepted" in typed:
        typed["accepted"] = [{"id": id_, "reason": reason} for id_, reason in typed["accepted"]]
    return typed


def stem_of(data: str) -> str:
    """A name for a source that is fit for a file: `loans` for `data/loans.csv.gz`."""
    from featureaudit.reading.sources.paths import display_name, is_database, is_remote

    if is_database(data):  # Its URL may hold a password.
        return "database"
    data = display_name(data) if is_remote(data) else data
    return re.sub(r"[^\w-]+", "-", Path(data).name.partition(".")[0]).strip("-_")[:80] or "data"
