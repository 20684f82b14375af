"""An entry of a scene's history: one edit, and the solver's trace of it as numbered steps.

Step 0 announces the edit, and the others are the trace's events. An edit that no path leads through, such as
a change of kernel, has a single other step: a *cut* to the new model.
"""

from collections import Counter
from functools import cached_property, lru_cache
from typing import NamedTuple, Self

from idsvmr.analysis.tracing import Event, Trace, traced
from idsvmr.base import Progress
from idsvmr.model import Learner, Pair, State
from idsvmr.replay.columns import Columns
from idsvmr.replay.edits import Edit
from idsvmr.replay.frames import SceneFrame
from idsvmr.replay.presentation import PRESENTATIONS
from idsvmr.replay.text import sentence
from idsvmr.replay.trace_frames import TraceFrames
from idsvmr.solver import SETS

FIRST_BOUNDARY = 12  # rows, besides S: few, so that a small batch takes several rounds


class StepInfo(NamedTuple):
    """What the views say about a step, and which rows they mark."""

    kind: str  # "edit", "jump", "arrival", or another kind of event
    text: str
    row: int | None = None
    empties: bool = False  # whether this step empties S, or shifts w₀ because S is empty
    boundary: tuple[int, ...] = ()  # the ids that this step's round trains on, if there are rounds
    violators: tuple[int, ...] = ()  # once the round is over
    pair: Pair = None
    length: str = ""  # as in "ΔC = 0.2"


class HistoryEntry:
    def __init__(self, edit: Edit, before: State, after: State, trace: Trace, columns: Columns) -> None:
        self.edit, self.before, self.after, self.trace, self.columns = edit, before, after, trace, columns
        self.title, self.presentation = edit.title(before, after), PRESENTATIONS[after.settings.task]
        has_path = any(event.kind != "jump" for event in trace)
        self._events = [k for k, event in enumerate(trace) if has_path and not _is_idle(event)]
        self._boundaries = {(e.pair, e.round): e.boundary for e in trace if e.kind == "round"}
        self._emptying = _emptying(trace)

    @classmethod
    def record(cls, learner: Learner, edit: Edit, columns: Columns, progress: Progress | None) -> Self:
        before, learner.callback = learner.state, progress
        with traced(learner, rounds=FIRST_BOUNDARY if edit.rounds else None) as trace:
            edit.apply(learner)
        return cls(edit, before, learner.state, trace, columns)

    def __len__(self) -> int:
        return 1 + max(len(self._events), 1)

    def event(self, step: int) -> int | None:
        """The step's index in the trace, if it is an event."""
        return self._events[step - 1] if step and self._events else None

    def start(self, step: int) -> SceneFrame:
        return _frames_of(self).frame(self.event(step) or 0, 0.0) if self._events else _frames_of(self).first

    def end(self, step: int) -> SceneFrame:
        """At the end of the step's segment, before its row has changed sets."""
        k = self.event(step)
        return self.start(step) if k is None or self.trace[k].kind == "jump" else _frames_of(self).reached(k)

    def settled(self, step: int) -> SceneFrame:
        """After the step's row has changed sets."""
        if step == len(self) - 1:
            return _frames_of(self).last
        return _frames_of(self).frame(self._events[step - 1], 1.0) if step else self.start(0)

    def describe(self, step: int) -> StepInfo:
        if not step:
            return StepInfo("edit", self.title, self._subject)
        if (k := self.event(step)) is None:
            return self._cut
        event, (unit, sign) = self.trace[k], self.unit(k)
        boundary = self._boundaries.get((event.pair, event.round), ())
        length = f"Δ{unit} = {sign * event.step:.4g}" if event.step else ""
        text, empties = self._sentence(event), k in self._emptying
        return StepInfo(event.kind, text, event.row, empties, boundary, event.violators, event.pair, length)

    def unit(self, k: int) -> tuple[str, float]:
        """The name and sign of event k's unit, as it is shown: α is θ times the candidate's y."""
        event, name = self.trace[k], self.presentation.coefficient_name
        unit = event.unit.replace("w0", "w₀").replace("θ", name)
        return unit, self._candidate_signs[event.pair, event.round] if unit == "αc" else 1.0

    def _sentence(self, event: Event) -> str:
        target = None if event.reason.endswith("is forgotten") else event.target  # it joins no set
        text = sentence(str(event._replace(pair=None, step=0.0, target=target)))
        text = text.replace("θ", self.presentation.coefficient_name)
        several = max(len(self.before.problems), len(self.after.problems)) > 1
        return f"{text} ({self.columns.name_of_pair(event.pair)})" if several else text

    @cached_property
    def _candidate_signs(self) -> dict[tuple[Pair, int], float]:
        firsts = {(e.pair, e.round): k for k, e in reversed(list(enumerate(self.trace))) if e.unit == "θc"}
        frames = {key: self.trace.model_at(k, 0.0) for key, k in firsts.items()}
        return {key: float(each.y[(each.sets == "c").argmax()]) for key, each in frames.items()}

    @cached_property
    def _subject(self) -> int | None:
        """The id of the row that the edit is about, if there is just one."""
        edit = self.edit
        rows = [self.before.next_id] * len(edit.X) or edit.forget or ([edit.amend[0]] if edit.amend else [])
        return rows[0] if len(rows) == 1 else None

    @cached_property
    def _cut(self) -> StepInfo:
        first, last = SceneFrame.of(self.before), SceneFrame.of(self.after)
        if not last.machines:
            return StepInfo("arrival", f"There is no model: {self.presentation.needs}", self._subject)
        moves = Counter(zip(first.sets_of(last.ids).tolist(), last.sets.tolist(), strict=True))
        names = [*SETS, "new"]
        changes = [f"{count:,} {names[a]} → {names[b]}" for (a, b), count in moves.most_common() if a != b]
        empties = "S" in self.before.sets and "S" not in self.after.sets
        return StepInfo("jump", f"Cut: {', '.join(changes) or 'no row changes sets'}", self._subject, empties)


@lru_cache(maxsize=3)
def _frames_of(entry: HistoryEntry) -> TraceFrames:
    """Frames are large, so only the entries near the playback position have any."""
    return TraceFrames(entry.before, entry.after, entry.trace)


def _is_idle(event: Event) -> bool:
    """Whether nothing moves visibly: a settled candidate's bound grows to C, or rounding is corrected."""
    return event.kind == "arrival" and event.bookkeeping and event.row is None


def _emptying(trace: Trace) -> set[int]:
    """The events that take the last row out of a machine's S, or find none there."""
    found, sizes = set(), dict[Pair, int]()
    for k, event in enumerate(trace):
        if event.pair not in sizes:
            sizes[event.pair] = int((trace.model_at(k, 0.0).sets == "S").sum())
        sizes[event.pair] += (event.target == "S") - (event.source == "S")
        took_last = event.source == "S" and not sizes[event.pair]
        if took_last or (event.kind == "shift" and event.row is not None):
            found.add(k)
    return found
