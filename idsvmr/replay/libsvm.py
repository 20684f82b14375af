"""LIBSVM's batch answer to the same problem, through scikit-learn, as an independent check."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from idsvmr.base import Progress
from idsvmr.kernels.source import KernelSource
from idsvmr.model import Pair, State
from idsvmr.replay.frames import MachineFrame, SceneFrame

MOST_ROWS = 5_000  # LIBSVM cannot be interrupted, so it is given only what it solves in seconds
_MOST_ITERATIONS = 2_000_000
_BUILT_IN = ("linear", "poly", "rbf")  # LIBSVM computes these itself, and is given our values of any other


class LibsvmFit(NamedTuple):
    frame: SceneFrame
    gap: float  # the most by which a row's g(x) differs from ours


def fit_libsvm(state: State, progress: Progress) -> LibsvmFit:
    if len(state.ids) > MOST_ROWS:
        raise ValueError(
            f"LIBSVM is overlaid on {MOST_ROWS:,} rows at most, and the scene has {len(state.ids):,}."
        )
    ours = SceneFrame.of(state)
    machines: dict[Pair, MachineFrame] = {}
    for pair, machine in ours.machines.items():
        progress("fitting", len(machines) / len(ours.machines))
        machines[pair] = _solved(ours, machine, state.source.part(machine.rows))
    gaps = (np.abs(machine.h - ours.machines[pair].h).max() for pair, machine in machines.items())
    return LibsvmFit(replace(ours, machines=machines), float(max(gaps, default=0.0)))


def _solved(frame: SceneFrame, machine: MachineFrame, rows: KernelSource) -> MachineFrame:
    from sklearn import svm  # slow to import

    X, kernel = frame.X[machine.rows], {"kernel": frame.kernel.name, **frame.kernel.settings}
    if frame.kernel.name not in _BUILT_IN:
        X, kernel = rows.matrix(rows), {"kernel": "precomputed"}
    model = getattr(svm, frame.presentation.estimator)(**kernel, tol=1e-6, max_iter=_MOST_ITERATIONS)
    model.set_params(**{name: getattr(frame, name) for name in frame.presentation.path_settings})
    model.fit(X, machine.y, sample_weight=machine.limit / frame.C)
    theta = np.zeros(len(X))
    theta[model.support_] = model.dual_coef_[0]
    g = getattr(model, "decision_function", model.predict)(X)
    return machine._replace(theta=theta, h=g - machine.y, intercept=float(model.intercept_[0]))
