"""Make an experiment's runs on many cores, time them, and keep each one as soon as it is finished."""

import sys
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd
from joblib import Parallel, delayed, parallel_config
from threadpoolctl import threadpool_limits

from idsvmr import storage
from idsvmr.base import Progress
from idsvmr.papers.datasets import Dataset

Fields = dict[Any, Any]
Result = TypeVar("Result")
# Windows counts CPU time in steps of 16 ms, longer than many a run, so there the wall clock stands in.
_clock = time.perf_counter if sys.platform == "win32" else time.thread_time


def run_jobs(
    run: Callable[..., list[Any]],
    jobs: Sequence[Fields],
    data: Mapping[str, Dataset],
    journal: Path,
    resume: bool,
    n_jobs: int,
    progress: Progress,
) -> pd.DataFrame:
    """The records of all jobs, in order. `run(its data, **job)` gives a job's, which repeat its fields.

    With `resume`, a job that is in `journal` is not run again. The journal keeps the records of other jobs,
    so that a short experiment does not erase a long one.
    """
    key, records = itemgetter(*jobs[0]), defaultdict(list)
    for record in pd.read_csv(journal).to_dict("records") if journal.exists() else []:
        records[key(record)].append(record)
    pending = [job for job in jobs if not resume or key(job) not in records]
    progress("running", 0.0)
    results = Parallel(n_jobs, return_as="generator_unordered", batch_size=1)(
        delayed(run)(data[job["dataset"]], **job) for job in pending
    )
    for count, found in enumerate(results, 1):
        records[key(found[0]._asdict())] = [record._asdict() for record in found]
        write_csv(pd.DataFrame(chain(*records.values())), journal)
        progress(f"run {count} of {len(pending)}", count / len(pending))
    return pd.DataFrame(chain(*(records[key(job)] for job in jobs)))


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    with storage.replacing(path) as file:
        frame.to_csv(file, index=False, lineterminator="\n")


def is_result(path: Path) -> bool:
    """Whether an experiment wrote this file."""
    with path.open("rb") as file:
        return file.read(20).startswith((b"dataset,model,", b"table,dataset,"))


@threadpool_limits.wrap(1)
def timed(work: Callable[..., Result], *arguments: Any) -> tuple[Result, float]:
    """Work on one thread, and give its CPU time, which other runs on the same machine hardly affect."""
    with parallel_config("sequential"):  # on a Dask worker, even n_jobs=1 would send work elsewhere
        start = _clock()
        return work(*arguments), _clock() - start
