"""What a long computation is given: threads to use, and a callback that shows progress and may cancel it."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

#: Is told a stage's name and the share of the work that is done, from 0 to 1. It may raise, to cancel.
Progress = Callable[[str, float], object]
_limiting = threading.Lock()  # BLAS's limit is the whole process's, so only one caller may change it


@dataclass
class WorkContext:
    progress: Progress | None = None
    threads: int = 1
    part: tuple[int, int] = (0, 1)  # which of how many equal parts of the work is under way
    _stage: str = "preparing"
    _share: float = 0.0

    def advance(self, stage: str, share: float) -> None:
        """Report that this share of the present part is done."""
        self._stage, self._share = stage, share
        self.allow_cancel()

    def allow_cancel(self) -> None:
        """Repeat the last report, which gives the callback a chance to raise."""
        if self.progress:
            self.progress(self._stage, (self.part[0] + self._share) / self.part[1])

    def for_subtask(self) -> "WorkContext":
        """A context whose work can be cancelled, but whose own stages are not shown."""
        return WorkContext(lambda *_: self.allow_cancel(), self.threads)

    def run_in_spans(self, task: Callable[[slice], None], count: int, length: int) -> None:
        """Run `task` on slices of `length` that cover range(count), on as many threads as allowed."""
        spans = [slice(start, start + length) for start in range(0, count, length)]
        if self.threads == 1 or len(spans) == 1:
            for span in spans:
                task(span)
                self.allow_cancel()
            return
        from concurrent.futures import ThreadPoolExecutor  # it loads logging, which --help does not need

        pool = ThreadPoolExecutor(self.threads)
        try:
            for _ in pool.map(task, spans):
                self.allow_cancel()
        finally:
            pool.shutdown(cancel_futures=True)


@contextmanager
def blas_on_one_thread() -> Iterator[None]:
    """Products that several threads ask for at once take far longer if BLAS shares them out too."""
    if not _limiting.acquire(blocking=False):
        yield
        return
    try:
        with _libraries().limit(limits=1, user_api="blas"):
            yield
    finally:
        _limiting.release()


@cache
def _libraries() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
