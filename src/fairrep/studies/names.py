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
}


GENERATORS = {
    "direct": "Direct (real rows)",
    "noise-floor": "Noise floor",
    "gan": "GAN",
    "fairgan": "FairGAN",
    "reprogrammed-gan": "Reprogrammed FairGAN",
    "classifier-only": "Classifier only",
    "realism": "Realism",
    "fair": "Fair",
    "real": "Real test rows",
}


def study_name(study: str) -> str:
    return STUDIES.get(study, study)


def method_name(method: str) -> str:
    return (METHODS | GENERATORS).get(method, method)
