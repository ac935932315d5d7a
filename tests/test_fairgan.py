import copy
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ks_2samp

from fairrep.core.networks import generators
from fairrep.studies.fairgan.errors import balanced_accuracy_error
from fairrep.studies.fairgan.published_levels import PublishedLevels, fairest
from fairrep.studies.fairgan.scenario import Scenario
from fairrep.synthesis.codec import Codec
from fairrep.synthesis.critics import FairnessCritic, RealismCritic
from fairrep.synthesis.gan import reprogram_fairgan, train_fairgan
from fairrep.synthesis.passes import columns_first
from fairrep.synthesis.realism import column_distances, measure_realism
from fairrep.synthesis.reprogram import Target, reprogram
from fairrep.synthesis.runs import Run, Schedule
from fairrep.synthesis.scores import attack
from fairrep.synthesis.source import load_source, save_source, train_source
from fairrep.synthesis.tuning import best_run

SHORT = Schedule(steps=500, rate=0.005, moments=3, batch_size=128)


def people(seed, rows=1500):
    random = np.random.default_rng(seed)
    group, (skill, noise) = random.integers(2, size=rows), random.standard_normal((2, rows))
    return pd.DataFrame(
        {
            "skill": skill,
            "pay": (30 + 5 * noise + 10 * group).astype(int),
            "town": random.choice(["a", "b", "rare"], rows, p=[0.6, 0.38, 0.02]),
            "group": np.array(["f", "m"])[group],
            "hired": skill + group > 0.5,
            "senior": noise > 0,
        }
    )


def same_weights(first, second):
    return all(map(torch.equal, first.parameters(), second.parameters(), strict=True))


def worst(real, generated):
    return max(column_distances(real, generated, Codec.fit(generated)).values())


@given(st.integers(0, 2**31), st.booleans())
def test_the_codec_returns_the_very_table(seed, spread_ties):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "text": random.choice(["a", "b", None], 60),
            "float": np.where(random.random(60) < 0.2, np.nan, random.lognormal(0, 5, 60)),
            "flag": random.random(60) < 0.5,
            "spike": random.integers(9, size=60) * (random.random(60) < 0.3),
            "nullable": pd.array(random.choice([1, 2, 5, None], 60), dtype="Int64"),
            "category": pd.Categorical(["rare"] + ["common"] * 59),
            "day": pd.Timestamp(0) + pd.to_timedelta(random.integers(99, size=60), "D"),
        }
    )
    codec = Codec.fit(table)
    pd.testing.assert_frame_equal(
        codec.decode(codec.encode(table, random if spread_ties else None)), table
    )


def test_a_rank_decodes_to_the_value_between_whose_edges_it_lies():
    column = Codec.fit(people(0)).columns["pay"]
    ranks = np.r_[np.random.default_rng(0).uniform(-1, 1, 9999), -2, -1, 1, 2, np.nan].astype("f4")
    assert np.array_equal(column.positions_at(ranks), column.edges[1:-1].searchsorted(ranks))


def test_distances_agree_with_scipy_and_detection_sees_what_histograms_miss():
    real, other = people(0), people(1).assign(pay=lambda table: table["pay"] + 2)
    codec = Codec.fit(real)
    found = column_distances(real, other, codec)
    assert found["pay"] == pytest.approx(ks_2samp(real["pay"], other["pay"]).statistic)
    shares = [table["town"].value_counts(normalize=True) for table in (real, other)]
    assert found["town"] == pytest.approx((shares[0] - shares[1]).abs().sum() / 2)
    shuffled = measure_realism(real, real.assign(hired=real["hired"].to_numpy()[::-1]), codec)
    floor = measure_realism(real, people(1), codec)
    assert shuffled["worst_column_distance"] == 0
    assert shuffled["detection_auc"] > 0.7 > 0.56 > floor["detection_auc"]
    assert shuffled["correlation_difference"] > 2 * floor["correlation_difference"]


@pytest.fixture(scope="module")
def gans():
    return train_fairgan(people(0), "hired", "group", [Run(0), Run(0, delta=20)], SHORT)


def test_fairgan_closes_the_gap_that_the_plain_gan_copies(gans):
    plain, fair = (gans.sample(6000, member) for member in range(2))
    gaps = [np.ptp(table.groupby("group")["hired"].mean()) for table in (plain, fair)]
    assert gaps[0] > 0.25
    assert gaps[1] < 0.07
    assert fair["skill"].corr(fair["hired"]) > 0.4
    assert worst(people(1), plain) < 0.1
    assert 0.005 < (plain["town"] == "rare").mean() < 0.05
    assert plain.dtypes.equals(people(0).dtypes)


def test_a_reprogrammed_gan_moves_while_its_generator_stays(gans):
    before, shifted = copy.deepcopy(gans.generator), people(1, 4000).query("skill > 0.5")
    moved = reprogram_fairgan(gans, shifted, [Run(0), Run(1)], SHORT)
    assert same_weights(moved.generator.network, before.network)
    assert same_weights(gans.generator, before)
    assert worst(shifted, moved.sample(2000)) < 0.25 < 0.5 < worst(shifted, gans.sample(2000))


@pytest.fixture(scope="module")
def source():
    return train_source(people(0).drop(columns="hired"), "senior", steps=600)


SUBSET = {"skill": "skill", "group": "group"}


@pytest.mark.parametrize(
    ("columns", "carriers"),
    [
        (["skill", "group"], SUBSET),
        (["skill", "pay", "town", "group", "senior"], "same"),
        (["skill", "group"], {"skill": "pay", "group": "town"}),
    ],
    ids=["subset", "superset", "other columns"],
)
def test_the_frozen_classifier_learns_a_new_task_on_realistic_rows(source, columns, carriers):
    before, test = copy.deepcopy(source), people(2)
    target = Target.of(source, people(1)[[*columns, "hired"]], "hired", "group", carriers)
    model = reprogram(source, target, [Run(0, gamma=10), Run(0, gamma=0)], SHORT)
    taught, untaught = (model.generate(test[columns], member) for member in range(2))
    assert same_weights(source, before)
    assert list(taught.rows) == ["skill", "pay", "town", "group"]
    assert set(taught.carried) == set(target.carriers)
    assert worst(test, taught.carried) < 0.12
    right = [(one.predicted == test["hired"]).mean() for one in (taught, untaught)]
    assert right[0] > max(0.8, right[1] + 0.1)


def test_fairness_hides_the_group_and_realism_needs_its_critic(source):
    target = Target.of(source, people(1).drop(columns="hired"), "senior", "group", "same")
    test = people(2)
    model = reprogram(source, target, [Run(0, 10, 0), Run(0, 10, 40)], SHORT)
    leaky, fair = (
        attack(model.released(model.generate(test, member)), test["group"], 0).score
        for member in range(2)
    )
    assert fair < 0.6 < 0.8 < leaky
    table = people(1).assign(odd=lambda rows: rows["skill"].abs() > 1).drop(columns="senior")
    target = Target.of(source, table, "odd", "group", {"skill": "pay", "group": "group"})
    unwatched = reprogram(source, target, [Run(0)], SHORT, realism=False)
    assert worst(test, unwatched.generate(test).carried) > 0.2


def test_a_seed_repeats_a_run_also_from_a_saved_source(source, tmp_path):
    table, quick = people(1).drop(columns="senior"), Schedule(10, 0.01)
    save_source(tmp_path / "source", source)
    loaded = load_source(tmp_path / "source", people(0).drop(columns="hired"), "senior")
    target = Target(table, "hired", "group", SUBSET)
    first, again, other = (
        reprogram(frozen, target, [Run(seed, 1, 1)], quick).generate(table).rows
        for frozen, seed in [(source, 0), (loaded, 0), (source, 1)]
    )
    assert first.equals(again)
    assert not first.equals(other)
    first, again, other = (
        train_fairgan(table, "hired", "group", [Run(seed)], quick).sample(50) for seed in (0, 0, 1)
    )
    assert first.equals(again)
    assert not first.equals(other)


@pytest.mark.parametrize(
    ("carriers", "message"),
    [
        ({"hired": "group"}, "cannot be an input"),
        ({"skill": "town"}, "3 categories and cannot carry"),
        ({"town": "group"}, "2 categories and cannot carry"),
        ({"skil": "skill"}, "did you mean 'skill'"),
        ({"skill": "pay", "pay": "pay"}, "of its own"),
    ],
)
def test_impossible_carriers_are_named(source, carriers, message):
    with pytest.raises(ValueError, match=message):
        reprogram(source, Target(people(1), "hired", "group", carriers), [Run()], SHORT)


def test_the_published_generator_pays_the_discriminators_losses_and_nothing_else():
    schedule, (random,) = Schedule.as_published(10, 0.01), generators([0])
    real, generated = torch.rand(2, 1, 60, 3, generator=random)
    rows = columns_first(generated.numpy())

    def assert_pays(gradient, loss):
        (expected,) = torch.autograd.grad(loss, generated)
        np.testing.assert_allclose(gradient, columns_first(expected.numpy()), 1e-4, 1e-9)

    generated.requires_grad_()
    d1 = RealismCritic(real[0].numpy(), 3, [random], schedule)
    paid = d1(rows, columns_first(real.numpy()))
    assert_pays(paid, -d1.network(generated).sigmoid().log().mean())
    groups = (np.arange(60) < 20).astype(int)
    d2 = FairnessCritic(3, np.float32([2 / 3, 1 / 3]), [random], schedule)
    paid = d2(rows, columns_first(np.eye(2)[groups]))
    logs = d2.network(generated)[0].log_softmax(1)
    assert_pays(paid, (logs[:20, 1].mean() + logs[20:, 0].mean()) / 2)


def test_as_published_d2_joins_in_a_second_phase_and_the_decoder_is_pretrained():
    runs, weights = [Run(0), Run(0, delta=5)], []

    def watch(step, model):
        weights.append(model.generator.network.weights[-1].detach().clone())

    train_fairgan(people(0), "hired", "group", runs, Schedule.as_published(20, 0.01), watch)
    assert [torch.equal(*members) for members in weights] == [True] * 5 + [False] * 15
    frozen = Schedule.as_published(20, 0)  # the game itself then changes nothing
    pretrained, fresh = (
        train_fairgan(people(0), "hired", "group", runs, schedule).generator.network.weights
        for schedule in (frozen, replace(frozen, published=False))
    )
    assert list(map(torch.equal, pretrained, fresh, strict=True)) == [True, True, False]


def test_as_published_nothing_is_trained_behind_the_frozen_classifier(source):
    rows = torch.from_numpy(source.codec.encode(people(2)))[None]
    logits, common = source.classifier(rows), int(source.labels.shares.argmax())

    def classified(labels):
        target = Target(people(1, 4).assign(new=labels), "new", "group", {"skill": "skill"})
        return reprogram(source, target, [Run()], Schedule.as_published(5, 0.01)).classify(rows)

    torch.testing.assert_close(classified(list("aaab")), logits[..., [common, 1 - common]])
    torch.testing.assert_close(classified(list("abbb")), logits[..., [1 - common, common]])
    with pytest.raises(ValueError, match="2 categories and cannot carry 'new'"):
        classified(list("aabc"))


def test_test_rows_choose_no_published_setting(source, monkeypatch):
    monkeypatch.setattr("fairrep.studies.fairgan.curves.CHECKS", 1)
    settings = {"gammas": [0.1, 50], "deltas": [1, 50], "steps": 8, "classifier_steps": [1, 20]}
    train, validation, test = (people(seed, 200).drop(columns="senior") for seed in (1, 2, 3))
    target = Target(train, "hired", "group", SUBSET)

    def reported(rows):
        parts = {"train": train, "validation": validation, "test": rows}
        scenario = Scenario(source, parts, target, [0], {"rates": [0.01], "steps": [1, 50]})
        scores, _, _ = PublishedLevels(scenario, settings | {"rate": 0.01}).run()
        return scores[scores["selected"]].set_index("method")

    first, second = reported(test), reported(test.assign(hired=~test["hired"]))
    chosen, accuracy = ["gamma", "delta", "steps"], first["target_balanced_accuracy"]
    assert first[chosen].equals(second[chosen])
    assert accuracy["direct"] > 0.8 > 0.2 > second["target_balanced_accuracy"]["direct"]
    assert first["gamma"]["fair-paper-0.5"] == 0.5
    lost = first["lost_balanced_accuracy"]["realism-paper"]
    assert lost == pytest.approx(accuracy["direct"] - accuracy["realism-paper"])


def test_the_fairest_run_is_the_most_useful_near_a_half_or_else_the_nearest():
    def runs(*d2):
        return [
            {"target_balanced_accuracy": 0.7 - 0.05 * number, "worst_column_distance": 0.05}
            | {"d2_balanced_accuracy": one}
            for number, one in enumerate(d2)
        ]

    assert fairest(runs(0.6, 0.51, 0.5)) == 1
    assert fairest(runs(0.6, 0.3, 0.55)) == 2


def test_the_error_of_a_balanced_accuracy_is_its_spread_over_test_sets():
    classes = pd.Series([0] * 900 + [1] * 100)
    hits = np.random.default_rng(0).random((2000, 1000)) < np.where(classes, 0.6, 0.8)
    spread = np.std(hits[:, :900].mean(1) + hits[:, 900:].mean(1)) / 2
    assert balanced_accuracy_error(hits[0], classes) == pytest.approx(spread, rel=0.1)


def test_the_best_run_within_the_limits_or_else_the_nearest():
    runs = [{"attacker_auc": auc, "attacker_auc_upper": auc + 0.03} for auc in (0.7, 0.5, 0.55)]
    limits = 1, 0.6, 0.56, 0.51, 0.1
    assert [best_run([9, 5, 6], runs.__getitem__, {"attacker_auc": one}) for one in limits] == [
        0,
        2,
        1,
        1,
        1,
    ]
