"""Numbers as text: plain ones by a cast, formatted ones (1.234,50 €) by pattern."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
import polars as pl

from featureaudit.reading.types.spellings import FLAGS, MISSING

_SPACES = " \xa0\u202f\u2009"
_CURRENCY = (
    r"(?:US|AU|CA|NZ|HK|[ACRS])?\$|[€£¥₹₩₽₺₪₫฿₱]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|BRL|SEK"
)
# Short units count only after a space: 12m and 5g are as often codes.
_MEASURES = "mg|kg|lbs?|oz|mm|cm|km/h|km|mph|ml|kWh|kW|min|ms|kr|zł|Kč"
_UNIT = f"{_CURRENCY}|[%‰]|°[CF]?|{_MEASURES}"
_AFTER = f"(?:[{_SPACES}]?(?:{_UNIT})|[{_SPACES}][gmlLsht])"
_POWERS = {"thousand": 3, "million": 6, "billion": 9, "mn": 6, "bn": 9, "Mio": 6, "Mrd": 9}
# After a space, K, M and T are units; and m is for millions only in an amount of money.
_SCALE = rf"(?:[{_SPACES}]?(?:{'|'.join(_POWERS)})\.?|[kKMBT])"
_POWERS |= {"k": 3, "K": 3, "m": 6, "M": 6, "B": 9, "T": 12}
_FLAG = rf"(?: [{FLAGS}]{{1,3}}| ?[*†‡]{{1,3}}| ?[(\[][a-z][)\]])"
_BOUND = "(?:[<>]=?|[≤≥~]) ?"
# What may stand beside a number, other than a unit.
MARKS = {
    "scale": rf"[0-9]({_SCALE})(?:[^A-Za-z]|$)|[$€£].*[0-9](m)\)?$",
    "flag": f"{_FLAG}$",
    "bound": rf"^{_BOUND}|\+$",
}
_FULL_WIDTH = dict(zip("０１２３４５６７８９．，－＋％−–", "0123456789.,-+%--", strict=True))
_TO_ASCII = str.maketrans(_FULL_WIDTH)
# Zeros in front, or the plus of a telephone number, would be lost in a number. And no program
# writes a number as 120e2 or 1E3.
_CODE = r"^(?:0[0-9]|\+[1-9][0-9]{8,}$|(?:[0-9]+E|[0-9]{2,}e)[0-9]+$)"
_BYTE = r"(?:25[0-5]|2[0-4][0-9]|1?[0-9]?[0-9])"
IP_ADDRESS = rf"^(?:{_BYTE}\.){{3}}{_BYTE}$"
NINE_DIGIT_PHONE = r"^[0-9]{3} [0-9]{3} [0-9]{3}$"  # Programs group amounts by unbreakable spaces.
_LEAST_TELEPHONE = 10**8
EXACT_IN_FLOAT = 2**53
JUDGED_ROWS = 2_000
_FLOAT_DIGITS = 17
_VERSION = re.compile(r"(?:0|[1-9][0-9]?)\.[1-3]?[0-9]")
_FEW = 500  # Python goes through so few values in less time than a query takes to start.
_PLAIN = re.compile(r"[+-]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]+)?|inf|infinity)", re.I)
_PLAIN_WHOLE = re.compile(r"[+-]?[0-9]+")
_PLAIN_COMMA = re.compile(r"-?[0-9]+(?:,[0-9]+)?")


def _pattern(mark: str) -> str:
    point, other = (r"\.", ",") if mark == "." else (",", ".")
    grouped = f"[1-9][0-9]{{0,2}}(?:[{other}'’{_SPACES}][0-9]{{3}})+"
    lakhs = "|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if mark == "." else ""
    digits = f"(?:(?:{grouped}{lakhs}|[0-9]+)(?:{point}[0-9]*)?|{point}[0-9]+)(?:[eE][+-]?[0-9]+)?"
    before = f"(?:(?:{_CURRENCY})[{_SPACES}]*)"
    amount = f"(?:{before}?{digits}{_SCALE}?{_AFTER}?|[$€£]{digits}m)"
    zero = f"{before}-|-[{_SPACES}]*(?:{_CURRENCY})"  # As accountants write it.
    return (
        rf"^(?:(?:{_BOUND})?[+-]?{amount}(?:{_FLAG}|\+)?|{before}[+-]{digits}{_SCALE}?|\({amount}\)"
        rf"|{before}\({digits}\)|{amount}-|{zero}|[+-]?(?i:inf|infinity))$"
    )


_FORMATTED = {mark: _pattern(mark) for mark in ".,"}
_FORMATTED_HERE = {mark: re.compile(pattern) for mark, pattern in _FORMATTED.items()}


@dataclass(frozen=True)
class Numbers:
    values: pl.Series  # Int64 or Float64; null where the text is no number.
    units: frozenset[str] = frozenset()
    formatted: bool = False
    marks: frozenset[str] = frozenset()


def are_plain(probe: Sequence[str]) -> bool:
    return all(map(_PLAIN.fullmatch, probe))


def may_be_numbers(probe: Sequence[str], marks: str = ".,") -> bool:
    """A look at a few values, which spares most columns the look at all of them."""
    return any(
        all(_FORMATTED_HERE[mark].match(text.translate(_TO_ASCII)) for text in probe)
        for mark in marks
    )


def cast_plain(text: pl.Series, probe: Sequence[str]) -> pl.Series:
    """Integers if every number is written as one, else floats. NaN and words become null."""
    whole = None
    if all(map(_PLAIN_WHOLE.fullmatch, probe)):
        whole = text.cast(pl.Int64, strict=False)
        if whole.null_count() == text.null_count():
            return whole
    # In one piece, it is not copied each time that numpy looks at it.
    real = text.cast(pl.Float64, strict=False).rechunk()
    if np.count_nonzero(np.isnan(real.to_numpy())) > real.null_count():
        real = real.fill_nan(None)
    return whole if whole is not None and whole.null_count() == real.null_count() else real


def has_codes(text: pl.Series, values: pl.Series) -> bool:
    """Whether reading this text as these numbers would lose digits."""
    if values.dtype == pl.Float64:
        array = values.to_numpy()
        whole = np.flatnonzero(is_whole := array == np.floor(array))
        if not len(whole):
            return False
        if (huge := whole[np.abs(array[whole]) >= 2.0**63]).size:
            digits = text.gather(huge)
            overflows = digits.cast(pl.Int64, strict=False).is_null()
            if (digits.str.contains(r"^[+-]?[0-9]+$") & overflows).any():
                return True
        # Gathering would first copy the whole column into one piece.
        text = text.filter(pl.Series(is_whole))
    elif len(text) > _FEW and not (values >= _LEAST_TELEPHONE).any():
        text = text.filter(text.str.starts_with("0") & (text != "0"))
    if len(text) <= _FEW:
        return any(map(re.compile(_CODE).match, set(text.to_list()) - {None}))
    return bool(text.str.contains(_CODE).any())


def are_numbers(text: pl.Series) -> pl.Series:
    return text.str.contains("|".join(_FORMATTED.values()))


def is_huge(values: pl.Series) -> bool:
    """Whether floats lie too far apart here to hold every whole number."""
    low, high = values.min() or 0, values.max() or 0
    return not -EXACT_IN_FLOAT < low <= high < EXACT_IN_FLOAT  # type: ignore[operator]


def loses_digits(text: pl.Series, values: pl.Series) -> bool:
    """Whether floats would change the whole part of these plain numbers, or merge many of them."""
    if is_huge(values):
        huge = text.filter(values.cast(pl.Float64).abs() >= EXACT_IN_FLOAT).head(JUDGED_ROWS)
        for written in filter(re.compile(r"[+-]?[0-9.]+").fullmatch, huge.cast(pl.String)):
            if Decimal(written) not in (float(written), Decimal(repr(float(written)))):
                return True
    if values.dtype != pl.Float64 or not _has_spare_digits(text):
        return False
    # A database writes one quotient to several lengths, so only those of one length are compared.
    written = set(text.head(JUDGED_ROWS).filter(values.head(JUDGED_ROWS).is_not_null()))
    return len({(len(number), float(number)) for number in written}) < 0.9 * len(written)


def _has_spare_digits(text: pl.Series) -> bool:
    first = (text.drop_nulls() if text[0] is None else text).head(8).to_list()
    return any(len(n.replace(".", "").strip("+-0")) > _FLOAT_DIGITS for n in first if n)


def version_traits(text: pl.Series, probe: Sequence[str]) -> set[str]:
    """Versions count on from 3.9 to 3.10. Amounts are all written like 3.10, or all like 3.1."""
    seen = set(probe)
    if all(map(_VERSION.fullmatch, seen)) and len(text) > len(probe):
        ending_in_zero = text.filter(text.str.ends_with("0"))
        if not ending_in_zero.str.ends_with(".0").all():
            seen = set(text.drop_nulls().unique()) - MISSING
    if not all(map(_VERSION.fullmatch, seen)):
        return {"not_version"}
    minors = {number.partition(".")[2] for number in seen}
    found = {"padded": minors & {"10", "20", "30"}, "unpadded": 1 in map(len, minors)}
    return {trait for trait, holds in found.items() if holds}


def as_text(values: pl.Series) -> pl.Series:
    """Any values as text; a whole number is spelt the same whatever its type."""
    text = values.cast(pl.String)
    return text.str.strip_suffix(".0") if values.dtype.is_float() else text


def units_of(text: pl.Series) -> pl.Series:
    return text.str.replace("％", "%", literal=True).str.extract(f"({_UNIT}|[gmlLsht]$)")


def scale_traits(text: pl.Series) -> set[str]:
    """12B may be a flat and 5K a race, but not 1.2B or $5K, nor 5K beside 12M."""
    scaled = text.filter(text.str.contains(MARKS["scale"]))
    patterns = {"amounts": r"[^0-9kKMBT]", "thousands": "[kK]", "millions": "M"}
    return {trait for trait, pattern in patterns.items() if scaled.str.contains(pattern).any()}


def are_addresses(text: pl.Series) -> bool:
    """192.168.100.200 and 555 123 456 look like thousands, but amounts vary more in form."""
    return bool(text.str.contains(f"{IP_ADDRESS}|{NINE_DIGIT_PHONE}").all())


def point_traits(text: pl.Series) -> set[str]:
    """No stored number is spelt 12.000, and no writer of three decimals spells one 250."""
    patterns = {"trailing_zero": r"\.[0-9]{2}0$", "bare": r"^[1-9][0-9]*$"}
    return {trait for trait, pattern in patterns.items() if text.str.contains(pattern).any()}


def parse(text: pl.Series, mark: str, probe: Sequence[str]) -> tuple[Numbers, pl.Series]:
    """The numbers in trimmed text with this decimal mark, and their plain spelling."""
    plain = None
    if mark == "." and are_plain(probe):
        plain = text
    elif mark == "," and all(map(_PLAIN_COMMA.fullmatch, probe)):
        has_points = text.str.contains(".", literal=True).any()
        plain = None if has_points else text.str.replace(",", ".", literal=True)
    if plain is not None:
        values = cast_plain(plain, [value.replace(",", ".") for value in probe])
        if values.null_count() == text.null_count():
            return Numbers(values), plain
    return _unformatted(text.str.replace_many(_FULL_WIDTH), mark)


def _unformatted(text: pl.Series, mark: str) -> tuple[Numbers, pl.Series]:
    text = text.set(~text.str.contains(_FORMATTED[mark]).fill_null(True), None)
    marks = frozenset(name for name, form in MARKS.items() if text.str.contains(form).any())
    cell, exponent = pl.col("cell"), pl.lit("")
    if marks:
        text = text.str.replace_all(f"{MARKS['flag']}|{MARKS['bound']}", "")
    if "scale" in marks:
        scale = pl.coalesce(cell.str.extract(MARKS["scale"], group) for group in (1, 2))
        powers = {word: f"e+{power}" for word, power in _POWERS.items()}
        exponent = scale.str.strip_chars(f"{_SPACES}.").replace_strict(powers, default="")
    ornaments = f"{_UNIT}|[{_SPACES}][gmlLsht]$" + f"|{_SCALE}|m" * ("scale" in marks)
    ornaments += f"|[()'’{_SPACES}{',' if mark == '.' else '.'}]"
    digits = cell.str.replace_all(ornaments, "").str.strip_chars("+-").str.replace(",", ".")
    minus = pl.when(cell.str.contains(r"\(|-$|^[^0-9]*-")).then(pl.lit("-"))
    sign = minus.when(cell.str.starts_with("+")).then(pl.lit("+")).otherwise(pl.lit(""))
    spelled = (sign + digits + exponent).replace("-", "0")
    plain = text.to_frame("cell").select(spelled).to_series()
    units = frozenset(units_of(text).drop_nulls().unique())
    return Numbers(cast_plain(plain, ()), units, True, marks), plain
