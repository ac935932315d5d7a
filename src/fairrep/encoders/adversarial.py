"""The game that ML-ARL and MaxEnt-ARL share: they differ only in what the encoder pays for."""

from collections.abc import Iterator

import torch
from torch import nn

from fairrep.core.losses import log_loss, log_loss_slope, standardise
from fairrep.core.networks import perceptrons
from fairrep.encoders.training import Examples, Model, Turn
from fairrep.images.pixels import augment, normalise


class AdversarialModel(Model):
    def build(self) -> None:
        size = self.options.size
        self.encoder: nn.Module = (
            self.mlp(self.d, size)
            if self.options.network == "mlp"
            else ImageEncoder(size, *self.members)
        )
        self.predictor = self.linear(size, self.p)
        hidden = [64, 64] if self.options.hidden else []
        self.adversary = perceptrons([size, *hidden, self.q], self.members)

    def turns(self, batch: Examples, penalty: torch.Tensor) -> Iterator[Turn]:
        z = standardise(self.embed(batch))
        adversary = self.get_submodule("adversary")
        target = log_loss(self.predictor(z), batch.y)
        logits = adversary(z)  # they serve the adversary's first step too
        yield (1 - penalty) * target + penalty * self.leak(logits, batch.s), None
        while True:
            yield logits, log_loss_slope(logits, batch.s)
            logits = adversary(z.detach())

    def leak(self, logits: torch.Tensor, s: torch.Tensor) -> torch.Tensor:
        raise NotImplementedError


class ImageEncoder(nn.Module):
    """A ResNet-18 for 32×32 images given as rows of bytes, for a single member."""

    def __init__(self, size: int, generator: torch.Generator) -> None:
        # torchvision takes seconds to import, and only this path needs it.
        from torchvision.models import resnet18

        super().__init__()
        self.generator = generator
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(generator.initial_seed())
            self.network = resnet18(num_classes=size, zero_init_residual=True)
            self.network.conv1 = nn.Conv2d(3, 64, 3, padding=1, bias=False)
        self.network.maxpool = nn.Identity()

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        images = normalise(x[0].unflatten(1, (3, 32, 32)))
        if self.training:
            images = augment(images, 32, self.generator)
        return self.network(images)[None]
