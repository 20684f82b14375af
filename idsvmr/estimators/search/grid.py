"""A parameter grid, rearranged into walks along C."""

from collections.abc import Iterator
from numbers import Real
from typing import Any, NamedTuple

import numpy as np


class CandidateGroup(NamedTuple):
    """The candidates that differ only in C."""

    preprocessing: dict[str, Any]  # parameters of a pipeline's earlier steps; one object where they are equal
    params: dict[str, Any]  # of the SVM
    Cs: dict[int, float]  # by each candidate's index in the grid


def groups_of(grid: list[dict[str, Any]], prefix: str, default_C: Any) -> Iterator[CandidateGroup]:
    """Neighbours share their preprocessing and, if they can, their kernel. An invalid C is in no group."""
    tree: dict[Any, dict[Any, dict[Any, dict[int, float]]]] = {}  # by preprocessing, kernel and epsilon
    for index, candidate in enumerate(grid):
        C = candidate.get(f"{prefix}C", default_C)
        if isinstance(C, Real) and not isinstance(C, bool) and 0 < float(C) < np.inf:
            keys = {name: _key(value) for name, value in candidate.items() if name != f"{prefix}C"}
            epsilon = keys.pop(f"{prefix}epsilon", None)
            steps = tuple(item for item in keys.items() if not item[0].startswith(prefix))
            by_epsilon = tree.setdefault(steps, {}).setdefault(tuple(keys.items()), {})
            by_epsilon.setdefault(epsilon, {})[index] = float(C)
    for by_kernel in tree.values():
        groups = [Cs for by_epsilon in by_kernel.values() for Cs in by_epsilon.values()]
        shared = {name: value for name, value in grid[min(groups[0])].items() if not name.startswith(prefix)}
        for Cs in groups:
            own = {name.removeprefix(prefix): v for name, v in grid[min(Cs)].items() if name not in shared}
            yield CandidateGroup(shared, own, Cs)


def _key(value: Any) -> Any:
    """Values in a grid need not be hashable, nor compare sensibly."""
    return (type(value), value) if isinstance(value, int | float | str | np.number) else id(value)
