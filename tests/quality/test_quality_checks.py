import numpy as np
import polars as pl
import pytest
from scipy import stats

from featureaudit.scanning import sampling
from featureaudit.stats import tails
from tests.helpers import findings_of

ROWS = 2_000


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def clean(rng):
    return {
        "amount": rng.lognormal(3, 0.5, ROWS).round(2),
        "count": rng.poisson(2, ROWS),
        "level": rng.normal(size=ROWS),
        "colour": rng.choice(["red", "green", "blue"], ROWS),
        "y": rng.integers(0, 2, ROWS),
    }


def only(check, columns, **settings):
    (finding,) = findings_of(f"quality/{check}", columns, **settings)
    return finding


def gaps(values, where):
    return pl.Series(np.where(where, np.nan, values), nan_to_null=True)


def test_a_clean_table_gets_no_finding(clean):
    assert findings_of("quality/", clean, target="y") == []


def test_empty_and_constant_columns_are_dropped_but_a_flag_is_not(clean):
    columns = clean | {"none": [None] * ROWS, "same": [3] * ROWS, "flag": ["x", None] * (ROWS // 2)}
    found = {f.check: [p.column for p in f.proposals] for f in findings_of("quality/", columns)}
    assert found == {"quality/empty": ["none"], "quality/constant": ["same"], "quality/missing": []}


def test_a_rare_flag_is_near_constant_unless_it_predicts(clean):
    y = np.arange(ROWS) < 100
    columns = clean | {"y": y, "idle": np.arange(ROWS) >= ROWS - 8, "telling": np.arange(ROWS) < 8}
    assert only("near-constant", columns, target="y").columns == ("idle",)


def test_infinities(clean):
    clean["level"][:3] = [np.inf, -np.inf, np.inf]
    assert "level is infinite on 3 rows" in only("infinite", clean).message


def test_columns_missing_together_are_reported_once(rng):
    lost = rng.random(ROWS) < 0.2
    columns = {name: gaps(rng.normal(size=ROWS), lost) for name in "ab"}
    columns |= {name: gaps(rng.normal(size=ROWS), rng.random(ROWS) < 0.2) for name in "cd"}
    columns |= {name: gaps(rng.normal(size=ROWS), rng.random(ROWS) < 0.985) for name in "ef"}
    found = [(f.check, f.key, sorted(f.columns)) for f in findings_of("quality/missing", columns)]
    assert sorted(found) == sorted(
        [
            ("quality/missing-together", "", ["a", "b"]),
            ("quality/missing", "mostly", ["e", "f"]),
            ("quality/missing", "some", ["c", "d"]),
        ]
    )


@pytest.mark.parametrize("far", [[1e15], [-400.0], [310.0, 350.0, 420.0]])
def test_detached_values_are_outliers(clean, far):
    bounds = clean["level"][len(far) :].min(), clean["level"][len(far) :].max()
    clean["level"][: len(far)] = far
    finding = only("outliers", clean)
    assert (finding.columns, finding.size) == (("level",), len(far) / ROWS)
    assert finding.proposals[0].step.numbers == bounds


def test_an_outlier_outside_the_sample_is_counted(rng, monkeypatch):
    monkeypatch.setattr(sampling, "MOST_ROWS", 2_000)
    monkeypatch.setattr("featureaudit.scanning.first_pass.EXACT_CELLS", 0)
    values = rng.normal(size=40_000)
    values[7] = 12_345.6
    assert "has 1 value" in only("outliers", {"x": values}).message


def test_heavy_tails_are_no_outliers(rng):
    columns = {f"lognormal{k}": rng.lognormal(0, 2, ROWS) for k in range(15)}
    columns |= {f"pareto{k}": rng.pareto(1.2, ROWS) for k in range(15)}
    columns |= {
        f"sparse{k}": rng.lognormal(5, 1, ROWS) * (rng.random(ROWS) < 0.02) for k in range(15)
    }
    assert findings_of("quality/outliers", columns) == []


def test_skew_is_one_finding_and_not_blamed_on_an_outlier(clean, rng):
    clean["amount"][0] = 1e7
    columns = clean | {name: rng.lognormal(0, 1.5, ROWS) for name in "ab"}
    finding = only("skew", columns)
    assert sorted(finding.columns) == ["a", "b"]
    assert finding.size == pytest.approx(max(stats.skew(columns[name]) for name in "ab"))


def test_skewness_of_counted_values(rng):
    values = rng.poisson(2, 500).astype(float)
    assert tails.skewness(*np.unique(values, return_counts=True)) == pytest.approx(
        stats.skew(values)
    )


@pytest.mark.parametrize("mark", ".,")
def test_words_among_numbers_are_one_fault(clean, mark):
    values = [f"{value:.5f}".replace(".", mark) for value in clean["level"]]
    values[:3] = ["refused", "<5", "refused"]
    (finding,) = findings_of("", clean | {"level": values}, target="y")
    assert (finding.check, finding.size) == ("quality/mixed-types", 3 / ROWS)


@pytest.mark.parametrize(
    "values",
    [
        ["1", "2", "3+", "0", "1"] * 40,
        [f"{n:05}" for n in range(199)] + ["abroad"],
        [*map(str, range(100)), "36a", "36b"] * 2,
        [*map(str, range(98_100, 98_150)), "98126-2920"] * 4,
        [str(n) if n % 10 else f"A{n}" for n in range(1, 201)],
    ],
)
def test_codes_are_not_mixed_types(values):
    assert findings_of("quality/mixed-types", {"x": values}) == []


def test_spelling_variants():
    values = ["NY"] * 50 + ["ny", "N.Y."] * 5 + ["São Paulo", "Sao_Paulo"] * 20
    finding = only("spelling-variants", {"x": values})
    assert "2 labels in 5 spellings" in finding.message
    assert finding.size == pytest.approx(0.3)


@pytest.mark.parametrize(
    "labels", [["A+", "A-", "A"], ["1.5 l", "15 l", "1-5 l"], list("abcdeABCDE"), ["がく", "かく"]]
)
def test_different_labels_are_no_variants(labels):
    assert findings_of("quality/spelling-variants", {"x": labels * 20}) == []


def test_rare_levels(clean):
    colour = clean["colour"].tolist()
    colour[:2] = ["teal", "plum"]
    assert findings_of("quality/rare-levels", {"colour": colour}) == []
    colour[2] = "rust"
    assert "3 of 6 levels" in only("rare-levels", {"colour": colour}).message


def test_copied_rows_are_found_despite_new_identifiers(clean):
    table = pl.DataFrame(clean)
    table = pl.concat([table, table.head(200)]).with_row_index("id")
    finding = only("duplicate-rows", table, target="y")
    assert (finding.severity, finding.size) == ("medium", 200 / 2_200)
    assert findings_of("quality/conflicting-rows", table, target="y") == []


def test_copied_rows_are_found_among_flags(rng):
    table = pl.DataFrame(rng.integers(0, 2, (ROWS, 40)))
    assert only("duplicate-rows", pl.concat([table, table.head(100)])).size == 100 / 2_100


def test_coarse_correlated_columns_repeat_by_chance(rng):
    trait = rng.normal(size=ROWS)
    columns = {f"q{k}": np.digitize(trait + rng.normal(0, 0.7, ROWS), [-1, 0, 1]) for k in range(6)}
    columns["y"] = rng.integers(0, 2, ROWS)
    assert findings_of("quality/", columns, target="y") == []


def test_equal_rows_with_other_targets(clean):
    table = pl.DataFrame(clean)
    flipped = pl.concat([table, table.head(50).with_columns(y=1 - pl.col("y"))])
    assert only("conflicting-rows", flipped, target="y").size == 100 / 2_050
    unlabelled = pl.concat([table, table.head(50).with_columns(y=pl.lit(None, pl.Int64))])
    assert findings_of("quality/conflicting-rows", unlabelled, target="y") == []


@pytest.mark.parametrize(
    ("classes", "expected"),
    [
        ({"a": 1700, "b": 300}, []),
        ({"a": 1950, "b": 50}, [("class-imbalance", "low")]),
        ({"a": 1985, "b": 15}, [("class-imbalance", "medium")]),
        ({"a": 1000, "b": 996, "c": 4}, [("tiny-classes", "medium")]),
        ({"a": 1996, "b": 4}, [("tiny-classes", "high")]),
        ({"a": 900, "b": 900, None: 200}, [("missing-target", "medium")]),
        ({"cat": 1000, "dog": 996, "Dog": 4}, [("spelling-variants", "high")]),
    ],
)
def test_faults_of_the_target(clean, classes, expected):
    y = [label for label, rows in classes.items() for _ in range(rows)]
    found = findings_of("quality/", clean | {"y": y}, target="y")
    assert [(f.check.removeprefix("quality/"), f.severity) for f in found] == expected


def test_too_few_rows(rng):
    assert only("too-few-rows", pl.DataFrame(rng.normal(size=(60, 80)))).severity == "medium"
    assert findings_of("quality/too-few-rows", pl.DataFrame(rng.normal(size=(60, 8)))) == []


def test_equal_rows_with_other_numbers_raise_no_alarm(clean, rng):
    table = pl.DataFrame(clean)
    table = pl.concat([table, table.head(200)]).with_columns(y=rng.normal(size=ROWS + 200))
    assert only("conflicting-rows", table, target="y").severity == "low"
