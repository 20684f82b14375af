"""What FAMR and BAR share: one module clusters the inputs, another the targets, and a table links the two."""

from abc import ABC, abstractmethod
from functools import partial
from typing import Any, NamedTuple, Self

import numba
import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from idsvmr.base import Floats, Values, check
from idsvmr.base.compiling import cached
from idsvmr.model import checked_weights

compiled = partial(cached, nogil=True, error_model="numpy", fastmath=False)
reduction = numba.njit(nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "nsz", "nnan"})

SHARE = Values("a number from 0 to 1", float, lambda value: 0 <= value <= 1)
NONE = -1  # in place of a category's index
_CHUNK = 128  # rows learned in one compiled call, before which room is made for as many new categories


class Scale(NamedTuple):
    """Maps each column to [0, 1]. A column already within [0, 1] is left alone."""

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


class Network(NamedTuple):
    """Each category is one row of an array: two numbers per dimension and three more. See `bar`, `famr`."""

    inputs: Floats
    targets: Floats
    links: Floats  # the weight of the rows that fell in input category j and target category k

    @classmethod
    def empty(cls, dimensions: int) -> "Network":
        return cls(np.zeros((0, 2 * dimensions + 3)), np.zeros((0, 2 + 3)), np.zeros((0, 0)))

    def with_room(self, inputs: int, targets: int) -> "Network":
        """A copy that is cut, or padded with zeros, to so many input and target categories."""
        shapes = (inputs, self.inputs.shape[1]), (targets, self.targets.shape[1]), (inputs, targets)
        network = Network(*map(np.zeros, shapes))
        for old, new in zip(self, network, strict=True):
            shared = tuple(map(slice, np.minimum(old.shape, new.shape)))
            new[shared] = old[shared]
        return network

    def expected(self, means: Floats) -> Floats:
        """The mean target of each input category, given that of each target category."""
        return self.links @ means / self.links.sum(axis=1)


class Artmap(RegressorMixin, BaseEstimator, ABC):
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
        check(self)
        afresh = afresh or not hasattr(self, "network_")
        rows, targets = validate_data(self, X, y, dtype=np.float64, y_numeric=True, reset=afresh)
        weights = checked_weights(1.0 if sample_weight is None else sample_weight, len(rows))
        if afresh and not weights.any():
            raise ValueError("every sample weight is zero, so there is nothing to learn")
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
        for start in range(0, len(X), _CHUNK):
            chunk = slice(start, start + _CHUNK)
            network = network.with_room(inputs + len(X[chunk]), targets + len(X[chunk]))
            inputs, targets = self._learn_chunk(network, inputs, targets, X[chunk], Y[chunk], weights[chunk])
        return network.with_room(inputs, targets)

    @abstractmethod
    def _learn_chunk(self, network: Network, inputs: int, targets: int, *rows: Any) -> tuple[int, int]:
        """Learn into a network that uses so many categories, and return how many it uses afterwards."""

    @abstractmethod
    def _predict(self, X: Floats) -> Floats: ...
