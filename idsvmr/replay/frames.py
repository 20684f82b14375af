"""A frame: the rows and the solution at one moment, between two models or at one."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from idsvmr.base import Floats, Ints
from idsvmr.base.vectors import between
from idsvmr.kernels.definitions import Kernel
from idsvmr.model import Pair, State
from idsvmr.replay.presentation import PRESENTATIONS, Presentation
from idsvmr.solver import SETS, states_of

#: A candidate, the paper's c, is a row on its way in or out. It is numbered after the solver's three sets.
CANDIDATE = 3
LETTERS = (*SETS, "c")
Sets = NDArray[np.int8]


class MachineFrame(NamedTuple):
    """The solution for the regression, or for one pair of classes. Arrays are aligned with `rows`."""

    rows: Ints  # places in the frame
    y: Floats  # the target; or −1 for the pair's first class, and +1 for its second
    theta: Floats
    h: Floats  # g(x) − y
    limit: Floats  # C times the row's weight
    sets: Sets
    intercept: float

    def toward(self, end: "MachineFrame", share: float) -> "MachineFrame":
        if end is self:
            return self
        moving = ("y", "theta", "h", "limit", "intercept")
        return end._replace(**{it: between(getattr(self, it), getattr(end, it), share) for it in moving})


@dataclass(frozen=True, eq=False)
class SceneFrame:
    """All the rows, in order of id, and every machine. A *place* is an index into `ids`."""

    ids: Ints
    X: Floats
    y: NDArray[Any]  # targets or labels
    kernel: Kernel
    C: float
    epsilon: float
    machines: dict[Pair, MachineFrame]
    presentation: Presentation
    #: The two ends of the straight segment that this frame lies on, and how far along it is.
    segment: "tuple[SceneFrame, SceneFrame, float] | None" = None

    @classmethod
    def of(cls, state: State) -> "SceneFrame":
        machines, settings = {pair: _machine(state, pair) for pair in state.solutions}, state.settings
        epsilon, presentation = settings.parameters.get("epsilon", 0.0), PRESENTATIONS[settings.task]
        return cls(state.ids, state.X, state.y, state.kernel, settings.C, epsilon, machines, presentation)

    def toward(self, end: "SceneFrame", share: float) -> "SceneFrame":
        """The solution is linear between migrations, so this is as exact as the two ends."""
        if share <= 0 or end is self:
            return self
        return replace(
            end,
            y=between(self.y, end.y, share) if self.presentation.targets_move else end.y,
            C=between(self.C, end.C, share),
            epsilon=between(self.epsilon, end.epsilon, share),
            machines={pair: each.toward(end.machines[pair], share) for pair, each in self.machines.items()},
            segment=(self, end, share),
        )

    @cached_property
    def sets(self) -> Sets:
        """A row is in E if it is so in any machine, else in S if it is so in any, else in O."""
        if self.segment:
            return self.segment[1].sets
        sets = np.zeros(len(self.ids), np.int8)
        for machine in self.machines.values():
            sets[machine.rows] = np.maximum(sets[machine.rows], machine.sets)
        return sets

    def stacked(self, name: str) -> NDArray[Any]:
        """One field of every machine, end to end."""
        return np.concatenate([getattr(each, name) for each in self.machines.values()] or [np.empty(0, int)])

    def shares(self) -> Floats:
        """Each coefficient as a share of its row's own bound, stacked."""
        sizes, limit = self.presentation.coefficient(self.stacked("theta")), self.stacked("limit")
        return np.divide(sizes, limit, out=np.zeros(len(sizes)), where=limit > 0)

    def place(self, row: int | None) -> int | None:
        """Where the row with this id is, if it is here."""
        place = len(self.ids) if row is None else int(self.ids.searchsorted(row))
        return place if place < len(self.ids) and self.ids[place] == row else None

    def sets_of(self, ids: Ints) -> Sets:
        """A row that is not here counts as a candidate."""
        sets, here = np.full(len(ids), CANDIDATE, np.int8), np.isin(ids, self.ids)
        sets[here] = self.sets[self.ids.searchsorted(ids[here])]
        return sets


class Overlay(NamedTuple):
    """Another model, to be drawn over the one in force."""

    name: str
    frame: SceneFrame


def split_change(theta: Floats, C: float, known: Floats, known_C: float) -> tuple[float, Floats]:
    """Split θ into ratio · known + rest. The rest is 0 on E even as C moves, so K · rest is cheap."""
    ratio = C / known_C
    rest = theta - ratio * known
    rest[np.abs(rest) <= 1e-14 * np.abs(theta).max(initial=0.0)] = 0.0  # mere rounding
    return ratio, rest


def _machine(state: State, pair: Pair) -> MachineFrame:
    places, theta, f, intercept = state.part(pair)
    y, (lo, hi) = state.problems[pair].terms(state.rows, places).y, state.bounds(pair, places)
    sets = np.abs(states_of(theta, lo, hi))
    return MachineFrame(places, y, theta, f + intercept - y, np.maximum(-lo, hi), sets, intercept)
