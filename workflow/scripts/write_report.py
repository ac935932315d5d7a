from pathlib import Path

import pandas as pd

from fairrep.report.replication import write_report
from fairrep.report.results import read_points
from fairrep.studies.jobs import start_job

start_job(snakemake)
write_report(
    snakemake.output[0],
    read_points(snakemake.input.points),
    snakemake.input.outputs,
    snakemake.input.backbone,
    pd.read_csv(snakemake.input.published),
    sorted(Path("data/downloads").glob(f"*/{snakemake.params.note}")),
    snakemake.params.config,
    Path(snakemake.input.deviations).parents[1],
)
