"""Scenes from users' files. The table model's encoder reads the columns once, which fixes their ranges."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from idsvmr import load, storage
from idsvmr.base import Floats, Progress, counted, number_text, printable
from idsvmr.io.table import Table
from idsvmr.kernels.definitions import KERNELS
from idsvmr.model import Amendment, Batch, Learner, State, fitted, unsolved
from idsvmr.model.records import from_record
from idsvmr.replay import Axis, Columns, Lesson, Scene, retune, scene_files, welcome
from idsvmr.settings import Settings
from idsvmr.tables.encoding.encoder import Encoder
from idsvmr.tables.schema import Schema
from idsvmr.tables.roles import schema_of
from idsvmr.tables.settings import TableSettings

Opener = Callable[[Progress], Scene | Lesson]

STREAM_WINDOW = 100
_YEAR = 365.2425 * 86_400e6  # microseconds


def from_table(title: str, table: Table, settings: TableSettings, streamed: bool) -> Opener:
    """Check and encode the table now. The opener learns every row or, if they are `streamed`, the first."""
    every = schema_of(table, settings).rows(table)
    rows = every.labelled()
    if not rows.weights.any():
        raise ValueError("the file has no row with a target and a weight, so there is nothing to learn")
    encoder = Encoder.fit(rows, settings)
    batch, stream = encoder.batch(rows, scale_targets=True), None
    columns = _columns(_encoded_columns(encoder), batch, encoder.classifies)
    solver = _with_fixed_gamma(encoder.solver_settings(settings, scale_targets=True), batch)
    if streamed:
        solver = replace(solver, window=settings.window or STREAM_WINDOW)
        batch, stream = batch.take(slice(1)), batch.take(slice(1, None))
    notes = tuple(encoder.notes)
    if skipped := len(every) - len(rows):
        notes += (f"Left out {counted(skipped, 'row')} with no target.",)
    return lambda progress: Scene(title, columns, fitted(solver, batch, progress), stream, notes)


def from_saved(path: Path, progress: Progress) -> Scene:
    """A scene, or a model of the library or the command line. Its rows keep their ids."""
    record = storage.read(path)
    if record.kind == scene_files.KIND:
        scene = scene_files.replayed(record, progress)
        scene.path = path
        return scene
    model = load(path)
    encoder = model.encoder if record.kind == "TableModel" else None
    state = model.state if encoder else from_record(record)
    if not state.rows.weights.any():
        raise ValueError("the model holds no rows with any weight, so there is nothing to show")
    state = _restated(state, encoder, progress)
    names = getattr(model, "feature_names_in_", [f"x{k + 1}" for k in range(state.rows.width)])
    axes = _encoded_columns(encoder) if encoder else [*map(Axis, names), Axis("y")]
    columns = _columns(axes, state.batch, state.formulation.has_labels)
    return Scene(path.name, columns, state)


def retuned(path: Path | None, settings: dict[str, Any], progress: Progress) -> Scene:
    """A saved model or scene, or else the first example, with these settings as its last edit."""
    scene = from_saved(path, progress) if path else welcome()
    if settings:
        scene.perform(retune(**settings), progress)
    return scene


def _with_fixed_gamma(settings: Settings, rows: Batch) -> Settings:
    """Replace "scale" by its value: a γ that followed the rows would leave no path to animate."""
    if settings.gamma != "scale":
        return settings
    # The present kernel may have no γ, but the user can go on to choose one that has.
    with_gamma = next(name for name, kernel in KERNELS.items() if "gamma" in kernel.settings)
    return replace(settings, gamma=unsolved(replace(settings, kernel=with_gamma, window=None), rows).gamma)


def _restated(state: State, encoder: Encoder | None, progress: Progress) -> State:
    """The same model with γ fixed and its target scaled, so that C and ε read as on the command line."""
    learner, settings = Learner.of(state), state.settings
    learner.callback = progress
    learner.update(_with_fixed_gamma(settings, state.batch))
    if encoder and not encoder.classifies:
        span = encoder.target_span  # 14 digits drop the rounding of multiplying by it and dividing again
        C, epsilon = (float(f"{value / span:.14g}") for value in (settings.C, settings.epsilon))
        scaled = replace(learner.state.settings, C=C, epsilon=epsilon)
        learner.update(scaled, amend=Amendment(state.ids, (state.y - encoder.target_offset) / span))
    return learner.state


def _encoded_columns(encoder: Encoder) -> list[Axis]:
    """The inputs and then the target, before their ranges are known."""
    names = *encoder.names, encoder.columns[-1].name
    offsets = np.append(encoder.offsets, encoder.target_offset).tolist()
    spans = np.append(encoder.spans, encoder.target_span).tolist()
    dates = {column.name for column in encoder.columns if column.kind == "date"}
    return [
        Axis(f"{name} (year)", offset=1970 + offset / _YEAR, scale=span / _YEAR)
        if name in dates
        else Axis(name, offset=offset, scale=span)
        for name, offset, span in zip(names, offsets, spans, strict=True)
    ]


def _columns(axes: list[Axis], rows: Batch, has_labels: bool) -> Columns:
    counts = rows.row_weights > 0
    inputs = tuple(_ranged(axis, values) for axis, values in zip(axes[:-1], rows.X[counts].T, strict=True))
    if not has_labels:
        return Columns(inputs, _ranged(axes[-1], rows.y[counts]))
    labels = tuple(np.unique(rows.y).tolist())
    names = tuple(number_text(each) if isinstance(each, float) else printable(str(each)) for each in labels)
    return Columns(inputs, axes[-1], labels, names)


def _ranged(axis: Axis, values: Floats) -> Axis:
    low, high = float(values.min()), float(values.max())
    room = 0.0 if high > low else max(0.5, abs(low) / 100)
    return axis._replace(low=low - room, high=high + room)
