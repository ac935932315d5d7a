"""Feature extraction against plain float32 eager PyTorch."""

import os
import subprocess
import sys

import numpy as np
import torch
from harness import CONFIG, ROOT, folder_of, report, timed

from fairrep.core.devices import fast_dtype
from fairrep.core.labels import Attribute
from fairrep.images.cifar import read_cifar_folder
from fairrep.images.extract import extract_features
from fairrep.images.pixels import normalise
from fairrep.images.resnet import CifarResNet, load_weights
from fairrep.leakage.probes import Task, run_probes

WEIGHTS = ROOT / CONFIG["backbone"]["weights"]


@torch.inference_mode()
def plain(model: CifarResNet, pixels: np.ndarray) -> np.ndarray:
    batches = torch.from_numpy(pixels).split(64)
    return torch.cat([model.features(normalise(one).contiguous()) for one in batches]).numpy()


def extraction() -> None:
    _compare_extraction()
    # A process held to AVX2 stands in for a CPU without bfloat16.
    command = [sys.executable, "-c", "import backbone; backbone._compare_extraction()"]
    limits = {"ATEN_CPU_CAPABILITY": "avx2", "ONEDNN_MAX_CPU_ISA": "AVX2"}
    subprocess.run(command, cwd=ROOT / "benchmarks", env=os.environ | limits, check=True)


def _compare_extraction() -> None:
    model = load_weights(WEIGHTS)
    pixels = read_cifar_folder(folder_of("cifar100"))["test"].pixels[:2048]
    theirs, expected = timed(lambda: plain(model, pixels), repeats=3)
    ours, found = timed(lambda: extract_features(model, pixels, device="cpu"), repeats=3)
    check = f"relative error {np.linalg.norm(found - expected) / np.linalg.norm(expected):.0e}"
    has = "with" if fast_dtype(torch.device("cpu")) == torch.bfloat16 else "without"
    work = f"ResNet-110 on 2,048 images, CPU {has} bfloat16"
    report(work, ours, "float32 eager PyTorch", theirs, check)


def extraction_accuracy() -> None:
    model, images = load_weights(WEIGHTS), read_cifar_folder(folder_of("cifar100"))
    train, test = images["train"], images["test"]
    pixels = np.concatenate([train.pixels, test.pixels])
    times, accuracies = [], []
    for extract in (extract_features, plain):
        seconds, features = timed(lambda extract=extract: extract(model, pixels))
        seen, unseen = np.split(features, [len(train.fine)])
        scores = []
        for name, classes in [("coarse", 20), ("fine", 100)]:
            labels = Attribute(name, getattr(train, name), classes)
            outputs = run_probes("mlp", [Task(seen, labels, [unseen], seed) for seed in range(3)])
            scores.append(np.mean([one.argmax(1) == getattr(test, name) for (one,) in outputs]))
        times.append(seconds)
        accuracies.append(" / ".join(f"{100 * score:.2f}" for score in scores))
    check = f"coarse / fine probes, three seeds: {accuracies[0]} and {accuracies[1]}"
    report("ResNet-110 on 55,000 images", times[0], "float32 eager PyTorch", times[1], check)
