"""Lemma 4 for the linear encoder, from the rows alone. It shares no step with the solver."""

import numpy as np
from scipy.linalg import null_space, orth

CUTOFF = 1e-10  # of the largest eigenvalue


def linear_bounds(x: np.ndarray, y: np.ndarray, s: np.ndarray) -> dict[str, float]:
    """The least and greatest J_y (γ) and J_s (α). `y` is (n, p) and `s` is (n, q), both centred."""
    spread = x.std(0, dtype=np.float64)
    x = (x - x.mean(0, dtype=np.float64)) / np.where(spread > 0, spread, 1)
    values, vectors = np.linalg.eigh(x.T @ x)
    kept = values > CUTOFF * values[-1]
    whitening = vectors[:, kept] / np.sqrt(values[kept])  # L = x @ whitening
    y_l, s_l = y.T @ x @ whitening, s.T @ x @ whitening
    v_s, v_y = null_space(s_l, CUTOFF**0.5), orth(y_l.T, CUTOFF**0.5)
    sums = {
        "gamma_min": np.sum(y**2) - np.sum(y_l**2),
        "gamma_max": np.sum(y**2) - np.sum((y_l @ v_s) ** 2),
        "alpha_min": np.sum(s**2) - np.sum((s_l @ v_y) ** 2),
        "alpha_max": np.sum(s**2),
    }
    return {name: float(total / len(x)) for name, total in sums.items()}
