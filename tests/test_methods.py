import numpy as np
import pytest
import torch
from fake_files import write_cifar
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import scale

from fairrep import SARL
from fairrep.core.splits import Rows, Split
from fairrep.encoders.sweep import run_sweep
from fairrep.images.cifar import read_cifar


def draw(seed, count, mixed=3):
    random = np.random.default_rng(seed)
    y, s = random.integers(2, size=(2, count))
    x = random.standard_normal((count, 6))
    # Column 0 mixes the two and column 1 has s alone, so using s is the easy way to predict y.
    x[:, 0] += 3 * y + mixed * s
    x[:, 1] += 1.5 * s
    return Rows.of_classes(x.astype(np.float32), y, s)


SPLIT = Split(0, {"train": draw(0, 2000), "test": draw(1, 2000)})


def auc(embedding, name):
    z, labels = (
        scale(embedding.parts["test"].astype(float)),
        getattr(SPLIT.parts["test"], name).for_fit(),
    )
    probe = LogisticRegression().fit(z[:1000], labels[:1000])
    return roc_auc_score(labels[1000:], probe.decision_function(z[1000:]))


@pytest.mark.parametrize(
    "method",
    [
        {"encoder": "sarl", "lam": [0, 1]},
        {"encoder": "ssgd", "penalty": [0, 0.8], "size": 1},
        {"encoder": "lfr", "penalty": [0, 3], "size": 4, "learning_rate": 0.05},
        {"encoder": "vae", "penalty": [0, 2], "size": 4, "target_weight": 2},
        {"encoder": "vfae", "penalty": [0, 30], "size": 4, "kl_weight": 0.01, "target_weight": 2},
        {"encoder": "ml_arl", "penalty": [0, 0.9], "size": 1, "hidden": 0, "adversary_steps": 3},
    ],
    ids=lambda method: method["encoder"],
)
def test_hides_s_with_its_penalty_and_not_without(method):
    off, on = run_sweep([SPLIT], method)
    assert auc(off, "s") > 0.62
    assert auc(on, "s") < 0.56
    assert auc(on, "y") > 0.8


def test_maxent_arl_hides_s_with_its_penalty_and_not_without():
    # Its loss never sees s: it can drop a direction that tells s, but not cancel s out of a mix.
    split = Split(0, {"train": draw(0, 2000, mixed=0), "test": draw(1, 2000, mixed=0)})
    method = {"encoder": "maxent_arl", "penalty": [0, 0.9], "size": 16, "adversary_steps": 2}
    off, on = run_sweep([split], method)
    assert auc(off, "s") > 0.75
    assert auc(on, "s") < 0.6
    assert auc(on, "y") > 0.8


def test_leace_hides_what_raw_features_reveal():
    (raw,), (erased,) = (run_sweep([SPLIT], {"encoder": name}) for name in ("raw", "leace"))
    assert auc(raw, "s") > 0.9
    assert auc(erased, "s") < 0.56
    assert auc(erased, "y") > 0.8


def test_ssgd_approaches_sarls_optimum_and_never_passes_it():
    def gaps(steps):
        dataset = [Split(seed, SPLIT.parts) for seed in range(3)]
        method = {"encoder": "ssgd", "penalty": [0, 0.3, 0.7, 1], "size": 1, "steps": steps}
        return np.array([one.notes["objective_gap"] for one in run_sweep(dataset, method)])

    untrained, trained = gaps(1), gaps(600)
    assert min(untrained.min(), trained.min()) > -1e-7
    assert np.median(trained) < 0.002 < 0.02 < np.median(untrained)


def test_a_run_depends_on_its_seed_and_not_on_its_companions():
    method = {"encoder": "vfae", "steps": 20}
    (alone,) = run_sweep([SPLIT], method | {"penalty": 1})
    _, other_seed, _, beside = run_sweep(
        [Split(1, SPLIT.parts), SPLIT], method | {"penalty": [0, 1]}
    )
    np.testing.assert_allclose(alone.parts["test"], beside.parts["test"], atol=1e-3)
    assert not np.allclose(alone.parts["test"], other_seed.parts["test"], atol=0.1)


def test_sizes_taken_from_one_fit_are_those_of_separate_fits():
    rows = SPLIT.train
    y, s = np.digitize(rows.x[:, 2], [-0.5, 0.5]) + 3 * rows.y.for_fit(), rows.s.for_fit()
    rows = Rows.of_classes(rows.x, y, s)
    method = {"encoder": "sarl", "lam": [0, 0.5], "n_components": [1, 2]}
    embeddings = run_sweep([Split(0, {"train": rows, "test": rows})], method)
    assert [one.parts["test"].shape[1] for one in embeddings] == [1, 1, 2, 2]
    for embedding in embeddings:
        alone = SARL(**embedding.setting).fit(rows.x, y, sensitive_features=s)
        np.testing.assert_allclose(embedding.parts["test"], alone.transform(rows.x), atol=1e-5)
        assert embedding.notes["gamma_min"] == pytest.approx(alone.bounds_.gamma_min)


def test_a_diverged_run_is_marked():
    (embedding,) = run_sweep(
        [SPLIT], {"encoder": "vae", "penalty": 1, "steps": 9, "learning_rate": 1e30}
    )
    assert (embedding.status, embedding.parts) == ("diverged", {})


@pytest.mark.parametrize(
    "device",
    [
        "cpu",
        pytest.param(
            "cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
        ),
    ],
)
def test_a_resnet18_learns_from_images_end_to_end(tmp_path, device):
    images = read_cifar(write_cifar(tmp_path / "tiny.tar.gz"))["test"]
    rows = Rows.of_classes(images.pixels.reshape(48, -1), images.coarse, images.fine)
    method = {"encoder": "maxent_arl", "penalty": 0.1, "network": "resnet18", "device": device}
    (embedding,) = run_sweep(
        [Split(0, {"train": rows, "test": rows.take(np.arange(4))})],
        method | {"steps": 8, "batch_size": 8, "size": 1, "learning_rate": 0.001},
    )
    assert abs(roc_auc_score(images.coarse, embedding.parts["train"][:, 0]) - 0.5) > 0.45
