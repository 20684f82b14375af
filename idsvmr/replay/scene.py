"""A scene: a starting model, the edits made since, and how many of them are undone."""

from bisect import bisect_right
from copy import copy
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from idsvmr.base.progress import Progress
from idsvmr.model.learner import Learner
from idsvmr.model.rows import Batch
from idsvmr.model.settings import Settings
from idsvmr.model.state import State
from idsvmr.replay.columns import Columns
from idsvmr.replay.edits import Edit, add
from idsvmr.replay.frames import SceneFrame
from idsvmr.replay.history import HistoryEntry


@dataclass(eq=False)
class Scene:
    title: str
    columns: Columns
    start: State
    stream: Batch | None = None  # rows to be learned one by one as the scene plays
    notes: tuple[str, ...] = ()  # sentences on how its file was read
    path: Path | None = None  # of the scene file that it was read from or saved to
    history: list[HistoryEntry] = field(default_factory=list, init=False)
    done: int = field(default=0, init=False)  # entries in force; any later ones are undone

    def __post_init__(self) -> None:
        self.first_frame = SceneFrame.of(self.start)
        self._starts = [0]  # of each entry, in steps; then the end of the last
        self._streamed = [0]  # how many rows of the stream are learned at each of those

    @classmethod
    def fitted(
        cls,
        title: str,
        columns: Columns,
        settings: Settings,
        rows: Batch | None,
        progress: Progress | None = None,
    ) -> "Scene":
        learner = Learner(settings)
        learner.callback = progress
        if rows is not None:
            learner.update(add=rows)
        return cls(title, columns, learner.state)

    @property
    def state(self) -> State:
        return self.history[self.done - 1].after if self.done else self.start

    @property
    def in_force(self) -> list[HistoryEntry]:
        return self.history[: self.done]

    @property
    def length(self) -> int:
        """The number of steps in force."""
        return self._starts[self.done]

    def start_of(self, index: int) -> int:
        """The first step of this entry of the history."""
        return self._starts[index]

    def locate(self, step: int) -> tuple[HistoryEntry, int]:
        """The entry that a step belongs to, and the step's number within it."""
        index = bisect_right(self._starts, step) - 1
        return self.history[index], step - self._starts[index]

    def append(self, entry: HistoryEntry) -> None:
        """Whatever was undone can no longer be redone."""
        assert entry.before is self.state
        self.history[self.done :] = [entry]
        self._starts[self.done + 1 :] = [self.length + len(entry)]
        self._streamed[self.done + 1 :] = [self._streamed[self.done] + entry.edit.streamed]
        self.done += 1

    def perform(self, edit: Edit, progress: Progress | None = None) -> HistoryEntry:
        entry = HistoryEntry.record(Learner.of(self.state), edit, self.columns, progress)
        self.append(entry)
        return entry

    def snapshot(self) -> "Scene":
        """A copy that later edits leave alone."""
        twin = copy(self)
        twin.history, twin._starts, twin._streamed = self.history[:], self._starts[:], self._streamed[:]
        return twin

    def gesture_start(self) -> int:
        """The number of entries before the last gesture in force."""
        first = max(self.done - 1, 0)
        while self.continues(first):
            first -= 1
        return first

    def gesture_end(self) -> int:
        """The number of entries up to the end of the first gesture that is undone."""
        end = min(self.done + 1, len(self.history))
        while self.continues(end):
            end += 1
        return end

    def continues(self, index: int) -> bool:
        """Whether this entry belongs to the same gesture as the one before it."""
        if not 0 < index < len(self.history):
            return False
        gesture = self.history[index].edit.gesture
        return gesture is not None and gesture == self.history[index - 1].edit.gesture

    @property
    def waiting(self) -> int:
        """How many rows of the stream are yet to come."""
        return 0 if self.stream is None else len(self.stream.y) - self._streamed[self.done]

    def next_of_stream(self) -> Edit | None:
        if self.stream is None or not self.waiting:
            return None
        (X, y, weights), at = self.stream, self._streamed[self.done]
        return add(X[at], y[at], streamed=True, weights=[float(np.asarray(weights)[at])])
