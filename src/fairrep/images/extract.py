"""Pooled features of images, by one code path for CPUs and GPUs."""

import copy
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from fairrep.core.devices import fast_dtype, pick_device, send
from fairrep.images.pixels import normalise
from fairrep.images.resnet import CifarResNet


def extract_features(model: Any, pixels: np.ndarray, *, device: str = "auto") -> np.ndarray:
    """(n, 3, h, w) uint8 images through `model.features`, as float32. `model` is left as it is."""
    where = pick_device(device)
    dtype = fast_dtype(where)
    network = copy.deepcopy(model).eval()
    _fold_batch_norm(network)
    if (where.type, dtype) == ("cpu", torch.bfloat16):
        _replace_relu(network)
    network.to(where, dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]

    @torch.inference_mode()
    def features(batch: torch.Tensor) -> torch.Tensor:
        return network.features(normalise(send(batch, where)).to(dtype))

    on_cpu = where.type == "cpu"
    batches = torch.from_numpy(pixels).split(
        max(4, (2**17 if on_cpu else 2**22) // pixels[0, 0].size)  # on a CPU, to fit its cache
    )
    parts = _a_batch_per_thread(features, batches) if on_cpu else list(map(features, batches))
    return torch.cat(parts).cpu().numpy()


def top1_accuracy(model: CifarResNet, features: np.ndarray, labels: np.ndarray) -> float:
    logits = model.head(torch.from_numpy(features).to(model.head.weight.device))
    return float(np.mean(logits.argmax(1).cpu().numpy() == labels))


def _a_batch_per_thread(
    work: Callable[[torch.Tensor], torch.Tensor], batches: Sequence[torch.Tensor]
) -> list[torch.Tensor]:
    """Threads that share a batch wait for each other after every layer, long on a busy machine."""
    threads = torch.get_num_threads()
    try:
        with ThreadPoolExecutor(threads, initializer=torch.set_num_threads, initargs=(1,)) as pool:
            return list(pool.map(work, batches))
    finally:
        torch.set_num_threads(threads)  # the workers' setting is also that of later threads


def _fold_batch_norm(module: nn.Module) -> None:
    """Merge each batch norm into the convolution declared just before it."""
    children = list(module.named_children())
    for (name, first), (next_name, second) in zip(children, children[1:], strict=False):
        if isinstance(first, nn.Conv2d) and isinstance(second, nn.BatchNorm2d):
            setattr(module, name, fuse_conv_bn_eval(first, second))
            setattr(module, next_name, nn.Identity())
    for child in module.children():
        _fold_batch_norm(child)


class _BitsReLU(nn.Module):
    """A bfloat16's bits, read as an integer, have its sign and are far quicker to clip."""

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        values.view(torch.int16).relu_()
        return values


def _replace_relu(network: nn.Module) -> None:
    for name, module in list(network.named_modules()):
        if isinstance(module, nn.ReLU) and module.inplace:
            network.set_submodule(name, _BitsReLU())
