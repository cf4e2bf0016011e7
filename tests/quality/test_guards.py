"""Innocent tables, each of which is misjudged without the one guard that it is named after."""

from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest

from featureaudit.advice import improvements
from featureaudit.analyses.parts import compound_split
from featureaudit.config.settings import CheckOptions
from featureaudit.scanning import sampling
from tests.helpers import findings_of, scan_of

ROWS = 2_000
ROW = np.arange(ROWS)


def draw(seed=0):
    return np.random.default_rng(seed)


def labels(values, prefix="v"):
    return np.char.add(prefix, np.asarray(values).astype(str))


def gaps(values, where):
    return pl.Series(np.where(where, np.nan, values), nan_to_null=True)


def wide(matrix):
    return {f"x{place}": values for place, values in enumerate(matrix.T)}


def sentences(count):
    return [f"the parcel came {k} days too late" for k in range(count)]


KINDS = {
    "too few rows to call unique": (list("abcdefgh"), "categorical"),
    "times on a stopwatch": (
        [f"{k // 60}:{k % 60:02}" for k in range(2_000, 2_100)],
        "categorical",
    ),
    "a handful of remarks": (sentences(8) * 3, "categorical"),
    "long names that recur": (sentences(30) * 10, "categorical"),
    "one row a year": (range(1900, 2000), "numeric"),
    "neighbours by luck": ([*range(0, 700, 7), 1, 8], "numeric"),
    "a count that ties": ([*range(100), *range(0, 100, 25), *range(200, 900, 7), 7, 9], "numeric"),
    "long numbers that tie": ([*range(10**9 + 1, 10**9 + 700, 7), 10**9 + 1], "numeric"),
    "amounts of many lengths": (np.geomspace(2e8, 1e12, 100).astype(int), "numeric"),
    "round amounts": (np.arange(100, 200) * 10**6, "numeric"),
}


@pytest.mark.parametrize("case", KINDS)
def test_what_is_no_identifier_or_text(case):
    values, kind = KINDS[case]
    assert scan_of({"x": values}).columns[0].kind == kind


def grouped(effects, rows=ROWS):
    """A target that depends on the level alone."""
    level = np.arange(rows) % len(effects)
    return level, np.asarray(effects)[level] + draw(1).normal(size=rows)


def numbered(values, y):
    return {"x": values, "y": y}


def mostly_zero():
    level, y = grouped(draw().normal(size=60) * 3)
    return numbered(level * (ROW < 900), y * (ROW < 900))


def measured_once_each():
    level, y = grouped(draw().normal(size=100) * 3)
    return {"patient": labels(level), "weight": draw(2).permutation(100)[level] + 40, "y": y}


def nearly_one_to_one():
    """A function of x that merges two of its values."""
    x = ROW % 20 + 0.5
    return {"x": x, "capped": np.minimum(x, 16.5) ** 2}


def bands_of_a_tied_quantity(bands):
    x = draw().normal(size=200)[ROW % 200]
    return {"x": x, "band": labels(bands(x.argsort().argsort() // 10))}


def twice(rows):
    return pl.concat([pl.DataFrame(rows)] * 2)


def settled_by_the_others():
    row, seat, age = (draw(k).integers(0, size, ROWS) for k, size in enumerate((8, 8, 40)))
    return {"row": row, "seat": seat, "place": 8 * row + seat, "age": age}


DAYS = [datetime(2020, 1, 1) + timedelta(days=int(day)) for day in ROW]
INNOCENT = {
    "mixed-types": {
        "a short scale": {"x": [*"1234" * 20, "overtime"]},
        "account numbers": {"x": [*map(str, range(10**9, 10**9 + 40)), "closed"] * 3},
    },
    "missing-together": {
        "a trifling share": {name: gaps(draw(k).normal(size=ROWS), ROW < 15)
                             for k, name in enumerate("ab")},
        "a few rows": {name: gaps(draw(k).normal(size=100), ROW[:100] < 4)
                       for k, name in enumerate("ab")},
    },
    "outliers": {
        "a rare count": {"x": [0] * 1_900 + [1] * 99 + [5]},
        "a second mode": {"x": np.where(ROW < 25, 50, 0) + draw().normal(size=ROWS)},
        "many long tails": wide(draw().pareto(1.2, (500, 200))),
        "mostly zeros": wide(draw().exponential(size=(ROWS, 200)) * (ROW < 10)[:, None]),
        "a gap deep in a long tail": {
            "x": np.append(1 / np.linspace(0.001, 1, ROWS), np.geomspace(5e3, 2e4, 15))
        },
    },
    "rare-levels": {
        "a small table": {"x": [*"ab" * 100, *"cde"]},
        "mostly rare": {"x": labels(np.where(ROW < 1_000, ROW // 5, -1))},
    },
    "skew": {
        "a count of few values": wide(draw().negative_binomial(0.3, 0.2, (200, 50))),
        "negative values": {"x": 100 * draw().lognormal(0, 1.2, ROWS) - 2.5},
        "zeros that no logarithm spreads": {"x": draw().lognormal(5, 1, ROWS) * (ROW < 100)},
    },
    "spelling-variants": {
        "generated codes": {"x": [c for a in "abcdefgh" for c in (f"{a}X", f"{a.upper()}x")] * 9},
        "placeholders": {"x": ["red", "blue", "Unknown", "unknown"] * 9},
    },
    "duplicate-rows": {
        "a repeat or two": {name: np.resize(draw(k).normal(size=500), 503)
                            for k, name in enumerate("ab")},
        "a column that the others settle": settled_by_the_others(),
        "columns that go together": {
            f"q{k}": (draw().normal(size=ROWS) * 2 + draw(k).normal(size=ROWS) * 1.5).round()
            for k in range(1, 6)
        },
    },
    "many-levels": {"a few short remarks": {"x": labels(np.arange(30) % 12)}},
    "numeric-code": {
        "an amount that is mostly zero": mostly_zero(),
        "two rows a value": numbered(*grouped(draw().normal(size=1_000) * 3)),
        "measurements of entities that repeat": measured_once_each(),
        "a steep but smooth effect": numbered(*grouped(2 * np.sin(np.arange(200)))),
        "one odd value": numbered(*grouped(30 * (np.arange(20) == 9), 200)),
    },
    "rescaled": {
        "a coarse banding": {"minute": ROW % 1_440 + 0.5, "hour": ROW % 1_440 // 30},
    },
    "monotone": {
        "a running total": {"day": DAYS, "total": draw().exponential(size=ROWS).cumsum()},
        "merged values": nearly_one_to_one(),
    },
    "code-and-label": {
        "labels that hardly repeat": twice({"a": labels(ROW), "b": labels(ROW, "w")}),
        "a population": {"town": labels(ROW % 9), "people": (ROW % 9) ** 2 * 1_371},
        "a rate": {"town": labels(ROW % 9), "rate": np.sqrt(ROW % 9)},
    },
    "determines": {
        "ties that scatter over the levels": bands_of_a_tied_quantity(lambda rank: rank % 7),
        "a level for every few values": bands_of_a_tied_quantity(lambda rank: rank // 4),
    },
    "correlated": {
        "bands, which are told as such": {"x": ROW / 7 % 50, "band": ROW / 7 % 50 // 5},
        "a few shared rows": {
            "a": gaps(ROW / 7, ROW >= 1_009), "b": gaps(np.sqrt(ROW), ROW < 1_000)
        },
    },
    "linear-combination": {
        "a fit that many rows break": {
            "a": (a := draw(1).lognormal(0, 3, ROWS)),
            "b": (b := draw(2).lognormal(0, 3, ROWS)),
            "c": a + b + draw(3).normal(size=ROWS) * 2,
        },
    },
}  # fmt: skip
FAMILY = {"many-levels": "cardinality", "numeric-code": "cardinality"} | dict.fromkeys(
    ["rescaled", "monotone", "code-and-label", "determines", "correlated", "linear-combination"],
    "redundancy",
)


@pytest.mark.parametrize(("check", "case"), [(k, case) for k in INNOCENT for case in INNOCENT[k]])
def test_an_innocent_table_gets_no_finding(check, case):
    table, name = INNOCENT[check][case], f"{FAMILY.get(check, 'quality')}/{check}"
    assert findings_of(name, table, target="y" if "y" in table else None) == []


def test_a_flag_that_is_seldom_set_is_not_mostly_missing():
    (finding,) = findings_of("quality/missing", {"flag": ["x"] + [None] * 49})
    assert finding.key == "some"


def test_the_rows_that_a_sample_lacks_are_no_outliers(monkeypatch):
    monkeypatch.setattr(sampling, "MOST_ROWS", 300)
    monkeypatch.setattr("featureaudit.scanning.first_pass.EXACT_CELLS", 0)
    values = np.append(draw().normal(size=40_000), 12_345.6)
    (finding,) = findings_of("quality/outliers", {"x": values})
    assert finding.size == 1 / len(values)


def test_one_outlier_is_no_skew():
    values = np.append(draw().normal(100, 30, ROWS).clip(20), 4_000.5)
    assert findings_of("quality/skew", {"x": values}) == []


def test_a_few_rows_a_level_show_its_mean():
    level, y = grouped(draw().normal(size=60) * 0.7, 180)
    (finding,) = findings_of("cardinality/many-levels", numbered(labels(level), y), target="y")
    assert finding.proposals[0].action == "transform"


def test_repeats_that_may_be_true_cases_are_low():
    table = pl.DataFrame({"a": draw().normal(size=ROWS), "b": draw(1).normal(size=ROWS)})
    keyed = pl.concat([table, table.head(60)]).with_row_index("id")
    coarse = pl.DataFrame(draw().integers(0, 40, (ROWS, 3)))
    for table in (keyed, pl.concat([coarse, coarse.head(150)])):
        assert [f.severity for f in findings_of("quality/duplicate-rows", table)] == ["low"]


def test_a_trace_of_information_does_not_keep_many_levels():
    level = np.arange(100_000) % 150
    y = draw().random(len(level)) < 0.5 + 0.035 * draw(1).normal(size=150)[level]
    (finding,) = findings_of("cardinality/many-levels", {"x": labels(level), "y": y}, target="y")
    assert finding.proposals[0].action == "drop"


def test_a_loose_correlation_on_few_rows_is_chance():
    loose = {"redundancy/correlated": CheckOptions(thresholds={"strength": 0.5})}
    table = wide(draw().normal(size=(20, 30)))
    assert findings_of("redundancy/correlated", table, checks=loose) == []


def test_a_gappy_column_does_not_hide_a_sum():
    a, b, c = draw().normal(size=(3, ROWS))
    table = {
        "a": a,
        "b": b * (ROW >= 40),
        "gappy": gaps(c, ROW >= 40),
        "total": a + b * (ROW >= 40),
    }
    (finding,) = findings_of("redundancy/linear-combination", table)
    assert finding.columns == ("total", "a", "b")


LEFT, RIGHT = ROW % 10, ROW // 10 % 9
COMPOUNDS = {
    "simple parts": ([f"a{a}/b{b}" for a, b in zip(LEFT, RIGHT, strict=True)], True),
    "few levels": ([f"a{a % 4}/b{b % 4}" for a, b in zip(LEFT, RIGHT, strict=True)], False),
    "uneven parts": (
        [f"a{k % 10}" + f"/b{k // 10 % 9}" * (k % 13 > 0) for k in range(ROWS)],
        False,
    ),
    "a part as varied as the whole": ([f"a{k % 90}/b{k % 3}" for k in ROW], False),
    "a fixed prefix": ([f"sku-{k % 90}" for k in ROW], False),
}


@pytest.mark.parametrize("case", COMPOUNDS)
def test_which_labels_are_split(case):
    values, splits = COMPOUNDS[case]
    scan = scan_of({"x": values})
    assert bool(compound_split(scan, scan.columns[0])) == splits


def test_parts_that_tell_nothing_are_not_split():
    scan = scan_of({"x": COMPOUNDS["simple parts"][0], "y": draw().normal(size=ROWS)}, target="y")
    assert compound_split(scan, scan.columns[0]) is None


def test_a_month_needs_two_years():
    scan = scan_of({"day": DAYS[:300], "z": DAYS[:300]})
    assert improvements.split_date(scan, scan.columns[0], None).step.labels == ("days", "weekday")


@pytest.mark.parametrize(
    ("effect", "rows", "binned"),
    [
        (lambda x: 0.4 * np.where((x > 0.3) & (x < 0.7), 1, -1), 4_000, True),
        (lambda x: 0.4 * np.where((x > 0.3) & (x < 0.7), 1, -1), 900, False),
        (lambda x: 0.4 * np.where(x > 0.5, 1, -1), 4_000, False),
        (lambda x: 0.1 * np.where((x > 0.3) & (x < 0.7), 1, -1), 10_000, False),
        (lambda x: np.sin(40 * x), 4_000, False),
    ],
    ids=["a noisy hump", "few rows", "a slope", "a trace", "finer than the bins"],
)
def test_which_effects_are_binned(effect, rows, binned):
    x = draw().random(rows)
    scan = scan_of({"x": x, "y": effect(x) + draw(1).normal(size=rows)}, target="y")
    assert bool(improvements.bin_noisy(scan, scan.columns[0])) == binned


def test_two_columns_set_no_usual_scale():
    columns = wide(draw().normal(size=(100, 3)) * [1e6, 1, 1])
    assert len(list(improvements.rescale(scan_of(columns).columns))) == 1
    assert list(improvements.rescale(scan_of(columns).columns[:2])) == []
