"""A second opinion: LIBSVM's batch answer to the same problem, through scikit-learn."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from idsvmr.base.progress import Progress
from idsvmr.model.formulations import Pair
from idsvmr.model.state import State
from idsvmr.replay.frames import Frame, Machine

MOST_ROWS = 5_000  # LIBSVM cannot be interrupted, so it is given only what it solves in seconds
_MOST_ITERATIONS = 2_000_000


class Opinion(NamedTuple):
    frame: Frame
    gap: float  # the most by which a row's g(x) differs from ours


def second_opinion(state: State, progress: Progress) -> Opinion:
    if len(state.ids) > MOST_ROWS:
        raise ValueError(
            f"LIBSVM is overlaid on {MOST_ROWS:,} rows at most, and the scene has {len(state.ids):,}."
        )
    ours = Frame.of(state)
    machines: dict[Pair, Machine] = {}
    for pair, machine in ours.machines.items():
        progress("fitting", len(machines) / len(ours.machines))
        machines[pair] = _solved(ours, machine, pair is None)
    gaps = (np.abs(machine.h - ours.machines[pair].h).max() for pair, machine in machines.items())
    return Opinion(replace(ours, machines=machines), float(max(gaps, default=0.0)))


def _solved(frame: Frame, machine: Machine, regresses: bool) -> Machine:
    from sklearn.svm import SVC, SVR  # slow to import

    given = {"kernel": frame.kernel.name, **frame.kernel.settings, "C": 1.0}
    given |= {"tol": 1e-6, "max_iter": _MOST_ITERATIONS}
    X, model = frame.X[machine.rows], SVR(epsilon=frame.epsilon, **given) if regresses else SVC(**given)
    model.fit(X, machine.y, sample_weight=machine.limit)
    theta = np.zeros(len(X))
    theta[model.support_] = model.dual_coef_[0]
    g = model.predict(X) if regresses else model.decision_function(X)
    return machine._replace(theta=theta, h=g - machine.y, intercept=float(model.intercept_[0]))
