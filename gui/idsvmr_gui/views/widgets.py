"""Small helpers for making and arranging Qt's widgets."""

from html import escape
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QLabel, QSplitter, QVBoxLayout, QWidget

from idsvmr.base import printable

Widget = TypeVar("Widget", bound=QWidget)


class WidgetColumn(QWidget):
    """Widgets one above another, with no gaps."""

    def __init__(self, *widgets: QWidget, stretching: QWidget) -> None:
        super().__init__()
        layout = filled(QVBoxLayout(self), *widgets, stretching=stretching)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)


def filled(layout: QBoxLayout, *widgets: QWidget, stretching: QWidget | None = None) -> QBoxLayout:
    for widget in widgets:
        layout.addWidget(widget, widget is stretching)
    return layout


def splitter(*panes: QWidget, orientation: Qt.Orientation = Qt.Orientation.Horizontal) -> QSplitter:
    holder = QSplitter(orientation, childrenCollapsible=False, handleWidth=1)
    for pane in panes:
        holder.addWidget(pane)
    return holder


def having(widget: Widget, **properties: object) -> Widget:
    """Set Qt properties. A constructor takes them too, but its type hints lack the inherited ones."""
    for name, value in properties.items():
        widget.setProperty(name, value)
    return widget


def plain_label(text: str = "", wrap: bool = False) -> QLabel:
    """A label that never reads its text as HTML, as it otherwise may."""
    return QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)


def as_html(*lines: str) -> str:
    """Escaped text, for tooltips and axis titles, which Qt always reads as HTML."""
    return (
        "<span style='white-space: pre'>" + "<br>".join(escape(printable(line)) for line in lines) + "</span>"
    )
