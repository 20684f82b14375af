"""A table model as plain fields and arrays. See docs/model-files.md.

The encoder is not stored. It is derived again from the rows, so no range or label outlives its row.
"""

from dataclasses import asdict
from typing import Any, get_args

import numpy as np

from idsvmr.io.table import Kind
from idsvmr.model import LARGEST, State, checked_weights, records
from idsvmr.model.records import require
from idsvmr.storage import ModelFileError, Record
from idsvmr.tables.encoding.encoder import Encoder
from idsvmr.tables.rows import Column, TableRows
from idsvmr.tables.settings import TableSettings
from idsvmr.tables.state import TableState

KIND = "TableModel"
# The rest are read back from the columns' roles, or from the solver's settings.
_OWN_SETTINGS = [
    name for name in TableSettings.__annotations__ if name not in ("target", "task", "key", "keep")
]


def to_record(fitted: TableState) -> Record:
    record, rows, settings = records.to_record(fitted.state), fitted.rows.pruned(), fitted.settings
    columns = [each._asdict() | {"labels": rows.labels[i]} for i, each in enumerate(rows.columns)]
    table = {"columns": columns, "settings": {name: getattr(settings, name) for name in _OWN_SETTINGS}}
    arrays = {"cells": rows.cells, "row_weights": rows.weights}
    return Record(KIND, record.fields | {"table": table}, record.arrays | arrays)


def from_record(record: Record) -> TableState:
    if record.kind != KIND:
        raise ModelFileError(
            f"the file holds a bare {record.kind[:40]!r}, which knows no columns; use it from Python"
        )
    state = records.from_record(record)
    try:
        rows = _rows(record)
        settings = _settings(record.fields["table"]["settings"], rows, state)
        fitted = TableState(settings, rows, Encoder.fit(rows, settings), state)
        require(_is_consistent(fitted), "its rows are not those that were solved")
    except (KeyError, IndexError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise ModelFileError(f"the model is damaged: {error}") from None
    return fitted


def _rows(record: Record) -> TableRows:
    entries, cells = record.fields["table"]["columns"], record.arrays["cells"]
    columns = tuple(Column(each["name"], each["kind"], each["role"]) for each in entries)
    labels = tuple(tuple(each["labels"]) for each in entries)
    require(cells.dtype == np.float64 and cells.shape[:-1] == (len(columns),), "its cells are misshapen")
    require(not (np.abs(cells) > LARGEST).any(), "a cell is too large")
    require(len({column.name for column in columns}) == len(columns), "two columns have one name")
    for i, (name, kind, role) in enumerate(columns):
        roles = ("target", "class") if i == len(columns) - 1 else ("key", "keep", "input")
        require(isinstance(name, str) and kind in get_args(Kind) and role in roles, "a column is unknown")
        require(len({each for each in labels[i] if type(each) is str}) == len(labels[i]), "a label is amiss")
        if kind == "nominal" or labels[i]:
            codes = cells[i][~np.isnan(cells[i])]
            sound = (codes >= 0) & (codes < len(labels[i])) & (codes == codes.round())
            require(kind == "nominal" and sound.all(), "a cell has no label")
    return TableRows(columns, cells, labels, checked_weights(record.arrays["row_weights"], cells.shape[1]))


def _settings(fields: dict[str, Any], rows: TableRows, state: State) -> TableSettings:
    roles: dict[str, Any] = {
        "target": rows.columns[-1].name,
        "key": next((name for name, _, role in rows.columns if role == "key"), None),
        "keep": [name for name, _, role in rows.columns if role == "keep"],
    }
    return TableSettings(**asdict(state.settings) | roles | fields)


def _is_consistent(fitted: TableState) -> bool:
    """Whether encoding the table's rows gives exactly what the solver's state holds."""
    settings, rows, encoder, state = fitted
    return (
        encoder.solver_settings(settings) == state.settings
        and rows.has_target.all().item()
        and np.array_equal(rows.y, state.y)
        and np.array_equal(encoder.weights(rows), state.weights)
        and (not rows or np.array_equal(encoder.inputs(rows), state.X))
    )
