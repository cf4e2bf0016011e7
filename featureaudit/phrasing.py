"""Numbers and lists as a report's sentences spell them."""

import math
from collections.abc import Sequence


def number(value: float, digits: int = 4) -> str:
    """About `digits` significant digits, without an exponent for everyday sizes."""
    if not math.isfinite(value):
        return str(value)
    size = abs(value)
    if size >= 1e15 or 0 < size < 1e-5:
        return f"{value:.{digits}g}"
    if size == int(size) or size >= 10 ** (digits - 1):
        # Four-digit numbers are often years or codes, which take no separator.
        return f"{round(value):,}" if size >= 10_000 else str(round(value))
    decimals = digits - 1 - math.floor(math.log10(size))
    return f"{value:.{decimals}f}".rstrip("0").rstrip(".")


def percent(share: float) -> str:
    """One decimal, but never "0%" for some or "100%" for not quite all."""
    if 0 < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1:
        return ">99.9%"
    return f"{share * 100:.1f}".removesuffix(".0") + "%"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Sequence[str], most: int = 6, joint: str = "and") -> str:
    """The items as "a, b and c", ending in "and 4 more" past `most`."""
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} {joint} {items[-1]}"


def lowered(sentence: str) -> str:
    """The sentence, to stand after a colon."""
    return sentence[:1].lower() + sentence[1:]


def rows_and_share(count: int, rows: int) -> str:
    return f"{counted(count, 'row')} ({percent(count / rows)})"


def support(holding: int, rows: int) -> str:
    share = "" if holding == rows else f" ({percent(holding / rows)})"
    return f"on {holding:,} of {rows:,} rows{share}"
