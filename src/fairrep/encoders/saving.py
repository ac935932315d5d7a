"""Fitted encoders as files: safetensors and JSON, never pickle. docs/library.md has the format."""

import dataclasses
import hashlib
import json
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from safetensors import SafetensorError

from fairrep.core import frames
from fairrep.core.files import PathLike
from fairrep.core.store import load_tree, save_tree

FORMAT = "fairrep encoder"
VERSION = 3
FILE_NAME = "encoder.safetensors"
FINDINGS = ("assessment_", "audit_", "verdict_")  # they describe the data; `transform` needs none
# The only types that loading builds.
HOMES = {
    "SARL": "encoders.sarl.estimator",
    "Guarded": "encoders.guarded.estimator",
    "Regression": "encoders.sarl.regression",
    "FeatureMap": "encoders.sarl.kernels",
    "Kernel": "encoders.sarl.kernels",
    "SpectralPath": "encoders.sarl.path",
    "AuditedSARL": "encoders.audited_sarl",
    "Projection": "encoders.sarl.projection",
    "Models": "encoders.guarded.models",
    "Predictor": "encoders.guarded.predictor",
    "Trees": "encoders.guarded.trees",
    "Rule": "encoders.guarded.balance",
    "Certificate": "leakage.certificate",
    "Likeness": "encoders.likeness",
    "Histogram": "encoders.likeness",
    "GuardedNetwork": "encoders.guarded.legacy",
    "Layers": "encoders.guarded.legacy",
    "TableFeatures": "tabular.features",
    "Repair": "synthesis.repair.estimator",
    "Plan": "synthesis.repair.plan",
    "ColumnModel": "synthesis.columns.model",
    "Network": "synthesis.columns.network",
    "Domain": "synthesis.columns.domain",
    "Reading": "tabular.cells",
    "Number": "tabular.features",
    "Category": "tabular.features",
}


def save(encoder: Any, path: PathLike) -> None:
    settings = encoder.get_params()
    if isinstance(settings["random_state"], np.random.RandomState):
        settings["random_state"] = None
    fitted = {name: value for name, value in vars(encoder).items() if name.endswith("_")}
    fitted = {name: value for name, value in fitted.items() if name not in FINDINGS}
    kind = next(base.__name__ for base in type(encoder).__mro__ if base.__name__ in HOMES)
    content = {"type": kind, "settings": settings, "fitted": _flatten(fitted)}
    header = {"format": FORMAT, "version": VERSION, "checksum": _checksum(content)}
    try:
        save_tree(path, header | {"content": content})
    except SafetensorError as error:
        raise OSError(f"the encoder could not be written: {error}") from None


def load(path: PathLike) -> Any:
    """The encoder in a file, or in a folder that `fairrep fit` wrote."""
    path = Path(path) / FILE_NAME if Path(path).is_dir() else Path(path)
    if not path.exists():
        raise FileNotFoundError(f"there is no saved encoder at {path}")
    try:
        file = load_tree(path)
        version = file["version"] if file["format"] == FORMAT else 0
        if 1 <= version <= VERSION and _checksum(content := file["content"]) == file["checksum"]:
            is_network = version == 1 and content["type"] == "Guarded"
            kind = _type("GuardedNetwork" if is_network else content["type"])
            encoder = kind(**content["settings"])
            vars(encoder).update(_build(content["fitted"]))
            return encoder
        newer = version > VERSION
    except SafetensorError, ValueError, KeyError, TypeError:
        newer = False
    if newer:
        raise ValueError(
            f"{path} has format {version} and this fairrep reads up to {VERSION}; upgrade it"
        )
    raise ValueError(f"{path} is damaged, or is not an encoder that fairrep saved")


def _flatten(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return {"type": type(value).__name__, "fields": _flatten(fields)["items"]}
    if isinstance(value, dict):
        return {"items": {name: _flatten(one) for name, one in value.items()}}
    if isinstance(value, pd.DataFrame):
        return {"frame": frames.pack(value)}
    if isinstance(value, np.ndarray) and value.dtype == object:
        return {"names": list(value)}
    if isinstance(value, np.ndarray) and value.flags.fnc:
        return {"transposed": value.T}  # products round by layout, so it must come back the same
    return list(map(_flatten, value)) if isinstance(value, list) else value


def _build(node: Any) -> Any:
    match node:
        case {"type": name, "fields": fields}:
            return _type(name)(**_build({"items": fields}))
        case {"items": items}:
            return {name: _build(one) for name, one in items.items()}
        case {"names": names}:
            return np.array(names, dtype=object)
        case {"frame": packed}:
            return frames.unpack(packed)
        case {"transposed": array}:
            return array.T
    return list(map(_build, node)) if isinstance(node, list) else node


def _type(name: str) -> type:
    return getattr(import_module(f"fairrep.{HOMES[name]}"), name)


def _checksum(content: Any) -> str:
    def summary(value: np.ndarray | np.generic) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        return [str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).hexdigest()]

    return hashlib.sha256(json.dumps(content, default=summary).encode()).hexdigest()
