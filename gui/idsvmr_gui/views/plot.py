"""The base of the plots. pyqtgraph keeps the axes and the zoom; the contents are painted in pixels."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QHelpEvent, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QApplication, QToolTip

from idsvmr.base import Floats, Ints
from idsvmr.replay import Extent, row_details
from idsvmr_gui.view_state import ViewState
from idsvmr_gui.views.markers import draw_rows
from idsvmr_gui.views.painting import draw_ring, polygon
from idsvmr_gui.views.widgets import as_html

_MOST_ZOOM = 1000
_SMOOTH = QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
SHARE_TICKS = [[(0, "0"), (1, "C"), (-1, "−C")]]  # for an axis of coefficients as shares of their bounds


class Plot(pg.PlotWidget):
    forget_asked = Signal(int)
    drag_ended = Signal()

    def __init__(self, view: ViewState, name: str) -> None:
        super().__init__(enableMenu=False)
        self.view, self._style = view, view.style
        self.box: pg.ViewBox = self.getPlotItem().getViewBox()
        self._titles = "", ""
        self._pressed: tuple[QPointF, int | None] | None = None  # where, and on which row
        self._dragged_to: QPointF | None = None
        self.getPlotItem().hideButtons()
        self.box.disableAutoRange()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        view.changed.connect(self.refresh)
        view.scene_changed.connect(self.reset_zoom)
        view.style.changed.connect(self.restyle)

    def reset_zoom(self) -> None:
        """Label the axes for the scene, and show all of it."""
        raise NotImplementedError

    def paint_contents(self, painter: QPainter, area: QRectF) -> None:
        raise NotImplementedError

    def rows(self) -> tuple[Ints, Floats, Floats]:
        """The place in the frame of each point plotted, and its coordinates."""
        raise NotImplementedError

    def refresh(self) -> None:
        self.viewport().update()

    def restyle(self) -> None:
        theme, plot, em = self._style.theme, self.getPlotItem(), self._style.em
        self.setBackground(theme.paper)
        plot.layout.setContentsMargins(em / 4, em / 2, em * 0.6, em / 4)
        for side, title in zip(("bottom", "left"), self._titles, strict=True):
            axis = plot.getAxis(side)
            axis.setPen(theme.rule)
            axis.setTextPen(theme.faint)
            axis.setStyle(tickFont=self._style.font, maxTickLevel=0, tickLength=em // 4)
            axis.setTickDensity((15 if side == "bottom" else 26) / em)  # numbers are wider than high
            axis.label.setFont(self._style.font)
            axis.setLabel(as_html(title), siPrefixEnableRanges=(), color=theme.faint)
        plot.getAxis("bottom").setHeight(em * 2.4)

    def set_axes(self, x_title: str, y_title: str, x_ticks: Any = None, y_ticks: Any = None) -> None:
        """Ticks are lists of (value, text), the most important list first; or None for pyqtgraph's own."""
        self._titles = x_title, y_title
        self.getAxis("bottom").setTicks(x_ticks)
        self.getAxis("left").setTicks(y_ticks)
        self.restyle()

    @property
    def extent(self) -> Extent:
        (left, right), (bottom, top) = self.box.viewRange()
        return Extent(left, right, bottom, top)

    def set_extent(self, extent: Extent) -> None:
        """Show this, and limit the zoom about it, so that rounding never spoils the drawing."""
        width, height = extent.right - extent.left, extent.top - extent.bottom
        self.box.setLimits(minXRange=width / _MOST_ZOOM, maxXRange=width * _MOST_ZOOM)
        self.box.setLimits(minYRange=height / _MOST_ZOOM, maxYRange=height * _MOST_ZOOM)
        self.box.setRange(xRange=extent[:2], yRange=extent[2:], padding=0)

    @property
    def area(self) -> QRectF:
        return self.box.mapRectToScene(self.box.rect())

    def pixels(self, x: Any, y: Any) -> tuple[Any, Any]:
        (left, right, bottom, top), area = self.extent, self.area
        across, down = area.width() / (right - left), area.height() / (top - bottom)
        return area.left() + (x - left) * across, area.top() + (top - y) * down

    def coordinates(self, at: QPointF) -> tuple[float, float]:
        point = self.box.mapSceneToView(at)
        return point.x(), point.y()

    def row_under(self, at: QPointF) -> int | None:
        places, x, y = self.rows()
        x, y = self.pixels(x, y)
        distances = np.nan_to_num(np.hypot(x - at.x(), y - at.y()), nan=np.inf)
        if not len(places) or distances.min() > self._style.em * 0.55:
            return None
        return int(self.view.frame.ids[places[distances.argmin()]])

    def draw_lines(self, painter: QPainter, pen: QPen, lines: list[Floats]) -> None:
        painter.setPen(pen)
        for line in lines:
            painter.drawPolyline(polygon(*self.pixels(line[:, 0], line[:, 1])))

    def draw_rings(self, painter: QPainter, places: Ints, x: Floats, y: Floats) -> None:
        """`x` and `y` are in pixels."""
        for place, migrates in self.view.marked().items():
            label = f"#{self.view.frame.ids[place]}"
            for k in np.flatnonzero(places == place):
                draw_ring(painter, self._style, QPointF(x[k], y[k]), label, migrates, self.area)
                label = ""

    def draw_machines(self, painter: QPainter, area: QRectF) -> None:
        """Draw `rows`, for a plot that has a point for each row of each machine."""
        frame, info = self.view.frame, self.view.moment.info
        places, *points = self.rows()
        x, y = self.pixels(*points)
        draw_rows(painter, self.view, area, (x, y), frame.stacked("sets"), 0.85, places)
        if info and info.pair and info.row is not None and info.pair in frame.machines:
            # The row migrates in one machine, so its points in the others get no ring.
            own = [np.full(len(each.rows), pair == info.pair) for pair, each in frame.machines.items()]
            places = np.where(np.concatenate(own) | (places != frame.place(info.row)), places, -1)
        self.draw_rings(painter, places, x, y)

    def drawForeground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        painter.save()
        try:
            painter.setRenderHints(_SMOOTH)
            painter.setFont(self._style.font)
            painter.setClipRect(self.area.toRect())
            self.paint_contents(painter, self.area)
        finally:
            painter.restore()

    def clicked_at(self, at: QPointF) -> None:
        """A click that is on no row."""
        self.view.select(None)

    def dragged(self, row: int | None, start: QPointF, event: QMouseEvent) -> None:
        """A drag that began on `row` has gone on from `start`."""
        (x, y), (to_x, to_y) = self.coordinates(start), self.coordinates(event.position())
        self.box.translateBy(x=x - to_x, y=y - to_y)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self.area.contains(event.position()):
            return
        row = self.row_under(event.position())
        if event.button() == Qt.MouseButton.LeftButton:
            self._pressed, self._dragged_to = (event.position(), row), None
            if row is not None:
                self.view.select(row)
        elif event.button() == Qt.MouseButton.RightButton and row is not None:
            self.forget_asked.emit(row)

    mouseDoubleClickEvent = mousePressEvent

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed is None:
            return
        start, row = self._pressed
        far = (event.position() - start).manhattanLength() >= QApplication.startDragDistance() / 2
        if far or self._dragged_to is not None:
            self.dragged(row, start if self._dragged_to is None else self._dragged_to, event)
            self._dragged_to = event.position()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pressed is None or event.button() != Qt.MouseButton.LeftButton:
            return
        (start, row), self._pressed = self._pressed, None
        if self._dragged_to is not None:
            self.drag_ended.emit()
        elif row is None:
            self.clicked_at(start)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() != QEvent.Type.ToolTip or not isinstance(event, QHelpEvent):
            return super().viewportEvent(event)
        frame = self.view.frame
        place = frame.place(self.row_under(QPointF(event.pos())))
        text = "" if place is None else as_html(*row_details(frame, place, self.view.scene.columns))
        QToolTip.showText(event.globalPos(), text, self)
        return True
