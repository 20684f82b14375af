"""Scene files: the starting model and the edits, in the container of a model file. Opening one replays it."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np

from idsvmr import storage
from idsvmr.base import Progress
from idsvmr.model import Batch, checked_batch
from idsvmr.model.records import from_record, to_record
from idsvmr.replay.columns import Axis, Columns
from idsvmr.replay.edits import Edit
from idsvmr.replay.scene import Scene
from idsvmr.storage import FilePath, ModelFileError, Record

KIND, SUFFIX = "Scene", ".scene"


def write(scene: Scene, path: FilePath) -> None:
    start = to_record(scene.start)
    edits = [_edit_fields(entry.edit) for entry in scene.history]
    fields = {"title": scene.title, "columns": scene.columns, "edits": edits, "done": scene.done}
    arrays = dict(start.arrays)
    if scene.stream is not None:
        X, y, weights = checked_batch(scene.stream, 0)
        y = scene.columns.codes(y) if scene.columns.labels else y
        arrays |= {"stream_X": X, "stream_y": y, "stream_weights": np.asarray(weights)}
    storage.write(path, Record(KIND, fields | {"start": start.fields}, arrays))


def replayed(record: Record, progress: Progress) -> Scene:
    """The scene that a file's record holds, with every edit solved again."""
    fields = record.fields
    try:
        start = from_record(Record("State", fields["start"], record.arrays))
        scene = Scene(str(fields["title"]), _columns(*fields["columns"]), start)
        scene.stream = _stream(record.arrays, scene.columns)
        _check(scene)
        for count, edit in enumerate(fields["edits"]):
            share = count / len(fields["edits"])
            scene.perform(_edit(edit), lambda *_, share=share: progress("replaying the history", share))
            _check(scene)
        if type(fields["done"]) is not int or not 0 <= fields["done"] <= scene.done:
            raise ValueError("it undoes edits that it does not have")
    except (KeyError, TypeError, IndexError, AttributeError, ValueError) as error:
        raise ModelFileError(f"The scene is damaged: {error}") from None
    scene.done = fields["done"]
    return scene


def _edit_fields(edit: Edit) -> dict[str, Any]:
    """Class weights are saved as pairs, since the keys of JSON are all text."""
    settings = {name: list(it.items()) if isinstance(it, dict) else it for name, it in edit.settings.items()}
    return asdict(edit) | {"settings": settings}


def _edit(fields: dict[str, Any]) -> Edit:
    """The learner checks the other fields when the edit is applied."""
    edit = Edit(**fields)
    if not (isinstance(edit.gesture, int | None) and isinstance(edit.streamed, bool)):
        raise ValueError("an edit is malformed")
    return replace(
        edit, settings={name: dict(it) if isinstance(it, list) else it for name, it in edit.settings.items()}
    )


def _axis(*fields: Any) -> Axis:
    """Those fields that an older file lacks take their defaults."""
    kinds = Axis.__annotations__.values()
    return Axis(*(kind(value) for kind, value in zip(kinds, Axis(*fields), strict=True)))


def _columns(inputs: list[Any], target: Any, labels: list[Any], names: list[str]) -> Columns:
    axes = [_axis(*fields) for fields in (*inputs, target)]
    if not inputs or not all(axis.span > 0 and axis.scale > 0 and axis.factor > 0 for axis in axes):
        raise ValueError("a column has no range")
    if labels != sorted(set(labels)) or len(labels) != len(names):
        raise ValueError("its classes are out of order")
    return Columns(tuple(axes[:-1]), axes[-1], tuple(labels), tuple(map(str, names)))


def _stream(arrays: dict[str, Any], columns: Columns) -> Batch | None:
    if "stream_X" not in arrays:
        return None
    y = np.array(columns.labels)[arrays["stream_y"]] if columns.labels else arrays["stream_y"]
    return checked_batch(Batch(arrays["stream_X"], y, arrays["stream_weights"]), len(columns.inputs))


def _check(scene: Scene) -> None:
    """The views trust that the columns describe the rows."""
    state, columns, labelled = scene.state, scene.columns, scene.state.formulation.has_labels
    fits = state.rows.width in (0, len(columns.inputs)) and labelled == bool(columns.labels)
    if not fits or scene.waiting < 0 or (labelled and not set(state.y.tolist()) <= set(columns.labels)):
        raise ValueError("its rows do not match its columns")
