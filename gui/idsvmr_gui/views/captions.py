"""The captions: a lesson's above the canvas, and the present step's below it."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QHBoxLayout, QWidget

from idsvmr_gui.view_state import ViewState
from idsvmr_gui.views.painting import Strip
from idsvmr_gui.views.widgets import filled, plain_label


class LessonCaption(QWidget):
    """The page's caption, with any widgets `beside` it. It is hidden while there is no caption."""

    def __init__(self, view: ViewState, *beside: QWidget) -> None:
        super().__init__()
        self._view, self._style, self.caption = view, view.style, plain_label(wrap=True)
        view.style.pad(filled(QHBoxLayout(self), self.caption, *beside, stretching=self.caption), 0.65, 0.15)
        view.style.follow(self._restyle)
        view.page_changed.connect(self._show_page)
        self.hide()

    def _show_page(self) -> None:
        lesson = self._view.lesson
        self.caption.setText(lesson.pages[self._view.page].caption if lesson else "")
        self.setVisible(bool(self.caption.text()))

    def _restyle(self) -> None:
        self.caption.setFont(self._style.font_at(1.25))
        # Room for two lines, so that nothing jumps from one page to the next.
        self.caption.setMinimumHeight(2 * self.caption.fontMetrics().lineSpacing() + 2)
        self.caption.setContentsMargins(0, 0, self._style.em // 2, 0)


class StepCaption(Strip):
    def __init__(self, view: ViewState) -> None:
        super().__init__(view, lambda em: round(1.3 * em))

    def paint_contents(self, painter: QPainter) -> None:
        painter.setFont(self._style.font_at(1.0, bold=True))
        painter.setPen(QColor(self._style.theme.highlight))
        if info := self.view.moment.info:
            text = painter.fontMetrics().elidedText(info.text, Qt.TextElideMode.ElideRight, self.width())
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, text)
