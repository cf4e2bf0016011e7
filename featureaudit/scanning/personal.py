"""Whether a column looks like personal data. Such a column's values appear in no output."""

import numpy as np
import polars as pl

from featureaudit.reading.types.numbers import IP_ADDRESS, NINE_DIGIT_PHONE
from featureaudit.scanning.kinds import words_of

SAMPLE = 200
_EMAIL = r"[^@\s]+@[^@\s]+\.[A-Za-z]{2,}"
_ANY_PHONE = r"^\+?[\d\s().\-/]{7,20}((x|ext\.?)\s?\d+)?$"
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
_PHONE_WORDS = {
    "phone", "telephone", "tel", "mobile", "cellphone", "fax", "msisdn", "telefono", "telefon",
    "telefone", "telefoon", "celular", "contact", "caller", "callee", "whatsapp",
}  # fmt: skip
_NAME_WORDS = {"surname", "firstname", "lastname", "fullname", "forename"}
_WHOSE = {"first", "last", "full", "given", "family", "customer", "patient", "employee", "client"}


def personal_data(name: str, cells: pl.Series) -> str | None:
    """What the sample's values look like, such as "e-mail addresses"; or None."""
    if cells.dtype == pl.Int64:
        if (cells.max() or 0) < 1_000_000:  # type: ignore[operator]
            return None
    elif cells.dtype != pl.String:
        return None
    some = cells.drop_nulls().head(SAMPLE).cast(pl.String)
    if some.is_empty():
        return None
    words = set(words_of(name))
    if words & _NAME_WORDS or ("name" in words and words & _WHOSE):
        return "people's names" if some.n_unique() > 2 else None
    if not some.str.contains(r"@|\d\D{0,2}\d\D{0,2}\d\D{0,2}\d").any():
        return None
    for what, form in _FORMS.items():
        # A few addresses among other text are as private as a column of them.
        if _share(some, form) >= (0.1 if form == _EMAIL else 0.6):
            return what
    # Invoices and parts are numbered in this form too, so it takes the name as well.
    if words & {"ssn", "social"} and _share(some, r"^\d{3}-?\d{2}-?\d{4}$") >= 0.6:
        return "social security numbers"
    if words & _PHONE_WORDS and _are_phone_numbers(some, words):
        return "phone numbers"
    return "payment card numbers" if _are_card_numbers(some) else None


def _share(cells: pl.Series, form: str) -> float:
    return int(cells.str.contains(form).sum()) / len(cells)


def _are_phone_numbers(cells: pl.Series, words: set[str]) -> bool:
    """Bare digits need a name that says no more than that: `mobile_bytes` holds none."""
    plain = words <= _PHONE_WORDS or bool(words & {"phone", "telephone", "number", "no"})
    return plain and _share(cells, _ANY_PHONE) >= 0.6 and _share(cells, r"^\d{4}-\d\d-\d\d") < 0.5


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
