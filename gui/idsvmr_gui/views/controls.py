"""The settings: a kernel, and sliders for C, ε and γ."""

import math
from contextlib import suppress
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QComboBox, QGridLayout, QLabel, QLineEdit, QSlider, QSpinBox, QWidget

from idsvmr.kernels.definitions import NAMES
from idsvmr.replay.c_paths import C_RANGE
from idsvmr.replay.edits import SYMBOLS
from idsvmr.replay.scene import Scene
from idsvmr.replay.words import rounded
from idsvmr_gui.views.look import Look
from idsvmr_gui.views.painting import having

_NOTCHES = 200
_TIPS = {
    "C": "The cost of an error, and so the bound on every θ",
    "epsilon": "The error that costs nothing: half the tube's width",
    "gamma": "How local the kernel is. It has no path, so a change is a cut",
}


class Dial(QObject):
    """A slider and a field for one number."""

    turned = Signal(str, object, bool)  # the setting, its value, and whether the slider is being dragged

    def __init__(self, name: str, logarithmic: bool) -> None:
        super().__init__()
        self.name, self._logarithmic, self._ends = name, logarithmic, (1.0, 2.0)
        self.label = QLabel(SYMBOLS.get(name, name))
        self.slider = having(QSlider(Qt.Orientation.Horizontal), maximum=_NOTCHES, singleStep=4, pageStep=20)
        self.field = QLineEdit(alignment=Qt.AlignmentFlag.AlignRight)
        for widget in self.widgets:
            widget.setToolTip(_TIPS[name])
            widget.setAccessibleName(name)
        self.slider.valueChanged.connect(self._slid)
        self.field.editingFinished.connect(self._typed)
        self.field.returnPressed.connect(self.field.clearFocus)

    @property
    def widgets(self) -> tuple[QWidget, ...]:
        return self.label, self.slider, self.field

    def display(self, value: float, low: float, high: float) -> None:
        if self.slider.isSliderDown():
            return
        warp = math.log if self._logarithmic else float
        self._ends = warp(low), warp(high)
        self.slider.blockSignals(True)
        share = (warp(min(max(value, low), high)) - warp(low)) / (warp(high) - warp(low))
        self.slider.setValue(round(_NOTCHES * share))
        self.slider.blockSignals(False)
        if not self.field.isModified():
            self.field.setText(rounded(value, 4))

    def _slid(self, notch: int) -> None:
        value = self._ends[0] + (self._ends[1] - self._ends[0]) * notch / _NOTCHES
        self.field.setText(rounded(math.exp(value) if self._logarithmic else value))
        self.turned.emit(self.name, float(self.field.text()), self.slider.isSliderDown())

    def _typed(self) -> None:
        if self.field.isModified():
            self.field.setModified(False)
            value: float | str = self.field.text()
            with suppress(ValueError):  # the model says what is wrong with it
                value = float(value)
            self.turned.emit(self.name, value, False)


def _gamma_of(scene: Scene) -> float:
    """A linear kernel has no γ of its own, so the one that awaits another kernel is shown."""
    gamma = scene.state.settings.gamma
    return scene.state.gamma if isinstance(gamma, str) else gamma


class Controls(QWidget):
    changed = Signal(str, object, bool)
    released = Signal()

    def __init__(self, look: Look) -> None:
        super().__init__()
        self._look = look
        self.kernel = having(
            QComboBox(), accessibleName="Kernel", toolTip="A change of kernel has no path, so it is a cut"
        )
        self.kernel.addItems(NAMES)
        self.kernel.textActivated.connect(lambda name: self.changed.emit("kernel", name, False))
        self.degree = having(QSpinBox(), minimum=0, maximum=100, prefix="degree ", keyboardTracking=False)
        self.degree.valueChanged.connect(lambda degree: self.changed.emit("degree", degree, False))
        self.dials = {name: Dial(name, logarithmic=name != "epsilon") for name in _TIPS}
        grid = QGridLayout(self)
        look.pad(grid)
        grid.addWidget(QLabel("kernel"), 0, 0, 1, 2)
        grid.addWidget(self.kernel, 0, 2)
        grid.addWidget(self.degree, 0, 3)
        for line, dial in enumerate(self.dials.values(), 1):
            grid.addWidget(dial.label, line, 0)
            grid.addWidget(dial.slider, line, 1, 1, 2)
            grid.addWidget(dial.field, line, 3)
            dial.turned.connect(self.changed)
            dial.slider.sliderReleased.connect(self.released)
        grid.setColumnStretch(2, 1)
        look.changed.connect(self._restyle)
        self._restyle()

    def display(self, scene: Scene) -> None:
        settings, span = scene.state.settings, scene.columns.target.span
        reach = max(sum(axis.span**2 for axis in scene.columns.inputs) / 2, 1e-12)
        values: dict[str, tuple[Any, ...]] = {
            "C": (settings.C, *C_RANGE),
            "epsilon": (settings.epsilon, 0.0, 0.4 * span),
            "gamma": (_gamma_of(scene), 0.05 / reach, 500 / reach),
        }
        for name, dial in self.dials.items():
            dial.display(*values[name])
        for widget in self.dials["epsilon"].widgets:
            widget.setVisible(not settings.classifies)
        for widget in self.dials["gamma"].widgets:
            widget.setEnabled(settings.kernel != "linear")
        self.kernel.setCurrentText(settings.kernel)
        self.degree.blockSignals(True)
        self.degree.setValue(settings.degree)
        self.degree.blockSignals(False)
        self.degree.setVisible(settings.kernel == "poly")

    def _restyle(self) -> None:
        for field in (self.degree, *(dial.field for dial in self.dials.values())):
            field.setFixedWidth(round(5.4 * self._look.em))
