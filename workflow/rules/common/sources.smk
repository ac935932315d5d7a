# The public files, and whether they could be had.
import yaml

SOURCES = yaml.safe_load(located(CONFIG["sources"]).read_text())
MISSING = "MISSING.txt"


wildcard_constraints:
    source="[a-z0-9-]+",


def source_of(study):
    source = (STUDIES[study]["data"] or "").split("-")[0]
    return source if source in SOURCES else None


def download_of(wildcards):
    source = source_of(wildcards.study)
    return f"data/downloads/{source}" if source else []


def is_available(source):
    """Whether the files could be had. Asking makes Snakemake wait for their download."""
    if source is None:
        return True
    return not Path(checkpoints.download.get(source=source).output[0], MISSING).exists()
