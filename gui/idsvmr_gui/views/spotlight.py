"""What every view is looking at."""

from PySide6.QtCore import QObject, Signal

from idsvmr.replay.frames import Overlay
from idsvmr.replay.pages import Page
from idsvmr.replay.playback import Moment, moment_at
from idsvmr.replay.scene import Scene


class Spotlight(QObject):
    scene_changed = Signal()
    changed = Signal()
    selection_changed = Signal()

    def __init__(self, scene: Scene) -> None:
        super().__init__()
        self.selected: int | None = None  # an id
        self.overlays: dict[str, Overlay] = {}  # by who asked for each
        self.scene, self.moment = scene, moment_at(scene, scene.length)

    def set_scene(self, scene: Scene) -> None:
        self.scene, self.moment = scene, moment_at(scene, scene.length)
        self.selected, self.overlays = None, {}
        self.scene_changed.emit()
        self.selection_changed.emit()
        self.changed.emit()

    def show(self, moment: Moment) -> None:
        self.moment = moment
        self.changed.emit()

    def select(self, row: int | None) -> None:
        self.selected = row
        self.selection_changed.emit()
        self.changed.emit()

    def overlay(self, asker: str, overlay: Overlay | None) -> None:
        self.overlays.pop(asker, None)
        if overlay is not None:
            self.overlays[asker] = overlay
        self.changed.emit()

    def dress_for(self, page: Page) -> None:
        """Show what a lesson's page points at and compares with."""
        self.select(page.pointing_at)
        self.overlay("lesson", page.ghost)

    def marked(self) -> dict[int, bool]:
        """The places of the rows to point out, each with whether it is the one that migrates."""
        frame, cue = self.moment.frame, self.moment.cue
        marks = {frame.place(self.selected): False, frame.place(cue.row if cue else None): True}
        return {place: migrates for place, migrates in marks.items() if place is not None}
