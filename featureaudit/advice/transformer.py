"""The recipe as a scikit-learn transformer."""

from functools import partial
from typing import Any, Self

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.model_selection import KFold
from sklearn.preprocessing import TargetEncoder
from sklearn.utils.validation import check_is_fitted

from featureaudit.advice.intake import Reader
from featureaudit.advice.recipe import Recipe
from featureaudit.config.settings import ReadOptions
from featureaudit.errors import InputError
from featureaudit.phrasing import listed
from featureaudit.reading import open_table
from featureaudit.reading.sources.frames import as_series, named_columns
from featureaudit.reading.table import Table
from featureaudit.reading.types.values import simplified
from featureaudit.result import Audit

FOLDS = 5
_REMEDY = "Correct the value, or convert the column to numbers or dates first."


class AuditTransformer(TransformerMixin, BaseEstimator):
    """Carries out an audit's recommendations on a pandas or polars frame, giving the same kind.

    The audit says what to do. `fit` learns the caps, bins, scales, levels and target encodings from
    the training rows alone. The output holds features only: no target, time or group column.

    As in scikit-learn's `TargetEncoder`, `fit_transform` encodes each row from the other folds, so
    it differs from `fit` followed by `transform`.

    Parameters
    ----------
    audit : Audit
    selected_only : bool
        Keep only the features that the audit selected.
    """

    def __init__(self, audit: Audit, selected_only: bool = False) -> None:
        self.audit = audit
        self.selected_only = selected_only

    def fit(self, X: Any, y: Any = None) -> Self:
        self._fit(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        return _frame_like(X, self._fit(X, y))

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        made = self._run(*self._read(self.recipe_, _columns(X)))
        encoded = {name: enc.transform(_labels(made[name])) for name, enc in self.encoders_.items()}
        return _frame_like(X, self._with_encoded(made, encoded))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array(self.names_out_, dtype=object)

    def __repr__(self, N_CHAR_MAX: int = 0) -> str:
        name = self.audit.dataset.name
        return f"AuditTransformer(<audit of {name}>, selected_only={self.selected_only})"

    def _fit(self, X: Any, y: Any) -> dict[str, Any]:
        recipe = Recipe.of(self.audit, selected_only=self.selected_only, for_model=True)
        recipe.refuse_withheld_placeholders()
        given = _columns(X)
        recipe.require(given)
        names = [entry.name for entry in recipe.entries]
        infer = partial(_typed, {name: given[name] for name in names})
        self.reader_ = Reader.of(self.audit, names, ReadOptions(), infer, _REMEDY)
        read, native = self._read(recipe, given)
        self.recipe_ = recipe.fitted(read)
        made = self._run(read, native)
        self.encoders_ = {
            entry.name: self._encoder()
            for entry in recipe.entries
            if entry.kept and any(step.operation == "target-encode" for step in entry.steps)
        }
        if self.encoders_ and y is None:
            raise InputError(
                f"fit needs y, to encode {listed(list(self.encoders_))} by the target."
            )
        encoded = {
            name: encoder.fit_transform(_labels(made[name]), np.asarray(y).ravel())
            for name, encoder in self.encoders_.items()
        }
        made = self._with_encoded(made, encoded)
        self.names_out_ = list(made)
        self.feature_names_in_ = np.array(list(map(str, X.columns)), dtype=object)
        self.n_features_in_ = len(X.columns)
        return made

    def _encoder(self) -> TargetEncoder:
        numeric = self.audit.target is not None and self.audit.target.task == "regression"
        folds = KFold(FOLDS, shuffle=True, random_state=0)
        encoder = TargetEncoder(target_type="continuous" if numeric else "auto", cv=folds)
        return encoder.set_output(transform="default")

    def _read(
        self, recipe: Recipe, given: dict[str, Any]
    ) -> tuple[dict[str, pl.Series], dict[str, Any]]:
        """The columns as the audit would read them, and those that need no reading."""
        recipe.require(given)
        terms = {name for c in recipe.combinations for name in (c.left, c.right)}
        read, native = {}, {}
        for entry in recipe.entries:
            name, raw = entry.name, as_series(given[entry.name])
            values = self.reader_.read(name, raw)
            plain = not (entry.steps or name in terms or _is_text(given[name]))
            if plain and values.equals(simplified(raw), check_dtypes=True):
                native[name] = given[name]
            else:
                read[name] = values
        return read, native

    def _run(self, read: dict[str, pl.Series], native: dict[str, Any]) -> dict[str, Any]:
        labels = {e.name for e in self.recipe_.entries if e.kind in ("categorical", "text")}
        made = self.recipe_.run(read | native)  # No step touches a native column.
        for name in made.keys() - native.keys():
            if made[name].dtype == pl.Boolean:
                made[name] = made[name].cast(pl.String if name in labels else pl.Float64)
        return made

    def _with_encoded(self, made: dict[str, Any], encoded: dict[str, np.ndarray]) -> dict[str, Any]:
        columns = {}
        for name, values in made.items():
            if name not in encoded:
                columns[name] = values
                continue
            for title, numbers in zip(
                self.encoders_[name].get_feature_names_out([name]), encoded[name].T, strict=True
            ):
                columns[title if title == name else self.recipe_.new_name(title, made)] = pl.Series(
                    numbers
                )
        return columns


def _columns(X: Any) -> dict[str, Any]:
    """By the names that the audit gave them."""
    if not isinstance(X, pl.DataFrame) and not (hasattr(X, "iloc") and X.ndim == 2):
        raise InputError(
            f"The transformer takes a pandas or polars frame, not a {type(X).__name__}."
        )
    return named_columns(X)[0]


def _typed(columns: dict[str, Any], options: ReadOptions) -> Table:
    frame = pl.DataFrame({name: as_series(values) for name, values in columns.items()})
    with open_table(frame, options) as table:
        return table


def _is_text(values: Any) -> bool:
    return str(values.dtype).lower().startswith(("str", "object", "large_string"))


def _labels(values: pl.Series) -> np.ndarray:
    return values.fill_null("").to_numpy().astype(object)[:, None]


def _frame_like(X: Any, columns: dict[str, Any]) -> Any:
    if isinstance(X, pl.DataFrame):
        return pl.DataFrame(columns)
    import pandas as pd

    arrays = {
        name: _as_array(values) if isinstance(values, pl.Series) else values
        for name, values in columns.items()
    }
    return pd.DataFrame(arrays, index=X.index)


def _as_array(values: pl.Series) -> Any:
    import pandas as pd

    if values.dtype != pl.String:
        return values.to_numpy()
    # Before pandas 3, `pd.array` would spell a missing label out, and scikit-learn wants NaN.
    return pd.Series([np.nan if v is None else v for v in values.to_list()], dtype="str").array
