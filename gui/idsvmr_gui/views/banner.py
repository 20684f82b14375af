"""The strip above the canvas, with a lesson's caption; and the line below it, with the beat's."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QSizePolicy, QToolButton, QWidget

from idsvmr.replay.lessons import lesson_after
from idsvmr.replay.pages import Lesson
from idsvmr_gui.views.look import Look
from idsvmr_gui.views.painting import having, plain_label
from idsvmr_gui.views.spotlight import Spotlight


class Banner(QWidget):
    def __init__(self, look: Look, with_buttons: bool = True) -> None:
        super().__init__()
        self._look = look
        self.caption = plain_label(wrap=True)
        self.count = having(plain_label(), alignment=Qt.AlignmentFlag.AlignCenter)
        self.count.setForegroundRole(QPalette.ColorRole.PlaceholderText)
        self.back, self.next = QPushButton("Back"), QPushButton("Next")
        self.back.setToolTip("Page Up")
        self.next.setToolTip("Page Down")
        self.leave = having(
            QToolButton(), toolTip="Leave the lesson and keep its scene", accessibleName="Leave the lesson"
        )
        row = QHBoxLayout(self)
        look.pad(row, across=0.65, down=0.15)
        row.addWidget(self.caption, 1)
        for widget in (self.count, self.back, self.next, self.leave):
            row.addWidget(widget)
            widget.setVisible(with_buttons)
        look.changed.connect(self._restyle)
        self._restyle()
        self.hide()

    def teach(self, lesson: Lesson, page: int) -> None:
        caption, last = lesson.pages[page].caption, page + 1 == len(lesson.pages)
        self.caption.setText(caption)
        self.count.setText(f"{lesson.scene.title}\n{page + 1} / {len(lesson.pages)}")
        self.back.setEnabled(page > 0)
        self.next.setText("Next lesson" if last else "Next")
        self.next.setEnabled(not last or lesson_after(lesson.name) is not None)
        self.setVisible(bool(caption))

    def _restyle(self) -> None:
        self.caption.setFont(self._look.font_at(1.25))
        # Room for two lines and the longer label, so that nothing jumps from one page to the next.
        self.caption.setMinimumHeight(2 * self.caption.fontMetrics().lineSpacing() + 2)
        self.next.setMinimumWidth(self._look.metrics.horizontalAdvance("Next lesson") + self._look.em)
        self.caption.setContentsMargins(0, 0, self._look.em // 2, 0)
        self.leave.setIcon(self._look.icon("close"))
        self.leave.setIconSize(QSize(self._look.em, self._look.em))


class Narration(QWidget):
    def __init__(self, spotlight: Spotlight, look: Look) -> None:
        super().__init__()
        self._spotlight, self._look = spotlight, look
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        spotlight.changed.connect(self.update)
        look.changed.connect(self.updateGeometry)

    def sizeHint(self) -> QSize:
        return QSize(10 * self._look.em, round(1.3 * self._look.em))

    def paintEvent(self, event: QPaintEvent) -> None:
        cue = self._spotlight.moment.cue
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(self._look.theme.paper))
            painter.setFont(self._look.font_at(1.0, bold=True))
            painter.setPen(QColor(self._look.theme.spot))
            text = painter.fontMetrics().elidedText(
                cue.text if cue else "", Qt.TextElideMode.ElideRight, self.width()
            )
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, text)
