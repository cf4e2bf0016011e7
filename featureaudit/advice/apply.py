"""`featureaudit apply`: the recipe, with the audit's own parameters, from one table to a file.

Nothing is learnt from the table at hand, so training and test files are treated alike.
"""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl
from msgspec import structs

from featureaudit.advice import writing
from featureaudit.advice.intake import Reader
from featureaudit.advice.operations import describe, is_ready
from featureaudit.advice.recipe import Entry, Recipe, withheld
from featureaudit.advice.set_aside import Sorter, columns_needed, rules_of
from featureaudit.config.settings import ReadOptions, ReadRequest, Rule
from featureaudit.errors import InputError
from featureaudit.files import protect
from featureaudit.phrasing import counted, listed
from featureaudit.reading.raw import RawTable
from featureaudit.reading.sources import paths
from featureaudit.reading.staging import Stage
from featureaudit.reading.text.streams import checksum
from featureaudit.reading.types.values import untouched
from featureaudit.result import Audit

_REMEDY = "Correct the cell, or say how it is written with --decimal, --date-format or --kind."
MOST_NAMES = 12


def apply_audit(
    audit: Audit,
    data: Any,
    output: Path,
    *,
    reading: ReadOptions | None = None,
    selected_only: bool = False,
    set_aside: Path | None = None,
    rules: Sequence[Rule] = (),
) -> list[str]:
    """Write the table that the audit recommends, and say what was done."""
    output, given = Path(output), reading or ReadOptions()
    for path in filter(None, (output, set_aside)):
        writing.check_format(path)
        protect(paths.files_of([data]), path)
        _protect_audited(audit, path)
    if set_aside and set_aside.resolve() == output.resolve():
        raise InputError("The rows that are set aside need a file of their own.")
    if rules and not set_aside:
        raise InputError("--rule says which rows to set aside, so give --set-aside FILE too.")
    recipe, skipped = _learnt(Recipe.of(audit, selected_only=selected_only, for_model=False), audit)
    to_text = writing.is_text(output)
    known = {*recipe.audited, *audit.provenance.settings.reading.exclude}
    wrote = []
    with closing(Stage()) as stage:
        table = RawTable.of(data, _request(audit, data, given), stage)
        _require(recipe, table.names, given)
        names = [entry.name for entry in recipe.entries if entry.name in table.names]
        reader = Reader.of(audit, names, given, table.typed, _REMEDY)
        new = [name for name in table.names if name not in known]
        passed = [] if selected_only else new
        if not (names or passed):
            raise InputError("The audit's advice leaves no column of this table to write.")
        sorter = _sorter(audit, table, given, rules) if set_aside else None
        written = writing.write(
            _parts(table, reader, recipe, passed, to_text, sorter), output, stage
        )
        if sorter and set_aside:
            aside = writing.write(sorter.set_aside(), set_aside, stage)
            written.formulas += aside.formulas
            wrote = [f"Set aside {counted(aside.rows, 'row')} against the rules, in {set_aside}."]
    shape = f"{counted(written.rows, 'row')} and {counted(written.columns, 'column')}"
    remarks = {
        f"Left as they are, since the audit withholds their values: {_some(skipped)}.": skipped,
        f"{'Passed on' if passed else 'Left out'}, not audited: {_some(new)}.": new,
        f"Put an apostrophe before {counted(written.formulas, 'label')} that a spreadsheet "
        "would run as a formula.": written.formulas,
        "This audit doesn't record its formats and units, so they were inferred from this table. "
        "Audit again to record them.": not audit.dataset.format,
    }
    return [
        *table.notes,
        *_account(audit, recipe, set(table.names)),
        *(remark for remark, applies in remarks.items() if applies),
        f"Wrote {shape} to {output}.",
        *wrote,
    ]


def _sorter(audit: Audit, table: RawTable, given: ReadOptions, rules: Sequence[Rule]) -> Sorter:
    settings = audit.provenance.settings
    rules = rules_of(settings, rules)
    names = columns_needed(rules, settings.key, table)
    reader = Reader.of(audit, names, given, table.typed, _REMEDY)
    formats = {name: reader.formats[name] for name in names if name in reader.formats}
    for name in set(names) - set(formats):
        raise InputError(f"{name!r} was not audited, so a rule can't use it.")
    return Sorter.of(table, replace(reader, formats=formats), rules, settings.key)


def _protect_audited(audit: Audit, output: Path) -> None:
    """By its path, since it may have been edited; and by its content, since it may have moved."""
    if os.path.isfile(output) and (  # noqa: PTH113 - pathlib raises for a long name.
        paths.path_hash(output) in audit.provenance.files
        or (output.name == audit.dataset.name and checksum(output) == audit.dataset.checksum)
    ):
        what = "the file that was audited, or its dictionary"
        raise InputError(f"The output {output} is {what}. Choose another name.")


def _learnt(recipe: Recipe, audit: Audit) -> tuple[Recipe, list[str]]:
    """Without the steps whose parameters the audit may not hold, and the columns that lose one."""
    recipe.refuse_withheld_placeholders()
    entries, skipped = [], []
    for entry in recipe.entries:
        steps = tuple(s for s in entry.steps if is_ready(s))
        entries.append(replace(entry, steps=steps))
        skipped += [entry.name] * (steps != entry.steps)
    if skipped and audit.provenance.settings.redact:
        raise withheld(skipped)
    return replace(recipe, entries=tuple(entries)), skipped


def _request(audit: Audit, data: Any, given: ReadOptions) -> ReadRequest:
    """What was given, over those of the audit's own options that suit this source."""
    own, stored = audit.provenance.settings.reading, audit.dataset.format
    name, audited = paths.display_name(data), audit.dataset.name
    database = paths.is_database(name), paths.is_database(audited)
    alike = all(database) or paths.format_suffix(name) == paths.format_suffix(audited)
    inherited = ["encoding", "separator", "sheet", "kinds"] if alike else []
    if alike and not (given.query or given.table):
        inherited += ["query", "table"]
    return ReadRequest(
        **structs.asdict(given) | {o: getattr(given, o) or getattr(own, o) for o in inherited},
        expected=tuple(column.name for column in audit.columns),
        usual_encoding=stored.encoding if stored else None,
    )


def _is_plain_date(entry: Entry, recipe: Recipe) -> bool:
    combined = any(entry.name in (c.left, c.right) for c in recipe.combinations)
    return entry.kind == "datetime" and entry.role == "time" and not (entry.steps or combined)


def _require(recipe: Recipe, names: list[str], given: ReadOptions) -> None:
    terms = {name for c in recipe.combinations for name in (c.left, c.right)}
    unmodelled = ("target", "group", "key", "weight")
    optional = {*given.exclude, *(e.name for e in recipe.entries if e.role in unmodelled)}
    optional |= {e.name for e in recipe.entries if e.role == "time" and not e.steps}
    recipe.require(names, optional - terms)


def _parts(
    table: RawTable, reader: Reader, recipe: Recipe, passed: list[str], to_text: bool,
    sorter: Sorter | None,
) -> Iterator[dict[str, pl.Series]]:  # fmt: skip
    # Dates that no step touches are copied as written, with their time zones.
    copied = {e.name for e in recipe.entries if to_text and _is_plain_date(e, recipe)}
    for before, raw in table.parts():
        columns = {
            name: raw[name]
            if name in copied and raw[name].dtype == pl.String
            else reader.read(name, raw[name], before)
            for name in reader.formats
        }
        made = recipe.run(columns)
        for name in passed:
            made.setdefault(name, columns[name] if name in columns else untouched(raw[name]))
        for name in made.keys() & reader.formats:
            made[name] = writing.as_read(made[name], reader.formats[name], to_text)
        if sorter:
            kept = sorter.reasons(before, raw) == ""
            made = {name: cells.filter(kept) for name, cells in made.items()}
        yield made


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
