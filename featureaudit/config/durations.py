"""Lengths of time as users write them."""

import re

from featureaudit.errors import InputError

_SECONDS = {"h": 3_600, "d": 86_400, "w": 604_800}


def seconds_in(text: str, option: str) -> float:
    found = re.fullmatch(r"\s*([0-9]{1,5}(?:\.[0-9]+)?) ?(h|hours?|d|days?|w|weeks?)\s*", text)
    if not found:
        raise InputError(f"Give {option} in hours, days or weeks, such as 30d; not {text!r}.")
    return float(found[1]) * _SECONDS[found[2][0]]
