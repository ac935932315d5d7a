"""The networks' hand-written gradients and layouts, against plain autograd."""

import pytest
import torch
from torch.autograd import gradcheck
from torch.distributions import Normal, kl_divergence

from fairrep.core import losses
from fairrep.core.networks import BatchedMLP, NarrowMLP, generators
from fairrep.encoders.variational import _divergence


def draw(width, seed=0):
    values = torch.randn(2, 9, width, generator=generators([seed])[0], dtype=torch.float64)
    return values.requires_grad_()


def one_hot(classes):
    return torch.eye(classes, dtype=torch.float64)[torch.arange(18).view(2, 9) % 3]


def test_a_narrow_perceptron_is_the_plain_one():
    plain, narrow = (kind([5, 7, 3], generators([0, 1])) for kind in (BatchedMLP, NarrowMLP))
    torch.testing.assert_close(narrow(draw(5).float()), plain(draw(5).float()))


@pytest.mark.parametrize("classes", [3, 20])
def test_the_slope_is_the_log_loss_gradient(classes):
    logits, labels = draw(classes), one_hot(classes)
    (slope,) = torch.autograd.grad(losses.log_loss(logits, labels).sum(), logits)
    torch.testing.assert_close(losses.log_loss_slope(logits, labels), slope)


def test_the_squared_error_has_its_gradient():
    predicted, actual = draw(4), draw(4, 1).detach()
    (slope,) = torch.autograd.grad(losses.squared_error(predicted.clone(), actual).sum(), predicted)
    torch.testing.assert_close(slope, 2 * (predicted - actual) / 9)


def test_the_discrepancy_sums_the_squared_gaps_of_the_groups_present():
    angles, s = draw(6), one_hot(4)
    waves = torch.cat([angles.cos(), angles.sin()], 2)
    gaps = torch.stack([waves[:, group::3].mean(1) - waves.mean(1) for group in range(3)], 1)
    torch.testing.assert_close(losses.fourier_discrepancy(angles, s), gaps.square().sum((1, 2)) / 6)
    assert gradcheck(lambda values: losses.fourier_discrepancy(values, s), angles)


def test_the_divergence_is_that_of_two_normals():
    parts = [draw(4, seed) for seed in range(4)]
    posterior, prior = (Normal(parts[k], (parts[k + 1] / 2).exp()) for k in (0, 2))
    for given, other in [(parts[2:], prior), (None, Normal(0, 1))]:
        expected = kl_divergence(posterior, other).sum(2).mean(1)
        torch.testing.assert_close(_divergence(parts[:2], given), expected)
    assert gradcheck(lambda *values: _divergence(values[:2], values[2:]), parts)
