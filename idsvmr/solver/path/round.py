"""One round: a path followed on a boundary set, and its result brought back to every row."""

import numpy as np

from idsvmr.base.arrays import Floats, Ints
from idsvmr.kernels import tiles
from idsvmr.solver.conditions import Survey
from idsvmr.solver.effort import Effort
from idsvmr.solver.machine import Machine
from idsvmr.solver.path import boundary
from idsvmr.solver.path import follower as path
from idsvmr.solver.path.boundary import Move
from idsvmr.solver.path.follower import CURSOR, NEEDS_ROOM, ROW, RUNNING, Boundary

_WORK_PER_CALL = 100_000_000  # multiplications, after which Python gets control back
NO_JITTER = np.empty(0)


class Leg:
    """The path of `move`, on S and the `watched` rows."""

    def __init__(
        self, machine: Machine, move: Move, found: Survey, watched: Ints, jitter: Floats, effort: Effort
    ) -> None:
        self.machine, self.move, self.found, self.effort = machine, move, found, effort
        self.factor, size = machine.factored(found.kappa, effort), machine.size
        positions = np.concatenate((watched, self.factor.members[:size]))
        width, room = len(positions), len(self.factor.members)
        reach = min(width, len(watched) + 64 + size // 8)  # with room for members that leave S
        drive, dh, column, rates = np.empty((4, width))
        dtheta, halfway, scratch = np.zeros((3, room))
        self.boundary = b = Boundary(
            np.empty(width + 1, ROW),
            np.empty(width, np.int64),
            drive,
            dh,
            np.empty((room, reach)),
            np.arange(room),
            np.arange(len(watched), len(watched) + room),
            dtheta,
            halfway,
            column,
            scratch,
        )
        machine.columns.block(machine.rows, positions[len(watched) :], watched, b.block)
        boundary.depart(machine.v, positions, move, jitter, b, rates)
        self.cursors = np.zeros(1, CURSOR)
        imbalance = self._drive(positions, rates)
        boundary.start_cursor(self.cursors, move, imbalance, found.kappa, size, len(watched))

    def _drive(self, positions: Ints, rates: Floats) -> float:
        """Add the effect of the moving bounds to `drive`. Returns the rate at which they change Σθ."""
        machine, b, start, goal = self.machine, self.boundary, self.move.start, self.move.goal
        up, down = goal.up / start.up, goal.down / start.down
        if up != 1 or down != 1:
            b.drive[:] += machine.grown_f(up - 1, down - 1, positions, self.effort)
            watched = len(positions) - machine.size
            members = positions[watched:]
            b.drive[:] += machine.columns.product(machine.rows, members, rates[watched:], positions)
            moving = rates[:watched].nonzero()[0]
        else:
            moving = rates.nonzero()[0]
        if len(moving):
            rows = tiles.Points(machine.X, b.slots)
            b.drive[:] += tiles.expand(machine.kernel, rows.part(moving), rates[moving], rows, self.effort)
        return rates.sum() + (up * machine.excess + (up - down) * (self.found.theta_sum - machine.excess) / 2)

    def follow(self, one_at_a_time: bool) -> int:
        """Go as far as the path allows, and return the follower's last status."""
        machine, effort, at = self.machine, self.effort, self.cursors[0]
        observer = effort.observer if one_at_a_time else None
        if observer:
            observer.departed(machine, self)
        while True:
            b = self.boundary
            steps = (
                1 if observer else 1 + _WORK_PER_CALL // (len(b.slots) * (len(b.lines) + machine.X.shape[1]))
            )
            status = path.follow(b, self.cursors, self.factor, machine.kernel, machine.X, steps)
            if observer and status in (RUNNING, path.ARRIVED):
                observer.stepped(machine, self)
            if status == NEEDS_ROOM:
                self.make_room()
            elif status != RUNNING:
                return status
            effort.tick("following the path", float(at["t"]))

    def make_room(self) -> None:
        """Answer NEEDS_ROOM: either S or the watched rows have outgrown the block."""
        b = self.boundary
        if self.cursors[0]["size"] == len(b.lines):
            self._enlarge()
        else:
            reach = b.block.shape[1]
            block = np.empty((len(b.lines), min(len(b.slots), 2 * reach)))
            block[:, :reach] = b.block
            self.boundary = b._replace(block=block)

    def _enlarge(self) -> None:
        b, size = self.boundary, len(self.boundary.lines)
        self.factor = self.factor.enlarged(size)
        room = len(self.factor.members)
        block = np.empty((room, b.block.shape[1]))
        block[:size] = b.block
        by_member = ("members", "dtheta", "halfway", "scratch")
        longer = {name: np.resize(getattr(b, name), room) for name in by_member}
        self.boundary = b._replace(block=block, lines=np.append(b.lines, np.arange(size, room)), **longer)

    def finish(self) -> None:
        """Leave the machine at the point reached."""
        machine, b, at, start = self.machine, self.boundary, self.cursors[0], self.move.start
        reached = start.toward(self.move.goal, float(at["t"]))
        machine.grow_f(reached.up / start.up, reached.down / start.down, self.effort)
        changed, changes = np.empty(len(b.slots), np.int64), np.empty(len(b.slots))
        listed, machine.excess = boundary.arrive(
            machine.v, machine.count, start, reached, b, self.cursors, self.factor, changed, changes
        )
        machine.costs, machine.factor, machine.size = reached, self.factor, int(at["size"])
        machine.offset = machine.offset._replace(bias=float(at["bias"]))
        machine.move_f(changed[:listed], changes[:listed], self.found, self.effort)
        report = self.effort.report
        report.boundary_sizes.append(len(b.slots))
        report.steps += int(at["steps"])
        report.shifts += int(at["shifts"])
        report.tally += at["tally"]
