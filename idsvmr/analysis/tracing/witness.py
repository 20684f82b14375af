"""Watches one machine through one call, and puts what it does in the first paper's words."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from idsvmr.analysis.tracing.courses import Stage, standing_at
from idsvmr.analysis.tracing.events import Event
from idsvmr.analysis.tracing.segment import DRIVEN, LETTERS, WAITING, Segment, Sparse, standing
from idsvmr.analysis.tracing.trace import Entry
from idsvmr.base.text import counted
from idsvmr.model.change import Change
from idsvmr.model.formulations import Pair
from idsvmr.model.state import State
from idsvmr.solver.machine import Machine
from idsvmr.solver.path.boundary import measure_room
from idsvmr.solver.path.follower import ERROR, NOBODY, OTHER, SUPPORT
from idsvmr.solver.path.round import Leg

_NO_MACHINE = "no rows are left for this machine"


class Witness:
    """The solver's `Observer`. It appends to `entries`."""

    def __init__(
        self, change: Change, pair: Pair, machine: Machine, rounds: int | None, entries: list[Entry]
    ) -> None:
        self.first_boundary = rounds
        self._change, self._pair, self._entries = change, pair, entries
        self._stage = Stage(change, pair, machine)
        self._round = -1
        self._finished: Segment | None = None  # the end of the last round
        self._polishing = False  # whether only rounding is left to correct
        self._kept = len(entries)  # the entries of finished rounds

    def departed(self, machine: Machine, leg: Leg) -> None:
        self._round += 1
        self._course = course = self._stage.course_of(leg)
        self._states = course.states.copy()
        self._driven = {1: set(course.hi.where.tolist()), -1: set(course.lo.where.tolist())}
        self._moves = self._shifts = 0
        self._t, self._w0, self._support = 0.0, sum(machine.offset), self._stage.support_of(leg)

    def stepped(self, machine: Machine, leg: Leg) -> None:
        at, course, before = leg.cursors[0], self._course, self._support
        t, w0, support = (
            float(at["t"]),
            machine.offset.centre + float(at["bias"]),
            self._stage.support_of(leg),
        )
        idle = course.unit == "θc" and not self._is_driving()
        motion: dict[str, Any]
        if at["shifts"] > self._shifts:
            self._shifts += 1
            way, step, unit = int(math.copysign(1, at["shift"])), float(at["shift"]), "w0"
            kind, motion = "shift", {"way": way}
        else:
            dt, dtheta = float(at["dt"]), leg.boundary.dtheta[: len(before.where)].copy()
            step, unit = 0.0 if idle else dt * course.scale, course.unit
            kind, motion = (
                "migration",
                {"dt": dt, "dtheta": dtheta, "dw0": float(at["dbias"])},
            )
        if at["migrant"] == NOBODY:
            kind, words = "arrival", self._arrive()
        else:
            i = self._stage.index[at["migrant"]]
            words = self._migrate(i, self._stage.state_of(leg, at["migrant"]), t < 1)
        self._write(self._advance(t, w0, support, **motion), kind, step=step, unit=unit, ours=idle, **words)

    def arrived(self, machine: Machine, leg: Leg) -> None:
        """Candidates settle, and members that ended on a limit leave S, in steps of no length."""
        rows, arrived = leg.boundary.rows[:-1], self._t == 1
        where, support = self._stage.index[rows["position"]], self._support
        was, now = self._states[where], rows["state"]
        changed = np.where(np.abs(was) == SUPPORT, was != now, (np.abs(was) == DRIVEN) & arrived)
        for i, state in sorted(zip(where[changed].tolist(), now[changed].tolist(), strict=True)):
            words = self._migrate(i, state, not arrived)
            self._write(self._advance(self._t, self._w0, support), "migration", **words)
        self._stage.reached(self._course, self._t)
        self._support = self._stage.support_of(leg)
        self._finished = self._advance(self._t, self._w0, self._support)
        if self.first_boundary:
            self._close_round(machine, leg)
        self._polishing, self._kept = arrived and not self.first_boundary, len(self._entries)

    def settled(self, machine: Machine, jumped: bool) -> None:
        self._round, self._polishing = max(self._round, 0), False
        end = self._stage.standing(machine)
        if jumped:
            del self._entries[self._kept :]
            self._jump(end)
        elif self._finished is None:
            self._stay(end)
        elif not len(end.support.where) and end.w0s[1] != self._w0:
            self._centre(end._replace(w0s=(self._w0, end.w0s[1])))

    # Steps

    def _is_driving(self) -> bool:
        return any(abs(self._states[i]) == DRIVEN for rows in self._driven.values() for i in rows)

    def _advance(self, t: float, w0: float, support: Sparse, **motion: Any) -> Segment:
        """The segment from the last point seen to this one."""
        moves = len(self._course.migrants)
        segment = Segment(
            self._course, (self._moves, moves), (self._t, t), (self._w0, w0), self._support, **motion
        )
        self._moves, self._t, self._w0, self._support = moves, t, w0, support
        return segment

    def _arrive(self) -> dict[str, Any]:
        driven, course = np.flatnonzero(np.abs(self._states) == DRIVEN), self._course
        if len(driven) == 1:
            return self._migrate(int(driven[0]), ERROR * int(np.sign(self._states[driven[0]])), False)
        goals = {"C": f"C reached {course.Cs[1]:g}", "ε": f"ε reached {course.costs[1].epsilon:g}"}
        return {"reason": goals.get(course.unit, "the move is complete")}

    def _migrate(self, i: int, state: int, under_way: bool) -> dict[str, Any]:
        """Note that row i has this state of the solver's now, and return the event's words for that."""
        cast, source, side = self._course.cast, abs(int(self._states[i])), 1 if state > 0 else -1
        leaving = cast.up[i] + cast.down[i] == 0
        if abs(state) == ERROR and under_way and i in self._driven[side]:
            state = side * DRIVEN
        elif abs(state) == ERROR and leaving:
            state = OTHER
        self._states[i] = state
        self._course.migrants.append(i)
        self._course.targets.append(state)
        reasons = {
            OTHER: "reached 0 and is forgotten" if leaving else "reached 0",
            SUPPORT: "reached the tube's edge" if self._pair is None else "reached the margin",
            ERROR: "reached C" if side > 0 or self._pair is not None else "reached −C",
            DRIVEN: "is being forgotten" if leaving else "met its moving bound",
        }
        return {
            "reason": reasons[abs(state)],
            "row": int(cast.ids[i]),
            "source": LETTERS[source],
            "target": LETTERS[abs(state)],
        }

    def _write(self, segment: Segment, kind: str, reason: str, ours: bool = False, **fields: Any) -> None:
        ours = ours or self._polishing or (fields.get("target") == LETTERS[DRIVEN] and not segment.dt)
        fields.setdefault("unit", segment.course.unit)
        event = Event(
            0,
            self._pair,
            self._round,
            kind,
            reason,
            t=segment.ts[1],
            w0=segment.w0s[1],
            bookkeeping=ours,
            **fields,
        )
        self._entries.append(Entry(event, segment))

    # Other events

    def _close_round(self, machine: Machine, leg: Leg) -> None:
        assert self._finished is not None
        room, ids, index = np.empty(machine.count), self._stage.cast.ids, self._stage.index
        measure_room(
            machine.v, machine.count, leg.move._replace(start=machine.costs, offset=machine.offset), room
        )
        boundary = tuple(np.sort(ids[index[leg.boundary.rows["position"][:-1]]]).tolist())
        violators = tuple(np.sort(ids[index[np.flatnonzero(room < -leg.move.slack.accepted)]]).tolist())
        rows, faults = counted(len(boundary), "row"), counted(len(violators), "violator")
        reason = f"round {self._round + 1} trained on {rows}, and left {faults}"
        self._write(self._finished, "round", reason, boundary=boundary, violators=violators)

    def _centre(self, segment: Segment) -> None:
        step, reason = segment.w0s[1] - segment.w0s[0], "S is empty, so w₀ went to the middle of its interval"
        self._write(segment, "shift", reason, ours=True, step=step, unit="w0")

    def _stay(self, end: Segment) -> None:
        """No θ had to change."""
        course, w0 = self._stage.idle_course(end.course), self._stage.first_w0
        segment = end._replace(course=course, ts=(0.0, 1.0), w0s=(w0, end.w0s[1]))
        if not len(end.support.where) and not math.isclose(w0, end.w0s[1], rel_tol=1e-15):
            self._centre(segment)
            segment = end._replace(course=course)
        new = np.flatnonzero(course.states == WAITING).tolist()
        course.migrants.extend(new)
        course.targets.extend([OTHER] * len(new))
        words: dict[str, Any] = {"reason": "no θ had to change"}
        if len(concerned := new + np.flatnonzero(course.cast.forgotten).tolist()) == 1:
            inside = "lies inside the tube" if self._pair is None else "lies beyond the margin"
            words = {
                "reason": inside if new else "has θ = 0, and is forgotten",
                "row": int(course.cast.ids[concerned[0]]),
                "source": LETTERS[WAITING if new else OTHER],
                "target": LETTERS[OTHER],
            }
        self._write(segment._replace(moves=(0, len(new))), "arrival", **words)

    def _jump(self, end: Segment) -> None:
        change, known = self._change, self._pair in self._change.before.problems
        if self._finished:
            origin = self._finished
        elif known:
            origin = standing_at(change.before, self._pair)
        else:
            waiting = replace(end.course, states=np.full_like(end.course.states, WAITING))
            origin = end._replace(course=waiting, support=Sparse())
        cleared = self._finished is not None and not end.course.states.any()
        causes = {
            "every target fits in the tube": cleared,
            "there was no model yet": not known,
            "the inputs changed": change.new_inputs,
            "the kernel changed": not change.same_kernel,
        }
        cause = next((cause for cause, holds in causes.items() if holds), "the path stalled")
        self._write(end, "jump", f"{cause}, so the solver jumped to the new solution", ours=cleared)
        self._entries[-1] = self._entries[-1]._replace(origin=origin)


def emptied(before: State, pair: Pair) -> Entry:
    """The end of a machine that has lost its last row, or one of its classes."""
    origin = standing_at(before, pair)
    course, w0 = origin.course, origin.w0s[1]
    nothing = np.zeros(len(course.states))
    end = standing(course.cast._replace(up=nothing, down=nothing), course.costs[1], course.Cs[1], nothing, w0)
    return Entry(Event(0, pair, 0, "jump", _NO_MACHINE, w0=w0), end, origin)
