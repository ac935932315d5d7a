import numpy as np
import pytest
from fake_files import write_adult, write_german, write_yaleb

from fairrep.core.splits import load_dataset, save_dataset
from fairrep.studies.data.public import LOADERS


def row_set(rows):
    return {row.tobytes() for row in rows.x}


def test_gaussians_have_the_papers_means_and_spread():
    first, second = LOADERS["gaussians"](None, [0, 1])
    train = first.train
    means = {(1, 1): (1, 1, 0), (1, 0): (2, 2, 0), (0, 1): (2, 2.5, 0), (0, 0): (2.5, 3, 0)}
    for (shape, colour), mean in means.items():
        x = train.x[(train.y == shape) & (train.s == colour)]
        assert len(x) == 1000
        np.testing.assert_allclose([x.mean(0), x.std(0)], [mean, [0.3] * 3], atol=0.04)
    assert not row_set(first.parts["test"]) & (row_set(train) | row_set(second.parts["test"]))


def test_adult_is_preprocessed_on_training_rows_and_leaves_sex_out(tmp_path):
    write_adult(tmp_path)
    tuning, final, _ = LOADERS["adult"](tmp_path, [0, 1])
    assert [len(rows.y) for rows in tuning.parts.values()] == [319, 80]
    assert [len(rows.y) for rows in final.parts.values()] == [399, 399]
    assert 0.2 < final.parts["test"].y.mean() < 0.6
    x, s = final.train.x, final.train.s
    assert max(abs(np.corrcoef(column, s)[0, 1]) for column in x.T if column.std()) < 0.3
    write_adult(tmp_path, test_age=999)
    changed = LOADERS["adult"](tmp_path, [0])[1]
    np.testing.assert_array_equal(changed.train.x, x)
    assert not np.array_equal(changed.parts["test"].x, final.parts["test"].x)


def test_german_tunes_each_seed_within_its_own_training_rows(tmp_path):
    write_german(tmp_path)
    dataset = LOADERS["german"](tmp_path, [0, 1])
    finals = [split for split in dataset if "test" in split.parts]
    assert [(len(split.train.y), len(split.parts["test"].y)) for split in finals] == [(210, 90)] * 2
    assert not np.array_equal(*(split.parts["test"].x for split in finals))
    for seed in (0, 1):
        folds = [one for one in dataset if one.seed == seed and "validation" in one.parts]
        assert sum(len(fold.parts["validation"].y) for fold in folds) == 210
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
    assert (final.train.x.shape, len(final.parts["test"].y)) == ((rows[0], 504), rows[1])
    assert (final.train.y.max() + 1, final.train.s.max() + 1) == classes
    assert [len(fold.parts["validation"].y) for fold in folds] == [rows[0] // 5] * 5
