"""The scene's controller: it sends edits to the solver's thread, and plays the steps that come back."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from time import monotonic
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from idsvmr.base import Progress
from idsvmr.model import Learner, State
from idsvmr.replay import Edit, HistoryEntry, Lesson, Playback, Scene, playback, retune
from idsvmr_gui.view_state import ViewState
from idsvmr_gui.wording import Spelling, in_window_terms
from idsvmr_gui.worker import Worker

_FRAME_MS = 16
_LONGEST_FRAME = 0.25  # seconds. After a longer stall, playback goes on from where it was


class _Request(NamedTuple):
    make: Callable[[State], Edit | None]  # called when its turn comes, as ids may have changed by then
    topic: str | None  # a later request on the same topic replaces it
    gesture: int | None


class Session(QObject):
    history_changed = Signal()
    moved = Signal()  # the playback has moved, started or stopped
    said = Signal(str)  # a message for the status line; "" clears it
    work_started = Signal()
    cancelling = Signal()  # just before the user's Cancel stops every worker

    def __init__(self, view: ViewState, spell: Spelling) -> None:
        super().__init__()
        self.view, self.playback, self.workers = view, Playback(view.scene), list[Worker]()
        self.solver, self._learner = self.new_worker(), Learner.of(view.scene.state)
        self.worded = partial(in_window_terms, spell=spell)  # every note and error goes through this
        self._waiting: list[_Request] = []
        self._gesture: int | None = None
        self._ticked = 0.0
        self._timer = QTimer(self, interval=_FRAME_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self.solver.idle.connect(self._dispatch)
        self.solver.failed.connect(self._refuse)

    @property
    def scene(self) -> Scene:
        return self.view.scene

    @property
    def streaming(self) -> bool:
        return bool(self.scene.waiting) and not self.playback.paused

    @property
    def playing(self) -> bool:
        return self.streaming or (self.playback.moving and not self.playback.paused)

    def new_worker(self) -> Worker:
        """A worker whose progress is shown in the status line, and which Cancel stops."""
        self.workers.append(Worker())
        self.workers[-1].started.connect(self.work_started)
        return self.workers[-1]

    def load(self, scene: Scene, lesson: Lesson | None = None) -> None:
        self._drop_work()
        old, self.playback = self.playback, Playback(scene)
        self.playback.speed, self.playback.breaks = old.speed, old.breaks
        self.view.set_scene(scene, lesson)
        self._show_history()

    def request(
        self, edit: Edit | Callable[[State], Edit | None], topic: str | None = None, live: bool = False
    ) -> None:
        """Queue an edit. `live` ones are part of a drag, and up to `end_gesture` are undone together."""
        if live and self._gesture is None:
            self._gesture = 1 + max((entry.edit.gesture or 0 for entry in self.scene.history), default=0)
        if topic and self._waiting and self._waiting[-1].topic == topic:
            self._waiting.pop()
        make = (lambda _: edit) if isinstance(edit, Edit) else edit
        self._waiting.append(_Request(make, topic, self._gesture if live else None))
        self.view.leave_lesson()  # its captions would no longer be true
        self.said.emit("")
        self._dispatch()

    def retune(self, name: str, value: Any, live: bool = False) -> None:
        def make(state: State) -> Edit | None:
            return None if getattr(state.settings, name) == value else retune(**{name: value})

        self.request(make, topic=name, live=live)

    def end_gesture(self) -> None:
        self._gesture = None

    def cancel(self) -> None:
        """Stop all long work."""
        self._drop_unsolved()
        self.cancelling.emit()
        for worker in self.workers:
            worker.cancel()
        self.said.emit("Cancelled. The model is as it was.")

    def undo(self) -> None:
        """If an edit is still being solved, drop that one."""
        if self.solver.busy and not self.streaming:
            self._drop_unsolved()
        else:
            self._play_to(self.scene.gesture_start(), playback.UNDO_SECONDS)

    def redo(self) -> None:
        self._play_to(self.scene.gesture_end(), playback.EDIT_SECONDS)

    def play_stretch(self, done: int, start: float, end: float, seconds: float) -> None:
        """Put this many edits in force, and play from one position to another, forward or back."""
        self._drop_work()
        self.scene.done = done
        self.playback.position, self.playback.paused = start, bool(self.scene.waiting)
        self.playback.head_for(end, seconds)
        self._show_history()

    def toggle_play(self) -> None:
        if self.playing:
            self.pause()
        else:
            self.playback.play()
            self._wake()

    def pause(self) -> None:
        self.playback.pause()
        self._wake()

    def replay(self) -> None:
        self.playback.seek(self.scene.start_of(self.scene.gesture_start()))
        self.playback.play()
        self._wake()

    def step(self, way: int) -> None:
        if way > 0 and self.playback.finished and self.scene.waiting:
            self.playback.paused = True
            self._learn_next_of_stream()
        else:
            self.playback.step(way)
        self._wake()

    def seek(self, position: float) -> None:
        self.playback.seek(position)
        self._wake()

    def set_speed(self, index: int) -> None:
        """Choose one of `SPEEDS` by its index. An index beyond an end means that end."""
        self.playback.speed = playback.SPEEDS[min(max(index, 0), len(playback.SPEEDS) - 1)]
        self.moved.emit()

    def _wake(self) -> None:
        """Show the present position, and keep the clock running for as long as anything moves."""
        if not self._timer.isActive():
            self._ticked = monotonic()
            self._timer.start()
        self._show()

    def close(self) -> None:
        self._timer.stop()
        for worker in self.workers:
            worker.stop()

    def _play_to(self, done: int, seconds: float) -> None:
        self.play_stretch(done, self.playback.position, self.scene.start_of(done), seconds)

    def _show_history(self) -> None:
        self.history_changed.emit()
        self._wake()

    def _show(self) -> None:
        self.view.show(self.playback.moment)
        self.moved.emit()

    def _drop_unsolved(self) -> None:
        self._drop_work()
        if self.streaming:
            self.playback.pause()
        self._show_history()

    def _refuse(self, task: str, error: Exception) -> None:
        self.pause()
        self.said.emit(f"Nothing changed. {self.worded(error)}")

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
            self._learn_next_of_stream()
        else:
            self._timer.stop()

    def _learn_next_of_stream(self) -> None:
        if not self.solver.busy and (edit := self.scene.next_of_stream()):
            self._solve(edit)

    def _dispatch(self) -> None:
        while self._waiting and not self.solver.busy:
            request = self._waiting.pop(0)
            if edit := request.make(self.scene.state):
                self._solve(replace(edit, gesture=request.gesture))

    def _solve(self, edit: Edit) -> None:
        learner, state, columns = self._learner, self.scene.state, self.scene.columns

        def job(progress: Progress) -> HistoryEntry:
            learner.state = state  # on this thread, as a cancelled job before it may have changed the state
            return HistoryEntry.record(learner, edit, columns, progress)

        self.solver.run("Solving", job, self._play)

    def _play(self, entry: HistoryEntry) -> None:
        scene, edit = self.scene, entry.edit
        start = scene.length
        scene.append(entry)
        if scene.gesture_start() < scene.done - 1:  # a drag, which the picture must keep up with
            self.playback.paused = bool(scene.waiting)
            self.playback.head_for(scene.length, playback.DRAG_SECONDS)
        else:
            seconds = playback.STREAM_SECONDS if edit.streamed else playback.EDIT_SECONDS
            self.playback.show_edit(start, seconds)
        if edit.X and edit.forget == [self.view.selected]:  # a moved row has a new id
            self.view.select(int(entry.after.next_id) - 1)
        self._show_history()
