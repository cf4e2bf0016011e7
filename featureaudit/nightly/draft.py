"""The data dictionary that `init` drafts."""

import csv
import io
import re
from collections.abc import Sequence

from featureaudit.reading.dictionary import HEADER
from featureaudit.result import Audit

# A spreadsheet would run the first kind of name, and turn the second into a number or a date.
_NOT_TEXT = re.compile(r"\s*[=+@'-].*|(?![1-9]\d{0,9}$)[\d.,][\d\s.,:/%eE+-]*", re.DOTALL)


def questions_first(audit: Audit) -> list[str]:
    """Then the suspected leaks, and the other features by rank."""
    asked = [question.column for question in audit.to_confirm]
    leaks = [entry.column for entry in audit.ranking if entry.set_aside == "leak"]
    ranked = [entry.column for entry in audit.ranking]
    return list(dict.fromkeys([*asked, *leaks, *ranked, *(c.name for c in audit.columns)]))


def draft_dictionary(names: Sequence[str]) -> bytes:
    """A CSV file with nothing declared."""
    text, blanks = io.StringIO(), [""] * (len(HEADER) - 1)
    cells = (f"'{name}" if _NOT_TEXT.fullmatch(name) else name for name in names)
    csv.writer(text).writerows([HEADER, *([cell, *blanks] for cell in cells)])
    # Without the byte-order mark, Excel takes UTF-8 for the local code page.
    return text.getvalue().encode("ascii" if text.getvalue().isascii() else "utf-8-sig")
