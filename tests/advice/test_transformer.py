import pickle
from contextlib import suppress
from unittest import SkipTest

import numpy as np
import pandas as pd
import polars as pl
import pytest
from lightgbm import LGBMClassifier
from msgspec.structs import replace
from polars.testing import assert_frame_equal
from sklearn.base import clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.exceptions import NotFittedError
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils.estimator_checks import check_estimator, estimator_checks_generator
from sklearn.utils.validation import validate_data

from featureaudit.advice.apply import apply_audit
from featureaudit.advice.encoding import cross_fitting
from featureaudit.advice.transformer import AuditTransformer
from featureaudit.errors import InputError
from tests.helpers import audit_of


@pytest.fixture(scope="module")
def fitted(audit, train):
    return AuditTransformer(audit, output="labels").fit(train, train["y"])


def test_it_agrees_with_apply_and_gives_features_only(fitted, audit, fresh, tmp_path):
    apply_audit(audit, fresh, tmp_path / "out.parquet")
    out = fitted.transform(fresh)
    assert list(fitted.get_feature_names_out()) == out.columns
    expected = pl.read_parquet(tmp_path / "out.parquet").drop("y", "shop")
    assert_frame_equal(out.drop("shop"), expected)


def test_pandas_gives_pandas_with_its_index(fitted, fresh):
    frame = fresh.to_pandas().set_axis(range(900, 1_200))
    out = fitted.transform(frame)
    assert out.index.equals(frame.index)
    assert_frame_equal(pl.from_pandas(out), fitted.transform(fresh))


def test_a_single_row_is_treated_like_the_rest(fitted, fresh):
    for row in (0, 1):
        assert_frame_equal(fitted.transform(fresh[row]), fitted.transform(fresh)[row])


def test_it_learns_from_the_rows_given_to_fit(audit, fresh):
    shifted = fresh.with_columns(pl.col("bytes") + 1e9)
    out = AuditTransformer(audit).fit_transform(shifted, fresh["y"])
    assert out["bytes"].mean() == pytest.approx(0)


def test_target_encoding_is_cross_fitted(audit, train):
    noise = np.random.default_rng(0).integers(0, 2, train.height)
    transformer = AuditTransformer(audit)
    assert roc_auc_score(noise, transformer.fit_transform(train, noise)["shop"]) < 0.54
    assert roc_auc_score(noise, transformer.transform(train)["shop"]) > 0.58


def test_several_classes_give_a_column_each(audit, train):
    out = AuditTransformer(audit).fit_transform(train, np.resize(list("pqr"), train.height))
    assert {"shop_p", "shop_q", "shop_r"} <= set(out.columns)


def test_clone_and_pickle(fitted, fresh):
    assert_frame_equal(pickle.loads(pickle.dumps(fitted)).transform(fresh), fitted.transform(fresh))
    with pytest.raises(NotFittedError):
        clone(fitted).transform(fresh)


def test_in_a_cross_validated_pipeline(audit, train):
    encode = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), make_column_selector(dtype_exclude="number")),
        remainder=make_pipeline(SimpleImputer(), StandardScaler()),
    )
    model = make_pipeline(AuditTransformer(audit, output="labels"), encode, LogisticRegression())
    frame = train.to_pandas()
    scores = cross_val_score(model, frame.drop(columns="y"), frame["y"], cv=2, scoring="roc_auc")
    assert 0.75 < scores.mean() < 0.9  # With the leak it would be 1.


def test_selected_only_needs_only_those_columns(audit, fresh):
    transformer = AuditTransformer(replace(audit, selected=("signal",)), selected_only=True)
    assert_frame_equal(transformer.fit_transform(fresh[["signal"]]), fresh[["signal"]])


def test_clear_errors(fitted, audit, fresh):
    with pytest.raises(InputError, match="lacks 'heat'"):
        fitted.transform(fresh.drop("heat"))
    with pytest.raises(InputError, match="pandas or polars"):
        fitted.transform(np.zeros((2, 2)))
    with pytest.raises(InputError, match="needs y"):
        AuditTransformer(audit).fit(fresh)


@pytest.mark.parametrize("library", ["polars", "pandas"])
@pytest.mark.parametrize(
    ("output", "model"),
    [
        ("trees", HistGradientBoostingClassifier(max_iter=20)),
        ("trees", LGBMClassifier(n_estimators=20, n_jobs=1, verbose=-1)),
        ("trees", RandomForestClassifier(20, min_samples_leaf=5, random_state=0)),
        ("linear", LogisticRegression()),
    ],
)
def test_the_first_pipeline_that_a_user_writes(audit, train, fresh, library, output, model):
    new = fresh.with_columns(make=pl.lit("never seen"), bytes=pl.lit(np.inf))
    seen, new = (
        f.drop("y") if library == "polars" else f.drop("y").to_pandas() for f in (train, new)
    )
    pipeline = make_pipeline(AuditTransformer(audit, output=output), clone(model))
    shares = pipeline.fit(seen, train["y"].to_numpy()).predict_proba(new)
    assert 0.75 < roc_auc_score(fresh["y"], shares[:, 1]) < 0.93


def test_linear_output_is_finite_and_marks_gaps(audit, train, fresh):
    transformer = AuditTransformer(audit, output="linear")
    out = transformer.fit_transform(train, train["y"])
    assert out["heat_missing"].sum() == (train["heat"] == -999).sum()
    assert (out["income"].mean(), out["income"].std()) == pytest.approx((0, 1), abs=1e-3)
    assert {"city_LA", "city_NY", "city_missing"} <= set(out.columns)
    gaps = fresh.with_columns(signal=pl.lit(None, pl.Float64))
    assert np.isfinite(transformer.transform(gaps).to_numpy()).all()


def test_names_that_lightgbm_refuses_are_mended():
    values = np.random.default_rng(0).normal(size=(5, 200))
    frame = pl.DataFrame(dict(zip(["t [K]", "t _K_", "a b", "a_b", 'x:"y",'], values, strict=True)))
    y = values[0] + np.random.default_rng(1).normal(size=200) > 0
    audit = audit_of(frame.with_columns(y=y), target="y", depth="quick")
    model = make_pipeline(AuditTransformer(audit), LGBMClassifier(n_estimators=2, verbose=-1))
    assert model.fit(frame, y)[-1].n_features_in_ == 5
    assert AuditTransformer(audit, output="labels").fit_transform(frame).columns == frame.columns


@pytest.mark.parametrize(
    ("timed", "grouped"), [(False, False), (True, False), (False, True), (True, True)]
)
def test_cross_fitting_sees_neither_later_rows_nor_the_own_group(timed, grouped):
    times, groups = np.random.default_rng(0).choice([*range(60), np.nan], (2, 500))
    splits = cross_fitting(500, times if timed else None, groups if grouped else None)
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(500))
    for train, test in splits:
        assert not set(train) & set(test)
        assert not timed or not (times[train][:, None] >= times[test]).any()
        assert not grouped or not np.isin(groups[test], groups[train]).any()


@pytest.mark.parametrize("role", ["time", "group"])
def test_the_audits_time_and_group_steer_the_encoding(audit, train, role):
    # Each shop is one group, and is open on one day only, so nothing may be learnt of it.
    shop = train["shop"].str.slice(1).cast(int)
    frame = train.with_columns(budget=shop.cast(float))
    steered = replace(audit, dataset=replace(audit.dataset, **{role: "budget"}))
    y = (shop % 2).to_numpy()
    assert roc_auc_score(y, AuditTransformer(audit).fit_transform(frame, y)["shop"]) > 0.99
    assert roc_auc_score(y, AuditTransformer(steered).fit_transform(frame, y)["shop"]) < 0.6


class OnArrays(AuditTransformer):
    """scikit-learn's checks pass arrays of their own, so this names them and writes their audit."""

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.string = True, False
        tags.input_tags.categorical = False
        return tags

    def _named(self, X, reset):
        X = validate_data(self, X, reset=reset, ensure_all_finite="allow-nan", dtype=float)
        return pd.DataFrame(X).add_prefix("x")

    def _fit(self, X, y):
        frame, given = self._named(X, reset=True), self.audit
        [column], [advice], stored = given.columns, given.recommendations, given.dataset.format
        formats = replace(stored, columns=dict.fromkeys(frame, stored.columns["x"]))
        self.audit = replace(
            given,
            dataset=replace(given.dataset, format=formats),
            columns=tuple(replace(column, name=name) for name in frame),
            recommendations=tuple(replace(advice, column=name) for name in frame),
        )
        try:
            return super()._fit(frame, y)
        finally:
            self.audit = given
            del self.feature_names_in_

    def fit_transform(self, X, y=None):
        return np.column_stack(list(self._fit(X, y).values()))

    def transform(self, X):
        return super().transform(self._named(X, reset=False)).to_numpy()


@pytest.mark.parametrize("output", ["trees", "linear"])
def test_scikit_learns_estimator_checks(output):
    audit = audit_of({"x": np.arange(50) ** 0.5}, depth="quick")
    with pytest.warns(match="requires input"):  # Its tags rule out the checks that pass arrays.
        check_estimator(AuditTransformer(audit, output=output))
    checks = list(estimator_checks_generator(OnArrays(audit, output=output), mark="skip"))
    assert len(checks) > 30
    for estimator, check in checks:
        with suppress(SkipTest):
            check(estimator)
