"""Rows that sum up other rows: totals, subtotals and averages, wherever they stand.

A label nominates a row, and the table must confirm it: Total is also a company, and Average a
grade. Rows with one label stand or fall together.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from featureaudit.reading.text.header import shape
from featureaudit.reading.types import numbers
from featureaudit.reading.types.spellings import PADDING, tidy, tidy_all

_TOTALS = (
    "(?:sub-?|sous-)?total[es]?|(?:sub)?totaal|sum|(?:zwischen)?summe|insgesamt|ergebnis"
    "|gesamt(?:summe|ergebnis)?|итого|всего|[合小总總][计計]"
)
_OTHERS = (
    r"average|avg\.?|mean|count|median|min(?:imum)?|max(?:imum)?|st(?:d|d\.? ?dev|dev)\.?"
    "|standard deviation|variance|mittelwert|durchschnitt|anzahl|moyenne|promedio|平均"
)
_WORD = f"{_TOTALS}|{_OTHERS}"
# The word, and before or after it what it is about: "East Total", "Average (12 shops)".
_NOMINATES = rf"(?i)^[\s*]*(?:{_WORD})(?:[\s:(*]|$)|\s(?:{_WORD})[\s:*]*$"
_LABEL = re.compile(rf"(?is)({_WORD})(?:[\s:(]+(?:for |of |- )?(.*))?|(.*?)[\s:-]+({_WORD})")
_WHOLE_TABLE = ("", "grand", "overall", "general", "général")
_COLUMNS_JUDGED = 60
_MOST_FIGURE_COLUMNS = 12
_LABEL_CELLS = 100_000  # Labels are sought in so many cells, or in the likeliest three columns.
_MOST_REPORT_ROWS = 20_000  # Past it, a blank label alone is not worth parsing the figures for.
_FEWEST_ROWS = 8  # Fewer may add up to their neighbour by chance.


def is_label(cell: str) -> bool:
    return _LABEL.fullmatch(tidy(cell)) is not None


@dataclass(frozen=True)
class _Nominees:
    place: int  # The column of their label.
    is_total: bool
    rows: np.ndarray
    subjects: list[str]  # What each sums up, if its label says.


def summary_rows(
    frame: pl.DataFrame, data: np.ndarray, figures: Collection[int], first: bool, last: bool
) -> np.ndarray:
    """Which of the `data` rows are summaries. The frame may hold the table's `first` and `last`."""
    found = np.zeros(frame.height, bool)
    if frame.width < 2 or data.sum() < 3:
        return found
    judged = sorted(at for at in figures if at < frame.width)
    table = _Table(frame[:, :_COLUMNS_JUDGED], data, judged, first, last)
    for group in table.nominees:
        found[group.rows] = 2 * table.confirms(group, found).sum() > len(group.rows)
    for group in table.nominees:  # A median needs no proof beside a total.
        if not any(group.subjects) or len(group.rows) > 1:
            beside = table.plain_before[group.rows]
            found[group.rows] |= 2 * np.isin(beside, table.plain_before[found]).sum() > len(beside)
    if first and last:
        found[table.unlabelled_subtotals(data & ~found)] = True
        found[table.unlabelled_totals(data & ~found)] = True
    return found


@dataclass(frozen=True)
class _Table:
    frame: pl.DataFrame
    data: np.ndarray
    figures: list[int]  # The places of the columns of numbers or dates.
    first: bool
    last: bool

    @cached_property
    def head(self) -> list[list[str]]:
        rows = self.frame[np.flatnonzero(self.data)[:_FEWEST_ROWS]].rows()
        return [[tidy(cell or "")[:100] for cell in row] for row in rows]

    @cached_property
    def filled(self) -> list[int]:
        return [at for at in range(self.frame.width) if any(row[at] for row in self.head)]

    @cached_property
    def nominees(self) -> list[_Nominees]:
        filled = self.filled
        places = dict.fromkeys(
            [*filled[:1], *(at for at in filled if at not in self.figures), *filled]
        )
        groups = defaultdict(list)
        for place in list(places)[: max(_LABEL_CELLS // self.frame.height, 3)]:
            cells = self.frame.to_series(place)
            rows = np.flatnonzero(cells.str.contains(_NOMINATES).fill_null(False).to_numpy())
            rows = rows[self.data[rows]]
            for row, cell in zip(rows, cells.gather(rows), strict=True):
                if label := _LABEL.fullmatch(tidy(cell).strip("*: ")):
                    word, subject = (label[1] or label[4]).lower(), label[2] or label[3] or ""
                    named = subject.lower() not in _WHOLE_TABLE
                    groups[place, word, "*" if named else subject].append((row, subject * named))
        return [
            _Nominees(place, bool(re.fullmatch(_TOTALS, word)), np.array(rows), list(subjects))
            for (place, word, _), pairs in groups.items()
            for rows, subjects in [zip(*pairs, strict=True)]
            # So common a label is a level, as Total is beside Male and Female.
            if any(subjects) or len(rows) <= max(self.data.sum() / 4, 1)
        ]

    @cached_property
    def plain(self) -> np.ndarray:
        """The rows that nothing nominates."""
        plain = self.data.copy()
        for group in self.nominees:
            plain[group.rows] = False
        return plain

    @cached_property
    def plain_before(self) -> np.ndarray:
        return np.cumsum(self.plain) - self.plain

    @cached_property
    def values(self) -> np.ndarray:
        return self._values(self.frame)

    def _values(self, frame: pl.DataFrame) -> np.ndarray:
        """Rows × columns of figures, with NaN for what is no number."""
        columns = []
        for place in self.figures[:_MOST_FIGURE_COLUMNS]:
            text = frame.to_series(place).str.strip_chars(PADDING)
            probe = [row[place] for row in self.head if shape(row[place]) == "figure"]
            if mark := next((m for m in ".," if numbers.may_be_numbers(probe, m)), None):
                plain = mark == "." and numbers.are_plain(probe)
                read = text if plain else numbers.parse(text, mark, probe)[0].values
                columns.append(read.cast(pl.Float64, strict=False).to_numpy())
        values = np.array(columns).reshape(len(columns), frame.height).T
        return np.where(np.abs(values) < 1e150, values, np.nan)

    def confirms(self, group: _Nominees, found: np.ndarray) -> np.ndarray:
        """For each nominee, whether its form or its numbers show it to be a summary."""
        rows, plain = group.rows, np.flatnonzero(self.plain)
        if not len(plain):
            return np.zeros(len(rows), bool)
        before, named, several = self.plain_before[rows], any(group.subjects), len(rows) > 1
        at_an_end = ((before == 0) & self.first) | ((before == len(plain)) & self.last)
        shown = np.zeros(len(rows), bool)
        if group.is_total or not named:
            # A word among figures, or a blank where every other row has a value.
            shown |= (at_an_end | group.is_total) & (group.place in self.figures)
            shown |= (at_an_end | several) & self._has_lone_blank(rows)
        if named and several:  # "East Total" beside the rows of East.
            labels = self.frame.to_series(group.place)
            for step in (-1, 0):
                near = labels.gather(plain[np.clip(before + step, 0, len(plain) - 1)])
                shown |= (tidy_all(near) == pl.Series(group.subjects)).fill_null(False).to_numpy()
        # A grade named Average may well come with an average score.
        if not shown.all() and (group.is_total or named or not several):
            others = self.data & ~found
            others[rows] = False
            for counted in (self.plain, others):
                for matches in self._matches(rows, counted, group.is_total):
                    shown |= matches
        return shown

    def _has_lone_blank(self, rows: np.ndarray) -> np.ndarray:
        found = np.zeros(len(rows), bool)
        for cells in self.frame:
            if (blank := _are_blank(cells.gather(rows))).any():
                found |= blank & ~_are_blank(cells)[self.plain].any()
        return found

    def _matches(
        self, rows: np.ndarray, counted: np.ndarray, is_total: bool
    ) -> Iterator[np.ndarray]:
        """Whether each row sums up the run above it; then the same for the run below, and all."""
        cells, size = self.values[rows], len(counted)
        known = np.where(counted[:, None], self.values, np.nan)
        zeroed = np.nan_to_num(known)
        parts = np.stack([zeroed, np.abs(zeroed), zeroed**2, ~np.isnan(known)])
        running = np.pad(parts.cumsum(axis=1), ((0, 0), (1, 0), (0, 0)))
        beyond = np.abs(cells) > 2 * parts[1].max(axis=0)
        edges = np.array([0, *rows, size])
        runs = [(edges[:-2], rows), (rows, edges[2:])] + [(edges[:1], edges[2:])] * (len(rows) == 1)
        for start, stop in runs:
            total, bulk, squares, count = running[:, stop] - running[:, start]
            mean = total / np.maximum(count, 1)
            spread = np.sqrt(np.abs(squares / np.maximum(count, 1) - mean**2))
            adds_up = np.isclose(cells, total, rtol=1e-3, atol=0)
            # Of a run that goes on in another partition, a part of the sum is all that is known.
            is_cut = ((start == 0) & (not self.first)) | ((stop == size) & (not self.last))
            adds_up |= is_cut[:, None] & (count >= _FEWEST_ROWS) & beyond & (np.abs(cells) >= bulk)
            averages_or_counts = (np.abs(cells - mean) < spread / 100) | (cells == count)
            fits = (adds_up if is_total else averages_or_counts) & (cells != 0) & (count > 1)
            yield (fits & beyond).any(axis=1) | _half(fits, cells)

    def unlabelled_subtotals(self, data: np.ndarray) -> np.ndarray:
        """The rows that leave the first column of labels blank, if most sum up their neighbours."""
        place = next((at for at in self.filled if at not in self.figures), None)
        if place is None or self.frame.height > _MOST_REPORT_ROWS:
            return np.empty(0, int)
        blank = data & _are_blank(self.frame.to_series(place))
        rows = np.flatnonzero(blank)
        if not 1 < len(rows) <= data.sum() / 4:
            return rows[:0]
        shown = np.any(list(self._matches(rows, data & ~blank, is_total=True)), axis=0)
        return rows[shown] if 2 * shown.sum() > len(rows) else rows[:0]

    def unlabelled_totals(self, data: np.ndarray) -> list[int]:
        """The first or the last row, whatever it is called, if it is the sum of all the others."""
        rows = np.flatnonzero(data)
        if len(rows) <= _FEWEST_ROWS:
            return []
        # A few neighbours spare most tables the parsing of every row.
        ends = [rows[0], rows[-1]]
        near = np.abs(self._values(self.frame[[*ends, *rows[1:_FEWEST_ROWS]]]))
        if not _half(near[:2] > 2 * np.nan_to_num(near[2:]).max(axis=0), near[:2]).any():
            return []
        found = []
        for end in ends:
            cells, others = self.values[end], np.nan_to_num(self.values[rows[rows != end]])
            fits = np.isclose(cells, others.sum(axis=0), rtol=1e-3, atol=0)
            found += [end] * int(
                _half(fits & (np.abs(cells) > 2 * np.abs(others).max(axis=0)), cells)
            )
        return found


def _half(fits: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """Whether half of a row's numbers fit. The others may be rates, or a year."""
    return 2 * fits.sum(axis=-1) >= np.maximum((np.abs(cells) > 0).sum(axis=-1), 1)


def _are_blank(cells: pl.Series) -> np.ndarray:
    return (tidy_all(cells).fill_null("") == "").to_numpy()
