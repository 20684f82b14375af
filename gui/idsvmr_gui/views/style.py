"""Themes, the size of text, and icons tinted to match."""

from collections.abc import Callable
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics, QIcon, QPainter, QPalette, QPen, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication, QLayout, QToolTip, QWidget

from idsvmr.base import Floats
from idsvmr.base.plots import CLASS_COLOURS, SET_COLOURS

_ICONS = Path(str(files("idsvmr_gui.icons")))
# Fusion's sliders and boxes keep one size whatever the text's, and their outlines vanish on a dark panel.
_SHEET = """
QSlider {{ min-height: {knob}px }}
QSlider::groove {{ height: {groove}px; border-radius: {round}px; background: {t.rule} }}
QSlider::sub-page:enabled {{ border-radius: {round}px; background: {t.accent} }}
QSlider::handle {{
    width: {knob}px; margin: -{overhang}px 0; border-radius: {half}px; background: {t.accent} }}
QSlider::handle:focus, QSlider::handle:hover {{ background: {t.ink} }}
QSlider::handle:disabled {{ background: {t.rule} }}
QCheckBox::indicator, QListView::indicator {{
    width: {box}px; height: {box}px; border: {round}px solid {t.faint}; border-radius: {groove}px }}
QCheckBox::indicator:checked, QListView::indicator:checked {{
    background: {blue}; border-color: {blue}; image: url("{tick}") }}
QCheckBox::indicator:disabled {{ border-color: {t.rule} }}
QToolBar {{ border: none; background: {t.panel}; padding: {round}px; spacing: {round}px }}
QToolBar::separator {{ width: 1px; margin: {groove}px; background: {t.rule} }}
QToolButton {{ border: none; border-radius: {groove}px; padding: {round}px }}
QToolButton:hover, QToolButton:checked, QToolButton:focus {{ background: {t.rule} }}
QPushButton {{ padding: {groove}px {box}px }}
QMenuBar::item {{ padding: {round}px {half}px; border-radius: {groove}px; background: transparent }}
QMenuBar::item:selected {{ background: {t.rule} }}
QSplitter::handle {{ background: {t.rule} }}
"""


class Theme(NamedTuple):
    paper: str  # behind plots and lists
    panel: str  # behind controls
    rule: str  # borders and axes
    faint: str  # lesser text and lines
    ink: str  # text, and the model's curve
    accent: str
    highlight: str  # rings the migrating row
    halo: str  # lies behind the rows of a boundary set
    sets: tuple[str, str, str]  # O, S and E
    classes: tuple[str, ...]
    ramp: tuple[str, ...]  # from a low target to a high one


_ON_DARK = {"#0072B2": "#3D9BE9", "#56B4E9": "#B5E3FF", "#332288": "#8F7FF0"}
THEMES = {
    "light": Theme(
        paper="#ffffff",
        panel="#f2f4f7",
        rule="#d3d9e0",
        faint="#566270",
        ink="#1a2330",
        accent="#0a66a8",
        highlight="#a3239c",
        halo="#aab3be",
        sets=(SET_COLOURS["O"], SET_COLOURS["S"], SET_COLOURS["E"]),
        classes=CLASS_COLOURS,
        ramp=("#b9a6dc", "#e2d9f1", "#fbfbfa", "#cfe9db", "#7cc5a5"),
    ),
    "dark": Theme(
        paper="#14181e",
        panel="#1f252d",
        rule="#3a434f",
        faint="#a3aebb",
        ink="#edf1f5",
        accent="#62b8ee",
        highlight="#f58bee",
        halo="#66717f",
        sets=("#56b4e9", "#f5b72e", "#ff6a4d"),
        classes=tuple(_ON_DARK.get(colour, colour) for colour in CLASS_COLOURS),
        ramp=("#5d448f", "#392f57", "#1a1f25", "#1f4a3d", "#26775a"),
    ),
}


class ViewStyle(QObject):
    changed = Signal()

    def __init__(self, name: str = "light", size: int = 15, font: QFont | None = None) -> None:
        super().__init__()
        self.font = font or QApplication.font()
        self.set(name, size)

    def set(self, name: str, size: int) -> None:
        """`size` is the text's, in pixels."""
        self.name, self.theme, self.size = name, THEMES[name], size
        self.font = self.font_at(1.0)
        self.metrics = QFontMetrics(self.font)
        self.em = self.metrics.height()  # every other length is a multiple of this
        self.changed.emit()

    def follow(self, restyle: Callable[[], None]) -> None:
        """Call this now, and whenever the theme or the size of text changes."""
        self.changed.connect(restyle)
        restyle()

    def switch_theme(self) -> None:
        self.set("dark" if self.name == "light" else "light", self.size)

    def font_at(self, scale: float, bold: bool = False) -> QFont:
        font = QFont(self.font)
        font.setPixelSize(round(scale * self.size))
        font.setBold(bold)
        return font

    def apply_to(self, window: QWidget) -> None:
        """Style the window, and with it the application's dialogs and tips."""
        for target in (QApplication, QToolTip):
            target.setPalette(self.palette())
            target.setFont(self.font)
        unit = max(2, round(self.em / 9))
        sizes = {"round": unit, "groove": 2 * unit, "overhang": 3 * unit, "half": 4 * unit}
        sizes |= {"knob": 8 * unit, "box": 6 * unit}
        tick = (_ICONS / "tick.svg").as_posix()
        window.setStyleSheet(_SHEET.format(t=self.theme, blue=THEMES["light"].accent, tick=tick, **sizes))

    def pad(self, layout: QLayout, across: float = 0.5, down: float = 0.4) -> None:
        """Keep a layout's margins and gaps in proportion to the text."""

        def fit() -> None:
            layout.setContentsMargins(*(round(share * self.em) for share in (across, down, across, down)))
            layout.setSpacing(round(self.em / 3))

        self.follow(fit)

    def palette(self) -> QPalette:
        theme, role = self.theme, QPalette.ColorRole
        palette = QPalette(QColor(theme.panel), QColor(theme.panel))
        for colour, roles in (
            (theme.ink, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
            (theme.paper, (role.Base, role.ToolTipBase, role.HighlightedText)),
            (theme.accent, (role.Highlight, role.Accent, role.Link)),
            (theme.panel, (role.AlternateBase,)),
            (theme.faint, (role.PlaceholderText,)),
        ):
            for each in roles:
                palette.setColor(each, QColor(colour))
        for each in (role.WindowText, role.Text, role.ButtonText):
            palette.setColor(QPalette.ColorGroup.Disabled, each, tint(theme.faint, 0.6))
        return palette

    def pen(self, colour: str | QColor, width: float = 1.0, dashes: tuple[float, ...] = ()) -> QPen:
        """Lines thicken with the text, for a projector."""
        pen = QPen(QColor(colour), width * self.em / 18)
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        if dashes:
            pen.setDashPattern(list(dashes))
        return pen

    def dots(self, colour: str) -> QPen:
        """A dotted pen, wider than a line so that it shows even on top of one."""
        pen = self.pen(colour, 5.0, (0.01, 2.4))
        pen.setCapStyle(Qt.PenCapStyle.RoundCap)
        return pen

    def ramp(self, depth: Floats) -> NDArray[np.uint8]:
        """Red, green and blue for each value from 0 to 1."""
        return _ramp(self.theme.ramp)[(depth.clip(0, 1) * 255).astype(np.uint8)]

    def icon(self, name: str) -> QIcon:
        icon = QIcon(_drawn(name, self.theme.ink))
        icon.addPixmap(_drawn(name, self.theme.halo), QIcon.Mode.Disabled)
        return icon


def tint(colour: str, opacity: float) -> QColor:
    tinted = QColor(colour)
    tinted.setAlphaF(opacity)
    return tinted


def channels(*colours: str) -> NDArray[np.uint8]:
    return np.array([list(bytes.fromhex(colour[1:])) for colour in colours], np.uint8)


@cache
def _ramp(colours: tuple[str, ...]) -> NDArray[np.uint8]:
    at, stops = np.linspace(0, 1, 256), np.linspace(0, 1, len(colours))
    return np.column_stack([np.interp(at, stops, each) for each in channels(*colours).T]).astype(np.uint8)


def _drawn(name: str, colour: str) -> QPixmap:
    source = (_ICONS / f"{name}.svg").read_text("utf-8").replace("currentColor", colour)
    pixmap = QPixmap(128, 128)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(source.encode()).render(painter)
    return pixmap
