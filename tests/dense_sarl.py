"""Theorem 3 and Lemma 4 as the paper writes them, with n×n matrices. Independent of fairrep."""

import numpy as np
from scipy.linalg import null_space, orth


def centred(labels):
    labels = np.asarray(labels)
    if labels.dtype.kind == "f":
        return ((labels - labels.mean()) / labels.std())[:, None]
    one_hot = (labels[:, None] == np.unique(labels)).astype(float)
    return one_hot - one_hot.mean(0)


def range_basis(kernel_matrix):
    k = kernel_matrix - kernel_matrix.mean(0)
    left, values, _ = np.linalg.svd(k - k.mean(1, keepdims=True))
    return left[:, values > 1e-10 * values[0]]


def optimum(basis, y, s, lam):
    """The least (1 − λ)J_y − λJ_s, and the size of the embedding that reaches it."""
    y_part, s_part = y.T @ basis, s.T @ basis
    values, _ = np.linalg.eigh(lam * s_part.T @ s_part - (1 - lam) * y_part.T @ y_part)
    negative = values[values < -1e-9 * len(y)]
    total = (1 - lam) * np.sum(y**2) - lam * np.sum(s**2) + negative.sum()
    return total / len(y), len(negative)


def bounds(basis, y, s):
    y_part, s_part = y.T @ basis, s.T @ basis
    blind, informed = null_space(s_part, rcond=1e-9), orth(y_part.T, rcond=1e-9)
    y_total, s_total = np.sum(y**2), np.sum(s**2)
    sums = {
        "gamma_min": y_total - np.sum(y_part**2),
        "gamma_max": y_total - np.sum((y_part @ blind) ** 2),
        "alpha_min": s_total - np.sum((s_part @ informed) ** 2),
        "alpha_max": s_total,
    }
    return {name: value / len(y) for name, value in sums.items()}


def least_loss(z, attribute):
    design = np.column_stack([z, np.ones(len(z))])
    residual = attribute - design @ np.linalg.lstsq(design, attribute, rcond=None)[0]
    return np.sum(residual**2) / len(z)
