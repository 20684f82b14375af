"""The main picture: the rows, and the model's tube, surface or boundaries."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QLinearGradient, QMouseEvent, QPainter

from idsvmr.base import Floats, Ints, counted, printable, rounded, shortened
from idsvmr.replay import SceneFrame, Shading, Shapes, Surface, projection_for, readout
from idsvmr.replay.ticks import ticks_of
from idsvmr.solver import OTHER
from idsvmr_gui.view_state import ViewState
from idsvmr_gui.views.markers import draw_markers, draw_rows, marker_radius
from idsvmr_gui.views.painting import draw_tag, polygon
from idsvmr_gui.views.plot import Plot
from idsvmr_gui.views.style import channels, tint

_LONGEST_NAME = 20
_EMS_ACROSS, _EMS_FOR_A_DATE, _EMS_UP = 4.2, 8, 2.2  # the least room for a tick


class Canvas(Plot):
    add_asked = Signal(float, float)
    move_asked = Signal(int, float, float, bool)  # an id, where to, and whether only its target may change

    def __init__(self, view: ViewState) -> None:
        super().__init__(view, "Canvas")
        self.setMinimumSize(260, 200)
        self.viewport().setCursor(Qt.CursorShape.CrossCursor)
        self.reset_zoom()
        self.box.sigRangeChanged.connect(self._place_ticks)
        self.box.sigResized.connect(self._place_ticks)
        view.style.changed.connect(self._place_ticks)

    def reset_zoom(self) -> None:
        self.projection = self.view.projection
        self._overlay_projection = projection_for(self.view.scene.columns)
        ticks = [(k, shortened(name, _LONGEST_NAME)) for k, name in enumerate(self.projection.y_ticks)]
        self.set_axes(self.projection.x_title, self.projection.y_title, y_ticks=[ticks] if ticks else None)
        self.box.setAspectLocked(self.projection.to_scale)
        self.set_extent(self.projection.around(self.view.frame))
        self._place_ticks()

    def _place_ticks(self) -> None:
        """For the axes on which a place is not simply a number in the file's units."""
        across, up, extent, area = self.projection.across, self.projection.up, self.extent, self.area
        ems = _EMS_FOR_A_DATE if across and across.is_date else _EMS_ACROSS
        sides = {
            "bottom": ticks_of(across, *extent[:2], area.width() / (ems * self._style.em)),
            "left": ticks_of(up, *extent[2:], area.height() / (_EMS_UP * self._style.em)),
        }
        for side, ticks in sides.items():
            if ticks is not None:
                self.getAxis(side).setTicks([ticks])

    def rows(self) -> tuple[Ints, Floats, Floats]:
        frame = self.view.frame
        return np.arange(len(frame.ids)), *self.projection.points(frame)

    def paint_contents(self, painter: QPainter, area: QRectF) -> None:
        frame = self.view.frame
        self._draw_shapes(painter, area, self.projection.shapes(frame, self.extent))
        for overlay in self.view.overlays:
            self._draw_overlay(painter, overlay.frame)
        places, *points = self.rows()
        x, y = self.pixels(*points)
        self._draw_round(painter, frame, x, y)
        draw_rows(painter, self.view, area, (x, y), frame.sets, 1.0)
        self.draw_rings(painter, places, x, y)
        self._draw_notes(painter, area, frame)

    def _draw_shapes(self, painter: QPainter, area: QRectF, shapes: Shapes) -> None:
        theme, pen = self._style.theme, self._style.pen
        if shapes.shading:
            self._draw_shading(painter, area, shapes.shading)
        if shapes.band is not None:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(tint(theme.accent, 0.13))
            painter.drawPolygon(polygon(*self.pixels(*shapes.band.T)))
        self.draw_lines(painter, pen(tint(theme.ink, 0.3), 1.0), shapes.levels)
        self.draw_lines(painter, pen(theme.faint, 1.3, (4, 3)), shapes.edges)
        self.draw_lines(painter, pen(theme.ink, 2.4), shapes.lines)

    def _draw_shading(self, painter: QPainter, area: QRectF, shading: Shading) -> None:
        height, width = shading.depth.shape
        pixels = np.full((height, width, 4), 255, np.uint8)
        if shading.classes is None:
            pixels[::-1, :, :3] = self._style.ramp(shading.depth)
        else:
            pixels[::-1, :, :3] = channels(*self._style.theme.classes).take(shading.classes, 0, mode="wrap")
            pixels[::-1, :, 3] = 6 + 52 * shading.depth**2  # opacity of 255: faint near a boundary
        image = QImage(pixels.data, width, height, QImage.Format.Format_RGBA8888)
        painter.drawImage(area, image, QRectF(0.5, 0.5, width - 1, height - 1))

    def _draw_overlay(self, painter: QPainter, overlay: SceneFrame) -> None:
        projection, highlight = self._overlay_projection, self._style.theme.highlight
        if projection.shows_inputs:
            shapes = projection.shapes(overlay, self.extent)
            self.draw_lines(painter, self._style.dots(highlight), shapes.lines + shapes.levels)
        else:
            x, y = self.pixels(*projection.points(overlay))
            self._draw_discs(painter, x, y, (highlight,), np.zeros(len(x), np.int64), 2.1)

    def _draw_round(self, painter: QPainter, frame: SceneFrame, x: Floats, y: Floats) -> None:
        """Halos behind the boundary set of an OBSVM round, and behind the violators that it left."""
        info, theme = self.view.moment.info, self._style.theme
        if info is None or not info.boundary:
            return
        violates = np.isin(frame.ids, info.violators)
        shown = violates | np.isin(frame.ids, info.boundary)
        self._draw_discs(painter, x[shown], y[shown], (theme.halo, theme.highlight), violates[shown] * 1, 2.3)

    def _draw_discs(
        self, painter: QPainter, x: Floats, y: Floats, palette: tuple[str, ...], shades: Ints, scale: float
    ) -> None:
        """Round markers, `scale` times the size of the rows' own, to lie behind those."""
        radius, sets = scale * marker_radius(self._style, len(self.view.frame.ids)), np.full(len(x), OTHER)
        draw_markers(painter, self._style, self.area, (x, y), sets, (palette, shades), radius)

    def _draw_notes(self, painter: QPainter, area: QRectF, frame: SceneFrame) -> None:
        theme, info, corner = self._style.theme, self.view.moment.info, area.topLeft() + QPointF(4, 0)
        notes = [(readout(frame), theme.faint)]
        if window := self.view.scene.state.settings.window:
            notes.append((f"a window of {counted(window, 'row')}", theme.faint))
        sign = "•••" if self.projection.shows_inputs else "●"
        notes += [(f"{sign} {overlay.name}", theme.highlight) for overlay in self.view.overlays]
        if info and info.kind == "jump":
            notes.append(("Cut: no path leads here from the last model", theme.highlight))
        if info and info.boundary:
            notes.append((f"● boundary set: {len(info.boundary):,}", theme.faint))
        if info and info.kind == "round":
            notes.append((f"● violators: {len(info.violators):,}", theme.highlight))
        for text, colour in notes:
            corner = draw_tag(painter, self._style, text, corner, area, colour).bottomLeft()
        if isinstance(self.projection, Surface):
            self._draw_scale(painter, area)

    def _draw_scale(self, painter: QPainter, area: QRectF) -> None:
        target, theme, em = self.view.scene.columns.target, self._style.theme, self._style.em
        text = rounded(target.shown(target.high))
        high = draw_tag(painter, self._style, text, area.topRight(), area, theme.ink)
        bar = QRectF(high.left() - 4 * em, high.top() + em / 5, 4 * em, em * 0.7)
        gradient = QLinearGradient(bar.topLeft(), bar.topRight())
        for k, colour in enumerate(theme.ramp):
            gradient.setColorAt(k / (len(theme.ramp) - 1), QColor(colour))
        painter.setPen(self._style.pen(theme.ink, 0.8))
        painter.setBrush(gradient)
        painter.drawRect(bar)
        text, room = f"{printable(target.name)}: {rounded(target.shown(target.low))}", QRectF(area)
        room.setRight(bar.left())
        draw_tag(painter, self._style, text, area.topRight(), room, theme.ink)

    def clicked_at(self, at: QPointF) -> None:
        self.view.select(None)
        self.add_asked.emit(*self.coordinates(at))

    def dragged(self, row: int | None, start: QPointF, event: QMouseEvent) -> None:
        if row is None:
            super().dragged(row, start, event)
            return
        (x, y), (left, right, bottom, top) = self.coordinates(event.position()), self.extent
        target_only = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        self.move_asked.emit(row, min(max(x, left), right), min(max(y, bottom), top), target_only)
