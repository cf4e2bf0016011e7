import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import r2_score, roc_auc_score
from threadpoolctl import threadpool_info

from featureaudit.errors import NotRun
from featureaudit.models.folds import split_rows
from featureaudit.models.forest import grow_forest
from featureaudit.models.inputs import MISSING, Inputs, rank_shares
from featureaudit.models.metrics import auc, mean_auc, r_squared
from featureaudit.models.response import Response
from featureaudit.models.scoring import held_out_score
from featureaudit.ranking.ranking import rank_features
from featureaudit.triage.triage import Triaged
from tests.helpers import scan_of


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_scores_match_scikit_learn_with_ties(random):
    classes, votes = random.integers(0, 4, 200), random.integers(1, 4, (200, 4))
    shares = votes / votes.sum(axis=1, keepdims=True)
    assert auc(classes == 1, shares[:, 1]) == pytest.approx(
        roc_auc_score(classes == 1, shares[:, 1])
    )
    expected = roc_auc_score(classes, shares, multi_class="ovr", average="weighted")
    assert mean_auc(classes, np.array([shares, shares])) == pytest.approx([expected] * 2)
    truth = random.normal(size=200)
    assert r_squared(truth, truth / 2, truth.mean()) == pytest.approx(r2_score(truth, truth / 2))


def test_ranks_tame_huge_values_and_keep_missing_apart():
    shares = rank_shares(np.array([1e308, np.nan, -1e308, 5.0, 5.0]))
    assert shares.tolist() == [0.875, MISSING, 0.125, 0.5, 0.5]


@pytest.mark.parametrize("levels", [8, 300])
@pytest.mark.parametrize("classes", [2, 5])
def test_the_matrix_knows_nothing_of_held_out_targets(random, levels, classes):
    codes = random.integers(0, levels, 1_000)
    inputs, train = Inputs.of_arrays([codes.astype(float)], [False]), np.arange(700)
    truth = codes % classes
    changed = np.append(truth[:700], random.permutation(truth[700:]))
    first, second = (inputs.matrix(Response(y, classes), train) for y in (truth, changed))
    assert (first == second).all()
    assert (first != inputs.ranks.T).any()


def test_a_category_of_many_levels_scores_by_its_real_effect(random):
    codes = random.integers(0, 400, 2_000)
    table = {"place": [f"p{code}" for code in codes]}
    for target, low, high in ((random.random(2_000) < 0.5, 0.45, 0.55), (codes % 2, 0.95, 1)):
        scan = scan_of(table | {"y": target}, target="y")
        assert low <= held_out_score(scan, scan.usable, "standard").value <= high


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(0, 999), st.integers(1, 80), st.integers(1, 30), st.booleans(), st.booleans())
def test_folds_respect_time_and_group(seed, size, distinct, timed, grouped):
    random = np.random.default_rng(seed)
    times, groups = random.choice([*range(distinct), np.nan], (2, size))
    response = Response.of_classes(random.integers(0, 3, size))
    folds = split_rows(response, 4, times if timed else None, groups if grouped else None)
    assert timed or sorted(row for fold in folds for row in fold.test) == list(range(size))
    for fold in folds:
        assert not set(fold.train) & set(fold.test)
        assert not timed or (times[fold.train][:, None] < times[fold.test]).all()
        assert not grouped or not np.isin(groups[fold.test], groups[fold.train]).any()


def test_draws_keep_a_rare_class_and_repeat_no_row():
    response = Response.of_classes(np.arange(1_000) < 20)
    draws = response.draws(np.arange(1_000), 200, 5, seed=0)
    assert [(len(set(draw)), response.values[draw].sum()) for draw in draws] == [(200, 20)] * 5
    assert len(set(np.concatenate(draws))) > 900


def test_the_forest_neither_overfits_noise_nor_blurs_a_rule(random):
    matrix = random.random((2_000, 1)).astype(np.float32)
    train, test = np.arange(1_000), np.arange(1_000, 2_000)
    for truth, least in ((random.normal(size=2_000), -0.1), (matrix[:, 0] // 0.25 % 2, 0.95)):
        response = Response.of_numbers(truth)
        predicted = grow_forest(matrix, response, train).predict(matrix[test])
        assert response.score(predicted, test, train) > least


def test_one_wild_target_does_not_decide_the_score(random):
    x = random.normal(size=400)
    scan = scan_of({"x": x, "y": np.append(x[:-1], 1e12)}, target="y")
    assert held_out_score(scan, scan.usable, "standard").value > 0.6


def test_scores_ignore_the_order_of_columns_and_agree_with_the_ranking(random):
    x, z = random.normal(size=(2, 200))
    scan = scan_of({"x": x, "z": z, "y": x + random.normal(size=200)}, target="y")
    score = held_out_score(scan, scan.usable, "standard")
    assert held_out_score(scan, scan.usable[::-1], "standard", "random") == score
    assert rank_features(scan, "standard", Triaged()).scores.honest.value == pytest.approx(
        score.value, abs=score.error
    )


@pytest.mark.parametrize(("rows", "depth", "why"), [(50, "quick", "quick"), (9, "deep", "too few")])
def test_a_score_that_cannot_be_had_says_why(rows, depth, why):
    table = {"x": np.arange(rows) / 7, "y": np.arange(rows) % 2}
    scan = scan_of(table, target="y", depth=depth)
    with pytest.raises(NotRun, match=why):
        held_out_score(scan, scan.usable, depth)


def test_global_state_is_left_as_found(random):
    def state():
        threads = {pool["filepath"]: pool["num_threads"] for pool in threadpool_info()}
        return list(warnings.filters), np.random.get_state()[1].tolist(), threads

    x = random.normal(size=60)
    scan, before = scan_of({"x": x, "y": x > 0}, target="y"), state()
    rank_features(scan, "standard", Triaged())
    assert state() == before
