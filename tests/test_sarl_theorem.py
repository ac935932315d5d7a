import dense_sarl as dense
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics.pairwise import polynomial_kernel, rbf_kernel

from fairrep import SARL
from fairrep.encoders.base import NothingToKeepError

KERNELS = {
    "linear": lambda x: x @ x.T,
    "poly": lambda x: polynomial_kernel(x, degree=2, gamma=0.5, coef0=1),
    "rbf": lambda x: rbf_kernel(x, gamma=0.5),
}


@st.composite
def problems(draw):
    random = np.random.default_rng(draw(st.integers(0, 2**31)))
    rows = draw(st.integers(30, 70))
    x = random.standard_normal((rows, draw(st.sampled_from([8, 12, 90]))))
    kernel = draw(st.sampled_from(list(KERNELS)))
    if kernel != "linear":
        x = x[:, :8]
    if draw(st.booleans()):  # rank-deficient, with a constant column and duplicate rows
        x = np.column_stack([x, x[:, 0] - x[:, 1], np.full(rows, 0.1)])
        x[-5:] = x[:5]

    def attribute(classes):
        signal = x[:, :4] @ random.standard_normal(4) + random.standard_normal(rows)
        return signal.argsort().argsort() % rows * classes // rows if classes else signal

    y, s = (attribute(draw(st.sampled_from([0, 2, 3, 5]))) for _ in range(2))
    return x, y, s, kernel


def fit(problem, **options):
    x, y, s, kernel = problem
    options = {"lam": 0.0, "gamma": 0.5, "degree": 2, "ridge": 0} | options
    return SARL(kernel=kernel, **options).fit(x, y, sensitive_features=s)


def losses(encoder, problem):
    z = encoder.transform(problem[0])
    return [dense.least_loss(z, dense.centred(labels)) for labels in problem[1:3]]


def reference(problem):
    x, y, s, kernel = problem
    return dense.range_basis(KERNELS[kernel](x)), dense.centred(y), dense.centred(s)


@settings(max_examples=150)
@given(problems(), st.floats(0.01, 0.99))
def test_objective_and_size_are_theorem_3s(problem, lam):
    best, size = dense.optimum(*reference(problem), lam)
    path = fit(problem)
    if not size:
        with pytest.raises(NothingToKeepError):
            path.at(lam)
        return
    j_y, j_s = losses(path.at(lam), problem)
    assert (1 - lam) * j_y - lam * j_s == pytest.approx(best, abs=1e-8)
    assert path.at(lam).n_components_ == size


@given(problems())
def test_the_paths_ends_are_lemma_4s_bounds(problem):
    assert vars(fit(problem).bounds_) == pytest.approx(dense.bounds(*reference(problem)), abs=1e-8)


@given(problems(), st.sampled_from([0, 0.01, 10, "auto"]), st.sampled_from([None, 20]))
def test_no_covariance_is_left_at_lam_1(problem, ridge, landmarks):
    path = fit(problem, ridge=ridge, n_landmarks=landmarks)
    if path.bounds_.gamma_max < dense.centred(problem[1]).var(0).sum() - 1e-9:
        z = path.at(1).transform(problem[0])
        assert np.abs(z.T @ dense.centred(problem[2]) / len(z)).max() < 1e-9
        assert np.abs(z.mean(0)).max() < 1e-8


@given(problems(), st.sampled_from([0, 0.5, 30]), st.floats(0, 0.999))
def test_a_budget_is_never_exceeded(problem, ridge, share):
    ends = fit(problem, ridge=ridge).bounds_
    budget = ends.alpha_min + share * (ends.alpha_max - ends.alpha_min)
    try:
        encoder = fit(problem, ridge=ridge, alpha_tol=budget)
    except NothingToKeepError:
        return
    j_y, j_s = losses(encoder, problem)
    assert j_s >= budget - 1e-9
    assert (encoder.j_y_, encoder.j_s_) == pytest.approx((j_y, j_s), abs=1e-8)


def test_controls_a_wrong_lam_misses_the_optimum_and_lam_0_leaks():
    random = np.random.default_rng(0)
    x = random.standard_normal((80, 5))
    problem = x, (x[:, 0] + x[:, 1] > 0) * 1, (x[:, 1] > 0) * 1, "linear"
    j_y, j_s = losses(fit(problem, lam=0.2), problem)
    assert 0.3 * j_y - 0.7 * j_s > dense.optimum(*reference(problem), 0.7)[0] + 1e-3
    assert abs(np.corrcoef(fit(problem).transform(x)[:, 0], problem[2])[0, 1]) > 0.3
    ends = fit(problem).bounds_
    budget = (ends.alpha_min + ends.alpha_max) / 2
    assert fit(problem, alpha_tol=budget).j_s_ == pytest.approx(budget, abs=1e-9)
