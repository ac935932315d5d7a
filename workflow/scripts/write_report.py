from pathlib import Path

from fairrep.report.replication import write_report
from fairrep.report.verdict_tables import read_verdicts
from fairrep.studies.jobs import start_job
from fairrep.studies.results import read_points

start_job(snakemake)
write_report(
    snakemake.output[0],
    claims=read_verdicts(snakemake.input.claims),
    numbers=read_verdicts(snakemake.input.numbers),
    agreement=snakemake.input.agreement,
    points=read_points(snakemake.input.points),
    outputs=snakemake.input.outputs,
    backbone=snakemake.input.backbone,
    missing=sorted(Path("data/downloads").glob(f"*/{snakemake.params.note}")),
    config=snakemake.params.config,
    deviations=Path(snakemake.input.deviations),
)
