import os
import shutil
import sys
from pathlib import Path

import yaml

ROOT = Path(workflow.basedir)
# The rules run this checkout's code, whether or not the environment has fairrep installed.
sys.path.insert(0, str(ROOT / "src"))
os.environ.update(
    PYTHONPATH=os.pathsep.join(filter(None, [str(ROOT / "src"), os.getenv("PYTHONPATH")]))
)
# glibc then keeps the memory that training frees and takes again at every step.
MALLOC = ["hugetlb=1", f"trim_threshold={2**28}", f"mmap_threshold={2**25}"]
os.environ.setdefault("GLIBC_TUNABLES", ":".join(f"glibc.malloc.{one}" for one in MALLOC))

from fairrep.studies.config import read_config
from fairrep.studies.fingerprint import fingerprint


def located(path):
    """A configured file: in the working folder or, failing that, in the checkout."""
    path = Path(path).expanduser()
    return path if path.exists() or not (ROOT / path).exists() else ROOT / path


try:
    CONFIG = read_config(config)
except ValueError as error:
    raise WorkflowError(str(error)) from None

STUDIES = CONFIG["studies"]
SOURCES = yaml.safe_load(located(CONFIG["sources"]).read_text())
ENVIRONMENT = str(ROOT / "envs/fairrep.yaml")
MISSING = "MISSING.txt"
YALEB = ["yaleb", "yaleb-ex", "yaleb-flipped", "yaleb-flipped-ex"]


def any_of(names):
    """A wildcard constraint."""
    return "|".join(names) or "$^"


def any_study(condition):
    return any_of(name for name, study in STUDIES.items() if condition(study))


def configured(outputs):
    """Each output with those of its studies that the config has; one with none is left out."""
    kept = {name: [one for one in studies if one in STUDIES] for name, studies in outputs.items()}
    return {name: studies for name, studies in kept.items() if studies}


OWN_STUDIES = {name: [name] for name, study in STUDIES.items() if study["file"]}
TABLES = OWN_STUDIES | configured(
    {
        "table1": ["adult", "german"],
        "table2": YALEB,
        "ssgd-gap": ["gaussians", "cifar100"],
        "penalties": ["adult", "german", "yaleb"],
    }
)
FIGURES = OWN_STUDIES | configured(
    {
        "figure4": ["gaussians"],
        "figure5a": ["gaussians"],
        "figure5b": ["cifar100"],
        "bounds": ["gaussians", "adult", "german"],
        "fronts": [name for name in STUDIES if name not in OWN_STUDIES],
    }
)

FAIRGAN = CONFIG["fairgan"] or {}
SCENARIOS = {name: entry for name, entry in FAIRGAN.get("scenarios", {}).items() if entry}
FAIRGAN_SOURCES = ({"adult": {"adult"}} if FAIRGAN.get("gan") else {}) | {
    name: {FAIRGAN["source"]["data"], entry["data"]} for name, entry in SCENARIOS.items()
}
OUTPUTS = [*(TABLES | FIGURES), *(["fairgan"] if FAIRGAN_SOURCES else [])]


wildcard_constraints:
    source="[a-z0-9-]+",
    study="[a-z0-9-]+",
    method="[a-z0-9-]+",
    scenario=any_of(SCENARIOS),


def code_of(script, *modules):
    return fingerprint(ROOT / "workflow/scripts" / f"{script}.py", *modules)


def study_value(key):
    return lambda wildcards: STUDIES[wildcards.study][key]


def seeds_of(study):
    return CONFIG["seeds"][: STUDIES[study]["most_seeds"]]


def source_of(study):
    source = (STUDIES[study]["data"] or "").split("-")[0]
    return source if source in SOURCES else None


def sources_of(output):
    if output == "fairgan":
        return sorted(set().union(*FAIRGAN_SOURCES.values()))
    return sorted({source_of(study) for study in (TABLES | FIGURES)[output]} - {None})


def download_of(wildcards):
    source = source_of(wildcards.study)
    return f"data/downloads/{source}" if source else []


def is_available(source):
    """Whether the files could be had. Asking makes Snakemake wait for their download."""
    if source is None:
        return True
    return not Path(checkpoints.download.get(source=source).output[0], MISSING).exists()


def method_of(wildcards):
    method = STUDIES[wildcards.study]["methods"][wildcards.method]
    if not is_end_to_end(wildcards):
        return method
    changes = {key: value for key, value in CONFIG["end_to_end"].items() if key != "enabled"}
    return method | changes | {"network": "resnet18", "device": CONFIG["device"]}


def method_code(wildcards):
    return code_of("fit_sweep", f"fairrep.encoders.methods.{method_of(wildcards)['encoder']}")


def is_end_to_end(wildcards):
    study = STUDIES[wildcards.study]
    adversarial = study["methods"][wildcards.method]["encoder"] in ("ml_arl", "maxent_arl")
    return CONFIG["end_to_end"]["enabled"] and study["data"] == "cifar100" and adversarial


def dataset_of(wildcards):
    name = "images" if is_end_to_end(wildcards) else "dataset"
    return f"results/studies/{wildcards.study}/{name}.safetensors"


def gpus_wanted():
    """`auto` asks for a GPU where the driver's tools are installed."""
    device = CONFIG["device"]
    return int(device == "cuda" or (device == "auto" and bool(shutil.which("nvidia-smi"))))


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


def study_values(*keys):
    return lambda wildcards: {key: STUDIES[wildcards.study][key] for key in keys}


def plan_of(output):
    """The studies and methods that an output shows, whether or not they could be run."""

    def shown(method):
        encoder = method["encoder"]
        return {
            "bounds": encoder == "sarl",
            "ssgd-gap": encoder == "ssgd",
            "penalties": "penalty" in method,
            "figure5b": encoder != "guarded",  # it has no sweep, and the floor rules out its budget
        }.get(output, True)

    return {
        study: [name for name, method in STUDIES[study]["methods"].items() if shown(method)]
        for study in (TABLES | FIGURES)[output]
    }


def results_of(output):
    """The result files that exist for an output, given the downloads that succeeded."""
    files = []
    for study, methods in plan_of(output).items():
        if is_available(source_of(study)):
            files += [f"results/studies/{study}/{method}/points.csv" for method in methods]
            files.append(f"results/studies/{study}/noise.csv")
    return files


def fairgan_results(kind):
    runs = [
        run for run, sources in FAIRGAN_SOURCES.items() if all(map(is_available, sorted(sources)))
    ]
    return [f"results/fairgan/{run}/{kind}.csv" for run in runs]


def backbone_accuracy(wildcards):
    wanted = "figure5b" in FIGURES and is_available("cifar100")
    return "results/backbone/accuracy.csv" if wanted else []


def table_files(name):
    stem = f"results/tables/{name}"
    return [report(f"{stem}.csv", category="Tables"), f"{stem}.md", f"{stem}.tex"]


def figure_files(name):
    stem = f"results/figures/{name}"
    return [f"{stem}.pdf", report(f"{stem}.png", category="Figures"), f"{stem}.csv"]


def output_files(*outputs):
    files = []
    for name in outputs:
        files += table_files(name) * (name in TABLES) + figure_files(name) * (name in FIGURES)
        if name == "fairgan":
            files += table_files(name) + table_files(f"{name}-sweeps") + figure_files(name)
    return ["".join(file) for file in files]  # plain text, without the flags that outputs carry


def target_files(*outputs):
    """The outputs' files, and their downloads, so that a missing one is tried again."""
    if unknown := [name for name in outputs if name not in OUTPUTS]:

        def refuse(wildcards):
            raise WorkflowError(f"The configuration has no study for {', '.join(unknown)}.")

        return refuse
    downloads = {f"data/downloads/{source}" for name in outputs for source in sources_of(name)}
    return [*sorted(downloads), *output_files(*outputs)]


def close_run():
    """List what was made and what was not, and forget failed downloads for the next run."""
    notes = {path.parent.name: path for path in Path("data/downloads").glob(f"*/{MISSING}")}
    lines = ["", "Results:"]
    for name in OUTPUTS:
        first = output_files(name)[0]
        lacking = [source for source in sources_of(name) if source in notes]
        state = "not made" if not Path(first).exists() else first
        lines.append(f"  {name}: {state}" + (f"; not run on {', '.join(lacking)}" * bool(lacking)))
    if Path("results/report.html").exists():
        lines.append("  report: results/report.html")
    for source, note in sorted(notes.items()):
        lines += ["", f"Missing data set {source}:", note.read_text()]
        shutil.rmtree(note.parent)
    print("\n".join(lines), file=sys.stderr)
