# The public files, and whether they could be had.
import yaml

SOURCES = yaml.safe_load(located(CONFIG["sources"]).read_text())
MISSING = "MISSING.txt"


wildcard_constraints:
    source="[a-z0-9-]+",


def source_of(study):
    """The source named as the study's data is or, for a variant like yaleb-ex, as it begins."""
    data = f"{STUDIES[study]['data']}-"
    return max((name for name in SOURCES if data.startswith(f"{name}-")), key=len, default=None)


def download_of(wildcards):
    source = source_of(wildcards.study)
    return f"data/downloads/{source}" if source else []


def is_available(source):
    """Whether the files could be had. Asking makes Snakemake wait for their download."""
    if source is None:
        return True
    return not Path(checkpoints.download.get(source=source).output[0], MISSING).exists()


def hub_inputs(wildcards):
    """The weights, if the study's backbone is a Hugging Face repository."""
    backbone = STUDIES[wildcards.study]["images"]["backbone"]
    if backbone == "resnet110" or backbone.endswith(".safetensors"):
        return {}
    return {"weights": f"data/backbones/{backbone}/model.safetensors"}
