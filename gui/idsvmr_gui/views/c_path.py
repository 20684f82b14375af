"""The C path, with a cursor that shows C and moves it."""

import math

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPixmap

from idsvmr.base import Floats, Ints, counted
from idsvmr.replay import Extent
from idsvmr.replay.c_paths import C_RANGE, CPathCurves
from idsvmr_gui.view_state import ViewState
from idsvmr_gui.views.painting import draw_tag
from idsvmr_gui.views.plot import SHARE_TICKS, Plot
from idsvmr_gui.views.style import tint

_DECADES = [(power, f"{10.0**power:g}") for power in range(-12, 13)]
_C_TICKS = [_DECADES[::2], _DECADES[1::2]]  # the second list is drawn if it fits
_FEW_CURVES = 60  # more are drawn fainter and thinner


class CPathPlot(Plot):
    moved = Signal(float)

    def __init__(self, view: ViewState) -> None:
        super().__init__(view, "C path")
        self.path: CPathCurves | None = None
        self._message = ""
        self._ends = math.log10(C_RANGE[0]), math.log10(C_RANGE[1])
        self._backdrop: tuple[object, QPixmap] | None = None
        self.setMinimumSize(200, 150)
        self.box.setMouseEnabled(y=False)
        self.viewport().setCursor(Qt.CursorShape.SizeHorCursor)
        self.reset_zoom()

    def display(self, path: CPathCurves | str | None) -> None:
        """`path` is the curves, or text on why there are none, or None while they are being found."""
        self.path = path if isinstance(path, CPathCurves) else None
        self._message = path if isinstance(path, str) else "Following C…"
        self._backdrop = None
        if self.path and self.path.ends != self._ends:
            self._ends = self.path.ends
            self.reset_zoom()
        self.refresh()

    def reset_zoom(self) -> None:
        shown = self.view.frame.presentation
        self.set_axes("C", shown.coefficient_name, _C_TICKS, SHARE_TICKS)
        self.set_extent(Extent(self._ends[0] - 0.5, self._ends[1] + 0.5, *shown.c_path_shares))

    def rows(self) -> tuple[Ints, Floats, Floats]:
        """Each row is drawn where its curve meets the cursor."""
        frame = self.view.frame
        places, shares = frame.stacked("rows"), frame.shares()
        return places, np.full(len(places), math.log10(frame.C)), shares

    def paint_contents(self, painter: QPainter, area: QRectF) -> None:
        theme, frame = self._style.theme, self.view.frame
        if self.path is None:
            painter.setPen(QColor(theme.faint))
            painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self._message)
            return
        painter.drawPixmap(0, 0, self._curves(self.path))
        for place, migrates in self.view.marked().items():
            curves = [points for row, points in self.path.curves if row == frame.ids[place]]
            pen = self._style.pen(theme.highlight if migrates else theme.ink, 2.2)
            self.draw_lines(painter, pen, curves)
        x = self.pixels(math.log10(frame.C), 0)[0]
        painter.setPen(self._style.pen(theme.ink, 1.6))
        painter.drawLine(QLineF(x, area.top(), x, area.bottom()))
        self.draw_machines(painter, area)
        title = counted(len(self.path.breakpoints), "breakpoint")
        draw_tag(painter, self._style, title, area.topRight(), area, theme.faint)

    def _curves(self, path: CPathCurves) -> QPixmap:
        """The curves and the breakpoints' ticks. They stand still while C moves, so they are drawn once."""
        key = self.extent, self.area, self._style.theme, self.devicePixelRatioF()
        if self._backdrop is None or self._backdrop[0] != key:
            pixmap, bottom = QPixmap(self.viewport().size() * key[-1]), self.area.bottom()
            pixmap.setDevicePixelRatio(key[-1])
            pixmap.fill(Qt.GlobalColor.transparent)
            with QPainter(pixmap) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                few = len(path.curves) < _FEW_CURVES
                pen = self._style.pen(tint(self._style.theme.accent, 0.6 if few else 0.3), 1.3 if few else 0)
                self.draw_lines(painter, pen, [points for _, points in path.curves])
                painter.setPen(self._style.pen(self._style.theme.faint, 1))
                for x in np.unique(np.rint(self.pixels(path.breakpoints, 0)[0])):
                    painter.drawLine(QLineF(x + 0.5, bottom, x + 0.5, bottom - self._style.em / 2))
            self._backdrop = key, pixmap
        return self._backdrop[1]

    def clicked_at(self, at: QPointF) -> None:
        self._move_to(at)
        self.drag_ended.emit()

    def dragged(self, row: int | None, start: QPointF, event: QMouseEvent) -> None:
        self._move_to(event.position())

    def _move_to(self, at: QPointF) -> None:
        self.moved.emit(float(f"{10 ** np.clip(self.coordinates(at)[0], *self._ends):.3g}"))
