from pathlib import Path

import pandas as pd

from fairrep.report.replication import write_report
from fairrep.studies.jobs import start_job
from fairrep.studies.results import read_points

start_job(snakemake)
write_report(
    snakemake.output[0],
    claims=pd.read_csv(snakemake.input.claims, dtype=str, keep_default_na=False),
    numbers=pd.read_csv(snakemake.input.numbers, dtype=str, keep_default_na=False),
    points=read_points(snakemake.input.points),
    outputs=snakemake.input.outputs,
    backbone=snakemake.input.backbone,
    missing=sorted(Path("data/downloads").glob(f"*/{snakemake.params.note}")),
    config=snakemake.params.config,
    deviations=Path(snakemake.input.deviations),
)
