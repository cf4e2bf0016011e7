"""One column that determines another, and the cells that contradict the rest of their row."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import polars as pl

from featureaudit.analyses.row_rules.candidate import FEWEST_ROWS, MOST_BROKEN, Candidate
from featureaudit.analyses.row_rules.gaps import gaps_of
from featureaudit.analyses.similar_pairs import SETTLED, dependent_pairs, repeats
from featureaudit.result import Grid
from featureaudit.rules.copies import both_known
from featureaudit.rules.flags import Flag, Rows, sample_rows
from featureaudit.rules.lookup import Lookup
from featureaudit.scanning.cache import analysis
from featureaudit.scanning.column import Column
from featureaudit.scanning.encoding import without
from featureaudit.scanning.kinds import of_one_length
from featureaudit.scanning.plan import ColumnPlan
from featureaudit.scanning.scan import Scan

SCREEN = 0.65  # Of the disagreements that chance gives between rows with one key.
WIDE = 100  # A wider table makes do with the stricter screen of the redundancy checks.
MOST_PAIRS = 300
SCREENED_ROWS = 5_000
MOST_KEYS = 500_000
MOST_WITNESSES = 5
ROWS_PER_KEY = 20  # With fewer in the sample, the lookup is fitted on every row.
FEW_ANSWERS = 5
MANY_KEYS = 15
MOST_NOISE = 0.4  # Given many keys, all broken alike.
MOST_MIXED = 0.05  # Of the rows, in keys that really have several answers.
MOST_ALIKE = 10
CLUSTERING = 0.01  # The correlation of errors within a key that is let pass.
SPARE_BITS = 30
MOST_SHOWN = 10
MOST_GAPS = 0.25  # In a column with no more, a missing value is at fault too.


@dataclass(frozen=True, eq=False)
class Dependency:
    determinant: Column
    dependent: Column
    keys: np.ndarray  # Only those whose answer is beyond doubt.
    answers: np.ndarray
    noise: float
    bits: float
    telling: bool
    required: bool  # A missing value contradicts it too.

    @cached_property
    def witness(self) -> "_Witness":
        left, right = self.determinant, self.dependent
        return _Witness(left.position, right.position, self.keys, self.answers, self.required)

    def contradictions(self, scan: Scan) -> tuple[np.ndarray, np.ndarray]:
        """What the sample has where it should have another value, and that value."""
        x, y = both_known(self.determinant, self.dependent, scan.uniform())
        expected = self.witness.expected(x)
        wrong = ~np.isnan(expected) & (expected != y)
        return y[wrong], expected[wrong]


@dataclass(frozen=True, eq=False)
class _Witness:
    source: int
    subject: int
    keys: np.ndarray
    answers: np.ndarray
    required: bool

    def expected(self, x: np.ndarray) -> np.ndarray:
        places = np.minimum(np.searchsorted(self.keys, x), len(self.keys) - 1)
        return np.where(self.keys[places] == x, self.answers[places], np.nan)


@dataclass(frozen=True, eq=False)
class _Vote:
    """A cell is at fault if more of the row's other cells contradict it than bear it out."""

    plans: dict[int, ColumnPlan]
    witnesses: Sequence[_Witness]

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


@analysis
def dependencies_of(scan: Scan) -> list[Dependency]:
    """Those that hold but for scattered errors. The target's are for the leakage checks."""
    screened = dependent_pairs(scan, SCREEN if len(scan.columns) <= WIDE else SETTLED)
    pairs = [(x, y) for x, y in screened if _has_levels(x) and x.distinct <= MOST_KEYS]
    found = _fitted(scan, pairs[:MOST_PAIRS])
    # The screen passes over a column that hardly varies, so those are tried with each entity's key.
    entities = [x for x, n in Counter(d.determinant for d in found).most_common(3) if n > 1]
    flat = [
        c
        for c in scan.columns[:WIDE]
        if c is not scan.target and c.level_rows.max(initial=0) > 0.7 * c.level_rows.sum()
    ]
    found += _fitted(
        scan, [(x, y) for x in entities for y in flat if (x, y) not in pairs and x is not y]
    )
    witnesses: dict[Column, list[Dependency]] = defaultdict(list)
    for rule in sorted(found, key=lambda rule: (round(rule.noise, 3), -rule.bits)):
        witnesses[rule.dependent].append(rule)
    return [rule for each in witnesses.values() for rule in each[:MOST_WITNESSES]]


def _has_levels(column: Column) -> bool:
    """A measurement that recurs, such as a day's temperature, is not the name of anything."""
    return not column.ordered or (column.whole and repeats(column))


def _names(column: Column) -> bool:
    """Whether its values could be the codes of entities, which an amount's are not."""
    levels = column.real[0]
    return not column.ordered or of_one_length(levels, 4) or np.ptp(levels) < 1.3 * len(levels)


def _fitted(scan: Scan, pairs: Sequence[tuple[Column, Column]]) -> list[Dependency]:
    pairs = [pair for pair in pairs if _promising(*both_known(*pair, scan.uniform(SCREENED_ROWS)))]
    sparse = [p for p in pairs if not scan.complete and p[0].distinct * ROWS_PER_KEY > scan.drawn]
    tallies = dict(zip(sparse, _tallies(scan, sparse), strict=True))
    judged = (
        _judged(scan, *pair, tallies.get(pair) or _tally(*both_known(*pair, scan.uniform())))
        for pair in pairs
    )
    return list(filter(None, judged))


def _promising(x: np.ndarray, y: np.ndarray) -> bool:
    if len(x) < FEWEST_ROWS:
        return False
    rule = Lookup.of(x, y)
    return (
        _noise(rule) <= 1.2 * (MOST_NOISE if len(rule.keys) >= MANY_KEYS else MOST_BROKEN) + 0.005
    )


def _noise(rule: Lookup) -> float:
    return rule.misses.sum() / max(rule.sizes[rule.sizes > 1].sum(), 1)


def _tally(x: np.ndarray, y: np.ndarray, rows: np.ndarray | None = None) -> list[np.ndarray]:
    """The distinct pairs, and their rows."""
    frame = pl.DataFrame({"x": x, "y": y, "rows": np.ones(len(x)) if rows is None else rows})
    return [c.to_numpy() for c in frame.drop_nans().group_by("x", "y").sum().sort("x", "y")]


def _tallies(scan: Scan, pairs: Sequence[tuple[Column, Column]]) -> list[list[np.ndarray]]:
    """Of every row, in one pass."""
    columns = list(dict.fromkeys(column for pair in pairs for column in pair))
    places = [(columns.index(x), columns.index(y)) for x, y in pairs]
    work = partial(_tally_part, [column.plan for column in columns], places)
    totals: list[list[np.ndarray]] = []
    for part in scan.table.map(columns, work) if pairs else ():
        both = zip(totals, part, strict=False)
        totals = [_tally(*map(np.append, total, more)) for total, more in both] or part
    return totals


def _tally_part(
    plans: list[ColumnPlan], places: list[tuple[int, int]], _: np.ndarray, cells: list[pl.Series]
) -> list[list[np.ndarray]]:
    values = [plan.values(column) for plan, column in zip(plans, cells, strict=True)]
    return [_tally(values[x], values[y]) for x, y in places]


def _judged(scan: Scan, left: Column, right: Column, tally: list[np.ndarray]) -> Dependency | None:
    x, y, rows = tally
    rule = Lookup.of(x, y, rows)
    sizes, misses, holding = rule.sizes, rule.misses, rule.sizes - rule.misses
    noise = _noise(rule)
    mixed = misses > 2 * noise * sizes + 3 * np.sqrt(noise * sizes) + 2
    clear = (holding > np.maximum(misses, 1)) & ~mixed
    tested = (sizes > 1) & ~mixed
    if sizes[clear].sum() < FEWEST_ROWS or sizes[mixed].sum() > MOST_MIXED * rule.rows:
        return None
    if sizes[clear].sum() < 0.7 * sizes[tested].sum():
        return None
    noise = misses[tested].sum() / sizes[tested].sum()
    large = clear & (sizes >= 5)
    many = large.sum() >= MANY_KEYS and sizes[large].sum() >= rule.rows / 2 and _names(left)
    if noise > (MOST_NOISE if many else MOST_BROKEN):
        return None
    # One of a few answers may be misspelt more often than the others, so each is judged apart.
    few = len(set(rule.answers[clear])) <= FEW_ANSWERS and many
    sets = [tested & (rule.answers == a) for a in set(rule.answers[clear])] if few else [tested]
    if not all(_even(sizes[keys], misses[keys]) for keys in sets):
        return None
    answers = rule.answers[clear]
    # The rows that repeat an answer other than the usual one are what tells a rule from a constant.
    distinct, places = np.unique(answers, return_inverse=True)
    shares = np.bincount(places, sizes[clear]) / sizes[clear].sum()
    unusual = places != shares.argmax()
    repeated = (holding[clear] - 1) * unusual
    bits = float(repeated @ -np.log2(shares[places]))
    if bits < np.log2(len(scan.columns) ** 2 * len(answers)) + SPARE_BITS:
        return None
    # A wrong value that is another key's answer may be the truth; a typo is not.
    at = np.searchsorted(rule.keys, x)
    wrong = tested[at] & (y != rule.answers[at])
    by_key = np.bincount(at, rows * (wrong & np.isin(y, distinct)))
    valid = by_key.sum()
    if not _even(sizes[tested], by_key[tested]):  # Typos, which are even, could hide that.
        return None
    # One key with one other value, over and over, is a case of its own.
    if rows[wrong].max(initial=0) > max(rows[wrong].sum() / 2, MOST_ALIKE):
        return None
    if valid > repeated.sum() / (1.4 if many else 10):
        return None
    # Numbers that rise together are near copies, and differ by nature.
    if left.ordered and right.ordered and abs(np.sign(np.diff(answers)).sum()) > 0.7 * len(answers):
        return None
    telling = not mixed.any() and valid <= MOST_BROKEN * repeated.sum()
    required = right.bin_rows[-1] <= MOST_GAPS * right.rows and right not in gaps_of(scan)
    return Dependency(left, right, rule.keys[clear], answers, noise, bits, telling, required)


def _even(sizes: np.ndarray, misses: np.ndarray) -> bool:
    """Errors strike all keys alike, where nature mixes some keys and leaves others pure.

    This is Pearson's statistic, with its exact variance since most keys expect less than one error.
    """
    rate = misses.sum() / sizes.sum()
    if not rate:
        return True
    statistic = np.sum((misses - rate * sizes) ** 2 / (rate * (1 - rate) * sizes))
    spread = np.sum(2 + 1 / (rate * sizes)) ** 0.5
    return bool(statistic <= len(sizes) + 4 * spread + CLUSTERING * sizes.sum() * min(10 * rate, 1))


def candidates(scan: Scan) -> Iterator[Candidate]:
    rules = dependencies_of(scan)
    if not rules or (scan.complete and not any(rule.noise for rule in rules)):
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
                telling=2 * filled >= len(wrong) and any(rule.telling for rule in own),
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
