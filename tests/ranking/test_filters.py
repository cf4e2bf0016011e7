import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import mutual_info_score, r2_score, roc_auc_score

from featureaudit.models.binned import bins_for, cut
from featureaudit.models.folds import Fold
from featureaudit.models.inputs import rank_shares
from featureaudit.models.response import Response
from featureaudit.ranking import association, boruta, mrmr, own_score
from featureaudit.stats.counts import crosstab
from featureaudit.stats.information import information
from tests.helpers import ranking_of


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_information_by_hand():
    table = {"x": ["a", "a", "b", "b", None, None, None, None], "y": [0, 0, 1, 1, 0, 0, 1, 1]}
    [entry] = ranking_of(table, target="y", depth="quick").ranking
    figures = entry.entropy, entry.mutual_information, entry.gain_ratio
    assert figures == pytest.approx((1.5, 0.5, 1 / 3))


@pytest.mark.parametrize(("levels", "classes"), [(3, 2), (40, 3), (200, 10)])
def test_chance_is_what_shuffling_gives(random, levels, classes):
    x, y = random.integers(0, levels, 300), random.integers(0, classes, 300)
    found = information([crosstab(x, y, (levels, classes))])
    shuffled = [crosstab(x, random.permutation(y), (levels, classes)) for _ in range(2_000)]
    assert found.mutual[0] == pytest.approx(mutual_info_score(x, y) / np.log(2))
    assert found.chance[0] == pytest.approx(information(shuffled).mutual.mean(), rel=0.05)


def test_an_identifier_has_all_the_information_and_none_beyond_chance(random):
    y = np.arange(400) % 2
    table = {"key": [f"k{n}" for n in range(400)], "x": y + random.normal(size=400), "y": y}
    feature, key = ranking_of(table, target="y", depth="quick").ranking
    assert (feature.column, key.column) == ("x", "key")
    assert (key.mutual_information, key.adjusted_information) == pytest.approx((1, 0), abs=1e-6)


def test_spearman_matches_scipy_with_ties_and_missing_values(random):
    y = random.integers(0, 15, 200).astype(float)
    x = np.where(y > 11, np.nan, random.integers(0, 9, 200) - y)
    rho, _, _ = association.spearman(rank_shares(x[None]), y)
    assert rho[0] == pytest.approx(stats.spearmanr(x, y, nan_policy="omit").statistic, abs=1e-5)


def test_the_correlation_ratio_goes_with_kruskal_wallis(random):
    groups = random.integers(0, 3, 200)
    x = np.append(random.integers(0, 9, 190) + groups[:190], [np.nan] * 10)
    effect, statistic, freedom = association.kruskal_wallis(rank_shares(x[None]), groups)
    h = stats.kruskal(*(x[groups == group] for group in range(3)), nan_policy="omit").statistic
    assert (statistic[0], freedom[0]) == pytest.approx((h, 2), rel=1e-4)
    assert effect[0] == pytest.approx(np.sqrt((h - 2) / (190 - 3)), rel=1e-4)


def test_cramers_v_is_a_little_below_the_uncorrected_one():
    table = np.array([[300, 100, 50], [80, 200, 90]])
    effect, statistic, freedom = association.chi_square_test(table)
    assert (statistic, freedom) == pytest.approx((stats.chi2_contingency(table).statistic, 2))
    assert 0 < stats.contingency.association(table) - effect < 0.005


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_own_scores_from_bin_totals_equal_those_from_rows(random, classes):
    x = random.random(600)
    truth = x + random.normal(size=600) / 2
    response = (
        Response.of_classes(truth * 3 // 1 % classes) if classes else Response.of_numbers(truth)
    )
    train, test = np.arange(400), np.arange(400, 600)
    codes = cut(x, bins_for(400))
    y = np.eye(classes)[response.values] if classes else response.values
    prior = own_score.SMOOTHING_ROWS
    peers = [y[train][codes[train] == code] for code in codes[test]]
    predicted = np.array([(p.sum(0) + prior * y[train].mean(0)) / (len(p) + prior) for p in peers])
    if classes:
        expected = roc_auc_score(y[test], predicted)
    else:
        trivial = r2_score(y[test], np.full(200, y[train].mean()))
        expected = 1 - (1 - r2_score(y[test], predicted)) / (1 - trivial)
    assert own_score.own_scores(x[None], response, Fold(train, test))[0] == pytest.approx(expected)


def test_mrmr_makes_a_copy_wait():
    redundancy = np.array([[1, 0.95, 0.1], [0.95, 1, 0.1], [0.1, 0.1, 1]])
    assert mrmr.mrmr_order(np.array([0.5, 0.49, 0.2]), redundancy) == [0, 2, 1]


def test_borutas_verdicts_follow_the_binomial_test():
    for hits, verdict in boruta.verdicts(np.arange(21) / 20, 20).items():
        chance = stats.binomtest(hits, 20).pvalue / 2
        sure = "confirmed" if hits > 10 else "rejected"
        assert verdict == (sure if chance < 0.05 / 21 else "tentative")
