"""Hide a sensitive attribute in data, keep the data useful, and measure what still leaks."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fairrep.encoders.audited_sarl import AuditedSARL
    from fairrep.encoders.base import NothingToKeepError
    from fairrep.encoders.budgeted import BudgetError
    from fairrep.encoders.guarded.estimator import Guarded
    from fairrep.encoders.likeness import UnlikeRowsError
    from fairrep.encoders.sarl.estimator import SARL
    from fairrep.encoders.saving import load
    from fairrep.leakage.audit import audit
    from fairrep.synthesis.repair.estimator import Repair

__all__ = [
    "SARL",
    "AuditedSARL",
    "BudgetError",
    "Guarded",
    "NothingToKeepError",
    "Repair",
    "UnlikeRowsError",
    "audit",
    "load",
]

# Resolved on first use: importing torch and scikit-learn takes seconds.
_HOMES = {
    "SARL": "fairrep.encoders.sarl.estimator",
    "AuditedSARL": "fairrep.encoders.audited_sarl",
    "BudgetError": "fairrep.encoders.budgeted",
    "Guarded": "fairrep.encoders.guarded.estimator",
    "NothingToKeepError": "fairrep.encoders.base",
    "Repair": "fairrep.synthesis.repair.estimator",
    "UnlikeRowsError": "fairrep.encoders.likeness",
    "audit": "fairrep.leakage.audit",
    "load": "fairrep.encoders.saving",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'fairrep' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
