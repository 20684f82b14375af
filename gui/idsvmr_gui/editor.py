"""Turns clicks, drags and keys into edits."""

from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from idsvmr.model.state import State
from idsvmr.replay import edits
from idsvmr.replay.edits import Edit
from idsvmr.replay.examples import batch_like
from idsvmr.replay.projections import Curve
from idsvmr_gui.session import Session
from idsvmr_gui.views.canvas import Canvas
from idsvmr_gui.views.dialogs import RowDialog, ask_count
from idsvmr_gui.views.picker import Picker


class Editor(QObject):
    declined = Signal(str)

    def __init__(self, session: Session, canvas: Canvas, picker: Picker) -> None:
        super().__init__()
        self._session, self._canvas, self._picker = session, canvas, picker
        self._drag: list[int] | None = None  # the ids that the dragged row has had, or is about to have
        canvas.add_asked.connect(self.add_at)
        canvas.move_asked.connect(self.move)
        canvas.move_ended.connect(self._end_drag)
        canvas.forget_asked.connect(self.forget)

    def add_at(self, x: float, y: float) -> None:
        if not self._canvas.projection.shows_inputs:
            self.declined.emit("A place in this view does not fix a row's inputs. Use Edit ▸ Add a row.")
            return
        self._session.request(
            edits.add(*self._canvas.projection.row_at(x, y, (np.empty(0), self._picker.target)))
        )

    def add_typed(self) -> None:
        """The fields start as a copy of the selected row, or else of the newest."""
        spotlight = self._session.spotlight
        frame, columns = spotlight.moment.frame, spotlight.scene.columns
        x, y = np.array([axis.low + axis.span / 2 for axis in columns.inputs]), self._picker.target
        if len(frame.ids):
            place = -1 if (selected := frame.place(spotlight.selected)) is None else selected
            x, y = frame.X[place], frame.y[place]
        dialog = RowDialog(self._canvas.window(), columns, x, y)
        dialog.accepted.connect(lambda: self._session.request(edits.add(*dialog.row())))
        dialog.open()

    def add_batch(self) -> None:
        if not len(self._session.scene.state.ids):
            self.declined.emit("A batch is drawn from around the rows held, so add a few first.")
            return
        ask_count(
            self._canvas.window(), "Add a batch", "Rows to draw from around those held:", 200, self._add_batch
        )

    def _add_batch(self, count: int) -> None:
        scene = self._session.scene
        X, y, _ = batch_like(scene, count, np.random.default_rng(scene.state.next_id))
        self._session.request(edits.add(X, y, rounds=True))

    def set_window(self) -> None:
        def chosen(rows: int) -> None:
            self.retune("window", rows or None)

        window = self._session.scene.state.settings.window or 0
        question = "Hold only this many of the newest rows (0 for all):"
        ask_count(self._canvas.window(), "Window", question, window, chosen, least=0)

    def forget(self, row: int | None = None) -> None:
        row = self._session.spotlight.selected if row is None else row
        self._session.request(
            lambda state: edits.forget(row) if row is not None and self._holds(state, row) else None
        )

    def retune(self, name: str, value: Any, live: bool = False) -> None:
        def make(state: State) -> Edit | None:
            return None if getattr(state.settings, name) == value else edits.retune(**{name: value})

        self._session.request(make, topic=name, live=live)

    def move(self, row: int, x: float, y: float, target_only: bool) -> None:
        names = self._drag = self._drag or [row]
        projection = self._canvas.projection

        def make(state: State) -> Edit | None:
            held = next((each for each in reversed(names) if each in state.rows.ids), row)
            if not self._holds(state, held):
                return None
            (place,) = state.rows.places([held])
            inputs = state.rows.store.X[state.rows.slots[place]]
            moved, target = projection.row_at(x, y, (inputs, state.y[place]))
            edit = edits.move(
                state, held, inputs if target_only and isinstance(projection, Curve) else moved, target
            )
            names.append(state.next_id if edit and edit.X else held)
            return edit

        self._session.request(make, topic=f"move {row}", live=True)

    def select_next(self, way: int) -> None:
        spotlight = self._session.spotlight
        frame = spotlight.moment.frame
        if len(frame.ids):
            place = frame.place(spotlight.selected)
            spotlight.select(int(frame.ids[min(way, 0) if place is None else (place + way) % len(frame.ids)]))

    def _end_drag(self) -> None:
        self._drag = None
        self._session.release()

    def _holds(self, state: State, row: int) -> bool:
        if row not in state.rows.ids:
            self.declined.emit(f"#{row} is already forgotten. Edits apply to the latest model.")
        return row in state.rows.ids
