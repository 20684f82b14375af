"""A state as plain fields and arrays, for files and pickles.

A record holds what the rows held determine, their ids and the settings, and nothing else. One that is read is
checked in full, because compiled code trusts its arrays.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from idsvmr.model.formulations import FORMULATIONS
from idsvmr.model.rows import Rows, Store, checked_labels, checked_numbers, checked_weights
from idsvmr.model.state import State
from idsvmr.settings import Settings
from idsvmr.solver import Solution
from idsvmr.storage import ModelFileError, Record

_LABEL_TYPES = {"text": str} | {np.dtype(code).name: np.dtype(code) for code in "O?bhiqBHIQefd"}
_LOOSELY = 1e-9  # of Σ|θ|: an error in Σθ far beyond rounding


def to_record(state: State, kind: str = "State") -> Record:
    rows, parts = state.rows, [state.part(pair) for pair in state.problems]
    fields: dict[str, Any] = {"settings": settings_fields(state.settings), "next_id": rows.next_id}
    y = rows.y
    if rows.labels is not None:
        held, y = np.unique(y, return_inverse=True)
        dtype = rows.labels.dtype
        fields |= {
            "labels": rows.labels[held].tolist(),
            "label_type": "text" if dtype.kind == "U" else dtype.name,
        }
    arrays = {
        "ids": rows.ids,
        "X": rows.X,
        "y": y,
        "weights": rows.weights,
        "theta": np.concatenate([[], *(part.theta for part in parts)]),
        "f": np.concatenate([[], *(part.f for part in parts)]),
        "intercepts": np.array([part.intercept for part in parts], float),
        "tolerances": np.array([solution.tolerance for solution in state.solutions.values()], float),
    }
    return Record(kind, fields, arrays)


def from_record(record: Record) -> State:
    try:
        settings = settings_from(record.fields["settings"])
        state = State.unsolved(settings, _rows(record, settings))
        _add_solutions(state, record.arrays)
    except ModelFileError:
        raise
    except KeyError as missing:
        raise ModelFileError(f"The model is damaged: {missing} is missing or unknown.") from None
    except (TypeError, ValueError, OverflowError) as error:
        raise ModelFileError(f"The model is damaged: {error}") from None
    return state


def settings_fields(settings: Settings) -> dict[str, Any]:
    """A dict is saved as pairs, since the keys of JSON are all text."""
    return {name: _pairs(each) if isinstance(each, dict) else each for name, each in vars(settings).items()}


def _pairs(mapping: dict[Any, float]) -> list[list[Any]]:
    return [[key.item() if isinstance(key, np.generic) else key, float(it)] for key, it in mapping.items()]


def settings_from(fields: dict[str, Any]) -> Settings:
    """A setting that is newer than the record takes its default."""
    require(isinstance(fields, dict), "the settings are no table")
    if unknown := fields.keys() - vars(Settings()):
        raise ModelFileError(f"The model is from a newer idsvmr, so upgrade: it sets {min(unknown)[:40]!r}.")
    given: dict[str, Any] = {name: dict(it) if isinstance(it, list) else it for name, it in fields.items()}
    return Settings(**given)


def _rows(record: Record, settings: Settings) -> Rows:
    arrays, next_id = record.arrays, record.fields["next_id"]
    has_labels = FORMULATIONS[settings.task].has_labels
    X = checked_numbers(arrays["X"], "X")
    require(X.ndim == 2 and (X.shape[1] > 0 or not len(X)), "X is no table")
    ids = _vector(arrays, "ids", np.int64, len(X))
    require(type(next_id) is int and 0 <= next_id < 2**62, "next_id is no id")
    require(((ids >= 0) & (ids < next_id)).all() and (np.diff(ids) > 0).all(), "the ids are out of order")
    require(len(ids) <= (settings.window or len(ids)), "the rows overflow the window")
    weights = checked_weights(_vector(arrays, "weights", np.float64, len(X)), len(X))
    y, labels = _vector(arrays, "y", np.int64 if has_labels else np.float64, len(X)), None
    if has_labels:
        labels = checked_labels(np.array(record.fields["labels"], _LABEL_TYPES[record.fields["label_type"]]))
        require(labels.ndim == 1 and (labels[:-1] < labels[1:]).all(), "the labels are out of order")
        require(((y >= 0) & (y < len(labels))).all(), "a row has no label")
    else:
        checked_numbers(y, "y")
    return Rows(Store(X, 0), np.arange(len(X)), ids, y, weights, labels, next_id)


def _add_solutions(state: State, arrays: dict[str, NDArray[Any]]) -> None:
    rows, problems = state.rows, state.problems
    terms = [problem.terms(rows, problem.places(rows)) for problem in problems.values()]
    ends = np.cumsum([0, *(len(each.slots) for each in terms)])
    thetas, fs = (np.split(_vector(arrays, name, np.float64, ends[-1]), ends[1:]) for name in ("theta", "f"))
    intercepts, tolerances = (
        _vector(arrays, name, np.float64, len(terms)) for name in ("intercepts", "tolerances")
    )
    for k, (pair, problem) in enumerate(problems.items()):
        (slots, _, up, down), theta, costs = terms[k], thetas[k], problem.costs
        (lo, hi), excess = costs.bounds(up, down), theta.sum() - costs.total
        require(((lo <= theta) & (theta <= hi)).all(), "θ is out of bounds")
        require(abs(excess) <= _LOOSELY * (np.abs(theta).sum() + costs.up), "θ has the wrong sum")
        require(tolerances[k] >= 0, "a tolerance is negative")
        state.solutions[pair] = Solution(slots, theta, fs[k], float(intercepts[k]), float(tolerances[k]))


def _vector(arrays: dict[str, NDArray[Any]], name: str, dtype: type, length: int) -> NDArray[Any]:
    array = arrays[name]
    require(array.dtype == dtype and array.shape == (length,), f"{name} has the wrong type or length")
    require(np.isfinite(array).all(), f"{name} is not finite")
    return np.array(array)


def require(holds: Any, fault: str) -> None:
    if not holds:
        raise ValueError(f"{fault}.")
