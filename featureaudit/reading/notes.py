"""The sentences of "How the file was read". They name columns, and quote no cell."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from featureaudit.config.settings import ReadOptions
from featureaudit.phrasing import counted, listed
from featureaudit.reading.types import dates
from featureaudit.reading.types.candidates import (
    ADDRESS,
    REAL,
    TIMESTAMPS,
    TypeCandidates,
)
from featureaudit.reading.types.inference import missing_in
from featureaudit.result.formats import ColumnFormat

_ROWS = {
    "blank": ("Skipped {}.", "blank row"),
    "comment": ("Skipped {}.", "comment line"),
    "header": ("Skipped {} further down.", "repeated header"),
    "footer": ("Skipped {} below the table.", "footer row"),
    "total": ("Skipped {} of totals or other summaries.", "row"),
    "missing": ("Counted {} as missing, as asked (--missing).", "cell"),
    "table": ("Skipped {} further down, with other column names (--header-row).", "table"),
    "short": ("Found {} with too few fields; the last columns are missing there.", "row"),
    "quote": ("Kept stray quotation marks as text in {}.", "cell"),
}
_MARKS = {
    "scale": "Read K, M and B in {} as thousands, millions and billions (--kind).",
    "flag": "Dropped the flags or footnote marks after the numbers in {} (--kind).",
    "bound": "Read each bound in {}, such as a detection limit, as the number itself.",
}


def _names(columns: Sequence[str]) -> str:
    return listed([repr(column) for column in columns])


def on_rows(tallies: Counter[str]) -> list[str]:
    return [
        sentence.format(counted(tallies[what], noun))
        for what, (sentence, noun) in _ROWS.items()
        if tallies[what]
    ]


def on_uneven_files(columns: Sequence[str]) -> list[str]:
    sentence = f"Not every file has {_names(columns)}; the rows of the others count as missing."
    return [sentence] if columns else []


def on_columns(
    formats: dict[str, ColumnFormat], candidates: dict[str, TypeCandidates], options: ReadOptions
) -> list[str]:
    columns_by_sentence = defaultdict(list)
    spelled: dict[str, int] = {}
    for name, column in formats.items():
        found = candidates[name]
        for sentence in _decisions(column, found, name in options.kinds):
            columns_by_sentence[sentence].append(name)
        if cells := sum(
            n
            for spelling, n in found.missing.items()
            if spelling and spelling in missing_in(column)
        ):
            spelled[name] = cells
    if options.exclude:
        columns_by_sentence["Left out {}, as asked."] = list(options.exclude)
    notes = [sentence.format(_names(names)) for sentence, names in columns_by_sentence.items()]
    if spelled:
        notes.append(
            f"Counted {counted(sum(spelled.values()), 'cell')} with a usual spelling of missing as"
            f" missing, in {_names(list(spelled))}."
        )
    return notes


def _decisions(column: ColumnFormat, found: TypeCandidates, asked: bool) -> Iterator[str]:
    if column.duration:
        yield "Read the durations or times of day in {} as seconds (--kind)."
    elif column.storage in ("integer", "float"):
        yield from _on_numbers(column, found)
    elif column.storage == "datetime":
        yield from _on_dates(column, found)
    elif column.storage == "label" and not asked:
        if not column.words and {REAL + ".", REAL + ","} & (found.forms or set()):
            yield f"Kept {{}} as labels: {_why_no_numbers(found)} (--kind)."
        if found.missing.keys() - missing_in(column):
            yield "In {}, what elsewhere spells missing is a level like the others."


def _why_no_numbers(found: TypeCandidates) -> str:
    if len(found.units) > 1:
        return "the numbers have different units or currencies"
    if ADDRESS in (found.forms or ()):
        return "the values look like phone numbers or IP addresses"
    return "as numbers, they would lose leading zeros or digits"


def _on_numbers(column: ColumnFormat, found: TypeCandidates) -> Iterator[str]:
    mark = column.decimal or "."
    if column.guessed:
        yield (
            "In {}, the mark before three digits could be decimal or thousands; the decimal mark"
            f" was taken to be the {'comma' if mark == ',' else 'point'} (--decimal)."
        )
    elif mark == "," and (
        REAL + "." not in (found.forms or ()) or found.traits & {"comma", "point"}
    ):
        yield "Read {} with a decimal comma (--decimal)."
    if found.units:
        yield "Dropped the currency, percent or unit sign in {}; the numbers are as written."
    elif "formatted" + mark in found.traits and not (column.guessed or column.marks):
        yield "Read {} as formatted numbers, with thousands separators or other signs."
    yield from (_MARKS[mark] for mark in column.marks)


def _on_dates(column: ColumnFormat, found: TypeCandidates) -> Iterator[str]:
    if column.guessed:
        yield (
            "The dates in {} fit more than one order of day, month and year;"
            f" {column.dates} was assumed (--date-format)."
        )
    elif column.dates in (dates.DAY_FIRST, dates.MONTH_FIRST, dates.YEAR_FIRST):
        yield f"Read the dates in {{}} {column.dates} (--date-format)."
    elif column.dates == TIMESTAMPS:
        yield "Read the numbers in {} as dates, by their size (--date-format)."
    elif column.dates == dates.YEAR_SPANS:
        yield "Read each span of years in {} as the start of its first year (--kind)."
    if column.past:
        yield "Read the two-digit years in {} as lying in the past."
    if "nanoseconds" in found.traits and not column.nanoseconds:
        yield "Cut the times in {} to microseconds: nanoseconds reach only from 1678 to 2261."
    if "zoned" in found.traits:
        yield "Moved the times in {} to UTC."
