"""Turn the numbers that Weka holds its instances in into the table model's rows."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from idsvmr.tables.rows import Column, TableRows

_MICROSECONDS = 1000.0  # in the millisecond that Weka counts dates in


class Header:
    """Weka's attributes. Each is a mapping with a name, a kind and, if nominal, its declared labels.

    The user has chosen the attributes, so each is an input, unless a restored model sets `columns`.

    >>> size = {"name": "size", "kind": "numeric", "labels": []}
    >>> header = Header([{"name": "ripe", "kind": "nominal", "labels": ["yes", "no"]}, size], target=0)
    >>> rows = header.rows(np.array([1, 7.5, 2], "<f8").tobytes())
    >>> rows.to_frame().to_dict("list"), rows.weights.tolist()
    ({'size': [7.5], 'ripe': ['no']}, [2.0])
    """

    def __init__(self, columns: Sequence[Mapping[str, Any]], target: int) -> None:
        self.target: str = columns[target]["name"]
        self.labels: list[str] = columns[target]["labels"]
        self._order = np.array(sorted(range(len(columns)), key=lambda place: place == target))
        *inputs, last = ordered = [columns[place] for place in self._order]
        self.columns = (
            *(Column(each["name"], each["kind"], "input") for each in inputs),
            Column(last["name"], last["kind"], "class" if last["kind"] == "nominal" else "target"),
        )
        self._labels = tuple(tuple(each["labels"]) for each in ordered)
        self._units = np.array([[_MICROSECONDS if each["kind"] == "date" else 1.0] for each in ordered])

    def rows(self, numbers: bytes = b"") -> TableRows:
        """Each row comes as its values and then its weight. Java has checked them."""
        matrix = np.frombuffer(numbers, "<f8").reshape(-1, len(self._order) + 1)
        cells = np.multiply(matrix.T[self._order], self._units, order="C")
        return TableRows(self.columns, cells, self._labels, matrix[:, -1].copy())
