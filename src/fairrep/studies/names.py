"""How studies and methods are called in tables and figures. Others go by their config name."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

AUTHORS = "-authors"  # ends the name of a study that is run as published
STUDIES = {
    "gaussians": "Gaussians",
    "adult": "Adult",
    "german": "German",
    "yaleb": "Yale B, lighting hidden",
    "yaleb-ex": "Yale B [EX], lighting hidden",
    "yaleb-flipped": "Yale B, identity hidden",
    "yaleb-flipped-ex": "Yale B [EX], identity hidden",
    "cifar100": "CIFAR-100",
    "adult-graduates": "Adult, graduates",
    **{name: name.upper() for name in ("sdst", "sddt", "ddst", "dddt")},
}
METHODS = {
    "raw": "No privacy",
    "leace": "LEACE",
    "ssgd": "SSGD",
    "lfr": "LFR",
    "vae": "VAE",
    "vfae": "VFAE",
    "ml-arl": "ML-ARL",
    "maxent-arl": "MaxEnt-ARL",
    "linear-sarl": "Linear-SARL",
    "kernel-sarl": "Kernel-SARL",
    "guarded": "Guarded",
    "leace-head": "LEACE + least squares",
    "label-only": "Predicted label",
}
DATA = {
    "gaussians": "shape on the Gaussians with colour hidden",
    "adult": "income on Adult with sex hidden",
    "german": "credit on German with age hidden",
    "yaleb": "identity on Yale B with lighting hidden",
    "yaleb-ex": "identity on Yale B [EX] with lighting hidden",
    "yaleb-flipped": "lighting on Yale B with identity hidden",
    "yaleb-flipped-ex": "lighting on Yale B [EX] with identity hidden",
    "cifar100": "the coarse label on CIFAR-100 with the fine label hidden",
}
GENERATORS = {
    "direct": "Direct (real rows)",
    "noise-floor": "Noise floor",
    "fairgan-paper": "FairGAN, as published",
    "classifier-paper": "Classifier only, as published",
    "realism-paper": "Realism, as published",
    "realism-paper-0.5": "Realism, as published, γ = 0.5",
    "fair-paper": "Fair, as published",
    "fair-paper-0.5": "Fair, as published, γ = 0.5",
    "gan": "GAN (ours)",
    "fairgan": "FairGAN (ours)",
    "reprogrammed-gan": "Reprogrammed FairGAN (ours)",
    "classifier-only": "Classifier only (ours)",
    "realism": "Realism (ours)",
    "fair": "Fair (ours)",
    "real": "Real test rows",
}


def study_name(study: str) -> str:
    if (twin := study.removesuffix(AUTHORS)) != study and twin in STUDIES:
        return f"{STUDIES[twin]} (as published)"
    return STUDIES.get(study, study)


def method_name(method: str) -> str:
    return (METHODS | GENERATORS).get(method, method)


def describe_study(name: str, study: Mapping[str, Any]) -> str:
    """What is predicted on which data, for captions."""
    if study["file"]:
        return f"{study['target']} on {name} with {' and '.join(study['sensitive'])} hidden"
    if study["data"].endswith(AUTHORS):
        return f"{DATA[study['data'].removesuffix(AUTHORS)]}, as published"
    return DATA.get(study["data"], f"the target of {study_name(name)}")


@dataclass(frozen=True)
class Names:
    """What the config calls things."""

    labels: Mapping[str, str] = field(default_factory=dict)  # of all its methods, in its order
    descriptions: Mapping[str, str] = field(default_factory=dict)  # of an output's studies

    def method(self, name: str) -> str:
        return self.labels.get(name, method_name(name))
