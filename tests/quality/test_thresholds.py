"""Every published threshold moves the verdict, whichever way it is turned."""

import numpy as np
import polars as pl
import pytest

from benchmarks.planted_rows import PLANTS
from featureaudit.checks.catalogue import all_checks
from featureaudit.config.settings import CheckOptions
from tests.helpers import findings_of

ROWS = 4_000
row = np.arange(ROWS)


def noise(seed, rows=ROWS):
    return np.random.default_rng(seed).normal(size=rows)


def codes(seed, levels):
    return np.random.default_rng(seed).integers(0, levels, ROWS)


def labels(values):
    return np.char.add("v", np.asarray(values).astype(str))


def planted(kind):
    def table(faults):
        rng = np.random.default_rng(0)
        columns = {name: rng.gamma(3, 20, 5 * ROWS).round(2) + 1 for name in "abc"}
        frame = pl.DataFrame({**columns, "town": rng.choice(["Leeds", "Bristol"], 5 * ROWS)})
        return PLANTS[kind](frame, np.arange(faults), rng)[0]

    return table


def stand_in(gap):
    return {"sex": row % 2 == 0, "height": noise(1) + gap * (row % 2)}


def gaps(seed, where):
    return pl.Series(np.where(where, np.nan, noise(seed)), nan_to_null=True)


def repeated(rows, flipped):
    table = pl.DataFrame({"a": noise(1, 20_000), "b": noise(2, 20_000), "y": [0, 1] * 10_000})
    return pl.concat([table, table.head(rows).with_columns(y=(pl.col("y") + flipped) % 2)])


def spoilt(values, share):
    return np.where(row < share * ROWS, values[::-1], values)


def jagged(levels, effect):
    return {"x": codes(1, levels), "y": effect * noise(2, levels)[codes(1, levels)] + noise(3)}


# A table of a given size of fault; a size and the value that catches it, which the default does
# not; and a size and the value that excuses it, which the default does not.
CASES = {
    "quality/class-imbalance:ratio": (lambda n: {"y": row < n}, (800, 3), (100, 50)),
    "quality/conflicting-rows:share": (lambda n: repeated(n, 1), (10, 0.0005), (100, 0.1)),
    "quality/duplicate-rows:share": (lambda n: repeated(n, 0), (10, 0.0001), (100, 0.1)),
    "quality/missing:share": (lambda n: {"x": gaps(1, row < n)}, (8, 0.001), (400, 0.2)),
    "quality/missing:mostly": (lambda n: {"x": gaps(1, row < n)}, (2_400, 0.5), (3_800, 0.99)),
    "quality/missing-target:share": (lambda n: {"y": gaps(1, row < n)}, (80, 0.01), (400, 0.2)),
    "quality/missing-together:overlap": (
        lambda n: {"a": gaps(1, row < 2_500), "b": gaps(2, row < n)}, (1_750, 0.6), (2_425, 0.99),
    ),
    "quality/near-constant:share": (lambda n: {"x": row < n}, (200, 0.9), (10, 0.999)),
    "quality/outliers:ratio": (
        lambda far: {"x": np.append(np.tanh(noise(1)), far)}, (2.5, 1.5), (10.0, 20),
    ),
    "quality/rare-levels:rows": (
        lambda n: {"x": labels(np.where(row < 40 * n, row // n, -1))}, (30, 50), (5, 3),
    ),
    "quality/skew:skewness": (lambda s: {"x": 100 * np.exp(s * noise(1))}, (0.5, 1), (1.2, 30)),
    "quality/stray-target:max_share": (
        lambda n: {"y": np.where(row < n, row + 5, row % 2)}, (300, 0.1), (100, 0.01)
    ),
    "quality/stray-target:rows": (lambda n: {"y": np.where(row < n, 7, row % 2)}, (30, 50), (5, 3)),
    "redundancy/proxy:min_ratio": (stand_in, (0.4, 0.1), (0.9, 0.6)),
    "redundancy/proxy:strong_ratio": (stand_in, (0.9, 0.35), (1.6, 0.9)),
    "quality/tiny-classes:rows": (lambda n: {"y": row < n}, (30, 50), (5, 3)),
    "quality/too-few-rows:rows": (lambda n: {"x": noise(1, n)}, (80, 100), (30, 20)),
    "quality/too-few-rows:rows_per_feature": (
        lambda n: {f"x{k}": noise(k, 100) for k in range(n)}, (10, 20), (30, 2),
    ),
    "redundancy/correlated:strength": (
        lambda s: {"a": noise(1), "b": noise(1) + s * noise(2)}, (1.2, 0.5), (0.2, 0.99),
    ),
    "redundancy/determines:agreement": (
        lambda share: {"a": labels(codes(1, 40)), "b": labels(spoilt(codes(1, 40) // 8, share))},
        (0.15, 0.8), (0.0008, 1),
    ),
    "redundancy/linear-combination:fit": (
        lambda s: {"a": noise(1), "b": noise(2), "c": noise(1) + noise(2) + s * noise(3)},
        (0.2, 0.95), (0.005, 1),
    ),
    "redundancy/near-duplicate:agreement": (
        lambda share: {"a": codes(1, 40), "b": spoilt(codes(1, 40), share)},
        (0.15, 0.8), (0.02, 0.99),
    ),
    "cardinality/many-levels:max_levels": (
        lambda n: {"x": labels(row % n)}, (15, 10), (200, 300),
    ),
    "cardinality/many-levels:min_rows_per_level": (
        lambda n: {"x": labels(np.arange(50 * n) % 50)}, (20, 30), (5, 3),
    ),
    "cardinality/numeric-code:min_levels": (lambda n: {"area_code": row % n}, (12, 10), (60, 100)),
    "cardinality/numeric-code:min_jaggedness": (
        lambda effect: jagged(100, effect), (0.27, 0.02), (1, 0.9),
    ),
    **{
        f"quality/{check}:share": (planted(kind), (9, 0), (40, 0.5))
        for check, kind in {
            "repeated-key": "key", "contradictions": "lookup", "out-of-order": "order of dates",
            "wrong-total": "sum", "out-of-bounds": "sign", "odd-format": "format",
            "misspellings": "typo", "unexpected-gaps": "gap",
        }.items()
    },
}  # fmt: skip


def alarm(name, table, value=None):
    """0 for no finding, and more for a graver one."""
    check, threshold = name.split(":")
    options = {check: CheckOptions(thresholds={} if value is None else {threshold: value})}
    found = findings_of(check, table, ["sex"], checks=options, target="y" if "y" in table else None)
    own = [finding for finding in found if finding.check == check]
    return sum(1 + (f.severity != "low") + (f.key == "mostly") for f in own)


@pytest.mark.parametrize("name", CASES)
def test_a_threshold_takes_effect_both_ways(name):
    table, (mild, strict), (grave, lenient) = CASES[name]
    assert alarm(name, table(mild), strict) > alarm(name, table(mild))
    assert alarm(name, table(grave), lenient) < alarm(name, table(grave))


def test_every_threshold_has_a_case():
    checks = [c for c in all_checks() if not c.name.startswith(("leakage/", "drift/"))]
    assert {f"{c.name}:{threshold}" for c in checks for threshold in c.thresholds} == set(CASES)


def test_a_fit_of_one_still_finds_an_exact_sum():
    table = CASES["redundancy/linear-combination:fit"][0](0)
    assert alarm("redundancy/linear-combination:fit", table, 1) == 1
