"""The debugger: which step length won and why, the rates, and when to pause."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QShowEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QHeaderView,
    QTabWidget,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from idsvmr.replay import Overlay, StepInfo, diagnostics
from idsvmr.replay.diagnostics import Diagnosis, TableLine
from idsvmr.replay.libsvm import LibsvmFit, fit_libsvm
from idsvmr_gui.background import BackgroundTask
from idsvmr_gui.session import Session
from idsvmr_gui.views.widgets import filled, having, plain_label
from idsvmr_gui.worker import Worker

_ROW = Qt.ItemDataRole.UserRole
_LIBSVM = "LIBSVM, on the latest rows"
_TABS = {
    "Steps": "Every limit on this step's length. The shortest wins",
    "β": "How fast w₀ and each θ of S move",
    "Margin rate": "How fast the other rows' margins move: the paper's γ",
}


class Debugger(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        view = self._view = session.view
        self._style, self.worker = view.style, Worker()
        self._examined: object = None
        self._watched: int | None = None
        self.verdict, self.health, self.libsvm_gap = (plain_label(wrap=True) for _ in range(3))
        self.health.setToolTip("Recomputed from the rows. The condition is that of the solver's matrix")
        self.verdict.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.tabs, self.tables = QTabWidget(usesScrollButtons=False), [self._table() for _ in _TABS]
        for table, (title, tip) in zip(self.tables, _TABS.items(), strict=True):
            self.tabs.setTabToolTip(self.tabs.addTab(table, title), tip)
        self.on_row, self.on_empty = QCheckBox(), QCheckBox("Pause when S empties")
        self.libsvm = QCheckBox("Overlay LIBSVM's answer")
        self.on_row.setToolTip("Select a row first, in any view")
        self.libsvm_gap.hide()
        column = filled(QVBoxLayout(self), self.verdict, self.tabs, self.health, stretching=self.tabs)
        view.style.pad(filled(column, self.on_row, self.on_empty, self.libsvm, self.libsvm_gap))
        self._libsvm_task = BackgroundTask(session, "Asking LIBSVM", fit_libsvm, self._show_libsvm)
        self.libsvm.toggled.connect(self._libsvm_task.want)
        session.playback.breaks = self._breaks
        self.on_row.toggled.connect(self._show_selection)
        self.worker.idle.connect(self._examine)
        view.style.changed.connect(self._refresh)
        view.changed.connect(self._examine)
        view.selection_changed.connect(self._show_selection)
        view.scene_changed.connect(lambda: self.on_row.setChecked(False))
        self._show_selection()

    def _breaks(self, info: StepInfo) -> bool:
        if info.empties and self.on_empty.isChecked():
            return True
        return self.on_row.isChecked() and info.row == self._watched and info.kind != "edit"

    def _show_libsvm(self, answer: LibsvmFit | str | None) -> None:
        self._view.libsvm = Overlay(_LIBSVM, answer.frame) if isinstance(answer, LibsvmFit) else None
        self._view.changed.emit()
        text = f"It differs by {answer.gap:.1e} at most." if isinstance(answer, LibsvmFit) else answer
        self.libsvm_gap.setText(text or "")
        self.libsvm_gap.setVisible(self.libsvm.isChecked())

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        self.verdict.setMinimumHeight(4 * self._style.em)  # so that the table stays put from step to step
        self._examined = None
        self._examine()

    def _show_selection(self) -> None:
        """Offer to pause on the selected row. Once that is ticked, the row stays the same."""
        if not self.on_row.isChecked():
            self._watched = self._view.selected
        self.on_row.setEnabled(self._watched is not None)
        self.on_row.setText(f"Pause when {'a row' if self._watched is None else f'#{self._watched}'} moves")
        self._highlight()

    def _examine(self) -> None:
        """Steps that pass while one is being examined are skipped."""
        moment, scene = self._view.moment, self._view.scene
        subject = moment.entry or scene, moment.local
        if not self.isVisible() or self.worker.busy or subject == self._examined:
            return
        self._examined = subject
        job = partial(diagnostics.of_state, scene.start, "Make an edit, and step through it.")
        if moment.entry:
            job = partial(diagnostics.of_step, moment.entry, moment.local)
        self.worker.run("Examining", job, self._fill)

    def _fill(self, found: Diagnosis) -> None:
        self.verdict.setText(found.verdict)
        conditioning = "none" if found.conditioning is None else f"{found.conditioning:.3g}"
        self.health.setText(
            f"KKT violation: {found.violation:.0e} (limit {found.tolerance:.0e})\n"
            f"Condition number: {conditioning}"
        )
        shown, unit = self._view.frame.presentation, found.unit
        rates = [("set", f"d{name} / d{unit}") for name in (shown.coefficient_name, shown.margin_symbol)]
        contents = found.limits, found.betas, found.margin_rates
        for table, lines, heading in zip(self.tables, contents, [("move", f"Δ{unit}"), *rates], strict=True):
            table.setHeaderLabels(["row", *heading])
            table.clear()
            table.addTopLevelItems([_item(line, self._style.font_at(1.0, bold=line.won)) for line in lines])
        self._highlight()

    def _highlight(self) -> None:
        for table in self.tables:
            table.clearSelection()
            for item in table.findItems(f"#{self._view.selected} ", Qt.MatchFlag.MatchExactly):
                item.setSelected(True)

    def _table(self) -> QTreeWidget:
        table = having(QTreeWidget(), columnCount=3, rootIsDecorated=False, uniformRowHeights=True)
        table.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        table.setFrameShape(QTreeWidget.Shape.NoFrame)
        for signal in (table.itemClicked, table.itemActivated):
            signal.connect(lambda item: self._view.select(item.data(0, _ROW)))
        return table


def _item(line: TableLine, font: QFont) -> QTreeWidgetItem:
    item = QTreeWidgetItem([f"{cell} " for cell in line.cells])
    item.setData(0, _ROW, line.row)
    for column in range(len(line.cells)):
        item.setFont(column, font)
    return item
