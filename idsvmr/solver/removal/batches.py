"""Removes many rows, each alone, by pivoting, and tests the results together by matrix products."""

import numpy as np

from idsvmr.base import Floats, Ints, WorkContext
from idsvmr.solver.conditions import margins, states_of
from idsvmr.solver.machine import Machine
from idsvmr.solver.removal import checking, pivoting
from idsvmr.solver.removal.tableau import Tableau
from idsvmr.solver.tolerances import Slack, tolerance

# A thread's task is as many removals as fit these limits: on multiplications in their test, and on memory.
_WORK_PER_TASK, _VALUES_PER_TASK = 2**32, 2**22
_LEAST_TASK, _MOST_TASK = 32, 512
_SPARE_ROWS, _SPARE_SHARE = 64, 50  # in a tableau beside the violators: so many, one row in so many, and |S|
_MOST_NEAR = 4000  # rows beside S in a tableau, which holds their square


class BatchRemover:
    """Leaves the machine as it is. `least` and `most` are its `allowed_shifts`."""

    def __init__(self, machine: Machine, least: Floats, most: Floats, context: WorkContext) -> None:
        self._machine, self._context, self._scan = machine, context, machine.scan(machine.costs)
        rows, self._offset = slice(machine.count), machine.offset
        states = states_of(machine.v.theta[rows], *machine.bounds(rows))
        self._pieces = pivoting.MIDDLE + states.astype(np.int64)
        members = machine.v.member.nonzero()[0] if machine.size else np.array([least.argmax()])
        if not machine.size:  # a tableau needs a member, so lower w₀ until a row is on an edge
            self._pieces[members] += 1
            self._offset = machine.offset.shifted(least.max())
        self._members, self._factor = members, machine.factor_of(members, self._scan.kappa, context)
        self._distances = np.minimum(-least, most)  # the nearest that each row has come to an edge
        self._spare = _SPARE_ROWS + machine.count // _SPARE_SHARE + len(members)

    def run(self, positions: Ints, values: Floats) -> bool:
        """Set `values` at these rows, to NaN where that fails. Returns whether another run could help."""
        machine, near = self._machine, self._nearest()
        tableau = Tableau(machine, self._factor, len(self._members), near, self._context)
        start = self._basis(tableau)

        def task(span: slice) -> None:
            values[positions[span]] = self._values(self._remove(tableau, start, positions[span]))

        length = min(_WORK_PER_TASK // len(tableau.watched), _VALUES_PER_TASK) // machine.count
        self._context.run_in_spans(task, len(positions), min(max(length, _LEAST_TASK), _MOST_TASK))
        return bool((np.delete(self._distances, tableau.watched) < 0).any())

    def _nearest(self) -> Ints:
        """The rows that have been past an edge, and some more; or all, if that is two thirds of them."""
        self._distances[self._members] = np.inf
        others = len(self._distances) - len(self._members)
        count = np.count_nonzero(self._distances < -tolerance(self._scan)) + self._spare
        return np.argsort(self._distances)[: min(count if 3 * count < 2 * others else others, _MOST_NEAR)]

    def _basis(self, tableau: Tableau) -> pivoting.Basis:
        machine, watched = self._machine, tableau.watched
        ends = pivoting.ends_of_pieces(*machine.bounds(watched), machine.costs.epsilon)
        pieces, theta = self._pieces[watched], machine.v.theta[watched]
        values = np.where(pieces % 2, theta, -margins(machine.v, watched, self._offset))
        return pivoting.Basis(tableau.lines, ends, pieces, theta, values, Slack.of(self._scan, fine=True))

    def _remove(self, tableau: Tableau, start: pivoting.Basis, positions: Ints) -> checking.Removals:
        machine, watched = self._machine, tableau.watched
        v, rows, removed = machine.v, machine.rows, machine.v.theta[positions]
        own, columns = tableau.index[positions], rows.part(positions).matrix(rows)
        thetas, feasible = np.empty((len(positions), len(watched))), np.empty(len(positions), np.bool_)
        inside, outside = (own >= 0).nonzero()[0], (own < 0).nonzero()[0]
        lines = tableau.lines_of(columns[outside[:, None], watched])
        pivoting.remove_each(start, pivoting.Workspace.sized_for(start), own, removed, lines, thetas)
        limits = v.up[watched], v.down[watched], machine.costs, self._scan.theta_max
        checking.make_feasible(start, *limits, removed * (own < 0), thetas, feasible)
        changes = thetas - start.theta
        changes[inside, own[inside]] = 0.0  # `columns` has their effect
        f_changes = rows.part(watched).expand(changes, rows, WorkContext())
        return checking.Removals(positions, watched, thetas, columns, f_changes, feasible)

    def _values(self, removals: checking.Removals) -> Floats:
        machine, values, allowed = self._machine, np.empty(len(removals.positions)), tolerance(self._scan) / 2
        v, count = machine.v, machine.count
        trial = v._replace(theta=v.theta[:count].copy(), f=np.empty(count))
        checking.values_if_exact(
            v, trial, machine.costs, machine.offset, removals, allowed, values, self._distances
        )
        return values
