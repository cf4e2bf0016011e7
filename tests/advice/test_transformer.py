import pickle

import numpy as np
import polars as pl
import pytest
from msgspec.structs import replace
from polars.testing import assert_frame_equal
from sklearn.base import clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from featureaudit.advice.apply import apply_audit
from featureaudit.advice.transformer import AuditTransformer
from featureaudit.errors import InputError


@pytest.fixture(scope="module")
def fitted(audit, train):
    return AuditTransformer(audit).fit(train, train["y"])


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
    model = make_pipeline(AuditTransformer(audit), encode, LogisticRegression())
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
