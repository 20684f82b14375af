"""Sharing a search's folds and walks among joblib's workers."""

from collections.abc import Callable, Iterable
from time import perf_counter
from typing import Any

import numpy as np
from joblib import Parallel, delayed

from idsvmr.base import Progress

_USUAL_CALLS = 14  # for the progress bar


class Sharer:
    """Runs calls here at first, since starting other processes takes longer than a small search."""

    def __init__(self, n_jobs: int, patience: float, progress: Progress) -> None:
        self._n_jobs, self._patience, self._progress = n_jobs, patience, progress
        self._done = 0
        self._started: float | None = None  # after the first call, which may have compiled the solver

    def map(self, work: Callable[..., Any], arguments: Iterable[tuple[Any, ...]]) -> list[Any]:
        waiting, results = list(arguments), []
        while waiting and (self._n_jobs == 1 or len(waiting) == 1 or not self._is_time_to_share()):
            results.append(work(*waiting.pop(0), poll=self._report))
            self._started, self._done = self._started or perf_counter(), self._done + 1
        if waiting:
            calls = (delayed(work)(*each) for each in waiting)
            for result in Parallel(self._n_jobs, return_as="generator", batch_size=1)(calls):
                results.append(result)
                self._done += 1
                self._report()
        return results

    def _is_time_to_share(self) -> bool:
        return self._started is not None and perf_counter() - self._started >= self._patience

    def _report(self) -> None:
        """The number of walks is not known beforehand, so the share only nears 1."""
        self._progress("tuning", float(np.tanh(self._done / _USUAL_CALLS)))
