"""How studies and methods are called in tables and figures. Others go by their config name."""

STUDIES = {
    "gaussians": "Gaussians",
    "adult": "Adult",
    "german": "German",
    "yaleb": "Yale B, lighting hidden",
    "yaleb-ex": "Yale B [EX], lighting hidden",
    "yaleb-flipped": "Yale B, identity hidden",
    "yaleb-flipped-ex": "Yale B [EX], identity hidden",
    "cifar100": "CIFAR-100",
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
}


def study_name(study: str) -> str:
    return STUDIES.get(study, study)


def method_name(method: str) -> str:
    return METHODS.get(method, method)
