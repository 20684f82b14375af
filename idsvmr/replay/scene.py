"""A scene: a starting model, the edits made since, and how many of them are undone."""

from bisect import bisect_right
from copy import copy
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from idsvmr.base import Progress
from idsvmr.model import Batch, Learner, State
from idsvmr.replay.columns import Columns
from idsvmr.replay.edits import Edit, add
from idsvmr.replay.frames import SceneFrame
from idsvmr.replay.history import HistoryEntry


class _Totals(NamedTuple):
    """Where the history stands after some number of its entries."""

    steps: int = 0
    streamed: int = 0  # rows of the stream that are learned
    gesture_start: int = 0  # entries before the latest gesture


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
        self._totals = [_Totals()]  # after 0, 1, 2... entries

    @property
    def state(self) -> State:
        return self.history[self.done - 1].after if self.done else self.start

    @property
    def in_force(self) -> list[HistoryEntry]:
        return self.history[: self.done]

    @property
    def length(self) -> int:
        """The number of steps in force."""
        return self.start_of(self.done)

    def start_of(self, index: int) -> int:
        """The first step of this entry of the history."""
        return self._totals[index].steps

    def locate(self, step: int) -> tuple[HistoryEntry, int]:
        """The entry that a step belongs to, and the step's number within it."""
        index = bisect_right(self._totals, step, key=lambda each: each.steps) - 1
        return self.history[index], step - self.start_of(index)

    def append(self, entry: HistoryEntry) -> None:
        """Add an entry after those in force. Whatever was undone can no longer be redone."""
        assert entry.before is self.state
        edit, (steps, streamed, gesture_start) = entry.edit, self._totals[self.done]
        if edit.gesture is None or not self.done or edit.gesture != self.history[self.done - 1].edit.gesture:
            gesture_start = self.done
        self.history[self.done :] = [entry]
        self._totals[self.done + 1 :] = [_Totals(steps + len(entry), streamed + edit.streamed, gesture_start)]
        self.done += 1

    def perform(self, edit: Edit, progress: Progress | None = None) -> HistoryEntry:
        entry = HistoryEntry.record(Learner.of(self.state), edit, self.columns, progress)
        self.append(entry)
        return entry

    def snapshot(self) -> "Scene":
        """A copy that later edits leave alone."""
        twin = copy(self)
        twin.history, twin._totals = self.history[:], self._totals[:]
        return twin

    def gesture_start(self) -> int:
        """The number of entries before the last gesture in force."""
        return self._totals[self.done].gesture_start

    def gesture_end(self) -> int:
        """The number of entries up to the end of the first gesture that is undone."""
        return bisect_right(self._totals, self.done, key=lambda each: each.gesture_start) - 1

    def gestures_after(self, position: float) -> int:
        """How many of the gestures in force end beyond this position."""
        return len({each.gesture_start for each in self._totals[: self.done + 1] if each.steps > position})

    @property
    def waiting(self) -> int:
        """How many rows of the stream are yet to come."""
        return 0 if self.stream is None else len(self.stream.y) - self._totals[self.done].streamed

    def next_of_stream(self) -> Edit | None:
        if self.stream is None or not self.waiting:
            return None
        row = self.stream.take([self._totals[self.done].streamed])
        return add(row.X, row.y, streamed=True, weights=row.row_weights.tolist())
