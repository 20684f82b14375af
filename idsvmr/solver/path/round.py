"""One round: a path followed on a boundary set, and its result brought back to every row."""

import numpy as np

from idsvmr.base import Floats, Ints, WorkContext
from idsvmr.kernels.dense import for_compiled_code
from idsvmr.solver.conditions import Scan, margins
from idsvmr.solver.machine import Machine
from idsvmr.solver.path import boundary, follower
from idsvmr.solver.path.boundary import Move
from idsvmr.solver.path.follower import (
    ARRIVED,
    CURSOR,
    NEEDS_COLUMN,
    NEEDS_ROOM,
    NOBODY,
    NOT_FINITE,
    ROW,
    RUNNING,
    Boundary,
)
from idsvmr.solver.reporting import Members, Observer, PathStep, Report, RoundEnd, RoundStart
from idsvmr.solver.tolerances import tolerance

_WORK_PER_CALL = 100_000_000  # multiplications, after which Python gets control back
NO_JITTER = np.empty(0)


class Round:
    """The path of `move`, on S and the `watched` rows. Those start `jitter` away from their limits."""

    def __init__(
        self, machine: Machine, move: Move, scan: Scan, watched: Ints, jitter: Floats, context: WorkContext
    ) -> None:
        self.machine, self.move, self.scan, self.context = machine, move, scan, context
        self.factor, size = machine.factored(scan.kappa, context), machine.size
        positions = np.concatenate((watched, self.factor.members[:size]))
        width, capacity = len(positions), len(self.factor.members)
        block_width = min(width, len(watched) + 64 + size // 8)  # with room to watch members that leave S
        drive, dh, column, rates = np.empty((4, width))
        dtheta, forward, scratch = np.zeros((3, capacity))
        self.boundary = b = Boundary(
            np.empty(width + 1, ROW),
            np.empty(width, np.int64),
            drive,
            dh,
            np.empty((capacity, block_width)),
            np.arange(capacity),
            np.arange(len(watched), len(watched) + capacity),
            dtheta,
            forward,
            column,
            scratch,
        )
        machine.columns.block(machine.rows, positions[len(watched) :], watched, b.block)
        boundary.start_rows(machine.v, positions, move, jitter, b, rates)
        self.cursors = np.zeros(1, CURSOR)
        imbalance = self._drive(positions, rates)
        boundary.start_cursor(self.cursors, move, imbalance, scan.kappa, size, len(watched))

    def _drive(self, positions: Ints, rates: Floats) -> float:
        """Add the moving bounds' effect on h to `drive`. Returns the cursor's `imbalance`."""
        machine, b, start, goal = self.machine, self.boundary, self.move.start, self.move.goal
        up, down = goal.up / start.up, goal.down / start.down
        uncached = rates  # those whose kernel values must be computed
        if up != 1 or down != 1:
            b.drive[:] += machine.grown_f(up - 1, down - 1, positions, self.context)
            watched = len(positions) - machine.size
            b.drive[:] += machine.columns.product(
                machine.rows, positions[watched:], rates[watched:], positions
            )
            uncached = rates[:watched]
        if len(moving := uncached.nonzero()[0]):
            rows = machine.rows.at(b.slots)
            b.drive[:] += rows.part(moving).expand(rates[moving], rows, self.context)
        total = start.total + machine.excess
        negative = (self.scan.theta_norm - total) / 2  # Σ|θ| over the negative θ
        return rates.sum() + (up * total + (up - down) * negative - goal.total)

    def run(self, report: Report, observer: Observer | None) -> int:
        """Train on the boundary set, and return the follower's last status."""
        if observer:
            observer.round_started(self._start())
        status = self.follow(observer)
        if status == NOT_FINITE:
            self.machine.clear()
            return status
        self._finish(report)
        if observer:
            observer.round_ended(self._end())
        return status

    def follow(self, observer: Observer | None) -> int:
        """Go as far as the path allows."""
        rows, at = self.machine.rows, self.cursors[0]
        while True:
            b = self.boundary
            work_per_step = len(b.slots) * (len(b.lines) + rows.X.shape[1])
            steps = 1 if observer else 1 + _WORK_PER_CALL // work_per_step
            status = follower.follow(b, self.cursors, self.factor, *for_compiled_code(rows), steps)
            if observer and status in (RUNNING, ARRIVED):
                observer.stepped(self._step())
            if status == NEEDS_COLUMN:
                b.column[:] = rows.at(b.slots[[at["migrant"]]]).matrix(rows.at(b.slots))[0]
            elif status == NEEDS_ROOM:
                self.make_room()
            elif status != RUNNING:
                return status
            self.context.advance("following the path", float(at["t"]))

    def make_room(self) -> None:
        """Answer NEEDS_ROOM: either S or the watched rows have outgrown the block."""
        b, (size, width) = self.boundary, self.boundary.block.shape
        if self.cursors[0]["size"] == size:
            self.factor = self.factor.enlarged(size)
            capacity, by_member = len(self.factor.members), ("members", "dtheta", "forward", "scratch")
            longer = {name: np.resize(getattr(b, name), capacity) for name in by_member}
            lines = np.append(b.lines, np.arange(size, capacity))
            self.boundary = b._replace(block=np.empty((capacity, width)), lines=lines, **longer)
        else:
            self.boundary = b._replace(block=np.empty((size, min(len(b.slots), 2 * width))))
        self.boundary.block[:size, :width] = b.block

    def _finish(self, report: Report) -> None:
        """Leave the machine at the point reached."""
        machine, b, at, start = self.machine, self.boundary, self.cursors[0], self.move.start
        reached = start.toward(self.move.goal, float(at["t"]))
        machine.grow_f(reached.up / start.up, reached.down / start.down, self.context)
        changed, changes = np.empty(len(b.slots), np.int64), np.empty(len(b.slots))
        listed, machine.excess = boundary.write_back(
            machine.v, machine.count, start, reached, b, self.cursors, self.factor, changed, changes
        )
        machine.costs, machine.factor, machine.size = reached, self.factor, int(at["size"])
        machine.offset = machine.offset._replace(bias=float(at["bias"]))
        machine.move_f(changed[:listed], changes[:listed], self.scan, self.context)
        report.boundary_sizes.append(len(b.slots))
        report.steps += int(at["steps"])
        report.shifts += int(at["shifts"])
        report.tally += at["tally"]

    # What an observer is told

    def _members(self) -> Members:
        rows, members = self.boundary.rows, self.boundary.members[: self.cursors[0]["size"]]
        return rows["position"][members], rows["theta"][members]

    def _start(self) -> RoundStart:
        machine, move, rows = self.machine, self.move, self.boundary.rows[:-1]
        whole = move.start, move.goal, move.slack, tolerance(self.scan), machine.intercept, machine.v.theta
        y_shifts = margins(machine.v, rows["position"], move.offset) - rows["h"]
        return RoundStart(
            *whole, self._members(), rows["position"], rows["state"], rows["lo"], rows["hi"], y_shifts
        )

    def _step(self) -> PathStep:
        at = self.cursors[0]
        return PathStep(
            t=float(at["t"]),
            w0=self.machine.offset.centre + float(at["bias"]),
            members=self._members(),
            migrant=None if at["migrant"] == NOBODY else int(at["migrant_position"]),
            state=int(at["new_state"]),
            shift=None if np.isnan(at["shift"]) else float(at["shift"]),
            dt=float(at["dt"]),
            dtheta=self.boundary.dtheta,
            dw0=float(at["dbias"]),
        )

    def _end(self) -> RoundEnd:
        machine, rows, distances = self.machine, self.boundary.rows[:-1], np.empty(self.machine.count)
        boundary.measure_distances(
            machine.v, self.move._replace(start=machine.costs, offset=machine.offset), distances
        )
        violators = np.flatnonzero(distances < -self.move.slack.accepted)
        return RoundEnd(self._members(), rows["position"], rows["state"], violators)
