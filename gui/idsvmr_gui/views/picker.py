"""The class, or the target, that a click gives a new point."""

from itertools import cycle
from typing import Any

from PySide6.QtCore import QSize
from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QHBoxLayout, QWidget

from idsvmr.replay.projections import Surface, projection_for
from idsvmr_gui.views.look import Look
from idsvmr_gui.views.painting import having, plain_label
from idsvmr_gui.views.spotlight import Spotlight


class Picker(QWidget):
    def __init__(self, spotlight: Spotlight, look: Look) -> None:
        super().__init__()
        self._spotlight, self._look, self._label = spotlight, look, plain_label()
        self.classes = having(
            QComboBox(), accessibleName="Class of new points", toolTip="Keys 1 to 9 also choose a class"
        )
        self.value = having(
            QDoubleSpinBox(), accessibleName="Target of new points", decimals=3, minimum=-1e12, maximum=1e12
        )
        self.value.editingFinished.connect(self.value.clearFocus)
        self.classes.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.classes.setMinimumContentsLength(9)
        row = QHBoxLayout(self)
        look.pad(row, down=0)
        for widget in (self._label, self.classes, self.value):
            row.addWidget(widget)
        spotlight.scene_changed.connect(self._fill)
        look.changed.connect(self._restyle)
        self._fill()

    @property
    def target(self) -> Any:
        columns = self._spotlight.scene.columns
        return (
            columns.labels[self.classes.currentIndex()]
            if columns.labels
            else columns.target.solved(self.value.value())
        )

    def choose(self, code: int) -> None:
        if code < self.classes.count():
            self.classes.setCurrentIndex(code)

    def _restyle(self) -> None:
        self.value.setMaximumWidth(7 * self._look.em)
        self.classes.setIconSize(QSize(self._look.size, self._look.size))
        for code, colour in zip(range(self.classes.count()), cycle(self._look.theme.classes)):
            swatch = QPixmap(64, 64)
            swatch.fill(QColor(colour))
            self.classes.setItemIcon(code, QIcon(swatch))

    def _fill(self) -> None:
        columns = self._spotlight.scene.columns
        self.classes.clear()
        self.classes.addItems(columns.label_names)
        self._restyle()
        target, projection = columns.target, projection_for(columns)
        self.value.setValue(target.shown(target.low + 0.9 * target.span))
        self.value.setSingleStep(target.scale * target.span / 10)
        by_class, by_value = bool(columns.labels) and projection.shows_inputs, isinstance(projection, Surface)
        self.classes.setVisible(by_class)
        self.value.setVisible(by_value)
        self._label.setText("A click adds class" if by_class else "A click adds the target")
        self._label.setVisible(by_class or by_value)
