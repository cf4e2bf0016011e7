import numpy as np
import pytest
from scipy import stats

from featureaudit.describing.contrast import BinComparison
from featureaudit.describing.relation import MOST_FEATURES, relations
from featureaudit.report.charts.target import wilson
from featureaudit.result import Ranked
from tests.helpers import scan_of


def relation_of(x, y, **settings):
    return relations(scan_of({"x": x, "y": y}, target="y", **settings), []).get("x")


def test_shares_are_read_out():
    gender = ["male"] * 206 + ["female"] * 97
    ill = ["yes"] * 114 + ["no"] * 92 + ["yes"] * 25 + ["no"] * 72
    relation = relation_of(gender, ill)
    assert relation.counts == ((92, 114), (72, 25))
    assert relation.reading == "y is yes for 55.3% of male against 25.8% of female."


def test_a_tiny_bin_is_not_the_headline():
    x = ["north"] * 500 + ["south"] * 500 + ["islet"] * 2
    y = [1] * 300 + [0] * 200 + [1] * 100 + [0] * 400 + [1, 1]
    assert "60% of north against 20% of south" in relation_of(x, y).reading


def test_noise_is_called_noise_and_offers_fewer_bins():
    rng = np.random.default_rng(0)
    relation = relation_of(rng.normal(size=300), rng.integers(0, 2, 300))
    assert relation.reading.startswith("No clear difference")
    assert relation.fewer_bins == 3


def test_a_clean_trend_offers_no_fewer_bins():
    rng = np.random.default_rng(0)
    x = rng.random(5000)
    assert relation_of(x, rng.random(5000) < x).fewer_bins is None


def test_the_statistic_and_its_bar_agree_with_scipy():
    rng = np.random.default_rng(3)
    for _ in range(200):
        table = rng.integers(25, 60, (rng.integers(2, 12), 2))
        contrast = BinComparison(None, None, [], table, np.array([0, 1]))
        expected = stats.chi2_contingency(table, correction=False)
        assert contrast.statistic == pytest.approx(expected.statistic)
        assert contrast.clear == (expected.pvalue < 0.01) or 0.009 < expected.pvalue < 0.011


def test_many_levels_collapse_without_losing_a_row():
    rng = np.random.default_rng(0)
    x = [None if v == 0 else f"shop {v}" for v in rng.integers(0, 40, 2000)]
    relation = relation_of(x, rng.integers(0, 2, 2000))
    assert relation.bins[-2:] == ("(others)", "missing")
    assert (len(relation.bins), sum(relation.rows)) == (13, 2000)
    assert relation.rows[-1] == x.count(None)


def test_boxes_and_densities_by_class():
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 4000)
    x = rng.normal(size=4000) + 3 * y
    relation = relation_of(x, y)
    grid = np.linspace(relation.densities.low, relation.densities.high, 48)
    for label, (box, curve) in enumerate(
        zip(relation.boxes, relation.densities.curves, strict=True)
    ):
        values = x[y == label]
        quantiles = [box.low, box.q1, box.median, box.q3, box.high]
        assert quantiles == pytest.approx(np.quantile(values, [0.05, 0.25, 0.5, 0.75, 0.95]))
        assert box.mean == pytest.approx(values.mean())
        assert np.corrcoef(curve, stats.gaussian_kde(values)(grid))[0, 1] > 0.995
    assert not relation.boxes_sampled


def test_a_numeric_target_has_its_mean_and_quartiles_in_each_bin():
    y = np.arange(200) * 1.5
    relation = relation_of(["small"] * 120 + ["large"] * 80, y)
    assert [box.mean for box in relation.boxes] == pytest.approx([y[:120].mean(), y[120:].mean()])
    assert relation.boxes[1].q1 == pytest.approx(np.quantile(y[120:], 0.25))


def test_a_redacted_numeric_target_is_shown_as_ranks():
    relation = relation_of(["small"] * 100 + ["large"] * 100, np.arange(200) + 5000.5, redact=True)
    assert sorted(box.mean for box in relation.boxes) == pytest.approx([25, 75])


def test_bins_and_edges_change_the_plot():
    x, y = np.arange(90) + 0.5, [0, 1] * 45
    assert relation_of(x, y, bins=3).rows == (30, 30, 30)
    assert relation_of(x, y, edges={"x": (10, 80)}).rows == (10, 70, 10)


def test_a_private_column_shows_only_whether_it_is_missing():
    emails = [f"person{row}@example.org" if row % 4 else None for row in range(200)]
    relation = relation_of(emails, [0, 1] * 100)
    assert (relation.bins, relation.rows) == (("present", "missing"), (150, 50))


def test_a_wide_table_keeps_the_best_ranked():
    rng = np.random.default_rng(0)
    columns = {f"x{place}": rng.integers(0, 2, 30) for place in range(MOST_FEATURES + 5)}
    last = f"x{MOST_FEATURES + 4}"
    scan = scan_of(columns | {"y": [0, 1] * 15}, target="y")
    found = relations(scan, [Ranked(column=last, rank=1)])
    assert len(found) == MOST_FEATURES and last in found


@pytest.mark.parametrize(("hits", "rows"), [(0, 5), (25, 97), (7, 7), (500, 100_000)])
def test_intervals_agree_with_scipy(hits, rows):
    expected = stats.binomtest(hits, rows).proportion_ci(method="wilson")
    assert wilson(hits, rows) == pytest.approx(tuple(expected), abs=1e-4)
