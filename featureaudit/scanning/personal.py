"""Whether a label, or a whole column, looks like personal data."""

import re
import unicodedata
from datetime import date

import numpy as np
import polars as pl

from featureaudit.reading.types.numbers import IP_ADDRESS, NINE_DIGIT_PHONE
from featureaudit.scanning import names
from featureaudit.scanning.given_names import GIVEN_NAMES
from featureaudit.scanning.kinds import of_one_length
from featureaudit.scanning.outline import DAY, EPOCH, Outline

SAMPLE = 200
MOST_WORDS, MOST_CHARACTERS = 8, 64  # A longer label is a comment.
FEWEST_NAMES = 10  # With fewer, pairs of capitalised words are as likely regions or plans.
FEW_CODES, MOST_ANSWERS = 20, 5
MANY_KEYS = 60  # With fewer, a key stands for a branch, a product or a week.

_EMAIL = r"[^@\s]+@[^@\s]+\.[A-Za-z]{2,}"
_ANY_PHONE = r"^\+?[\d\s().\-/]{7,20}((x|ext\.?)\s?\d+)?$"
_FOUR_DIGITS = r"@|\d\D{0,2}\d\D{0,2}\d\D{0,2}\d"
# Forms that little else shares, whatever the column is called.
_FORMS = {
    "e-mail addresses": _EMAIL,
    "phone numbers": (
        r"^(\+\d{1,3}[\s.\-]?(\(\d{1,4}\)[\s.\-]?)?\d([\s\-]?\d){7,11}"
        r"|(\+?1[\s.\-])?(\(\d{3}\)\s?|\d{3}[\s.\-])\d{3}[\s.\-]\d{4})(\s?x\d+)?$"
        f"|{NINE_DIGIT_PHONE}"
    ),
    "bank account numbers": r"^[A-Z]{2}\d{2} ?[A-Z0-9]{4}( ?\d{4}){2}( ?[A-Z0-9]{1,4}){1,5}$",
    "IP addresses": IP_ADDRESS,
}
_STREETS = (
    "street|st|road|rd|avenue|ave|av|lane|ln|drive|dr|boulevard|blvd|way|court|ct|place|pl|close"
    "|crescent|terrace|square|sq|highway|hwy|parkway|circle|trail|gardens|grove|row|mews|walk|rue"
)
# Looser than `_FORMS`, since a label that is withheld by mistake costs little.
_SENSITIVE = re.compile(
    rf"""\w@\w | ://  | ^@\w | {IP_ADDRESS} | (?:[0-9a-f]{{1,4}}:){{4}}
    | \d(?:[\s().\-/]{{0,2}}\d){{6}}  # Seven digits: a phone, card, account or national number.
    | ^\S*[^\W\d][\-_/\#]?\d{{5}}\S*$ | ^\S*\d{{5}}[\-_/]?[^\W\d]\S*$  # A code with a serial.
    | ^[a-z]{{2}}\ ?(?:\d\d\ ?){{3}}[a-d]$ | (?=[0-9a-f\-]*\d)[0-9a-f][0-9a-f\-]{{15}}
    | \b\d+[a-z]?,?\ (?:[\w'.\-]+\ ){{1,4}}(?:{_STREETS})\b | \b\d+,?\ (?:rue|avenue)\b
    | (?:stra(?:ss|ß)e|str\.|weg|gasse|allee|platz|straat|laan|gatan|vej)\ \d
    | ^(?:calle|avenida|rua|via|viale|piazza|ul\.)\ .+\d | \bp\.?o\.?\ box\b
    | ^(?:mr|mrs|ms|miss|dr|prof|herr|frau|mme|sra?)\.?\ (?-i:[A-Z])""",
    re.IGNORECASE | re.VERBOSE,
)
# Runs of digits that are no one's number: round amounts and bands, spans of years, fractions.
_ROUND = r"(\d{1,4}([,. ]?(000|999)){1,3}|\d{1,2}|(19|20)\d\d)"
_PLAIN_DIGITS = re.compile(rf"[^\d@]*{_ROUND}([^\d@]{{1,6}}{_ROUND})?[^\d@]*|-?\d+\.\d+")
_CAPITALISED = re.compile(
    r"(?:[A-Z]\.?|[A-Z][\w'\-]*[a-z]),?(?: (?:[A-Z]\.?|[A-Z][\w'\-]*[a-z])){1,2}"
)


def is_sensitive(label: str) -> bool:
    """Whether a label, by its own form, could be someone's name, address, number or words."""
    if len(label) > MOST_CHARACTERS or len(words := _plain(label).split()) > MOST_WORDS:
        return True
    if 2 <= len(words) <= 4 and words[words[0].endswith(",")].lower() in GIVEN_NAMES:
        return True
    if _PLAIN_DIGITS.fullmatch(label) and not _SENSITIVE.search(
        re.sub(r"\d[\d,. ]*\d", "1", label)
    ):
        return False
    return _SENSITIVE.search(label) is not None


def _plain(label: str) -> str:
    if label.isascii():
        return label
    letters = unicodedata.normalize("NFKD", label)
    return "".join(c for c in letters if not unicodedata.combining(c))


def why_private(column: Outline, positions: np.ndarray) -> str:
    """What the column seems to hold, if that is a reason to show none of its values."""
    if column.personal:
        return column.personal
    if column.kind in ("identifier", "text", "nested"):
        return {"identifier": "identifiers", "text": "free text"}.get(column.kind, "nested values")
    if column.role in ("group", "key"):
        return f"the identifiers of {'groups' if column.role == 'group' else 'rows'}"
    if column.kind in ("boolean", "empty"):
        return ""
    if column.field.storage == "datetime":
        return "birth dates" if holds_births(column, positions) else ""
    if column.ordered and not (column.whole and column.distinct > FEW_CODES):
        return ""
    long = column.ordered and column.levels[len(column.levels) // 10] >= 1e7
    if names.like_a_birth(column.name) and (long or not column.ordered):
        return "birth dates"
    if (subject := names.private_subject(column.name)) and not _are_answers(column.labels):
        return subject
    if column.distinct > MANY_KEYS and names.like_a_key(column.name):
        return "identifiers"
    if column.ordered:
        return "account-like numbers" if long and of_one_length(_bulk(column.levels), 8) else ""
    if column.distinct > max(column.present / 2, FEW_CODES):
        return "nearly unique labels"
    return _by_labels(column.labels[:SAMPLE])


def _are_answers(labels: tuple[str, ...]) -> bool:
    """A few plain words, as when `contact` is by phone or by post."""
    plain = (
        not re.search(r"[\d@.]", label) and (label.islower() or len(label) < 3) for label in labels
    )
    return 0 < len(labels) <= MOST_ANSWERS and all(plain)


def _bulk(levels: np.ndarray) -> np.ndarray:
    return levels[len(levels) // 10 : -(len(levels) // 10)].clip(max=1e300)


def _by_labels(labels: tuple[str, ...]) -> str:
    """The form of many labels speaks for the others, which may show no sign themselves."""
    plain = list(map(_plain, labels))
    paired = sum(_CAPITALISED.fullmatch(label) is not None for label in plain)
    given = sum(label.partition(" ")[0].lower() in GIVEN_NAMES for label in plain)
    if paired >= max(0.8 * len(labels), FEWEST_NAMES) or given >= max(0.3 * len(labels), 2):
        return "people"
    numbered = sum(re.match(r"\d+[a-z]?,? [A-Z][a-z]+ [A-Z]", label) is not None for label in plain)
    if numbered >= max(len(labels) / 2, FEWEST_NAMES):
        return "addresses"
    if sum(map(is_sensitive, labels)) >= max(0.95 * len(labels), FEW_CODES):
        return "personal details or codes"
    coded = sum(re.fullmatch(r"\S*\d{4}\S*", label) is not None for label in plain)
    lettered = sum(label[:1].isalpha() for label in plain)
    return "account-like codes" if min(coded, lettered) >= max(0.8 * len(labels), FEW_CODES) else ""


def holds_births(column: Outline, positions: np.ndarray) -> bool:
    """By its name; or whole days, scattered over decades long past, in no order and on no grid."""
    if names.like_a_birth(column.name):
        return True
    if column.field.storage != "datetime" or column.role == "time" or len(column.levels) < 8:
        return False
    days = column.raw[np.argsort(positions)] / DAY
    days = days[~np.isnan(days)]
    early, late, last = np.quantile(days, [0.25, 0.75, 0.9])
    adult = (date.today() - EPOCH.date()).days - 15 * 365
    if late - early < 6 * 365 or last > adult or (days % 1).any():
        return False
    gaps = np.diff(column.levels)
    on_a_grid = np.mean(gaps < 1.2 * np.median(gaps)) > 0.95 and np.ptp(column.level_rows) <= 1
    steps = np.diff(days)
    return not on_a_grid and min(np.mean(steps > 0), np.mean(steps < 0)) > 0.25


def personal_data(name: str, cells: pl.Series) -> str | None:
    """What the sample's values clearly are, such as "e-mail addresses"; or None."""
    if cells.dtype == pl.Int64:
        if (cells.max() or 0) < 1_000_000:  # type: ignore[operator]
            return None
    elif cells.dtype != pl.String:
        return None
    some = cells.drop_nulls().head(SAMPLE).cast(pl.String)
    if names.like_a_personal_name(name):
        return "people's names" if some.n_unique() > 2 else None
    # Words such as "cash" or "not given" beside them change nothing.
    some = some.filter(some.str.contains(_FOUR_DIGITS))
    if some.is_empty():
        return None
    for what, form in _FORMS.items():
        if _share(some, form) >= (0.1 if form == _EMAIL else 0.6):
            return what
    # Invoices and parts are numbered in this form too, so it takes the name as well.
    social = {"ssn", "social"} & {*names.words_of(name)}
    if social and _share(some, r"^\d{3}-?\d{2}-?\d{4}$") >= 0.6:
        return "social security numbers"
    dated = _share(some, r"^\d{4}-\d\d-\d\d") >= 0.5
    if names.like_a_phone(name) and _share(some, _ANY_PHONE) >= 0.6 and not dated:
        return "phone numbers"
    return "payment card numbers" if _are_card_numbers(some) else None


def _share(cells: pl.Series, form: str) -> float:
    return int(cells.str.contains(form).sum()) / len(cells)


def _are_card_numbers(cells: pl.Series) -> bool:
    """Luhn's check digit fits one other number in ten."""
    digits = cells.str.replace_all(r"[ \-]", "")
    digits = digits.filter(digits.str.contains(r"^[2-6][0-9]{12,18}$"))
    if len(digits) < 0.6 * len(cells) or digits.n_unique() < 3:
        return False
    text = digits.unique().str.zfill(20).str.join("").item()
    grid = (np.frombuffer(text.encode(), np.uint8) - ord("0")).reshape(-1, 20)
    doubled = grid[:, ::2] * 2
    sums = (doubled // 10 + doubled % 10).sum(axis=1) + grid[:, 1::2].sum(axis=1)
    return bool(np.mean(sums % 10 == 0) >= 0.8)
