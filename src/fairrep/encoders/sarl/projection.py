"""Rows to an embedding, without the regression of s that SARL's path is made of."""

from dataclasses import dataclass

import numpy as np

from fairrep.encoders.sarl.kernels import FeatureMap
from fairrep.encoders.sarl.regression import Regression


@dataclass(frozen=True)
class Projection:
    features: FeatureMap
    weights: np.ndarray
    offset: np.ndarray

    @classmethod
    def of(cls, regression: Regression, mixing: np.ndarray) -> Projection:
        return cls(regression.features, regression.weights @ mixing, regression.offset @ mixing)

    def __call__(self, x: np.ndarray) -> np.ndarray:
        projected = self.features.project(x, self.weights)
        projected -= self.offset
        return projected
