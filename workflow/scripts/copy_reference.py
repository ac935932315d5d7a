import shutil
from pathlib import Path

from fairrep.core.files import atomic
from fairrep.studies.jobs import start_job

start_job(snakemake)
for file in map(Path, snakemake.input):
    if file.suffix in (".csv", ".md", ".png", ".html"):
        with atomic("results/reference" / file.relative_to("results")) as scratch:
            shutil.copyfile(file, scratch)
