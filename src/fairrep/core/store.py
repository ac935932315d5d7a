"""Nested lists and dicts of arrays in one safetensors file, without pickle.

Equal arrays are stored once and load as one object, so `id` tells that work can be shared.
"""

import hashlib
import json
from typing import Any

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file

from fairrep.core.files import PathLike, atomic

ARRAY_KEY = "__array__"


def save_tree(path: PathLike, tree: Any) -> None:
    arrays: dict[str, np.ndarray] = {}
    names: dict[int, str] = {}

    def reference(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if id(value) not in names:
            array = np.ascontiguousarray(value)
            digest = hashlib.sha256(f"{array.dtype}{array.shape}".encode())
            digest.update(array.data)
            names[id(value)] = digest.hexdigest()[:24]
            arrays[names[id(value)]] = array
        return {ARRAY_KEY: names[id(value)]}

    outline = json.dumps(tree, default=reference)
    with atomic(path) as scratch:
        save_file(arrays, scratch, metadata={"tree": outline})


def load_tree(path: PathLike) -> Any:
    with safe_open(path, "numpy") as file:
        arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        outline = file.metadata()["tree"]
    return json.loads(
        outline, object_hook=lambda node: arrays[node[ARRAY_KEY]] if ARRAY_KEY in node else node
    )
