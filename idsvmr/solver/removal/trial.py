"""Unlearns many rows by pivoting, and tests the results together by matrix products."""

import numpy as np

from idsvmr.base.arrays import Floats, Ints
from idsvmr.kernels import tiles
from idsvmr.solver.conditions import margins
from idsvmr.solver.effort import Effort
from idsvmr.solver.machine import Machine
from idsvmr.solver.removal import ends, pivoting
from idsvmr.solver.removal.tableau import Tableau
from idsvmr.solver.tolerances import Slack, certificate

_WORK_PER_TASK = 2**32  # multiplications in its test
_VALUES_PER_TASK = 2**22
_MOST_NEAR = 4000  # rows beside S in a tableau, which holds their square
_DOUBTFUL = 1e-9  # of the largest θ: if S is no freer than this, it may be empty


class Trial:
    """Leaves the machine as it is. `floors` and `ceilings` are its `smo.pressures`."""

    def __init__(self, machine: Machine, floors: Floats, ceilings: Floats, effort: Effort) -> None:
        self._machine, self._effort, self._found = machine, effort, machine.survey(machine.costs)
        member, self._offset = machine.v.member[: machine.count], machine.offset
        self._treads = 2 + np.sign(machine.v.theta[: machine.count]).astype(np.int64) * (2 - member)
        self._members = members = member.nonzero()[0] if machine.size else np.array([floors.argmin()])
        if not machine.size:  # a tableau needs a member, so lower w₀ until a row is on an edge
            self._treads[members] += 1
            self._offset = machine.offset.shifted(-floors.min())
        self._factor = machine.factor_of(members, self._found.kappa, effort)
        self._room = np.minimum(floors, -ceilings)
        self._spare = 64 + machine.count // 50 + len(members)

    def run(self, positions: Ints, values: Floats) -> bool:
        """Set `values` at these rows, to NaN where that fails. Returns whether another run could help."""
        machine, near = self._machine, self._nearest()
        tableau = Tableau(machine, self._factor, len(self._members), near, self._effort)
        start = self._start(tableau)

        def task(span: slice) -> None:
            values[positions[span]] = self._unlearn(tableau, start, positions[span])

        length = min(_WORK_PER_TASK // len(tableau.watched), _VALUES_PER_TASK) // machine.count
        self._effort.share_out(task, len(positions), min(max(length, 32), 512))
        return bool((np.delete(self._room, tableau.watched) < 0).any())

    def _nearest(self) -> Ints:
        """The rows that have been past an edge, and some more."""
        self._room[self._members] = np.inf
        others = len(self._room) - len(self._members)
        count = np.count_nonzero(self._room < -certificate(self._found)) + self._spare
        return np.argsort(self._room)[: min(count if 3 * count < 2 * others else others, _MOST_NEAR)]

    def _start(self, tableau: Tableau) -> pivoting.Start:
        v, watched, (up, down, epsilon) = self._machine.v, tableau.watched, self._machine.costs
        lo, hi, treads = -down * v.down[watched], up * v.up[watched], self._treads[watched]
        knots = np.empty((len(watched), 5, 2))
        knots[:] = [(-np.inf, -epsilon), (0, 0), (-epsilon, epsilon), (0, 0), (epsilon, np.inf)]
        knots[:, 1, 0], knots[:, 3, 1], knots[lo == 0, 2, 0], knots[hi == 0, 2, 1] = lo, hi, -np.inf, np.inf
        values = np.where(treads % 2, v.theta[watched], -margins(v, watched, self._offset))
        return pivoting.Start(
            tableau.lines, knots, treads, v.theta[watched], values, Slack.of(self._found, True)
        )

    def _unlearn(self, tableau: Tableau, start: pivoting.Start, positions: Ints) -> Floats:
        machine, watched = self._machine, tableau.watched
        kernel, rows, gone = machine.kernel, machine.rows, machine.v.theta[positions]
        own, columns = tableau.index[positions], tiles.matrix(kernel, rows.part(positions), rows)
        thetas, sound = np.empty((len(positions), len(watched))), np.empty(len(positions), np.bool_)
        inside, outside = (own >= 0).nonzero()[0], (own < 0).nonzero()[0]
        lines = tableau.lines_of(columns[outside[:, None], watched])
        pivoting.unlearn(start, pivoting.Walk.on(start), own, gone, lines, thetas)
        ends.make_feasible(start, gone * (own < 0), _DOUBTFUL * self._found.theta_max, thetas, sound)
        changes = thetas - start.theta
        changes[inside, own[inside]] = 0.0  # `columns` has their effect
        changed = np.flatnonzero(changes.any(axis=0))
        moves = tiles.expand(kernel, rows.part(watched[changed]), changes[:, changed], rows, Effort())
        return self._judge(ends.Ends(positions, watched, thetas, columns, moves, sound))

    def _judge(self, reached: ends.Ends) -> Floats:
        machine, values, tolerance = (
            self._machine,
            np.empty(len(reached.positions)),
            certificate(self._found) / 2,
        )
        trial = machine.v._replace(theta=machine.v.theta[: machine.count].copy(), f=np.empty(machine.count))
        ends.judge(machine.v, trial, machine.costs, machine.offset, reached, tolerance, values, self._room)
        return values
