"""Fits labels to their room, from an estimate of the bundled font's widths."""

from functools import lru_cache
from unicodedata import east_asian_width

from featureaudit.report.text import printable, shortened

SIZE = 12
_EMS = {
    **dict.fromkeys(map(chr, range(32, 127)), 0.55),
    **dict.fromkeys("ABCDGHKNOQRU&", 0.66),
    **dict.fromkeys("0123456789aceksvxyz_", 0.5),
    **dict.fromkeys("frt-()[]/!", 0.34),
    **dict.fromkeys(" ijlI.,:;'|", 0.25),
    **dict.fromkeys("mwMW%@…", 0.86),
}


@lru_cache(4096)
def measure(text: str) -> float:
    return SIZE * sum(_EMS.get(c) or (1.05 if east_asian_width(c) in "WF" else 0.66) for c in text)


def fit(text: str, room: float, most_lines: int = 1) -> list[str]:
    """The text wrapped; what still does not fit loses the middle of its last line."""
    rest, lines = shortened(printable(text), 400), list[str]()
    while len(lines) < most_lines - 1 and measure(rest) > room:
        end = _fitting(rest, room)
        gap = max(rest.rfind(mark, 0, end) for mark in " _-/") + 1
        end = gap if gap > end / 2 else end
        lines.append(rest[:end].rstrip())
        rest = rest[end:].lstrip()
    last, length = rest, _fitting(rest, room)
    while measure(last) > room and length > 1:
        last, length = shortened(rest, length), length - 1
    return [*lines, last]


def _fitting(text: str, room: float) -> int:
    """How many characters fit, and at least one."""
    for count, character in enumerate(text):
        room -= measure(character)
        if room < 0:
            return max(count, 1)
    return len(text)


def gutter(labels: tuple[str, ...], room: float) -> tuple[list[list[str]], float]:
    """Labels for the side of a chart, on up to two lines each, and the width that they take."""
    fitted = [fit(label, room, 2) for label in labels]
    return fitted, max((measure(line) for lines in fitted for line in lines), default=0) + 9
