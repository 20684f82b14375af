"""The class, or the target, that a click gives a new point."""

from itertools import cycle
from typing import Any

from PySide6.QtCore import QSize
from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QHBoxLayout, QWidget

from idsvmr.replay import Regions, Surface
from idsvmr_gui.view_state import ViewState
from idsvmr_gui.views.widgets import filled, having, plain_label


class TargetPicker(QWidget):
    def __init__(self, view: ViewState) -> None:
        super().__init__()
        self._view, self._style, self._label = view, view.style, plain_label()
        self.classes = having(QComboBox(), accessibleName="Class of new points", minimumContentsLength=9)
        self.classes.setToolTip("Keys 1 to 9 also choose a class")
        self.value = QDoubleSpinBox(decimals=3, minimum=-1e12, maximum=1e12)
        self.value.setAccessibleName("Target of new points")
        self.value.editingFinished.connect(self.value.clearFocus)
        self.classes.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        view.style.pad(filled(QHBoxLayout(self), self._label, self.classes, self.value), down=0)
        view.scene_changed.connect(self._fill)
        view.style.changed.connect(self._restyle)
        self._fill()

    @property
    def target(self) -> Any:
        labels, axis = self._view.scene.columns.labels, self._view.scene.columns.target
        return labels[self.classes.currentIndex()] if labels else axis.scaled(self.value.value())

    def choose(self, code: int) -> None:
        if code < self.classes.count():
            self.classes.setCurrentIndex(code)

    def _restyle(self) -> None:
        self.value.setMaximumWidth(7 * self._style.em)
        self.classes.setIconSize(QSize(self._style.size, self._style.size))
        for code, colour in zip(range(self.classes.count()), cycle(self._style.theme.classes)):
            swatch = QPixmap(64, 64)
            swatch.fill(QColor(colour))
            self.classes.setItemIcon(code, QIcon(swatch))

    def _fill(self) -> None:
        columns = self._view.scene.columns
        self.classes.clear()
        self.classes.addItems(columns.label_names)
        self._restyle()
        target, projection = columns.target, self._view.projection
        self.value.setValue(target.shown(target.low + 0.9 * target.span))
        self.value.setSingleStep(target.scale * target.span / 10)
        by_class, by_value = isinstance(projection, Regions), isinstance(projection, Surface)
        self.classes.setVisible(by_class)
        self.value.setVisible(by_value)
        self._label.setText("A click adds class" if by_class else "A click adds the target")
        self._label.setVisible(by_class or by_value)
