"""The learner: it turns one `State` into the next, or fails and keeps the one it had."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from idsvmr.base import Progress, WorkContext
from idsvmr.model.change import Change
from idsvmr.model.formulations import Pair
from idsvmr.model.rows import Amendment, Batch, with_spare
from idsvmr.model.state import State
from idsvmr.settings import Settings
from idsvmr.solver import Machine, Observer, Report, solve


class Listener(Protocol):
    """Is told of a learner's updates, as `analysis.tracing` is."""

    def begin(self, change: Change) -> None: ...

    def observer(self, pair: Pair, machine: Machine) -> Observer:
        """Something to watch this pair's machine, which has been edited and is about to be solved."""

    def moved(self, old: State, new: State) -> None:
        """The learner's state is replaced, by the result of the update begun or by an earlier state."""


class Learner:
    """Holds a `state`, and the machines that make updating it cheap.

    The machines are only a cache of the state. When an update fails, or an older state is assigned, they are
    dropped, and rebuilt from the state's solutions when next needed.
    """

    def __init__(self, settings: Settings) -> None:
        self._state = State.empty(settings)
        self.report = Report()
        self.callback: Progress | None = None
        self.listener: Listener | None = None
        self.lock = threading.RLock()
        self._machines: dict[Pair, Machine] = {}
        self._cached_state: State | None = None  # the state that the machines hold

    @classmethod
    def of(cls, state: State) -> "Learner":
        learner = cls(state.settings)
        learner.state = state
        return learner

    @property
    def state(self) -> State:
        return self._state

    @state.setter
    def state(self, state: State) -> None:
        old, self._state = self._state, state
        if self.listener:
            self.listener.moved(old, state)

    @contextmanager
    def progress(self, callback: Progress) -> Iterator[None]:
        """Have long calls report to `callback(stage, share)`. To cancel one, raise from the callback."""
        outer, self.callback = self.callback, callback
        try:
            yield
        finally:
            self.callback = outer

    def update(
        self,
        settings: Settings | None = None,
        *,
        forget: ArrayLike | None = None,
        inputs: ArrayLike | None = None,
        amend: Amendment | None = None,
        add: Batch | None = None,
        afresh: bool = False,
    ) -> Report:
        """Make any mix of changes in one move.

        `inputs` replaces X, at any width, for the rows that are held and not in `forget`. With `afresh`, no
        row is kept and ids restart at 0.
        """
        with self.lock:
            before = self.state
            settings = settings or before.settings
            if afresh:
                before = State.empty(settings)
            elif settings.task != before.settings.task:
                raise ValueError("A model's task cannot be changed. Fit a new one.")
            change = Change.of(before, settings, forget, inputs, amend, add)
            report = Report()
            if self.listener:
                self.listener.begin(change)
            machines = self._solve(change, self._take_machines(change), report)
            self._machines, self._cached_state, self.report = machines, change.after, report
            self.state = change.after
            return report

    def _take_machines(self, change: Change) -> dict[Pair, Machine]:
        """Those that still serve. The learner has none until the update succeeds."""
        machines, self._machines = self._machines, {}
        if self._cached_state is change.before and change.same_kernel and change.same_slots:
            same_cache = change.before.settings.cache_size == change.after.settings.cache_size
            return machines if same_cache else {}
        return {}

    def _solve(self, change: Change, machines: dict[Pair, Machine], report: Report) -> dict[Pair, Machine]:
        before, after, touched = change.before, change.after, change.touched()
        solutions, context = before.solutions.copy(), WorkContext(self.callback, after.settings.threads)
        for index, pair in enumerate(touched):
            context.part = index, len(touched)
            context.advance("preparing", 0.0)
            machines[pair] = _edited(machines.pop(pair, None), change, pair, context)
            observer = self.listener.observer(pair, machines[pair]) if self.listener else None
            solutions[pair] = solve(machines[pair], after.problems[pair].costs, context, report, observer)
        after.solutions.update((pair, solutions[pair]) for pair in after.problems)
        return {pair: machine for pair, machine in machines.items() if pair in after.problems}

    def __reduce__(self) -> Any:
        raise TypeError("A Learner is not pickled or copied: keep its state, or make a record of it.")


def fitted(settings: Settings, rows: Batch | None, progress: Progress | None = None) -> State:
    """A fresh fit."""
    learner = Learner(settings)
    learner.callback = progress
    learner.update(add=rows)
    return learner.state


def unsolved(settings: Settings, rows: Batch) -> State:
    """What a fit would derive from these rows, such as γ and class weights, with nothing solved."""
    return Change.of(State.empty(settings), settings, add=rows).after


def machine_of(state: State, pair: Pair, context: WorkContext) -> Machine:
    """A solved machine of one's own, to experiment on. Its rows are those of `state.part(pair)`, in order."""
    part = state.part(pair)
    machine = _empty_machine(state, pair, len(part.places))
    machine.append(state.problems[pair].terms(state.rows, part.places), context)
    machine.adopt(state.problems[pair].costs, part.theta, part.f, part.intercept, True, context)
    solve(machine, machine.costs, context)
    return machine


def _edited(machine: Machine | None, change: Change, pair: Pair, context: WorkContext) -> Machine:
    """This pair's machine, with the programme of `change.after` and the θ of `change.before`."""
    problem, rows = change.after.problems[pair], change.after.rows
    if pair not in change.before.problems:
        places = problem.places(rows)
        machine = _empty_machine(change.after, pair, len(places))
        machine.append(problem.terms(rows, places), context)
        # There is a path from an empty model to a row or two, but a cold fit has none.
        machine.has_path = len(change.joined) <= 1
        return machine
    joined = problem.among(rows, change.joined) if len(change.joined) else change.joined
    if machine is None or not machine.has_room_for(len(joined)):
        del machine  # frees its cache first
        machine = _rebuilt(change, pair, len(joined), context)
    if len(change.left):
        machine.drop(change.old.slots[change.before.problems[pair].among(change.old, change.left)])
    if len(change.revised):
        machine.revise(problem.terms(rows, problem.among(rows, change.revised)))
    if len(joined):
        machine.append(problem.terms(rows, joined), context)
    return machine


def _rebuilt(change: Change, pair: Pair, spare: int, context: WorkContext) -> Machine:
    before, old = change.before, change.old
    problem, part = before.problems[pair], before.part(pair)
    places = problem.places(old)
    kept = np.searchsorted(before.rows.ids[part.places], old.ids[places])
    machine = _empty_machine(change.after, pair, len(places) + spare)
    machine.append(problem.terms(old, places), context)
    machine.adopt(problem.costs, part.theta[kept], part.f[kept], part.intercept, change.same_kernel, context)
    return machine


def _empty_machine(state: State, pair: Pair, count: int) -> Machine:
    cache_bytes = state.settings.cache_size * 2**20 / len(state.problems)
    return Machine(state.source, state.problems[pair].costs, with_spare(count), cache_bytes)
