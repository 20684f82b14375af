"""How steeply a model's decision values change along each input."""

import numpy as np

from idsvmr.base import Floats, WorkContext
from idsvmr.kernels.definitions import Kernel
from idsvmr.model import State


def squared_gradients(state: State) -> Floats:
    """For each input, (∂g/∂x)² summed over each machine's rows, up to a factor that all inputs share.

    That is the diagonal of the average gradient outer product of Radhakrishnan and others (2024).
    """
    total, context = np.zeros(state.rows.width), WorkContext()
    source = type(state.source)(_derivative(state.kernel), state.rows.store.X, state.rows.slots)
    for pair in state.problems:
        places, theta, _, _ = state.part(pair)
        X, rows = state.rows.inputs(places), source.part(places)
        sums = rows.expand(np.vstack((theta, theta * X.T)), rows, context)
        gradients = sums[1:] if state.kernel.definition.polynomial else sums[1:] - sums[0] * X.T
        total += np.square(gradients) @ state.rows.weights[places]
    return total


def _derivative(kernel: Kernel) -> Kernel:
    """k′, where the gradient of k(x, z) in x is proportional to k′ z, or for the Gaussian to k′ (z − x)."""
    if kernel.definition.polynomial:
        return Kernel.named("poly", kernel._asdict() | {"degree": max(kernel.degree - 1, 0)})
    if kernel.name != "rbf":
        raise NotImplementedError(f"the gradient of the {kernel.name} kernel is not known")
    return kernel
