"""Guarded, our own encoder. See docs/method.md and docs/certificate.md."""

from fairrep.encoders.budgeted import BudgetError
from fairrep.encoders.guarded.estimator import Guarded

__all__ = ["BudgetError", "Guarded"]
