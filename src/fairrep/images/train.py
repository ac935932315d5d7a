"""Train the backbone on fine labels, with a checkpoint after every epoch."""

import hashlib
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch.nn import functional

from fairrep.core.devices import describe, fast_dtype, pick_device, send
from fairrep.core.files import PathLike, atomic
from fairrep.core.networks import one_cycle
from fairrep.images.cifar import Images
from fairrep.images.extract import extract_features, top1_accuracy
from fairrep.images.muon import ConvMuon
from fairrep.images.pixels import augment, normalise
from fairrep.images.resnet import CifarResNet

WARM_UP = 0.05  # share of the steps over which the learning rate rises


@dataclass(frozen=True)
class Recipe:
    epochs: int
    blocks: int
    batch_size: int
    sizes: Sequence[int]  # image sides, each for an equal share of the epochs
    filter_rate: float
    other_rate: float
    seed: int


def _show(message: str) -> None:
    print(message, flush=True)


def train_backbone(
    train: Images,
    validation: Images,
    recipe: Recipe,
    checkpoints: PathLike,
    *,
    device: str = "auto",
    progress: Callable[[str], None] = _show,
) -> CifarResNet:
    """Train, or go on from the checkpoint that the same recipe and images left in `checkpoints`."""
    torch.manual_seed(recipe.seed)
    model = CifarResNet(recipe.blocks)
    model.to(pick_device(device), memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimisers = _optimisers(model, recipe)
    run = hashlib.sha256(repr(recipe).encode() + train.pixels.tobytes() + train.fine.tobytes())
    checkpoint = Path(checkpoints) / f"{run.hexdigest()[:16]}.safetensors"
    done = _restore(checkpoint, model, optimisers) if checkpoint.exists() else 0
    if 0 < done < recipe.epochs and (reason := _why_inexact(checkpoint, model.head.weight.device)):
        progress(f"going on after epoch {done}, but not as an unbroken run would: {reason}")
    for epoch in range(done, recipe.epochs):
        started = time.perf_counter()
        loss = _train_epoch(model, optimisers, train, recipe, epoch)
        _save(checkpoint, model, optimisers, epoch + 1)
        features = extract_features(model, validation.pixels, device=device)
        progress(
            f"epoch {epoch + 1}/{recipe.epochs}: loss {loss:.3f}, validation top-1 "
            f"{top1_accuracy(model, features, validation.fine):.1%}, "
            f"{time.perf_counter() - started:.0f} s"
        )
    return model.eval()


def _optimisers(model: CifarResNet, recipe: Recipe) -> list[torch.optim.Optimizer]:
    filters = [weight for weight in model.parameters() if weight.ndim == 4]
    others = [weight for weight in model.parameters() if weight.ndim != 4]
    return [
        ConvMuon(filters, recipe.filter_rate),
        torch.optim.SGD(
            others, recipe.other_rate, momentum=0.9, nesterov=True, weight_decay=1e-4, foreach=True
        ),
    ]


def _train_epoch(
    model: CifarResNet,
    optimisers: list[torch.optim.Optimizer],
    train: Images,
    recipe: Recipe,
    epoch: int,
) -> float:
    device = model.head.weight.device
    dtype = fast_dtype(device)
    # Randomness and learning rate depend on the epoch alone, so a checkpoint needs neither.
    generator = torch.Generator().manual_seed(recipe.seed * 100_003 + epoch)
    pixels, labels = torch.from_numpy(train.pixels), torch.from_numpy(train.fine)
    order = torch.randperm(len(labels), generator=generator)
    batches = order.tensor_split(math.ceil(len(order) / recipe.batch_size))
    size = recipe.sizes[math.ceil((epoch + 1) * len(recipe.sizes) / recipe.epochs) - 1]
    total = torch.zeros((), device=device)
    model.train()
    for step, rows in enumerate(batches):
        elapsed = (epoch + (step + 0.5) / len(batches)) / recipe.epochs
        images = augment(normalise(send(pixels[rows], device)), size, generator)
        with torch.autocast(device.type, torch.bfloat16, enabled=dtype == torch.bfloat16):
            logits = model(images)
        loss = functional.cross_entropy(
            logits.float(), send(labels[rows], device), label_smoothing=0.1
        )
        loss.backward()
        for optimiser in optimisers:
            for group in optimiser.param_groups:
                group["lr"] = optimiser.defaults["lr"] * one_cycle(elapsed, WARM_UP)
            optimiser.step()
            optimiser.zero_grad()
        total += loss.detach()
    return total.item() / len(batches)


def _save(
    path: Path, model: CifarResNet, optimisers: list[torch.optim.Optimizer], epochs: int
) -> None:
    tensors = {f"model/{name}": value for name, value in model.state_dict().items()}
    for number, optimiser in enumerate(optimisers):
        for index, state in optimiser.state_dict()["state"].items():
            tensors |= {f"{number}/{index}/{name}": value for name, value in state.items()}
    tensors["epochs"] = torch.tensor(epochs)
    with atomic(path) as scratch:
        save_file(
            {name: value.cpu().contiguous() for name, value in tensors.items()},
            scratch,
            metadata={"arithmetic": _arithmetic(model.head.weight.device)},
        )


def _arithmetic(device: torch.device) -> str:
    return f"{describe(device, fast_dtype(device))}, threads: {torch.get_num_threads()}"


def _why_inexact(checkpoint: Path, device: torch.device) -> str:
    with safe_open(checkpoint, "pt") as file:
        before = (file.metadata() or {}).get("arithmetic")
    if before != (now := _arithmetic(device)):
        return f"it ran on {before}, and now on {now}"
    return "" if device.type == "cpu" else "a GPU's sums differ from run to run"


def _restore(path: Path, model: CifarResNet, optimisers: list[torch.optim.Optimizer]) -> int:
    tensors = load_file(path)
    model.load_state_dict({name: tensors[f"model/{name}"] for name in model.state_dict()})
    for number, optimiser in enumerate(optimisers):
        saved = optimiser.state_dict()
        for key, value in tensors.items():
            if key.startswith(f"{number}/"):
                _, index, name = key.split("/")
                saved["state"].setdefault(int(index), {})[name] = value
        optimiser.load_state_dict(saved)
    return int(tensors["epochs"])
