"""A made-up table of loans to try fairrep on. No row is a real person."""

import numpy as np
import pandas as pd
from scipy.special import expit


def loans(rows: int = 6000) -> pd.DataFrame:
    """Income, hours and sector all tell sex, and income and debt tell repayment."""
    random = np.random.default_rng(0)
    male = random.random(rows) < 0.55
    skill, thrift = random.standard_normal((2, rows))
    log_income = 3.5 + 0.3 * skill + 0.25 * male
    debt = expit(-0.8 - 0.7 * thrift)
    lean = male + random.normal(0, 0.6, rows)
    repaid = random.random(rows) < expit(0.4 + 3 * (log_income - 3.6) - 10 * (debt - 0.33))
    return pd.DataFrame(
        {
            "age": random.integers(20, 66, rows),
            "income": np.exp(log_income).round(1),
            "hours": (36 + 5 * male + (7 - 4 * male) * random.standard_normal(rows)).astype(int),
            "debt_ratio": debt.round(2),
            "sector": np.array(["care", "retail", "trade"])[np.digitize(lean, [0.2, 0.8])],
            "sex": np.where(male, "male", "female"),
            "repaid": np.where(repaid, "yes", "no"),
        }
    )
