"""Failures that reach the user as one sentence and an exit status."""

import os
from collections.abc import Iterable
from difflib import get_close_matches


class AuditError(Exception):
    """The audit, or one of its outputs, failed."""

    exit_status = 3


class InputError(AuditError):
    """The data, an option or the configuration is at fault."""

    exit_status = 2


class UnknownColumn(InputError):
    def __init__(self, message: str, name: str = "", known: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.name, self.known = name, list(known)


class NotRun(Exception):
    """A check or a method does not apply to this table; the message says why."""


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence that suggests the nearest known word, with a leading space; or nothing."""
    by_folded = {name.casefold(): name for name in known}
    nearest = get_close_matches(word.casefold(), by_folded, n=1, cutoff=0.5)
    return f" Did you mean {by_folded[nearest[0]]!r}?" if nearest else ""


def unknown_column(name: str, option: str, known: Iterable[str]) -> InputError:
    names = list(known)
    listing = ", ".join(map(repr, names[:12])) + (", …" if len(names) > 12 else "")
    hint = did_you_mean(name, names) or f" The columns are {listing}."
    return UnknownColumn(
        f"The table has no column {name!r} (given as {option}).{hint}", name, names
    )


def unexpected(error: BaseException) -> str:
    """Words for an error that nobody foresaw. Its own text could quote data or a password."""
    if isinstance(error, MemoryError):
        return "The machine ran out of memory."
    if isinstance(error, OSError) and error.errno:
        where = f" ({error.filename})" if error.filename else ""
        return f"{os.strerror(error.errno)}{where}."
    return (
        f"featureaudit stopped with an unexpected {type(error).__name__}. "
        "Set FEATUREAUDIT_DEBUG=1 to see where, and please report it."
    )
