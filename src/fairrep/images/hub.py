"""Backbones from the Hugging Face Hub, and the check that they are what we take them for."""

import json
import re
import shutil
from pathlib import Path
from typing import Any

from fairrep.core.files import PathLike, atomic, write_text

WEIGHTS, CONFIG, REVISION = "model.safetensors", "config.json", "revision.txt"
# timm's names for torchvision's networks. Others have the same keys, and other strides or layers.
PLAIN_RESNET = r"(tv_)?resnet(18|26|34|50|101|152|200)"


def download_backbone(name: str, folder: PathLike) -> None:
    """`name` is OWNER/MODEL or OWNER/MODEL@REVISION. The folder gets one commit's files."""
    from huggingface_hub import hf_hub_download

    repository, _, revision = name.partition("@")
    config = Path(hf_hub_download(repository, CONFIG, revision=revision or None))
    _plain_resnet(config, name)
    commit = config.parent.name  # the cache keeps files under snapshots/COMMIT
    for file in (config, Path(hf_hub_download(repository, WEIGHTS, revision=commit))):
        with atomic(Path(folder, file.name)) as scratch:
            shutil.copyfile(file, scratch)
    write_text(Path(folder, REVISION), f"{repository}@{commit}")


def input_statistics(weights: Path) -> dict[str, Any]:
    """The `mean` and `std` that the repository around `weights` gives, if there is one."""
    config = weights.with_name(CONFIG)
    if weights.name != WEIGHTS or not config.exists():
        return {}
    inputs = _plain_resnet(config, str(weights)).get("pretrained_cfg", {})
    return {key: inputs[key] for key in ("mean", "std") if key in inputs}


def _plain_resnet(path: Path, name: str) -> dict[str, Any]:
    config = json.loads(path.read_bytes())
    architecture = str(config.get("architecture") or config.get("architectures") or "unnamed")
    changes = {
        key: value
        for key, value in config.get("model_args", {}).items()
        if key != "num_classes" and not key.startswith("drop_")
    }
    if (pool := config.get("global_pool", "avg")) not in ("avg", ""):
        changes["global_pool"] = pool
    if changes or not re.fullmatch(PLAIN_RESNET, architecture):
        raise ValueError(
            f"{name} is not one of timm's plain ResNets, such as timm/resnet18.a1_in1k: its "
            f"architecture is {architecture}" + (f" with {changes}" if changes else "")
        )
    return config
