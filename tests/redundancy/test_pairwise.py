import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mutual_info_score
from sklearn.preprocessing import scale

from featureaudit.exhibits.associations import exhibits
from featureaudit.exhibits.components import principal_components
from featureaudit.stats import pairwise
from featureaudit.stats.chi_square import surely_related
from tests.helpers import scan_of


@pytest.fixture
def matrix():
    rng = np.random.default_rng(0)
    return (rng.normal(size=(400, 6)) @ rng.normal(size=(6, 6))).round(1)


def test_pearson_on_the_rows_that_both_have(matrix):
    matrix[np.random.default_rng(1).random(matrix.shape) < 0.2] = np.nan
    found = pairwise.correlations(pairwise.standardised(matrix))
    assert found == pytest.approx(pd.DataFrame(matrix).corr().to_numpy())


def test_spearman_with_ties(matrix):
    found = pairwise.correlations(pairwise.standardised(pairwise.ranked(matrix)))
    assert found == pytest.approx(stats.spearmanr(matrix).statistic)


def test_cramers_v_and_information(matrix):
    a, b = np.digitize(matrix[:, 0], [-1, 1]), np.digitize(matrix[:, :2].sum(axis=1), [-2, 0, 2])
    cramer, information = pairwise.table_associations([a, b])
    chi = stats.chi2_contingency(pd.crosstab(a, b), correction=False).statistic
    assert cramer[0, 1] == pytest.approx(np.sqrt((chi / 400 - 6 / 399) / (2 - 4 / 399)))
    entropy = min(mutual_info_score(a, a), mutual_info_score(b, b))
    expected = (mutual_info_score(a, b) - 6 / 800) / (entropy - 6 / 800)
    assert information[0, 1] == pytest.approx(expected)


def test_correlation_ratio(matrix):
    groups = np.digitize(matrix[:, :2].sum(axis=1), [-1, 1])
    f = stats.f_oneway(*(matrix[groups == group, 0] for group in range(3))).statistic
    ratio = pairwise.correlation_ratios(groups, pairwise.standardised(matrix))[0]
    assert ratio**2 == pytest.approx((f - 1) / (f + 397 / 2))


def test_inflation_factor(matrix):
    fit = LinearRegression().fit(matrix[:, 1:], matrix[:, 0]).score(matrix[:, 1:], matrix[:, 0])
    found = pairwise.inflation_factors(np.corrcoef(matrix.T))[0]
    assert found == pytest.approx(1 / (1 - fit), rel=1e-4)


@pytest.mark.parametrize("tilt", range(0, 60, 7))
def test_the_g_test(tilt):
    table = np.array([[100 + tilt, 100, 90], [100 - tilt, 100, 110]])
    p = stats.chi2_contingency(table, lambda_="log-likelihood").pvalue
    assert surely_related(table) == (p < 1e-4)


def test_every_cluster_is_contiguous_in_the_order(matrix):
    similarity = np.abs(np.corrcoef(matrix.T))
    order = pairwise.clustered_order(similarity)
    tree = hierarchy.average(squareform(1 - similarity, checks=False))
    for clusters in range(2, 6):
        labels = hierarchy.fcluster(tree, clusters, "maxclust")[order]
        assert np.count_nonzero(np.diff(labels)) == clusters - 1


@pytest.mark.parametrize("shape", [(300, 8), (30, 90)])
def test_principal_components(shape):
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(shape[0], 3)) @ rng.normal(size=(3, shape[1])) + rng.normal(
        size=shape
    )
    [found] = principal_components(scan_of({f"x{k}": x for k, x in enumerate(matrix.T)}))
    pca = PCA(0.95).fit(scale(matrix))
    assert found.figures["components_for_95"] == pca.n_components_
    assert found.figures["first_share"] == pytest.approx(pca.explained_variance_ratio_[0])
    assert found.tables[0].rows[0][2].startswith(f"x{np.abs(pca.components_[0]).argmax()} ")


def test_each_pair_gets_the_measure_that_suits_it():
    rng = np.random.default_rng(0)
    a, b, c, d = rng.normal(size=(4, 1_000))
    columns = {"a": a, "line": a + rng.normal(size=1_000), "b": b, "bend": np.exp(2 * b), "c": c}
    columns |= {"u": c**2, "d": d, "side": np.where(d > 0, "up", "down")}
    columns |= {"band": np.array(["low", "mid", "high"])[np.digitize(d, [-0.5, 0.5])]}
    rows = exhibits(scan_of(columns))[0].tables[0].rows
    assert {row[:2]: row[2] for row in rows} == {
        ("a", "line"): "Pearson's r",
        ("b", "bend"): "Spearman's ρ",
        ("c", "u"): "mutual information",
        ("d", "side"): "correlation ratio",
        ("d", "band"): "correlation ratio",
        ("side", "band"): "Cramér's V",
    }
