# A line per job in place of Snakemake's ten. Its log file in .snakemake/log still gets them all.
import logging
import time

from snakemake.logging import logger
from snakemake_interface_logger_plugins.common import LogEvent

SHOWN_EVENTS = (None, LogEvent.ERROR, LogEvent.JOB_ERROR, LogEvent.GROUP_ERROR)
CHATTER = (
    *("Building DAG", "Using shell", "host:", "Conda environments: ignored", "Select jobs"),
    *("DAG of jobs will be updated", "Updating checkpoint", "Assuming unrestricted"),
)


class Progress(logging.Handler):
    """Follows the jobs and, if `shown`, prints how far they are.

    Jobs that need a download are planned only when it has ended, so the total waits for that.
    """

    def __init__(self, shown):
        super().__init__()
        self.shown, self.live, self.started = shown, sys.stderr.isatty(), time.monotonic()
        self.files = set()  # that this run's jobs read or write
        self.running, self.finished = {}, "started"
        self.downloads, self.planned = 0, False
        self.done, self.total = 0, None

    def emit(self, record):
        event = getattr(record, "event", None)
        if event == LogEvent.RUN_INFO:
            self.downloads = record.stats.get("download", 0)
            if not self.downloads:
                self.total = record.stats["total"]
            self.show()
        elif event == LogEvent.JOB_INFO:
            self.files.update(record.input, record.output)
            self.running[record.jobid] = " ".join([record.rule_name, *record.wildcards.values()])
            if self.live:
                self.show()
        elif event in (LogEvent.JOB_FINISHED, LogEvent.JOB_ERROR):
            job = record.job_id if event == LogEvent.JOB_FINISHED else record.jobid
            self.planned = not self.downloads  # before this job ended
            self.finished = self.running.pop(job, "")
            if self.finished.startswith("download "):
                self.downloads -= 1
        elif event == LogEvent.PROGRESS:
            self.done, self.total = record.done, record.total if self.planned else None
            self.show()

    def show(self):
        if not self.shown:
            return
        minutes, seconds = divmod(int(time.monotonic() - self.started), 60)
        count = f"{self.done}/{self.total}" if self.total else f"{self.done} done, fetching data"
        line = f"[{count}] {minutes}:{seconds:02}  "
        if self.live:
            line += ", ".join(self.running.values())
            self.clear()
            sys.stderr.write(line[: shutil.get_terminal_size().columns - 1] + "\r")
            sys.stderr.flush()
        else:
            print(line + self.finished, file=sys.stderr)

    def clear(self):
        if self.shown and self.live:
            sys.stderr.write("\r\033[K")

    def lets_through(self, record):
        """The filter on Snakemake's own output: errors, warnings and what is out of the ordinary."""
        ordinary = getattr(record, "event", None) not in SHOWN_EVENTS
        if ordinary or record.getMessage().startswith(CHATTER):
            return False
        self.clear()
        return True


def follow_run():
    """Dry runs, --verbose, --quiet and logger plugins keep Snakemake's own output."""
    settings = workflow.output_settings
    plain = settings.dryrun or settings.verbose or settings.quiet or not workflow.is_main_process
    screens = [
        handler
        for handler in logger.handlers
        if isinstance(handler, logging.StreamHandler)
        and not isinstance(handler, logging.FileHandler)
    ]
    progress = Progress(shown=bool(screens) and not plain)
    logger.addHandler(progress)
    if progress.shown:
        for screen in screens:
            screen.addFilter(progress.lets_through)
    return progress


PROGRESS = follow_run()
