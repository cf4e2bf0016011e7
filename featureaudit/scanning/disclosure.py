"""The one gate for values: whether, and how, a label or a number may appear in an output."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from featureaudit import phrasing
from featureaudit.scanning.outline import Outline, show_moment
from featureaudit.scanning.personal import is_sensitive
from featureaudit.scanning.placeholders import is_placeholder_word
from featureaudit.stats.counts import average_ranks

# A label that fewer rows hold could single someone out. This is the usual small-cell limit.
FEWEST_ROWS = 5
# So short that a thousand nine-digit numbers share each digest, yet 500 labels seldom do.
DIGEST_LENGTH = 5
HIDDEN = "(hidden)"


def digest(label: str) -> str:
    """What stands for a withheld label in the recipe and in later comparisons."""
    return hashlib.sha256(label.encode()).hexdigest()[:DIGEST_LENGTH]


@dataclass(frozen=True, eq=False)
class Disclosure:
    """What may be said of one column. Call it to spell an encoded value."""

    column: Outline
    private: str = ""  # What it seems to hold, if none of its values may be shown.
    redacted: bool = False
    trusted: bool = False  # The user asked to see it, so its labels are not screened.

    @property
    def values(self) -> bool:
        """Whether its numbers, and those of its labels that pass the screen, may be shown."""
        return not (self.private or self.redacted)

    def __call__(self, value: float) -> str:
        column = self.column
        if np.isnan(value):
            return "missing"
        if not self.allows(value):
            if column.ordered and column.distinct > 10:
                return HIDDEN
            place = np.searchsorted(column.levels, value) + 1
            return f"level {place}" if self.redacted else f"(withheld {place})"
        if not column.ordered:
            return column.labels[int(value)]
        if column.field.storage == "boolean":
            return column.field.spellings[int(value > 0)]
        if column.field.storage == "datetime":
            return show_moment(value)
        return phrasing.number(float(value), self._digits)

    def allows(self, value: float) -> bool:
        column = self.column
        if column.ordered or not self.values:
            return self.values
        place = int(value)
        listed = place < len(column.labels)
        return listed and self.allows_label(column.labels[place], column.level_rows[place])

    def allows_label(self, label: str, rows: float) -> bool:
        """Of a label that so many rows hold, here or in a table that this one is compared with."""
        screened = self.trusted or is_placeholder_word(label)
        return self.values and (screened or (rows >= FEWEST_ROWS and not is_sensitive(label)))

    def also_withholding(self, private: str) -> "Disclosure":
        """The gate for its values beside those of a table in which it seems to hold `private`."""
        return replace(self, private=private) if private and not self.trusted else self

    def examples(self, values: Iterable[float]) -> list[str]:
        """Those of the values that may be shown, with labels in quotation marks."""
        form = "{}" if self.column.ordered else "“{}”"
        return [form.format(self(value)) for value in values if self.allows(value)]

    def own_bars(self, most: int) -> list[int]:
        """The commonest labels that a chart may draw one by one; the rest share a bar."""
        places = range(0 if self.private else min(most, len(self.column.labels)))
        return [place for place in places if self.redacted or self.allows(place)]

    def number(self, value: float) -> str:
        """A cut, a constant or another figure that was worked out from its values."""
        return phrasing.number(value) if self.values else HIDDEN

    def figures(self, numbers: Iterable[float]) -> tuple[float, ...]:
        """Extremes, percentiles and the like, to be stored."""
        return tuple(map(float, numbers)) if self.values else ()

    def axis(self, title: str, numbers: np.ndarray) -> tuple[str, np.ndarray]:
        """What a chart may draw of these finite numbers: themselves, or their percentile ranks."""
        if self.values:
            return title, numbers
        return f"{title} (percentile)", 100 * (average_ranks(numbers) - 0.5) / max(len(numbers), 1)

    def moments(self, moments: Sequence[float]) -> Sequence[float | None]:
        """Of the mean, the standard deviation, the skewness and the kurtosis."""
        if self.private:
            return (None,) * 4
        # The mean of a constant is its value, and of two values nearly so.
        return (
            (None, None, *moments[2:]) if self.redacted and self.column.distinct <= 2 else moments
        )

    def stored_levels(self, rows: dict[str, int]) -> tuple[dict[str, int], dict[str, int]]:
        """Rows by label for a later comparison: those in the clear, and those by digest."""
        if self.column.ordered:
            return rows if self.values else {}, {}
        clear = {label: n for label, n in rows.items() if self.allows_label(label, n)}
        digests: dict[str, int] = {}
        for label, n in rows.items():
            if label not in clear and n >= FEWEST_ROWS and not self.redacted:
                digests[digest(label)] = digests.get(digest(label), 0) + n
        return clear, digests

    def digests(self, labels: Iterable[str]) -> tuple[str, ...]:
        """What the recipe knows withheld labels by. A redacted audit keeps nothing of them."""
        return () if self.redacted else tuple(sorted(map(digest, labels)))

    def placeholders(self, values: Sequence[float]) -> tuple[tuple[float, ...], tuple[str, ...]]:
        """As numbers or as labels. A code for "missing" is no one's value, so only redaction hides
        it.
        """
        if self.redacted or self.column.ordered:
            return () if self.redacted else tuple(values), ()
        return (), tuple(self.column.labels[int(value)] for value in values)

    def parameters(self, numbers: Sequence[float]) -> tuple[float, ...]:
        """A step's caps, edges or scale; for a private column, rounded to no one's value."""
        finite = self.column.levels[np.isfinite(self.column.levels)]
        spread = finite[3 * len(finite) // 4] - finite[len(finite) // 4] if len(finite) else 0
        if self.redacted or not self.private or not spread:
            return self.figures(numbers)
        unit = 10 ** np.floor(np.log10(spread / 10))
        return tuple((np.round(np.array(numbers) / unit) * unit).tolist())

    @cached_property
    def _digits(self) -> int:
        """Enough digits to tell the values apart, as 1013.2 from 1013.4."""
        finite = self.column.levels[np.isfinite(self.column.levels)]
        if len(finite) < 2:
            return 4
        low, high = finite[len(finite) // 4], finite[3 * len(finite) // 4]
        return int(np.clip(3 + np.log10(max(abs(low), abs(high)) / (high / 2 - low / 2)), 4, 12))


def strictest(*gates: Disclosure) -> Disclosure:
    """The gate for a figure that is made from several columns."""
    return min(gates, key=lambda gate: gate.values)
