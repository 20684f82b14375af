"""Play, step, scrub and speed."""

from collections.abc import Iterable

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QLabel, QSlider, QToolBar

from idsvmr.replay import SPEEDS
from idsvmr_gui.session import Session
from idsvmr_gui.views.widgets import having

_NOTCHES = 20  # of the scrubber, for each step


class PlaybackBar(QToolBar):
    def __init__(self, session: Session, actions: Iterable[QAction]) -> None:
        super().__init__("Playback", movable=False)
        self._session = session
        self.addActions(list(actions))
        self.scrubber = having(QSlider(Qt.Orientation.Horizontal), singleStep=_NOTCHES, pageStep=5 * _NOTCHES)
        self.scrubber.setAccessibleName("Position in the history")
        self.scrubber.setToolTip("Drag to go through the whole history")
        self.scrubber.valueChanged.connect(lambda notch: session.seek(notch / _NOTCHES))
        self.counter = QLabel(alignment=Qt.AlignmentFlag.AlignCenter, margin=4)
        self.speed = having(QComboBox(), toolTip="Speed. A long path also speeds up by itself")
        self.speed.setAccessibleName("Speed")
        self.speed.addItems([f"{speed:g}×" for speed in SPEEDS])
        self.speed.activated.connect(session.set_speed)
        for widget in (self.scrubber, self.counter, self.speed):
            self.addWidget(widget)
        session.moved.connect(self._display)

    def _display(self) -> None:
        playback, step = self._session.playback, self._session.view.moment.step
        length = playback.scene.length
        with QSignalBlocker(self.scrubber):
            having(self.scrubber, maximum=length * _NOTCHES, value=round(playback.position * _NOTCHES))
        self.scrubber.setEnabled(length > 0)
        widest = self.counter.fontMetrics().horizontalAdvance(f"step {length:,} of {length:,}")
        self.counter.setMinimumWidth(widest + self.counter.fontMetrics().height())
        self.counter.setText(f"step {step + 1:,} of {length:,}" if length else "")
        self.speed.setCurrentIndex(SPEEDS.index(playback.speed))
