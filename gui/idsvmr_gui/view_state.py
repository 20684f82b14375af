"""What every view draws from: the scene, the moment on show, the selection, a lesson's page and the style."""

from PySide6.QtCore import QObject, Signal

from idsvmr.replay import Lesson, Moment, Overlay, Scene, SceneFrame, moment_at, projection_for
from idsvmr_gui.views.style import ViewStyle


class ViewState(QObject):
    changed = Signal()  # anything that is drawn; it follows each of the others
    scene_changed = Signal()
    page_changed = Signal()
    selection_changed = Signal()

    def __init__(self, scene: Scene, style: ViewStyle) -> None:
        super().__init__()
        self.style = style
        self.set_scene(scene)

    @property
    def frame(self) -> SceneFrame:
        return self.moment.frame

    @property
    def overlays(self) -> list[Overlay]:
        return [each for each in (self.lesson and self.lesson.pages[self.page].overlay, self.libsvm) if each]

    def set_scene(self, scene: Scene, lesson: Lesson | None = None) -> None:
        self.scene, self.moment = scene, moment_at(scene, scene.length)
        self.lesson, self.page, self.projection = lesson, 0, projection_for(scene.columns)
        self.libsvm: Overlay | None = None
        self.scene_changed.emit()
        self.show_page(0)

    def show(self, moment: Moment) -> None:
        self.moment = moment
        self.changed.emit()

    def select(self, row: int | None) -> None:
        self.selected = row  # an id
        self.selection_changed.emit()
        self.changed.emit()

    def show_page(self, number: int) -> None:
        self.page = number
        self.page_changed.emit()
        self.select(self.lesson.pages[number].pointing_at if self.lesson else None)

    def leave_lesson(self) -> None:
        if self.lesson:
            self.lesson = None
            self.page_changed.emit()
            self.changed.emit()

    def marked(self) -> dict[int, bool]:
        """The places of the rows to point out, each with whether it is the one that migrates."""
        frame, info = self.frame, self.moment.info
        marks = {frame.place(self.selected): False, frame.place(info.row if info else None): True}
        return {place: migrates for place, migrates in marks.items() if place is not None}
