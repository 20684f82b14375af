"""A GIF of a lesson or of a scene's history, drawn by the window's own widgets without showing them."""

from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QFont, QFontDatabase, QImage
from PySide6.QtWidgets import QApplication

from idsvmr import storage
from idsvmr.base import Progress
from idsvmr.replay import EDIT_SECONDS, Lesson, Playback, Scene, c_paths
from idsvmr_gui.view_state import ViewState
from idsvmr_gui.views.captions import LessonCaption
from idsvmr_gui.views.kkt import KktPlane
from idsvmr_gui.views.plot_panel import PlotPanel
from idsvmr_gui.views.style import ViewStyle
from idsvmr_gui.views.widgets import WidgetColumn

SIZE = 960, 560
_FRAME_MS = 60
_LONGEST_SECONDS = 20.0  # of a scene's history, however long that is
_REST_MS, _MS_A_LETTER = 1000, 20  # the pause at the end of a page, and more for each letter of its caption
_COMMON_COLOURS = 64  # kept as they are, for flat areas and gradients
_OTHER_COLOURS = 64  # spread evenly, for edges
_SAMPLING = 16  # one frame in so many is used to choose the palette


def write_animation(path: Path, subject: Lesson | Scene, progress: Progress, theme: str = "light") -> None:
    lesson = subject if isinstance(subject, Lesson) else _as_lesson(subject)
    view = ViewState(lesson.scene.snapshot(), ViewStyle(theme, font=_font()))
    view.lesson = lesson
    page = _hidden_page(view, lesson)
    try:
        palette = _Palette([_picture(page) for _ in islice(_play(view, lesson), 0, None, _SAMPLING)])
        pictures, durations = [], []
        for duration in _play(view, lesson):
            progress("drawing", (view.moment.step + 1) / lesson.pages[-1].end)
            pictures.append(palette.applied(_picture(page)))
            durations.append(duration)
    finally:
        page.deleteLater()
    with storage.replacing(path) as file:
        pictures[0].save(file, "GIF", save_all=True, append_images=pictures[1:], duration=durations, loop=0)


def _hidden_page(view: ViewState, lesson: Lesson) -> WidgetColumn:
    """The caption and the plots, laid out but never on the screen."""
    panel = PlotPanel(view)
    if lesson.shows_c_path:
        panel.c_path.display(c_paths.curves_of(lesson.scene.start))
        panel.show_c_path(True)
    else:
        panel.plots.addWidget(KktPlane(view))
        panel.plots.setSizes([7000, 0, 3000])
    page = WidgetColumn(LessonCaption(view), panel, stretching=panel)
    page.setPalette(view.style.palette())
    page.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    page.setFixedSize(*SIZE)
    view.show_page(0)
    page.show()
    _picture(page)  # an axis learns its width only by being drawn
    return page


def _play(view: ViewState, lesson: Lesson) -> Iterator[int]:
    """Show each frame in turn, and yield how many milliseconds it lasts."""
    view.scene.done = 0
    playback = Playback(view.scene)
    for number, page in enumerate(lesson.pages):
        view.show_page(number)
        view.scene.done = page.done
        playback.head_for(page.end, page.seconds)
        while playback.moving:
            view.show(playback.moment)
            yield _FRAME_MS
            playback.advance(_FRAME_MS / 1000)
        view.show(playback.moment)
        yield _REST_MS + _MS_A_LETTER * len(page.caption)


def _picture(page: WidgetColumn) -> Image.Image:
    QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
    image = QImage(*SIZE, QImage.Format.Format_RGBX8888)
    page.render(image)
    return Image.frombytes("RGB", SIZE, bytes(image.constBits()), "raw", "RGBX")


def _as_lesson(scene: Scene) -> Lesson:
    if not scene.done:
        raise ValueError("there is nothing to animate: the scene has no edits")
    lesson = Lesson(scene)
    lesson.page("", end=0)
    lesson.page("", seconds=min(EDIT_SECONDS * scene.done, _LONGEST_SECONDS))
    return lesson


@cache
def _font() -> QFont:
    """The font that matplotlib ships, since Qt may find none where there is no display."""
    import matplotlib  # slow to import

    for name in ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf"):
        QFontDatabase.addApplicationFont(str(Path(matplotlib.get_data_path(), "fonts", "ttf", name)))
    return QFont("DejaVu Sans")


class _Palette:
    """One palette for all frames, so that the GIF stores only the pixels that change."""

    def __init__(self, pictures: list[Image.Image]) -> None:
        sample = Image.fromarray(np.concatenate([np.asarray(each)[::2, ::2] for each in pictures]))
        counted: list[Any] = sorted(sample.getcolors(sample.width * sample.height) or [], reverse=True)
        commonest = [channel for _, colour in counted[:_COMMON_COLOURS] for channel in colour]
        self._key = sample.quantize(_OTHER_COLOURS, Image.Quantize.MAXCOVERAGE)
        self._colours = commonest + (self._key.getpalette() or [])
        # Pillow looks a colour up by its top six bits, and would take white for a near neighbour.
        self._key.putpalette([channel & ~3 for channel in self._colours])

    def applied(self, picture: Image.Image) -> Image.Image:
        picture = picture.quantize(palette=self._key, dither=Image.Dither.NONE)
        picture.putpalette(self._colours)
        return picture
