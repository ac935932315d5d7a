"""The authors' files, the converged probes, and what intervals and notes are made from."""

import dense_sarl
import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.preprocessing import scale

from fairrep import SARL
from fairrep.core.splits import Rows, Split
from fairrep.encoders.sarl.lemma4 import linear_bounds
from fairrep.encoders.sweep import Embedding, run_sweep
from fairrep.studies.choice_notes import choice_note
from fairrep.studies.claims.points import estimate
from fairrep.studies.data.public import LOADERS, gaussians
from fairrep.studies.linear_probes import least_squares, logistic
from fairrep.studies.paper_protocol import probe_sweep
from fairrep.studies.row_errors import by_block

LOGISTIC = {"target": "logistic", "adversary": "logistic"}


def test_adult_loses_its_sex_columns_and_tunes_on_training_rows(tmp_path):
    random, file = np.random.default_rng(0), {}
    for end, rows in [("", 100), ("_test", 40)]:
        x = random.integers(2, size=(123, rows), dtype=np.uint8)
        x[72] = 1 - x[71]
        file |= {f"X{end}": x, f"Y{end}": x[:1], f"S{end}": x[71:72]}
    savemat(tmp_path / "sarl-adult.mat", file)
    *tuning, first, second = LOADERS["adult-authors"](tmp_path, [7, 8])
    test = first.parts["test"]
    assert (test.x.shape, first.seed, second.seed) == ((40, 121), 7, 8)
    assert abs(np.corrcoef(test.x.T, test.s.for_fit())[-1, :-1]).max() < 0.9
    validated = np.vstack([split.parts["validation"].x for split in tuning])
    assert sorted(map(bytes, validated)) == sorted(map(bytes, first.train.x))


def test_german_has_the_authors_shuffle_and_scaling(tmp_path):
    table = np.random.default_rng(0).integers(200, size=(1000, 26))
    table[:, 24:] %= 2
    savemat(tmp_path / "sarl-german.mat", {"Data": table.T})
    np.random.RandomState(1).shuffle(table)
    test = LOADERS["german-authors"](tmp_path, [3])[-1].parts["test"]
    np.testing.assert_allclose(test.x, table[700:, :24] / 199, rtol=1e-6)
    np.testing.assert_array_equal(
        np.column_stack([test.y.for_fit(), test.s.for_fit()]), table[700:, 24:]
    )


def test_cifars_coarse_labels_follow_from_the_fine_ones(tmp_path):
    for part in ("train", "test"):
        file = {
            "features": np.random.default_rng(0).random((200, 64)),
            "labels": np.arange(200) % 100,
        }
        savemat(tmp_path / f"cifar-100-{part}.mat", file)
    test = LOADERS["cifar100-authors"](tmp_path, [0])[-1].parts["test"]
    coarse, fine = test.y.for_fit(), test.s.for_fit()
    assert (test.x.shape, test.x.max()) == ((200, 64), 1)
    assert list(np.bincount(coarse)) == [10] * 20
    assert set(fine[coarse == 0]) == {4, 30, 55, 72, 95}  # the aquatic mammals


def test_the_linear_probes_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    z = random.standard_normal((300, 4)) * [1, 10, 0.1, 1]
    y = (z[:, :3] / z[:, :3].std(0) + random.standard_normal((300, 3))).argmax(1)
    labels = Rows.of_classes(z, y, y).y[0]
    expected = LogisticRegression(tol=1e-8).fit(scale(z), y).predict_proba(scale(z))
    np.testing.assert_allclose(logistic(z, labels, [z])[0], expected, atol=1e-3)
    expected = LinearRegression().fit(z, np.eye(3)[y]).predict(z)
    np.testing.assert_allclose(least_squares(z, labels, [z])[0], expected, atol=1e-9)


def test_a_converged_adversary_ends_at_exactly_a_half():
    dataset = gaussians(None, [0])
    method = {"encoder": "sarl", "kernel": "poly", "degree": 5, "n_landmarks": 64, "lam": [0, 1]}
    scores = probe_sweep(dataset, run_sweep(dataset, method), LOGISTIC).query("part == 'test'")
    first, last = scores["adversary_accuracy"]
    assert first > 0.52
    assert last == 0.5


def test_the_control_is_what_a_constant_encoder_scores():
    y, s = np.random.default_rng(0).random((2, 400)) < [[0.7], [0.2]]
    rows = Rows.of_classes(np.ones((400, 1)), y, s)
    parts = {"train": rows.take(np.arange(300)), "test": rows.take(np.arange(300, 400))}
    constant = Embedding(0, {}, {name: part.x for name, part in parts.items()})
    (scores,) = probe_sweep([Split(0, parts)], [constant], LOGISTIC).to_dict("records")
    assert scores["constant_target_accuracy"] == scores["target_accuracy"] == y[300:].mean()
    assert scores["constant_adversary_accuracy"] == scores["adversary_accuracy"] > 0.7


def test_an_interval_covers_the_truth_19_times_in_20():
    random, covered = np.random.default_rng(0), []
    for _ in range(200):
        hits = random.random(500) < 0.8 + 0.03 * random.standard_normal((5, 1))
        runs = pd.DataFrame(
            {"target_accuracy": hits.mean(1), "target_accuracy_blocks": map(by_block, hits)}
        )
        found = estimate(runs.assign(dataset="d", seed=range(5)))
        covered.append(found.low <= 0.8 <= found.high)
    assert 0.92 <= np.mean(covered) < 0.995


def test_lemma_4_is_the_papers_and_the_path_without_a_ridge_reaches_it():
    train = gaussians(None, [0])[0].train.take(np.arange(200))
    x, y, s = train.x.astype(float), train.y.for_fit(), train.s.for_fit()
    labels = dense_sarl.centred(y), dense_sarl.centred(s)
    bounds = linear_bounds(x, *labels)
    assert bounds == pytest.approx(dense_sarl.bounds(dense_sarl.range_basis(x @ x.T), *labels))
    assert bounds == pytest.approx(vars(SARL(ridge=0).fit(x, y, sensitive_features=s).bounds_))


def test_the_two_narrow_baselines_keep_the_target_in_one_column():
    dataset = gaussians(None, [0])
    test = dataset[0].parts["test"]
    (head,), (label,) = (
        run_sweep(dataset, {"encoder": one}) for one in ("leace_head", "label_only")
    )
    assert head.parts["test"].shape == label.parts["test"].shape == (1000, 1)
    train = dataset[0].train
    with_y, with_s = np.corrcoef([head.parts["train"][:, 0], train.y.for_fit(), train.s.for_fit()])[
        0, 1:
    ]
    assert abs(with_s) < 1e-3 < 0.4 < abs(with_y)
    assert set(label.parts["test"][:, 0]) == {0, 1}
    assert np.mean(label.parts["test"][:, 0] == test.y.for_fit()) > 0.85


@pytest.mark.parametrize(
    ("penalties", "choice", "note"),
    [
        ([0, 2, 4], 0, "penalty off"),
        ([0, 2, 4], 2, ""),
        ([0, 2, 4], 4, "grid's edge: penalty"),
        ([0, 0.5, 1], 1, ""),
        ([0], 0, ""),
    ],
)
def test_a_choice_without_a_penalty_or_at_an_edge_is_marked(penalties, choice, note):
    runs = pd.DataFrame({"penalty": penalties, "setting": '{"size": 2}'})
    assert choice_note(runs.assign(selected=runs["penalty"] == choice)) == note
