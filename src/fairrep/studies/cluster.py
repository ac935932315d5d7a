"""What a job asks the scheduler for."""

import shutil
import subprocess
from functools import cache


@cache
def gpus_for(device: str, *, on_cluster: bool) -> int:
    """`auto` asks for a GPU where the job would find one. A login node's own say nothing."""
    if device != "auto":
        return int(device == "cuda")
    if not on_cluster:
        return int(bool(shutil.which("nvidia-smi")))
    if not shutil.which("sinfo"):
        return 0
    listing = subprocess.run(
        ["sinfo", "--noheader", "--format", "%P %G"], capture_output=True, text=True, check=True
    )
    rows = (line.partition(" ") for line in listing.stdout.splitlines())
    # A star marks the default partition. Slurm rejects a request that the partition cannot meet.
    return int(any(name.endswith("*") and "gpu" in resources for name, _, resources in rows))
