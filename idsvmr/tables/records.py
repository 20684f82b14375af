"""A table model as plain fields and arrays. See docs/model-files.md.

The encoder is not stored. It is derived again from the rows, so no range or label outlives its row.
"""

from dataclasses import asdict, replace
from typing import Any, get_args

import numpy as np

from idsvmr.io.table import Kind
from idsvmr.model import LARGEST, Amendment, Learner, State, checked_weights, records
from idsvmr.model.records import require
from idsvmr.storage import ModelFileError, Record
from idsvmr.tables.encoding.encoder import Encoder
from idsvmr.tables.rows import LABEL_TYPES, Column, Role, TableRows
from idsvmr.tables.settings import TableSettings
from idsvmr.tables.state import TableState

KIND = "TableModel"
_NOT_SOLVED = "its rows are not those that were solved"
_ROUNDING = 1e-11  # another machine's sums and logarithms may differ in the last digits
# The rest are read back from the columns' roles, or from the solver's settings.
_OWN_SETTINGS = [
    name for name in TableSettings.__annotations__ if name not in ("target", "task", "key", "keep")
]


def to_record(fitted: TableState) -> Record:
    record, rows, settings = records.to_record(fitted.state), fitted.rows.pruned(), fitted.settings
    columns = [each._asdict() | {"labels": rows.labels[i]} for i, each in enumerate(rows.columns)]
    table: dict[str, Any] = {
        "columns": columns,
        "settings": {name: getattr(settings, name) for name in _OWN_SETTINGS},
    }
    table["label_type"] = rows.label_type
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
        require(rows.has_target.all() and np.array_equal(fitted.encoder.targets(rows), state.y), _NOT_SOLVED)
        if not _is_encoded_alike(fitted):
            require(record.fields["table"].get("earlier_encoding"), _NOT_SOLVED)
            fitted = _solved_again(fitted)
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
        roles = {"target", "class"} if i == len(columns) - 1 else set(get_args(Role)) - {"target", "class"}
        require(isinstance(name, str) and kind in get_args(Kind) and role in roles, "a column is unknown")
        require(len({each for each in labels[i] if type(each) is str}) == len(labels[i]), "a label is amiss")
        if kind == "nominal" or labels[i]:
            codes = cells[i][~np.isnan(cells[i])]
            sound = (codes >= 0) & (codes < len(labels[i])) & (codes == codes.round())
            require(kind == "nominal" and sound.all(), "a cell has no label")
    weights, label_type = (
        checked_weights(record.arrays["row_weights"], cells.shape[1]),
        record.fields["table"]["label_type"],
    )
    require(label_type in LABEL_TYPES, "the classes have an unknown type")
    return TableRows(columns, cells, labels, weights, label_type)


def _settings(fields: dict[str, Any], rows: TableRows, state: State) -> TableSettings:
    roles: dict[str, Any] = {
        "target": rows.columns[-1].name,
        "key": next((name for name, _, role in rows.columns if role == "key"), None),
        "keep": [name for name, _, role in rows.columns if role == "keep"],
    }
    return TableSettings(**asdict(state.settings) | roles | fields)


def _is_encoded_alike(fitted: TableState) -> bool:
    """Whether encoding the table's rows gives what the solver's state holds."""
    settings, rows, encoder, state = fitted
    derived = encoder.solver_settings(settings)
    scaled = {name: getattr(state.settings, name) for name in ("C", "epsilon")}
    X = encoder.inputs(rows) if rows else state.X
    return (
        replace(derived, **scaled) == state.settings
        and np.allclose([derived.C, derived.epsilon], list(scaled.values()), _ROUNDING, 0)
        and np.array_equal(encoder.weights(rows), state.weights)
        and X.shape == state.X.shape
        and (np.array_equal(X, state.X) or np.allclose(X, state.X, _ROUNDING, _ROUNDING))
    )


def _solved_again(fitted: TableState) -> TableState:
    """For a file from a release that encoded some cells differently. The rows keep their ids."""
    settings, rows, encoder, state = fitted
    learner, weights = Learner.of(state), Amendment(state.ids, weights=encoder.weights(rows))
    learner.update(encoder.solver_settings(settings), inputs=encoder.inputs(rows), amend=weights)
    return fitted._replace(state=learner.state)
