"""What the public encoders share as scikit-learn transformers."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from fairrep.core.files import PathLike
from fairrep.core.labels import Labels, from_torch, read_attributes
from fairrep.core.messages import find_columns
from fairrep.encoders import saving
from fairrep.tabular.features import TableFeatures, is_mixed

CHECKS: dict[str, Any] = {"dtype": [np.float64, np.float32]}


class NothingToKeepError(ValueError):
    """Every direction that tells about the target also tells about the sensitive attribute."""


class Encoder(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Arrays and complete numeric data frames are used as they are. Any other data frame goes
    through `features_`: numbers standardised and filled in, categories one-hot."""

    __metadata_request__fit = {"sensitive_features": True}
    features_: TableFeatures | None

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
        mixed = is_mixed(X)
        x, targets, sensitive = self._read_labelled(X, y, sensitive_features, mixed)
        self.features_ = TableFeatures.fit(X, sensitive).announced() if mixed else None
        return self.features_.encode(X) if self.features_ else x, targets, sensitive

    def _read_labelled(
        self, X: Any, y: Any, sensitive_features: Any, as_table: bool
    ) -> tuple[Any, Labels, Labels]:
        """X as a checked array or, with `as_table`, as it is."""
        self.__dict__.pop("n_components_", None)  # a failed fit must not leave the last one usable
        self._check_parameters()
        if y is None:
            raise ValueError("the encoder requires y to be passed, but the target y is None")
        x = validate_data(
            self, from_torch(X), skip_check_array=as_table, **CHECKS, ensure_min_samples=2
        )
        targets = read_attributes(y, "y", len(x))
        sensitive = read_attributes(sensitive_features, "sensitive_features", len(x))
        self.sensitive_names_ = [attribute.name for attribute in sensitive]
        return x, targets, sensitive

    def _read_new_rows(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        if self.features_:
            if not isinstance(X, pd.DataFrame):
                raise ValueError("this encoder was fitted on a table, and needs a data frame")
            return self.features_.encode(X)
        if isinstance(X, pd.DataFrame) and hasattr(self, "feature_names_in_"):
            X = X[find_columns(X, self.feature_names_in_)].set_axis(self.feature_names_in_, axis=1)
        return validate_data(self, from_torch(X), reset=False, **CHECKS)

    @property
    def _n_features_out(self) -> int:
        return self.n_components_
