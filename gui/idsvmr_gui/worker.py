"""Long work, done off the interface's thread, one job at a time."""

from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from threading import Event
from time import monotonic
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from idsvmr.base import Progress

Job = Callable[[Progress], Any]


class Worker(QObject):
    failed = Signal(str, object)  # the task, and the exception that stopped it
    started = Signal()
    idle = Signal()
    _ended = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.progress = "", 0.0  # the job's latest stage, and the share of it that is done
        self.since = 0.0  # when the job began
        self._pool = ThreadPoolExecutor(1)
        self._current: tuple[Future[Any], Event, str, Callable[[Any], None]] | None = None
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._current is not None

    def run(self, task: str, job: Job, then: Callable[[Any], None]) -> None:
        """Cancel any job under way and start this one. `then` gets its result on the interface's thread."""
        self.cancel()
        cancelled = Event()

        def report(stage: str, share: float) -> None:
            if cancelled.is_set():
                raise CancelledError
            self.progress = f"{task}: {stage}", share

        self.progress, self.since = (task, 0.0), monotonic()
        future = self._pool.submit(job, report)
        self._current = future, cancelled, task, then
        future.add_done_callback(self._ended.emit)
        self.started.emit()

    def cancel(self) -> None:
        """The job stops at its next report, and its result is dropped even if it gets that far."""
        if self._current:
            future, cancelled, _, _ = self._current
            self._current = None
            cancelled.set()
            future.cancel()

    def stop(self) -> None:
        self.cancel()
        self._pool.shutdown()

    def _deliver(self, future: Future[Any]) -> None:
        if self._current is None or self._current[0] is not future:
            return
        (_, _, task, then), self._current = self._current, None
        try:
            result = future.result()
        except (ValueError, OSError, MemoryError) as error:
            self.failed.emit(task, error)
        else:
            then(result)
        finally:
            self.idle.emit()
