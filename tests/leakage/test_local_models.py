import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from featureaudit.stats.local_models import local_boundaries, local_curves


def test_a_local_curve_is_exact_for_a_quadratic_despite_a_stray_neighbour():
    offsets = np.random.default_rng(0).normal(size=(5, 30, 2))
    a, b = offsets.transpose(2, 0, 1)
    y = np.arange(5)[:, None] + 2 * a - a * b + b**2
    assert local_curves(offsets, y, np.ones_like(y)) == pytest.approx(np.arange(5), abs=1e-6)
    assert local_curves(offsets * 1e300, y, np.ones_like(y)) == pytest.approx(range(5), abs=1e-6)
    y[:, 0] += 50
    assert local_curves(offsets, y, np.ones_like(y)) == pytest.approx(np.arange(5), abs=0.3)


def test_local_boundaries_agree_with_logistic_regression():
    rng = np.random.default_rng(0)
    offsets = rng.normal(size=(40, 60, 2))
    inside = (
        offsets @ [1, -1] + rng.choice([-0.6, 0.6], (40, 1)) + rng.logistic(size=(40, 60)) / 2 > 0
    )
    fits = (LogisticRegression(C=1e4).fit(x, y) for x, y in zip(offsets, inside, strict=True))
    expected = [fit.intercept_[0] > 0 for fit in fits]
    assert local_boundaries(offsets, inside, np.ones((40, 60))).tolist() == expected


def test_neighbours_on_one_line_with_large_weights_are_solved():
    along = np.random.default_rng(0).normal(size=(3, 30, 1))
    offsets, weights = np.concatenate([along, along], axis=2), np.full((3, 30), 1e9)
    assert local_curves(offsets, 2 + along[..., 0], weights) == pytest.approx(2, abs=1e-4)
