"""Frames from a trace. The trace has one machine at a time, and a frame has them all, over the same rows."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from idsvmr.analysis import tracing
from idsvmr.base import Floats
from idsvmr.model import Pair, State
from idsvmr.replay.frames import CANDIDATE, MachineFrame, SceneFrame, split_change
from idsvmr.solver import ERROR, OTHER, SETS


class _Known(NamedTuple):
    """A machine's latest θ and Kθ. The next θ differs in few rows, so its Kθ is found as an update."""

    theta: Floats
    f: Floats  # Kθ
    C: float


class TraceFrames:
    """`frame(k, share)` is partway along event k. `reached(k)` is at its end, with the sets of its start."""

    def __init__(self, before: State, after: State, trace: tracing.Trace) -> None:
        self.first, self.last, self._trace = SceneFrame.of(before), SceneFrame.of(after), trace
        self._all_rows = _union(self.first, self.last)
        self._waiting, self._finished = self._reindexed(self.first), self._reindexed(self.last)
        self._firsts = {event.pair: k for k, event in reversed(list(enumerate(trace)))}
        self._known: dict[Pair, _Known] = {}
        self.frame, self.reached = lru_cache(4)(self._frame), lru_cache(2)(self._reached)

    def _frame(self, k: int, share: float) -> SceneFrame:
        """The pairs are solved in turn, so those before event k's are finished and the others are waiting."""
        event, traced = self._trace[k], self._trace.model_at(k, share)
        done = {pair for pair, first in self._firsts.items() if first < self._firsts[event.pair]}
        machines = {pair: each for pair, each in self._waiting.items() if pair not in done}
        machines |= {pair: each for pair, each in self._finished.items() if pair in done}
        if event.kind != "jump" or event.pair in (self._finished if share else self._waiting):
            machines[event.pair] = self._machine(event.pair, traced, event.kind == "jump")
        else:
            machines.pop(event.pair, None)
        y = self._all_rows.y
        if self.last.presentation.targets_move and event.pair in machines:
            y = y.copy()
            y[machines[event.pair].rows] = traced.y
        return replace(self._all_rows, y=y, C=traced.C, epsilon=traced.epsilon, machines=machines)

    def _reached(self, k: int) -> SceneFrame:
        start, end, pair = self.frame(k, 0.0), self.frame(k, 1.0), self._trace[k].pair
        moved = end.machines[pair]._replace(sets=start.machines[pair].sets)
        return replace(end, machines=end.machines | {pair: moved})

    def _machine(self, pair: Pair, traced: tracing.Frame, jumped: bool) -> MachineFrame:
        rows = self._all_rows.ids.searchsorted(traced.ids)
        sets = np.full(len(rows), CANDIDATE, np.int8)
        for kind, letter in enumerate(SETS):
            sets[traced.sets == letter] = kind
        sets[traced.forgotten & (sets == OTHER)] = CANDIDATE  # its θ is 0, but it may leave the tube
        h = traced.h if jumped else self._f(pair, traced) + traced.w0 - traced.y
        # Balanced class weights move the bounds along the path, so a row of E takes its bound from its θ.
        size, whole = np.abs(traced.theta), self._limits(pair, traced.C)[rows]
        limit = np.where(sets == ERROR, size, np.maximum(size, whole))
        return MachineFrame(rows, traced.y, traced.theta, h, limit, sets, traced.w0)

    def _limits(self, pair: Pair, C: float) -> Floats:
        """C times each row's weight. The trace's own bounds differ for the rows that come and go."""
        weights = np.zeros(len(self._all_rows.ids))
        for machines, frame in ((self._waiting, self.first), (self._finished, self.last)):
            if pair in machines:
                weights[machines[pair].rows] = machines[pair].limit / frame.C
        return C * weights

    def _f(self, pair: Pair, traced: tracing.Frame) -> Floats:
        known = self._known.get(pair) or self._known_at_first(pair)
        ratio, rest = split_change(traced.theta, traced.C, known.theta, known.C)
        f = ratio * known.f + traced.times_kernel(rest)
        self._known[pair] = _Known(ratio * known.theta + rest, f, traced.C)
        return f

    def _known_at_first(self, pair: Pair) -> _Known:
        traced = self._trace.model_at(self._firsts[pair], 0.0)
        everyone = np.full(len(self._all_rows.ids), np.nan)
        if old := self._waiting.get(pair):
            everyone[old.rows] = old.h + old.y - old.intercept
        f = everyone[self._all_rows.ids.searchsorted(traced.ids)]
        new = np.flatnonzero(np.isnan(f))
        f[new] = traced.times_kernel(traced.theta, new)
        return _Known(traced.theta, f, traced.C)

    def _reindexed(self, frame: SceneFrame) -> dict[Pair, MachineFrame]:
        places = self._all_rows.ids.searchsorted(frame.ids)
        return {pair: machine._replace(rows=places[machine.rows]) for pair, machine in frame.machines.items()}


def _union(first: SceneFrame, last: SceneFrame) -> SceneFrame:
    """A frame with the rows of both, and no machine."""
    gone = ~np.isin(first.ids, last.ids)
    if not gone.any():
        return replace(last, machines={})
    ids, X, y = (np.concatenate((vars(first)[name][gone], vars(last)[name])) for name in ("ids", "X", "y"))
    order = ids.argsort()
    return replace(last, ids=ids[order], X=X[order], y=y[order], machines={})
