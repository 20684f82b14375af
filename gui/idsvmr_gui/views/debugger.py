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

from idsvmr.replay import findings
from idsvmr.replay.clips import Cue
from idsvmr.replay.findings import Findings, Line
from idsvmr.replay.libsvm import Opinion
from idsvmr_gui.views.look import Look
from idsvmr_gui.views.painting import having, plain_label
from idsvmr_gui.views.spotlight import Spotlight
from idsvmr_gui.worker import Worker

_ROW = Qt.ItemDataRole.UserRole
_TABS = {
    "Steps": "Every limit on this step's length. The shortest wins",
    "β": "How fast w₀ and each θ of S move",
    "Margin rate": "How fast the other rows' margins move: the paper's γ",
}


class Debugger(QWidget):
    def __init__(self, spotlight: Spotlight, look: Look) -> None:
        super().__init__()
        self._spotlight, self._look, self.worker = spotlight, look, Worker()
        self._examined: object = None
        self._watched: int | None = None
        self.verdict, self.health, self.libsvm_gap = (plain_label(wrap=True) for _ in range(3))
        self.health.setToolTip("Recomputed from the rows; and that of the matrix which the solver factors")
        self.verdict.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.tabs, self.tables = QTabWidget(usesScrollButtons=False), [self._table() for _ in _TABS]
        for table, (title, tip) in zip(self.tables, _TABS.items(), strict=True):
            self.tabs.setTabToolTip(self.tabs.addTab(table, title), tip)
        self.on_row, self.on_empty = QCheckBox(), QCheckBox("Pause when S empties")
        self.libsvm = QCheckBox("Overlay LIBSVM's answer")
        self.on_row.setToolTip("Select a row first, in any view")
        self.libsvm_gap.hide()
        column = QVBoxLayout(self)
        look.pad(column)
        options = self.on_row, self.on_empty, self.libsvm, self.libsvm_gap
        for widget in (self.verdict, self.tabs, self.health, *options):
            column.addWidget(widget)
        column.setStretchFactor(self.tabs, 1)
        self.on_row.toggled.connect(self._offer_row)
        self.worker.idle.connect(self._examine)
        look.changed.connect(self._refresh)
        spotlight.changed.connect(self._examine)
        spotlight.selection_changed.connect(self._offer_row)
        spotlight.scene_changed.connect(self._unwatch)
        self._offer_row()

    def breaks(self, cue: Cue) -> bool:
        if cue.empties and self.on_empty.isChecked():
            return True
        return self.on_row.isChecked() and cue.row == self._watched and cue.kind != "edit"

    def tell_of_libsvm(self, answer: Opinion | str | None) -> None:
        text = f"It differs by {answer.gap:.1e} at most." if isinstance(answer, Opinion) else answer
        self.libsvm_gap.setText(text or "")
        self.libsvm_gap.setVisible(self.libsvm.isChecked())

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        self.verdict.setMinimumHeight(4 * self._look.em)  # so that the table stays put from step to step
        self._examined = None
        self._examine()

    def _unwatch(self) -> None:
        self.on_row.setChecked(False)

    def _offer_row(self) -> None:
        """A row that is being watched stays so, whatever is selected next."""
        if not self.on_row.isChecked():
            self._watched = self._spotlight.selected
        self.on_row.setEnabled(self._watched is not None)
        self.on_row.setText(f"Pause when {'a row' if self._watched is None else f'#{self._watched}'} moves")
        self._highlight()

    def _examine(self) -> None:
        """Beats that pass while one is being examined are skipped."""
        moment, scene = self._spotlight.moment, self._spotlight.scene
        subject = moment.clip or scene, moment.local
        if not self.isVisible() or self.worker.busy or subject == self._examined:
            return
        self._examined = subject
        job = partial(findings.of_state, scene.start, "Make an edit, and step through it.")
        self.worker.run(
            "Examining",
            partial(findings.of_beat, moment.clip, moment.local) if moment.clip else job,
            self._fill,
        )

    def _fill(self, found: Findings) -> None:
        self.verdict.setText(found.verdict)
        conditioning = "none" if found.conditioning is None else f"{found.conditioning:.3g}"
        self.health.setText(
            f"KKT violation: {found.violation:.0e} (limit {found.tolerance:.0e})\n"
            f"Condition number: {conditioning}"
        )
        weight, margin = ("α", "y·f") if self._spotlight.scene.columns.labels else ("θ", "h")
        headings = [
            ("move", f"Δ{found.unit}"),
            ("set", f"d{weight} / d{found.unit}"),
            ("set", f"d{margin} / d{found.unit}"),
        ]
        for table, lines, heading in zip(self.tables, found[-3:], headings, strict=True):
            table.setHeaderLabels(["row", *heading])
            table.clear()
            table.addTopLevelItems([_item(line, self._look.font_at(1.0, bold=line.won)) for line in lines])
        self._highlight()

    def _highlight(self) -> None:
        for table in self.tables:
            for k in range(table.topLevelItemCount()):
                if item := table.topLevelItem(k):
                    item.setSelected(
                        self._spotlight.selected is not None
                        and item.data(0, _ROW) == self._spotlight.selected
                    )

    def _table(self) -> QTreeWidget:
        table = having(QTreeWidget(), columnCount=3, rootIsDecorated=False, uniformRowHeights=True)
        table.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        table.setFrameShape(QTreeWidget.Shape.NoFrame)
        for signal in (table.itemClicked, table.itemActivated):
            signal.connect(lambda item: self._spotlight.select(item.data(0, _ROW)))
        return table


def _item(line: Line, font: QFont) -> QTreeWidgetItem:
    item = QTreeWidgetItem([f"{cell} " for cell in line.cells])
    item.setData(0, _ROW, line.row)
    for column in range(len(line.cells)):
        item.setFont(column, font)
    return item
