"""Play, step, scrub and speed."""

from collections.abc import Iterable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QLabel, QSlider, QToolBar

from idsvmr.replay.playback import SPEEDS, Playback
from idsvmr_gui.views.painting import having

_NOTCHES = 20  # to a beat


class Transport(QToolBar):
    scrubbed = Signal(float)
    speed_chosen = Signal(float)

    def __init__(self, actions: Iterable[QAction]) -> None:
        super().__init__("Playback", movable=False)
        self.addActions(list(actions))
        self.scrubber = having(QSlider(Qt.Orientation.Horizontal), singleStep=_NOTCHES, pageStep=5 * _NOTCHES)
        self.scrubber.setAccessibleName("Position in the history")
        self.scrubber.setToolTip("Drag to go through the whole history")
        self.scrubber.valueChanged.connect(lambda notch: self.scrubbed.emit(notch / _NOTCHES))
        self.counter = QLabel(alignment=Qt.AlignmentFlag.AlignCenter, margin=4)
        self.speed = having(
            QComboBox(), toolTip="Speed. A long path also speeds up by itself", accessibleName="Speed"
        )
        self.speed.addItems([f"{speed:g}×" for speed in SPEEDS])
        self.speed.activated.connect(lambda index: self.speed_chosen.emit(SPEEDS[index]))
        for widget in (self.scrubber, self.counter, self.speed):
            self.addWidget(widget)

    def display(self, playback: Playback, beat: int) -> None:
        length = playback.scene.length
        self.scrubber.blockSignals(True)
        self.scrubber.setMaximum(length * _NOTCHES)
        self.scrubber.setValue(round(playback.position * _NOTCHES))
        self.scrubber.blockSignals(False)
        self.scrubber.setEnabled(length > 0)
        widest = self.counter.fontMetrics().horizontalAdvance(f"step {length:,} of {length:,}")
        self.counter.setMinimumWidth(widest + self.counter.fontMetrics().height())
        self.counter.setText(f"step {beat + 1:,} of {length:,}" if length else "")
        self.speed.setCurrentIndex(SPEEDS.index(playback.speed))
