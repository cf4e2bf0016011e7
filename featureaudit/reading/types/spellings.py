"""How people write "missing", "yes" and "no", and the padding round any value."""

import operator
import unicodedata
from collections.abc import Collection, Set
from functools import reduce

import polars as pl

PADDING = " \t\r\n\x00\x0b\x0c\xa0\u2007\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"

_SPREADSHEET_ERRORS = "#N/A #NA #NULL! #DIV/0! #VALUE! #REF! #NUM! #NAME? #NV #WERT! #ZAHL!"
_SPREADSHEET_ERRORS += " #SPILL! #CALC! #FIELD! #BLOCKED! #CONNECT! #BUSY! #UNKNOWN! #GETTING_DATA"
_ANYWHERE = r"NA N/A n/a N/a n.a. N.A. <NA> NULL null Null (null) <null> \N NaN nan NaT ? - -- — –"
MISSING_AMONG_WORDS = frozenset(["", *_ANYWHERE.split(), *_SPREADSHEET_ERRORS.split()])
# Among words these can be levels: None is an answer, Na is sodium, Nan is a name.
_AMONG_NUMBERS = (
    "None NONE na Na Nan NAN -nan -NaN +nan nil undefined . .. ... --- ?? n.d. 0000-00-00 : …"
)
FLAGS = "bcdefnpruz"  # Statistical offices put them after a number: p is for provisional.
MISSING = MISSING_AMONG_WORDS.union(
    _AMONG_NUMBERS.split(),
    ["0000-00-00 00:00:00"],
    (f": {a}{b}" for a in FLAGS for b in ["", *FLAGS]),
)

# ISO 3166-1, then the regions and unofficial codes that are found beside it.
_PLACE_CODES = """
AD AE AF AG AI AL AM AO AQ AR AS AT AU AW AX AZ BA BB BD BE BF BG BH BI BJ BL BM BN BO BQ BR BS BT
BV BW BY BZ CA CC CD CF CG CH CI CK CL CM CN CO CR CU CV CW CX CY CZ DE DJ DK DM DO DZ EC EE EG EH
ER ES ET FI FJ FK FM FO FR GA GB GD GE GF GG GH GI GL GM GN GP GQ GR GS GT GU GW GY HK HM HN HR HT
HU ID IE IL IM IN IO IQ IR IS IT JE JM JO JP KE KG KH KI KM KN KP KR KW KY KZ LA LB LC LI LK LR LS
LT LU LV LY MA MC MD ME MF MG MH MK ML MM MN MO MP MQ MR MS MT MU MV MW MX MY MZ NC NE NF NG NI NL
NO NP NR NU NZ OM PA PE PF PG PH PK PL PM PN PR PS PT PW PY QA RE RO RS RU RW SA SB SC SD SE SG SH
SI SJ SK SL SM SN SO SR SS ST SV SX SY SZ TC TD TF TG TH TJ TK TL TM TN TO TR TT TV TW TZ UA UG UM
US UY UZ VA VC VE VG VI VN VU WF WS YE YT ZA ZM ZW UK XK EL EU OC AN AP APAC APJ EMEA LATAM LAC
MEA MENA ANZ ROW SEA ASIA EUW EUNE OCE
"""
_PLACES = frozenset(_PLACE_CODES.split())
_MOSTLY_PLACES = 0.75  # About half of the codes of US states are also codes of countries.

# Each is (ways to say no, ways to say yes). Letters of different families don't mix: a column
# of "t" and "n" holds codes.
_FAMILIES = [
    (frozenset(no.split()), frozenset(yes.split()))
    for no, yes in [
        ("no n", "yes y"),
        ("false f", "true t"),
        ("no false", "yes true"),
        ("nein nee nej falsch", "ja wahr"),
        ("non faux", "oui vrai"),
        ("no não falso", "sí sì si sim verdadero verdadeiro vero"),
    ]
]
_ASKED_FOR = (
    frozenset({"0", "0.0", "off"}).union(*(no for no, _ in _FAMILIES)),
    frozenset({"1", "1.0", "on"}).union(*(yes for _, yes in _FAMILIES)),
)
NO, YES = _ASKED_FOR


def tidy(text: str) -> str:
    """Without padding, and with accents composed, so that equal-looking text is equal."""
    return unicodedata.normalize("NFC", text.strip(PADDING))


def tidy_all(values: pl.Series) -> pl.Series:
    trimmed = values.str.strip_chars(PADDING)
    is_ascii = trimmed.str.len_bytes().sum() == trimmed.str.len_chars().sum()
    return trimmed if is_ascii else trimmed.str.normalize("NFC")


def among(values: pl.Series, texts: Collection[str]) -> pl.Series:
    """As `is_in`, whose query costs more than a few comparisons where there are many columns."""
    if 0 < len(texts) <= 3:
        return reduce(operator.or_, (values == text for text in texts))
    return values.is_in(list(texts))


def not_missing_beside(words: Set[str]) -> set[str]:
    """The spellings of missing that mean something else beside these words."""
    levels = set()
    codes = {word.upper() for word in words}
    if codes - {"NO"} and len(codes & _PLACES) >= _MOSTLY_PLACES * len(codes):
        levels.add("NA")
    if words & {"+", "++"}:
        levels |= {"-", "--"}
    return levels


def boolean_spellings(words: Set[str], asked_for: bool = False) -> tuple[str, str] | None:
    """How these words write false and true, if that is all they are."""
    folded = {word.lower() for word in words}
    if not asked_for and folded in ({"f"}, {"t"}, {"n"}, {"si"}, {"ja"}):
        return None
    for no, yes in [_ASKED_FOR] if asked_for else _FAMILIES:
        if folded <= no | yes:
            return _written(words, no), _written(words, yes)
    return None


def _written(words: Set[str], meaning: Set[str]) -> str:
    seen = [word for word in words if word.lower() in meaning]
    unseen = (
        "yes" if "yes" in meaning else "no" if "no" in meaning else max(sorted(meaning), key=len)
    )
    return min(seen, key=lambda word: (-len(word), word), default=unseen)
