"""The data dictionary: a table with a row for each column that the user describes."""

import logging
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing
from typing import Any, cast, get_args

from msgspec.structs import replace

from featureaudit.config.settings import ReadRequest, Timing
from featureaudit.errors import InputError, did_you_mean, unknown_column
from featureaudit.phrasing import listed
from featureaudit.reading.raw import RawTable
from featureaudit.reading.staging import Stage
from featureaudit.reading.types.numbers import as_text
from featureaudit.reading.types.spellings import MISSING, NO, YES, tidy
from featureaudit.reading.types.values import simplified
from featureaudit.result import Declaration

log = logging.getLogger(__name__)

HEADER = Declaration.__struct_fields__


def read_dictionary(source: Any) -> list[Declaration]:
    """The rows that say something. `source` is anything that can be audited, or None."""
    if source is None:
        return []
    found: dict[str, Declaration] = {}
    try:
        for entry in map(_declaration, _rows(source)):
            if entry == Declaration(column=entry.column):
                continue
            if not entry.column:
                raise InputError("A row that is filled in names no column.")
            if found.setdefault(entry.column, entry) != entry:
                raise InputError(f"Two rows describe {entry.column!r} differently. Keep one.")
    except InputError as error:
        raise InputError(f"In the dictionary: {error}") from error
    return list(found.values())


def declarations(
    rows: Sequence[Declaration],
    known: Mapping[str, Timing],
    columns: Collection[str],
    descriptions: Mapping[str, str],
) -> tuple[Declaration, ...]:
    """The dictionary's rows under the names of the `columns`, with `known` overriding them.

    The file's own `descriptions` serve where the dictionary has none.
    """
    by_tidy = {tidy(name): name for name in columns} | {name: name for name in columns}
    found = {}
    for row in rows:
        # An apostrophe keeps a spreadsheet from running or reformatting a name.
        name = by_tidy.get(row.column) or by_tidy.get(row.column.removeprefix("'"))
        if name is None:
            raise unknown_column(row.column, "a row of the dictionary", columns)
        found[name] = replace(row, column=name)
    for name, timing in known.items():
        if name not in columns:
            raise unknown_column(name, "--known", columns)
        found[name] = replace(found.get(name, Declaration(column=name)), known=timing)
    if clash := [name for name, row in found.items() if row.keep and row.known == "after"]:
        raise InputError(
            f"{clash[0]!r} is declared as known only after the prediction, so no model may keep "
            "it. Clear its `keep` in the dictionary, or declare it as known before."
        )
    for name in filter(descriptions.get, columns):
        row = found.get(name, Declaration(column=name))
        found[name] = replace(row, description=row.description or descriptions[name])
    return tuple(found.values())


def _rows(source: Any) -> Iterator[dict[str, str]]:
    """Cells as they are written: a column may well be named 007 or NA."""
    expected = (*HEADER, *map(str.title, HEADER), *map(str.upper, HEADER))
    with closing(Stage()) as stage:
        table = RawTable.of(source, ReadRequest(expected=expected), stage)
        _check_header(table.names)
        for note in table.notes:
            if "total" in note:  # A last row for a column named Total can pass for a sum.
                log.warning("In the dictionary: %s If it describes a column, move it up.", note)
        for _, part in table.parts():
            texts = [as_text(simplified(cells)).fill_null("") for cells in part.values()]
            for cells in zip(*texts, strict=True):
                yield {n.lower(): tidy(cell) for n, cell in zip(part, cells, strict=True)}


def _check_header(names: Sequence[str]) -> None:
    header = [name.lower() for name in names]
    wanted = f"The header is {','.join(HEADER)}, and only column is required."
    if "column" not in header:
        raise InputError(f"No heading is 'column'. {wanted}")
    for name in names:
        if name.lower() not in HEADER or header.count(name.lower()) > 1:
            raise InputError(f"Unknown heading {name!r}.{did_you_mean(name, HEADER)} {wanted}")


def _declaration(row: Mapping[str, str]) -> Declaration:
    def answer(heading: str, allowed: Collection[str], hint: Sequence[str]) -> str:
        cell = row.get(heading, "")
        if cell not in MISSING and cell.lower() not in allowed:
            choices = listed([*hint, "empty"], joint="or")
            raise InputError(f"{heading} must be {choices}, not {cell!r}, for {row['column']!r}.")
        return "" if cell in MISSING else cell.lower()

    return Declaration(
        column=row["column"],
        description=row.get("description", ""),
        known=cast(Timing | None, answer("known", get_args(Timing), get_args(Timing)) or None),
        protected=answer("protected", YES | NO, ("yes", "no")) in YES,
        keep=answer("keep", YES | NO, ("yes", "no")) in YES,
    )
