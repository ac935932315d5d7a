import os

from hypothesis import settings

# The tests run in parallel, and must not see a mirror of the real data.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.pop("FAIRREP_MIRROR", None)

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")
