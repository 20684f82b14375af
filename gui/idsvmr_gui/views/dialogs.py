"""Questions and messages. None of them reads its text as HTML."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QLocale, Qt
from PySide6.QtGui import QDoubleValidator
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QHBoxLayout,
    QInputDialog,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QMessageBox,
    QPushButton,
    QScrollArea,
    QSpinBox,
    QWidget,
)

from idsvmr.base.arrays import Floats
from idsvmr.base.text import printable
from idsvmr.replay.columns import Columns
from idsvmr.tables.settings import TableSettings
from idsvmr_gui.views.painting import having, plain_label

Button = QMessageBox.StandardButton
_MOST_ROWS = 20_000


def tell(parent: QWidget, title: str, text: str, icon: QMessageBox.Icon = QMessageBox.Icon.Warning) -> None:
    _message(parent, icon, title, text, Button.Ok).open()


def ask_to_save(parent: QWidget) -> Button:
    buttons = Button.Save | Button.Discard | Button.Cancel
    box = _message(
        parent, QMessageBox.Icon.Question, "Unsaved work", "Save this scene and its history first?", buttons
    )
    return Button(box.exec())


def ask_count(
    parent: QWidget, title: str, text: str, value: int, then: Callable[[int], None], least: int = 1
) -> None:
    dialog = having(QInputDialog(parent), windowTitle=title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setLabelText(text)
    dialog.setIntRange(least, max(_MOST_ROWS, value))
    dialog.setIntValue(value)
    dialog.intValueSelected.connect(then)
    dialog.open()


def _message(parent: QWidget, icon: QMessageBox.Icon, title: str, text: str, buttons: Button) -> QMessageBox:
    box = QMessageBox(icon, title, text, buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


class _Form(QDialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.form = QFormLayout(self)
        self.buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        self.ok = self.buttons.button(QDialogButtonBox.StandardButton.Ok)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)


class RowDialog(_Form):
    """A row, typed in the units of the file."""

    def __init__(self, parent: QWidget, columns: Columns, x: Floats, y: Any) -> None:
        super().__init__(parent, "Add a row")
        self._columns, self.fields, self.classes = columns, list[QLineEdit](), QComboBox()
        page, validator, locale = QWidget(), QDoubleValidator(self), QLocale.c()
        locale.setNumberOptions(QLocale.NumberOption.RejectGroupSeparator)
        validator.setLocale(locale)
        form = QFormLayout(page)
        for axis, value in zip(columns.numeric, (*x, y), strict=False):
            field = having(QLineEdit(f"{axis.shown(value):.8g}"), accessibleName=axis.name)
            field.setValidator(validator)
            field.textChanged.connect(self._check)
            form.addRow(plain_label(printable(axis.name)), field)
            self.fields.append(field)
        if columns.labels:
            self.classes.addItems(columns.label_names)
            self.classes.setCurrentIndex(columns.labels.index(y))
            form.addRow(plain_label(printable(columns.target.name)), self.classes)
        scroller = QScrollArea(widgetResizable=True)
        scroller.setFrameShape(QScrollArea.Shape.NoFrame)
        scroller.setWidget(page)
        self.form.addRow(scroller)
        self.form.addRow(self.buttons)

    def row(self) -> tuple[Floats, Any]:
        labels, typed = self._columns.labels, zip(self._columns.numeric, self.fields, strict=True)
        values = np.array([axis.solved(float(field.text())) for axis, field in typed])
        return (values, labels[self.classes.currentIndex()]) if labels else (values[:-1], values[-1])

    def _check(self) -> None:
        self.ok.setEnabled(all(field.hasAcceptableInput() for field in self.fields))


class ColumnsDialog(_Form):
    """Which columns of a table to learn from, and whether to play its rows as a stream."""

    def __init__(self, parent: QWidget, names: list[str], rows: int, window: int) -> None:
        super().__init__(parent, "Choose columns")
        self._names, self.target, self.task, self.inputs = names, QComboBox(), QComboBox(), QListWidget()
        self.target.addItems([printable(name) for name in names])
        self.target.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.target.setCurrentIndex(len(names) - 1)
        self.task.addItems(["guess from the target", "regression", "classification"])
        for name in names:
            QListWidgetItem(printable(name), self.inputs).setCheckState(Qt.CheckState.Checked)
        self.streamed = QCheckBox(f"&Play the {rows:,} rows as a stream, holding the newest")
        self.window_rows = having(QSpinBox(), minimum=1, maximum=_MOST_ROWS, value=window, enabled=False)
        everything, nothing = QPushButton("&All", autoDefault=False), QPushButton("&None", autoDefault=False)
        self.form.addRow("&Target", self.target)
        self.form.addRow("Tas&k", self.task)
        self.form.addRow("&Inputs", self.inputs)
        self.form.addRow("", _side_by_side(everything, nothing))
        self.form.addRow("", plain_label("One or two inputs are drawn as a curve or a surface."))
        self.form.addRow("", _side_by_side(self.streamed, self.window_rows))
        self.form.addRow(self.buttons)
        everything.clicked.connect(lambda: self._tick_all(Qt.CheckState.Checked))
        nothing.clicked.connect(lambda: self._tick_all(Qt.CheckState.Unchecked))
        self.streamed.toggled.connect(self.window_rows.setEnabled)
        self.target.currentIndexChanged.connect(self._check)
        self.inputs.itemChanged.connect(self._check)
        self._check()

    def settings(self) -> TableSettings:
        target, ticked = self._names[self.target.currentIndex()], self._ticked()
        ignore = tuple(name for name in self._names if name != target and name not in ticked)
        task: Any = self.task.currentText() if self.task.currentIndex() else None
        settings = TableSettings(target=target, task=task, ignore=ignore)
        return replace(settings, window=self.window_rows.value()) if self.streamed.isChecked() else settings

    def _ticked(self) -> set[str]:
        items = ((name, self.inputs.item(k)) for k, name in enumerate(self._names))
        return {
            name for name, item in items if item.checkState() == Qt.CheckState.Checked and not item.isHidden()
        }

    def _tick_all(self, state: Qt.CheckState) -> None:
        self.inputs.blockSignals(True)
        for k in range(self.inputs.count()):
            self.inputs.item(k).setCheckState(state)
        self.inputs.blockSignals(False)
        self._check()

    def _check(self) -> None:
        for k in range(self.inputs.count()):
            self.inputs.item(k).setHidden(k == self.target.currentIndex())
        self.ok.setEnabled(bool(self._ticked()))


def _side_by_side(*widgets: QWidget) -> QHBoxLayout:
    row = QHBoxLayout()
    for widget in widgets:
        row.addWidget(widget)
    row.addStretch()
    return row
