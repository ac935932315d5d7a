"""Methods from a user's own file, without the workflow around them."""

import sys

import numpy as np
import pytest
from scratch_workflow import ROOT
from sklearn.decomposition import PCA

from fairrep.core.splits import Split
from fairrep.encoders.sweep import describe_crashes, run_sweep
from fairrep.studies.data.public import gaussians
from fairrep.studies.paper_protocol import probe_sweep

DATASET = gaussians(None, [7])
SPLIT = DATASET[0]
PLAIN = """
class Plain:
    def __init__(self, k=1, random_state=None):
        self.k, self.seed = k, random_state

    def fit(self, X, y):
        X[:] = 0
        self.scale = 1 / self.k

    def transform(self, X):
        return self.seed + self.scale * X[:, 0]
"""


@pytest.fixture
def sweep(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def run(code, encoder="mine.py:Plain", **grid):
        (tmp_path / "mine.py").write_text(code)
        return run_sweep(DATASET, {"encoder": encoder, **grid})

    yield run
    for name in ("mine", "pack", "pack.method", "pack.base"):
        sys.modules.pop(name, None)


@pytest.mark.parametrize("encoder", ["mine.py:Plain", "mine:Plain", "mine.Plain"])
def test_a_list_is_swept_with_the_splits_seed_and_the_rows_stay_as_they_were(sweep, encoder):
    for k, embedding in zip([1, 4], sweep(PLAIN, encoder, k=[1, 4]), strict=True):
        assert embedding.setting == {"k": k}
        np.testing.assert_allclose(embedding.parts["train"], 7 + SPLIT.train.x[:, :1] / k)
    assert SPLIT.train.x.all()


def test_an_installed_transformer(sweep):
    (embedding,) = sweep("", "sklearn.decomposition:PCA", n_components=2)
    expected = PCA(2).fit(SPLIT.train.x).transform(SPLIT.parts["test"].x)
    np.testing.assert_allclose(embedding.parts["test"], expected, atol=1e-5)


def test_a_function_that_makes_a_pipeline(sweep):
    code = """
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer
def binned(bins):
    return make_pipeline(KBinsDiscretizer(bins, strategy="uniform"))
"""
    assert sweep(code, "mine.py:binned", bins=4)[0].parts["test"].shape == (1000, 12)


@pytest.mark.parametrize(
    ("parameter", "value"),
    [("sensitive_features", "sensitive_features"), ("**given", "given['sensitive_features']")],
)
def test_fit_and_transform_get_s_if_they_take_it(sweep, parameter, value):
    code = f"""
class Plain:
    def fit(self, X, y, {parameter}):
        self.first = {value}[:9].sum()
    def transform(self, X, sensitive_features):
        return self.first + sensitive_features
"""
    expected = SPLIT.train.s[0].values[:9].sum() + SPLIT.parts["test"].s[0].values
    np.testing.assert_array_equal(sweep(code)[0].parts["test"][:, 0], expected)


def test_a_file_in_a_package_keeps_its_relative_imports(sweep, tmp_path):
    (tmp_path / "code/pack").mkdir(parents=True)
    for name, text in {"__init__": "", "base": PLAIN, "method": "from .base import Plain"}.items():
        (tmp_path / f"code/pack/{name}.py").write_text(text)
    assert sweep("", "code/pack/method.py:Plain")[0].status == "ok"


def test_a_network_trains_as_the_built_in_one_does(sweep):
    grid = {"penalty": [0, 0.5], "steps": 5}
    own = sweep("from fairrep.encoders.methods.ml_arl import MlArl", "mine.py:MlArl", **grid)
    built_in = run_sweep(DATASET, {"encoder": "ml_arl", **grid})
    np.testing.assert_array_equal(own[1].parts["test"], built_in[1].parts["test"])


def test_a_setting_that_crashes_leaves_the_others(sweep, tmp_path):
    embeddings = sweep(PLAIN, k=[0, 1])
    assert [one.status for one in embeddings] == ["crashed", "ok"]
    assert describe_crashes(embeddings) == (
        f"{tmp_path}/mine.py, line 8: ZeroDivisionError: division by zero (with {{'k': 0}})"
    )


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("\nimport not_installed", "mine.py, line 2: ModuleNotFoundError"),
        ("\n\ndef broken(:", "mine.py, line 3: SyntaxError"),
        ("raise SystemExit(3)", "mine.py, line 1: SystemExit"),
        ("import numpy\nnumpy.linalg.inv([[0]])", "mine.py, line 2: LinAlgError"),
        ("class Plane: pass", "unknown class 'Plain'; did you mean 'Plane'"),
        (PLAIN.replace("X[:, 0]", "X[0]"), "transform returned shape (3,) for 4000 rows"),
    ],
)
def test_a_crash_says_where(sweep, code, message):
    (embedding,) = sweep(code)
    assert (embedding.status, embedding.parts) == ("crashed", {})
    assert message in embedding.error


def test_a_penalty_that_is_no_number_is_an_ordinary_setting(sweep):
    embeddings = sweep(PLAIN.replace("k=1", "k=1, penalty=None"), penalty=["l1", "l2"])
    scores = probe_sweep(DATASET, embeddings, {"target": "logistic", "adversary": "logistic"})
    assert set(scores["setting"]) == {'{"penalty": "l1"}', '{"penalty": "l2"}'}
    assert set(scores["penalty"]) == {0}


def test_the_shipped_example_evens_out_the_groups_means(sweep):
    method = {"encoder": f"{ROOT}/examples/mean_shift.py:MeanShift", "alpha": [0, 1]}
    rows = SPLIT.train
    off, on = (
        one.parts["test"] for one in run_sweep([Split(0, {"train": rows, "test": rows})], method)
    )
    assert abs(np.corrcoef(off[:, 0], rows.s[0].values)[0, 1]) > 0.2
    assert abs(np.corrcoef(on[:, 0], rows.s[0].values)[0, 1]) < 0.001
    assert abs(np.corrcoef(on[:, 0], rows.y[0].values)[0, 1]) > 0.4
