"""The controller: edits go to the solver's thread, and the clips that come back are played."""

from collections.abc import Callable
from dataclasses import replace
from time import monotonic
from typing import NamedTuple

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from idsvmr.base.progress import Progress
from idsvmr.model.learner import Learner
from idsvmr.model.state import State
from idsvmr.replay import playback
from idsvmr.replay.clips import Clip
from idsvmr.replay.edits import Edit
from idsvmr.replay.playback import Playback
from idsvmr.replay.scene import Scene
from idsvmr_gui.views.spotlight import Spotlight
from idsvmr_gui.worker import Worker

_FRAME_MS = 16
_LONGEST_FRAME = 0.25  # seconds. After a longer stall, playback goes on from where it was


class _Request(NamedTuple):
    make: Callable[[State], Edit | None]  # called when its turn comes, as ids may have changed by then
    topic: str | None
    gesture: int | None


class Session(QObject):
    history_changed = Signal()
    moved = Signal()  # the playback has, or has started or stopped
    edited = Signal()  # by the user, just before the edit is solved

    def __init__(self, scene: Scene) -> None:
        super().__init__()
        self.spotlight, self.playback, self.solver = Spotlight(scene), Playback(scene), Worker()
        self._learner = Learner.of(scene.state)
        self._waiting: list[_Request] = []
        self._gesture: int | None = None
        self._ticked = 0.0
        self._timer = QTimer(self, interval=_FRAME_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self.solver.idle.connect(self._dispatch)
        self.solver.failed.connect(self.pause)

    @property
    def scene(self) -> Scene:
        return self.spotlight.scene

    @property
    def streaming(self) -> bool:
        return bool(self.scene.waiting) and not self.playback.paused

    @property
    def playing(self) -> bool:
        return self.streaming or (self.playback.moving and not self.playback.paused)

    def load(self, scene: Scene) -> None:
        self._drop_work()
        old, self.playback = self.playback, Playback(scene)
        self.playback.speed, self.playback.breaks = old.speed, old.breaks
        self.spotlight.set_scene(scene)
        self.history_changed.emit()
        self.wake()

    def request(
        self, edit: Edit | Callable[[State], Edit | None], topic: str | None = None, live: bool = False
    ) -> None:
        """It replaces a waiting request on the same `topic`. `live` ones make one drag, until `release`."""
        if live and self._gesture is None:
            self._gesture = 1 + max((clip.edit.gesture or 0 for clip in self.scene.clips), default=0)
        if topic and self._waiting and self._waiting[-1].topic == topic:
            self._waiting.pop()
        make = (lambda _: edit) if isinstance(edit, Edit) else edit
        self._waiting.append(_Request(make, topic, self._gesture if live else None))
        self.edited.emit()
        self._dispatch()

    def release(self) -> None:
        self._gesture = None

    def cancel(self) -> None:
        """Drop every edit that is not yet solved."""
        self._drop_work()
        if self.streaming:
            self.playback.pause()
        self.history_changed.emit()
        self.wake()

    def undo(self) -> None:
        """An edit that is still being solved is the latest, so that is what goes."""
        if self.solver.busy and not self.streaming:
            self.cancel()
        else:
            self._travel_to(self.scene.gesture_start(), playback.UNDO_SECONDS)

    def redo(self) -> None:
        self._travel_to(self.scene.gesture_end(), playback.EDIT_SECONDS)

    def play_stretch(self, done: int, start: float, end: float, seconds: float) -> None:
        """Put this many clips in force, and play from one position to another, forward or back."""
        self._drop_work()
        self.scene.done = done
        self.playback.position, self.playback.paused = start, bool(self.scene.waiting)
        self.playback.head_for(end, seconds)
        self.history_changed.emit()
        self.wake()

    def toggle_play(self) -> None:
        if self.playing:
            self.pause()
        else:
            self.playback.play()
            self.wake()

    def pause(self) -> None:
        self.playback.pause()
        self.wake()

    def replay(self) -> None:
        self.playback.seek(self.scene.start_of(self.scene.gesture_start()))
        self.playback.play()
        self.wake()

    def step(self, way: int) -> None:
        if way > 0 and self.playback.finished and self.scene.waiting:
            self.playback.paused = True
            self._feed()
        else:
            self.playback.step(way)
        self.wake()

    def seek(self, position: float) -> None:
        self.playback.seek(position)
        self.wake()

    def wake(self) -> None:
        """Show the present position, and keep the clock running for as long as anything moves."""
        if not self._timer.isActive():
            self._ticked = monotonic()
            self._timer.start()
        self._show()

    def close(self) -> None:
        self._timer.stop()
        self.solver.stop()

    def _travel_to(self, done: int, seconds: float) -> None:
        self.play_stretch(done, self.playback.position, self.scene.start_of(done), seconds)

    def _show(self) -> None:
        self.spotlight.show(self.playback.moment)
        self.moved.emit()

    def _drop_work(self) -> None:
        self._waiting.clear()
        self.solver.cancel()

    def _tick(self) -> None:
        now = monotonic()
        elapsed, self._ticked = min(now - self._ticked, _LONGEST_FRAME), now
        if self.playback.moving:
            self.playback.advance(elapsed)
            self._show()
        elif self.streaming:
            self._feed()
        else:
            self._timer.stop()

    def _feed(self) -> None:
        if not self.solver.busy and (edit := self.scene.next_of_stream()):
            self._solve(edit)

    def _dispatch(self) -> None:
        while self._waiting and not self.solver.busy:
            request = self._waiting.pop(0)
            if edit := request.make(self.scene.state):
                self._solve(replace(edit, gesture=request.gesture))

    def _solve(self, edit: Edit) -> None:
        learner, state, columns = self._learner, self.scene.state, self.scene.columns

        def job(progress: Progress) -> Clip:
            learner.state = state  # here, since a cancelled job may yet finish and leave its own
            return Clip.record(learner, edit, columns, progress)

        self.solver.run("Solving", job, self._play)

    def _play(self, clip: Clip) -> None:
        scene, edit = self.scene, clip.edit
        start = scene.length
        scene.append(clip)
        if scene.continues(scene.done - 1):  # a drag, which the picture must keep up with
            self.playback.paused = bool(scene.waiting)
            self.playback.head_for(scene.length, playback.RUSH_SECONDS)
        else:
            self.playback.show_edit(
                start, playback.STREAM_SECONDS if edit.streamed else playback.EDIT_SECONDS
            )
        if edit.X and edit.forget == [self.spotlight.selected]:
            self.spotlight.select(int(clip.after.next_id) - 1)
        self.history_changed.emit()
        self.wake()
