"""Batches of images made ready for a network."""

import torch
from torch.nn import functional

CENTRE, SPREAD = 128, 64


def normalise(pixels: torch.Tensor) -> torch.Tensor:
    """uint8 pixels to channels-last floats of about zero mean and unit spread."""
    return ((pixels.float() - CENTRE) / SPREAD).contiguous(memory_format=torch.channels_last)


def augment(images: torch.Tensor, size: int, generator: torch.Generator) -> torch.Tensor:
    """Flip, shift by up to 3 pixels, vary contrast and brightness, and shrink to `size`."""
    count, _, side, _ = images.shape
    device = images.device
    # Drawn on the CPU, so that a seed gives the same batches on every device.
    shifts = torch.randint(7, (2, count, 1), generator=generator).to(device)
    flip, contrast, brightness = torch.rand(3, count, 1, generator=generator).to(device)
    span = torch.arange(side, device=device)
    rows = shifts[0] + span
    columns = shifts[1] + torch.where(flip < 0.5, span, span.flip(0))
    padded = functional.pad(images, (3, 3, 3, 3), mode="reflect").permute(0, 2, 3, 1)
    index = torch.arange(count, device=device)[:, None, None]
    crops = padded[index, rows[:, :, None], columns[:, None, :]].permute(0, 3, 1, 2)
    crops = crops * (0.85 + 0.3 * contrast[..., None, None]) + 0.4 * (
        brightness[..., None, None] - 0.5
    )
    if size != side:
        crops = functional.interpolate(crops, size=size, mode="bilinear", antialias=True)
    return crops.contiguous(memory_format=torch.channels_last)
