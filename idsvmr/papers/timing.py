"""The experiments' clock."""

import sys
import time
from collections.abc import Callable
from typing import Any, TypeVar

from joblib import parallel_config
from threadpoolctl import threadpool_limits

Result = TypeVar("Result")

# Windows counts CPU time in steps of 16 ms, longer than many a run, so there the wall clock stands in.
_clock = time.perf_counter if sys.platform == "win32" else time.thread_time


@threadpool_limits.wrap(1)
def timed(work: Callable[..., Result], *arguments: Any) -> tuple[Result, float]:
    """Work on one thread, and give its CPU time, which other runs on the same machine hardly affect."""
    with parallel_config("sequential"):  # on a Dask worker, even n_jobs=1 would send work elsewhere
        start = _clock()
        return work(*arguments), _clock() - start
