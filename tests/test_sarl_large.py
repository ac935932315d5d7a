"""The paths that only larger inputs take, against plain dense algebra."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import KernelCenterer

from fairrep import SARL
from fairrep.core.splits import Rows, Split
from fairrep.encoders.sarl import regression
from fairrep.encoders.sarl.counts import Indicators
from fairrep.encoders.sarl.kernels import FeatureMap, Kernel
from fairrep.encoders.sarl.lanczos import Lanczos
from fairrep.encoders.sarl.moments import Moments
from fairrep.encoders.sweep import run_sweep


def draw(rows, columns):
    x = np.random.default_rng(0).standard_normal((rows, columns))
    return x, (x[:, 0] + np.sin(2 * x[:, 1]) > 0) * 1, (x[:, 0] + x[:, 2] > 0) * 1


@pytest.mark.parametrize(("count", "width"), [(40_000, 40), (9000, 1100)])
@pytest.mark.parametrize("some", [False, True])
def test_moments_in_parts_and_tiles_are_the_plain_sums(count, width, some):
    x, targets = np.hsplit(np.random.default_rng(0).random((count, width + 3)), [width])
    rows = np.arange(0, count, 3) if some else slice(None)
    found = Moments.of(x, targets, FeatureMap(x[0]), rows if some else None)
    values, targets = x[rows] - x[0], targets[rows]
    assert found.rows == len(values)
    np.testing.assert_allclose(np.triu(found.gram), np.triu(values.T @ values), atol=1e-8)
    np.testing.assert_allclose(found.cross, values.T @ targets, atol=1e-8)
    np.testing.assert_allclose(found.feature_sum, values.sum(0), atol=1e-8)
    np.testing.assert_allclose(found.target_sum, targets.sum(0))


def test_lanczos_solves_every_ridge_or_says_that_it_cannot():
    x, y, s = draw(300, 10)
    gram, right = rbf_kernel(x), np.array([y, -y, s], dtype=float)
    lanczos = Lanczos(lambda vectors: vectors @ gram, right, 200)
    for ridge in (1.0, 0.05, 30.0):
        exact = np.linalg.solve(gram + ridge * np.eye(300), right.T).T
        assert np.linalg.norm(lanczos.solve(ridge) - exact) < 0.01 * np.linalg.norm(exact)
    assert Lanczos(lambda vectors: vectors @ gram, right, 6).solve(0.05) is None


@pytest.mark.parametrize("quick", [True, False])
def test_a_folds_errors_are_those_of_kernel_ridge(monkeypatch, quick):
    x, y, s = draw(1000, 30)
    gram, targets = KernelCenterer().fit_transform(rbf_kernel(x)), np.column_stack([y, s]) - 0.5
    fold, rest = np.arange(200), np.arange(200, 1000)
    if quick:
        monkeypatch.setattr(regression, "_solve", None)  # Lanczos must do without Cholesky
    rough = (gram / np.trace(gram)).astype(np.float32) if quick else None
    errors = regression._dual_errors(gram, rough, targets, fold)
    centre, mean = KernelCenterer().fit(gram[200:, 200:]), targets[rest].mean(0)
    for ridge in (1.0, 8.0):
        model = KernelRidge(ridge, kernel="precomputed")
        model.fit(centre.transform(gram[200:, 200:]), targets[rest] - mean)
        missed = model.predict(centre.transform(gram[:200, 200:])) + mean - targets[fold]
        np.testing.assert_allclose(errors(ridge), np.sum(missed**2, 0), 2e-4 if quick else 1e-9)


@pytest.mark.parametrize("options", [{"ridge": 1}, {"ridge": 1, "n_landmarks": 20}, {}])
def test_a_sweep_shares_a_fit_only_where_the_seed_cannot_change_it(options):
    x, y, s = draw(100, 4)
    split = Split(0, {"train": Rows.of_classes(x, y, s)})
    split.parts["test"] = split.train
    options = options | {"kernel": "rbf", "lam": 0.5}
    dataset = [replace(split, seed=seed) for seed in range(4)]
    for seed, one in enumerate(run_sweep(dataset, {"encoder": "sarl"} | options)):
        alone = SARL(**options, random_state=seed).fit(x, y, sensitive_features=s)
        np.testing.assert_allclose(one.parts["test"], alone.transform(x), atol=1e-5)


def repeating(rows):
    x, y, s = draw(rows, 5)
    return x[np.random.default_rng(1).integers(rows // 3, size=rows)], y, s


@pytest.mark.parametrize("some", [False, True])
def test_merging_equal_rows_changes_no_sum_and_no_projection(some):
    x, y, s = repeating(7000)
    targets, rows = np.column_stack([y, s]) - 0.3, np.arange(0, len(x), 1 + some)
    features = FeatureMap(np.full(600, 0.1), Kernel("rbf", 0.2, 3, 1.0), x[:600])
    assert features.equal_rows(x, rows)
    found = Moments.of(x, targets, features, rows if some else None)
    values = features(x[rows])
    assert found.rows == len(rows)
    np.testing.assert_allclose(np.triu(found.gram), np.triu(values.T @ values), atol=1e-8)
    np.testing.assert_allclose(found.cross, values.T @ targets[rows], atol=1e-8)
    np.testing.assert_allclose(found.feature_sum, values.sum(0), atol=1e-8)
    np.testing.assert_allclose(found.target_sum, targets[rows].sum(0))
    np.testing.assert_allclose(features.project(x[rows], found.cross), values @ found.cross)


@pytest.mark.parametrize(
    "options", [{}, {"kernel": "rbf"}, {"kernel": "poly"}, {"kernel": "rbf", "n_landmarks": 50}]
)
@pytest.mark.parametrize("columns", [5, 300])
def test_the_basis_that_a_fit_returns_is_that_of_its_rows(options, columns):
    x, y, s = draw(200, columns)
    encoder = SARL(0.5, **options)
    basis = encoder.fit_transform_basis(x, y, sensitive_features=s)
    np.testing.assert_allclose(basis, encoder.transform_basis(x), atol=1e-8)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    ("columns", "options", "will_do"),
    [
        (30, {"kernel": "rbf", "ridge": 1e-3}, True),
        (3, {"kernel": "rbf", "ridge": 1e-9}, False),  # collinear far beyond the anchors
        (30, {"kernel": "poly", "gamma": 1e7, "ridge": 1.0}, False),  # overflows
    ],
)
def test_single_precision_is_used_only_where_it_will_do(monkeypatch, columns, options, will_do):
    x, y, s = draw(3000, columns)
    double = SARL(**options, n_landmarks=600).fit(x, y, sensitive_features=s).transform(x)
    monkeypatch.setattr(regression, "SINGLE_LANDMARKS", 600)
    found = SARL(**options, n_landmarks=600).fit(x, y, sensitive_features=s).transform(x)
    assert np.array_equal(found, double) != will_do
    np.testing.assert_allclose(found, double, atol=1e-3)
    if will_do:  # what is hidden is measured in double precision
        assert np.abs((s - s.mean()) @ found).max() / len(x) < 1e-12


@pytest.mark.parametrize("ridge", [0, 1.0, "auto"])
@pytest.mark.parametrize("rows", [9, 64, 3001])
def test_counting_indicators_gives_the_same_linear_fit(rows, ridge):
    x, y, s = draw(rows, 5)
    x = np.column_stack([x > 0, x[:, 0] <= 0, np.ones(rows), np.zeros(rows)])
    targets = np.eye(2)[y] - np.eye(2)[y].mean(0)
    assert Indicators.of(x, targets)
    assert not Indicators.of(np.vstack([x[1:], x[:1] / 2]), targets)
    assert not Indicators.of(x, np.linspace(-1, 1, rows)[:, None])
    counted, summed = (
        SARL(0.5, ridge=ridge).fit_transform(one, y, sensitive_features=s) for one in (x, x + 2)
    )
    np.testing.assert_allclose(counted, summed, atol=1e-9)
