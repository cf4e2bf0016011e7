"""The score on page one."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from lightgbm import LGBMClassifier
from scipy.stats import ks_2samp
from sklearn.metrics import average_precision_score, r2_score, roc_auc_score

import featureaudit
from featureaudit.errors import InputError
from featureaudit.models.metrics import Roc, explained_share
from featureaudit.models.scoring import held_out_score
from featureaudit.report.scores import expectation
from tests.helpers import audit_of, scan_of


@pytest.fixture
def random():
    return np.random.default_rng(0)


def score_of(table, **settings):
    scan = scan_of(table, target="y", **settings)
    return held_out_score(scan, [c for c in scan.usable if c is not scan.time], "standard")


def test_weighted_figures_match_scikit_learn_and_scipy(random):
    y = random.random(400) < 0.2
    scores, weights = (y + random.normal(size=400)).round(1), random.uniform(0.5, 3, 400)
    roc = Roc.of(y, scores, weights)
    assert roc.auc(y, weights)[0] == pytest.approx(roc_auc_score(y, scores, sample_weight=weights))
    expected = average_precision_score(y, scores, sample_weight=weights)
    assert roc.average_precision == pytest.approx(expected)
    plain = Roc.of(y, scores, np.ones(400))
    assert plain.ks == pytest.approx(ks_2samp(scores[y], scores[~y]).statistic)
    expected = r2_score(scores, y, sample_weight=weights)
    assert explained_share(scores, y, weights)[0] == pytest.approx(expected)


def test_lift_by_hand():
    y = np.isin(np.arange(20), [0, 5, 6, 19])  # The top two rows hold one of the four.
    assert Roc.of(y, -np.arange(20.0), np.ones(20)).lift(0.1) == pytest.approx(0.5 / 0.2)


def test_the_influence_of_rows_gives_the_scores_real_spread(random):
    ones, found = np.ones(300), []
    for _ in range(300):
        x, noise = random.normal(size=(2, 300))
        y = x + noise > 1
        found.append([Roc.of(y, x, ones).auc(y, ones), explained_share(x + noise, x, ones)])
    for each in zip(*found, strict=True):
        claimed = np.mean([np.linalg.norm(influence) for _, influence in each])
        assert claimed == pytest.approx(np.std([value for value, _ in each]), rel=0.12)


def test_it_is_what_lightgbm_gets_on_fresh_rows(random):
    gaps, covered = [], 0
    for matrix in random.normal(size=(4, 14_000, 4)):
        signal = matrix[:, 0] * matrix[:, 1] + np.sin(3 * matrix[:, 2]) + matrix[:, 3] ** 2 - 1
        y = signal + random.logistic(size=14_000) > 0
        score = score_of(dict(zip("abcd", matrix[:4_000].T, strict=True)) | {"y": y[:4_000]})
        model = LGBMClassifier(n_jobs=1, verbose=-1).fit(matrix[:3_000], y[:3_000])
        fresh = roc_auc_score(y[4_000:], model.booster_.predict(matrix[4_000:]))
        gaps.append(score.value - fresh)
        covered += score.interval[0] < fresh < score.interval[1] < score.interval[0] + 0.07
    assert abs(np.mean(gaps)) < 0.01 and covered >= 3


def test_copies_of_a_row_stay_in_one_fold(random):
    table = pl.DataFrame(
        {"y": random.random(400) < 0.5}
        | dict(zip("abc", random.normal(size=(3, 400)), strict=True))
    )
    score = score_of(pl.concat([table] * 3))
    assert score.value < 0.58 and "copies" in score.folds


def test_rows_that_are_alike_by_chance_are_no_copies(random):
    a, b = random.integers(0, 15, (2, 3_000))
    score = score_of({"a": a, "b": b, "y": random.random((15, 15))[a, b] < 0.5})
    assert score.value > 0.9 and score.folds == "split at random"


@pytest.mark.parametrize("time", ["day", None])
def test_a_time_axis_leads_whether_given_or_inferred(random, time):
    days = np.arange(1_200)
    season = np.repeat(random.normal(size=24), 50)  # It tells the month, and so the target.
    table = {"day": days.astype("datetime64[D]"), "rate": season}
    table["y"] = np.repeat(random.random(24), 50) > random.random(1_200)
    score = score_of(table, time=time)
    assert score.folds == "split forward in day"
    assert score.value < 0.65 < 0.75 < score_of({k: table[k] for k in ("rate", "y")}).value


def test_weights_decide_which_rows_count(random):
    x, counts = random.normal(size=2_000), np.arange(2_000) % 2
    table = {
        "x": x,
        "w": counts * 2.5,
        "y": np.where(counts, x, -x) + random.normal(size=2_000) / 3,
    }
    assert score_of(table, weight="w").value > 0.85
    result = featureaudit.audit(pl.DataFrame(table), target="y", weight="w", depth="quick")
    assert result.transformer().fit_transform(pl.DataFrame(table)).columns == ["x"]


@pytest.mark.parametrize("weights", [[1, -1], [1, None], [0, 0], ["a", "b"]])
def test_a_bad_weight_is_refused(weights):
    with pytest.raises(InputError, match="weight column 'w'"):
        scan_of({"w": weights * 10, "y": [0, 0, 1, 1] * 5}, target="y", weight="w")


@pytest.mark.parametrize(
    ("labels", "positive", "shown"),
    [(("ok", "bad"), "OK", "ok"), ((1, 0), 1, "1"), ((0, 1), 0, "0"), (("no", "yes"), "no", "no")],
)
def test_the_positive_class_comes_last_and_gets_the_precision(random, labels, positive, shown):
    x = random.normal(size=300)
    frame = pl.DataFrame({"x": x, "y": np.where(x + random.normal(size=300) < 1, *labels)})
    audit = featureaudit.audit(frame, target="y", positive=positive).audit
    score = audit.scores.honest
    assert audit.target.classes[1] == score.positive == shown
    assert score.events == audit.target.counts[1] == (frame["y"] == labels[0]).sum()
    assert score.average_precision > score.positive_rate > 0.7


@pytest.mark.parametrize("cut", [0, 2])
def test_only_a_rare_class_gets_precision_and_lift(random, cut):
    x = random.normal(size=1_000)
    audit = audit_of({"x": x, "y": x + random.normal(size=1_000) > cut}, target="y")
    assert ("average precision" in expectation(audit)) == bool(cut)
    assert audit.scores.honest.ks > 0.4


@pytest.mark.parametrize(
    ("values", "task", "expected"),
    [(5, None, "multiclass"), (5, "regression", "regression"), (14, "multiclass", "multiclass")],
)
def test_the_task_can_be_given(values, task, expected):
    table = {"x": np.arange(140) / 3, "y": np.arange(140) % values}
    target = audit_of(table, target="y", task=task, depth="quick").target
    assert target.task == expected
    assert len(target.classes) == values * (expected == "multiclass")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"task": "binary"}, "has 3"),
        ({"task": "regression"}, "holds labels"),
        ({"positive": "gren"}, "Did you mean 'green'"),
    ],
)
def test_a_task_that_does_not_fit_is_refused(options, words):
    with pytest.raises(InputError, match=words):
        scan_of({"x": range(30), "y": ["red", "green", "blue"] * 10}, target="y", **options)


@pytest.mark.parametrize("inflates", [True, False])
def test_the_leaks_score_is_named_only_if_it_is_higher(random, inflates):
    x, noise, other = random.normal(size=(3, 400))
    table = {
        "x": x,
        "late": noise if inflates else other,
        "y": 2 * x + noise + random.normal(size=400),
    }
    audit = audit_of(table, target="y", known={"late": "after"})
    assert ("that the leaks give" in expectation(audit)) == inflates


@pytest.mark.parametrize("kind", [pd.Series, pl.Series, np.array, list])
def test_the_target_may_be_given_as_values(random, kind):
    frame = pd.DataFrame({"target": random.normal(size=50)})
    result = featureaudit.audit(frame, target=kind(["a", "b"] * 25), depth="quick")
    assert (result.audit.target.name, result.audit.target.counts) == ("target_", (25, 25))
    assert list(frame) == ["target"]


def test_values_that_may_not_line_up_are_refused():
    frame, y = pd.DataFrame({"x": range(30)}), pd.Series([0, 1] * 15)
    for data, target, words in [
        (frame, y[::-1], "index"),
        (frame, y[1:], "30 rows"),
        ("a.csv", y, "frame"),
    ]:
        with pytest.raises(InputError, match=words):
            featureaudit.audit(data, target=target)


@pytest.mark.parametrize("recurs", [True, False])
def test_a_part_of_the_calendar_is_added_only_if_it_gains_later(random, recurs):
    days = np.arange(1_460).astype("datetime64[D]")
    months = days.astype("datetime64[M]").astype(int)
    x, effects = random.normal(size=1_460), random.normal(size=48)
    season = effects[months % 12] * (1 if recurs else np.where(months < 24, 2, 0))
    audit = audit_of(
        {"day": days, "x": x, "y": x + season + random.normal(size=1_460) / 2},
        target="y",
        time="day",
    )
    assert [step.labels for step in audit.recommendations[0].steps] == [("month",)] * recurs
    assert audit.scores.honest.value > 0.8 or not recurs


@pytest.mark.parametrize("time", ["made", None])
def test_an_inferred_time_that_costs_much_is_said_to_be_a_guess(random, time):
    age = np.arange(600)
    table = {"made": age.astype("datetime64[D]"), "km": age + 30 * random.normal(size=600)}
    audit = audit_of(table | {"y": age + 60 * random.normal(size=600)}, target="y", time=time)
    assert ("as on a random split" in expectation(audit)) == (time is None)
