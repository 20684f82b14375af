"""The rows that a model holds. Every edit gives new `Rows` and leaves the old ones valid."""

import threading
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from idsvmr.base import Floats, Ints

LARGEST = 1e100  # squares and products of such values still fit a float


class Batch(NamedTuple):
    """Rows to learn."""

    X: Floats
    y: NDArray[Any]
    weights: ArrayLike | None = None

    @property
    def row_weights(self) -> Floats:
        return np.ones(len(self.y)) if self.weights is None else np.asarray(self.weights)

    def take(self, which: Any) -> "Batch":
        return Batch(self.X[which], self.y[which], self.row_weights[which])


class Amendment(NamedTuple):
    """New targets, new weights or both, for rows that are held. One value serves for all."""

    ids: ArrayLike
    y: ArrayLike | None = None
    weights: ArrayLike | None = None


def with_spare(count: int) -> int:
    """A capacity for this many rows. Growing by a share keeps the cost of copying constant for each row."""
    return count + count // 4 + 64


class Store:
    """Inputs, a row to a *slot*. A slot is written once, so successive `Rows` can share a store.

    `moments` has the mean and the mean square of each slot's inputs, from which `gamma` finds their variance.
    They are taken about the first value stored, so that an offset common to all inputs costs no precision.
    """

    def __init__(self, X: Floats, spare: int) -> None:
        self.X = np.empty((with_spare(len(X) + spare), X.shape[1]))
        self.moments, self.used = np.empty((len(self.X), 2)), len(X)
        self.write(0, X)
        self._claiming = threading.RLock()  # reentrant, so that an interrupted claim cannot block the next

    def claim(self, count: int) -> int | None:
        """Reserve slots and return the first, if there is room."""
        with self._claiming:
            if self.used + count > len(self.X):
                return None
            self.used += count
            return self.used - count

    def write(self, first: int, X: Floats) -> None:
        """Fill slots that the caller has claimed."""
        count, width = X.shape
        self.X[first : first + count] = X
        if count == 1:  # as in a stream, where the cost of numpy's calls is what counts
            row = X[0] - self.X[0, 0]
            self.moments[first] = np.add.reduce(row) / width, row.dot(row) / width
        elif X.size:
            rows, moments = X - self.X[0, 0], self.moments[first : first + count]
            moments[:, 0], moments[:, 1] = rows.mean(axis=1), np.einsum("ij,ij->i", rows, rows) / width


class Rows(NamedTuple):
    """Arrays with an entry for each row held, in order of id. An index into them is a *place*."""

    store: Store
    slots: Ints
    ids: Ints
    y: NDArray[Any]  # targets, or indices into `labels`
    weights: Floats
    labels: NDArray[Any] | None  # sorted; some may belong to forgotten rows
    next_id: int

    @classmethod
    def none(cls, has_labels: bool) -> "Rows":
        nothing, y = np.empty(0, np.int64), np.empty(0, np.int64 if has_labels else np.float64)
        return cls(Store(np.empty((0, 0)), 0), nothing, nothing, y, np.empty(0), y if has_labels else None, 0)

    @property
    def X(self) -> Floats:
        return self.store.X[self.slots]

    def inputs(self, places: Any) -> Floats:
        return self.store.X[self.slots[places]]

    @property
    def width(self) -> int:
        return self.store.X.shape[1]

    @property
    def targets(self) -> NDArray[Any]:
        return self.y if self.labels is None else self.labels[self.y]

    def places(self, ids: ArrayLike) -> Ints:
        wanted = _checked_ids(ids)
        places = self.ids.searchsorted(wanted)
        held = self.ids.take(places, mode="clip") == wanted if len(self.ids) else places > 0
        if not held.all():
            raise ValueError(f"No row with id {wanted[~held][0]} is held.")
        return places

    def without(self, places: Ints | slice) -> "Rows":
        kept = np.ones(len(self.ids), np.bool_)
        kept[places] = False
        return Rows(self.store, self.slots[kept], self.ids[kept], self.y[kept], self.weights[kept], *self[5:])

    def moved(self, X: Floats, spare: int) -> "Rows":
        """The same rows with these inputs, in a store of their own."""
        return self._replace(store=Store(X, spare), slots=np.arange(len(X)))

    def amended(self, places: Ints, y: ArrayLike | None, weights: ArrayLike | None) -> "Rows":
        check_distinct(places)
        rows = self
        if y is not None:
            rows, values = self._coded(_one_each(y, len(places), "y"))
            rows = rows._replace(y=rows.y.copy())
            rows.y[places] = values
        if weights is not None:
            rows = rows._replace(weights=rows.weights.copy())
            rows.weights[places] = checked_weights(weights, len(places))
        return rows

    def extended(self, batch: Batch, first_slot: int) -> "Rows":
        """With a checked batch added, in slots that the caller has claimed."""
        rows, y = self._coded(batch.y)
        weights = np.ones(len(y)) if batch.weights is None else checked_weights(batch.weights, len(y))
        steps = np.arange(len(y))
        self.store.write(first_slot, batch.X)
        return Rows(
            self.store,
            np.concatenate((self.slots, first_slot + steps)),
            np.concatenate((self.ids, self.next_id + steps)),
            np.concatenate((rows.y, y)),
            np.concatenate((self.weights, weights)),
            rows.labels,
            self.next_id + len(y),
        )

    def _coded(self, y: NDArray[Any]) -> tuple["Rows", NDArray[Any]]:
        """Targets as they are stored, and these rows with any new labels known."""
        if self.labels is None:
            return self, checked_numbers(y, "y")
        y = checked_labels(y)
        if not len(self.ids):
            labels, codes = np.unique(y, return_inverse=True)
            return self._replace(labels=labels), codes
        if len(y) and (y.dtype.kind in "UO") != (self.labels.dtype.kind in "UO"):
            held = self.targets[:1].tolist()[0]
            raise ValueError(
                f"Labels must be all text or all numbers, not {y[:1].tolist()[0]!r} and {held!r}."
            )
        codes = self.labels.searchsorted(y)
        if (self.labels.take(codes, mode="clip") == y).all():
            return self, codes
        labels = np.union1d(self.labels[np.unique(self.y)], y)
        recoded = self._replace(labels=labels, y=labels.searchsorted(self.labels)[self.y])
        return recoded, labels.searchsorted(y)


def check_distinct(places: Ints) -> None:
    if len(np.unique(places)) < len(places):
        raise ValueError("An id is given twice, so it is not clear which correction is meant.")


def checked_batch(batch: Batch, width: int) -> Batch:
    X, y = checked_inputs(batch.X, width), np.asarray(batch.y)
    if y.shape != (len(X),):
        raise ValueError(f"There are {len(X)} rows, so y needs {len(X)} values, not the shape {y.shape}.")
    return Batch(X, y, batch.weights)


def checked_inputs(X: ArrayLike, width: int) -> Floats:
    """`width` is the number of inputs expected, or 0 for any."""
    X = checked_numbers(X, "X")
    if X.ndim != 2 or X.shape[1] == 0 or width not in (0, X.shape[1]):
        raise ValueError(
            f"X has the shape {X.shape}, but rows of {width or 'one or more'} inputs are expected."
        )
    return X


def checked_numbers(values: ArrayLike, name: str) -> Floats:
    try:
        numbers = np.ascontiguousarray(values, np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold numbers: {error}.") from None
    if numbers.size and not np.abs(numbers).max() <= LARGEST:
        where = np.argwhere(~(np.abs(numbers) <= LARGEST))[0]
        value = numbers[tuple(where)]
        names = {"nan": "NaN", "inf": "infinity"}
        what = names.get(str(abs(value)), f"{value:g}, beyond ±{LARGEST:g},")
        raise ValueError(f"{name} contains {what} in row {where[0]}.")
    return numbers


def checked_weights(weights: ArrayLike, count: int) -> Floats:
    numbers = checked_numbers(_one_each(weights, count, "sample_weight"), "sample_weight")
    if (numbers < 0).any():
        raise ValueError(
            f"sample_weight is negative in row {(numbers < 0).argmax()}: weights must be 0 or more."
        )
    return numbers


def checked_labels(y: NDArray[Any]) -> NDArray[Any]:
    if y.dtype.kind == "O" and not all(isinstance(label, str) for label in y):
        if any(isinstance(label, str) or label is None for label in y):
            raise ValueError("Labels must be all text or all numbers, with none missing.")
        y = np.array(y.tolist())
    if y.dtype.kind == "f":
        checked_numbers(y, "y")
    elif y.dtype.kind not in "biuUO":
        raise ValueError(f"Labels must be text or numbers, not {y.dtype}.")
    return y


def as_targets(y: ArrayLike) -> NDArray[Any]:
    """Like `np.asarray`, which would however turn a number or a NaN among text into text."""
    array = np.asarray(y)
    if array.dtype.kind == "U" and isinstance(y, list | tuple):
        objects = np.array(y, object)
        return array if all(isinstance(each, str) for each in objects.flat) else objects
    return array


def _checked_ids(ids: ArrayLike) -> Ints:
    wanted = np.asarray(ids).ravel()
    if wanted.dtype == object:  # as from a set, a generator or a column of mixed values
        wanted = np.array(list(ids) if isinstance(ids, Iterable) else ids).ravel()
    if wanted.size and wanted.dtype.kind not in "iu":
        given = "a mask: pass ids_[mask]" if wanted.dtype == bool else repr(wanted[:1].tolist()[0])
        raise ValueError(f"Ids are whole numbers, as in ids_, not {given}.")
    return wanted


def _one_each(values: ArrayLike, count: int, name: str) -> NDArray[Any]:
    array = np.asarray(values)
    if array.shape not in ((), (count,)):
        raise ValueError(
            f"There are {count} rows, so {name} needs {count} values, not the shape {array.shape}."
        )
    return np.full(count, array) if array.ndim == 0 else array
