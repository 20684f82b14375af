"""Watches one machine through one call, and puts what it does in the first paper's words."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from idsvmr.analysis.tracing.events import Event
from idsvmr.analysis.tracing.segment import LETTERS, MOVING, WAITING, Segment, SparseValues, stationary
from idsvmr.analysis.tracing.trace import Entry
from idsvmr.analysis.tracing.translating import Translator, stationary_at
from idsvmr.base import counted
from idsvmr.model import Change, Pair, State
from idsvmr.solver import ERROR, OTHER, SUPPORT, Costs, Machine, PathStep, RoundEnd, RoundStart, Solution

_NO_MACHINE = "no rows are left for this machine"


class TraceObserver:
    """The solver's `Observer`. It appends to `entries`."""

    def __init__(
        self, change: Change, pair: Pair, machine: Machine, rounds: int | None, entries: list[Entry]
    ) -> None:
        self.first_boundary = rounds
        self._change, self._pair, self._entries = change, pair, entries
        self._translator, self._formulation = Translator(change, pair, machine), change.after.formulation
        self._round = -1
        self._finished: Segment | None = None  # the end of the last round
        self._polishing = False  # whether only rounding is left to correct
        self._kept = len(entries)  # the entries up to the end of the last round

    def round_started(self, start: RoundStart) -> None:
        self._round += 1
        self._path = path = self._translator.path_of(start)
        self._states = path.states.copy()
        self._own_bounds = {1: set(path.hi.where.tolist()), -1: set(path.lo.where.tolist())}  # by side of 0
        self._moves, self._t, self._w0 = 0, 0.0, start.w0
        self._support = self._translator.support(start.members)

    def stepped(self, step: PathStep) -> None:
        path = self._path
        idle = path.unit == "θc" and not self._has_candidate()  # the rest of the path changes nothing
        motion: dict[str, Any]
        if step.shift is not None:
            kind, length, unit = "shift", step.shift, "w0"
            motion = {"shift_sign": int(math.copysign(1, step.shift))}
        else:
            kind, length, unit = "migration", 0.0 if idle else step.dt * path.scale, path.unit
            dtheta = step.dtheta[: len(self._support.where)].copy()
            motion = {"dt": step.dt, "dtheta": dtheta, "dw0": step.dw0}
        if step.migrant is None:
            kind, words = "arrival", self._arrive()
        else:
            words = self._migrate(self._translator.index[step.migrant], step.state, step.t < 1)
        segment = self._advance(step.t, step.w0, self._translator.support(step.members), **motion)
        self._write(segment, kind, step=length, unit=unit, bookkeeping=idle, **words)

    def round_ended(self, end: RoundEnd) -> None:
        """Candidates join their sets, and members that ended on a limit leave S, in steps of no length."""
        where, arrived = self._translator.index[end.positions], self._t == 1
        was, now = self._states[where], end.states
        changed = np.where(np.abs(was) == SUPPORT, was != now, (np.abs(was) == MOVING) & arrived)
        for i, state in sorted(zip(where[changed].tolist(), now[changed].tolist(), strict=True)):
            words = self._migrate(i, state, not arrived)
            self._write(self._advance(self._t, self._w0, self._support), "migration", **words)
        self._translator.reached(self._path, self._t)
        self._support = self._translator.support(end.members)
        self._finished = self._advance(self._t, self._w0, self._support)
        if self.first_boundary:
            self._write_round(self._finished, end)
        self._polishing, self._kept = arrived and not self.first_boundary, len(self._entries)

    def solved(self, solution: Solution, costs: Costs, jumped: bool) -> None:
        self._round, self._polishing = max(self._round, 0), False
        end = self._translator.stationary(solution, costs)
        if jumped:
            del self._entries[self._kept :]
            self._jump(end)
        elif self._finished is None:
            self._stay(end)
        elif _is_centred_afresh(end, self._w0):
            self._centre(end._replace(w0s=(self._w0, end.w0s[1])))

    # Steps

    def _has_candidate(self) -> bool:
        return any(abs(self._states[i]) == MOVING for rows in self._own_bounds.values() for i in rows)

    def _advance(self, t: float, w0: float, support: SparseValues, **motion: Any) -> Segment:
        """The segment from the last point seen to this one."""
        moves = len(self._path.migrants)
        segment = Segment(
            self._path, (self._moves, moves), (self._t, t), (self._w0, w0), self._support, **motion
        )
        self._moves, self._t, self._w0, self._support = moves, t, w0, support
        return segment

    def _arrive(self) -> dict[str, Any]:
        driven, path = np.flatnonzero(np.abs(self._states) == MOVING), self._path
        if len(driven) == 1:
            return self._migrate(int(driven[0]), ERROR * int(np.sign(self._states[driven[0]])), False)
        goals = {"C": f"C reached {path.Cs[1]:g}", "ε": f"ε reached {path.costs[1].epsilon:g}"}
        return {"reason": goals.get(path.unit, "the move is complete")}

    def _migrate(self, i: int, state: int, under_way: bool) -> dict[str, Any]:
        """Note that row i has this state of the solver's now, and return the event's words for that."""
        traced, source, side = self._path.traced, abs(int(self._states[i])), 1 if state > 0 else -1
        leaving = traced.up[i] + traced.down[i] == 0
        if abs(state) == ERROR and under_way and i in self._own_bounds[side]:
            state = side * MOVING
        elif abs(state) == ERROR and leaving:
            state = OTHER
        self._states[i] = state
        self._path.migrants.append(i)
        self._path.targets.append(state)
        reasons = {
            OTHER: "reached 0 and is forgotten" if leaving else "reached 0",
            SUPPORT: f"reached {self._formulation.edge_name}",
            ERROR: "reached C" if side > 0 else f"reached {self._formulation.lower_bound_name}",
            MOVING: "is being forgotten" if leaving else "met its moving bound",
        }
        return {
            "reason": reasons[abs(state)],
            "row": int(traced.ids[i]),
            "source": LETTERS[source],
            "target": LETTERS[abs(state)],
        }

    def _write(
        self, segment: Segment, kind: str, reason: str, bookkeeping: bool = False, **fields: Any
    ) -> None:
        bookkeeping |= self._polishing or (fields.get("target") == LETTERS[MOVING] and not segment.dt)
        fields.setdefault("unit", segment.path.unit)
        fields |= {"t": segment.ts[1], "w0": segment.w0s[1], "bookkeeping": bookkeeping}
        event = Event(0, self._pair, self._round, kind, reason, **fields)
        self._entries.append(Entry(event, segment))

    # Other events

    def _write_round(self, segment: Segment, end: RoundEnd) -> None:
        ids, index = self._translator.traced.ids, self._translator.index
        boundary, violators = (
            tuple(np.sort(ids[index[each]]).tolist()) for each in (end.positions, end.violators)
        )
        rows, faults = counted(len(boundary), "row"), counted(len(violators), "violator")
        reason = f"round {self._round + 1} trained on {rows}, and left {faults}"
        self._write(segment, "round", reason, boundary=boundary, violators=violators)

    def _centre(self, segment: Segment) -> None:
        step, reason = segment.w0s[1] - segment.w0s[0], "S is empty, so w₀ went to the middle of its interval"
        self._write(segment, "shift", reason, bookkeeping=True, step=step, unit="w0")

    def _stay(self, end: Segment) -> None:
        """No θ had to change."""
        path, w0 = self._translator.idle_path(end.path), self._translator.first_w0
        segment = end._replace(path=path, ts=(0.0, 1.0), w0s=(w0, end.w0s[1]))
        if _is_centred_afresh(end, w0):
            self._centre(segment)
            segment = end._replace(path=path)
        new = np.flatnonzero(path.states == WAITING).tolist()
        path.migrants.extend(new)
        path.targets.extend([OTHER] * len(new))
        words: dict[str, Any] = {"reason": "no θ had to change"}
        if len(concerned := new + np.flatnonzero(path.traced.forgotten).tolist()) == 1:
            reason = f"lies {self._formulation.place_of_others}" if new else "has θ = 0, and is forgotten"
            row, source = int(path.traced.ids[concerned[0]]), LETTERS[WAITING if new else OTHER]
            words = {"reason": reason, "row": row, "source": source, "target": LETTERS[OTHER]}
        self._write(segment._replace(moves=(0, len(new))), "arrival", **words)

    def _jump(self, end: Segment) -> None:
        change, known = self._change, self._pair in self._change.before.problems
        if self._finished:
            origin = self._finished
        elif known:
            origin = stationary_at(change.before, self._pair)
        else:
            waiting = replace(end.path, states=np.full_like(end.path.states, WAITING))
            origin = end._replace(path=waiting, support=SparseValues())
        cleared = self._finished is not None and not end.path.states.any()
        causes = {
            "every target fits in the tube": cleared,
            "there was no model yet": not known,
            "the inputs changed": change.new_inputs,
            "the kernel changed": not change.same_kernel,
        }
        cause = next((cause for cause, holds in causes.items() if holds), "the path stalled")
        self._write(end, "jump", f"{cause}, so the solver jumped to the new solution", bookkeeping=cleared)
        self._entries[-1] = self._entries[-1]._replace(origin=origin)


def _is_centred_afresh(end: Segment, w0: float) -> bool:
    """Whether S ends empty, and the middle of w₀'s interval is not this w₀."""
    return not len(end.support.where) and not math.isclose(w0, end.w0s[1], rel_tol=1e-15)


def emptied(before: State, pair: Pair) -> Entry:
    """The end of a machine that has lost its last row, or one of its classes."""
    origin = stationary_at(before, pair)
    path, w0 = origin.path, origin.w0s[1]
    nothing = np.zeros(len(path.states))
    end = stationary(path.traced._replace(up=nothing, down=nothing), path.costs[1], path.Cs[1], nothing, w0)
    return Entry(Event(0, pair, 0, "jump", _NO_MACHINE, w0=w0), end, origin)
