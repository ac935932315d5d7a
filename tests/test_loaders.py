import numpy as np
import pandas as pd
import pytest
from fake_files import write_adult, write_german, write_yaleb

from fairrep import SARL
from fairrep.core.splits import load_dataset, save_dataset
from fairrep.encoders.sweep import run_sweep
from fairrep.studies.data.own import own_dataset
from fairrep.studies.data.public import LOADERS


def row_set(rows):
    return {row.tobytes() for row in rows.x}


def test_gaussians_have_the_papers_means_and_spread():
    first, second = LOADERS["gaussians"](None, [0, 1])
    train = first.train
    means = {(1, 1): (1, 1, 0), (1, 0): (2, 2, 0), (0, 1): (2, 2.5, 0), (0, 0): (2.5, 3, 0)}
    for (shape, colour), mean in means.items():
        x = train.x[(train.y.for_fit() == shape) & (train.s.for_fit() == colour)]
        assert len(x) == 1000
        np.testing.assert_allclose([x.mean(0), x.std(0)], [mean, [0.3] * 3], atol=0.04)
    assert not row_set(first.parts["test"]) & (row_set(train) | row_set(second.parts["test"]))


def test_adult_is_preprocessed_on_training_rows_and_leaves_sex_out(tmp_path):
    write_adult(tmp_path)
    tuning, final, _ = LOADERS["adult"](tmp_path, [0, 1])
    assert [len(rows.x) for rows in tuning.parts.values()] == [319, 80]
    assert [len(rows.x) for rows in final.parts.values()] == [399, 399]
    assert 0.2 < final.parts["test"].y.for_fit().mean() < 0.6
    x, s = final.train.x, final.train.s.for_fit()
    assert max(abs(np.corrcoef(column, s)[0, 1]) for column in x.T if column.std()) < 0.3
    write_adult(tmp_path, test_age=999)
    changed = LOADERS["adult"](tmp_path, [0])[1]
    np.testing.assert_array_equal(changed.train.x, x)
    assert not np.array_equal(changed.parts["test"].x, final.parts["test"].x)


def test_german_tunes_each_seed_within_its_own_training_rows(tmp_path):
    write_german(tmp_path)
    dataset = LOADERS["german"](tmp_path, [0, 1])
    finals = [split for split in dataset if "test" in split.parts]
    assert [(len(split.train.x), len(split.parts["test"].x)) for split in finals] == [(210, 90)] * 2
    assert not np.array_equal(*(split.parts["test"].x for split in finals))
    for seed in (0, 1):
        folds = [one for one in dataset if one.seed == seed and "validation" in one.parts]
        assert sum(len(fold.parts["validation"].x) for fold in folds) == 210
    train, test = finals[0].train, finals[0].parts["test"]
    assert train.x.shape[1] == 2 + 17 * 2  # no column for age
    assert abs(train.x[:, 0].mean()) < 1e-6 < abs(test.x[:, 0].mean())


@pytest.mark.parametrize(
    ("name", "rows", "classes"),
    [
        ("yaleb", (30, 90), (6, 5)),
        ("yaleb-ex", (90, 30), (6, 5)),
        ("yaleb-flipped", (30, 90), (5, 6)),
        ("yaleb-flipped-ex", (90, 30), (5, 6)),
    ],
)
def test_yale_variants(tmp_path, name, rows, classes):
    write_yaleb(tmp_path)
    save_dataset(tmp_path / "saved", LOADERS[name](tmp_path, [0, 1]))
    *folds, final, again = load_dataset(tmp_path / "saved")
    assert final.train.x is again.train.x
    assert (final.train.x.shape, len(final.parts["test"].x)) == ((rows[0], 504), rows[1])
    assert (final.train.y[0].classes, final.train.s[0].classes) == classes
    assert [len(fold.parts["validation"].x) for fold in folds] == [rows[0] // 5] * 5


def test_a_study_poses_the_problem_that_the_library_does(tmp_path):
    random = np.random.default_rng(0)
    x = random.standard_normal((400, 5))
    table = pd.DataFrame(x, columns=list("abcde")).assign(
        pay=x.sum(1), age=40 + 9 * x[:, 0] + x[:, 2], sex=np.where(x[:, 1] > 0, "f", "m")
    )
    table[["a", "b"]] += random.standard_normal((400, 2))
    study = {
        "target": "pay",
        "sensitive": ["age", "sex"],
        "drop": [],
        "categorical": [],
        "group_by": None,
        "independent_rows": False,
    }
    save_dataset(tmp_path / "saved", own_dataset(table, study, [0], None)[0])
    split = load_dataset(tmp_path / "saved")[-1]
    train = split.train
    rows = table.iloc[[np.abs(table["pay"] - pay).argmin() for pay in train.y.for_fit()]]
    (embedding,) = run_sweep([split], {"encoder": "sarl", "lam": 1})
    library = SARL(1).fit(train.x, rows["pay"], sensitive_features=rows[["age", "sex"]])
    np.testing.assert_allclose(embedding.parts["train"], library.transform(train.x), atol=1e-4)
    banded = SARL(1).fit(
        train.x, rows["pay"], sensitive_features=split.s_classes["train"].values % 5
    )
    assert not np.allclose(embedding.parts["train"], banded.transform(train.x), atol=0.01)

    # What needs classes gets bands from the training rows, and the same codes in every part.
    assert np.mean(split.y_classes["train"].values == 0) == pytest.approx(0.1, abs=0.004)
    for name, part in split.parts.items():
        groups = split.s_classes[name]
        sexes = [groups.class_name(code)[-1] for code in groups.values]
        assert sexes == [part.s[1].class_name(code) for code in part.s[1].values]
