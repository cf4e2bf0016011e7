"""Users' text made fit to show, and the spellings that only reports need."""

import re
from datetime import datetime

from markupsafe import Markup

# Control characters, direction overrides and what XML forbids: all could disguise or break a page.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_DATE_OR_OPTION = re.compile(r"(?<![\w-])(\d{4}-\d\d(?:-\d\d)?|--[a-z][a-z-]{1,15})(?![\w-])")
_HINT = re.compile(r" \(--[a-z][^()]*\)|; --[a-z][^.;]*")
_OPTION = re.compile(r"(?<!\S)--([a-z][a-z-]+)")


def printable(text: str) -> str:
    """The text with each control character spelt out, as in `\\n` or `\\x1b`."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def unbroken(text: str) -> Markup:
    """The text as HTML, in which no line ends at the hyphen of a date or an option."""
    parts = _DATE_OR_OPTION.split(printable(text))
    whole = Markup('<span class="whole">{}</span>')
    return Markup().join(whole.format(part) if i % 2 else part for i, part in enumerate(parts))


def without_hints(text: str) -> str:
    """One of our own sentences for a reader who has no command line."""
    return _OPTION.sub(r"the setting “\1”", _HINT.sub("", text))


def shortened(text: str, most: int) -> str:
    """Cut in the middle, because long names tend to differ at their ends."""
    if len(text) <= most:
        return text
    tail = most // 3
    return f"{text[: most - tail - 1]}…{text[len(text) - tail :]}"


def at_underscores(name: str, width: int) -> list[str]:
    """A long name in lines of about `width`, which a typesetter would cut in mid-word."""
    lines = [""]
    for piece in [name] if " " in name else re.split("(?<=_)", name):
        if lines[-1] and len(lines[-1] + piece) > width:
            lines.append("")
        lines[-1] += piece
    return lines


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def moment(timestamp: str) -> str:
    """An ISO timestamp in UTC, to the minute."""
    try:
        return f"{datetime.fromisoformat(timestamp):%Y-%m-%d %H:%M} UTC"
    except ValueError:
        return timestamp
