"""The log: a sentence for every step, made only when it is scrolled into view."""

from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from idsvmr_gui.session import Session
from idsvmr_gui.view_state import ViewState
from idsvmr_gui.views.widgets import as_html, having

ModelIndex = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole
_ROLES = _Role.DisplayRole, _Role.ToolTipRole, _Role.FontRole, _Role.ForegroundRole
_TOP = QModelIndex()
_EMPTY = "Each migration is told here"


class _LogModel(QAbstractListModel):
    def __init__(self, view: ViewState) -> None:
        super().__init__()
        self.view, self._style = view, view.style

    def rowCount(self, parent: ModelIndex = _TOP) -> int:
        return 0 if parent.isValid() else self.view.scene.length

    def data(self, index: ModelIndex, role: int = _Role.DisplayRole) -> Any:
        if role not in _ROLES or index.row() >= self.rowCount():
            return None
        entry, step = self.view.scene.locate(index.row())
        info = entry.describe(step)
        if role == _Role.FontRole:
            return self._style.font_at(0.9, bold=not step)
        if role == _Role.ForegroundRole:
            theme, ahead = self._style.theme, index.row() > self.view.moment.step
            chosen = info.row is not None and info.row == self.view.selected
            return QColor(theme.accent if chosen else theme.faint if ahead else theme.ink)
        return as_html(f"{info.text}   {info.length}".strip()) if role == _Role.ToolTipRole else info.text


class Log(QTableView):
    """A table of one column, since a list would measure every line of a long path."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        having(self, showGrid=False, wordWrap=False, tabKeyNavigation=False, accessibleName="Log")
        view = self.view = session.view
        self._session, self._style, self._model = session, view.style, _LogModel(view)
        self.setModel(self._model)
        self.setFrameShape(self.Shape.NoFrame)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().hide()
        self.verticalHeader().hide()
        self.clicked.connect(self._choose)
        self.activated.connect(self._choose)
        session.history_changed.connect(self.reload)
        view.selection_changed.connect(self.viewport().update)
        view.changed.connect(self._follow)
        view.style.follow(self.reload)

    def reload(self) -> None:
        self._model.beginResetModel()
        self._model.endResetModel()
        self.verticalHeader().setDefaultSectionSize(round(self._style.em * 1.15))
        self.doItemsLayout()  # now, or there would be nowhere to scroll to
        self._follow()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self._model.rowCount():
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(self._style.theme.faint))
                painter.drawText(self.viewport().rect(), Qt.AlignmentFlag.AlignCenter, _EMPTY)

    def _follow(self) -> None:
        step = self.view.moment.step
        if step != self.currentIndex().row():
            self.setCurrentIndex(self._model.index(step))
            self.scrollTo(self.currentIndex())
            self.viewport().update()

    def _choose(self, index: QModelIndex) -> None:
        self._session.seek(index.row() + 1)
        self.view.select(self.view.moment.info.row if self.view.moment.info else None)
