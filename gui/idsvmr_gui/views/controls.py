"""The settings: the kernel, a box for each whole number that a kernel has, and sliders."""

import math
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QComboBox, QGridLayout, QLabel, QLineEdit, QSlider, QSpinBox, QWidget

from idsvmr.base import SYMBOLS, declarations, rounded
from idsvmr.kernels.definitions import NAMES, Kernel
from idsvmr.replay import Axis, Scene
from idsvmr.replay.c_paths import C_RANGE
from idsvmr.settings import Settings
from idsvmr_gui.session import Session
from idsvmr_gui.views.widgets import having

_NOTCHES = 200
_ROOM = 20  # a factor
_DECLARED = declarations(Settings)


def _slider_ranges(scene: Scene) -> dict[str, tuple[float, float]]:
    """The settings that have a slider, and its ends in this scene. It is logarithmic unless one is 0."""
    return {
        "C": C_RANGE,
        "epsilon": (0.0, 0.4 * _ordinary_span(scene.columns.target)),
        "gamma": _gammas(scene),
    }


def _ordinary_span(target: Axis) -> float:
    """A scaled target spans about 1, but for its tails."""
    return target.span if (target.offset, target.scale) == (0, 1) else min(target.span, 1.0)


def _gammas(scene: Scene) -> tuple[float, float]:
    """Long tails make the rows seem far apart, so there is always room on each side of the first γ."""
    far = max(sum(axis.span**2 for axis in scene.columns.inputs) / 2, 1e-12)  # a long squared distance
    first = scene.start.gamma or 1 / far
    return min(0.05 / far, first / _ROOM), max(500 / far, first * _ROOM)


def _tip(name: str) -> str:
    """The first sentence of the setting's help."""
    text = _DECLARED[name].help.split(". ")[0].removesuffix(".")
    return f"{text}. A change has no path, so it is a cut" if name in ("kernel", *Kernel._fields) else text


class SettingSlider:
    """A label, a slider and a field for one number."""

    def __init__(self, session: Session, name: str) -> None:
        self._retune, self._logarithmic, self._ends = partial(session.retune, name), False, (0.0, 1.0)
        self.slider = having(QSlider(Qt.Orientation.Horizontal), maximum=_NOTCHES, singleStep=4, pageStep=20)
        self.field = QLineEdit(alignment=Qt.AlignmentFlag.AlignRight)
        self.widgets = QLabel(SYMBOLS.get(name, name)), self.slider, self.field
        for widget in self.widgets:
            having(widget, toolTip=_tip(name), accessibleName=name)
        self.slider.valueChanged.connect(self._slid)
        self.slider.sliderReleased.connect(session.end_gesture)
        self.field.editingFinished.connect(self._typed)
        self.field.returnPressed.connect(self.field.clearFocus)

    def display(self, value: float, low: float, high: float) -> None:
        if self.slider.isSliderDown():
            return
        self._logarithmic = low > 0
        start, at, end = map(math.log if low > 0 else float, (low, min(max(value, low), high), high))
        self._ends = start, end
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(_NOTCHES * (at - start) / (end - start)))
        if not self.field.isModified():
            self.field.setText(rounded(value, 4))

    def _slid(self, notch: int) -> None:
        value = self._ends[0] + (self._ends[1] - self._ends[0]) * notch / _NOTCHES
        self.field.setText(rounded(math.exp(value) if self._logarithmic else value))
        self._retune(float(self.field.text()), live=self.slider.isSliderDown())

    def _typed(self) -> None:
        if self.field.isModified():
            self.field.setModified(False)
            value: float | str = self.field.text()
            with suppress(ValueError):  # the model says what is wrong with it
                value = float(value)
            self._retune(value)


class Controls(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, grid = session, QGridLayout(self)
        self.kernel = having(QComboBox(), accessibleName="Kernel", toolTip=_tip("kernel"))
        self.kernel.addItems(NAMES)
        self.kernel.textActivated.connect(partial(session.retune, "kernel"))
        grid.addWidget(QLabel("kernel"), 0, 0, 1, 2)
        grid.addWidget(self.kernel, 0, 2)
        whole = [name for name in Kernel._field_defaults if _DECLARED[name].values.kind is int]
        self.boxes = {name: QSpinBox(prefix=f"{name} ", maximum=100) for name in whole}
        for column, (name, box) in enumerate(self.boxes.items(), 3):
            box.setKeyboardTracking(False)
            box.valueChanged.connect(partial(session.retune, name))
            grid.addWidget(box, 0, column)
        self.sliders = {name: SettingSlider(session, name) for name in _slider_ranges(session.scene)}
        for line, each in enumerate(self.sliders.values(), 1):
            for widget, column, span in zip(each.widgets, (0, 1, 3), (1, 2, 1), strict=True):
                grid.addWidget(widget, line, column, 1, span)
        grid.setColumnStretch(2, 1)
        session.view.style.pad(grid)
        session.view.style.follow(self._restyle)
        session.history_changed.connect(self._display)
        session.solver.idle.connect(self._display)

    def _display(self) -> None:
        if self._session.solver.busy:  # keep showing the value that is being solved for
            return
        state = self._session.scene.state
        values, used = state.settings.parameters, state.kernel.settings
        self.kernel.setCurrentText(state.kernel.name)
        for name, box in self.boxes.items():
            with QSignalBlocker(box):
                having(box, value=values[name], visible=name in used)
        for name, ends in _slider_ranges(self._session.scene).items():
            if name in values:  # a word such as "auto" is shown as the number that it stands for
                value = getattr(state.kernel, name) if isinstance(values[name], str) else values[name]
                self.sliders[name].display(value, *ends)
            for widget in self.sliders[name].widgets:
                having(widget, visible=name in values, enabled=name in used or name not in Kernel._fields)

    def _restyle(self) -> None:
        for field in (*self.boxes.values(), *(each.field for each in self.sliders.values())):
            field.setFixedWidth(round(5.4 * self._session.view.style.em))
