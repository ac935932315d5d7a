"""Features of a folder of image files, from our ResNet-110 or a torchvision ResNet."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageOps
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import nn
from torchvision.models.resnet import BasicBlock, Bottleneck, ResNet

from fairrep.core.files import PathLike
from fairrep.images.extract import extract_features
from fairrep.images.pixels import CENTRE, SPREAD
from fairrep.images.resnet import load_weights

CHUNK = 512
IMAGENET_MEAN, IMAGENET_SD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class ImageNetResNet(nn.Module):
    """A torchvision ResNet of the depth that the weights have, without its classifier."""

    def __init__(self, weights: dict[str, torch.Tensor]) -> None:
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
        mean, sd = (255 * torch.tensor(one).view(3, 1, 1) for one in (IMAGENET_MEAN, IMAGENET_SD))
        self.scale, self.shift = nn.Buffer(SPREAD / sd), nn.Buffer((CENTRE - mean) / sd)

    def features(self, images: torch.Tensor) -> torch.Tensor:
        return self.network(images * self.scale + self.shift).float()


def folder_features(
    folder: PathLike, names: Sequence[str], weights: PathLike, *, device: str = "auto"
) -> np.ndarray:
    """A row for each of the files `names` in `folder`, from the centre square of each image."""
    paths = [Path(folder) / str(name) for name in names]
    if absent := [path for path in paths if not path.is_file()]:
        raise FileNotFoundError(f"{len(absent):,} listed images are missing, such as {absent[0]}")
    model, side = _load_backbone(weights)
    return np.vstack(
        [
            extract_features(
                model,
                np.stack([_pixels(p, side) for p in paths[start : start + CHUNK]]),
                device=device,
            )
            for start in range(0, len(paths), CHUNK)
        ]
    )


def find_weights(name: str) -> Path:
    """A file, or the `model.safetensors` of a Hugging Face repository."""
    if name.endswith(".safetensors"):
        return Path(name)
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(name, "model.safetensors"))


def _load_backbone(path: PathLike) -> tuple[nn.Module, int]:
    try:
        weights = load_file(path)
        return (
            (load_weights(path), 32) if "head.bias" in weights else (ImageNetResNet(weights), 224)
        )
    except (SafetensorError, RuntimeError) as error:
        raise ValueError(
            f"{path} does not hold safetensors weights of a supported ResNet"
        ) from error


def _pixels(path: Path, side: int) -> np.ndarray:
    with Image.open(path) as image:
        upright = ImageOps.exif_transpose(image)
        if upright.mode.startswith("I"):  # 16 bits: converting to RGB would clip, not scale
            upright = Image.fromarray((np.asarray(upright) >> 8).astype(np.uint8))
        return np.asarray(ImageOps.fit(upright.convert("RGB"), (side, side))).transpose(2, 0, 1)
