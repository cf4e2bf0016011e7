from dataclasses import dataclass
from functools import reduce

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import mutual_info_score

from featureaudit.config.settings import Settings
from featureaudit.describing.profile import profile
from featureaudit.errors import InputError
from featureaudit.execution.workers import Threads
from featureaudit.reading.table import Field, Table, key
from featureaudit.scanning.passes import scan_table
from featureaudit.scanning.tally import Tally
from featureaudit.stats.chi_square import upper_tail
from featureaudit.stats.information import entropy, gain_ratio, mutual_information
from tests.helpers import scan_of

FIELDS = (Field("x", "float"), Field("label", "label"), Field("y", "integer"))


@dataclass
class Part:
    frame: pl.DataFrame
    loads: int = 0

    @property
    def rows(self):
        return self.frame.height

    def load(self, positions=None):
        self.loads += 1
        return self.frame if positions is None else self.frame[[key(p) for p in positions]]


def scanned(frame, partition_rows):
    parts = tuple(map(Part, frame.iter_slices(partition_rows)))
    return scan_table(Table("t", FIELDS, parts), Settings(target="y"), Threads())


def generated(rows, seed, rare=0.3):
    rng = np.random.default_rng(seed)
    x = pl.Series(np.where(rng.random(rows) < 0.2, np.nan, rng.gamma(2, 3, rows)), nan_to_null=True)
    y = np.append([0, 1], rng.random(rows - 2) < rare)
    return pl.DataFrame({"c0": x, "c1": rng.choice(list("abcd"), rows), "c2": y})


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(st.integers(5, 300), st.integers(1, 100), st.integers(0, 99))
def test_merged_partitions_equal_the_whole(rows, partition_rows, seed):
    frame = generated(rows, seed)
    whole, parts = scanned(frame, rows), scanned(frame, partition_rows)
    assert whole.positions.tolist() == parts.positions.tolist()
    for one, other in zip(whole.columns, parts.columns, strict=True):
        assert one.counts.by_target.tolist() == other.counts.by_target.tolist()
        assert one.percentiles.tolist() == other.percentiles.tolist()
        assert (one.missing, one.distinct, one.labels) == (
            other.missing,
            other.distinct,
            other.labels,
        )
        assert profile(one).std == pytest.approx(profile(other).std, nan_ok=True)


def test_sample_does_not_depend_on_partitions_and_tops_up_a_rare_class():
    frame = generated(200_000, 0, rare=0.0005)
    one, other = scanned(frame, 70_000), scanned(frame, 33_333)
    assert one.positions.tolist() == other.positions.tolist()
    assert not one.complete
    rows = one.labelled(2_000)
    assert one.target.values[rows].sum() == frame["c2"].sum()
    mean = np.average(one.target.values[rows], weights=one.weights(rows))
    assert mean == pytest.approx(frame["c2"].mean())
    assert one.table.count([one.target], np.sum) == frame["c2"].sum()


def test_scan_reads_each_partition_twice():
    assert [part.loads for part in scanned(generated(300, 0), 100).table.source.partitions] == [
        2,
        2,
        2,
    ]


def test_sketch_of_distinct_values_is_close_and_merges_in_any_order():
    values = pl.Series(np.random.default_rng(0).integers(0, 400_000, 500_000))
    parts = [
        Tally.of(values[start : start + 50_000], 20_000) for start in range(0, 500_000, 50_000)
    ]
    forwards, backwards = (reduce(Tally.merge, order).distinct for order in (parts, parts[::-1]))
    assert forwards == backwards == pytest.approx(values.n_unique(), rel=0.05)


def test_shortcut_to_the_sketch_equals_counting_first():
    values = pl.Series(np.random.default_rng(0).random(90_000))
    counted = reduce(Tally.merge, [Tally.of(values[k::9], 16_384) for k in range(9)])
    assert Tally.of(values, 16_384).sketch.tolist() == counted.sketch.tolist()


@pytest.mark.parametrize("freedom", [1, 2, 3, 8, 51, 4_000])
def test_chi_square_tail_matches_scipy(freedom):
    for statistic in (0, 0.3 * freedom, freedom, 1.2 * freedom + 9, np.inf):
        assert upper_tail(freedom, statistic) == pytest.approx(stats.chi2.sf(statistic, freedom))


def test_moments_match_scipy_far_from_zero():
    values = 1e9 + np.random.default_rng(0).gamma(2, 3, 2_000)
    found = profile(scan_of({"x": np.append(values, [np.inf, np.nan])}).columns[0])
    expected = values.mean(), values.std(ddof=1), stats.skew(values), stats.kurtosis(values)
    assert (found.mean, found.std, found.skewness, found.kurtosis) == pytest.approx(expected)
    assert (found.missing, found.infinite) == (1, 1)
    assert sum(found.distribution.counts) == 2_000


def test_information_matches_scikit_learn():
    frame = generated(500, 1)
    table = scanned(frame, 200).columns[1].target_table
    expected = mutual_info_score(frame["c1"], frame["c2"]) / np.log(2)
    spent = stats.entropy(frame["c1"].value_counts()["count"], base=2)
    assert mutual_information(table) == pytest.approx(expected)
    assert entropy(table.sum(axis=1)) == pytest.approx(spent)
    assert gain_ratio(table) == pytest.approx(expected / spent)


@pytest.mark.parametrize(
    ("y", "task"),
    [
        (["a", "b"], "binary"),
        ([1, 2, 3], "multiclass"),
        ([0.5, 1, 2], "regression"),
        (range(30), "regression"),
    ],
)
def test_task(y, task):
    assert scan_of({"y": pl.Series(list(y) * 5, strict=False)}, target="y").task == task


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"target": "same"}, "only one value"),
        ({"target": "Label"}, "Did you mean 'label'"),
        ({"time": "label"}, "neither dates nor numbers"),
        ({"target": "label", "group": "label"}, "only one of"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(InputError, match=words):
        scan_of({"same": [1, 1], "label": ["a", "b"]}, **options)


def test_infinities_are_no_classes():
    with pytest.raises(InputError, match="no values besides infinities"):
        scan_of({"x": range(4), "y": [-np.inf, np.inf] * 2}, target="y")


@pytest.mark.parametrize("times", [[0.5, 1.5, 1.7e308], [-1e308, 0.0, 1e308], [0, 5e-324, 1e-323]])
def test_a_time_column_may_hold_the_extremes_of_floats(times):
    periods = scan_of({"t": np.array(times), "x": range(3)}, time="t").periods
    assert np.isfinite(periods.starts).all()


def test_years_and_finishing_times_are_no_identifiers():
    times = [f"02:{row // 60:02}:{row % 60:02}" for row in range(100)]
    columns = {"Year": range(1900, 2000), "year_id": range(100), "finish": times}
    kinds = [column.kind for column in scan_of(columns).columns]
    assert kinds == ["numeric", "identifier", "numeric"]


@pytest.mark.parametrize("name", ["volume", "order_no", "x"])
def test_large_numbers_are_identifiers_by_their_form_alone(name):
    rng = np.random.default_rng(0)
    large, long = rng.integers(10**7, 10**8, 100), rng.integers(10**11, 10**12, 100)
    found = [scan_of({name: values}).columns[0] for values in (large, long // 100 * 100, long)]
    assert [column.kind for column in found] == ["numeric", "numeric", "identifier"]
    assert found[0].like_a_key
