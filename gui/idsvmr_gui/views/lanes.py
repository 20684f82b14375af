"""S, E and O as three lanes, which are also the legend. Rows stand in order of id, and migrate up or down."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from idsvmr.base.arrays import Floats
from idsvmr.base.text import counted
from idsvmr.replay.frames import ERROR, LETTERS, OTHER, SET_NAMES, SUPPORT, mix
from idsvmr_gui.views.look import Look
from idsvmr_gui.views.markers import Markers, colouring, crowd_radius, draw_marker
from idsvmr_gui.views.painting import draw_ring
from idsvmr_gui.views.spotlight import Spotlight

_LANES = np.array([2.0, 0.0, 1.0, -1.0])  # of O, S, E and the candidates, counted from the top
_REGRESSION = ("θ = 0, inside the tube", "0 < |θ| < C, on the edge", "|θ| = C, outside the tube")
_CLASSIFICATION = ("α = 0, beyond the margin", "0 < α < C, on the margin", "α = C, short of the margin")
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class Lanes(QWidget):
    def __init__(self, spotlight: Spotlight, look: Look) -> None:
        super().__init__()
        self.spotlight, self.look, self._markers = spotlight, look, Markers(look)
        self.setAccessibleName("The sets S, E and O")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        spotlight.changed.connect(self.update)
        look.changed.connect(self.updateGeometry)

    def sizeHint(self) -> QSize:
        return QSize(20 * self.look.em, round(4 * self._pitch) + 4)

    @property
    def _pitch(self) -> float:
        return 1.45 * self.look.em

    @property
    def _meanings(self) -> tuple[str, ...]:
        """Left out where they would crowd the rows."""
        meanings = _CLASSIFICATION if self.spotlight.scene.columns.labels else _REGRESSION
        return meanings if self.width() > 36 * self.look.em else ("", "", "")

    @property
    def _track(self) -> QRectF:
        legend = 10.4 * self.look.em + max(map(self.look.metrics.horizontalAdvance, self._meanings))
        return QRectF(self.rect()).adjusted(legend, 0, -4, 0)

    def places(self) -> tuple[Floats, Floats]:
        """Of the rows, in pixels."""
        moment, track = self.spotlight.moment, self._track.adjusted(self.look.em, 0, -self.look.em, 0)
        count, lanes = len(moment.frame.ids), _LANES[moment.frame.sets]
        if moment.origins is not None:
            lanes = mix(_LANES[moment.origins], lanes, moment.travel**2 * (3 - 2 * moment.travel))
        spacing = min(track.width() / max(count - 1, 1), 1.2 * self.look.em)
        return track.left() + spacing * np.arange(count), (lanes + 1.5) * self._pitch

    def paintEvent(self, event: QPaintEvent) -> None:
        frame, track = self.spotlight.moment.frame, self._track
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(self.look.font)
            painter.fillRect(self.rect(), QColor(self.look.theme.paper))
            counts = np.bincount(frame.sets, minlength=4)
            self._draw_heading(painter, counts.tolist())
            for kind in (SUPPORT, ERROR, OTHER):
                self._draw_lane(painter, kind, int(counts[kind]))
            x, y = self.places()
            colours = colouring(frame, self.spotlight.scene.columns, self.look)
            self._markers.draw(
                painter, track, (x, y), frame.sets, colours, 0.85 * crowd_radius(self.look, len(x))
            )
            for place, migrates in self.spotlight.marked().items():
                draw_ring(painter, self.look, QPointF(x[place], y[place]), "", migrates, track)

    def _draw_heading(self, painter: QPainter, counts: list[int]) -> None:
        em, theme = self.look.em, self.look.theme
        line = QRectF(em / 2, 0, self._track.left() - em / 2, self._pitch)
        vectors = f"S + E = {counts[SUPPORT] + counts[ERROR]:,} support vectors"
        painter.setPen(QColor(theme.faint))
        painter.drawText(line, _LEFT | Qt.TextFlag.TextDontClip, vectors)
        if counts[-1] and self._meanings[0]:
            painter.setPen(QColor(theme.spot))
            painter.drawText(line.adjusted(0, 0, -em / 2, 0), _RIGHT, f"■ {counted(counts[-1], 'candidate')}")

    def _draw_lane(self, painter: QPainter, kind: int, count: int) -> None:
        em, theme, track = self.look.em, self.look.theme, self._track
        top = (_LANES[kind] + 1) * self._pitch
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme.panel))
        painter.drawRoundedRect(QRectF(4, top + 1.5, track.right() - 4, self._pitch - 3), em / 4, em / 4)
        colour = theme.faint if self.spotlight.scene.columns.labels else theme.sets[kind]
        draw_marker(painter, QPointF(em * 1.1, top + self._pitch / 2), em * 0.45, kind, colour, theme)
        name = QRectF(2 * em, top, 7.2 * em, self._pitch)
        painter.setPen(QColor(theme.ink))
        painter.drawText(name, _LEFT, f"{LETTERS[kind]}  {SET_NAMES[kind]}")
        painter.drawText(name, _RIGHT, f"{count:,}")
        painter.setPen(QColor(theme.faint))
        meaning, cue = self._meanings[kind], self.spotlight.moment.cue
        if cue and cue.boundary and (cue.violators or cue.kind != "round"):
            meaning = meaning.partition(",")[0]  # until the last round, violators are not where they belong
        painter.drawText(QRectF(10 * em, top, track.width() + 20 * em, self._pitch), _LEFT, meaning)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        x, y = self.places()
        distances = np.hypot(x - event.position().x(), y - event.position().y())
        hit = len(x) and distances.min() < self._pitch / 2
        self.spotlight.select(int(self.spotlight.moment.frame.ids[distances.argmin()]) if hit else None)
