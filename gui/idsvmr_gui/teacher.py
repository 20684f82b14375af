"""Turns the pages of a lesson."""

from PySide6.QtCore import QObject, Signal

from idsvmr.replay.lessons import lesson_after
from idsvmr.replay.pages import Lesson
from idsvmr.replay.playback import UNDO_SECONDS
from idsvmr_gui.session import Session
from idsvmr_gui.views.banner import Banner


class Teacher(QObject):
    """A caption is true only of its own page, so an edit by the user ends the lesson."""

    changed = Signal()
    lesson_asked = Signal(str)

    def __init__(self, session: Session, banner: Banner) -> None:
        super().__init__()
        self._session, self._banner = session, banner
        self.lesson: Lesson | None = None
        self.page = 0
        session.edited.connect(self.leave)
        session.spotlight.scene_changed.connect(self.leave)
        session.moved.connect(self._follow)
        banner.back.clicked.connect(lambda: self.turn(-1))
        banner.next.clicked.connect(lambda: self.turn(+1))
        banner.leave.clicked.connect(self.leave)

    def begin(self, lesson: Lesson) -> None:
        self._session.load(lesson.scene)
        self.lesson = lesson
        self._caption(lesson, 0)
        self.changed.emit()

    def turn(self, way: int) -> None:
        lesson, number = self.lesson, self.page + way
        if lesson is None or number < 0:
            return
        if number == len(lesson.pages):
            if name := lesson_after(lesson.name):
                self.lesson_asked.emit(name)
            return
        leaving, page = lesson.pages[self.page], lesson.pages[number]
        self._caption(lesson, number)
        if way > 0:  # the page being left may still be playing
            self._session.play_stretch(page.done, leaving.end, page.end, page.seconds)
        else:
            self._session.play_stretch(page.done, self._session.playback.position, page.end, UNDO_SECONDS)

    def leave(self) -> None:
        if self.lesson is not None:
            self.lesson = None
            self._banner.hide()
            self._session.spotlight.overlay("lesson", None)
            self.changed.emit()

    def _follow(self) -> None:
        """Keep the caption with the picture through undo, steps and scrubbing."""
        playback = self._session.playback
        if self.lesson is None or playback.goal < playback.position:
            return
        ends = [page.end for page in self.lesson.pages]
        begins = ends[self.page - 1] if self.page else 0
        if playback.goal != ends[self.page] or playback.position < begins:
            number = next(k for k, end in enumerate(ends) if end >= playback.position)
            if number != self.page:
                self._caption(self.lesson, number)

    def _caption(self, lesson: Lesson, number: int) -> None:
        self.page = number
        self._banner.teach(lesson, number)
        self._session.spotlight.dress_for(lesson.pages[number])
