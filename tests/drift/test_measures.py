import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import jensenshannon
from scipy.special import expit

from featureaudit.stats import distances
from featureaudit.stats.change_points import (
    decompose,
    decompose_shares,
    likeliest_cut,
    runs,
    standing_out,
)
from featureaudit.stats.processes import FINE_MEMORIES, FINE_SIZES, Background, FineAutoregression
from featureaudit.stats.units import unit_change

RANDOM = np.random.default_rng(0)
OLD, NEW = np.sort(RANDOM.normal(size=300).round(1)), np.sort(RANDOM.gamma(2, size=170).round(1))


def test_distances_between_samples_agree_with_scipy():
    assert distances.kolmogorov_smirnov(OLD, NEW) == pytest.approx(
        stats.ks_2samp(OLD, NEW).statistic
    )
    assert distances.wasserstein(OLD, NEW) == pytest.approx(stats.wasserstein_distance(OLD, NEW))


def test_jensen_shannon_agrees_with_scipy():
    old, new = np.array([5, 0, 20, 0]), np.array([1, 7, 3, 0])
    assert distances.jensen_shannon(old, new) == pytest.approx(jensenshannon(old, new, base=2))


def test_psi_by_hand():
    expected = 0.3 * np.log(0.8 / 0.5) - 0.3 * np.log(0.2 / 0.5)
    assert distances.psi(np.array([50, 50, 0]), np.array([8, 2, 0])) == pytest.approx(expected)


def test_in_white_noise_a_steps_size_is_the_difference_of_the_means():
    series = np.random.default_rng(3).normal(size=90) + 4 * (np.arange(90) >= 37)
    steps = decompose(Background(np.arange(90.0), np.ones(90), None), series, 15)
    assert steps.cuts.tolist() == [37]
    assert steps.jumps[0] == pytest.approx(series[37:].mean() - series[:37].mean())


def test_fine_autoregression_agrees_with_the_inverse_of_its_covariance():
    slices, fine = 400, FineAutoregression(400)
    memory, size = FINE_MEMORIES[1], FINE_SIZES[3]
    member, kept = len(FINE_SIZES) + 3, np.exp(-1 / memory)
    # The AR(1) process's covariance with itself, and with its mirror image beyond each end.
    i, j = np.indices((slices, slices))
    images = kept ** abs(i - j) + kept ** (i + j + 1) + kept ** (2 * slices - 1 - i - j)
    difference = np.diff(np.eye(slices), axis=0)
    covariance = difference @ (np.eye(slices) + size / (1 - kept**2) * images) @ difference.T
    precision, differences = np.linalg.inv(covariance), RANDOM.normal(size=slices - 1)
    assert fine.rows([0, 170, 398])[member] == pytest.approx(precision[[0, 170, 398]])
    assert fine.diagonals[member] == pytest.approx(precision.diagonal())
    assert fine.times(differences)[member] == pytest.approx(precision @ differences)
    assert fine.costs[member] == pytest.approx(np.linalg.slogdet(covariance)[1])


def test_the_likeliest_cut_sees_a_change_of_spread():
    values = np.concatenate([np.tile([-1.0, 1.0], 20), np.tile([-30.0, 30.0], 10)])
    assert likeliest_cut(values, np.arange(1, 60)) == 40


def test_runs_and_those_that_stand_out():
    starts, stops = runs(np.array([1, 1, 0, 1, 0, 0, 1], bool))
    assert (starts.tolist(), stops.tolist()) == ([0, 3, 6], [2, 4, 7])
    assert standing_out(np.array([2, 30, 3, 2, 8, 3, 3, 12]), 3).tolist() == [1, 7]


@pytest.mark.parametrize(
    ("factor", "undoing"),
    [(1000, "divide by 1000"), (0.01, "multiply by 100"), (2.54, "divide by 2.54"), (5, None)],
)
def test_a_factor_is_recognised_only_if_it_is_a_conversion(factor, undoing):
    percentiles = stats.norm(70, 8).ppf(np.linspace(0.001, 0.999, 101))
    change = unit_change(percentiles, percentiles * factor, 1_000)
    assert (change and change.undoing) == undoing


@pytest.mark.parametrize("first", [62, 87], ids=["at the peak", "in the trough"])
def test_a_step_in_a_seasonal_share_has_one_size_at_any_time_of_year(first):
    slices, rows = np.arange(150), 5_000
    waves = np.column_stack([wave(2 * np.pi * slices / 50) for wave in (np.sin, np.cos)])
    plain = -2.0 + 2.0 * (slices >= first)
    shares = np.random.default_rng(1).binomial(rows, expit(plain + 1.5 * waves[:, 0])) / rows
    background = Background(slices.astype(float), np.full(150, rows), 3 * waves)
    found = decompose_shares(background, shares, rows, penalty=16.0)
    assert found.cuts.tolist() == [first]
    assert found.jumps[0] == pytest.approx(expit(0) - expit(-2), abs=0.03)
    assert shares - found.season == pytest.approx(expit(plain), abs=0.05)
