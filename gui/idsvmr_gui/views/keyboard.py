"""Shares the keys between the window's shortcuts and its controls.

A click gives no control the focus, so Space and the arrows steer the playback for someone with a mouse.
A control that was reached with Tab gets them instead.
"""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QComboBox, QSlider, QTabBar, QWidget

_CONTROLS = (QAbstractButton, QAbstractItemView, QComboBox, QSlider, QTabBar)
_KEYS = [Qt.Key[f"Key_{name}"] for name in ("Space", "Left", "Right", "Home", "End", "PageUp", "PageDown")]


def focus_by_tab_only(window: QWidget) -> None:
    window.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
    for widget in window.findChildren(QWidget):
        if isinstance(widget, _CONTROLS) and widget.focusPolicy() != Qt.FocusPolicy.NoFocus:
            widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)


def is_for_control(window: QWidget, event: QKeyEvent) -> bool:
    return isinstance(window.focusWidget(), _CONTROLS) and event.key() in _KEYS
