import os
import socket

import pytest
from hypothesis import settings

# The tests run in parallel, and must not see a mirror of the real data.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.pop("FAIRREP_MIRROR", None)

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def closed_url():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{closed.getsockname()[1]}/"
