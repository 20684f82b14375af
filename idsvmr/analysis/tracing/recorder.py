"""Keeps traces in step with a learner: a call's events count only while its result stands."""

import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from idsvmr.analysis.tracing.observer import TraceObserver, emptied
from idsvmr.analysis.tracing.trace import Entry, Trace
from idsvmr.base import Values
from idsvmr.model import Change, Learner, Pair, State
from idsvmr.solver import Machine

_ROUNDS = Values("the number of rows to train on first, 1 or more", int, lambda rows: rows > 0, (None,))


@contextmanager
def traced(learner: Learner, rounds: int | None = None) -> Iterator[Trace]:
    """Record every step of the updates made within `with`. One that fails or is undone leaves no events.

    The solver watches every row, unless `rounds` gives the number that it should train on first.
    """
    outer = learner.listener
    learner.listener = recorder = Recorder(rounds, outer if isinstance(outer, Recorder) else None)
    try:
        yield recorder.trace
    finally:
        learner.listener = outer


class _Call(NamedTuple):
    before: weakref.ref[State]
    first: int  # its first entry


class Recorder:
    """A learner's `Listener`. It fills one trace, and those of the `with` blocks around it."""

    def __init__(self, rounds: int | None, outer: "Recorder | None") -> None:
        if not _ROUNDS.allow(rounds):
            raise ValueError(f"rounds must be {_ROUNDS.description}, not {rounds!r}.")
        self.trace = Trace()
        self._rounds, self._outer = rounds, outer
        self._calls: list[_Call] = []
        self._change: Change | None = None
        self._pending: list[Entry] = []

    def begin(self, change: Change) -> None:
        lost = [pair for pair in change.before.problems if pair not in change.after.problems]
        self._change, self._pending = change, [emptied(change.before, pair) for pair in lost]

    def observer(self, pair: Pair, machine: Machine) -> TraceObserver:
        assert self._change is not None
        return TraceObserver(self._change, pair, machine, self._rounds, self._pending)

    def moved(self, old: State, new: State) -> None:
        change, pending, self._change, self._pending = self._change, self._pending, None, []
        if change and change.after is new:
            self._commit(old, pending)
        elif old is not new:
            self._roll_back(new)

    def _commit(self, before: State, entries: list[Entry]) -> None:
        call = len(self._calls)
        self._calls.append(_Call(weakref.ref(before), len(self.trace)))
        self.trace.entries += [entry._replace(event=entry.event._replace(call=call)) for entry in entries]
        if self._outer:
            self._outer._commit(before, entries)

    def _roll_back(self, state: State) -> None:
        for index, call in enumerate(self._calls):
            if call.before() is state:
                del self._calls[index:], self.trace.entries[call.first :]
                break
        if self._outer:
            self._outer._roll_back(state)
