"""A position on a scene's beats, and how it moves with time.

Beat k runs from position k to k + 1. In its first part the solution slides along a segment of the path, and
in the rest the row that reached a limit travels to its new set.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from idsvmr.replay.clips import Clip, Cue
from idsvmr.replay.frames import Frame, Sets
from idsvmr.replay.scene import Scene

SPEEDS = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0)
SLIDE = 0.6  # the share of a beat
BEAT_SECONDS = 0.8
EDIT_SECONDS = 5.0  # a path that would take longer than this is played faster
RUSH_SECONDS = 0.2  # the same while the user drags
UNDO_SECONDS = 0.7
STREAM_SECONDS = 0.4
ROUND_SECONDS = 2.0  # the wait on each round's result


class Moment(NamedTuple):
    frame: Frame
    beat: int = -1
    clip: Clip | None = None
    local: int = 0  # the beat, counted within its clip
    origins: Sets | None = None  # the sets that the frame's rows are coming from...
    travel: float = 1.0  # ...and how far they have come

    @property
    def cue(self) -> Cue | None:
        return self.clip.cue(self.local) if self.clip else None


def moment_at(scene: Scene, position: float) -> Moment:
    if position <= 0:
        return Moment(scene.opening)
    beat = math.ceil(position) - 1
    (clip, index), phase = scene.locate(beat), position - beat
    if phase <= SLIDE:
        return Moment(clip.start(index).toward(clip.end(index), phase / SLIDE), beat, clip, index, None, 0.0)
    frame = clip.settled(index)
    origins = clip.end(index).sets_of(frame.ids) if phase < 1 else None
    return Moment(frame, beat, clip, index, origins, (phase - SLIDE) / (1 - SLIDE))


class Playback:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.position = self.goal = float(scene.length)
        self.paused = False
        self.speed = 1.0
        self.breaks: Callable[[Cue], bool] | None = None
        self._rate = 1 / BEAT_SECONDS  # beats a second
        self._stride = 0.0  # beats in the last frame
        self._hold = 0.0  # seconds

    @property
    def moment(self) -> Moment:
        """When whole beats pass between two frames, only their ends are shown. That halves the work."""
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
        for beat in range(math.floor(self.position), math.floor(reached)):
            clip, index = self.scene.locate(beat)
            cue = clip.cue(index)
            if self.breaks and self.breaks(cue):
                self.seek(beat + 1.0)
                return
            if cue.kind == "round":
                self.position, self._hold = beat + 1.0, ROUND_SECONDS
                return
        self.position = reached

    def show_edit(self, start: int, seconds: float = EDIT_SECONDS) -> None:
        """Take up the newest edit at once, from the beat that announces it. When paused, wait there."""
        self.position = self.goal = start + 1.0
        if not self.paused:
            self.head_for(self.scene.length, seconds)

    def play(self) -> None:
        """From the end, play the last edit again."""
        if self.position >= self.scene.length and not self.scene.waiting:
            self.position = self.scene.start_of(self.scene.gesture_start())
        self.paused = False
        self.head_for(self.scene.length, EDIT_SECONDS * self._gestures_ahead())

    def pause(self) -> None:
        self.seek(self.position)

    def seek(self, position: float) -> None:
        self.position = self.goal = min(max(position, 0.0), self.scene.length)
        self.paused = self.position < self.scene.length or bool(self.scene.waiting)

    def step(self, way: int) -> None:
        """Play one beat forward (+1) or back (−1), and wait. A step still under way is cut short."""
        if self.paused:
            self.position = self.goal
        goal = math.floor(self.position) + 1 if way > 0 else math.ceil(self.position) - 1
        self.head_for(min(max(goal, 0), self.scene.length), BEAT_SECONDS)
        self.paused = True

    def head_for(self, goal: float, seconds: float) -> None:
        """Play from here to there, forward or back, in this time at most."""
        self.goal, self._hold, self._stride = goal, 0.0, 0.0
        self._rate = max(1 / BEAT_SECONDS, abs(goal - self.position) / seconds)

    def _gestures_ahead(self) -> int:
        clips = enumerate(self.scene.clips[: self.scene.done])
        ahead = {c.edit.gesture or c for k, c in clips if self.scene.start_of(k + 1) > self.position}
        return max(len(ahead), 1)
