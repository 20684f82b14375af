"""A grid, rearranged into walks along C."""

import numbers
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from idsvmr.base.arrays import Ints


class Route(NamedTuple):
    """The candidates that differ only in C."""

    upstream: dict[str, Any]  # parameters of a pipeline's earlier steps; the same object where they are equal
    params: dict[str, Any]  # of the SVM, but for C
    Cs: list[float]  # ascending and distinct
    candidates: Ints
    stops: Ints  # each candidate's index in `Cs`


def routes_of(candidates: Sequence[Mapping[str, Any]], prefix: str, default_C: float) -> list[Route]:
    """In an order where neighbours share their preprocessing and, if they can, their kernel."""
    groups: dict[Any, dict[Any, list[int]]] = {}
    for index, candidate in enumerate(candidates):
        keys = [(name, _key(value)) for name, value in candidate.items() if name != f"{prefix}C"]
        upstream = tuple(key for key in keys if not key[0].startswith(prefix))
        groups.setdefault(upstream, {}).setdefault(tuple(keys), []).append(index)
    routes = []
    for group in groups.values():
        first = candidates[next(iter(group.values()))[0]]
        shared = {name: value for name, value in first.items() if not name.startswith(prefix)}
        for members in _by_kernel(group, f"{prefix}epsilon"):
            own = {n.removeprefix(prefix): v for n, v in candidates[members[0]].items() if n not in shared}
            own.pop("C", None)
            Cs = _checked([candidates[index].get(f"{prefix}C", default_C) for index in members])
            distinct, stops = np.unique(Cs, return_inverse=True)
            routes.append(Route(shared, own, distinct.tolist(), np.array(members), stops))
    return routes


def _key(value: Any) -> Any:
    """Values in a grid need not be hashable, nor compare sensibly."""
    return (type(value), value) if isinstance(value, int | float | str | np.number) else id(value)


def _by_kernel(group: dict[Any, list[int]], epsilon: str) -> list[list[int]]:
    kernels: dict[Any, list[list[int]]] = {}
    for keys, members in group.items():
        kernels.setdefault(tuple(key for key in keys if key[0] != epsilon), []).append(members)
    return [members for same in kernels.values() for members in same]


def _checked(Cs: list[Any]) -> list[float]:
    for C in Cs:
        if not isinstance(C, numbers.Real) or isinstance(C, bool) or not 0 < float(C) < np.inf:
            raise ValueError(f"C must be a number above 0, not {C!r}.")
    return [float(C) for C in Cs]
