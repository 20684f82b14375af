"""Scenes from users' files. The table model's encoder reads the columns once, which fixes their ranges."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from idsvmr import TableModel, load, storage
from idsvmr.base import Floats, Progress, counted, number_text, printable
from idsvmr.io.table import Table
from idsvmr.kernels.definitions import KERNELS
from idsvmr.model import Amendment, Batch, Learner, State, fitted, unsolved
from idsvmr.model.records import from_record
from idsvmr.replay import Axis, Columns, Lesson, Scene, retune, scene_files, welcome
from idsvmr.replay.dates import DAY
from idsvmr.settings import Settings
from idsvmr.tables.encoding.encoder import Encoder, InputScale
from idsvmr.tables.encoding.notes import blanks_in, notes_on
from idsvmr.tables.settings import TableSettings
from idsvmr.tables.state import TableState

Opener = Callable[[Progress], Scene | Lesson]

STREAM_WINDOW = 100


class EncodedTable(NamedTuple):
    """A table that is checked and encoded, which is quick, and is yet to be solved."""

    unsolved: TableState  #: the rows that its encoder is fitted to, beside an empty model
    batch: Batch  #: all the rows with a target, so that they get the ids that a table model gives them
    streamed: bool
    notes: tuple[str, ...]

    @classmethod
    def of(cls, table: Table, settings: TableSettings, streamed: bool) -> "EncodedTable":
        """A stream is scaled by all of its rows, since a scene's scales are fixed."""
        every = TableModel(**vars(settings)).rows_to_fit(table)
        rows = every.labelled()
        held = rows if streamed else rows.newest(settings.window)
        encoder = Encoder.fit(held, settings)
        if not encoder.weights(held).any():
            raise ValueError("no row in the window has any weight, so there is nothing to learn")
        solver = encoder.solver_settings(settings, scale_targets=True)
        notes = notes_on(encoder)
        if skipped := len(every) - len(rows):
            notes.append(f"Left out {counted(skipped, 'row')} with no target.")
        unsolved = TableState(settings, held, encoder, State.empty(solver))
        return cls(unsolved, encoder.batch(rows, scale_targets=True), streamed, tuple(notes))

    def scene(self, title: str, progress: Progress) -> Scene:
        """Learn every row or, if they are streamed, the first."""
        _, rows, encoder, empty = self.unsolved
        batch, stream, held = self.batch, None, self.batch.take(slice(-len(rows), None))
        columns = _columns(_encoded_columns(encoder), held, encoder.classifies)
        solver = _with_fixed_gamma(empty.settings, held)
        if self.streamed:
            solver = replace(solver, window=solver.window or STREAM_WINDOW)
            batch, stream = batch.take(slice(1)), batch.take(slice(1, None))
        notes = *self.notes, *blanks_in(encoder, rows)
        return Scene(title, columns, fitted(solver, batch, progress), stream, notes)


def from_saved(path: Path, progress: Progress, given: dict[str, Any] | None = None) -> Scene:
    """A scene, or a model of the library or the command line. Its rows keep their ids.

    Any `given` settings make its last edit.
    """
    record, given = storage.read(path), given or {}
    if record.kind == scene_files.KIND:
        scene = scene_files.replayed(record, progress)
        scene.path = path
        return _retuned(scene, given, progress)
    model = load(path)
    encoder = model.encoder if record.kind == "TableModel" else None
    state = model.state if encoder else from_record(record)
    if not state.rows.weights.any():
        raise ValueError("the model holds no rows with any weight, so there is nothing to show")
    state = _restated(state, encoder, progress)
    names = getattr(model, "feature_names_in_", [f"x{k + 1}" for k in range(state.rows.width)])
    axes = _encoded_columns(encoder) if encoder else [*map(Axis, names), Axis("y")]
    scene = Scene(path.name, _columns(axes, state.batch, state.formulation.has_labels), state)
    if encoder:  # which knows what words such as "typical" stand for, and how the solver spells a class
        solver = encoder.solver_settings(replace(model.settings, **given), scale_targets=True)
        given = {name: getattr(solver, name) for name in given}
    return _retuned(scene, given, progress)


def retuned(path: Path | None, settings: dict[str, Any], progress: Progress) -> Scene:
    """A saved model or scene, or else the first example, with these settings as its last edit."""
    return from_saved(path, progress, settings) if path else _retuned(welcome(), settings, progress)


def _retuned(scene: Scene, settings: dict[str, Any], progress: Progress) -> Scene:
    if "gamma" in settings and len(scene.state.ids):
        fixed = _with_fixed_gamma(replace(scene.state.settings, **settings), scene.state.batch)
        settings = settings | {"gamma": fixed.gamma}
    if settings:
        scene.perform(retune(**settings), progress)
    return scene


def _with_fixed_gamma(settings: Settings, rows: Batch) -> Settings:
    """Replace a word such as "stepped" by its value: a γ that followed the rows would leave no path."""
    if not isinstance(settings.gamma, str):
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
    dates = {column.name for column in encoder.columns if column.kind == "date"}
    numeric = {encoder.columns[i].name for i in encoder.numeric_inputs}
    constant, scales = numeric - encoder.needed, zip(encoder.names, encoder.input_scales, strict=True)
    target = Axis(encoder.columns[-1].name, offset=encoder.target_offset, scale=encoder.target_span)
    return [*(_input(name, scale, name in dates, name in constant) for name, scale in scales), target]


def _input(name: str, scale: InputScale, is_date: bool, is_constant: bool) -> Axis:
    """A constant column has no scale of its own, so new points are measured from it in units, or days."""
    unit = DAY if is_date else 1.0
    axis = Axis(name, offset=scale.offset / unit, factor=scale.factor, is_date=is_date)
    return axis if is_constant else axis._replace(scale=scale.span / unit, is_tamed=scale.is_tamed)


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
    room = 0.0 if high > low else max(0.5 * axis.factor, abs(low) / 100)
    return axis._replace(low=low - room, high=high + room)
