"""A position on a scene's steps, and how it moves with time.

Step k runs from position k to k + 1. In its first part the solution slides along a segment of the path, and
in the rest the row that reached a limit travels to its new set.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from idsvmr.replay.frames import SceneFrame, Sets
from idsvmr.replay.history import HistoryEntry, StepInfo
from idsvmr.replay.scene import Scene

SPEEDS = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0)
SLIDE = 0.6  # the share of a step in which the solution slides
STEP_SECONDS = 0.8
EDIT_SECONDS = 5.0  # a path that would take longer than this is played faster
DRAG_SECONDS = 0.2  # the same limit while the user drags
UNDO_SECONDS = 0.7
STREAM_SECONDS = 0.4
ROUND_SECONDS = 2.0  # the wait on each round's result


class Moment(NamedTuple):
    """All that there is to draw at one position."""

    frame: SceneFrame
    step: int = -1  # counted from the start of the scene
    entry: HistoryEntry | None = None
    local: int = 0  # the step, counted within its entry
    origins: Sets | None = None  # the sets that the frame's rows are coming from...
    travel: float = 1.0  # ...and how far they have come

    @property
    def info(self) -> StepInfo | None:
        return self.entry.describe(self.local) if self.entry else None


def moment_at(scene: Scene, position: float) -> Moment:
    if position <= 0:
        return Moment(scene.first_frame)
    step = math.ceil(position) - 1
    (entry, index), phase = scene.locate(step), position - step
    if phase <= SLIDE:
        frame = entry.start(index).toward(entry.end(index), phase / SLIDE)
        return Moment(frame, step, entry, index)
    frame = entry.settled(index)
    origins = entry.end(index).sets_of(frame.ids) if phase < 1 else None
    return Moment(frame, step, entry, index, origins, (phase - SLIDE) / (1 - SLIDE))


class Playback:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.position = self.goal = float(scene.length)
        self.paused = False
        self.speed = 1.0
        self.breaks: Callable[[StepInfo], bool] = lambda _: False  # whether to pause after a step
        self._rate = 1 / STEP_SECONDS  # steps a second
        self._stride = 0.0  # steps in the last frame
        self._hold = 0.0  # seconds left to wait on a round's result

    @property
    def moment(self) -> Moment:
        """When whole steps pass between two frames, only their ends are shown. That halves the work."""
        skips = self.moving and self._stride > 1
        return moment_at(self.scene, round(self.position) if skips else self.position)

    @property
    def moving(self) -> bool:
        return self.position != self.goal

    @property
    def finished(self) -> bool:
        return self.position == self.goal == self.scene.length

    def advance(self, seconds: float) -> None:
        if self._hold > 0:
            self._hold -= seconds * self.speed
            return
        distance = self._stride = seconds * self._rate * self.speed
        if self.goal < self.position:
            self.position = max(self.goal, self.position - distance)
            return
        reached = min(self.goal, self.position + distance)
        for step in range(math.floor(self.position), math.floor(reached)):
            entry, index = self.scene.locate(step)
            info = entry.describe(index)
            if self.breaks(info):
                self.seek(step + 1.0)
                return
            if info.kind == "round":
                self.position, self._hold = step + 1.0, ROUND_SECONDS
                return
        self.position = reached

    def show_edit(self, start: int, seconds: float = EDIT_SECONDS) -> None:
        """Jump to the newest edit, whose first step is `start`, and play it unless paused."""
        self.position = self.goal = start + 1.0
        if not self.paused:
            self.head_for(self.scene.length, seconds)

    def play(self) -> None:
        """From the end, play the last edit again."""
        if self.position >= self.scene.length and not self.scene.waiting:
            self.position = self.scene.start_of(self.scene.gesture_start())
        self.paused = False
        self.head_for(self.scene.length, EDIT_SECONDS * max(self.scene.gestures_after(self.position), 1))

    def pause(self) -> None:
        self.seek(self.position)

    def seek(self, position: float) -> None:
        self.position = self.goal = min(max(position, 0.0), self.scene.length)
        self.paused = self.position < self.scene.length or bool(self.scene.waiting)

    def step(self, way: int) -> None:
        """Play one step forward (+1) or back (−1), and wait. A step still under way is cut short."""
        if self.paused:
            self.position = self.goal
        goal = math.floor(self.position) + 1 if way > 0 else math.ceil(self.position) - 1
        self.head_for(min(max(goal, 0), self.scene.length), STEP_SECONDS)
        self.paused = True

    def head_for(self, goal: float, seconds: float) -> None:
        """Play from here to there, forward or back, in this time at most."""
        self.goal, self._hold, self._stride = goal, 0.0, 0.0
        self._rate = max(1 / STEP_SECONDS, abs(goal - self.position) / seconds)
