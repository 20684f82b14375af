"""Small things that several views draw or say."""

from html import escape
from typing import TypeVar

import numpy as np
from pyqtgraph.functions import create_qpolygonf, ndarray_from_qpolygonf
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPolygonF
from PySide6.QtWidgets import QLabel, QWidget

from idsvmr.base.arrays import Floats
from idsvmr.base.text import printable
from idsvmr_gui.views.look import Look, tint

Widget = TypeVar("Widget", bound=QWidget)
_FAR = 1e5  # pixels. Qt would spend seconds on the dashes of a longer line


def polygon(x: Floats, y: Floats) -> QPolygonF:
    points = create_qpolygonf(len(x))
    ndarray_from_qpolygonf(points)[:] = np.column_stack((x, y)).clip(-_FAR, _FAR)
    return points


def draw_tag(
    painter: QPainter, look: Look, text: str, corner: QPointF, within: QRectF, colour: str
) -> QRectF:
    """A line of text on a slip of paper, with its top left at `corner` if that keeps it `within`."""
    text = look.metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(within.width() - look.em))
    width, height = look.metrics.horizontalAdvance(text) + look.em * 0.5, look.em * 1.1
    left = max(min(corner.x(), within.right() - width), within.left())
    box = QRectF(left, max(min(corner.y(), within.bottom() - height), within.top()), width, height)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(tint(look.theme.paper, 0.8))
    painter.drawRoundedRect(box, look.em / 4, look.em / 4)
    painter.setPen(QColor(colour))
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
    return box


def draw_ring(painter: QPainter, look: Look, at: QPointF, label: str, migrates: bool, within: QRectF) -> None:
    """Point out the migrating row, or the selected one."""
    if np.isnan(at.x() + at.y()) or not within.contains(at):  # a row in no machine may have no place
        return
    colour, radius = look.theme.spot if migrates else look.theme.ink, look.em * 0.68
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for pen in (look.pen(look.theme.paper, 5.5), look.pen(colour, 2.4)):  # the first clears a crowd
        painter.setPen(pen)
        painter.drawEllipse(at, radius, radius)
    if label:
        width = look.metrics.horizontalAdvance(label) + look.em / 2
        side = radius + 2 if at.x() + radius + width < within.right() else -radius - width - 2
        draw_tag(painter, look, label, at + QPointF(side, -look.em * 1.3), within, colour)


def having(widget: Widget, **properties: object) -> Widget:
    """Set Qt properties. A constructor takes them too, but its type hints lack the inherited ones."""
    for name, value in properties.items():
        widget.setProperty(name, value)
    return widget


def plain_label(text: str = "", wrap: bool = False) -> QLabel:
    """Left to itself, a label guesses whether its text is HTML."""
    return QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)


def as_html(*lines: str) -> str:
    """For the places where Qt insists on HTML."""
    return (
        "<span style='white-space: pre'>" + "<br>".join(escape(printable(line)) for line in lines) + "</span>"
    )
