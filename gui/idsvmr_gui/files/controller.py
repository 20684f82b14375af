"""Opens, saves and exports. A scene is replaced only once the new one has been read and solved."""

from concurrent.futures import CancelledError
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QProgressDialog, QWidget

from idsvmr import storage
from idsvmr.base import Progress, printable
from idsvmr.io.reading import read_table
from idsvmr.io.table import Table
from idsvmr.replay import EXAMPLES, Lesson, Scene, exports, scene_files, sentence
from idsvmr.replay.lessons import lesson_named
from idsvmr.tables.settings import TableSettings
from idsvmr_gui.files import choosing, opening
from idsvmr_gui.files.animation import write_animation
from idsvmr_gui.preferences import Preferences
from idsvmr_gui.session import Session
from idsvmr_gui.views.canvas import Canvas
from idsvmr_gui.views.dialogs import Button, ColumnsDialog, ask_to_save, tell

_FILTERS = {
    "scene": {"Scene (*.scene)": scene_files.SUFFIX},
    "figure": {"PNG (*.png)": ".png", "SVG (*.svg)": ".svg", "PDF (*.pdf)": ".pdf"},
    "animation": {"GIF (*.gif)": ".gif"},
    "trace": {"CSV (*.csv)": ".csv"},
    "script": {"Python (*.py)": ".py"},
}


class FileController:
    def __init__(self, window: QWidget, session: Session, canvas: Canvas, preferences: Preferences) -> None:
        self._window, self._session, self._canvas, self._preferences = window, session, canvas, preferences
        self.worker = session.new_worker()
        self._kept = session.scene.state  # the model as last opened or saved
        self.worker.failed.connect(self._show_error)
        session.view.page_changed.connect(self._keep)  # on any new scene too, and on leaving a lesson
        session.history_changed.connect(self._show_title)

    @property
    def unsaved(self) -> bool:
        """A lesson's own edits and a stream's rows are not the user's work."""
        scene = self._session.scene
        if scene.state is self._kept or self._session.view.lesson:
            return False
        return scene.path is not None or any(not entry.edit.streamed for entry in scene.in_force)

    def may_discard(self) -> bool:
        if not self.unsaved:
            return True
        answer = ask_to_save(self._window)
        return answer == Button.Discard or (answer == Button.Save and self.save())

    def new(self, example: str) -> None:
        self.begin("Making the scene", lambda _: EXAMPLES[example].scene())

    def open_lesson(self, name: str) -> None:
        self.begin("Preparing the lesson", lambda _: lesson_named(name))

    def choose_and_open(self) -> None:
        title = "Open a table, a model or a scene"
        name, _ = QFileDialog.getOpenFileName(self._window, title, self._preferences.folder)
        if name:
            self.open(Path(name))

    def open(self, path: Path) -> None:
        def read(progress: Progress) -> Scene | tuple[Table, str | None]:
            if storage.is_model(path):
                return opening.from_saved(path, progress)
            return (table := read_table(path)), choosing.usual_target(table)

        def take(found: Scene | tuple[Table, str | None]) -> None:
            return self.adopt(found) if isinstance(found, Scene) else self._choose_columns(path.name, *found)

        self._preferences.folder = str(path.resolve().parent)
        self.worker.run(f"Opening {printable(path.name)}", read, take)

    def begin(self, task: str, make: opening.Opener) -> None:
        self.worker.run(printable(task), make, self.adopt)

    def adopt(self, made: Scene | Lesson) -> None:
        if not self.may_discard():
            return
        if isinstance(made, Lesson):
            self._session.load(made.scene, made)
        else:
            self._session.load(made)
            self._session.replay()
        self._session.said.emit(" ".join(map(self._session.worded, self._session.scene.notes)))

    def save(self, ask: bool = False) -> bool:
        """Returns whether the scene was saved. Its path is asked for if it has none, or if told to."""
        scene = self._session.scene
        if (path := scene.path if scene.path and not ask else self._ask_where("scene")) is None:
            return False
        try:
            scene_files.write(scene, path)
        except (OSError, ValueError) as error:
            self._show_error(f"Saving {printable(path.name)}", error)
            return False
        scene.path = path
        self._keep()
        self._wrote(path)
        return True

    def export(self, kind: str) -> None:
        self._session.pause()
        if (path := self._ask_where(kind)) is None:
            return
        view, task = self._session.view, f"Exporting {printable(path.name)}"
        if kind == "animation":
            self._animate(task, path)
        else:
            write = partial(exports.write, path, view.scene.snapshot(), view.frame, self._canvas.extent)
            self.worker.run(task, lambda _: write(), lambda _: self._wrote(path))

    def _keep(self) -> None:
        self._kept = self._session.scene.state
        self._show_title()

    def _show_title(self) -> None:
        title = printable(self._session.scene.title).replace("[*]", "[*][*]")  # [*] is Qt's unsaved mark
        self._window.setWindowTitle(f"{title}[*] – idsvmr")
        self._window.setWindowModified(self.unsaved)

    def _choose_columns(self, name: str, table: Table, target: str | None) -> None:
        def set_aside(target: str) -> set[str]:
            return choosing.set_aside(table, TableSettings(target=target))

        def learn() -> None:
            given, inputs, streamed = dialog.settings(), dialog.ticked(), dialog.streamed.isChecked()

            def make(progress: Progress) -> Scene:
                settings = choosing.learning_from(table, given, inputs)
                return opening.EncodedTable.of(table, settings, streamed).scene(name, progress)

            self.begin(f"Learning {name}", make)

        dialog = ColumnsDialog(self._window, table, target, set_aside, opening.STREAM_WINDOW)
        dialog.accepted.connect(learn)
        dialog.open()

    def _animate(self, task: str, path: Path) -> None:
        """Widgets can be drawn only on this thread, so a modal bar keeps the window alive meanwhile."""
        bar = QProgressDialog("Drawing the animation", "Cancel", 0, 100, self._window, minimumDuration=0)
        view = self._session.view
        bar.setWindowModality(Qt.WindowModality.WindowModal)

        def report(_: str, share: float) -> None:
            bar.setValue(int(99 * share))
            if bar.wasCanceled():
                raise CancelledError

        try:
            write_animation(path, view.lesson or view.scene, report, view.style.name)
            self._wrote(path)
        except CancelledError:
            self._session.said.emit("Nothing was written.")
        except (OSError, ValueError) as error:
            self._show_error(task, error)
        finally:
            bar.deleteLater()

    def _ask_where(self, kind: str) -> Path | None:
        filters = _FILTERS[kind]
        dialog = QFileDialog(self._window, f"Save the {kind}", self._preferences.folder, ";;".join(filters))
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(next(iter(filters.values())))
        dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(filters[chosen]))
        accepted = dialog.exec()
        dialog.deleteLater()
        if not accepted:
            return None
        path = Path(dialog.selectedFiles()[0])
        self._preferences.folder = str(path.parent)
        if path.suffix.lower() not in filters.values():
            self._show_error("Saving", f"The name must end in {' or '.join(filters.values())}.")
            return None
        return path

    def _wrote(self, path: Path) -> None:
        self._session.said.emit(f"Wrote {printable(str(path))}")

    def _show_error(self, task: str, cause: str | Exception) -> None:
        tell(self._window, "idsvmr", f"{task} failed.\n\n{sentence(self._session.worded(cause))}")
