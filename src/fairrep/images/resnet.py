"""ResNet-110 for 32×32 images (He, Zhang, Ren and Sun, 2016), and its weights file."""

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import nn
from torchvision.models.resnet import BasicBlock

from fairrep.core.files import PathLike, atomic

WIDTHS = (16, 32, 64)


class CifarResNet(nn.Module):
    """6·blocks + 2 layers, so 18 blocks a stage make ResNet-110."""

    def __init__(self, blocks: int = 18, classes: int = 100) -> None:
        super().__init__()
        width = WIDTHS[0]
        self.stem = nn.Sequential(
            nn.Conv2d(3, width, 3, padding=1, bias=False), nn.BatchNorm2d(width), nn.ReLU(True)
        )
        self.blocks = nn.Sequential()
        for stage_width in WIDTHS:
            for _ in range(blocks):
                self.blocks.append(_block(width, stage_width))
                width = stage_width
        self.head = nn.Linear(width, classes)

    def features(self, images: torch.Tensor) -> torch.Tensor:
        """(n, 3, h, w) normalised images to (n, 64) pooled features."""
        return self.blocks(self.stem(images)).mean((2, 3), dtype=torch.float32)

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        return self.head(self.features(images))


def _block(inputs: int, outputs: int) -> BasicBlock:
    if inputs == outputs:
        block = BasicBlock(inputs, outputs)
    else:
        shortcut = nn.Sequential(
            nn.AvgPool2d(2, ceil_mode=True),
            nn.Conv2d(inputs, outputs, 1, bias=False),
            nn.BatchNorm2d(outputs),
        )
        block = BasicBlock(inputs, outputs, stride=2, downsample=shortcut)
    # Each block starts as the identity, so a deep network trains as fast as a shallow one.
    nn.init.zeros_(block.bn2.weight)
    return block


def save_weights(model: CifarResNet, path: PathLike) -> None:
    tensors = {
        name: (value.half() if value.is_floating_point() else value).cpu().contiguous()
        for name, value in model.state_dict().items()
    }
    with atomic(path) as scratch:
        save_file(tensors, scratch)


def load_weights(path: PathLike) -> CifarResNet:
    """A network in evaluation mode, of the depth that the file holds."""
    try:
        tensors = load_file(path)
        blocks = sum(name.endswith("conv1.weight") for name in tensors) // len(WIDTHS)
        model = CifarResNet(blocks, classes=len(tensors["head.bias"]))
        model.load_state_dict(tensors)
    except (SafetensorError, KeyError, RuntimeError) as error:
        raise ValueError(f"{path} does not hold safetensors weights of a CifarResNet") from error
    return model.eval()
