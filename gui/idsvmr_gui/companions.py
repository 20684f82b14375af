"""Work that follows the model in force, on threads of its own: the C path and LIBSVM's answer."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject

from idsvmr.base.progress import Progress
from idsvmr.model.state import State
from idsvmr_gui.session import Session
from idsvmr_gui.worker import Worker


class Companion(QObject):
    """Keeps `show` supplied with what `work` makes of the model: a result, an excuse, or None meanwhile."""

    def __init__(
        self,
        session: Session,
        task: str,
        work: Callable[[State, Progress], Any],
        show: Callable[[Any], None],
        alike: Callable[[State, State], bool] = lambda a, b: a is b,
    ) -> None:
        super().__init__()
        self._session, self._task, self._work, self._show, self._alike = session, task, work, show, alike
        self.worker = Worker()
        self._wanted = False
        self._state: State | None = None
        session.history_changed.connect(self._follow)
        self.worker.failed.connect(lambda _, cause: show(cause))

    def want(self, wanted: bool) -> None:
        self._wanted = wanted
        self._follow()

    def cancel(self) -> None:
        if self.worker.busy:
            self.worker.cancel()
            self._state = None
            self._show("Cancelled.")

    def _follow(self) -> None:
        state = self._session.scene.state if self._wanted else None
        if state is self._state or (state and self._state and self._alike(state, self._state)):
            return
        self._state = state
        self.worker.cancel()
        self._show(None)
        if state:
            self.worker.run(self._task, lambda progress: self._work(state, progress), self._show)
