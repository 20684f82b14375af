"""Opens, saves and exports. A scene is replaced only once its successor is whole."""

from concurrent.futures import CancelledError
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QFileDialog, QProgressDialog, QWidget

from idsvmr import storage
from idsvmr.base.progress import Progress
from idsvmr.base.text import printable
from idsvmr.io.reading import read_table
from idsvmr.io.table import Table
from idsvmr.replay.examples import EXAMPLES
from idsvmr.replay.lessons import lesson_named
from idsvmr.replay.pages import Lesson
from idsvmr.replay.scene import Scene
from idsvmr.replay.words import sentence
from idsvmr_gui.files import exports, opening, scenes
from idsvmr_gui.files.animation import write_animation
from idsvmr_gui.preferences import Preferences
from idsvmr_gui.session import Session
from idsvmr_gui.teacher import Teacher
from idsvmr_gui.views.canvas import Canvas
from idsvmr_gui.views.dialogs import Button, ColumnsDialog, ask_to_save, tell
from idsvmr_gui.worker import Worker

_ABOUT_OPTIONS = "\n\nOptions that begin with -- are given on the command line: idsvmr gui FILE --…"
_FILTERS = {
    "scene": {"Scene (*.scene)": scenes.SUFFIX},
    "figure": {"PNG (*.png)": ".png", "SVG (*.svg)": ".svg", "PDF (*.pdf)": ".pdf"},
    "animation": {"GIF (*.gif)": ".gif"},
    "trace": {"CSV (*.csv)": ".csv"},
    "script": {"Python (*.py)": ".py"},
}


class Clerk(QObject):
    said = Signal(str)
    saved = Signal()

    def __init__(self, session: Session, teacher: Teacher, canvas: Canvas, preferences: Preferences) -> None:
        super().__init__()
        self._session, self._teacher, self._canvas = session, teacher, canvas
        self._preferences = preferences
        self.worker = Worker()
        self._kept = session.scene.state  # the model as last opened or saved
        self.worker.failed.connect(self._complain)
        teacher.changed.connect(self._keep)

    @property
    def _window(self) -> QWidget:
        return self._canvas.window()

    @property
    def unsaved(self) -> bool:
        """A lesson's own edits and a stream's rows are not the user's work."""
        scene = self._session.scene
        if scene.state is self._kept or self._teacher.lesson:
            return False
        return scene.path is not None or any(not edit.streamed for edit in scene.edits)

    def may_discard(self) -> bool:
        if not self.unsaved:
            return True
        answer = ask_to_save(self._window)
        return answer == Button.Discard or (answer == Button.Save and self.save())

    def new(self, example: str) -> None:
        self.begin("Making the scene", lambda _: EXAMPLES[example].scene())

    def teach(self, name: str) -> None:
        self.begin("Preparing the lesson", lambda _: lesson_named(name))

    def choose_and_open(self) -> None:
        name, _ = QFileDialog.getOpenFileName(
            self._window, "Open a table, a model or a scene", self._preferences.folder
        )
        if name:
            self.open(Path(name))

    def open(self, path: Path) -> None:
        def read(progress: Progress) -> Scene | Table:
            return opening.from_saved(path, progress) if storage.is_model(path) else read_table(path)

        def take(found: Scene | Table) -> None:
            if isinstance(found, Table):
                self._choose_columns(path.name, found)
            else:
                self.adopt(found)

        self._preferences.folder = str(path.resolve().parent)
        self.worker.run(f"Opening {printable(path.name)}", read, take)

    def begin(self, task: str, make: opening.Opener) -> None:
        self.worker.run(printable(task), make, self.adopt)

    def adopt(self, made: Scene | Lesson) -> None:
        if not self.may_discard():
            return
        scene = made.scene if isinstance(made, Lesson) else made
        self._kept = scene.state
        if isinstance(made, Lesson):
            self._teacher.begin(made)
        else:
            self._session.load(scene)
            self._session.replay()
        self.said.emit(printable(" ".join(scene.notes)))

    def save(self) -> bool:
        path = self._session.scene.path
        return self._write_scene(path) if path else self.save_as()

    def save_as(self) -> bool:
        path = self._ask_where("scene")
        return path is not None and self._write_scene(path)

    def export(self, kind: str) -> None:
        self._session.pause()
        if (path := self._ask_where(kind)) is None:
            return
        spotlight, task = self._session.spotlight, f"Exporting {printable(path.name)}"
        if kind == "animation":
            self._animate(task, path)
            return
        scene, frame, extent = spotlight.scene.snapshot(), spotlight.moment.frame, self._canvas.extent
        self.worker.run(
            task, lambda _: exports.write(path, scene, frame, extent), lambda _: self._wrote(path)
        )

    def _keep(self) -> None:
        self._kept = self._session.scene.state

    def _choose_columns(self, name: str, table: Table) -> None:
        def learn() -> None:
            choices = dialog.settings(), dialog.streamed.isChecked()
            self.begin(f"Learning {name}", lambda report: opening.from_table(name, table, *choices)(report))

        names = list(table.frame.columns)
        dialog = ColumnsDialog(self._window, names, len(table.frame), opening.STREAM_WINDOW)
        dialog.accepted.connect(learn)
        dialog.open()

    def _write_scene(self, path: Path) -> bool:
        try:
            scenes.write(self._session.scene, path)
        except (OSError, ValueError) as error:
            self._complain(f"Saving {printable(path.name)}", str(error))
            return False
        self._session.scene.path = path
        self._keep()
        self._wrote(path)
        self.saved.emit()
        return True

    def _animate(self, task: str, path: Path) -> None:
        """Widgets can be drawn only on this thread, so a modal bar keeps the window alive meanwhile."""
        bar = QProgressDialog("Drawing the animation", "Cancel", 0, 100, self._window, minimumDuration=0)
        bar.setWindowModality(Qt.WindowModality.WindowModal)

        def report(_: str, share: float) -> None:
            bar.setValue(int(99 * share))
            if bar.wasCanceled():
                raise CancelledError

        try:
            write_animation(path, self._teacher.lesson or self._session.scene, report, self._canvas.look.name)
            self._wrote(path)
        except CancelledError:
            self.said.emit("Nothing was written.")
        except (OSError, ValueError) as error:
            self._complain(task, str(error))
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
            self._complain("Saving", f"The name must end in {' or '.join(filters.values())}.")
            return None
        return path

    def _wrote(self, path: Path) -> None:
        self.said.emit(f"Wrote {printable(str(path))}")

    def _complain(self, task: str, cause: str) -> None:
        advice = _ABOUT_OPTIONS if " --" in cause else ""
        tell(self._window, "idsvmr", f"{task} failed.\n\n{printable(sentence(cause))}{advice}")
