"""A method of your own, as a scikit-learn transformer. method.yaml puts it in the bench."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.linear_model import Ridge


class MeanShift(TransformerMixin, BaseEstimator):
    """Linear scores for y, less a share `alpha` of what separates the groups' mean scores."""

    def __init__(self, alpha: float = 1.0) -> None:
        self.alpha = alpha

    def fit(self, X: np.ndarray, y: np.ndarray, sensitive_features: np.ndarray) -> Self:
        self.target_ = Ridge().fit(X, indicators(y))
        self.groups_ = Ridge().fit(X, indicators(sensitive_features))
        # The mix of the groups' scores that has the same covariance with s as the target's scores.
        s = indicators(sensitive_features)
        s -= s.mean(0)
        scores, guesses = self.target_.predict(X), self.groups_.predict(X)
        self.mix_ = np.linalg.lstsq(s.T @ guesses, s.T @ scores, rcond=1e-4)[0]
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        return self.target_.predict(X) - self.alpha * self.groups_.predict(X) @ self.mix_


def indicators(classes: np.ndarray) -> np.ndarray:
    return np.eye(classes.max() + 1)[classes]
