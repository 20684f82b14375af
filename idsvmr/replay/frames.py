"""A frame: the rows and the solution at one moment, between two models or at one."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from idsvmr.base.arrays import Floats, Ints
from idsvmr.kernels.definitions import Kernel
from idsvmr.model.formulations import Pair
from idsvmr.model.state import State

#: A candidate, the paper's c, is a row on its way in or out. It is in none of the three sets.
OTHER, SUPPORT, ERROR, CANDIDATE = range(4)
LETTERS = "OSE"
SET_NAMES = ("other", "support", "error", "candidate")
Sets = NDArray[np.int8]


class Machine(NamedTuple):
    """The solution for the regression, or for one pair of classes. Arrays are aligned with `rows`."""

    rows: Ints  # places in the frame
    y: Floats  # the target; or −1 for the pair's first class, and +1 for its second
    theta: Floats
    h: Floats  # g(x) − y
    limit: Floats  # C times the row's weight
    sets: Sets
    intercept: float

    def toward(self, end: "Machine", share: float) -> "Machine":
        if end is self:
            return self
        moving = ("y", "theta", "h", "limit", "intercept")
        return end._replace(**{name: mix(getattr(self, name), getattr(end, name), share) for name in moving})


@dataclass(frozen=True, eq=False)
class Frame:
    ids: Ints
    X: Floats
    y: NDArray[Any]  # targets or labels
    kernel: Kernel
    C: float
    epsilon: float
    machines: dict[Pair, Machine]
    #: The two ends of the straight segment that this frame lies on, and how far along it is.
    between: "tuple[Frame, Frame, float] | None" = None

    @classmethod
    def of(cls, state: State) -> "Frame":
        machines = {pair: _machine(state, pair) for pair in state.solutions}
        settings = state.settings
        epsilon = 0.0 if settings.classifies else settings.epsilon
        return cls(state.ids, state.X, state.y, state.kernel, settings.C, epsilon, machines)

    def toward(self, end: "Frame", share: float) -> "Frame":
        """The solution is linear between migrations, so this is as exact as the two ends."""
        if share <= 0 or end is self:
            return self
        return replace(
            end,
            y=mix(self.y, end.y, share) if None in end.machines else end.y,
            C=mix(self.C, end.C, share),
            epsilon=mix(self.epsilon, end.epsilon, share),
            machines={pair: each.toward(end.machines[pair], share) for pair, each in self.machines.items()},
            between=(self, end, share),
        )

    @cached_property
    def sets(self) -> Sets:
        """A row is in E if it is so in any machine, else in S if it is so in any, else in O."""
        if self.between:
            return self.between[1].sets
        sets = np.zeros(len(self.ids), np.int8)
        for machine in self.machines.values():
            sets[machine.rows] = np.maximum(sets[machine.rows], machine.sets)
        return sets

    def stacked(self, name: str) -> NDArray[Any]:
        """One field of every machine, end to end."""
        return np.concatenate([getattr(each, name) for each in self.machines.values()] or [np.empty(0, int)])

    def shares(self) -> Floats:
        """θ, or in classification α, as a share of the row's own bound; stacked."""
        theta, limit = self.stacked("theta"), self.stacked("limit")
        shares = np.divide(theta, limit, out=np.zeros(len(theta)), where=limit > 0)
        return shares if None in self.machines else np.abs(shares)

    def place(self, row: int | None) -> int | None:
        """Where the row with this id is, if it is here."""
        if row is None:
            return None
        place = int(self.ids.searchsorted(row))
        return place if place < len(self.ids) and self.ids[place] == row else None

    def sets_of(self, ids: Ints) -> Sets:
        """A row that is not here counts as a candidate."""
        sets, here = np.full(len(ids), CANDIDATE, np.int8), np.isin(ids, self.ids)
        sets[here] = self.sets[self.ids.searchsorted(ids[here])]
        return sets


class Overlay(NamedTuple):
    """Another model, to be drawn over the one in force."""

    name: str
    frame: Frame


def mix(start: Any, end: Any, share: float | Floats) -> Any:
    return start if start is end else start + share * (end - start)


def split_change(theta: Floats, C: float, known: Floats, known_C: float) -> tuple[float, Floats]:
    """θ as a multiple of a known θ, plus a rest. The rest is cheap: it is 0 on E even as C moves."""
    ratio = C / known_C
    rest = theta - ratio * known
    rest[np.abs(rest) <= 1e-14 * np.abs(theta).max(initial=0.0)] = 0.0
    return ratio, rest


def _machine(state: State, pair: Pair) -> Machine:
    problem, (places, theta, f, intercept) = state.problems[pair], state.part(pair)
    _, y, up, down = problem.terms(state.rows, places)
    limit = np.maximum(problem.costs.up * up, problem.costs.down * down)
    sets = (theta != 0) * (1 + (np.abs(theta) >= limit))
    return Machine(places, y, theta, f + intercept - y, limit, sets.astype(np.int8), intercept)
