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
from idsvmr.base.progress import Progress
from idsvmr.replay import c_paths
from idsvmr.replay.pages import Lesson
from idsvmr.replay.playback import EDIT_SECONDS, Playback
from idsvmr.replay.scene import Scene
from idsvmr_gui.views.banner import Banner
from idsvmr_gui.views.kkt import KktPlane
from idsvmr_gui.views.look import Look
from idsvmr_gui.views.spotlight import Spotlight
from idsvmr_gui.views.stage import Stage, stacked

SIZE = 960, 560
_FRAME_MS = 60
_LONGEST_SECONDS = 20.0  # of a scene's history, however long that is
_REST_MS, _MS_A_LETTER = 1000, 20  # at the end of a page, for reading
_COMMON_COLOURS = 64  # kept as they are, for flat areas and gradients
_OTHER_COLOURS = 64  # spread evenly, for edges
_SAMPLING = 16  # one frame in so many has a say in the palette


def write_animation(path: Path, subject: Lesson | Scene, progress: Progress, theme: str = "light") -> None:
    studio = _Studio(subject if isinstance(subject, Lesson) else _as_lesson(subject), theme)
    try:
        palette = _Palette([studio.picture() for _ in islice(studio.play(), 0, None, _SAMPLING)])
        pictures, durations = [], []
        for duration in studio.play():
            progress("drawing", studio.share)
            pictures.append(palette.applied(studio.picture()))
            durations.append(duration)
    finally:
        studio.holder.deleteLater()
    with storage.replacing(path) as file:
        pictures[0].save(file, "GIF", save_all=True, append_images=pictures[1:], duration=durations, loop=0)


class _Studio:
    def __init__(self, lesson: Lesson, theme: str) -> None:
        look = Look(theme, font=_font())
        self._lesson, self._spotlight = lesson, Spotlight(lesson.scene.snapshot())
        self._banner, stage = Banner(look, with_buttons=False), Stage(self._spotlight, look)
        if lesson.shows_c_path:
            stage.c_path.display(c_paths.fan_of(lesson.scene.start))
            stage.show_c_path(True)
        else:
            stage.plots.addWidget(KktPlane(self._spotlight, look))
            stage.plots.setSizes([7000, 0, 3000])
        self.holder = stacked(self._banner, stage, stretching=stage)
        self.holder.setPalette(look.palette())
        self.holder.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self.holder.setFixedSize(*SIZE)
        self._banner.teach(lesson, 0)
        self.holder.show()
        self.picture()  # an axis learns its width only by being drawn

    @property
    def share(self) -> float:
        """How much has been played."""
        return (self._spotlight.moment.beat + 1) / self._lesson.pages[-1].end

    def play(self) -> Iterator[int]:
        """Put each frame on the stage in turn, and yield how many milliseconds it lasts."""
        scene, pages = self._spotlight.scene, self._lesson.pages
        scene.done = 0
        playback = Playback(scene)
        for number, page in enumerate(pages):
            self._banner.teach(self._lesson, number)
            self._spotlight.dress_for(page)
            scene.done = page.done
            playback.head_for(page.end, page.seconds)
            while playback.moving:
                self._spotlight.show(playback.moment)
                yield _FRAME_MS
                playback.advance(_FRAME_MS / 1000)
            self._spotlight.show(playback.moment)
            yield _REST_MS + _MS_A_LETTER * len(page.caption)

    def picture(self) -> Image.Image:
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        image = QImage(*SIZE, QImage.Format.Format_RGBX8888)
        self.holder.render(image)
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
    """matplotlib's, since Qt may find none of its own where there is no display."""
    import matplotlib  # slow to import

    for name in ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf"):
        QFontDatabase.addApplicationFont(str(Path(matplotlib.get_data_path(), "fonts", "ttf", name)))
    return QFont("DejaVu Sans")


class _Palette:
    """One for all frames, so that what stands still is stored once."""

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
