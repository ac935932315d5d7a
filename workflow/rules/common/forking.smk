# Local jobs start as forks of one process that has imported the libraries.
from fairrep.studies.forking import start_server


def fork_jobs():
    """Where jobs share this machine and environment. macOS's libraries do not survive a fork."""
    local = workflow.local_exec and not workflow.deployment_settings.deployment_method
    bash = Path(shell.get_executable() or "").name == "bash" and "POSIXLY_CORRECT" not in os.environ
    if local and bash and sys.platform == "linux":
        function = start_server()
        shell.prefix("set -euo pipefail; {function}")
