"""The line above the canvas: a hint or a passing message, and the progress of work that proves long."""

from time import monotonic

from PySide6.QtCore import QTimer
from PySide6.QtGui import QCloseEvent, QPalette
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QPushButton, QWidget

from idsvmr.base import SYMBOLS, counted
from idsvmr_gui.session import Session
from idsvmr_gui.views.widgets import filled, having, plain_label

_BAR_DELAY = 0.3  # seconds of work before a progress bar is shown
_MESSAGE_MS = 10_000
_Role = QPalette.ColorRole


class Status(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._hint, self._message = session, "", ""
        self.line = plain_label(wrap=True)
        self.bar = having(QProgressBar(textVisible=False), maximumWidth=240)
        self.cancel = having(QPushButton("Cancel"), toolTip="Stop, and keep the model as it was (Esc)")
        self.cancel.clicked.connect(session.cancel)
        row = filled(QHBoxLayout(self), self.line, self.bar, self.cancel, stretching=self.line)
        session.view.style.pad(row, across=0.65, down=0.1)
        self._poll = QTimer(self, interval=100)
        self._fade = QTimer(self, interval=_MESSAGE_MS, singleShot=True)
        self._poll.timeout.connect(self._refresh)
        self._fade.timeout.connect(self._say)
        session.work_started.connect(self._poll.start)
        session.said.connect(self._say)
        session.moved.connect(self._update_hint)
        session.view.page_changed.connect(self._update_hint)

    def closeEvent(self, event: QCloseEvent) -> None:
        self._poll.stop()
        self._fade.stop()

    def _say(self, text: str = "") -> None:
        self._message = text
        if text:
            self._fade.start()
        self._refresh()

    def _update_hint(self) -> None:
        if (hint := _hint(self._session)) != self._hint:
            self._hint = hint
            self._refresh()

    def _refresh(self) -> None:
        busy = [worker for worker in self._session.workers if worker.busy]
        slow = [worker.progress for worker in busy if monotonic() - worker.since > _BAR_DELAY]
        stage, share = slow[0] if slow else ("", 0.0)
        self.line.setText(stage or self._message or self._hint)
        self.line.setForegroundRole(_Role.Link if self._message else _Role.WindowText)
        self.line.setMinimumHeight(self.cancel.sizeHint().height() if self.line.text() else 0)
        self.bar.setMaximum(100 if share or not slow else 0)  # 0 shows activity of unknown length
        self.bar.setValue(round(100 * share))
        for widget in (self.bar, self.cancel):
            widget.setVisible(bool(slow))
        self.line.setVisible(bool(self.line.text()))
        if not busy:
            self._poll.stop()


def _hint(session: Session) -> str:
    scene, playback, view = session.scene, session.playback, session.view
    if view.lesson:
        return ""
    if scene.waiting:
        return f"Space plays or pauses the stream, and → steps. {counted(scene.waiting, 'row')} to come."
    if playback.paused and playback.position < scene.length:
        return "Paused. Space plays on, ← and → take one step, and End goes to the latest model."
    if not view.projection.shows_inputs:
        return "Right-click a point to forget it, drag it to correct its target, or press A to add a row."
    settings = " or ".join(SYMBOLS.get(name, name) for name in view.frame.presentation.path_settings)
    return f"Click to add a point, right-click to forget one, drag to move one, or move {settings}."
