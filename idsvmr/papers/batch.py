"""Make an experiment's runs on many cores, and keep each one as soon as it is finished."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from joblib import Parallel, delayed

from idsvmr import storage
from idsvmr.base.progress import Progress
from idsvmr.papers.datasets import Dataset

Record = dict[Any, Any]


class Batch(NamedTuple):
    """`run(data, **job)` gives a job's records, which repeat the job's own fields. One is "dataset"."""

    run: Callable[..., list[Any]]
    jobs: Sequence[Record]

    def complete(
        self, data: Mapping[str, Dataset], journal: Path, resume: bool, n_jobs: int, progress: Progress
    ) -> pd.DataFrame:
        """The records of all jobs, in their order. With `resume`, those in `journal` are not made again.

        The journal keeps the records of other jobs, so that a short experiment does not erase a long one.
        """
        records = self._by_job(pd.read_csv(journal).to_dict("records") if journal.exists() else [])
        pending = [job for job in self.jobs if not resume or self._key(job) not in records]
        progress("running", 0.0)
        results = Parallel(n_jobs, return_as="generator_unordered", batch_size=1)(
            delayed(self.run)(data[job["dataset"]], **job) for job in pending
        )
        for count, found in enumerate(results, 1):
            records |= self._by_job(record._asdict() for record in found)
            write_csv(pd.DataFrame(chain(*records.values())), journal)
            progress(f"run {count} of {len(pending)}", count / len(pending))
        return pd.DataFrame(chain(*(records[self._key(job)] for job in self.jobs)))

    def _by_job(self, records: Iterable[Record]) -> dict[tuple[Any, ...], list[Record]]:
        groups = defaultdict(list)
        for record in records:
            groups[self._key(record)].append(record)
        return groups

    def _key(self, record: Record) -> tuple[Any, ...]:
        return tuple(record[name] for name in self.jobs[0])


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    with storage.replacing(path) as file:
        frame.to_csv(file, index=False, lineterminator="\n")


def is_result(path: Path) -> bool:
    """Whether an experiment wrote this file."""
    with path.open("rb") as file:
        return file.read(20).startswith((b"dataset,model,", b"table,dataset,"))
