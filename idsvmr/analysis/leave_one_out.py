"""Exact leave-one-out predictions. The kernel and the costs stay as they are, even if the rows gave them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from idsvmr.base import Floats, Ints, Progress, WorkContext
from idsvmr.model import DECISIONS_AT_ONCE, Pair, State, machine_of
from idsvmr.solver import left_out_values

_CLEARLY = 4  # a row whose value is this many tolerances on the wrong side of 0 counts as misclassified


def loo_predict(state: State, progress: Progress | None = None) -> NDArray[Any]:
    """For each row held, the prediction of the model without it."""
    if np.count_nonzero(state.formulation.weights) < 2:
        raise ValueError("Leave-one-out needs at least two rows with any weight.")
    if not state.problems:
        return state.predict(state.X)
    context, found = WorkContext(progress, state.settings.threads), []
    for index, (pair, problem) in enumerate(state.problems.items()):
        context.part, places = (index, len(state.problems)), problem.places(state.rows)
        values = loo_decisions(state, pair, context, state.formulation.predicts_by_sign)
        values = state.formulation.rounded(values, state.solutions[pair].tolerance)
        found.append((places, np.full(len(places), index), values))
    return _predictions(state, context, *map(np.concatenate, zip(*found, strict=True)))


def loo_decisions(state: State, pair: Pair, context: WorkContext, signs_only: bool = False) -> Floats:
    """One machine's value at each row of `state.part(pair)`, without that row.

    If a row is the only one whose θ may be positive, as the last of a class is, the machine goes with it, and
    its value is −∞. Likewise for a negative θ, with +∞.
    """
    context.advance("preparing", 0.0)
    machine, part = machine_of(state, pair, context.for_subtask()), state.part(pair)
    tolerance = state.solutions[pair].tolerance
    only_up, only_down = ((each > 0) & (np.count_nonzero(each) == 1) for each in machine.terms[2:])
    wanted = ~(only_up | only_down)
    if signs_only:  # a row on the wrong side of 0 stays there when it is left out, so skip it
        wanted &= np.sign(part.theta) * (part.f + part.intercept) > -_CLEARLY * tolerance
    return np.select([only_up, only_down], [-np.inf, np.inf], left_out_values(machine, wanted, context))


def _predictions(
    state: State, context: WorkContext, places: Ints, machines: Ints, values: Floats
) -> NDArray[Any]:
    """Row places[k] has values[k] in machines[k]. A machine that a row takes no part in decides as usual."""
    count, width, order = len(state.rows.ids), len(state.problems), places.argsort(kind="stable")
    places, machines, values = places[order], machines[order], values[order]
    in_all, length, parts = np.bincount(places, minlength=count) == width, 1 + DECISIONS_AT_ONCE // width, []
    for first in range(0, count, length):
        others = np.flatnonzero(~in_all[first : first + length])
        decisions = np.empty((min(length, count - first), width))
        if len(others):
            decisions[others] = state.decisions(state.rows.inputs(first + others))
        own = slice(*places.searchsorted([first, first + length]))
        decisions[places[own] - first, machines[own]] = values[own]
        parts.append(state.formulation.predict(decisions))
        context.allow_cancel()
    return np.concatenate(parts)
