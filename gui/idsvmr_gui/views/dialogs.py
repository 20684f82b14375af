"""Questions and messages. None of them reads its text as HTML."""

from collections.abc import Callable
from typing import Any, get_args

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QHBoxLayout,
    QInputDialog,
    QLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QMessageBox,
    QPushButton,
    QScrollArea,
    QSpinBox,
    QWidget,
)

from idsvmr.base import Floats, printable
from idsvmr.io.table import Table
from idsvmr.replay import Columns
from idsvmr.tables.settings import TableSettings, Task
from idsvmr_gui.views.widgets import filled, having, plain_label

Button = QMessageBox.StandardButton
_Choice = QDialogButtonBox.StandardButton
_MOST_ROWS = 20_000  # that a batch or a window may be given
_ON_INPUTS = """Ids and the column that dates the rows start unticked.
One or two inputs are drawn as a curve or a surface."""


def tell(parent: QWidget, title: str, text: str, icon: QMessageBox.Icon = QMessageBox.Icon.Warning) -> None:
    _message(parent, icon, title, text, Button.Ok).open()


def ask_to_save(parent: QWidget) -> Button:
    text, buttons = "Save this scene and its history first?", Button.Save | Button.Discard | Button.Cancel
    return Button(_message(parent, QMessageBox.Icon.Question, "Unsaved work", text, buttons).exec())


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
        self.buttons = QDialogButtonBox(_Choice.Ok | _Choice.Cancel)
        self.ok = self.buttons.button(_Choice.Ok)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)


class RowDialog(_Form):
    """A row, typed in the units of the file."""

    def __init__(self, parent: QWidget, columns: Columns, x: Floats, y: Any) -> None:
        super().__init__(parent, "Add a row")
        self._columns, self.fields, self.classes = columns, list[QLineEdit](), QComboBox()
        form = QFormLayout(page := QWidget())
        for axis, value in zip(columns.numeric, (*x, y), strict=False):
            field = having(QLineEdit(axis.text(value, 8)), accessibleName=axis.name)
            field.setPlaceholderText("2024-01-31 09:30" if axis.is_date else "a number")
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
        values = np.array([axis.typed(field.text()) for axis, field in typed])
        return (values, labels[self.classes.currentIndex()]) if labels else (values[:-1], values[-1])

    def _check(self) -> None:
        try:
            self.row()
        except ValueError:
            self.ok.setEnabled(False)
        else:
            self.ok.setEnabled(True)


class ColumnsDialog(_Form):
    """Which columns of a table to learn from, and whether to play its rows as a stream."""

    def __init__(
        self,
        parent: QWidget,
        table: Table,
        target: str | None,
        set_aside: Callable[[str], set[str]],
        window: int,
    ) -> None:
        """`set_aside` gives the columns that start unticked, for a target."""
        super().__init__(parent, "Choose columns")
        names, rows = list(table.frame.columns), len(table.frame)
        self._set_aside, self._aside = set_aside, set[str]()
        self.target, self.task, self.inputs = QComboBox(), QComboBox(), QListWidget()
        self.target.setPlaceholderText("choose the column to predict")
        self.target.addItems([printable(name) for name in names])
        self.target.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.target.setCurrentIndex(-1 if target is None else names.index(target))
        self.task.addItems(["guess from the target", *get_args(Task)])
        self._items = {name: QListWidgetItem(printable(name), self.inputs) for name in names}
        self.streamed = QCheckBox(f"&Play the {rows:,} rows as a stream, holding the newest")
        self.window_rows = having(QSpinBox(), minimum=1, maximum=_MOST_ROWS, value=window, enabled=False)
        everything, nothing = QPushButton("&All", autoDefault=False), QPushButton("&None", autoDefault=False)
        self.form.addRow("&Target", self.target)
        self.form.addRow("Tas&k", self.task)
        self.form.addRow("&Inputs", self.inputs)
        self.form.addRow("", _side_by_side(everything, nothing))
        self.form.addRow("", plain_label(_ON_INPUTS))
        self.form.addRow("", _side_by_side(self.streamed, self.window_rows))
        self.form.addRow(self.buttons)
        everything.clicked.connect(lambda: self._tick_all(Qt.CheckState.Checked))
        nothing.clicked.connect(lambda: self._tick_all(Qt.CheckState.Unchecked))
        self.streamed.toggled.connect(self.window_rows.setEnabled)
        self.target.currentIndexChanged.connect(self._follow_target)
        self.inputs.itemChanged.connect(self._check)
        self._tick_all(Qt.CheckState.Checked)
        self._follow_target()

    def settings(self) -> TableSettings:
        """All but the choice of inputs."""
        task: Any = self.task.currentText() if self.task.currentIndex() else None
        window = self.window_rows.value() if self.streamed.isChecked() else None
        return TableSettings(target=self._target(), task=task, window=window)

    def ticked(self) -> set[str]:
        """The target is hidden from the list, and does not count."""
        ticked = {name for name, item in self._items.items() if item.checkState() == Qt.CheckState.Checked}
        return ticked - {self._target()}

    def _target(self) -> str | None:
        return list(self._items)[k] if (k := self.target.currentIndex()) >= 0 else None

    def _follow_target(self) -> None:
        """Untick what this target sets aside, and tick what only the last did. Other ticks stay."""
        aside = set() if (target := self._target()) is None else self._set_aside(target)
        with QSignalBlocker(self.inputs):
            for name in aside ^ self._aside:
                self._items[name].setCheckState(
                    Qt.CheckState.Unchecked if name in aside else Qt.CheckState.Checked
                )
        self._aside = aside
        self._check()

    def _tick_all(self, state: Qt.CheckState) -> None:
        with QSignalBlocker(self.inputs):
            for item in self._items.values():
                item.setCheckState(state)
        self._check()

    def _check(self) -> None:
        for k, item in enumerate(self._items.values()):
            item.setHidden(k == self.target.currentIndex())
        self.ok.setEnabled(self._target() is not None and bool(self.ticked()))


def _side_by_side(*widgets: QWidget) -> QLayout:
    row = filled(QHBoxLayout(), *widgets)
    row.addStretch()
    return row
