"""Turns clicks, drags and keys into edits."""

import numpy as np

from idsvmr.model import State
from idsvmr.replay import Curve, Edit, batch_like, edits
from idsvmr_gui.session import Session
from idsvmr_gui.views.dialogs import RowDialog, ask_count
from idsvmr_gui.views.kkt import KktPlane
from idsvmr_gui.views.picker import TargetPicker
from idsvmr_gui.views.plot_panel import PlotPanel


class Editor:
    def __init__(self, session: Session, panel: PlotPanel, kkt: KktPlane, picker: TargetPicker) -> None:
        self._session, self._view, self._picker, self._parent = session, session.view, picker, panel
        self._drag: list[int] | None = None  # the ids that the dragged row has had, or is about to have
        panel.canvas.add_asked.connect(self.add_at)
        panel.canvas.move_asked.connect(self.move)
        panel.c_path.moved.connect(lambda C: session.retune("C", C, live=True))
        for plot in (panel.canvas, panel.c_path):
            plot.drag_ended.connect(self._end_drag)
        for each in (panel.canvas, kkt):
            each.forget_asked.connect(self.forget)

    def add_at(self, x: float, y: float) -> None:
        if self._view.projection.shows_inputs:
            row = self._view.projection.row_at(x, y, (np.empty(0), self._picker.target))
            self._session.request(edits.add(*row))
        else:
            self._session.said.emit("A place in this view does not fix a row's inputs. Use Edit ▸ Add a row.")

    def add_typed(self) -> None:
        """The fields start as a copy of the selected row, or else of the newest."""
        frame, columns = self._view.frame, self._view.scene.columns
        x, y = np.array([axis.low + axis.span / 2 for axis in columns.inputs]), self._picker.target
        if len(frame.ids):
            place = -1 if (selected := frame.place(self._view.selected)) is None else selected
            x, y = frame.X[place], frame.y[place]
        dialog = RowDialog(self._parent, columns, x, y)
        dialog.accepted.connect(lambda: self._session.request(edits.add(*dialog.row())))
        dialog.open()

    def add_batch(self) -> None:
        if len(self._session.scene.state.ids):
            question = "Rows to draw from around those held:"
            ask_count(self._parent, "Add a batch", question, 200, self._add_batch)
        else:
            self._session.said.emit("A batch is drawn from around the rows held, so add a few first.")

    def _add_batch(self, count: int) -> None:
        scene = self._session.scene
        X, y, _ = batch_like(scene, count, np.random.default_rng(scene.state.next_id))
        self._session.request(edits.add(X, y, rounds=True))

    def set_window(self) -> None:
        def chosen(rows: int) -> None:
            self._session.retune("window", rows or None)

        window = self._session.scene.state.settings.window or 0
        question = "Hold only this many of the newest rows (0 for all):"
        ask_count(self._parent, "Window", question, window, chosen, least=0)

    def forget(self, row: int | None = None) -> None:
        row = self._view.selected if row is None else row
        if row is not None:
            self._session.request(lambda state: edits.forget(row) if self._holds(state, row) else None)

    def move(self, row: int, x: float, y: float, target_only: bool) -> None:
        names = self._drag = self._drag or [row]
        projection = self._view.projection

        def make(state: State) -> Edit | None:
            held = next((each for each in reversed(names) if each in state.rows.ids), row)
            if not self._holds(state, held):
                return None
            (place,) = state.rows.places([held])
            inputs = state.rows.inputs(place)
            moved, target = projection.row_at(x, y, (inputs, state.y[place]))
            stays = target_only and isinstance(projection, Curve)
            edit = edits.move(state, held, inputs if stays else moved, target)
            names.append(state.next_id if edit and edit.X else held)
            return edit

        self._session.request(make, topic=f"move {row}", live=True)

    def select_next(self, way: int) -> None:
        frame = self._view.frame
        if len(frame.ids):
            place = frame.place(self._view.selected)
            place = min(way, 0) if place is None else (place + way) % len(frame.ids)
            self._view.select(int(frame.ids[place]))

    def _end_drag(self) -> None:
        self._drag = None
        self._session.end_gesture()

    def _holds(self, state: State, row: int) -> bool:
        if row not in state.rows.ids:
            self._session.said.emit(f"#{row} is already forgotten. Edits apply to the latest model.")
        return row in state.rows.ids
