import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sklearn
import torch
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from fairrep import SARL, AuditedSARL, Guarded, load
from fairrep.core.store import load_tree, save_tree
from fairrep.tabular.example import loans

X = loans(4000)
Y, S = X.pop("repaid"), X.pop("sex")
NUMBERS = X.select_dtypes("number")


class SuppliesS:
    """scikit-learn's checks pass no sensitive attribute, and fitting without one is an error."""

    def fit(self, X, y):
        rows = X.shape[0] if hasattr(X, "shape") else len(np.asarray(X))
        return super().fit(X, y, sensitive_features=np.arange(rows) // 2 % 2)


class CheckedSARL(SuppliesS, SARL):
    pass


class CheckedGuarded(SuppliesS, Guarded):
    pass


@pytest.mark.parametrize(
    "encoder", [CheckedSARL(0.3), CheckedSARL(0.3, "rbf"), CheckedGuarded(None)], ids=repr
)
def test_scikit_learns_checks(encoder):
    results = check_estimator(encoder, on_fail=None, on_skip=None)
    assert len(results) > 40
    assert {
        one["check_name"]: one["exception"] for one in results if one["status"] == "failed"
    } == {}


@pytest.mark.parametrize(
    ("encoder", "grid"),
    [(SARL(), {"sarl__lam": [1.0, 0.0]}), (Guarded(), {"guarded__max_auc": [0.6, 1.0]})],
)
def test_a_grid_search_routes_the_sensitive_attribute(encoder, grid):
    y = X["debt_ratio"] + 0.3 * (S == "male") > 0.5  # hiding s must cost accuracy
    with sklearn.config_context(enable_metadata_routing=True):
        search = GridSearchCV(
            make_pipeline(encoder, LogisticRegression()), grid, cv=2, error_score="raise"
        )
        search.fit(X, y, sensitive_features=S)
    hidden, open_ = search.cv_results_["mean_test_score"]
    assert 0.55 < hidden < open_ - 0.05


def test_pandas_output_and_other_inputs_agree():
    encoder = SARL().set_output(transform="pandas")
    z = encoder.fit_transform(NUMBERS[5:], Y[5:], sensitive_features=S[5:])
    assert (list(z), z.index[0]) == (["sarl0"], 5)
    assert list(encoder.feature_names_in_) == list(NUMBERS)
    pd.testing.assert_frame_equal(encoder.transform(NUMBERS[5:].iloc[:, ::-1]), z)
    x = torch.tensor(NUMBERS[5:].to_numpy(), requires_grad=True)
    y, s = (torch.tensor(pd.factorize(one[5:], sort=True)[0]) for one in (Y, S))
    np.testing.assert_allclose(SARL().fit_transform(x, y, sensitive_features=s), z, atol=1e-9)


@pytest.mark.parametrize("encoder", [SARL(), Guarded()], ids=repr)
def test_a_regression_target(encoder):
    z = encoder.fit_transform(X, 2 * X["debt_ratio"] + 0.5 * (S == "male"), sensitive_features=S)
    assert abs(np.corrcoef(z[:, 0], X["debt_ratio"])[0, 1]) > 0.8
    assert abs(np.corrcoef(z[:, 0], S == "male")[0, 1]) < 0.1


@pytest.mark.parametrize(
    "encoder",
    [SARL(), SARL(kernel="rbf", n_landmarks=50), Guarded(), AuditedSARL(0.6, lam=1)],
    ids=repr,
)
def test_a_loaded_encoder_gives_the_same_output_in_a_new_process(encoder, tmp_path):
    encoder = clone(encoder).fit(X, Y, sensitive_features=S)
    encoder.save(tmp_path / "encoder", include_rows=True)
    X.to_parquet(tmp_path / "x")
    program = (
        "import fairrep, numpy, pandas, sys\n"
        "numpy.save('z', fairrep.load('encoder').transform(pandas.read_parquet('x')))\n"
        "assert 'torch' not in sys.modules, 'it takes seconds to import'"
    )
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
    np.testing.assert_array_equal(np.load(tmp_path / "z.npy"), encoder.transform(X))
    assert load(tmp_path / "encoder").get_params() == encoder.get_params()


def test_rows_are_saved_only_on_request(tmp_path):
    x = np.ascontiguousarray(NUMBERS[:300])
    kernel, linear = (
        SARL(kernel=one).fit(x, Y[:300], sensitive_features=S[:300]) for one in ("rbf", "linear")
    )
    with pytest.raises(ValueError, match="include_rows=True"):
        kernel.save(tmp_path / "kernel")
    assert not list(tmp_path.iterdir())
    kernel.save(tmp_path / "kernel", include_rows=True)
    linear.save(tmp_path / "linear")
    for name, expected in [("kernel", True), ("linear", False)]:
        assert any(row.tobytes() in (tmp_path / name).read_bytes() for row in x) == expected


def test_damaged_foreign_and_newer_files_are_named(tmp_path):
    path = tmp_path / "encoder"
    SARL().fit(X, Y, sensitive_features=S).save(path)
    good, tree = path.read_bytes(), load_tree(path)
    flipped = good[:-3] + bytes([good[-3] ^ 1]) + good[-2:]
    for content in (good[:-8], flipped, good.replace(b"retail", b"retale"), b"", b"a,b\n1,2\n"):
        path.write_bytes(content)
        with pytest.raises(ValueError, match="damaged"):
            load(path)
    save_tree(path, tree | {"version": 4})
    with pytest.raises(ValueError, match="format 4 .* upgrade"):
        load(path)


@pytest.mark.parametrize("version", [1, 2, 3])
@pytest.mark.parametrize("name", ["linear", "kernel", "guarded"])
def test_files_of_each_format_open_and_can_be_saved_again(name, version, tmp_path):
    folder = Path(__file__).parent / f"format{version}"
    expected = pd.read_csv(folder / "expected.csv")
    encoder = load(folder / f"{name}.safetensors")
    encoder.save(tmp_path / "again", include_rows=True)
    for one in (encoder, load(tmp_path / "again")):
        np.testing.assert_allclose(one.transform(expected)[:, 0], expected[name], atol=1e-6)
