"""One step of the first paper's algorithm, written from its equations in plain numpy."""

from typing import NamedTuple

import numpy as np

from tests.analysis.plain import gram, margins


class Step(NamedTuple):
    beta: np.ndarray  # w₀'s entry, then those of S
    gamma: np.ndarray
    limits: dict  # from (id, source, target) to the Δθc or ΔC at which that happens


def direction(frame, driving):
    """β and γ, when the θ outside S change at the rates `driving`: equations 19 and 20, or 24 and 25."""
    Q, S = gram(frame.source.kernel, frame.X, frame.X), frame.sets == "S"
    ones = np.ones((1, S.sum()))
    bordered = np.block([[np.zeros((1, 1)), ones], [ones.T, Q[np.ix_(S, S)]]])
    beta = -np.linalg.inv(bordered) @ np.r_[driving.sum(), Q[S] @ driving]
    return beta, np.column_stack((np.ones(len(Q)), Q[:, S])) @ beta + Q @ driving


def limits(frame, beta, gamma, way, growth):
    """Sections 3 and 4, for a move in direction `way` in which each bound grows by `growth` of its size."""
    found, h, rates = {}, margins(frame), iter(beta[1:])
    for i, (row, name) in enumerate(zip(frame.ids.tolist(), frame.sets.tolist(), strict=True)):
        theta, heading = frame.theta[i], way * np.sign(gamma[i])
        if name == "S":
            side = -np.sign(h[i]) if frame.epsilon else np.sign(frame.y[i])
            rate, bound = next(rates), frame.hi[i] if side > 0 else frame.lo[i]
            if way * side * rate < -1e-9:
                found[row, "S", "O"] = -theta / rate
            if way * side * (rate - growth * bound) > 1e-9:
                found[row, "S", "E"] = (bound - theta) / (rate - growth * bound)
        elif frame.forgotten[i] or abs(gamma[i]) < 1e-9:
            continue
        elif name == "O":
            if frame.epsilon or heading == -frame.y[i]:  # a class has one margin
                found[row, "O", "S"] = (heading * frame.epsilon - h[i]) / gamma[i]
        elif heading == np.sign(theta or -h[i]):
            found[row, name, "S"] = (-heading * frame.epsilon - h[i]) / gamma[i]
    return found


def step_of_a_row(frame, goal):
    """The candidate's θ is on its way to `goal`."""
    (c,) = np.flatnonzero(frame.sets == "c")
    beta, gamma = direction(frame, np.eye(len(frame.ids))[c])
    left = goal - frame.theta[c]
    end = {(frame.ids[c], "c", "E" if goal else "O"): left}
    return Step(beta, gamma, limits(frame, beta, gamma, np.sign(left), 0) | end)


def step_of_C(frame, goal):
    beta, gamma = direction(frame, np.where(frame.sets == "E", frame.theta / frame.C, 0))
    end = {(None, None, None): goal - frame.C}
    return Step(beta, gamma, limits(frame, beta, gamma, np.sign(goal - frame.C), 1 / frame.C) | end)
