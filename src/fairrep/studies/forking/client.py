"""`python client.py ADDRESS SCRIPT` ends as `python SCRIPT` would, but the server runs it."""

import contextlib
import marshal
import os
import signal
import socket
import sys


def main(address: str, script: str) -> None:
    request = script, os.getcwd(), dict(os.environ)  # noqa: PTH109 (pathlib is slow to import)
    connection, started = socket.socket(socket.AF_UNIX), b""
    with contextlib.suppress(OSError):
        connection.connect(address)
        connection.sendall(marshal.dumps(request))
        started = connection.recv(1)
    if not started:
        os.execv(sys.executable, [sys.executable, script])
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the job too: wait for its end
    status = connection.recv(1)
    sys.exit(status[0] if status else "The process that forks the jobs has ended.")


if __name__ == "__main__":
    main(*sys.argv[1:])
