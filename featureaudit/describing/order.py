"""Recognises labels that lie on a scale: grades, bands of a quantity, months and the like."""

import re
from collections.abc import Callable, Sequence
from functools import partial

Key = tuple[float, ...] | None  # A label's place on a scale, if it has one there.

MOST_STRAYS = 2  # Such as "other" and "not rated", which stand after the scale.
MOST_NUMBERED = 12  # "Stage 3" is one of a few steps; "shop 37" is only a name.
_MONTHS = "january february march april may june july august september october november december"
_DAYS = "monday tuesday wednesday thursday friday saturday sunday"
# Words of one rung are joined by a slash.
_LADDERS = (
    *(" ".join(f"{word}/{word[:3]}" for word in words.split()) for words in (_MONTHS, _DAYS)),
    "none/no very_low/vlow low/little/mild medium/med/mid/middle/moderate/normal/average high "
    "very_high/vhigh/severe critical",
    "xs tiny small/s medium/med/m large/big/l xl/huge xxl",
    "very_poor/very_bad poor/bad fair average good very_good excellent outstanding",
    "strongly_disagree disagree neutral agree strongly_agree",
    "very_dissatisfied dissatisfied neutral satisfied very_satisfied",
    "never rarely sometimes often usually always",
    "first second third fourth fifth",
    "aaa aa a bbb bb b ccc cc c d",
)
_RUNGS = [
    {word: rung for rung, words in enumerate(ladder.split()) for word in words.split("/")}
    for ladder in _LADDERS
]
_SIGNS = {"+": -1, "": 0, "-": 1}
_GRADE = re.compile(r"([a-z])(\d?)([+-]?)")
_BAND = re.compile(
    r"(?:(<=?|≤|under|below|less than|up to)|(>=?|≥|over|above|more than))?[\s\[($€£]*"
    r"(-?\d+(?:,\d{3})*(?:\.\d+)?)\s*([km]\b)?(.*)"
)
_NUMBERED = re.compile(r"(\D+?)(\d+)")


def scale_of(labels: Sequence[str]) -> list[int]:
    """The places of the labels that lie on a scale, lowest first; empty if they form none."""
    texts = [label.strip().casefold() for label in labels]
    readers: list[Callable[[str], Key]] = [_grade, _band, *(partial(_rung, r) for r in _RUNGS)]
    if 0 < len(texts) <= MOST_NUMBERED and (first := _NUMBERED.fullmatch(texts[0])):
        readers.append(partial(_numbered, first[1]))
    found = ({p: key for p, text in enumerate(texts) if (key := read(text))} for read in readers)
    keys = max(found, key=len)
    if len(keys) < 3 or len(texts) - len(keys) > min(MOST_STRAYS, len(keys) // 3):
        return []
    return sorted(keys, key=keys.__getitem__)


def _grade(text: str) -> Key:
    """As in B, B2 and B+. Later letters are initials, as in M for married."""
    found = _GRADE.fullmatch(text)
    if found is None or found[1] > "j":
        return None
    return ord(found[1]), int(found[2] or 0), _SIGNS[found[3]]


def _band(text: str) -> Key:
    """As in "< 1 year", "18-24" and "$40K - $60K"."""
    if (found := _BAND.fullmatch(text)) is None:
        return None
    below, above, digits, multiple, rest = found.groups()
    size = float(digits.replace(",", "")) * {"k": 1e3, "m": 1e6}.get(multiple, 1)
    units = [unit for unit, word in enumerate(("week", "month", "year"), 1) if word in rest]
    return min(units, default=0), size, bool(above) - bool(below), bool(rest)


def _rung(rungs: dict[str, int], text: str) -> Key:
    word = text.rstrip("+-")
    rung = rungs.get(re.sub(r"[ -]", "_", word))
    return None if rung is None else (rung, _SIGNS[text[len(word) :][:1]])


def _numbered(stem: str, text: str) -> Key:
    found = _NUMBERED.fullmatch(text)
    return (int(found[2]),) if found and found[1] == stem else None
