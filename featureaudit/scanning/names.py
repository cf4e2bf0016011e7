"""What a column's name suggests. A name may add a question or withhold a value, and no more."""

import re
import unicodedata
from collections.abc import Sequence

_KEYS = {"id", "uid", "uuid", "guid", "key", "pk", "index", "idx", "serial", "ref", "no", "nr"}
_KEYS |= {"num", "number", "nbr"}
_CODES = {"code", "zip", "zipcode", "postcode", "postal", "fips", "sku"}
_TIMES = {"date", "time", "timestamp", "datetime", "ts", "dt", "day", "created", "epoch"}
_CALENDAR = {
    "year": "year yr yyyy jahr annee anno ano jaar",
    "quarter": "quarter qtr quartal trimestre",
    "month": "month mo mon mnth mth mm monat mois mese mes maand",
    "week": "week wk woche kw semaine semana",
    "day": "day dy dd dom doy dayofmonth dayofyear tag jour giorno dia dag",
    "hour": "hour hr hh stunde heure ora hora uur",
    "minute": "minute min minuto",
    "second": "second sec",
}
_CALENDAR_UNITS = {word: unit for unit, words in _CALENDAR.items() for word in words.split()}
_PREDICTIONS = {"pred", "predicted", "prediction", "prob", "proba", "probability", "propensity"}
_PREDICTIONS |= {"fitted", "yhat", "hat", "oof", "logit"}
_RATINGS = {"score", "risk", "likelihood", "estimate", "estimated", "forecast", "expected"}
_EARLIER = {"last", "prev", "previous", "prior", "past", "lag", "lagged", "ago", "yesterday", "old"}
_EARLIER |= {"initial", "baseline", "before", "pre", "start", "rolling", "historical", "planned"}
_LATER = {"next", "tomorrow", "future", "ahead"}
_COMMON = {"total", "mean", "avg", "average", "max", "min", "sum", "count", "num", "number", "rate"}
_COMMON |= {"has", "flag", "per", "the", "and", "log", "pct", "percent", "amount", "value", "year"}
_PHONES = {
    "phone", "telephone", "tel", "mobile", "cellphone", "fax", "msisdn", "telefono", "telefon",
    "telefone", "telefoon", "celular", "contact", "caller", "callee", "whatsapp",
}  # fmt: skip
_PERSONAL_NAMES = {"surname", "firstname", "lastname", "fullname", "forename"}
_WHOSE = {"first", "last", "full", "given", "family", "customer", "patient", "employee", "client"}
_BIRTHS = {
    "birth", "birthday", "birthdate", "dateofbirth", "born", "dob", "bday", "geburtsdatum",
    "geburtstag", "geboortedatum", "naissance", "nacimiento", "nascimento", "nascita",
}  # fmt: skip
# By the last word that is no mere suffix: `account_no` holds accounts, and `account_type` none.
_SUFFIXES = _KEYS | {"code", "name", "line", "assigned", "of", "record"}
_SUBJECTS = {
    "people": _PERSONAL_NAMES | _WHOSE | {
        "middle", "maiden", "nickname", "username", "user", "login", "person", "member", "manager",
        "supervisor", "boss", "owner", "author", "agent", "rep", "representative", "salesperson",
        "salesman", "doctor", "physician", "surgeon", "nurse", "teacher", "instructor", "student",
        "driver", "officer", "advisor", "adviser", "assignee", "reviewer", "approver", "applicant",
        "borrower", "holder", "cardholder", "beneficiary", "payee", "payer", "sender", "recipient",
        "guest", "host", "passenger", "tenant", "landlord", "spouse", "mother", "father", "cashier",
        "technician", "staff", "by", "cust", "emp", "nombre", "apellido", "nome", "sobrenome",
        "nom", "prenom", "vorname", "nachname", "kunde", "mitarbeiter", "cliente", "naam",
        "contact", "referee",
    },
    "addresses": {
        "address", "addr", "street", "adresse", "anschrift", "strasse", "direccion", "calle",
        "endereco", "indirizzo", "adres", "email", "mail",
    },
    "personal or account numbers": _PHONES | {
        "account", "acct", "acc", "konto", "iban", "ssn", "sin", "nin", "nino", "national",
        "passport", "mrn", "nhs", "cpf", "dni", "nif", "bsn", "aadhaar", "plate", "vin", "imei",
    },
}  # fmt: skip


def words_of(name: str) -> list[str]:
    """The lower-case words of a name, whether in snake case, camel case or plain."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)]


def like_a_key(name: str) -> bool:
    words = words_of(name)
    return bool(words) and (words[-1] in _KEYS or words[0] in ("id", "uuid"))


def like_a_code(name: str) -> bool:
    words = words_of(name)
    return bool(_CODES.intersection(words) or {"id", "key"}.intersection(words))


def like_a_time(name: str) -> bool:
    return bool(_TIMES.intersection(words_of(name)))


def calendar_part(name: str) -> tuple[str, tuple[str, ...]]:
    """The unit of the calendar that it names, if any, and of what: ("day", ("arrival",))."""
    words = words_of(unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode())
    unit = next((_CALENDAR_UNITS[word] for word in words if word in _CALENDAR_UNITS), "")
    fillers = _KEYS | {"of", "name", "iso"}
    return unit, tuple(w for w in words if w not in _CALENDAR_UNITS and w not in fillers)


def like_a_prediction(name: str) -> bool:
    return bool(_PREDICTIONS.intersection(words_of(name)))


def like_a_rating_of(name: str, subject: str) -> bool:
    words, about = set(words_of(name)), set(words_of(subject))
    return bool(words & _RATINGS - about and words & about - _RATINGS)


def like_a_phone(name: str) -> bool:
    """Bare digits need a name that says no more than that: `mobile_bytes` holds none."""
    words = set(words_of(name))
    plain = words <= _PHONES or words & {"phone", "telephone", "number", "no"}
    return bool(words & _PHONES and plain)


def like_a_personal_name(name: str) -> bool:
    words = set(words_of(name))
    return bool(words & _PERSONAL_NAMES or ("name" in words and words & _WHOSE))


def like_a_birth(name: str) -> bool:
    words = words_of(name)
    return bool(_BIRTHS.intersection(words)) and not {"country", "place", "state"} & {*words}


def private_subject(name: str) -> str:
    """What the name says that the column holds, such as "addresses"; or nothing."""
    words = words_of(name)
    if words in (["name"], ["names"]):
        return "people"
    head = next((word for word in reversed(words) if word.isalpha() and word not in _SUFFIXES), "")
    return next((subject for subject, heads in _SUBJECTS.items() if head in heads), "")


def distinctive_word(name: str, target: str, others: Sequence[str]) -> str:
    """A word that the name shares with the target's and few others, unless it names the past."""
    words, about = set(words_of(name)), set(words_of(target))
    if words & _EARLIER - about or about & _LATER - words:
        return ""
    for word in sorted(words & about - _COMMON):
        users = sum(word in words_of(other) for other in others)
        if word.isalpha() and len(word) > 2 and users <= max(len(others) / 4 * (len(word) > 3), 2):
            return word
    return ""
