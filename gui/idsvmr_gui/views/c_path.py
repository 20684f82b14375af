"""The C path, with a cursor that shows C and moves it."""

import math

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPixmap

from idsvmr.base.arrays import Floats, Ints
from idsvmr.base.text import counted
from idsvmr.replay.c_paths import C_RANGE, Fan
from idsvmr.replay.projections import Extent
from idsvmr_gui.views.look import Look, tint
from idsvmr_gui.views.painting import draw_tag
from idsvmr_gui.views.plot import Plot
from idsvmr_gui.views.spotlight import Spotlight

_DECADES = range(-12, 13)


class CPathPlot(Plot):
    moved = Signal(float)
    released = Signal()

    def __init__(self, spotlight: Spotlight, look: Look) -> None:
        super().__init__(spotlight, look, "C path")
        self.fan: Fan | None = None
        self._excuse = ""
        self._ends = math.log10(C_RANGE[0]), math.log10(C_RANGE[1])
        self._backdrop: tuple[object, QPixmap] | None = None
        self.setMinimumSize(200, 150)
        self.box.setMouseEnabled(y=False)
        self.viewport().setCursor(Qt.CursorShape.SizeHorCursor)
        decades = [(power, f"{10.0**power:g}") for power in _DECADES]
        self.getPlotItem().getAxis("bottom").setTicks([decades[::2], decades[1::2]])  # the second if they fit
        self.getPlotItem().getAxis("left").setTicks([[(0, "0"), (1, "C"), (-1, "−C")]])
        spotlight.scene_changed.connect(self.go_home)
        self.go_home()

    def display(self, fan: Fan | str | None) -> None:
        self.fan, self._excuse = (fan, "") if isinstance(fan, Fan) else (None, fan or "Following C…")
        self._backdrop = None
        if self.fan and self.fan.ends != self._ends:
            self._ends = self.fan.ends
            self.go_home()
        self.refresh()

    def go_home(self) -> None:
        classifies = bool(self.spotlight.scene.columns.labels)
        self.set_titles("C", "α" if classifies else "θ")
        self.set_extent(
            Extent(self._ends[0] - 0.5, self._ends[1] + 0.5, *((-0.12, 1.16) if classifies else (-1.2, 1.3)))
        )

    def rows(self) -> tuple[Ints, Floats, Floats]:
        """Each row rides its curve at the cursor."""
        frame = self.spotlight.moment.frame
        places, shares = frame.stacked("rows"), frame.shares()
        return places, np.full(len(places), math.log10(frame.C)), shares

    def paint_contents(self, painter: QPainter, area: QRectF) -> None:
        theme, frame = self.look.theme, self.spotlight.moment.frame
        if self.fan is None:
            painter.setPen(QColor(theme.faint))
            painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self._excuse)
            return
        painter.drawPixmap(0, 0, self._curves(self.fan))
        for place, migrates in self.spotlight.marked().items():
            curves = [points for row, points in self.fan.curves if row == frame.ids[place]]
            self.draw_lines(painter, self.look.pen(theme.spot if migrates else theme.ink, 2.2), curves)
        x = self.pixels(math.log10(frame.C), 0)[0]
        painter.setPen(self.look.pen(theme.ink, 1.6))
        painter.drawLine(QLineF(x, area.top(), x, area.bottom()))
        self.draw_machines(painter, area)
        title = counted(len(self.fan.breakpoints), "breakpoint")
        draw_tag(painter, self.look, title, area.topRight(), area, theme.faint)

    def _curves(self, fan: Fan) -> QPixmap:
        """They stand still while C moves, so they are drawn once."""
        key = self.extent, self.area, self.look.theme, self.devicePixelRatioF()
        if self._backdrop is None or self._backdrop[0] != key:
            pixmap, bottom = QPixmap(self.viewport().size() * key[-1]), self.area.bottom()
            pixmap.setDevicePixelRatio(key[-1])
            pixmap.fill(Qt.GlobalColor.transparent)
            with QPainter(pixmap) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                few = len(fan.curves) < 60
                pen = self.look.pen(tint(self.look.theme.accent, 0.6 if few else 0.3), 1.3 if few else 0)
                self.draw_lines(painter, pen, [points for _, points in fan.curves])
                painter.setPen(self.look.pen(self.look.theme.faint, 1))
                for x in np.unique(np.rint(self.pixels(fan.breakpoints, 0)[0])):
                    painter.drawLine(QLineF(x + 0.5, bottom, x + 0.5, bottom - self.look.em / 2))
            self._backdrop = key, pixmap
        return self._backdrop[1]

    def clicked_at(self, at: QPointF) -> None:
        self._move_to(at)
        self.released.emit()

    def dragged(self, row: int | None, start: QPointF, event: QMouseEvent) -> None:
        self._move_to(event.position())

    def dropped(self) -> None:
        self.released.emit()

    def _move_to(self, at: QPointF) -> None:
        self.moved.emit(float(f"{10 ** np.clip(self.coordinates(at)[0], *self._ends):.3g}"))
