import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from featureaudit.scanning.binning import plan_cuts
from featureaudit.stats.counts import equal_shares

quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)
numbers = st.lists(st.integers(-40, 40).map(lambda n: n / 4), min_size=12, max_size=200)


def codes_of(values, bins=10):
    values = np.array(values, float)
    return plan_cuts(*np.unique(values[~np.isnan(values)], return_counts=True), bins)(values)


def groups(codes):
    return np.unique(codes, return_inverse=True)[1].tolist()


@quick
@given(numbers, st.integers(2, 10))
def test_bins_are_those_of_pandas_qcut(values, bins):
    counts = np.unique(values, return_counts=True)[1]
    if len(counts) > 10 and counts.max() * 2 <= len(values):
        # Quantiles that fall on a value are rounded, as pandas' own can land a hair below it.
        edges = np.unique(np.quantile(values, np.arange(bins + 1) / bins).round(9))
        expected = pd.cut(values, edges, labels=False, include_lowest=True)
        assert groups(codes_of(values, bins)) == groups(expected)


def test_ten_bins_equal_qcut_on_tied_data():
    values = np.random.default_rng(0).exponential(1, 303).round(1)
    assert groups(codes_of(values)) == groups(pd.qcut(values, 10, labels=False, duplicates="drop"))


@quick
@given(numbers)
def test_quantiles_are_numpys(values):
    found = equal_shares(*np.unique(values, return_counts=True), 100)
    assert found == pytest.approx(np.percentile(values, range(101)))


@quick
@given(numbers, st.sampled_from([-50.0, 0.0, 1.1, 50.0]))
def test_dominant_value_is_alone_and_the_rest_is_still_cut(values, common):
    rest = [value for value in values if value != common]
    codes = codes_of([common] * (len(rest) + 1) + rest)
    assert codes[0] not in codes[len(rest) + 1 :]
    if len(set(rest)) > 10:
        assert len(set(codes)) > 2


def test_few_values_get_a_bin_each_and_missing_is_last():
    assert codes_of([3, 1, np.nan, 2, 3, np.inf]).tolist() == [2, 0, 4, 1, 2, 3]


def test_names_of_whole_number_bins():
    cuts = plan_cuts(np.arange(1.0, 31), np.ones(30, int), 3)
    assert cuts.names("{:g}".format) == ["≤ 10", "11 to 20", "> 20", "missing"]
