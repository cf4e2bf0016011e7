"""Dates and times as text. Those with a zone are moved to UTC."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime

import polars as pl

from featureaudit.errors import InputError

MOMENT, FINE_MOMENT = pl.Datetime("us"), pl.Datetime("ns")
ANY_ORDER, DAY_FIRST, MONTH_FIRST = "unambiguous", "day first", "month first"
YEAR_FIRST = "year first"  # Of two digits, as in 24/01/31.
ORDERS = (ANY_ORDER, DAY_FIRST, MONTH_FIRST, YEAR_FIRST)
YEAR_SPANS = "year spans"  # Such as the season 2003/04.

_MONTH_NAMES = [
    "jan january januar janvier janv enero ene janeiro gennaio januari",
    "feb february februar février févr febrero fevereiro fev febbraio februari",
    "mar march märz mär mrz mars marzo março maart",
    "apr april avril avr abril abr aprile",
    "may mai mayo maio maggio mei",
    "jun june juni juin junio junho giugno",
    "jul july juli juillet juil julio julho luglio",
    "aug august août agosto ago augustus",
    "sep sept september septembre septiembre setembro settembre",
    "oct october oktober okt octobre octubre outubro ottobre",
    "nov november novembre noviembre novembro",
    "dec december dezember dez décembre déc diciembre dic dezembro dicembre",
]
MONTHS = {name: at for at, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_QUARTERS_AND_HALVES = {"q1": 1, "q2": 4, "q3": 7, "q4": 10, "h1": 1, "h2": 7, "s1": 1, "s2": 7}
_ZONE_HOURS = {"z": 0, "utc": 0, "gmt": 0, "bst": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3}
_ZONE_HOURS |= {"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8}
_ZONE_HOURS |= {"pdt": -7, "jst": 9, "aest": 10, "aedt": 11}

_NAME = f"(?:{'|'.join(MONTHS)})"
_WEEKDAY = r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +"
_YEAR = "([0-9]{4}|[0-9]{2})"
_DAY = "([0-9]{1,2})(?:st|nd|rd|th)?"
_REST = "($|[ t,:_].*)"
_FULL_YEAR = "((?:1[89]|20)[0-9]{2})"
_MONTH_AND_YEAR = rf"^({_NAME})\.?(?:[-/]| ?['’])([0-9]{{2}})$"
_WEEK = rf"^{_FULL_YEAR}[-/ ]?w([0-9]{{1,2}})(?:-?([1-7]))?$"
_SPAN = rf"^(?:FY ?)?{_FULL_YEAR} ?[-–/] ?((?:1[89]|2[01])?[0-9]{{2}})$"
# Each rewrites one way to spell a date as year~month~day, or as year?either?either.
_REWRITES = [
    (r"^([0-9]{4})-([0-9]{2})-([0-9]{2})/[0-9]{4}-[0-9]{2}-[0-9]{2}$", "$1~$2~$3"),
    (r"^([0-9]{4})[-/.年년] ?([0-9]{1,2})[-/.月월] ?([0-9]{1,2})[日일]?" + _REST, "$1~$2~$3$4"),
    (r"^([0-9]{1,2})[-/]([0-9]{1,2})[-/]" + _YEAR + _REST, "$3?$1?$2$4"),
    (r"^([0-9]{1,2})\. ?([0-9]{1,2})\. ?([0-9]{4})" + _REST, "$3?$1?$2$4"),
    (r"^([0-9]{2})\.([0-9]{2})\.([0-9]{2})" + _REST, "$3?$1?$2$4"),
    (rf"^{_DAY}\.?(?: de | of |[-/ ])?({_NAME})\.?(?: de |, |[-/ ])?{_YEAR}{_REST}", "$3~$2~$1$4"),
    (rf"^({_NAME}) +{_DAY} ([0-9]+:[0-9:]+(?: \S+)?) ([0-9]{{4}})$", "$4~$1~$2 $3"),
    (rf"^({_NAME})\.?[-/ ]+{_DAY}(?:, ?|[-/ ]){_YEAR}{_REST}", "$3~$1~$2$4"),
    (rf"^([0-9]{{4}})[-/ ]({_NAME})[-/ ]{_DAY}{_REST}", "$1~$2~$3$4"),
    (rf"^({_NAME})\.?[-/ ]([0-9]{{4}})$", "$2~$1~1"),
    (_MONTH_AND_YEAR, "$2~$1~1"),
    (
        rf"^{_FULL_YEAR}(?:[-/ ]({_NAME})|[-/ ]?(?:(q[1-4]|[hs][12])|m([0-9]{{1,2}})))$",
        "$1~$2$3$4~1",
    ),
    (rf"^(q[1-4]|h[12])[-/ ]?{_FULL_YEAR}$", "$2~$1~1"),
    (r"^((?:19|20)[0-9]{2})[-/]([0-9]{2})$", "$1~$2~1"),
    (r"^([0-9]{2})/((?:19|20)[0-9]{2})$", "$2~$1~1"),
    (r"^([0-9]{4})([0-9]{2})([0-9]{2})t([0-9]{2})([0-9]{2})([0-9]{2})(z?)$", "$1~$2~$3 $4:$5:$6$7"),
]
_PARTS = (
    r"^(?P<year>[0-9]+)(?P<order>[~?])(?P<first>[^~?]+)[~?](?P<second>[0-9]+)"
    r"(?:(?: at |,? +|[t:_])(?P<hour>[0-9]{1,2})(?:[:.](?P<minute>[0-9]{2}))?"
    r"(?:[:.](?P<seconds>[0-9]{2})(?:[.,](?P<fraction>[0-9]+))?)?\s?(?:(?P<half>[ap])\.?m\.?)?)?"
    rf" ?(?P<zone>{'|'.join(_ZONE_HOURS)})?"
    r"(?:(?P<sign>[+-])(?P<zone_hour>[0-9]{1,2}):?(?P<zone_minute>[0-9]{2})?)?"
    r"(?: utc|\[[a-z_/]+\]| \([a-z ]+\))?$"
)
_ISO = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:([T ])[0-9]{2}:[0-9]{2}(:[0-9]{2}[.0-9]*)?(Z)?)?")
_TRAITS = {
    "dotted": r"^[0-9]{1,2}\.[ 0-9]",
    # A last number of 30 or 31 is likelier the end of a month than a year.
    "ends_in_30": r"^[0-9]{2}[-/.][0-9]{2}[-/.]3[01]\b",
    "month_and_30": r"^\pL+\.?[-/]3[01]$",
    "month_and_year": r"^\pL+\.?[-/](?:00|3[2-9]|[4-9][0-9])$",
}
_NANOSECONDS = r":[0-9]{2}[.,][0-9]{6}([0-9]{1,3})"
_YEAR_1000 = datetime(1000, 1, 1)
_TWO_DIGIT_PIVOT = 69  # As in POSIX: 68 is 2068, and 69 is 1969, until `in_century`.
_YEARS_AHEAD = 30  # The term of a mortgage.


@dataclass(frozen=True)
class Dates:
    by_order: dict[str, pl.Series]  # Null where the text is no date in that order.
    traits: frozenset[str] = frozenset()


def may_be_dates(probe: Sequence[str]) -> bool:
    """A look at a few values, which spares most columns the look at all of them."""
    return all(
        5 < len(text) < 80 and (_ISO.match(text) or _rewrite_of(text.lower())) for text in probe
    )


def _rewrite_of(text: str) -> bool:
    text = re.sub(_WEEKDAY, "", text)
    has_digit = text[-1:].isdigit() or any(map(str.isdigit, text))
    return has_digit and any(re.match(form, text) for form in (_WEEK, *dict(_REWRITES)))


def parse(text: pl.Series, probe: Sequence[str]) -> Dates:
    if probe and (iso := _ISO.fullmatch(probe[0])):
        between, seconds, zone = iso.groups("")
        # Allowing for fractions of a second makes the parser several times slower.
        for ending in (":%S", ":%S%.f")["." in seconds :] if seconds else ("",):
            layout = "%Y-%m-%d" + (between and f"{between}%H:%M") + ending + zone
            moments = text.str.to_datetime(layout, time_unit="us", strict=False, cache=False)
            moments = moments.dt.replace_time_zone(None)
            # The parser also takes a year of fewer digits, which 01-02-03 does not start with.
            if moments.null_count() == text.null_count() and (moments >= _YEAR_1000).all():
                return Dates(dict.fromkeys(ORDERS, moments), frozenset(["zoned"] * len(zone)))
    distinct = text.drop_nulls().unique()
    parsed = _parse_distinct(distinct)
    by_order = {
        order: text.replace_strict(distinct, parsed[order], default=None, return_dtype=MOMENT)
        for order in ORDERS
    }
    traits = [trait for trait, form in _TRAITS.items() if distinct.str.contains(form).any()]
    return Dates(by_order, frozenset(traits + ["zoned"] * parsed["zoned"].any()))


def may_be_spans(probe: Sequence[str]) -> bool:
    return all(re.match(_SPAN, text) for text in probe)


def parse_spans(text: pl.Series, any_length: bool = True) -> pl.Series:
    """The start of the first year. A span of more than two years may be a band of numbers."""
    first, last = (text.str.extract(_SPAN, group).cast(pl.Int64) for group in (1, 2))
    starts = first.cast(pl.String).str.to_datetime("%Y", time_unit="us")
    return starts if any_length else starts.set((last - first) % 100 != 1, None)


def look_back(moments: pl.Series, text: pl.Series) -> bool:
    """Whether some two-digit years are 50 to 70 years back, as among the births of adults."""
    ahead = (moments.dt.year() - date.today().year) % 100
    return _of_two_digits(text, (ahead > _YEARS_AHEAD) & (ahead <= 50)).any()


def in_century(moments: pl.Series, text: pl.Series, past: bool) -> pl.Series:
    """With the two-digit years that lie too far ahead moved back a century."""
    ahead = moments.dt.year() > date.today().year + (0 if past else _YEARS_AHEAD)
    moved = _of_two_digits(text, ahead)
    return moments.dt.offset_by("-100y").zip_with(moved, moments) if moved.any() else moments


def _of_two_digits(text: pl.Series, among: pl.Series) -> pl.Series:
    if not among.any() or text.dtype != pl.String:
        return among.clear(len(among))
    # Four digits in a row are a year, unless they follow a time as its fraction or its zone.
    return (among & ~text.str.contains("^[^:]*[0-9]{4}| [0-9]{4}$")).fill_null(False)


def are_whole_days(moments: pl.Series) -> bool:
    return moments.dtype == MOMENT and not (moments.to_physical() % (86_400 * 10**6) != 0).any()


def fit_nanoseconds(moments: pl.Series) -> bool:
    """Counted in nanoseconds, 64 bits reach only from 1677 to 2262."""
    ends = (moments.min(), moments.max())
    return all(1677 < end.year < 2262 for end in ends if isinstance(end, datetime))


def with_nanoseconds(moments: pl.Series, text: pl.Series, timestamps: bool = False) -> pl.Series:
    """In nanoseconds, if the text that they were parsed from is finer than microseconds."""
    if not (timestamps or (text.str.len_bytes() > len("1/1/24 1:00:00.000000")).any()):
        return moments
    pattern = "^[0-9]{15,16}([0-9]{3})$" if timestamps else _NANOSECONDS
    digits = text.str.extract(pattern).str.pad_end(3, "0")
    extra = digits.cast(pl.Int64).fill_null(0)
    if not extra.sum() or not fit_nanoseconds(moments):
        return moments
    return (moments.cast(FINE_MOMENT).to_physical() + extra).cast(FINE_MOMENT)


def _parse_distinct(text: pl.Series) -> pl.DataFrame:
    text = text.str.to_lowercase().str.replace(_WEEKDAY, "")
    if text.str.contains(_WEEK).any():
        year, week, day = (text.str.extract(_WEEK, group) for group in (1, 2, 3))
        days = (year + " " + week + " " + day.fill_null("1")).str.to_date("%G %V %u", strict=False)
        text = days.cast(pl.String).fill_null(text)
    for pattern, spelling in _REWRITES:
        text = text.str.replace(pattern, re.sub(r"\$(\d)", r"${\1}", spelling))
        if text.str.contains("[~?]").all():
            break
    parts = text.str.extract_groups(_PARTS).struct.unnest()
    first = pl.coalesce(_whole("first"), _looked_up("first", MONTHS | _QUARTERS_AND_HALVES))
    parts = parts.select(
        year=_year("year"),
        leading_year=pl.when(pl.col("first").str.len_bytes() == 2).then(_year("first")),
        last=_whole("year"),
        first=first,
        second=_whole("second"),
        either=pl.col("order") == "?",
        clock=_clock(),
        zoned=pl.col("zone").is_not_null() | pl.col("sign").is_not_null(),
    )
    month_first, either = _moment("first", "second"), pl.col("either")
    year_first = _moment("second", "last", "leading_year")
    return parts.select(
        "zoned",
        pl.when(~either | (pl.col("first") == pl.col("second"))).then(month_first).alias(ANY_ORDER),
        pl.when(either).then(_moment("second", "first")).otherwise(month_first).alias(DAY_FIRST),
        month_first.alias(MONTH_FIRST),
        pl.when(either).then(year_first).otherwise(month_first).alias(YEAR_FIRST),
    )


def _whole(part: str) -> pl.Expr:
    return pl.col(part).cast(pl.Int64, strict=False)


def _looked_up(part: str, known: dict[str, int]) -> pl.Expr:
    return pl.col(part).replace_strict(known, default=None, return_dtype=pl.Int64)


def _year(part: str) -> pl.Expr:
    year = _whole(part)
    century = pl.when(year < _TWO_DIGIT_PIVOT).then(2000).otherwise(1900)
    return pl.when(pl.col(part).str.len_bytes() == 2).then(year + century).otherwise(year)


def _clock() -> pl.Expr:
    """Microseconds after midnight UTC; null for a time that no clock shows."""
    hour, minute, seconds = (_whole(part).fill_null(0) for part in ("hour", "minute", "seconds"))
    half = pl.col("half")
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + (half == "p") * 12)
    offset = _whole("zone_hour").fill_null(0) * 60 + _whole("zone_minute").fill_null(0)
    offset = pl.when(pl.col("sign") == "-").then(-offset).otherwise(offset)
    offset += _looked_up("zone", _ZONE_HOURS).fill_null(0) * 60
    micro = pl.col("fraction").str.pad_end(6, "0").str.slice(0, 6).cast(pl.Int64).fill_null(0)
    timed = pl.col("minute").is_not_null() | half.is_not_null()
    untimed = pl.col("hour").is_null() & pl.col("sign").is_null()
    real = (timed | untimed) & (hour * 60 + minute <= 24 * 60) & (minute < 60) & (seconds <= 60)
    return pl.when(real).then(((hour * 60 + minute - offset) * 60 + seconds) * 10**6 + micro)


def _moment(month: str, day: str, year: str = "year") -> pl.Expr:
    spelled = pl.format("{}-{}-{}", year, month, day)
    midnight = spelled.str.to_date("%Y-%m-%d", strict=False).cast(MOMENT)
    return (midnight + pl.duration(microseconds="clock")).clip(datetime.min, datetime.max)


def parse_format(text: pl.Series, layout: str) -> pl.Series:
    """By the user's own format."""
    padded, completed = text, layout.replace(".%f", "%.f")
    if "%H" in layout and "%M" not in layout:  # polars takes no hour without its minute.
        padded, completed = text + " 00", completed + " %M"
    try:
        moments = padded.str.to_datetime(completed, time_unit="us", strict=False)
    except pl.exceptions.PolarsError as error:
        raise InputError(
            f"--date-format {layout!r} is not a format of dates; %d/%m/%Y %H:%M is one."
        ) from error
    moments = moments.dt.replace_time_zone(None)
    # A four-digit year must be written with four, or every small count would be a date.
    return moments.set(moments < _YEAR_1000, None)


def order_of(layout: str) -> str:
    day, month, year = (layout.find(part) for part in ("%d", "%m", "%y"))
    if min(day, month) < 0 or layout.startswith("%Y"):
        return ANY_ORDER
    return YEAR_FIRST if year == 0 else DAY_FIRST if day < month else MONTH_FIRST
