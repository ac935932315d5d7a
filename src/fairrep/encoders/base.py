"""What the public encoders share as scikit-learn transformers."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from fairrep.attributes import Attribute, read_attributes

FLOATS = [np.float64, np.float32]


class NothingToKeepError(ValueError):
    """Every direction that tells about the target also tells about the sensitive attribute."""


class Encoder(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    def _read_training_rows(
        self, X: Any, y: Any, sensitive_features: Any
    ) -> tuple[np.ndarray, list[Attribute], list[Attribute]]:
        vars(self).pop("n_components_", None)  # a failed fit must not leave the last one usable
        self._validate_params()
        x = validate_data(self, X, dtype=FLOATS, ensure_min_samples=2)
        targets = read_attributes(y, "y", len(x))
        return x, targets, read_attributes(sensitive_features, "sensitive_features", len(x))

    def _read_new_rows(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, dtype=FLOATS, reset=False)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "n_components_")

    @property
    def _n_features_out(self) -> int:
        return self.n_components_
