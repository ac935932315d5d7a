# What the rules of a study read from the config.
from fairrep.encoders.lookup import is_own, locate, module_of

QUICK = "quick/"
STUDIES = CONFIG["studies"] | {QUICK + name: study for name, study in CONFIG["quick"].items()}
# A fit leaves the first note if the method crashed, and the run's end renames it to the second.
CRASH, LAST_CRASH = "crash.txt", ".last-crash"


wildcard_constraints:
    study=f"(?:{QUICK})?[a-z0-9-]+",
    method="[a-z0-9-]+",


def any_study(condition):
    return any_of(name for name, study in STUDIES.items() if condition(study))


def study_value(key):
    return lambda wildcards: STUDIES[wildcards.study][key]


def study_values(*keys):
    return lambda wildcards: {key: STUDIES[wildcards.study][key] for key in keys}


def seeds_of(study):
    return CONFIG["seeds"][: STUDIES[study]["most_seeds"]]


def method_of(wildcards):
    method = STUDIES[wildcards.study]["methods"][wildcards.method]
    if not is_end_to_end(wildcards):
        return method
    changes = {key: value for key, value in CONFIG["end_to_end"].items() if key != "enabled"}
    return method | changes | {"network": "resnet18", "device": CONFIG["device"]}


def method_code(wildcards):
    encoder = method_of(wildcards)["encoder"]
    if not is_own(encoder):
        return code_of("fit_sweep", module_of(encoder))
    own = locate(encoder)
    return code_of("fit_sweep", module_of(encoder), own.module, folders=own.folders)


def last_crash(wildcards):
    """As a param, this has the next run try again: the cause may have been a missing package."""
    note = Path("results/studies", wildcards.study, wildcards.method, LAST_CRASH)
    return note.stat().st_mtime_ns if note.exists() else 0


def is_end_to_end(wildcards):
    study = STUDIES[wildcards.study]
    adversarial = study["methods"][wildcards.method]["encoder"] in ("ml_arl", "maxent_arl")
    return CONFIG["end_to_end"]["enabled"] and study["data"] == "cifar100" and adversarial


def device_note(wildcards):
    return is_end_to_end(wildcards) and f"logs/devices/fit/{wildcards.study}/{wildcards.method}.txt"


def dataset_of(wildcards):
    name = "images" if is_end_to_end(wildcards) else "dataset"
    return f"results/studies/{wildcards.study}/{name}.safetensors"


def backbone_weights():
    weights = CONFIG["backbone"]["weights"]
    return "results/backbone/resnet110.safetensors" if weights == "train" else located(weights)


def own_inputs(wildcards):
    study = STUDIES[wildcards.study]
    features = f"results/studies/{wildcards.study}/image-features.safetensors"
    return {"table": located(study["file"])} | ({"features": features} if study["images"] else {})


def image_inputs(wildcards):
    """The label table, the weights if they are a file, and every image, so that edits are seen."""
    study = STUDIES[wildcards.study]
    folder, backbone = located(study["images"]["folder"]), study["images"]["backbone"]
    inputs = {"table": located(study["file"]), "folder": folder}
    inputs["images"] = sorted(path for path in folder.rglob("*") if path.is_file())
    if backbone == "resnet110" or backbone.endswith(".safetensors"):
        inputs["weights"] = backbone_weights() if backbone == "resnet110" else located(backbone)
    return inputs
