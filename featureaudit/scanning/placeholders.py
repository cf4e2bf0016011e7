"""Values that stand for "missing". They are found between the passes, and masked from then on.

A false placeholder would corrupt every later figure, so each rule asks for more than oddness.
"""

import re
from collections.abc import Sequence
from datetime import datetime

import numpy as np

from featureaudit.scanning.outline import DAY, EPOCH, Outline
from featureaudit.scanning.placeholder_numbers import detached_codes
from featureaudit.scanning.placeholder_zeros import unmeasured_zeros

# "None", "other" and "not applicable" are answers, and "NA" is settled by reading.
_NO_VALUE = re.compile(
    r"""unk(n|nown)?(/invalid)? | missing(\ value|\ data)? | un(defined|specified|reported)
    | ((data|information|date|time|value)\ )?not\ (captured|recorded|provided|available|known)
    | (not|no)\ (known|specified|stated|given|provided|recorded|reported|available|set|selected
        |entered|answered|disclosed|data|info|information|answer|response|value|entry|selection)
    | none\ (given|selected|specified)
    | \#?n/a | n\.a | null | nan | tbd | xna | \?+ | 0000-00-00
    | desconocido | desconhecido | inconnu | unbekannt | sconosciuto | onbekend | keine\ angabe
    # What a form shows until somebody answers.
    | please\ (select|choose|pick|specify|enter)\b.* | (click|tap)\ (here\ )?to\ \w+.*
    | (select|choose)\ (one|an?|your|from)\b.* | bitte\ (aus)?wählen | seleccion(e|ar)
    | select | choose | selecione | (veuillez\ )?(choisir|sélectionne[rz]) | seleziona""",
    re.VERBOSE,
)
_DECORATED = re.compile(r"none|blank|empty|(select|choose)( \w+){0,2}")
_SIGNS = re.compile(r"-+|-1|-9{2,}")
_DECORATION = " ()[]<>-–—*.…:"
_LONGEST = 40
_GRADES = {"basic", "standard", "classic", "choice", "prime", "plus", "premium", "premier", "elite"}
# Where the calendars of common systems start or end, and what people type for "never".
_DATES = np.array(
    [
        (datetime.fromisoformat(day) - EPOCH).days
        for day in (
            "1753-01-01", "1800-01-01", "1899-12-30", "1899-12-31", "1900-01-01", "1901-01-01",
            "1904-01-01", "1969-12-31", "1970-01-01", "2038-01-19", "2099-01-01", "2099-12-31",
            "2100-01-01", "2199-12-31", "2262-04-11", "2999-01-01", "2999-12-31", "3000-01-01",
        )
    ]
)  # fmt: skip
_FIRST_DAY, _LAST_DAY = ((datetime(year, 1, 1) - EPOCH).days for year in (1002, 4000))


def find_placeholders(outlines: Sequence[Outline]) -> list[tuple[float, ...]]:
    """The encoded placeholder values of each column."""
    numbers = [o for o in outlines if o.ordered and o.field.storage in ("integer", "float")]
    with np.errstate(all="ignore"):
        found = detached_codes(numbers)
        for outline in unmeasured_zeros(found, outlines):
            found[outline].append(0.0)
    for outline in outlines:
        if outline.field.storage == "datetime":
            found[outline] = _dates(outline)
        elif outline.labels:
            found[outline] = _words(outline)
    return [_unless_needed(outline, found.get(outline, [])) for outline in outlines]


def _unless_needed(outline: Outline, values: list[float]) -> tuple[float, ...]:
    """Beside a single other value, a would-be placeholder is one of two answers."""
    fewest = 1 if outline.field.storage == "datetime" and outline.role == "feature" else 2
    return tuple(sorted(values)) if len(outline.levels) - len(values) >= fewest else ()


def is_placeholder_word(label: str) -> bool:
    if len(label) > _LONGEST:
        return False
    text = label.casefold().replace("_", " ")
    word = text.strip(_DECORATION)
    # Plainly written, "none" is an answer and "Select Comfort" a firm; between dashes, neither is.
    decorated = text.startswith(("-", "<", "—")) or text.endswith(("...", "…"))
    prompt = decorated and (_DECORATED.fullmatch(word) or _SIGNS.fullmatch(text))
    return bool(prompt or _NO_VALUE.fullmatch(word))


def _words(outline: Outline) -> list[float]:
    found = {label: i for i, label in enumerate(outline.labels) if is_placeholder_word(label)}
    others = set(outline.labels) - found.keys()
    return [float(place) for label, place in found.items() if not _is_a_level(label, others)]


def _is_a_level(word: str, others: set[str]) -> bool:
    """Whether it belongs to the same series as the other labels."""
    if re.fullmatch("[A-Z]{3}", word):  # Among airports, UNK is one.
        return sum(len(o) == 3 and o.isupper() for o in others) > max(10, len(others) / 2)
    if word.casefold() == "select":  # It is also a grade, of beef or of a subscription.
        return not _GRADES.isdisjoint(map(str.casefold, others))
    scale = {"0", "1", "-2"} if word == "-1" else set() if word.strip("-") else {"+", "++"}
    return bool(others & scale)


def _dates(outline: Outline) -> list[float]:
    days, rows = outline.levels // DAY, outline.level_rows
    absurd = (days < _FIRST_DAY) | (days > _LAST_DAY)
    usual = np.isin(days, _DATES)
    real = ~(absurd | usual)
    if absurd.sum() > 5:  # So many are a calendar of their own.
        return []
    if usual.any() and real.sum() > 1:
        # A series may honestly start on such a day, but then its next date is a usual step away.
        far = max(366, 3 * np.diff(days[real]).max())
        detached = (days < days[real][0] - far) | (days > days[real][-1] + far)
        absurd |= usual & (detached | (rows >= 10 * rows[real].max()))
    return outline.levels[absurd].tolist()
