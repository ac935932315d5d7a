"""Features of a folder of image files, from our ResNet-110 or a torchvision ResNet."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import nn
from torchvision.models.resnet import BasicBlock, Bottleneck, ResNet

from fairrep.core.files import PathLike
from fairrep.images.decoding import find_levels, read_square
from fairrep.images.extract import extract_features
from fairrep.images.hub import input_statistics
from fairrep.images.pixels import CENTRE, SPREAD
from fairrep.images.resnet import load_weights

CHUNK = 512
IMAGENET_MEAN, IMAGENET_SD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class ImageNetResNet(nn.Module):
    """A torchvision ResNet of the depth that the weights have, without its classifier."""

    def __init__(
        self,
        weights: dict[str, torch.Tensor],
        mean: Sequence[float] = IMAGENET_MEAN,
        std: Sequence[float] = IMAGENET_SD,
    ) -> None:
        super().__init__()
        depths = [
            sum(
                name.startswith(f"layer{stage}.") and name.endswith("conv1.weight")
                for name in weights
            )
            for stage in range(1, 5)
        ]
        self.network = ResNet(
            Bottleneck if "layer1.0.conv3.weight" in weights else BasicBlock, depths
        )
        self.network.fc = nn.Identity()
        self.network.load_state_dict({k: v for k, v in weights.items() if not k.startswith("fc.")})
        centre, spread = (255 * torch.tensor(one).view(3, 1, 1) for one in (mean, std))
        self.scale, self.shift = nn.Buffer(SPREAD / spread), nn.Buffer((CENTRE - centre) / spread)

    def features(self, images: torch.Tensor) -> torch.Tensor:
        return self.network(images * self.scale + self.shift).float()


def folder_features(
    folder: PathLike, names: Sequence[str], weights: PathLike, *, device: str = "auto"
) -> np.ndarray:
    """A row for each of the files `names` in `folder`, from the centre square of each image."""
    paths = [Path(folder) / str(name) for name in names]
    if absent := [path for path in paths if not path.is_file()]:
        raise FileNotFoundError(f"{len(absent):,} listed images are missing, such as {absent[0]}")
    model, side = _load_backbone(Path(weights))
    levels = find_levels(paths)
    features = []
    for start in range(0, len(paths), CHUNK):
        pixels = [read_square(one, side, levels.get(one)) for one in paths[start : start + CHUNK]]
        features.append(extract_features(model, np.stack(pixels), device=device))
    return np.vstack(features)


def _load_backbone(path: Path) -> tuple[nn.Module, int]:
    try:
        weights = load_file(path)
        if "head.bias" in weights:
            return load_weights(path), 32
        return ImageNetResNet(weights, **input_statistics(path)), 224
    except (SafetensorError, RuntimeError) as error:
        raise ValueError(
            f"{path} does not hold safetensors weights of a supported ResNet"
        ) from error
