"""The rows' markers. Shape tells the set; colour tells the class or, again, the set.

Qt takes microseconds to place each marker, which is too slow for thousands of them in motion. So each kind is
drawn once, and a compiled loop stamps them all into one image.
"""

from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF

from idsvmr.base import Floats, Ints
from idsvmr.base.compiling import cached
from idsvmr.replay import CANDIDATE, Sets
from idsvmr.solver import ERROR, OTHER, SUPPORT
from idsvmr_gui.view_state import ViewState
from idsvmr_gui.views.style import Theme, ViewStyle

Pixels = NDArray[np.uint32]
Points = tuple[Floats, Floats]  # x and y, in pixels
Colours = tuple[tuple[str, ...], Ints]  # a palette, and each marker's index in it
_FORMAT = QImage.Format.Format_ARGB32_Premultiplied
_SMALL = 5  # pixels of radius, up to which a marker has no dark outline
_FEW_CANDIDATES = 4  # up to this many are drawn at full size, however small the other markers
_CORNERS = {SUPPORT: ((0, -1), (1, 0), (0, 1), (-1, 0)), ERROR: ((0, -0.95), (0.9, 0.65), (-0.9, 0.65))}


def draw_marker(painter: QPainter, at: QPointF, radius: float, kind: int, colour: str, theme: Theme) -> None:
    painter.setBrush(QColor(colour))
    painter.setPen(QPen(_outline(colour, radius, theme), radius / 6))
    if kind in _CORNERS:
        painter.drawPolygon(QPolygonF([at + QPointF(x, y) * radius for x, y in _CORNERS[kind]]))
    elif kind == OTHER:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.drawEllipse(at, radius * 0.56, radius * 0.56)
    else:
        painter.setPen(QPen(QColor(theme.highlight), radius / 3))
        painter.drawRect(QRectF(at, at).adjusted(*(side * radius * 0.75 for side in (-1, -1, 1, 1))))


def _outline(colour: str, radius: float, theme: Theme) -> QColor:
    """The text's colour would swamp a small marker, and whiten a cluster in the dark theme."""
    if QColor(theme.paper).lightnessF() < 0.5:
        return QColor(colour).lighter(140)
    return QColor(theme.ink) if radius > _SMALL else QColor(colour).darker(140)


def marker_radius(style: ViewStyle, count: int) -> float:
    """In pixels, for this many rows: from 0.48 em up to 50, through 0.32 for 500, to 0.17 for 10,000."""
    return style.em * float(np.interp(np.log10(count + 1), (1.7, 2.7, 4.0), (0.48, 0.32, 0.17)))


def draw_rows(
    painter: QPainter, view: ViewState, area: QRectF, at: Points, sets: Sets, scale: float, places: Any = ...
) -> None:
    """The frame's rows, or those at some `places`, coloured by class if they have one and else by set."""
    frame, columns, theme = view.frame, view.scene.columns, view.style.theme
    palette = theme.classes if columns.labels else (*theme.sets, theme.highlight)
    shades = columns.codes(frame.y) % len(palette) if columns.labels else frame.sets.astype(np.int64)
    radius = scale * marker_radius(view.style, len(sets))
    draw_markers(painter, view.style, area, at, sets, (palette, shades[places]), radius)


def draw_markers(
    painter: QPainter, style: ViewStyle, area: QRectF, at: Points, sets: Sets, colours: Colours, radius: float
) -> None:
    density, (palette, shades) = painter.device().devicePixelRatioF(), colours
    area = QRectF(area.toRect())
    pixels = _buffer(max(int(area.height() * density), 1), max(int(area.width() * density), 1))
    pixels.fill(0)
    sprites = _sprites(palette, round(2 * radius * density) / 2, style.theme)
    x, y = (at[0] - area.left()) * density, (at[1] - area.top()) * density
    _stamp(pixels, sprites, x, y, sets.astype(np.int64), shades)
    image = _image_of(pixels)
    image.setDevicePixelRatio(density)
    painter.drawImage(area.topLeft(), image)
    if len(candidates := np.flatnonzero(sets == CANDIDATE)) <= _FEW_CANDIDATES:
        for k in candidates[np.isfinite((x + y)[candidates])]:
            centre, full = QPointF(at[0][k], at[1][k]), max(radius, 0.4 * style.em)
            draw_marker(painter, centre, full, CANDIDATE, palette[shades[k]], style.theme)


@lru_cache(maxsize=4)
def _buffer(height: int, width: int) -> Pixels:
    """Pixels for each of the four views to reuse, which is faster than new ones for every frame."""
    return np.empty((height, width), np.uint32)


@lru_cache(maxsize=32)
def _sprites(palette: tuple[str, ...], radius: float, theme: Theme) -> Pixels:
    """An image of every marker: sets × colours × lines × columns."""
    side = 2 * int(radius * 1.1 + 1) + 1
    sprites = np.zeros((CANDIDATE + 1, len(palette), side, side), np.uint32)
    for kind, shade in np.ndindex(sprites.shape[:2]):
        image = _image_of(sprites[kind, shade])
        with QPainter(image) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            draw_marker(painter, QPointF(side / 2, side / 2), radius, kind, palette[shade], theme)
    return sprites


def _image_of(pixels: Pixels) -> QImage:
    """An image that shares the array's memory."""
    return QImage(pixels.data, pixels.shape[1], pixels.shape[0], _FORMAT)


@partial(cached, nogil=True)
def _stamp(pixels: Pixels, sprites: Pixels, x: Floats, y: Floats, sets: Ints, shades: Ints) -> None:
    (height, width), side = pixels.shape, sprites.shape[2]
    for kind in (OTHER, ERROR, SUPPORT, CANDIDATE):  # the rarest on top
        for i in range(len(x)):
            if sets[i] != kind or not (-side < x[i] < width + side and -side < y[i] < height + side):
                continue
            left, top = int(x[i]) - side // 2, int(y[i]) - side // 2
            sprite = sprites[kind, shades[i]]
            for line in range(max(-top, 0), min(side, height - top)):
                for column in range(max(-left, 0), min(side, width - left)):
                    over = sprite[line, column]
                    if over:
                        # Premultiplied "source over", on two channels at a time.
                        under = pixels[top + line, left + column]
                        clear = 256 - (over >> 24)
                        even = ((under & 0xFF00FF) * clear >> 8) & 0xFF00FF
                        odd = ((under >> 8 & 0xFF00FF) * clear) & 0xFF00FF00
                        pixels[top + line, left + column] = over + (even | odd)
