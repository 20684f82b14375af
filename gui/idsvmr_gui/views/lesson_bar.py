"""A lesson's caption, with the buttons that turn its pages."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QPushButton, QToolButton

from idsvmr.replay import UNDO_SECONDS
from idsvmr.replay.lessons import NEXT_LESSON
from idsvmr_gui.session import Session
from idsvmr_gui.views.captions import LessonCaption
from idsvmr_gui.views.widgets import having, plain_label


class LessonBar(LessonCaption):
    def __init__(self, session: Session, open_lesson: Callable[[str], None]) -> None:
        self._session, self._open_lesson = session, open_lesson
        self.count = having(plain_label(), alignment=Qt.AlignmentFlag.AlignCenter)
        self.count.setForegroundRole(QPalette.ColorRole.PlaceholderText)
        self.back = having(QPushButton("Back"), toolTip="Page Up")
        self.next = having(QPushButton("Next"), toolTip="Page Down")
        self.leave = having(QToolButton(), toolTip="Leave the lesson and keep its scene")
        self.leave.setAccessibleName("Leave the lesson")
        super().__init__(session.view, self.count, self.back, self.next, self.leave)
        self.back.clicked.connect(lambda: self.turn(-1))
        self.next.clicked.connect(lambda: self.turn(+1))
        self.leave.clicked.connect(session.view.leave_lesson)
        session.moved.connect(self._follow_playback)

    def turn(self, way: int) -> None:
        """To the next page (+1), which after the last is the next lesson; or to the previous one (−1)."""
        lesson, number = self._view.lesson, self._view.page + way
        if lesson and 0 <= number < len(lesson.pages):
            leaving, page = lesson.pages[self._view.page], lesson.pages[number]
            self._view.show_page(number)
            if way > 0:  # the page being left may still be playing
                self._session.play_stretch(page.done, leaving.end, page.end, page.seconds)
            else:
                self._session.play_stretch(page.done, self._session.playback.position, page.end, UNDO_SECONDS)
        elif lesson and way > 0 and lesson.name in NEXT_LESSON:
            self._open_lesson(NEXT_LESSON[lesson.name])

    def _follow_playback(self) -> None:
        """Keep the caption with the picture through undo, steps and scrubbing."""
        lesson, number, playback = self._view.lesson, self._view.page, self._session.playback
        if lesson is None or playback.goal < playback.position:
            return
        begins = lesson.pages[number - 1].end if number else 0
        playing_this_page = playback.goal == lesson.pages[number].end and playback.position >= begins
        if not playing_this_page and (found := lesson.page_at(playback.position)) != number:
            self._view.show_page(found)

    def _show_page(self) -> None:
        super()._show_page()
        if lesson := self._view.lesson:
            number, count = self._view.page + 1, len(lesson.pages)
            self.count.setText(f"{lesson.scene.title}\n{number} / {count}")
            self.back.setEnabled(number > 1)
            self.next.setText("Next" if number < count else "Next lesson")
            self.next.setEnabled(number < count or lesson.name in NEXT_LESSON)

    def _restyle(self) -> None:
        super()._restyle()
        self.next.setMinimumWidth(self._style.metrics.horizontalAdvance("Next lesson") + self._style.em)
        self.leave.setIcon(self._style.icon("close"))
        self.leave.setIconSize(QSize(self._style.em, self._style.em))
