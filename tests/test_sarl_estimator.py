import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import StandardScaler

from fairrep import SARL
from fairrep.encoders.base import NothingToKeepError

random = np.random.default_rng(0)
X = random.standard_normal((600, 6))
Y = (X[:, 0] + X[:, 1] ** 2 + 0.3 * random.standard_normal(600) > 1) * 1
S = (X[:, 0] + X[:, 2] > 0) * 1


def embed(x=X, y=Y, s=S, **options):
    return SARL(**options).fit_transform(x, y, sensitive_features=s)


def distance(first, second):
    return 1 - np.corrcoef(np.ravel(first), np.ravel(second))[0, 1]


@pytest.mark.parametrize("rows", [600, 5])
def test_at_lam_0_the_linear_encoder_is_ridge_regression(rows):
    x, y, s = X[:rows], np.arange(rows) % 2, S[:rows]
    scaled = StandardScaler().fit_transform(x)
    z = embed(x, y, s, lam=0, ridge=20)
    assert distance(z, Ridge(20).fit(scaled, y).predict(scaled)) < 1e-12
    assert distance(z, Ridge(2000).fit(scaled, y).predict(scaled)) > 1e-7


def test_landmarks_match_nystroem_on_the_same_rows():
    encoder = SARL(0, "rbf", gamma=0.2, ridge=0.5, n_landmarks=50).fit(X, Y, sensitive_features=S)
    features = Nystroem(gamma=0.2, n_components=50).fit(encoder.regression_.features.landmarks)
    expected = Ridge(0.5).fit(features.transform(X), Y).predict(features.transform(X))
    assert distance(encoder.transform(X), expected) < 1e-10
    exact = embed(lam=0, kernel="rbf", gamma=0.2, ridge=0.5)
    assert distance(exact, expected) > 1e-3
    assert distance(exact, embed(lam=0, kernel="rbf", gamma=0.2, ridge=0.5, n_landmarks=599)) < 1e-5


def test_the_exact_kernel_predicts_new_rows_as_kernel_ridge_does():
    gram = rbf_kernel(X, gamma=0.2)
    values, vectors = np.linalg.eigh(gram)
    features = vectors * np.sqrt(values.clip(0))
    expected = Ridge(0.5).fit(features[:400], Y[:400]).predict(features[400:])
    encoder = SARL(0, "rbf", gamma=0.2, ridge=0.5).fit(X[:400], Y[:400], sensitive_features=S[:400])
    assert distance(encoder.transform(X[400:]), expected) < 1e-10


@pytest.mark.parametrize("options", [{}, {"kernel": "rbf"}, {"kernel": "rbf", "n_landmarks": 150}])
def test_the_automatic_ridge_grows_with_the_noise(options):
    def ridge(noise):
        y, s = X[:, :2].T + noise * np.random.default_rng(1).standard_normal((2, 600))
        return SARL(**options).fit(X, y, sensitive_features=s).ridge_

    assert ridge(5) > 10 * ridge(0.05)


def test_at_equals_a_refit_and_leaves_the_original():
    encoder = SARL(0.9, "poly").fit(X, Y, sensitive_features=S)
    before = encoder.transform(X)
    np.testing.assert_allclose(encoder.at(0.3).transform(X), embed(lam=0.3, kernel="poly"))
    np.testing.assert_array_equal(encoder.transform(X), before)


def test_units_constants_copies_and_label_spelling_change_nothing():
    awkward = np.column_stack(
        [X * [1e-8, 1e8, 1, 1, 1, 1] + [0, 0, 1e6, 0, 0, 0], X[:, 3], [0.1] * 600]
    )
    z = embed(awkward, np.array(["no", "yes"])[Y], pd.Categorical(S + 1.0), ridge=0)
    np.testing.assert_allclose(z, embed(ridge=0), atol=1e-6)


@pytest.mark.parametrize("ridge", [0, "auto"])
def test_many_duplicate_rows_among_the_landmarks(ridge):
    rows = np.arange(600) % 12
    z = embed(X[rows], Y[rows], S[rows], kernel="rbf", n_landmarks=100, ridge=ridge)
    assert abs(np.corrcoef(z[:, 0], S[rows])[0, 1]) < 1e-8
    assert abs(np.corrcoef(z[:, 0], Y[rows])[0, 1]) > 0.5


def test_several_attributes_of_mixed_kinds_are_all_hidden():
    s = pd.DataFrame({"group": np.array(["a", "b"])[S], "age": 1e5 * (X[:, 0] + X[:, 3])})
    for lam, check in [(1, lambda r: r < 1e-10), (0, lambda r: r > 0.1)]:
        z = embed(s=s, lam=lam)[:, 0]
        assert all(check(abs(np.corrcoef(z, column)[0, 1])) for column in (S, s["age"]))


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_says_so_when_nothing_can_be_kept(kernel):
    encoder = SARL(kernel=kernel).fit(X, Y, sensitive_features=S)
    with pytest.raises(NothingToKeepError, match="function of it"):
        encoder.fit(X, Y, sensitive_features=2 * Y + S)
    with pytest.raises(NotFittedError):
        encoder.transform(X)
    with pytest.raises(NothingToKeepError, match="constant"):
        embed(np.full((600, 3), 0.1), kernel=kernel)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"s": None}, "sensitive_features is required"),
        ({"s": S[:10]}, "600 rows"),
        ({"s": [None, *S[1:]]}, "missing in 1 rows"),
        ({"s": np.zeros(600)}, "one class only"),
        ({"x": np.where(X > 2, np.nan, X)}, "NaN"),
        ({"lam": 1.5}, "lam"),
        ({"kernel": "rfb"}, "kernel"),
        ({"alpha_tol": 0.9}, "runs from"),
        ({"x": X * 1e80, "kernel": "poly", "gamma": 1.0}, "overflows"),
    ],
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_bad_input_is_named(changes, message):
    with pytest.raises(ValueError, match=message):
        embed(**changes)


def test_sizes_beyond_the_limits_are_refused():
    x, labels = np.zeros((200_000, 1)), np.arange(200_000)
    with pytest.raises(ValueError, match="use n_landmarks"):
        embed(x, labels % 2, labels % 3, kernel="rbf", n_landmarks=None)
    with pytest.raises(ValueError, match="5,000 classes"):
        embed(x, labels % 2, labels % 5000)
