# The checked config, and what every rule needs.
import os
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(workflow.basedir)
# The rules run this checkout's code, whether or not the environment has fairrep installed.
sys.path.insert(0, str(ROOT / "src"))
os.environ.update(
    PYTHONPATH=os.pathsep.join(filter(None, [str(ROOT / "src"), os.getenv("PYTHONPATH")]))
)
# glibc then keeps the memory that training frees and takes again at every step.
MALLOC = ["hugetlb=1", f"trim_threshold={2**28}", f"mmap_threshold={2**25}"]
os.environ.setdefault("GLIBC_TUNABLES", ":".join(f"glibc.malloc.{one}" for one in MALLOC))

from fairrep.studies.cluster import gpus_for
from fairrep.studies.config import read_config
from fairrep.studies.fingerprint import fingerprint


def located(path):
    """A configured file: in the working folder or, failing that, in the checkout."""
    path = Path(path).expanduser()
    return path if path.exists() or not (ROOT / path).exists() else ROOT / path


@contextmanager
def config_errors():
    """Show a mistake in the config as its message, with no traceback."""
    try:
        yield
    except ValueError as error:
        raise WorkflowError(str(error)) from None


with config_errors():
    CONFIG = read_config(config)

ENVIRONMENT = str(ROOT / "envs/fairrep.yaml")


def any_of(names):
    """A wildcard constraint."""
    return "|".join(names) or "$^"


def code_of(script, *modules, folders=()):
    return fingerprint(ROOT / "workflow/scripts" / f"{script}.py", *modules, folders=folders)


def gpus_wanted():
    """Call it for a job, and not while the rules are read: the executor is unknown until then."""
    return gpus_for(CONFIG["device"], on_cluster=workflow.non_local_exec)
