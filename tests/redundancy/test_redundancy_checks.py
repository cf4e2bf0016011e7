import numpy as np
import polars as pl
import pytest

from featureaudit.config.settings import CheckOptions
from featureaudit.scanning import sampling
from tests.helpers import findings_of

ROWS = 1_000


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def found(columns, prefix="redundancy/", **settings):
    findings = findings_of(prefix, columns, **settings)
    return [finding for finding in findings if finding.family == "redundancy"]


def summary(columns, **settings):
    return [
        (f.check.removeprefix("redundancy/"), f.columns, [p.action for p in f.proposals])
        for f in found(columns, **settings)
    ]


def test_identical_columns_are_one_cluster_and_the_first_is_kept(rng):
    x, label = rng.normal(size=ROWS), rng.choice(list("pqr"), ROWS)
    assert summary({"a": x, "b": x, "l": label, "c": x, "m": label}) == [
        ("identical", ("a", "b", "c"), ["drop", "drop"]),
        ("identical", ("l", "m"), ["drop"]),
    ]


def test_the_fuller_column_is_kept(rng):
    x = rng.normal(size=ROWS)
    (finding,) = found({"gappy": [None, None, *x[2:]], "full": x})
    assert finding.message == "gappy equals full on all but 2 of 1,000 rows."
    assert "Keep full: it has the fewest missing values" in finding.remedy


def test_no_finding_keeps_what_another_drops(rng):
    x = rng.uniform(1, 9, ROWS)
    findings = found({"log": np.log(x), "x": x, "copy": x, "twice": 2 * x})
    assert {f.columns[0] for f in findings} == {"log"}
    assert sorted(p.column for f in findings for p in f.proposals) == ["copy", "twice", "x"]


def test_identical_is_counted_on_rows_outside_the_sample(rng, monkeypatch):
    monkeypatch.setattr(sampling, "MOST_ROWS", 500)
    x = rng.integers(0, 50, 20_000)
    y = x.copy()
    y[np.argmax(sampling.lots(np.arange(20_000)))] += 1
    assert [f.message for f in found({"x": x, "y": y})] == [
        "y equals x on all but 1 of 20,000 rows."
    ]


def test_exceptions_that_predict_the_target_are_not_dropped(rng):
    billing = rng.choice(list("abcde"), 5_000)
    delivery = np.where(np.arange(5_000) < 30, "z", billing)
    y = rng.random(5_000) < 0.1
    columns = {"billing": billing, "delivery": delivery, "y": y}
    assert summary(columns, target="y")[0][2] == ["drop"]
    y[:30] = True
    assert summary(columns, target="y")[0][2] == ["review"]


def test_mostly_zero_columns_are_not_near_duplicates(rng):
    assert found({name: rng.random(ROWS) < 0.01 for name in "abcdefgh"}) == []


def test_a_very_sparse_copy_is_found():
    x = np.zeros(20_000, int)
    x[[5, 12_345]] = 1
    assert summary({"a": x, "b": x}) == [("identical", ("a", "b"), ["drop"])]


@pytest.mark.parametrize(
    ("convert", "formula"),
    [
        (lambda c: 1.8 * c + 32, "F = 1.8 × C + 32"),
        (lambda c: (1.8 * c + 32).round(1), "F = 1.8 × C + 32, up to rounding,"),
        (lambda c: 100 - c, "F = 100 − C"),
        (lambda c: -2.5 * c, "F = −2.5 × C"),
    ],
)
def test_the_formula_of_a_rescaled_column(rng, convert, formula):
    celsius = rng.normal(15, 10, ROWS).round(2)
    columns = {"C": celsius, "F": convert(celsius)}
    assert [f.message for f in found(columns)] == [f"{formula} on all 1,000 rows."]
    assert "F is a linear function of C" in found(columns, redact=True)[0].message


def test_one_shared_huge_row_makes_no_formula(rng):
    columns = {name: np.append(rng.normal(size=ROWS), 1.23e9) for name in "abc"}
    assert found(columns) == []


def test_a_monotone_transform_is_a_spare_but_a_noisy_one_is_not(rng):
    x = rng.uniform(1, 9, ROWS)
    assert summary({"x": x, "inverse": 1 / x}) == [("monotone", ("x", "inverse"), ["drop"])]
    assert summary({"x": x, "near": x + rng.normal(0, 0.4, ROWS)}) == [
        ("correlated", ("x", "near"), [])
    ]


def test_a_code_and_its_label_but_not_a_measurement(rng):
    code = rng.integers(0, 12, ROWS)
    label = np.array([f"site {k}" for k in rng.permutation(12)])[code]
    assert summary({"code": code, "label": label}) == [
        ("code-and-label", ("code", "label"), ["drop"])
    ]
    latitude = rng.uniform(40, 60, 12)[code]
    assert summary({"label": label, "latitude": latitude}) == [
        ("determines", ("label", "latitude"), [])
    ]


def test_a_quantity_determines_its_bands(rng):
    x = rng.normal(size=ROWS)
    band = np.array(["low", "mid", "high"])[np.digitize(x, [-1, 1])]
    assert summary({"band": band, "x": x}) == [("determines", ("x", "band"), [])]


def test_identifiers_determine_nothing_even_in_repeated_rows(rng):
    table = pl.DataFrame({f"c{k}": rng.choice(list("abc"), 200) for k in range(6)})
    table = table.with_columns(key=pl.Series([f"k{n}" for n in range(200)]), x=rng.normal(size=200))
    assert found(table) == found(pl.concat([table] * 4)) == []


def test_a_sum_is_solved_for_its_total(rng):
    a, b, c = rng.uniform(0, 100, (3, ROWS)).round(2)
    columns = {"total": a + 2 * b, "a": a, "other": c, "b": b}
    assert [f.message for f in found(columns)] == ["total = a + 2 × b on all 1,000 rows."]
    assert found(columns | {"total": a + 2 * b + rng.normal(0, 5, ROWS)}) == []


def test_copies_among_leaks_are_reported_without_a_keeper(rng):
    y = rng.integers(0, 2, ROWS)
    score = 0.9 * y + rng.uniform(0, 0.1, ROWS)
    (finding,) = found({"p": score, "q": 1 - score, "y": y}, prefix="", target="y")
    assert finding.columns == ("p", "q") and finding.severity == "low"
    assert finding.remedy.startswith("The advice is to leave out p and q as leakage.")


def test_many_clusters_make_one_finding(rng):
    matrix = rng.normal(size=(20, ROWS))
    (finding,) = found({f"{side}{k}": x for side in "ab" for k, x in enumerate(matrix)})
    assert [p.column for p in finding.proposals] == [f"b{k}" for k in range(20)]


@pytest.mark.parametrize("rows", [6, 12, 40])
def test_chance_gives_nothing_on_few_rows_and_many_columns(rng, rows):
    parts = (
        rng.normal(size=(rows, 400)),
        rng.random((rows, 400)) < 0.1,
        rng.integers(0, 3, (rows, 400)),
    )
    assert found(pl.DataFrame(np.hstack(parts))) == []


def test_a_copy_is_found_among_thousands_of_columns(rng):
    matrix = rng.normal(size=(60, 1_700))
    matrix[:, 1_650] = 3 * matrix[:, 4]
    assert summary(pl.DataFrame(matrix)) == [("rescaled", ("column_4", "column_1650"), ["drop"])]


def test_two_answers_that_share_a_code_for_not_asked_are_no_copies(rng):
    asked = np.arange(ROWS) % 2 == 0
    common, rare = (np.where(asked, rng.random(ROWS) < share, 2) for share in (0.2, 0.02))
    assert found({"common": common, "rare": rare}, "redundancy/monotone") == []


def test_a_row_counter_is_no_copy_of_what_the_rows_are_sorted_by():
    assert found({"row": np.arange(ROWS), "wave": np.arange(ROWS) // 4 + 0.5}) == []


@pytest.mark.parametrize("labels", [False, True])
def test_a_lower_agreement_finds_a_looser_copy(rng, labels):
    a, other = rng.integers(0, 40, (2, ROWS))
    a, b = (
        v.astype(str).astype(object) + "x" if labels else v
        for v in (a, np.where(rng.random(ROWS) < 0.92, a, other))
    )
    looser = {"redundancy/near-duplicate": CheckOptions(thresholds={"agreement": 0.8})}
    columns = {"a": a.tolist(), "b": b.tolist()}
    assert findings_of("redundancy/near-duplicate", columns) == []
    [finding] = findings_of("redundancy/near-duplicate", columns, checks=looser)
    assert finding.columns == ("a", "b")
