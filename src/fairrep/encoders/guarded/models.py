"""Guarded's two models: p(x) of the targets, and q(x) of the groups."""

from dataclasses import dataclass

import numpy as np

from fairrep.core.folds import stratified_folds
from fairrep.core.labels import Attribute
from fairrep.encoders.guarded.predictor import Predictor, cross_fit_predictors, predict
from fairrep.encoders.problem import Problem

FOLDS, FOLDS_OF_FEW_ROWS, FEW_ROWS = 3, 5, 2000


@dataclass(frozen=True)
class Models:
    predictors: list[Predictor]  # one per target, unless q tells them; q's is the last
    marginal: np.ndarray | None  # p = q @ marginal, where the cells are of targets and groups

    @classmethod
    def fit(cls, problem: Problem) -> tuple[Models, np.ndarray, np.ndarray]:
        """The models, and the out-of-fold p and q of the training rows."""
        rows, every = problem.train, problem.cells
        cells = Attribute("cells", every.cells[rows], len(every.cell_classes))
        labels, marginal = [*problem.training_targets, cells], None
        if every.given.classes > 1 and all(target.classes for target in problem.targets):
            blocks = [np.eye(one.classes)[every.per_cell(one.values)] for one in problem.targets]
            labels, marginal = [cells], np.hstack(blocks)
        folds = stratified_folds(
            [problem.targets.crossed().values[rows]],
            FOLDS if len(rows) > FEW_ROWS else FOLDS_OF_FEW_ROWS,
            problem.seed,
            None if problem.people is None else problem.people[rows],
        )
        if not folds.any():
            raise ValueError("the rows are of too few people to learn from")
        predictors, outputs = cross_fit_predictors(problem.x[rows], labels, folds)
        models = cls(predictors, marginal)
        return models, *models._divided(np.hstack(outputs))

    def __call__(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self._divided(predict(self.predictors, x))

    def _divided(self, outputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        p, q = np.hsplit(outputs, [-len(self.predictors[-1].offsets)])
        return (p if self.marginal is None else q @ self.marginal), q
