from pathlib import Path

from fairrep.core.files import write_text
from fairrep.core.splits import load_dataset
from fairrep.encoders.sweep import describe_crashes, run_sweep, save_embeddings
from fairrep.studies.jobs import start_job

start_job(snakemake)
if snakemake.params.device_note:
    from fairrep.core.devices import record_device  # other fits need no torch

    record_device(snakemake.params.method["device"], snakemake.params.device_note, fast=False)
embeddings = run_sweep(load_dataset(snakemake.input[0]), snakemake.params.method)
save_embeddings(snakemake.output[0], embeddings)
note = Path(snakemake.output[0]).with_name(snakemake.params.note)
note.unlink(missing_ok=True)
if crashes := describe_crashes(embeddings):
    write_text(note, f"{crashes}\nThe traceback is in {snakemake.log[0]}")
