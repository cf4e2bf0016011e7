"""The recipe as a scikit-learn transformer."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any, Literal, Self, get_args

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from featureaudit.advice import encoding
from featureaudit.advice.encoding import Codes, Encoded, OneHot, Scaled, TargetMeans
from featureaudit.advice.intake import Reader
from featureaudit.advice.operations import as_floats
from featureaudit.advice.recipe import Recipe
from featureaudit.config.settings import ReadOptions
from featureaudit.errors import InputError
from featureaudit.models.learners import MOST_LEVELS
from featureaudit.phrasing import listed
from featureaudit.reading import open_table
from featureaudit.reading.sources.frames import as_series, named_columns
from featureaudit.reading.table import Table
from featureaudit.reading.types.values import simplified
from featureaudit.result import Audit

Output = Literal["trees", "linear", "labels"]

_REMEDY = "Correct the value, or convert the column to numbers or dates first."
_UNFIT_IN_NAMES = re.compile(r'[][{}":,<\x00-\x1f]')  # LightGBM or XGBoost refuses them.


class AuditTransformer(TransformerMixin, BaseEstimator):
    """Carries out an audit's recommendations on a pandas or polars frame, giving the same kind.

    The audit says what to do. `fit` learns the caps, bins, scales, levels and target encodings from
    the training rows alone. The output holds features only: no target, time, group or weight.

    As in scikit-learn's `TargetEncoder`, `fit_transform` encodes each row from other rows, so it
    differs from `fit` followed by `transform`. If the frame has the audit's time or group column,
    those are earlier rows, or rows of other groups.

    Parameters
    ----------
    audit : Audit
    selected_only : bool
        Keep only the features that the audit selected.
    output : {"trees", "linear", "labels"}
        "trees" gives numbers, with NaN for what is missing. "linear" gives finite, standardised
        numbers, with labels one-hot. "labels" leaves labels and gaps for your own next step.
    """

    def __init__(self, audit: Audit, selected_only: bool = False, output: Output = "trees") -> None:
        self.audit = audit
        self.selected_only = selected_only
        self.output = output

    def fit(self, X: Any, y: Any = None) -> Self:
        self._fit(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        return self._frame_like(X, self._fit(X, y))

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        made = self._run(*self._read(self.recipe_, _columns(X)))
        encoded = {name: encode(as_series(made[name])) for name, encode in self.encoders_.items()}
        return self._frame_like(X, self._finished(made, encoded))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array(self.names_out_, dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False  # The advice goes by the columns' names.
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags

    def __repr__(self, N_CHAR_MAX: int = 0) -> str:
        options = f"selected_only={self.selected_only}, output={self.output!r}"
        return f"AuditTransformer(<audit of {self.audit.dataset.name}>, {options})"

    def _fit(self, X: Any, y: Any) -> dict[str, Any]:
        if self.output not in get_args(Output):
            raise InputError(f"output is one of {get_args(Output)}, not {self.output!r}.")
        recipe = Recipe.of(self.audit, selected_only=self.selected_only, for_model=True)
        recipe.refuse_withheld_placeholders()
        given, y = _columns(X), _outcomes(y, len(X))
        recipe.require(given)
        dataset = self.audit.dataset
        axes = [name if name in given else None for name in (dataset.time, dataset.group)]
        names = list(dict.fromkeys([*(e.name for e in recipe.entries), *filter(None, axes)]))
        infer = partial(_typed, {name: given[name] for name in names})
        self.reader_ = Reader.of(self.audit, names, ReadOptions(), infer, _REMEDY)
        read, native = self._read(recipe, given)
        self.recipe_ = recipe.fitted(read)
        made = self._run(read, native)
        encoded = self._fit_encoders(made, y, partial(self._splits, given, axes, len(X)))
        self.scales_ = {
            (name, suffix): Scaled.of(numbers)
            for name, parts in encoded.items()
            if self.output == "linear" and not isinstance(self.encoders_[name], OneHot)
            for suffix, numbers in parts.items()
        }
        made = self._finished(made, encoded)
        self.names_out_ = list(made)
        self.feature_names_in_ = np.array(list(map(str, X.columns)), dtype=object)
        self.n_features_in_ = len(X.columns)
        return made

    def _fit_encoders(
        self, made: dict[str, Any], y: np.ndarray | None, splits: Callable[[], list[encoding.Split]]
    ) -> dict[str, Encoded]:
        advised = [
            entry.name
            for entry in self.recipe_.entries
            if entry.kept and any(step.operation == "target-encode" for step in entry.steps)
        ]
        if advised and y is None:
            raise InputError(f"fit needs y, to encode {listed(advised)} by the target.")
        numeric = self.audit.target is not None and self.audit.target.task == "regression"
        order = None if y is None else encoding.as_numbers(y)
        self.encoders_: dict[str, Callable[[pl.Series], Encoded]] = {}
        encoded = {}
        for name in advised if self.output == "labels" else made:
            values = as_series(made[name])
            many = values.dtype == pl.String and values.n_unique() > MOST_LEVELS
            if y is not None and (many or name in advised):
                means = self.encoders_[name] = TargetMeans.of(values, y, numeric)
                encoded[name] = means.cross_fitted(values, y, splits())
                continue
            if values.dtype != pl.String:
                self.encoders_[name] = encoding.plain
            else:
                linear = self.output == "linear"
                self.encoders_[name] = OneHot.of(values) if linear else Codes.of(values, order)
            encoded[name] = self.encoders_[name](values)
        return encoded

    def _splits(
        self, given: dict[str, Any], axes: list[str | None], rows: int
    ) -> list[encoding.Split]:
        times, groups = (
            as_floats(self.reader_.read(name, as_series(given[name])).rank("dense"))
            if name
            else None
            for name in axes
        )
        return encoding.cross_fitting(rows, times, groups)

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
            if (
                plain
                and self.output == "labels"
                and values.equals(simplified(raw), check_dtypes=True)
            ):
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

    def _finished(self, made: dict[str, Any], encoded: dict[str, Encoded]) -> dict[str, Any]:
        columns: dict[str, Any] = {}
        for name, values in made.items():
            if name not in encoded:
                columns[name] = values
            for suffix, numbers in encoded.get(name, {}).items():
                scale = self.scales_.get((name, suffix))
                for more, final in scale(numbers) if scale else [("", numbers)]:
                    title = self._title(name + suffix + more, name, made, columns)
                    columns[title] = pl.Series(name, final, nan_to_null=True)
        return columns

    def _frame_like(self, X: Any, columns: dict[str, Any]) -> Any:
        if isinstance(X, pl.DataFrame):  # LightGBM can take no polars categories.
            return pl.DataFrame(columns)
        import pandas as pd

        def as_array(values: pl.Series) -> Any:
            if isinstance(codes := self.encoders_.get(values.name), Codes):
                # Boosters split these as labels, and other models take them as numbers.
                known = values.fill_null(-1).cast(pl.Int64).to_numpy()
                return pd.Categorical.from_codes(known, range(len(codes.levels)))
            return _as_array(values)

        arrays = {n: as_array(v) if isinstance(v, pl.Series) else v for n, v in columns.items()}
        return pd.DataFrame(arrays, index=X.index)

    def _title(self, title: str, own: str, made: dict[str, Any], taken: dict[str, Any]) -> str:
        if self.output != "labels":
            title = _UNFIT_IN_NAMES.sub("_", title)
            # LightGBM takes a space for an underscore.
            while title in taken or (" " in title and title.replace(" ", "_") in made):
                title += "_"
        return title if title == own else self.recipe_.new_name(title, made.keys() | taken.keys())


def _outcomes(y: Any, rows: int) -> np.ndarray | None:
    if y is None:
        return None
    if len(outcomes := np.asarray(y).ravel()) != rows:
        raise InputError(f"y has {len(outcomes):,} values, for {rows:,} rows.")
    return outcomes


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


def _as_array(values: pl.Series) -> Any:
    import pandas as pd

    if values.dtype != pl.String:
        return values.to_numpy()
    # Before pandas 3, `pd.array` would spell a missing label out, and scikit-learn wants NaN.
    return pd.Series([np.nan if v is None else v for v in values.to_list()], dtype="str").array
