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
from idsvmr.replay.clips import Clip
from idsvmr.replay.columns import Columns
from idsvmr.replay.edits import Edit, add
from idsvmr.replay.frames import Frame


@dataclass(eq=False)
class Scene:
    title: str
    columns: Columns
    start: State
    stream: Batch | None = None  # rows that wait their turn
    notes: tuple[str, ...] = ()  # sentences on how its file was read
    path: Path | None = None  # of the scene file that it was read from or saved to
    clips: list[Clip] = field(default_factory=list, init=False)
    done: int = field(default=0, init=False)  # the clips after these are undone

    def __post_init__(self) -> None:
        self.opening = Frame.of(self.start)
        self._starts = [0]  # of each clip, in beats; then the end of the last
        self._streamed = [0]  # rows of the stream learned by the same moments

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
        return self.clips[self.done - 1].after if self.done else self.start

    @property
    def edits(self) -> list[Edit]:
        """Those in force."""
        return [clip.edit for clip in self.clips[: self.done]]

    @property
    def length(self) -> int:
        """The number of beats in force."""
        return self._starts[self.done]

    def start_of(self, clip: int) -> int:
        return self._starts[clip]

    def locate(self, beat: int) -> tuple[Clip, int]:
        index = bisect_right(self._starts, beat) - 1
        return self.clips[index], beat - self._starts[index]

    def append(self, clip: Clip) -> None:
        """Whatever was undone can no longer be redone."""
        assert clip.before is self.state
        self.clips[self.done :] = [clip]
        self._starts[self.done + 1 :] = [self.length + len(clip)]
        self._streamed[self.done + 1 :] = [self._streamed[self.done] + clip.edit.streamed]
        self.done += 1

    def perform(self, edit: Edit, progress: Progress | None = None) -> Clip:
        clip = Clip.record(Learner.of(self.state), edit, self.columns, progress)
        self.append(clip)
        return clip

    def snapshot(self) -> "Scene":
        """A copy that later edits leave alone."""
        twin = copy(self)
        twin.clips, twin._starts, twin._streamed = self.clips[:], self._starts[:], self._streamed[:]
        return twin

    def gesture_start(self) -> int:
        """The number of clips before the last gesture in force."""
        first = max(self.done - 1, 0)
        while self.continues(first):
            first -= 1
        return first

    def gesture_end(self) -> int:
        """The number of clips up to the end of the first gesture that is undone."""
        end = min(self.done + 1, len(self.clips))
        while self.continues(end):
            end += 1
        return end

    def continues(self, index: int) -> bool:
        """Whether this clip belongs to the same gesture as the one before it."""
        if not 0 < index < len(self.clips):
            return False
        gesture = self.clips[index].edit.gesture
        return gesture is not None and gesture == self.clips[index - 1].edit.gesture

    @property
    def waiting(self) -> int:
        """How many rows of the stream are yet to come."""
        return 0 if self.stream is None else len(self.stream.y) - self._streamed[self.done]

    def next_of_stream(self) -> Edit | None:
        if self.stream is None or not self.waiting:
            return None
        (X, y, weights), at = self.stream, self._streamed[self.done]
        return add(X[at], y[at], streamed=True, weights=[float(np.asarray(weights)[at])])
