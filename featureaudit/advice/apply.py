"""`featureaudit apply`: the recipe, with the audit's own parameters, from one table to a file.

Nothing is learnt from the table at hand, so training and test files are treated alike.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import polars as pl

from featureaudit.advice import writing
from featureaudit.advice.operations import LEARNT, describe
from featureaudit.advice.recipe import Entry, Recipe, lacking, withheld
from featureaudit.config.settings import ReadOptions
from featureaudit.errors import InputError, UnknownColumn
from featureaudit.files import protect
from featureaudit.phrasing import counted, listed
from featureaudit.reading import open_table, sources
from featureaudit.reading.sources import files_of
from featureaudit.reading.table import Table
from featureaudit.result import Audit

MOST_NAMES = 12


def apply_audit(
    audit: Audit,
    data: Any,
    output: Path,
    *,
    reading: ReadOptions | None = None,
    selected_only: bool = False,
) -> list[str]:
    """Write the table that the audit recommends, and say what was done."""
    output, given = Path(output), reading or ReadOptions()
    writing.check_format(output)
    protect(files_of([data]), output)
    recipe, skipped = _learnt(Recipe.of(audit, selected_only=selected_only, for_model=False), audit)
    options = _options(audit, recipe, data, given, writing.is_text(output))
    with ExitStack() as stack:
        try:
            table = stack.enter_context(open_table(data, options))
        except UnknownColumn as error:
            if error.name in (*given.kinds, *given.exclude):
                raise
            raise lacking([error.name], set(error.known) - recipe.audited) from error
        names = [field.name for field in table.fields]
        _check(audit, recipe, table, given)
        excluded = audit.provenance.settings.reading.exclude
        new = [name for name in names if name not in recipe.audited and name not in excluded]
        passed = [] if selected_only else new
        columns = writing.write(_tables(table, recipe, passed, writing.is_text(output)), output)
    shape = f"{counted(table.rows, 'row')} and {counted(columns, 'column')}"
    return [
        *_account(audit, recipe, set(names)),
        *(
            [f"Left as they are, since the audit withholds their values: {_some(skipped)}."]
            * bool(skipped)
        ),
        *([f"{'Passed on' if passed else 'Left out'}, not audited: {_some(new)}."] * bool(new)),
        f"Wrote {shape} to {output}.",
    ]


def _learnt(recipe: Recipe, audit: Audit) -> tuple[Recipe, list[str]]:
    """Without the steps whose parameters the audit may not hold, and the columns that lose one."""
    recipe.refuse_withheld_placeholders()
    entries, skipped = [], []
    for entry in recipe.entries:
        steps = tuple(s for s in entry.steps if s.operation not in LEARNT or s.numbers or s.labels)
        entries.append(replace(entry, steps=steps))
        skipped += [entry.name] * (steps != entry.steps)
    if skipped and audit.provenance.settings.redact:
        raise withheld(skipped)
    return replace(recipe, entries=tuple(entries)), skipped


def _options(
    audit: Audit, recipe: Recipe, data: Any, given: ReadOptions, to_text: bool
) -> ReadOptions:
    """What was given, over those of the audit's own options that suit this source."""
    own = audit.provenance.settings.reading
    name, audited = sources.display_name(data), audit.dataset.name
    database = sources.is_database(name), sources.is_database(audited)
    alike = all(database) or sources.format_suffix(name) == sources.format_suffix(audited)
    inherited = ["decimal", "date_format", "encoding", "separator", "sheet"] if alike else []
    if alike and not (given.query or given.table):
        inherited += ["query", "table"]
    kinds = recipe.kinds(own.kinds)
    if to_text:  # Dates that no step touches are copied as written, with their time zones.
        kinds |= {e.name: "text" for e in recipe.entries if _is_plain_date(e, recipe)}
    return msgspec.structs.replace(
        given,
        kinds={n: kind for n, kind in kinds.items() if n not in given.exclude} | given.kinds,
        **{option: getattr(given, option) or getattr(own, option) for option in inherited},
    )


def _is_plain_date(entry: Entry, recipe: Recipe) -> bool:
    combined = any(entry.name in (c.left, c.right) for c in recipe.combinations)
    return entry.kind == "datetime" and entry.role == "time" and not (entry.steps or combined)


def _check(audit: Audit, recipe: Recipe, table: Table, given: ReadOptions) -> None:
    terms = {name for c in recipe.combinations for name in (c.left, c.right)}
    optional = {*given.exclude, *(e.name for e in recipe.entries if e.role in ("target", "group"))}
    optional |= {e.name for e in recipe.entries if e.role == "time" and not e.steps}
    recipe.require({field.name for field in table.fields}, optional - terms)
    guessed = recipe.guessed_dates(table)
    if guessed and table.checksum() != audit.dataset.checksum:
        raise InputError(
            f"The dates in {listed(sorted(guessed))} fit both day first and month first, so they "
            "might be read otherwise than in the audit. Give --date-format, such as '%d/%m/%Y'."
        )


def _tables(
    table: Table, recipe: Recipe, passed: list[str], to_text: bool
) -> Iterator[pl.DataFrame]:
    wanted = {*passed, *(entry.name for entry in recipe.entries)}
    fields = {p: field for p, field in enumerate(table.fields) if field.name in wanted}
    if not fields:
        raise InputError("The audit's advice leaves no column of this table to write.")
    days = writing.whole_days(table, list(fields))
    for partition in table.partitions:
        loaded = zip(fields.values(), partition.load(list(fields)), strict=True)
        columns = {field.name: values for field, values in loaded}
        made = recipe.run(columns)
        made |= {name: columns[name] for name in passed if name not in made}
        for field in (field for field in fields.values() if field.name in made):
            made[field.name] = writing.as_read(made[field.name], field, field.name in days, to_text)
        yield pl.DataFrame(made)


def _some(names: list[str]) -> str:
    return listed(names, MOST_NAMES)


def _account(audit: Audit, recipe: Recipe, present: set[str]) -> Iterator[str]:
    for why, names in recipe.left_out.items():
        if here := [name for name in names if name in present]:
            yield f"Left out {counted(len(here), 'column')}, {why}: {_some(here)}."
    kept = [entry for entry in recipe.entries if entry.kept and entry.name in present]
    by_work = defaultdict(list)
    for entry in (entry for entry in kept if entry.steps):
        by_work["; ".join(map(describe, entry.steps))].append(entry.name)
    for work, names in by_work.items():
        yield f"{_some(names)}: {work}."
    for c in recipe.combinations:
        yield f"Added {c.name}, the {c.operation} of {c.left} and {c.right}."
    doubtful = {advice.column for advice in audit.recommendations if advice.action == "review"}
    if review := [entry.name for entry in kept if entry.name in doubtful]:
        yield f"Kept, but still to be reviewed: {_some(review)}."
