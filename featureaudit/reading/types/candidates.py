"""What one column of one chunk could be. Candidates merge, so types come from all the rows."""

from collections import Counter
from dataclasses import dataclass, field

import polars as pl

from featureaudit.config.settings import ReadOptions
from featureaudit.reading import limits
from featureaudit.reading.types import dates, durations, numbers, spellings, timestamps
from featureaudit.reading.types.values import (
    is_declared_label,
    is_nested,
    simplified,
    unmixed,
    without_missing,
)

# A form is a way to read text; those of numbers end in their decimal mark.
WHOLE, REAL = "whole", "real"
OWN_FORMAT, TIMESTAMPS, ADDRESS, DURATION = "own format", "timestamps", "address", "duration"
_REAL_FORMS = frozenset({REAL + ".", REAL + ","})
_NUMBER_FORMS = _REAL_FORMS | {WHOLE + ".", WHOLE + ","}
_DATE_FORMS = frozenset(dates.ORDERS)

_PROBE = 8
_MOST_WORDS = 400  # More than there are countries.


@dataclass(frozen=True)
class TypeCandidates:
    forms: frozenset[str] | None = None  # Those that read every value; None without values.
    words: frozenset[str] | None = frozenset()  # Its values; None if many, or if any is a number.
    missing: dict[str, int] = field(default_factory=dict)  # Cells by their spelling of missing.
    units: frozenset[str] = frozenset()
    # Of any column: text, nested, declared. Of dates: zoned, timed, far, nanoseconds, those of
    # `dates.Dates`, and past with a form. Of numbers: duration, comma, point, trailing_zero, bare,
    # wide, padded, unpadded, not_version, their marks and `scale_traits`; and code or formatted
    # with a decimal mark.
    traits: frozenset[str] = frozenset()

    def merge(self, other: "TypeCandidates") -> "TypeCandidates":
        if self.forms is None or other.forms is None:
            forms = other.forms if self.forms is None else self.forms
        else:
            forms = self.forms & other.forms
        words = None if self.words is None or other.words is None else self.words | other.words
        missing = self.missing or other.missing
        return TypeCandidates(
            forms,
            words if words is not None and len(words) <= _MOST_WORDS else None,
            dict(Counter(self.missing) + Counter(other.missing))
            if self.missing and other.missing
            else missing,
            self.units | other.units,
            self.traits | other.traits,
        )


class Cells:
    """One column of one chunk, examined. What was parsed on the way is kept for converting."""

    def __init__(self, name: str, raw: pl.Series, options: ReadOptions) -> None:
        self.name, written = name, raw
        raw = without_missing(raw, options.missing)
        self.declared_missing = raw.null_count() - written.null_count()
        self.values, typed = (raw, None) if raw.dtype == pl.String else unmixed(raw)
        self.parsed: dict[str, pl.Series] = {}
        self._options = options
        self._asked = options.kinds.get(name)
        self._forms: set[str] = set()
        self._words: frozenset[str] | None = None
        self._missing: dict[str, int] = {}
        self._units: frozenset[str] = frozenset()
        self._traits: set[str] = set()
        self._tidied = False
        filled = self.values.null_count() < len(raw)
        filled = filled and self._examine(raw if typed is None else self.values)
        if typed is not None:
            self._add_typed(typed, beside_values=filled)
            self.values, self._tidied, filled = simplified(raw), False, True
        self.candidates = TypeCandidates(
            frozenset(self._forms) if filled else None,
            self._words if filled else frozenset(),
            self._missing,
            self._units,
            frozenset(self._traits),
        )

    def text(self) -> pl.Series:
        if self.values.dtype != pl.String:
            return numbers.as_text(self.values)
        return self.values if self._tidied else spellings.tidy_all(self.values)

    def _add_typed(self, typed: pl.Series, beside_values: bool) -> None:
        """Numbers that stand beside text are the same whichever way the text is read."""
        fitting = self._forms & _REAL_FORMS if beside_values else _REAL_FORMS
        self.parsed = {
            form: typed.fill_null(self.parsed[form].cast(pl.Float64)) if beside_values else typed
            for form in fitting
        }
        self._forms, self._words = set(fitting), None

    def _examine(self, raw: pl.Series) -> bool:
        """Gather the candidates, and say whether there is any value at all."""
        if raw.dtype == pl.String:
            self._traits.add("text")
        elif is_nested(raw):
            self._traits.add("nested")
            self._tidied = True
            self._check_length()
            return True
        elif is_declared_label(raw) and not self._asked:
            self._traits.add("declared")
        elif raw.dtype == pl.Duration:
            self._traits.add("duration")
            self._accept({DURATION}, self.values)
            return True
        elif getattr(raw.dtype, "time_zone", None):
            self._traits.add("zoned")
        kind = self.values.dtype
        if kind == pl.Datetime:
            self._accept(_DATE_FORMS | {OWN_FORMAT, TIMESTAMPS}, self.values)
            self._examine_moments(self.values)
            return True
        if kind != pl.String:
            if kind != pl.Boolean and self._asked not in ("boolean", "datetime"):
                self._accept(_NUMBER_FORMS if kind == pl.Int64 else _REAL_FORMS, self.values)
                if kind == pl.Int64 and numbers.loses_digits(self.values, self.values):
                    self._traits.add("wide")
                return True
            self.values = self.values.cast(pl.String)
        return self._examine_plain_numbers() or self._examine_text()

    def _accept(self, forms: frozenset[str] | set[str], values: pl.Series) -> None:
        self._forms |= forms
        self.parsed |= dict.fromkeys(forms, values)

    def _examine_plain_numbers(self) -> bool:
        """The fast path: a cast, and a look at the few distinct values that it failed on."""
        text = self.values
        head = (text.drop_nulls() if text.null_count() else text).head(_PROBE).to_list()
        probe = [value for value in head if value not in spellings.MISSING]
        special = self._options.date_format or self._asked in ("boolean", "datetime")
        if special or "declared" in self._traits or not probe or not numbers.are_plain(probe):
            return False
        values = numbers.cast_plain(text, probe)
        if values.null_count() > text.null_count():
            failed = text.filter(values.is_null()).drop_nulls()
            if not all(spellings.tidy(value) in spellings.MISSING for value in failed.unique()):
                return False
            for value, count in failed.rename("value").value_counts().iter_rows():
                spelling = spellings.tidy(value)
                self._missing[spelling] = self._missing.get(spelling, 0) + count
        self._offer(numbers.Numbers(values), text, ".", probe)
        if values.dtype == pl.Int64:
            self._accept(_NUMBER_FORMS, values)
            self._traits |= {trait.replace(".", ",") for trait in self._traits}
        elif numbers.may_be_numbers(probe, ","):
            self._try_numbers(text.set(values.is_null(), None), ",", probe)
        return True

    def _examine_text(self) -> bool:
        self._check_length()
        levels = self._tidy()
        present = self.values
        if spelled := spellings.MISSING if levels is None else spellings.MISSING & levels:
            missing = spellings.among(present, spelled)
            self._missing = dict(present.filter(missing).rename("value").value_counts().iter_rows())
            present = present.set(missing, None)
        if present.null_count() == len(present):
            return False
        if levels is None:
            probe = present.drop_nulls().head(_PROBE).to_list()
        else:
            words = levels - spellings.MISSING
            probe = sorted(words)[:_PROBE]
            numeric = self._asked != "boolean" and any(numbers.are_plain([word]) for word in words)
            self._words = None if numeric or len(words) > _MOST_WORDS else words
        if "declared" not in self._traits:
            for mark in ".,":
                if numbers.may_be_numbers(probe, mark):
                    self._try_numbers(present, mark, probe)
            self._try_dates(present, probe)
            self._try_durations(present, probe)
        return True

    def _check_length(self) -> None:
        if self.values.estimated_size() > limits.MOST_CELL_BYTES:
            limits.check_cell(self.values.str.len_bytes().fill_null(0).to_numpy().max(), self.name)

    def _tidy(self) -> frozenset[str] | None:
        """Trim the values, and return the distinct ones if they are few."""
        self._tidied = True
        distinct = self.values.head(4 * _MOST_WORDS).unique()
        if len(distinct) <= 2 * _MOST_WORDS < len(self.values):
            distinct = self.values.unique()
        if len(distinct) <= 2 * _MOST_WORDS:
            written = frozenset(distinct.to_list()) - {None}
            levels = frozenset(map(spellings.tidy, written))
            if levels != written:
                self.values = spellings.tidy_all(self.values)
            return levels
        self.values = spellings.tidy_all(self.values)
        return None

    def _try_numbers(self, present: pl.Series, mark: str, probe: list[str]) -> None:
        found, plain = numbers.parse(present, mark, probe)
        if found.values.null_count() == present.null_count():
            self._offer(found, plain, mark, probe)
            if "scale" in found.marks:
                self._traits |= numbers.scale_traits(present)
            if mark == "," and REAL + "." in self._forms:
                marks = {"comma": ",", "point": "."}.items()
                self._traits |= {t for t, m in marks if present.str.contains(m, literal=True).any()}
            if mark == "," and found.formatted and found.values.dtype == pl.Int64:
                self._examine_points(present)

    def _examine_points(self, present: pl.Series) -> None:
        """Its points or spaces could all be thousands separators."""
        if numbers.are_addresses(present):
            self._forms.add(ADDRESS)
        self._traits |= numbers.point_traits(present)

    def _offer(self, found: numbers.Numbers, plain: pl.Series, mark: str, probe: list[str]) -> None:
        if numbers.loses_digits(plain, found.values):
            self._traits.add("wide")
        self._traits |= numbers.version_traits(plain, probe)
        if self._asked != "numeric" and numbers.has_codes(plain, found.values):
            self._traits.add("code" + mark)
        whole = found.values.dtype == pl.Int64
        self._accept({REAL + mark, WHOLE + mark} if whole else {REAL + mark}, found.values)
        self._units |= found.units
        self._traits |= found.marks
        if found.formatted:
            self._traits.add("formatted" + mark)

    def _try_durations(self, present: pl.Series, probe: list[str]) -> None:
        if durations.may_be_durations(probe):
            seconds = durations.parse(present)
            if seconds.null_count() == present.null_count():
                self._accept({DURATION}, seconds)
                if present.str.contains(durations.CERTAIN).any():
                    self._traits.add("duration")

    def _try_dates(self, present: pl.Series, probe: list[str]) -> None:
        candidates = {}
        if self._options.date_format:
            candidates[OWN_FORMAT] = dates.parse_format(present, self._options.date_format)
        if self._asked == "datetime":
            candidates[TIMESTAMPS] = timestamps.parse(present)
        if dates.may_be_dates(probe):
            found = dates.parse(present, probe)
            candidates |= found.by_order
            self._traits |= found.traits
        if dates.may_be_spans(probe):
            candidates[dates.YEAR_SPANS] = dates.parse_spans(present, self._asked == "datetime")
        refined: dict[int, pl.Series] = {}  # Most dates are one series in every order.
        past: dict[int, bool] = {}
        for form, moments in candidates.items():
            if moments.null_count() == present.null_count():
                if id(moments) not in refined:
                    refined[id(moments)] = dates.with_nanoseconds(
                        moments, present, form == TIMESTAMPS
                    )
                    self._examine_moments(refined[id(moments)])
                    past[id(moments)] = dates.look_back(moments, present)
                self._traits |= {f"past {form}"} if past[id(moments)] else set()
                self._accept({form}, refined[id(moments)])

    def _examine_moments(self, moments: pl.Series) -> None:
        traits = {
            "nanoseconds": moments.dtype == dates.FINE_MOMENT,
            "far": not dates.fit_nanoseconds(moments),
            "timed": not dates.are_whole_days(moments),
        }
        self._traits |= {trait for trait, holds in traits.items() if holds}
