"""A result that is kept up to date with the model on a thread of its own: the C path, or LIBSVM's fit."""

from collections.abc import Callable
from operator import is_
from typing import Any

from idsvmr.base import Progress
from idsvmr.model import State
from idsvmr_gui.session import Session


class BackgroundTask:
    """Calls `show` with None when `work` starts on a new model, then with its result or why there is none."""

    def __init__(
        self,
        session: Session,
        task: str,
        work: Callable[[State, Progress], Any],
        show: Callable[[Any], None],
        same_result: Callable[[State, State], bool] = is_,
    ) -> None:
        self._view, self._task, self._work, self._show = session.view, task, work, show
        self._same_result, self._wanted, self._worker = same_result, False, session.new_worker()
        self._state: State | None = None
        session.history_changed.connect(self._follow)
        session.cancelling.connect(self._cancel)
        self._worker.failed.connect(lambda _, error: show(session.worded(error)))

    def want(self, wanted: bool) -> None:
        self._wanted = wanted
        self._follow()

    def _cancel(self) -> None:
        if self._worker.busy:
            self._state = None
            self._show("Cancelled.")

    def _follow(self) -> None:
        state = self._view.scene.state if self._wanted else None
        if state is self._state or (state and self._state and self._same_result(state, self._state)):
            return
        self._state = state
        self._worker.cancel()
        self._show(None)
        if state:
            self._worker.run(self._task, lambda progress: self._work(state, progress), self._show)
