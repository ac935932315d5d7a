"""`python server.py LISTENER LIFELINE LIBRARY...` forks a job for each client.

The first two are open files. A client is sent one byte when its job starts, and then its status.
"""

import atexit
import contextlib
import gc
import marshal
import os
import runpy
import select
import shutil
import signal
import socket
import sys
import tempfile
import warnings
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

Request = tuple[str, str, dict[str, str]]  # a script, its working folder and its environment


class Server:
    def __init__(self, listener: int, lifeline: int) -> None:
        self.listener, self.lifeline = socket.socket(fileno=listener), lifeline
        self.clients: dict[int, socket.socket] = {}  # by their job's process
        self.alarm, self.bell = socket.socketpair()
        self.bell.setblocking(False)

    def serve(self) -> Request:
        """Returns only in a fork, with the job that it is to run."""
        signal.set_wakeup_fd(self.bell.fileno())
        signal.signal(signal.SIGCHLD, lambda *_: None)
        signal.signal(signal.SIGTERM, lambda *_: self.end())
        while True:
            watched: list[Any] = [self.lifeline, self.alarm, self.listener]
            ready = select.select([*watched, *self.clients.values()], [], [])[0]
            if self.lifeline in ready:
                self.end()
            if self.alarm in ready:
                self.alarm.recv(4096)
            for job, client in list(self.clients.items()):
                if client in ready:  # it has nothing more to say, so it was killed
                    os.kill(job, signal.SIGKILL)
                self.report(job)
            if self.listener in ready and (request := self.fork()):
                return request

    def fork(self) -> Request | None:
        client = self.listener.accept()[0]
        try:
            with client.makefile("rb") as stream:
                request = marshal.load(stream)
            client.send(b"+")
        except EOFError, OSError:  # interrupted before its job began
            client.close()
            return None
        # Arrow's allocator has a thread, and its own handler for forks.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            job = os.fork()
        if job:
            self.clients[job] = client
            return None
        signal.set_wakeup_fd(-1)
        for number in (signal.SIGCHLD, signal.SIGTERM):
            signal.signal(number, signal.SIG_DFL)
        for other in (self.listener, self.alarm, self.bell, *self.clients.values()):
            other.close()
        client.detach()  # left open, so that the client outlasts its job even if the server dies
        return request

    def report(self, job: int) -> None:
        ended, status = os.waitpid(job, os.WNOHANG)
        if ended:
            code = os.waitstatus_to_exitcode(status)
            with self.clients.pop(job) as client, contextlib.suppress(OSError):
                client.send(bytes([code if code >= 0 else 128 - code]))  # as a shell gives it

    def end(self) -> NoReturn:
        for job in self.clients:
            os.kill(job, signal.SIGKILL)
        shutil.rmtree(Path(self.listener.getsockname()).parent, ignore_errors=True)
        os._exit(0)


def run(script: str, folder: str, environment: dict[str, str]) -> None:
    """Leave no trace of the state that all forks share, and run the script."""
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    tempfile.tempdir = None
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed()
    if torch := sys.modules.get("torch"):
        torch.default_generator.seed()
    sys.argv[:] = [script]
    sys.path.insert(0, str(Path(script).parent))
    runpy.run_path(script, run_name="__main__")


def main(listener: str, lifeline: str, *libraries: str) -> None:
    on_interrupt, succeeded = signal.signal(signal.SIGINT, signal.SIG_IGN), False

    @atexit.register  # first, so it runs last
    def skip_teardown() -> None:
        """Taking the libraries apart would last longer than many jobs."""
        if succeeded:
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(0)

    gc.disable()
    for name in libraries:
        with contextlib.suppress(Exception):  # a job that needs it will say what is wrong
            import_module(name)
    gc.freeze()
    gc.enable()
    request = Server(int(listener), int(lifeline)).serve()
    signal.signal(signal.SIGINT, on_interrupt)
    run(*request)
    succeeded = True


if __name__ == "__main__":
    main(*sys.argv[1:])
