"""S, E and O as three lanes, which are also the legend. Rows stand in order of id, and migrate up or down."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter

from idsvmr.base import SET_NAMES, Floats, counted
from idsvmr.base.vectors import between
from idsvmr.solver import ERROR, OTHER, SETS, SUPPORT
from idsvmr_gui.view_state import ViewState
from idsvmr_gui.views.markers import draw_marker, draw_rows
from idsvmr_gui.views.painting import Strip, draw_ring

_LANES = np.array([2.0, 0.0, 1.0, -1.0])  # of O, S, E and the candidates, counted from the top
_PITCH = 1.45  # the height of a lane, in em
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class Lanes(Strip):
    def __init__(self, view: ViewState) -> None:
        super().__init__(view, lambda em: round(4 * (_PITCH * em)) + 4)  # a heading and three lanes
        self.setAccessibleName("The sets S, E and O")

    @property
    def _pitch(self) -> float:
        return _PITCH * self._style.em

    @property
    def _meanings(self) -> tuple[str, ...]:
        """What each set is, unless that would leave the rows too little room."""
        meanings = self.view.frame.presentation.set_meanings
        return meanings if self.width() > 36 * self._style.em else ("", "", "")

    @property
    def _track(self) -> QRectF:
        """Where the markers go, right of the legend."""
        legend = 10.4 * self._style.em + max(map(self._style.metrics.horizontalAdvance, self._meanings))
        return QRectF(self.rect()).adjusted(legend, 0, -4, 0)

    def places(self) -> tuple[Floats, Floats]:
        """Each row's x and y, in pixels."""
        moment, track = self.view.moment, self._track.adjusted(self._style.em, 0, -self._style.em, 0)
        count, lanes = len(moment.frame.ids), _LANES[moment.frame.sets]
        if moment.origins is not None:
            eased = moment.travel**2 * (3 - 2 * moment.travel)
            lanes = between(_LANES[moment.origins], lanes, eased)
        spacing = min(track.width() / max(count - 1, 1), 1.2 * self._style.em)
        return track.left() + spacing * np.arange(count), (lanes + 1.5) * self._pitch

    def paint_contents(self, painter: QPainter) -> None:
        sets, track, (x, y) = self.view.frame.sets, self._track, self.places()
        counts = np.bincount(sets, minlength=len(_LANES)).tolist()
        self._draw_heading(painter, counts)
        for kind in (SUPPORT, ERROR, OTHER):
            self._draw_lane(painter, kind, counts[kind])
        draw_rows(painter, self.view, track, (x, y), sets, 0.85)
        for place, migrates in self.view.marked().items():
            draw_ring(painter, self._style, QPointF(x[place], y[place]), "", migrates, track)

    def _draw_heading(self, painter: QPainter, counts: list[int]) -> None:
        em, theme = self._style.em, self._style.theme
        line = QRectF(em / 2, 0, self._track.left() - em / 2, self._pitch)
        vectors = f"S + E = {counts[SUPPORT] + counts[ERROR]:,} support vectors"
        painter.setPen(QColor(theme.faint))
        painter.drawText(line, _LEFT | Qt.TextFlag.TextDontClip, vectors)
        if counts[-1] and self._meanings[0]:
            painter.setPen(QColor(theme.highlight))
            painter.drawText(line.adjusted(0, 0, -em / 2, 0), _RIGHT, f"■ {counted(counts[-1], 'candidate')}")

    def _draw_lane(self, painter: QPainter, kind: int, count: int) -> None:
        em, theme, track = self._style.em, self._style.theme, self._track
        top = (_LANES[kind] + 1) * self._pitch
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme.panel))
        painter.drawRoundedRect(QRectF(4, top + 1.5, track.right() - 4, self._pitch - 3), em / 4, em / 4)
        colour = theme.faint if self.view.scene.columns.labels else theme.sets[kind]
        draw_marker(painter, QPointF(em * 1.1, top + self._pitch / 2), em * 0.45, kind, colour, theme)
        name = QRectF(2 * em, top, 7.2 * em, self._pitch)
        painter.setPen(QColor(theme.ink))
        painter.drawText(name, _LEFT, f"{SETS[kind]}  {SET_NAMES[SETS[kind]]}")
        painter.drawText(name, _RIGHT, f"{count:,}")
        painter.setPen(QColor(theme.faint))
        meaning, info = self._meanings[kind], self.view.moment.info
        if info and info.boundary and (info.violators or info.kind != "round"):
            meaning = meaning.partition(",")[0]  # until the last round, violators are not where they belong
        painter.drawText(QRectF(10 * em, top, track.width() + 20 * em, self._pitch), _LEFT, meaning)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        x, y = self.places()
        distances = np.hypot(x - event.position().x(), y - event.position().y())
        hit = len(x) and distances.min() < self._pitch / 2
        self.view.select(int(self.view.frame.ids[distances.argmin()]) if hit else None)
