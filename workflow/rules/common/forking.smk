# Local jobs start as forks of one process that has imported the libraries, with little else to pay.
from fairrep.studies.forking import start_server


def fork_jobs():
    """Where jobs share this machine and environment. macOS's libraries do not survive a fork."""
    local = workflow.local_exec and not workflow.deployment_settings.deployment_method
    bash = Path(shell.get_executable() or "").name == "bash" and "POSIXLY_CORRECT" not in os.environ
    if local and bash and sys.platform == "linux":
        function = start_server()
        shell.prefix("set -euo pipefail; {function}")


def rest_between_jobs():
    """Under its default limit on submissions, Snakemake gains a timer with every job, and each has
    it plan anew once a second. That took a tenth of the run. Local jobs need no limit."""
    limit = getattr(workflow.scheduler, "job_rate_limiter", None)
    if workflow.local_exec and limit and (limit.max_jobs, limit.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None
