"""A clip: one edit, and the solver's trace of it as a run of beats.

Beat 0 announces the edit, and the others are the trace's events. An edit with no path has one other: a cut.
"""

from collections import Counter
from functools import cached_property, lru_cache
from typing import NamedTuple

from idsvmr.analysis.tracing import Event, Trace, traced
from idsvmr.base.progress import Progress
from idsvmr.model.formulations import Pair
from idsvmr.model.learner import Learner
from idsvmr.model.state import State
from idsvmr.replay.columns import Columns
from idsvmr.replay.edits import Edit
from idsvmr.replay.frames import LETTERS, Frame
from idsvmr.replay.staging import Staging
from idsvmr.replay.words import sentence

FIRST_BOUNDARY = 12  # rows, besides S: few, so that a small batch takes several rounds


class Cue(NamedTuple):
    """What a beat is about."""

    kind: str  # "edit", "jump", "arrival", or another kind of event
    text: str
    row: int | None = None
    empties: bool = False  # whether S is empty after this beat, and was not before or has to be refilled
    boundary: tuple[int, ...] = ()  # the ids that this beat's round trains on, if there are rounds
    violators: tuple[int, ...] = ()  # once the round is over
    pair: Pair = None
    step: str = ""  # as in "ΔC = 0.2"


class Clip:
    def __init__(self, edit: Edit, before: State, after: State, trace: Trace, columns: Columns) -> None:
        self.edit, self.before, self.after, self.trace, self.columns = edit, before, after, trace, columns
        self.title = edit.title(before, after)
        has_path = any(event.kind != "jump" for event in trace)
        self._events = [k for k, event in enumerate(trace) if has_path and not _is_idle(event)]
        self._boundaries = {(e.pair, e.round): e.boundary for e in trace if e.kind == "round"}
        self._emptying = _emptying(trace)

    @classmethod
    def record(cls, learner: Learner, edit: Edit, columns: Columns, progress: Progress | None) -> "Clip":
        before, learner.callback = learner.state, progress
        with traced(learner, rounds=FIRST_BOUNDARY if edit.rounds else None) as trace:
            edit.apply(learner)
        return cls(edit, before, learner.state, trace, columns)

    def __len__(self) -> int:
        return 1 + max(len(self._events), 1)

    def event(self, beat: int) -> int | None:
        """The beat's place in the trace."""
        return self._events[beat - 1] if beat and self._events else None

    def start(self, beat: int) -> Frame:
        return _staging(self).frame(self.event(beat) or 0, 0.0) if self._events else _staging(self).first

    def end(self, beat: int) -> Frame:
        """At the end of the beat's segment, before its row has changed sets."""
        k = self.event(beat)
        return self.start(beat) if k is None or self.trace[k].kind == "jump" else _staging(self).reached(k)

    def settled(self, beat: int) -> Frame:
        if beat == len(self) - 1:
            return _staging(self).last
        return _staging(self).frame(self._events[beat - 1], 1.0) if beat else self.start(0)

    def cue(self, beat: int) -> Cue:
        if not beat:
            return Cue("edit", self.title, self._subject)
        if (k := self.event(beat)) is None:
            return self._cut
        event, (unit, sign) = self.trace[k], self.unit(k)
        boundary = self._boundaries.get((event.pair, event.round), ())
        step = f"Δ{unit} = {sign * event.step:.4g}" if event.step else ""
        text, empties = self._sentence(event), k in self._emptying
        return Cue(event.kind, text, event.row, empties, boundary, event.violators, event.pair, step)

    def unit(self, k: int) -> tuple[str, float]:
        """The name and sign of event k's unit, as it is shown: α is θ times the candidate's y."""
        event = self.trace[k]
        if event.pair is None or event.unit != "θc":
            return event.unit.replace("w0", "w₀"), 1.0
        return "αc", self._candidate_signs.get((event.pair, event.round), 1.0)

    def _sentence(self, event: Event) -> str:
        target = None if event.reason.endswith("is forgotten") else event.target  # it joins no set
        text = sentence(str(event._replace(pair=None, step=0.0, target=target)))
        if event.pair is None:
            return text
        text = text.replace("θ", "α")
        several = max(len(self.before.problems), len(self.after.problems)) > 1
        return f"{text} ({' / '.join(map(self.columns.name_of, event.pair))})" if several else text

    @cached_property
    def _candidate_signs(self) -> dict[tuple[Pair, int], float]:
        firsts = {(e.pair, e.round): k for k, e in reversed(list(enumerate(self.trace))) if e.unit == "θc"}
        frames = {key: self.trace.model_at(k, 0.0) for key, k in firsts.items()}
        return {key: float(each.y[(each.sets == "c").argmax()]) for key, each in frames.items()}

    @cached_property
    def _subject(self) -> int | None:
        edit = self.edit
        rows = [self.before.next_id] * len(edit.X) or edit.forget or ([edit.amend[0]] if edit.amend else [])
        return rows[0] if len(rows) == 1 else None

    @cached_property
    def _cut(self) -> Cue:
        first, last = Frame.of(self.before), Frame.of(self.after)
        if not last.machines:
            need = "two classes are needed" if self.columns.labels else "a row is needed"
            return Cue("arrival", f"There is no model: {need}", self._subject)
        moves = Counter(zip(first.sets_of(last.ids).tolist(), last.sets.tolist(), strict=True))
        names = [*LETTERS, "new"]
        changes = [f"{count:,} {names[a]} → {names[b]}" for (a, b), count in moves.most_common() if a != b]
        empties = "S" in self.before.sets and "S" not in self.after.sets
        return Cue("jump", f"Cut: {', '.join(changes) or 'no row changes sets'}", self._subject, empties)


@lru_cache(maxsize=3)
def _staging(clip: Clip) -> Staging:
    """Frames are large, so only the clips near the playback position have any."""
    return Staging(clip.before, clip.after, clip.trace)


def _is_idle(event: Event) -> bool:
    """A settled candidate's bound grows on to C, or rounding is corrected. Nothing moves visibly."""
    return event.kind == "arrival" and event.bookkeeping and event.row is None


def _emptying(trace: Trace) -> set[int]:
    """The events that take the last row out of a machine's S, or find none there."""
    found, sizes = set(), dict[Pair, int]()
    for k, event in enumerate(trace):
        if event.pair not in sizes:
            sizes[event.pair] = int((trace.model_at(k, 0.0).sets == "S").sum())
        sizes[event.pair] += (event.target == "S") - (event.source == "S")
        if (event.source == "S" and not sizes[event.pair]) or (
            event.kind == "shift" and event.row is not None
        ):
            found.add(k)
    return found
