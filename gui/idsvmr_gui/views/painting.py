"""What several views paint: tags, rings, and the background of a strip."""

from collections.abc import Callable

import numpy as np
from pyqtgraph.functions import arrayToQPolygonF
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPolygonF
from PySide6.QtWidgets import QWidget

from idsvmr.base import Floats
from idsvmr_gui.view_state import ViewState
from idsvmr_gui.views.style import ViewStyle, tint

_FAR = 1e5  # pixels. Qt would spend seconds on the dashes of a longer line


class Strip(QWidget):
    """A painted band under the plots, whose `height` in pixels depends on the text's."""

    def __init__(self, view: ViewState, height: Callable[[int], int]) -> None:
        super().__init__()
        self.view, self._style = view, view.style
        view.changed.connect(self.update)
        view.style.follow(lambda: self.setFixedHeight(height(view.style.em)))

    def paint_contents(self, painter: QPainter) -> None:
        raise NotImplementedError

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(self._style.font)
            painter.fillRect(self.rect(), QColor(self._style.theme.paper))
            self.paint_contents(painter)


def polygon(x: Floats, y: Floats) -> QPolygonF:
    return arrayToQPolygonF(x.clip(-_FAR, _FAR), y.clip(-_FAR, _FAR))


def draw_tag(
    painter: QPainter, style: ViewStyle, text: str, corner: QPointF, area: QRectF, colour: str
) -> QRectF:
    """A line of text on a translucent box, with its top left at `corner` if that keeps it in `area`."""
    text = style.metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(area.width() - style.em))
    width, height = style.metrics.horizontalAdvance(text) + style.em * 0.5, style.em * 1.1
    left = max(min(corner.x(), area.right() - width), area.left())
    box = QRectF(left, max(min(corner.y(), area.bottom() - height), area.top()), width, height)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(tint(style.theme.paper, 0.8))
    painter.drawRoundedRect(box, style.em / 4, style.em / 4)
    painter.setPen(QColor(colour))
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
    return box


def draw_ring(
    painter: QPainter, style: ViewStyle, at: QPointF, label: str, migrates: bool, area: QRectF
) -> None:
    """Point out the migrating row, or the selected one."""
    if np.isnan(at.x() + at.y()) or not area.contains(at):  # a row in no machine may have no place
        return
    colour, radius = style.theme.highlight if migrates else style.theme.ink, style.em * 0.68
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for pen in (style.pen(style.theme.paper, 5.5), style.pen(colour, 2.4)):  # the first is a backing
        painter.setPen(pen)
        painter.drawEllipse(at, radius, radius)
    if label:
        width = style.metrics.horizontalAdvance(label) + style.em / 2
        side = radius + 2 if at.x() + radius + width < area.right() else -radius - width - 2
        draw_tag(painter, style, label, at + QPointF(side, -style.em * 1.3), area, colour)
