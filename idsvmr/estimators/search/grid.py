"""A parameter grid, rearranged into walks along C."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from idsvmr.base import declarations
from idsvmr.kernels.definitions import Kernel
from idsvmr.settings import Settings


class CandidateGroup(NamedTuple):
    """The candidates that differ only in C."""

    preprocessing: dict[str, Any]  # of a pipeline's earlier steps; groups with equal ones share the dict
    params: dict[str, Any]  # of the SVM
    Cs: dict[int, float]  # by each candidate's index in the grid


def groups_of(grid: list[dict[str, Any]], prefix: str, default_C: Any) -> Iterator[CandidateGroup]:
    """Neighbours share their preprocessing and, if they can, their kernel. An invalid C is in no group."""
    tree: dict[Any, dict[Any, dict[Any, dict[int, float]]]] = {}  # by preprocessing, kernel and the rest
    for index, candidate in enumerate(grid):
        C = candidate.get(f"{prefix}C", default_C)
        if declarations(Settings)["C"].values.allow(C):
            keys = {name: _key(value) for name, value in candidate.items() if name != f"{prefix}C"}
            kernel = tuple(keys.get(prefix + name) for name in ("kernel", *Kernel._field_defaults))
            steps = tuple(item for item in keys.items() if not item[0].startswith(prefix))
            by_rest = tree.setdefault(steps, {}).setdefault(kernel, {})
            by_rest.setdefault(tuple(keys.items()), {})[index] = float(C)
    for by_kernel in tree.values():
        groups = [Cs for by_rest in by_kernel.values() for Cs in by_rest.values()]
        shared = {name: value for name, value in grid[min(groups[0])].items() if not name.startswith(prefix)}
        for Cs in groups:
            own = {name.removeprefix(prefix): v for name, v in grid[min(Cs)].items() if name not in shared}
            yield CandidateGroup(shared, own, Cs)


def _key(value: Any) -> Any:
    """Values in a grid need not be hashable, nor compare sensibly."""
    return (type(value), value) if isinstance(value, int | float | str | np.number) else id(value)
