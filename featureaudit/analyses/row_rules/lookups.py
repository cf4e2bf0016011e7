"""The cells that contradict what the rest of their row determines."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from featureaudit.analyses.row_rules.candidate import Candidate
from featureaudit.analyses.row_rules.determinants import Dependency, Witness, dependencies_of
from featureaudit.result import Grid
from featureaudit.rules.flags import Flag, Rows, sample_rows
from featureaudit.scanning.column import Column
from featureaudit.scanning.encoding import without
from featureaudit.scanning.plan import ColumnPlan
from featureaudit.scanning.scan import Scan

MOST_SHOWN = 10


@dataclass(frozen=True, eq=False)
class _Vote:
    """A cell is at fault if more of the row's other cells contradict it than bear it out."""

    plans: dict[int, ColumnPlan]
    witnesses: Sequence[Witness]

    def __call__(self, rows: Rows) -> dict[int, np.ndarray]:
        values = {
            at: without(rows.encoded(at, plan), plan.placeholders)
            for at, plan in self.plans.items()
        }
        blank = partial(np.zeros, len(rows.positions), np.int16)
        doubts, backing = ({at: blank() for at in self.plans} for _ in range(2))
        said = {}
        for w in self.witnesses:
            expected, found = w.expected(values[w.source]), values[w.subject]
            agrees = expected == found
            objects = ~np.isnan(expected) & ~agrees & (w.required | ~np.isnan(found))
            said[w] = objects.astype(np.int8) - agrees
            # A mistyped value is no key's answer, and casts no doubt on the key.
            doubts[w.source][objects] += np.isin(found[objects], w.answers)
            backing[w.source] += agrees
        # A key that is at odds with most of what it determines is the one that is wrong.
        wrong = {at: (doubts[at] > 2) & (doubts[at] > backing[at]) for at in self.plans}
        for at in sorted(
            self.plans, reverse=True
        ):  # Of two that differ, the later takes the blame.
            votes = (said[w] * ~wrong[w.source] for w in self.witnesses if w.subject == at)
            wrong[at] = sum(votes, wrong[at].astype(np.int16)) > 0
        return wrong

    def verdict(self, position: int, rows: Rows) -> np.ndarray:
        return rows.once(self)[position]


def candidates(scan: Scan) -> Iterator[Candidate]:
    rules = dependencies_of(scan)
    if all(scan.complete and not (rule.noise or rule.dependent.bin_rows[-1]) for rule in rules):
        return
    columns = list(dict.fromkeys(c for r in rules for c in (r.dependent, r.determinant)))
    vote = _Vote({c.position: c.plan for c in columns}, [rule.witness for rule in rules])
    sample = sample_rows(scan)
    for column in columns:
        flag = Flag(column.position, tuple(vote.plans), partial(vote.verdict, column.position))
        own = [rule for rule in rules if rule.dependent is column]
        wrong = np.flatnonzero(flag(sample))
        if len(wrong) or (own and not scan.complete):
            other = (
                own[0].determinant
                if own
                else next(r.dependent for r in rules if r.determinant is column)
            )
            lines = list(_lines(own[0], wrong)) if own else []
            filled = int(np.sum(~np.isnan(column.values[wrong])))
            yield Candidate(
                (column, other),
                f"{column.name} disagrees with {other.name}",
                telling=2 * filled >= len(wrong) and bool(own) and own[0].telling,
                own_flag=flag,
                example="such as {1} where {0} calls for {2}".format(*lines[0]) if lines else "",
                table=Grid(
                    title="Contradictions",
                    header=(other.name, "Found", "Expected"),
                    rows=tuple(lines),
                )
                if len(lines) > 1
                else None,
            )


def _lines(rule: Dependency, wrong: np.ndarray) -> Iterator[tuple[str, ...]]:
    """Examples of a key, the value found and the value expected, as far as they may be shown."""
    left, right = rule.determinant, rule.dependent
    x, y = left.values[wrong], right.values[wrong]
    expected = rule.witness.expected(x)
    cases = Counter(zip(x, y, expected, strict=True))
    for (key, found, answer), _ in cases.most_common(MOST_SHOWN):
        if not np.isnan(answer) and found != answer and _spelt(right, answer):
            key_text = _spelt(left, key) or f"its {left.name}"
            yield key_text, _spelt(right, found) or "a rare value", _spelt(right, answer)


def _spelt(column: Column, value: float) -> str:
    shown = "a missing value" if np.isnan(value) else "".join(column.show.examples([value]))
    return shown.replace(",", "") if column.ordered else shown  # Such a number is often a code.
