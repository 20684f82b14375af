"""From the values that each machine has without a row, to predictions."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from idsvmr.base.arrays import Floats, Ints
from idsvmr.base.progress import Progress
from idsvmr.model.formulations import Pair
from idsvmr.model.learner import machine_of
from idsvmr.model.state import State
from idsvmr.solver.effort import Effort
from idsvmr.solver.removal.unlearning import left_out_values

_VALUES_AT_ONCE = 2**22


def loo_predict(state: State, progress: Progress | None = None) -> NDArray[Any]:
    """For each row held, the prediction of the model without it."""
    if np.count_nonzero(_counted(state)) < 2:
        raise ValueError("Leave-one-out needs at least two rows with any weight.")
    effort = Effort(progress, state.settings.threads)
    if state.settings.classifies:
        return _vote(state, effort) if state.problems else state.predict(state.X)
    values, counted = np.empty(len(state.rows.ids)), _counted(state)
    values[counted] = loo_decisions(state, None, effort)
    if not counted.all():
        values[~counted] = state.predict(state.X[~counted], progress)
    return values


def loo_decisions(state: State, pair: Pair, effort: Effort, signs_only: bool = False) -> Floats:
    """One machine's value at each row of `state.part(pair)`, without that row.

    The last row of a class takes the machine with it. Its value is infinite, in favour of the other class.
    """
    effort.tick("preparing", 0.0)
    machine = machine_of(state, pair, effort.quiet())
    y = machine.v.y[: machine.count]
    alone = np.zeros(len(y), np.bool_) if pair is None else np.bincount(y > 0)[(y > 0) * 1] == 1
    wanted = ~alone
    if signs_only:  # leaving a row out never lowers its loss, so one on the wrong side stays there
        wanted &= (
            y * (machine.v.f[: machine.count] + sum(machine.offset)) > -4 * state.solutions[pair].tolerance
        )
    return np.where(alone, np.copysign(np.inf, -y), left_out_values(machine, wanted, effort))


def _counted(state: State) -> NDArray[np.bool_]:
    weighted = state.rows.weights > 0
    return weighted & np.isin(state.y, state.classes) if state.settings.classifies else weighted


def _vote(state: State, effort: Effort) -> NDArray[Any]:
    """A row takes part in one machine for each other class. The rest vote as they would anyway."""
    count, classes = len(state.rows.ids), state.classes
    machines, values = np.full((count, len(classes) - 1), -1), np.zeros((count, len(classes) - 1))
    filled = np.zeros(count, np.int64)
    for index, (pair, problem) in enumerate(state.problems.items()):
        effort.part, places = (index, len(state.problems)), problem.places(state.rows)
        decisions = loo_decisions(state, pair, effort, signs_only=True)
        decisions[np.abs(decisions) <= state.solutions[pair].tolerance] = 0.0
        machines[places, filled[places]], values[places, filled[places]] = index, decisions
        filled[places] += 1
    length, winners = 1 + _VALUES_AT_ONCE // len(state.problems), []
    for first in range(0, count, length):
        span = slice(first, first + length)
        winners.append(_winners(state, span, machines[span], values[span]))
        effort.beat()
    return classes[np.concatenate(winners)]


def _winners(state: State, span: slice, machines: Ints, values: Floats) -> Ints:
    """Of the vote on these rows, with their own `machines` giving these `values`."""
    own = machines >= 0
    if len(state.problems) == 1 and own.all():
        return state.tally(values).argmax(axis=1)
    decisions = state.decisions(state.rows.store.X[state.rows.slots[span]])
    decisions[own.nonzero()[0], machines[own]] = values[own]
    return state.tally(decisions).argmax(axis=1)
