"""What FAMR and BAR share: one module clusters the inputs, another the targets, and a table links the two."""

from collections.abc import Callable
from functools import partial
from numbers import Real
from typing import Any, NamedTuple, Self

import numba
import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from idsvmr.base.compiling import cached

Floats = NDArray[np.float64]

compiled = partial(cached, nogil=True, error_model="numpy", fastmath=False)
reduction = numba.njit(nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "nsz", "nnan"})

# Python gets control between runs of this many rows, to make room for the categories that they may create.
RUN = 128


class Scale(NamedTuple):
    """Maps each column to [0, 1]. One that is there already is left alone, so chunking does not matter."""

    low: Floats
    span: Floats

    @classmethod
    def of(cls, values: Floats) -> "Scale":
        low, high = values.min(axis=0), values.max(axis=0)
        outside = (low < -1e-9) | (high > 1 + 1e-9)
        if len(values) == 1 and outside.any():
            raise ValueError("1 sample gives no range to scale by: begin with more rows, or scale to [0, 1]")
        return cls(np.where(outside, low, 0.0), np.where(outside & (high > low), high - low, 1.0))

    def apply(self, values: Floats) -> Floats:
        return np.ascontiguousarray((values - self.low) / self.span)


def resized(array: Floats, *shape: int) -> Floats:
    """A copy whose leading axes are cut, or padded with zeros, to these lengths."""
    result = np.zeros(shape + array.shape[len(shape) :])
    shared = tuple(slice(min(old, new)) for old, new in zip(array.shape, shape, strict=False))
    result[shared] = array[shared]
    return result


class Network(NamedTuple):
    """A category is a line of two numbers per dimension and three more, whose meaning is the model's own."""

    inputs: Floats
    targets: Floats
    links: Floats  # the weight of the rows that fell in input category j and target category k

    @classmethod
    def empty(cls, dimensions: int) -> "Network":
        return cls(np.zeros((0, 2 * dimensions + 3)), np.zeros((0, 2 + 3)), np.zeros((0, 0)))

    def with_room(self, inputs: int, targets: int) -> "Network":
        return Network(
            resized(self.inputs, inputs), resized(self.targets, targets), resized(self.links, inputs, targets)
        )

    def expected(self, means: Floats) -> Floats:
        """The mean target of each input category, given that of each target category."""
        return self.links @ means / self.links.sum(axis=1)


class Artmap(RegressorMixin, BaseEstimator):
    """Learns rows in order, once each. A subclass gives the rules."""

    def predict(self, X: ArrayLike) -> Floats:
        check_is_fitted(self, "network_")
        rows = validate_data(self, X, dtype=np.float64, reset=False)
        return self._predict(self._x_scale.apply(rows)) * self._y_scale.span + self._y_scale.low

    @property
    def n_categories_(self) -> tuple[int, int]:
        """The numbers of input and of target categories."""
        return len(self.network_.inputs), len(self.network_.targets)

    def _learn(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None, afresh: bool) -> Self:
        self._check_parameters()
        afresh = afresh or not hasattr(self, "network_")
        rows, targets = validate_data(self, X, y, dtype=np.float64, y_numeric=True, reset=afresh)
        weights = _checked_weights(sample_weight, len(rows), afresh)
        rows, targets, weights = (a[weights > 0] for a in (rows, targets.astype(np.float64), weights))
        if afresh:
            x_scale, y_scale = Scale.of(rows), Scale.of(targets)
            network = Network.empty(rows.shape[1])
        else:
            x_scale, y_scale, network = self._x_scale, self._y_scale, self.network_
        network = self._grown(network, x_scale.apply(rows), y_scale.apply(targets)[:, None], weights)
        self._x_scale: Scale = x_scale
        self._y_scale: Scale = y_scale
        self.network_: Network = network
        return self

    def _grown(self, network: Network, X: Floats, Y: Floats, weights: Floats) -> Network:
        inputs, targets = network.links.shape
        for start in range(0, len(X), RUN):
            run = slice(start, start + RUN)
            network = network.with_room(inputs + len(X[run]), targets + len(X[run]))
            inputs, targets = self._learn_run(network, inputs, targets, X[run], Y[run], weights[run])
        return network.with_room(inputs, targets)

    def _check_parameters(self) -> None:
        raise NotImplementedError

    def _learn_run(self, network: Network, inputs: int, targets: int, *rows: Any) -> tuple[int, int]:
        """Learn into a network that uses so many categories, and return how many it uses afterwards."""
        raise NotImplementedError

    def _predict(self, X: Floats) -> Floats:
        raise NotImplementedError


def check_parameter(model: BaseEstimator, name: str, wanted: str, allowed: Callable[[Any], bool]) -> None:
    value = getattr(model, name)
    if not (isinstance(value, Real) and allowed(value)):
        raise ValueError(f"{name} must be a number {wanted}, not {value!r}")


def _checked_weights(sample_weight: ArrayLike | None, count: int, afresh: bool) -> Floats:
    weights = np.ones(count) if sample_weight is None else np.asarray(sample_weight, dtype=np.float64)
    if weights.shape != (count,) or not np.all(np.isfinite(weights) & (weights >= 0)):
        raise ValueError(f"sample_weight must hold {count} finite numbers, none of them negative")
    if afresh and not weights.any():
        raise ValueError("every sample weight is zero, so there is nothing to learn")
    return weights
