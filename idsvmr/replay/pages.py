"""A lesson: a scene, and pages that each play a stretch of its history under a caption."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from idsvmr.model import Batch, fitted
from idsvmr.replay.columns import Columns
from idsvmr.replay.edits import Edit
from idsvmr.replay.frames import Overlay, SceneFrame
from idsvmr.replay.playback import EDIT_SECONDS
from idsvmr.replay.scene import Scene
from idsvmr.settings import Settings


class Page(NamedTuple):
    caption: str
    done: int  # how many of the scene's edits are in force
    end: int  # the position that it plays to
    seconds: float  # the longest that it may play
    pointing_at: int | None  # an id
    overlay: Overlay | None  # an earlier model, for comparison


@dataclass
class Lesson:
    scene: Scene
    name: str = ""
    pages: list[Page] = field(default_factory=list)
    shows_c_path: bool = False
    _overlay: Overlay | None = None

    @classmethod
    def on(cls, columns: Columns, settings: Settings, rows: Batch) -> "Lesson":
        return cls(Scene("", columns, fitted(settings, rows)))

    def page(
        self,
        caption: str,
        *edits: Edit,
        seconds: float = EDIT_SECONDS,
        pointing_at: int | None = None,
        end: int | None = None,
    ) -> None:
        """Make the edits, and add a page that plays to the end of them unless `end` is sooner."""
        for edit in edits:
            self.scene.perform(replace(edit, gesture=len(self.pages)))
        end = self.scene.length if end is None else end
        self.pages.append(Page(caption, self.scene.done, end, seconds, pointing_at, self._overlay))

    def page_at(self, position: float) -> int:
        """The number of the first page that plays as far as this position."""
        return next(number for number, page in enumerate(self.pages) if page.end >= position)

    def mark(self, name: str) -> None:
        """Keep the present model on the canvas through the pages that follow, for comparison."""
        self._overlay = Overlay(name, SceneFrame.of(self.scene.state))
