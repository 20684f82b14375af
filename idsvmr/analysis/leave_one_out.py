"""Exact leave-one-out: what the model would say of each row if it forgot that row.

Forgetting a row can change what is derived from the rows: γ, the class weights and the classes. Rows that
would change them alike form a *group*. The model is retuned once for each group, and the solver then removes
each of the group's rows from that one model.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from idsvmr.base import Floats, Ints, Progress, WorkContext
from idsvmr.model import (
    DECISIONS_AT_ONCE,
    Classification,
    Formulation,
    Learner,
    Pair,
    Rounding,
    State,
    gammas_without_each,
    machine_of,
)
from idsvmr.solver import left_out_values

_CLEARLY = 4  # a row whose value is this many tolerances on the wrong side of 0 counts as misclassified


class _Block(NamedTuple):
    """Some rows' decision values, each by the model without that row."""

    places: Ints
    decisions: Floats  # rows × the machines of `formulation`
    formulation: Formulation


def loo_predict(state: State, progress: Progress | None = None) -> NDArray[Any]:
    """For each row held, the prediction of the model without it."""
    predictions = np.empty_like(state.y)
    for places, decisions, formulation in _blocks(state, progress, state.formulation.predicts_by_sign):
        predictions[places] = formulation.predict(decisions)
    return predictions


def loo_scores(state: State, progress: Progress | None = None) -> tuple[NDArray[Any], Floats]:
    """For each row that a classifier holds, the prediction and the `State.scores` of the model without it.

    A class that goes with its last row scores −∞ there. With two classes the one score is the second's, so
    the last row of the first scores +∞.
    """
    predictions, shape = np.empty_like(state.y), state.scores(state.rows.inputs(slice(1))).shape[1:]
    scores = np.full((len(predictions), *shape), -np.inf)
    for places, decisions, formulation in _blocks(state, progress, signs_only=False):
        assert isinstance(formulation, Classification)
        predictions[places], columns = (
            formulation.predict(decisions),
            state.classes.searchsorted(formulation.classes),
        )
        if shape:
            scores[places[:, None], columns] = formulation.scores_by_class(decisions)
        elif formulation.problems:
            scores[places] = formulation.scores(decisions)
        else:
            scores[places] = np.inf if columns[0] else -np.inf
    return predictions, scores


def _blocks(state: State, progress: Progress | None, signs_only: bool) -> Iterator[_Block]:
    if np.count_nonzero(state.formulation.weights) < 2:
        raise ValueError("Leave-one-out needs at least two rows with any weight.")
    done, count, threads = 0, len(state.rows.ids), state.settings.threads
    for places in _groups(state, WorkContext(progress)):
        context = WorkContext(_within(progress, done, len(places), count), threads)
        if len(places) == 1:
            model = _updated(state, context, forget=state.rows.ids[places])
            yield _Block(places, _decisions(model, state.rows.inputs(places)), model.formulation)
        else:
            yield from _group_blocks(_retuned(state, places[:1], context), places, context, signs_only)
        done += len(places)


def _groups(state: State, context: WorkContext) -> list[Ints]:
    """The places of each group's rows. The last row of a class is alone in its group."""
    groups, gammas = defaultdict(list), gammas_without_each(state.settings, state.rows)
    for place, key in enumerate(zip(gammas, state.formulation.removal_effects(), strict=True)):
        groups[key].append(place)
        if not place % 64:
            context.allow_cancel()
    return [np.array(places) for places in groups.values()]


def _within(progress: Progress | None, done: int, size: int, count: int) -> Progress | None:
    """Report a group's progress as a share of all `count` rows."""
    return (lambda stage, share: progress(stage, (done + share * size) / count)) if progress else None


def _retuned(state: State, gone: Ints, context: WorkContext) -> State:
    """A model of all the rows, with the γ and class weights that it would derive without those `gone`."""
    without = State.unsolved(state.settings, state.rows.without(gone))
    settings = replace(without.formulation.explicit_settings(), gamma=without.gamma)
    if settings == replace(state.formulation.explicit_settings(), gamma=state.gamma):
        return state
    return _updated(state, context, settings=settings)


def _updated(state: State, context: WorkContext, **changes: Any) -> State:
    learner = Learner.of(state)
    learner.callback = context.for_subtask().progress
    learner.update(**changes)
    return learner.state


def _decisions(state: State, X: Floats) -> Floats:
    """Rows × machines, of which a single class has none."""
    return state.decisions(X) if state.problems else np.empty((len(X), 0))


def _group_blocks(state: State, group: Ints, context: WorkContext, signs_only: bool) -> Iterator[_Block]:
    """A machine that a row takes no part in decides as usual."""
    places, machines, values = _own_values(state, group, context, signs_only)
    width = len(state.problems)
    in_all = np.bincount(places, minlength=len(state.rows.ids)) == width
    length = 1 + DECISIONS_AT_ONCE // max(width, 1)
    for first in range(0, len(group), length):
        block = group[first : first + length]
        decisions, others = np.empty((len(block), width)), ~in_all[block]
        if others.any():
            decisions[others] = state.decisions(state.rows.inputs(block[others]))
        own = (block[0] <= places) & (places <= block[-1])
        decisions[block.searchsorted(places[own]), machines[own]] = values[own]
        yield _Block(block, decisions, state.formulation)
        context.allow_cancel()


def _own_values(
    state: State, group: Ints, context: WorkContext, signs_only: bool
) -> tuple[Ints, Ints, Floats]:
    """Without itself, row places[k] of the group has values[k] in machines[k]."""
    found = [(group[:0], group[:0], np.empty(0))]
    for index, (pair, problem) in enumerate(state.problems.items()):
        if len(places := problem.among(state.rows, group)):
            context.part = index, len(state.problems)
            values = _machine_values(state, pair, places, context, signs_only)
            found.append((places, np.full(len(places), index), values))
    places, machines, values = map(np.concatenate, zip(*found, strict=True))
    return places, machines, values


def _machine_values(state: State, pair: Pair, places: Ints, context: WorkContext, signs_only: bool) -> Floats:
    """One machine's value at each of these rows, without that row."""
    context.advance("preparing", 0.0)
    machine, part = machine_of(state, pair, context.for_subtask()), state.part(pair)
    positions, tolerance = part.places.searchsorted(places), state.solutions[pair].tolerance
    wanted = np.zeros(len(part.places), np.bool_)
    wanted[positions] = True
    if signs_only:  # a row on the wrong side of 0 stays there when it is left out, so skip it
        wanted &= np.sign(part.theta) * (part.f + part.intercept) > -_CLEARLY * tolerance
    values = left_out_values(machine, wanted, context)[positions]
    return state.formulation.rounded(values, Rounding.of(tolerance))
