"""What the public encoders share as scikit-learn transformers."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from fairrep.core.containers import native, require_same_order
from fairrep.core.files import PathLike
from fairrep.core.labels import Labels, read_attributes
from fairrep.core.messages import find_columns
from fairrep.encoders import saving
from fairrep.tabular.features import TableFeatures

CHECKS: dict[str, Any] = {"dtype": [np.float64, np.float32]}


class NothingToKeepError(ValueError):
    """Every direction that tells about the target also tells about the sensitive attribute."""


class Encoder(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Arrays and complete numeric data frames are used as they are. Any other data frame goes
    through `features_`: numbers standardised and filled in, categories one-hot."""

    __metadata_request__fit = {"sensitive_features": True}
    features_: TableFeatures | None
    means_: np.ndarray | None = None  # of a complete numeric frame, for the gaps of later ones

    def save(self, path: PathLike, *, include_rows: bool = False) -> None:
        """Write the encoder and its preprocessing, for `fairrep.load`."""
        check_is_fitted(self)
        if self._holds_rows() and not include_rows:
            raise ValueError(
                "a kernel encoder is made of training rows; pass include_rows=True to save them"
            )
        saving.save(self, path)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "n_components_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = tags.target_tags.multi_output = True
        return tags

    def _check_parameters(self) -> None:
        """Raise a ValueError that names a bad parameter. Each encoder defines this."""

    def _holds_rows(self) -> bool:
        return False

    def _read_training_rows(
        self, X: Any, y: Any, sensitive_features: Any
    ) -> tuple[np.ndarray, Labels, Labels]:
        require_same_order(X=X, y=y, sensitive_features=sensitive_features)
        X = native(X)
        is_frame = isinstance(X, pd.DataFrame)
        mixed = is_frame and not all(
            is_numeric_dtype(one) and not one.hasnans for _, one in X.items()
        )
        x, targets, sensitive = self._read_labelled(X, y, sensitive_features, mixed)
        self.features_ = TableFeatures.fit(X, sensitive) if mixed else None
        self.means_ = x.mean(0, dtype=np.float64) if is_frame and not mixed else None
        for note in self.features_.notes() if self.features_ else ():
            warnings.warn(note, stacklevel=3)
        return self.features_.encode(X) if self.features_ else x, targets, sensitive

    def _read_labelled(
        self, X: Any, y: Any, sensitive_features: Any, as_table: bool
    ) -> tuple[Any, Labels, Labels]:
        """X as a checked array or, with `as_table`, as it is."""
        self.__dict__.pop("n_components_", None)  # a failed fit must not leave the last one usable
        self._check_parameters()
        if y is None:
            raise ValueError("the encoder requires y to be passed, but the target y is None")
        x = validate_data(self, X, skip_check_array=as_table, **CHECKS, ensure_min_samples=2)
        targets = read_attributes(y, "y", len(x))
        sensitive = read_attributes(sensitive_features, "sensitive_features", len(x))
        self.sensitive_names_ = [attribute.name for attribute in sensitive]
        return x, targets, sensitive

    def _read_new_rows(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = native(X)
        if self.features_:
            return self.features_.encode(X if isinstance(X, pd.DataFrame) else self._as_table(X))
        if isinstance(X, pd.DataFrame) and hasattr(self, "feature_names_in_"):
            X = X[find_columns(X, self.feature_names_in_)].set_axis(self.feature_names_in_, axis=1)
        means = self.means_ if isinstance(X, pd.DataFrame) else None
        x = validate_data(
            self, X, reset=False, ensure_all_finite=means is None or "allow-nan", **CHECKS
        )
        if means is not None and (gaps := np.isnan(x)).any():
            return np.where(gaps, means, x).astype(x.dtype)
        return x

    def _as_table(self, array: Any) -> pd.DataFrame:
        """An array stands for columns that were only numbered, as those of a matrix in a file."""
        names = list(getattr(self, "feature_names_in_", map(str, range(self.n_features_in_))))
        if names != [f"{names[0][:-1]}{number}" for number in range(len(names))]:
            raise ValueError("this encoder was fitted on a table, and needs a data frame")
        if np.shape(array)[1:] != (len(names),):
            raise ValueError(f"X has shape {np.shape(array)}, but the fit had {len(names)} columns")
        return pd.DataFrame(np.asarray(array), columns=names, copy=False)

    @property
    def _n_features_out(self) -> int:
        return self.n_components_
