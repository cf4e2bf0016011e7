"""SAS, Stata and SPSS files, with their labels and their codes for missing."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from typing import Any

import polars as pl

from featureaudit.config.settings import ReadOptions
from featureaudit.errors import InputError
from featureaudit.phrasing import counted, listed
from featureaudit.reading import limits
from featureaudit.reading.batches import Batch, Chunk, Source, blaming, needs_extra
from featureaudit.reading.staging import Held, Stage
from featureaudit.reading.text.streams import Stream
from featureaudit.reading.types.numbers import as_text
from featureaudit.reading.types.values import from_objects, simplified

# The package, and pyreadstat's function, by the first bytes.
_FORMATS = {
    rb"\0{12}\xc2\xea\x81\x60": ("SAS", "read_sas7bdat"),
    rb"HEADER RECORD\*{7}LIB": ("SAS", "read_xport"),
    rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01[\x00\x01]": ("Stata", "read_dta"),
    rb"\$FL[23]@\(#\)": ("SPSS", "read_sav"),
}
_LABELLED_SHARE = 0.95  # Of the rows. A stray code must not turn answers into numbers.
_XPORT_RECORD = 80


def format_of(head: bytes) -> tuple[str, str] | None:
    return next((found for magic, found in _FORMATS.items() if re.match(magic, head)), None)


def statistical_source(
    stream: Stream, form: tuple[str, str], options: ReadOptions, stage: Stage
) -> Source:
    with needs_extra("stats", stream.name):
        import pyreadstat

    package, function = form

    def parsed(parser: str, path: Any, **how: Any) -> Any:
        errors = (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError)
        with blaming(stream.name, f"a {package} file", *errors):
            parse = getattr(pyreadstat, parser)
            return parse(path, output_format="dict", encoding=options.encoding, **how)

    read = partial(parsed, function, stream.path)
    if function != "read_xport":
        read = partial(read, user_missing=True)  # As codes, so that they can be counted.
    if _is_cut_short(stream, function):
        raise InputError(f"{stream.name} ends too early, so it seems truncated.")
    _, meta = read(metadataonly=True)
    limits.check_columns(meta.number_columns, stream.name)
    labels = dict(meta.variable_value_labels)
    # SAS keeps its value labels in a catalog of their own.
    catalogs = (stream.path.with_suffix(".sas7bcat"), stream.path.with_name("formats.sas7bcat"))
    if package == "SAS" and (catalog := next((c for c in catalogs if c.is_file()), None)):
        known = parsed("read_sas7bcat", catalog)[1].value_labels
        labels = {name: known[f] for name, f in meta.variable_to_label.items() if f in known}
    labels = {name: each for name, each in labels.items() if options.kinds.get(name) != "numeric"}
    notes = [f"Read as {package}."]
    return Source(
        _chunks(read, meta, labels, stream.name, stage, notes),
        notes,
        descriptions={name: text for name, text in meta.column_names_to_labels.items() if text},
    )


def _is_cut_short(stream: Stream, function: str) -> bool:
    """A transport file states no number of rows, and Stata's labels follow the last row."""
    size = stream.path.stat().st_size
    if function == "read_xport":
        return size % _XPORT_RECORD > 0
    return stream.read(0, 1) == b"<" and b"</stata_dta>" not in stream.read(max(size - 64, 0), 64)


def _chunks(
    read: Callable[..., Any], meta: Any, labels: dict[str, dict[Any, str]], file: str,
    stage: Stage, notes: list[str],
) -> list[Chunk]:  # fmt: skip
    # Half a partition, since the cells arrive as Python objects.
    step = limits.partition_rows(2 * meta.number_columns, sum(meta.variable_storage_width.values()))
    parts, rows, missing = [], 0, Counter[str]()
    uses = {name: Counter[Any]() for name in labels}
    for start in count(0, step):
        cells, found = read(row_offset=start, row_limit=step)
        columns = {}
        for name, values in cells.items():
            columns[name], coded = _without_codes(values, name, found)
            missing[name] += coded
        for name in list(uses):
            uses[name].update(columns[name].drop_nulls().to_list())
            if len(uses[name]) > 2 * len(labels[name]):
                del uses[name]
        parts.append(replace(stage.hold(columns), file=file))
        rows += found.number_rows
        if found.number_rows < step:
            break
    if rows < (meta.number_rows or 0):
        raise InputError(f"{file} has {rows:,} of its {meta.number_rows:,} rows; it is truncated.")
    labels = {name: labels[name] for name, used in uses.items() if _are_answers(used, labels[name])}
    if labels:
        notes.append(f"Read {listed(list(map(repr, labels)))} by their value labels (--kind).")
    if coded_in := list(map(repr, +missing)):
        notes.append(
            f"Counted {counted(missing.total(), 'cell')} with a code that the file declares as"
            f" missing, in {listed(coded_in)}."
        )
    return [_Labelled(part, labels) for part in parts]


def _without_codes(values: Sequence[Any], name: str, meta: Any) -> tuple[pl.Series, int]:
    """The values, and how many of them were a code for missing, such as .a or SPSS's 99."""
    tags, ranges = set(meta.missing_user_values.get(name, ())), meta.missing_ranges.get(name, ())
    if not (tags or ranges):
        return from_objects(values), 0
    codes = tags | {
        value
        for value in set(values)
        if isinstance(value, str | float) and any(r["lo"] <= value <= r["hi"] for r in ranges)
    }
    kept = from_objects([None if value in codes else value for value in values])
    return kept, kept.null_count() - values.count(None)


def _are_answers(used: Counter[Any], labels: dict[Any, str]) -> bool:
    """An age whose 90 stands for "90 or more" is still a number."""
    del used[""]
    labelled = [rows for value, rows in used.items() if value in labels]
    return 2 * len(labelled) > len(used) and sum(labelled) >= _LABELLED_SHARE * used.total()


@dataclass(frozen=True)
class _Labelled:
    held: Held
    labels: dict[str, dict[Any, str]]

    def read(self) -> Batch:
        batch = self.held.read()
        for name, labels in self.labels.items():
            codes, repeats = simplified(batch.columns[name]), Counter(labels.values())
            used = codes.drop_nulls().unique()
            shown = [
                f"{labels[code]} ({text})" if repeats[labels.get(code, "")] > 1
                else labels.get(code) or text
                for code, text in zip(used, as_text(used), strict=True)
            ]  # fmt: skip
            if shown:
                batch.columns[name] = codes.replace_strict(used, shown).cast(pl.Categorical)
        return batch
