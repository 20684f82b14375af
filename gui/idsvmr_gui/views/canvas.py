"""The main picture: the rows, and the tube or surface that they hold up."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QLinearGradient, QMouseEvent, QPainter

from idsvmr.base.arrays import Floats, Ints
from idsvmr.base.text import counted, printable
from idsvmr.replay.frames import OTHER, Frame
from idsvmr.replay.projections import Projection, Shading, Sketch, Surface, projection_for
from idsvmr.replay.words import readout, rounded, shortened
from idsvmr_gui.views.look import Look, channels, tint
from idsvmr_gui.views.markers import colouring, crowd_radius
from idsvmr_gui.views.painting import draw_tag, polygon
from idsvmr_gui.views.plot import Plot
from idsvmr_gui.views.spotlight import Spotlight

_LONGEST_NAME = 20


class Canvas(Plot):
    add_asked = Signal(float, float)
    move_asked = Signal(int, float, float, bool)  # an id, where to, and whether only its target may change
    move_ended = Signal()

    def __init__(self, spotlight: Spotlight, look: Look) -> None:
        super().__init__(spotlight, look, "Canvas")
        self.setMinimumSize(260, 200)
        self.viewport().setCursor(Qt.CursorShape.CrossCursor)
        spotlight.scene_changed.connect(self._project)
        self._project()

    def _project(self) -> None:
        self.projection: Projection = projection_for(self.spotlight.scene.columns)
        self._overlay_projection = projection_for(self.spotlight.scene.columns)
        names = [shortened(name, _LONGEST_NAME) for name in self.projection.y_ticks]
        self.getPlotItem().getAxis("left").setTicks([list(enumerate(names))] if names else None)
        self.set_titles(self.projection.x_title, self.projection.y_title)
        self.box.setAspectLocked(self.projection.to_scale)
        self.go_home()

    def go_home(self) -> None:
        self.set_extent(self.projection.around(self.spotlight.moment.frame))

    def rows(self) -> tuple[Ints, Floats, Floats]:
        frame = self.spotlight.moment.frame
        return np.arange(len(frame.ids)), *self.projection.points(frame)

    def paint_contents(self, painter: QPainter, area: QRectF) -> None:
        frame, columns = self.spotlight.moment.frame, self.spotlight.scene.columns
        self._draw_sketch(painter, area, self.projection.sketch(frame, self.extent))
        for overlay in self.spotlight.overlays.values():
            self._draw_overlay(painter, area, overlay.frame)
        places, *points = self.rows()
        x, y = self.pixels(*points)
        self._draw_round(painter, area, frame, x, y)
        colours = colouring(frame, columns, self.look)
        self.markers.draw(painter, area, (x, y), frame.sets, colours, crowd_radius(self.look, len(x)))
        self.draw_rings(painter, places, x, y)
        self._draw_notes(painter, area, frame)

    def _draw_sketch(self, painter: QPainter, area: QRectF, sketch: Sketch) -> None:
        theme, pen = self.look.theme, self.look.pen
        if sketch.shading:
            self._draw_shading(painter, area, sketch.shading)
        if sketch.band is not None:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(tint(theme.accent, 0.13))
            painter.drawPolygon(polygon(*self.pixels(*sketch.band.T)))
        self.draw_lines(painter, pen(tint(theme.ink, 0.3), 1.0), sketch.levels)
        self.draw_lines(painter, pen(theme.faint, 1.3, (4, 3)), sketch.edges)
        self.draw_lines(painter, pen(theme.ink, 2.4), sketch.lines)

    def _draw_shading(self, painter: QPainter, area: QRectF, shading: Shading) -> None:
        height, width = shading.depth.shape
        pixels = np.full((height, width, 4), 255, np.uint8)
        if shading.classes is None:
            pixels[::-1, :, :3] = self.look.ramp(shading.depth)
        else:
            pixels[::-1, :, :3] = channels(*self.look.theme.classes).take(shading.classes, 0, mode="wrap")
            pixels[::-1, :, 3] = 6 + 52 * shading.depth**2
        image = QImage(pixels.data, width, height, QImage.Format.Format_RGBA8888)
        painter.drawImage(area, image, QRectF(0.5, 0.5, width - 1, height - 1))

    def _draw_overlay(self, painter: QPainter, area: QRectF, overlay: Frame) -> None:
        projection, spot = self._overlay_projection, self.look.theme.spot
        if projection.shows_inputs:
            sketch = projection.sketch(overlay, self.extent)
            self.draw_lines(painter, self.look.dots(spot), sketch.lines + sketch.levels)
        else:
            count = len(overlay.ids)
            sets, colours = np.full(count, OTHER, np.int8), ((spot,), np.zeros(count, np.int64))
            radius = 2.1 * crowd_radius(self.look, count)
            self.markers.draw(painter, area, self.pixels(*projection.points(overlay)), sets, colours, radius)

    def _draw_round(self, painter: QPainter, area: QRectF, frame: Frame, x: Floats, y: Floats) -> None:
        """Halos behind the boundary set of an OBSVM round, and behind the violators that it left."""
        cue, theme = self.spotlight.moment.cue, self.look.theme
        if cue is None or not cue.boundary:
            return
        violates = np.isin(frame.ids, cue.violators)
        shown = violates | np.isin(frame.ids, cue.boundary)
        sets, colours = np.full(shown.sum(), OTHER, np.int8), ((theme.halo, theme.spot), violates[shown] * 1)
        self.markers.draw(
            painter, area, (x[shown], y[shown]), sets, colours, 2.3 * crowd_radius(self.look, len(x))
        )

    def _draw_notes(self, painter: QPainter, area: QRectF, frame: Frame) -> None:
        theme, cue, corner = self.look.theme, self.spotlight.moment.cue, area.topLeft() + QPointF(4, 0)
        notes = [(readout(frame, bool(self.spotlight.scene.columns.labels)), theme.faint)]
        if window := self.spotlight.scene.state.settings.window:
            notes.append((f"a window of {counted(window, 'row')}", theme.faint))
        sign = "•••" if self.projection.shows_inputs else "●"
        notes += [(f"{sign} {overlay.name}", theme.spot) for overlay in self.spotlight.overlays.values()]
        if cue and cue.kind == "jump":
            notes.append(("Cut: no path leads here from the last model", theme.spot))
        if cue and cue.boundary:
            notes.append((f"● boundary set: {len(cue.boundary):,}", theme.faint))
        if cue and cue.kind == "round":
            notes.append((f"● violators: {len(cue.violators):,}", theme.spot))
        for text, colour in notes:
            corner = draw_tag(painter, self.look, text, corner, area, colour).bottomLeft()
        if isinstance(self.projection, Surface):
            self._draw_scale(painter, area)

    def _draw_scale(self, painter: QPainter, area: QRectF) -> None:
        target, theme, em = self.spotlight.scene.columns.target, self.look.theme, self.look.em
        high = draw_tag(
            painter, self.look, rounded(target.shown(target.high)), area.topRight(), area, theme.ink
        )
        bar = QRectF(high.left() - 4 * em, high.top() + em / 5, 4 * em, em * 0.7)
        gradient = QLinearGradient(bar.topLeft(), bar.topRight())
        for k, colour in enumerate(theme.ramp):
            gradient.setColorAt(k / (len(theme.ramp) - 1), QColor(colour))
        painter.setPen(self.look.pen(theme.ink, 0.8))
        painter.setBrush(gradient)
        painter.drawRect(bar)
        text, room = f"{printable(target.name)}: {rounded(target.shown(target.low))}", QRectF(area)
        room.setRight(bar.left())
        draw_tag(painter, self.look, text, area.topRight(), room, theme.ink)

    def clicked_at(self, at: QPointF) -> None:
        self.spotlight.select(None)
        self.add_asked.emit(*self.coordinates(at))

    def dragged(self, row: int | None, start: QPointF, event: QMouseEvent) -> None:
        if row is None:
            super().dragged(row, start, event)
            return
        (x, y), (left, right, bottom, top) = self.coordinates(event.position()), self.extent
        target_only = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        self.move_asked.emit(row, min(max(x, left), right), min(max(y, bottom), top), target_only)

    def dropped(self) -> None:
        self.move_ended.emit()
