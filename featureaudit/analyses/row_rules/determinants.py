"""The columns that determine others, but for scattered errors."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import polars as pl

from featureaudit.analyses.row_rules.candidate import FEWEST_ROWS, MOST_BROKEN
from featureaudit.analyses.row_rules.gaps import gaps_of
from featureaudit.analyses.similar_pairs import SETTLED, dependent_pairs, repeats
from featureaudit.rules.copies import both_known
from featureaudit.rules.lookup import Lookup
from featureaudit.scanning.cache import analysis
from featureaudit.scanning.column import Column
from featureaudit.scanning.kinds import of_one_length
from featureaudit.scanning.plan import ColumnPlan
from featureaudit.scanning.scan import Scan

SCREEN = 0.65  # Of the disagreements that chance gives between rows with one key.
WIDE = 100  # A wider table makes do with the stricter screen of the redundancy checks.
MOST_PAIRS = 300
SCREENED_ROWS = 5_000
MOST_KEYS = 500_000
MOST_WITNESSES = 5
ROWS_PER_KEY = 10  # With fewer in the sample, the lookup is fitted on every row.
FEW_ANSWERS = 5
MANY_KEYS = 15
MOST_NOISE = 0.4  # Given many keys, all broken alike.
LEAST_COVERED = 0.25  # Of the rows, in keys that recur.
MOST_MIXED = 0.05  # Of the rows, in keys that really have several answers.
MOST_ALIKE = 10
CLUSTERING = 0.01  # The correlation of errors within a key that is let pass.
SPARE_BITS = 30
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
    def witness(self) -> "Witness":
        left, right = self.determinant, self.dependent
        return Witness(left.position, right.position, self.keys, self.answers, self.required)

    def contradictions(self, scan: Scan) -> tuple[np.ndarray, np.ndarray]:
        """What the sample has where it should have another value, and that value."""
        x, y = both_known(self.determinant, self.dependent, scan.uniform())
        expected = self.witness.expected(x)
        wrong = ~np.isnan(expected) & (expected != y)
        return y[wrong], expected[wrong]


@dataclass(frozen=True, eq=False)
class Witness:
    source: int
    subject: int
    keys: np.ndarray
    answers: np.ndarray
    required: bool

    def expected(self, x: np.ndarray) -> np.ndarray:
        first, span = self.keys[0], self.keys[-1] - self.keys[0] + 1
        if span > MOST_KEYS or (self.keys % 1).any():
            places = np.minimum(np.searchsorted(self.keys, x), len(self.keys) - 1)
            return np.where(self.keys[places] == x, self.answers[places], np.nan)
        # Labels and most codes are small whole numbers, and indexing by them is far quicker.
        table = np.full(int(span) + 2, np.nan)
        table[(self.keys - first + 1).astype(int)] = self.answers
        return table[np.fmin(np.fmax(x - first + 1, 0), span + 1).astype(int)]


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


def _is_code(column: Column) -> bool:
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
    if (
        sizes[clear].sum() < max(FEWEST_ROWS, LEAST_COVERED * rule.rows)
        or sizes[mixed].sum() > MOST_MIXED * rule.rows
    ):
        return None
    if sizes[clear].sum() < 0.7 * sizes[tested].sum():
        return None
    noise = misses[tested].sum() / sizes[tested].sum()
    large = clear & (sizes >= 5)
    many = large.sum() >= MANY_KEYS and sizes[large].sum() >= rule.rows / 2 and _is_code(left)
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
    others = wrong & np.isin(y, distinct)
    by_key = np.bincount(at, rows * others)
    valid = by_key.sum()
    if not _even(sizes[tested], by_key[tested]):  # Typos, which are even, could hide that.
        return None
    # One key with one other value, over and over, is a case of its own.
    if rows[wrong].max(initial=0) > max(rows[wrong].sum() / 2, MOST_ALIKE):
        return None
    if valid > repeated.sum() / (1.4 if many else 10):
        return None
    if noise > MOST_BROKEN and _second_answers(at[others], y[others], rows[others]):
        return None
    # Numbers that rise together are near copies, and differ by nature.
    if left.ordered and right.ordered and abs(np.sign(np.diff(answers)).sum()) > 0.7 * len(answers):
        return None
    # Where labels follow from a well-attested key, nothing but error explains scattered exceptions.
    attested = (
        _is_code(left) and _is_code(right) and np.sum(sizes[clear & (sizes >= 4)]) >= rule.rows / 2
    )
    scattered = wrong.sum() >= 0.7 * valid and valid <= MOST_BROKEN * repeated.sum()
    telling = bool(attested and scattered and len(distinct) > 2 and not mixed.any())
    required = _always_filled(scan, left, right)
    return Dependency(left, right, rule.keys[clear], answers, noise, bits, telling, required)


def _second_answers(keys: np.ndarray, found: np.ndarray, rows: np.ndarray) -> bool:
    """Whether a key's exceptions agree with each other more than stray values would."""
    by_value = np.bincount(np.unique(found, return_inverse=True)[1], rows)
    alike, pairs = (np.sum(n * (n - 1)) / 2 for n in (rows, np.bincount(keys, rows)))
    by_chance = pairs * np.sum((by_value / max(rows.sum(), 1)) ** 2)
    return bool(alike > 2.5 * by_chance + 3 * by_chance**0.5 + 3)


def _always_filled(scan: Scan, left: Column, right: Column) -> bool:
    """Whether its gaps are so few and so scattered that each is a fault."""
    if right.bin_rows[-1] > MOST_GAPS * right.rows or right in gaps_of(scan):
        return False
    x, y = (column.values[scan.uniform()] for column in (left, right))
    keys = np.unique(x, return_inverse=True)[1]
    return _even(np.bincount(keys), np.bincount(keys, np.isnan(y)))


def _even(sizes: np.ndarray, misses: np.ndarray) -> bool:
    """Errors strike all keys alike, where nature mixes some keys and leaves others pure.

    This is Pearson's statistic, with its exact variance since most keys expect less than one error.
    """
    rate = misses.sum() / sizes.sum()
    if not 0 < rate < 1:
        return True
    statistic = np.sum((misses - rate * sizes) ** 2 / (rate * (1 - rate) * sizes))
    spread = np.sum(2 + 1 / (rate * sizes)) ** 0.5
    return bool(statistic <= len(sizes) + 4 * spread + CLUSTERING * sizes.sum() * min(10 * rate, 1))
