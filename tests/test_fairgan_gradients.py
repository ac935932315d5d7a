"""The games' hand-written gradients against autograd's, and shared steps against plain training."""

import copy
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
from test_fairgan import people
from torch.nn.functional import softplus

from fairrep.core.networks import BatchedMLP, generators
from fairrep.synthesis.critics import FEW_ROWS, L2, RARE
from fairrep.synthesis.games import Games
from fairrep.synthesis.gan import NOISE, GanTable, Generator
from fairrep.synthesis.passes import Learner, columns_first
from fairrep.synthesis.reprogram import BOTTLENECK, Reprogramming, Target
from fairrep.synthesis.rows import TEMPERATURE, RowHead
from fairrep.synthesis.runs import Run, Schedule
from fairrep.synthesis.source import HIDDEN, LATENT, train_source

ROWS = 50  # two members of so few stay in float32
RUNS = [Run(0, 2, 3), Run(1, 0.5, 7)]
OURS = Schedule(8, 0.01, moments=3, batch_size=ROWS)
PUBLISHED = replace(Schedule.as_published(8, 0.01), batch_size=ROWS)
TABLE = people(1, 300).drop(columns="senior")


@pytest.fixture(scope="module")
def source():
    return train_source(people(0).drop(columns="hired"), "senior", steps=20)


def rows_of(array):
    return torch.from_numpy(array).permute(1, 2, 0)


def normal(random, width):
    return rows_of(random.standard_normal((width, 1, ROWS), np.float32)).expand(2, -1, -1)


def shared(network, x):
    return torch.cat([network(one[None]) for one in x])


def drawn(head, outputs, random):
    ranks, logits = outputs[..., : head.numeric], outputs[..., head.numeric :]
    noisy = logits - (-rows_of(random.random((logits.shape[2], 1, ROWS), np.float32)).log()).log()
    columns = [ranks.tanh()]
    for block in head.blocks:
        soft = (noisy[..., block] / TEMPERATURE).softmax(2)
        columns.append(torch.eye(soft.shape[2])[soft.argmax(2)] + (soft - soft.detach()))
    return torch.cat(columns, 2)


def balanced(logits, one_hot, table):
    return -(logits.log_softmax(2) * one_hot / table.mean(0)).mean((1, 2))


def realism(d1, generated, table, numeric, moments):
    mean, scale = table.mean(0), (table.var(0, correction=0) + RARE).rsqrt()
    ours, real = (generated - mean) * scale, (table - mean) * scale
    products = (ours.mT @ ours / ROWS - real.T @ real / len(real)).square().sum((1, 2))
    places = (2 * torch.arange(ROWS) + 1) * len(table) // (2 * ROWS)
    ranks = generated[..., :numeric].sort(1).values - table[:, :numeric].sort(0).values[places]
    mismatch = ours.mean(1).square().sum(1) + products / len(mean) ** 0.5
    mismatch = mismatch + 10 * ranks.square().mean(1).sum(1)
    return softplus(-d1(generated)).mean((1, 2)) + moments * mismatch


def fairness(d2, generated, s, table, schedule):
    if schedule.published:
        return -balanced(d2(generated), s, table)
    counts = s.sum(1)[..., None]
    gaps = s.mT @ generated / counts - generated.mean(1, keepdim=True)
    gaps = (counts / FEW_ROWS).clamp(max=1) * gaps**2 / (generated.detach().var(1)[:, None] + RARE)
    certainty = -d2(generated).log_softmax(2).mean((1, 2))
    return certainty + schedule.moments * gaps.sum(2).mean(1) / 4


def assert_descends(learner, network, loss, tolerance=1e-4):
    parameters = [*network.weights, *network.biases]
    parts = torch.autograd.grad(loss.sum(), parameters, retain_graph=True)
    layers = zip(parts[: len(network.weights)], parts[len(network.weights) :], strict=True)
    matrices = [torch.cat(layer, 1) for layer in layers]
    *hidden, last = learner._parts(learner.gradient)
    found, expected = (
        torch.cat([one.flatten() for one in each])
        for each in ([*(one[..., :-1] for one in hidden), last], matrices)
    )
    assert (found - expected).norm() < tolerance * expected.norm()


def one_turn(game):
    """The model and the critics before the turn, its batch, and its noise to draw again."""
    game.play(4)
    before = copy.deepcopy((game.model, game.realism.network, game.fairness.network))
    game.turn(game.batches[4], np.random.default_rng(0))
    table = torch.from_numpy(game.batches.table)
    return *before, rows_of(game.batches[4]), table, np.random.default_rng(0)


@pytest.mark.parametrize("schedule", [OURS, PUBLISHED], ids=["ours", "published"])
def test_every_player_of_a_reprogramming_descends_its_loss(source, schedule):
    target = Target(TABLE, "hired", "group", {"skill": "pay", "group": "town"})
    game = Reprogramming(source, target, RUNS, schedule)
    model, d1, d2, batch, table, random = one_turn(game)
    (x, y, s), (xs, ys, ss) = (one.tensor_split(game.ends, -1) for one in (batch, table))
    encoded = model.encoder(torch.cat([x, normal(random, LATENT)], 2))
    mean, log_variance = encoded.chunk(2, 2)
    log_variance = log_variance.clamp(-12, 4)
    latent = mean + (log_variance / 2).exp() * normal(random, LATENT)
    generated = drawn(model.head, shared(source.decoder, latent), random)
    decoded = [source.codec.encode(source.codec.decode(one.numpy())) for one in generated.detach()]
    snapped = generated + (torch.from_numpy(np.stack(decoded)) - generated).detach()
    carried, real = generated @ torch.from_numpy(model.reading), x[..., model.carried_positions]
    divergence = (mean**2 + log_variance.exp() - log_variance - 1).sum(2).mean(1) / 2
    hiding = fairness(game.fairness.network, generated, s, ss, schedule)
    gammas, deltas = torch.tensor([[run.gamma, run.delta] for run in RUNS]).T
    loss = (
        gammas * balanced(model.output_map(shared(source.classifier, snapped)), y, ys)
        + realism(
            game.realism.network, carried, xs[:, model.carried_positions], 1, schedule.moments
        )
        + deltas * (hiding + (0 if schedule.published else BOTTLENECK * divergence))
    )
    assert_descends(game.encoder, model.encoder, loss)
    # The source's units never see the noise.
    assert not game.model.encoder.weights[0][:, -LATENT:, :HIDDEN].any()
    if not schedule.published:
        assert_descends(game.output_map, model.output_map, loss)
    mistakes = (softplus(-d1(real)) + softplus(d1(carried))).mean((1, 2))
    penalty = sum(weight.square().sum((1, 2)) for weight in d1.weights)
    assert_descends(game.realism.learner, d1, mistakes + L2 * penalty)
    assert_descends(game.fairness.learner, d2, balanced(d2(generated), s, ss))
    with pytest.raises(AssertionError):
        assert_descends(game.realism.learner, d1, mistakes)


@pytest.mark.parametrize(("schedule", "mapped"), [(OURS, False), (PUBLISHED, False), (OURS, True)])
def test_a_generator_or_its_input_map_descends_its_loss(schedule, mapped):
    encoded, width = GanTable.of(TABLE, "hired", "group"), NOISE + 2
    game = encoded.game(RUNS, schedule)
    if mapped:
        input_map = BatchedMLP([width, 8, width], generators([0, 1]))
        game = encoded.game(RUNS, schedule, Generator(game.model.generator.network, input_map))
    model, _, _, batch, table, random = one_turn(game)
    network, input_map, s = model.generator.network, model.generator.input_map, batch[..., -2:]
    inputs = torch.cat([normal(random, NOISE), s], 2)
    generated = drawn(game.head, network(inputs + input_map(inputs) if mapped else inputs), random)
    loss = realism(game.realism.network, torch.cat([generated, s], 2), table, 2, schedule.moments)
    hiding = fairness(game.fairness.network, generated, s, table[:, -2:], schedule)
    loss = loss + torch.tensor([run.delta for run in RUNS]) * hiding
    assert_descends(game.learner, input_map if mapped else network, loss)


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-4), (torch.bfloat16, 0.05)])
def test_an_autoencoder_descends_the_log_likelihood_in_either_precision(source, dtype, tolerance):
    head, width = RowHead(source.codec), source.codec.width
    real = torch.from_numpy(source.codec.encode(people(2, 2 * ROWS))).view(2, ROWS, width)
    network = BatchedMLP([width, 16, width], generators([0, 1]))
    before, learner = copy.deepcopy(network), Learner(network, 0.01, dtype)
    rows = columns_first(real.numpy())
    learner.learn(head.error_gradient(learner.forward(rows), rows, 0.2))
    (ranks, logits), (aims, chosen) = (one.tensor_split([2], 2) for one in (before(real), real))
    logs = torch.cat([logits[..., block].log_softmax(2) for block in head.blocks], 2)
    loss = ((ranks.tanh() - aims) / 0.2).square().sum(2) / 2 - (logs * chosen).sum(2)
    assert_descends(learner, before, loss.mean(1), tolerance)
    assert network.weights[0].dtype == torch.float32
    assert not torch.equal(network.weights[0], before.weights[0])


def test_a_learner_stays_the_network_that_it_trains():
    network = BatchedMLP([3, 5, 4, 2], generators([0, 1]))
    learner = Learner(network, 0.1, l2=0.1, weight_decay=1)
    x = np.random.default_rng(0).standard_normal((3, 2, ROWS), np.float32)
    for _ in range(5):
        learner.learn(learner.forward(x) - 1)
    torch.testing.assert_close(rows_of(learner.forward(x)), network(rows_of(x)))


def test_shared_steps_are_taken_once_and_change_no_run(source):
    target, turns = Target(TABLE, "hired", "group", {"pay": "pay"}), []

    class Counted(Reprogramming):
        def turn(self, batch, random):
            turns.extend(self.runs)
            super().turn(batch, random)

    games = Games(partial(Counted, source, target), any_length=True)
    longer = replace(PUBLISHED, steps=16)
    games.train([Run(4), Run(5, delta=2)], PUBLISHED)  # the first gains no D2 from the second
    turns.clear()
    for runs, schedule, new_steps in [
        ([Run(0), Run(1)], PUBLISHED, 16),
        ([Run(1, delta=2), Run(2, delta=2)], PUBLISHED, 6 + 8),
        ([Run(1, delta=2)], longer, 12),
        ([Run(0)], longer, 12),
        ([Run(1), Run(0)], PUBLISHED, 0),
        ([Run(0, judged=True), Run(1, delta=2)], PUBLISHED, 6),
        ([Run(4, delta=2)], longer, 12),
    ]:
        model = games.model(runs, schedule)
        assert len(turns) == new_steps
        turns.clear()
        plain = Reprogramming(source, target, runs, schedule).play(schedule.steps)
        torch.testing.assert_close(model.state_dict(), plain.state_dict(), rtol=0, atol=1e-4)


def test_a_longer_fairgan_keeps_its_own_autoencoder():
    start = GanTable.of(TABLE, "hired", "group").game

    def differences(deltas, **options):
        games, runs, found = Games(start, **options), [Run(0, delta=one) for one in deltas], []
        for steps in (8, 16):
            schedule = replace(PUBLISHED, steps=steps)
            ours = games.model(runs, schedule).generator.state_dict()
            plain = start(runs, schedule).play(steps).generator.state_dict()
            found += [(ours[name] - plain[name]).abs().flatten() for name in plain]
        return torch.cat(found)

    assert differences([1]).max() < 1e-6
    # Side by side, runs round differently, and Adam can make a step of that in a single weight.
    assert differences([1, 5]).mean() < 1e-5
    assert differences([1, 5], any_length=True).mean() > 1e-3
