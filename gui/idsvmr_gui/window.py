"""The main window: it lays the views out, and connects them to the session."""

from pathlib import Path

from PySide6.QtCore import QEvent, QSettings, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QMainWindow, QSplitter

from idsvmr.base.text import counted, printable
from idsvmr.replay import c_paths
from idsvmr.replay.examples import EXAMPLES
from idsvmr.replay.frames import Overlay
from idsvmr.replay.libsvm import Opinion, second_opinion
from idsvmr.replay.playback import SPEEDS
from idsvmr_gui.clerk import Clerk
from idsvmr_gui.commands import Commands
from idsvmr_gui.companions import Companion
from idsvmr_gui.editor import Editor
from idsvmr_gui.preferences import Preferences
from idsvmr_gui.session import Session
from idsvmr_gui.teacher import Teacher
from idsvmr_gui.views import keyboard
from idsvmr_gui.views.banner import Banner
from idsvmr_gui.views.controls import Controls
from idsvmr_gui.views.debugger import Debugger
from idsvmr_gui.views.kkt import KktPlane
from idsvmr_gui.views.log import Log
from idsvmr_gui.views.look import Look
from idsvmr_gui.views.picker import Picker
from idsvmr_gui.views.stage import Stage, stacked
from idsvmr_gui.views.status import Status
from idsvmr_gui.views.transport import Transport

_ROOMY = QSize(1280, 700)
_ZOOM_STEP = 1.12


class Window(QMainWindow):
    def __init__(self, settings: QSettings) -> None:
        super().__init__()
        self._settings, self.preferences = settings, Preferences.read(settings)
        self.look = Look(self.preferences.theme, self._text_size())
        self.look.dress(self)  # now, as a widget that was never shown would miss a change of font
        self.session = Session(EXAMPLES["blank-regression"].scene())
        self._make_views()
        self._make_helpers()
        self._lay_out()
        self._connect()
        self._recall()
        self._restyle()
        self._show_history()
        self._show_position()

    # What the commands do

    def arrange(self) -> None:
        with_path = self.commands["c-path"].isChecked()
        self.stage.show_c_path(with_path)
        self.c_path.want(with_path)
        self.preferences.debugger = self.commands["debugger"].isChecked()
        self.preferences.side = self.commands["side"].isChecked()
        self.debugger.setVisible(self.preferences.debugger)
        self._side.setVisible(self.preferences.side)

    def cancel(self) -> None:
        if not any(worker.busy for worker in self.workers):
            self.session.spotlight.select(None)
            self.setFocus()
            return
        self.session.cancel()
        self.clerk.worker.cancel()
        self.c_path.cancel()
        self.libsvm.cancel()
        self.status.say("Cancelled. The model is as it was.")

    def change_speed(self, way: int) -> None:
        self._set_speed(SPEEDS[min(max(SPEEDS.index(self.preferences.speed) + way, 0), len(SPEEDS) - 1)])

    def go_home(self) -> None:
        for plot in (self.canvas, self.kkt, self.stage.c_path):
            plot.go_home()

    def switch_theme(self) -> None:
        self.preferences.theme = "dark" if self.look.name == "light" else "light"
        self.look.set(self.preferences.theme, self.look.size)

    def resize_text(self, way: int) -> None:
        zoom = self.preferences.zoom
        self.preferences.zoom *= _ZOOM_STEP**way
        if self._text_size() == self.look.size:  # it is at a limit
            self.preferences.zoom = zoom
        self._fit_text()

    def switch_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    # Qt's events

    def event(self, event: QEvent) -> bool:
        kind = event.type()
        if kind in (QEvent.Type.WindowStateChange, QEvent.Type.ScreenChangeInternal):
            self._fit_text()
        elif isinstance(event, QKeyEvent) and kind == QEvent.Type.ShortcutOverride:
            event.setAccepted(keyboard.is_for_control(self, event))
            return event.isAccepted()
        return super().event(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted([url.isLocalFile() for url in event.mimeData().urls()] == [True])

    def dropEvent(self, event: QDropEvent) -> None:
        self.clerk.open(Path(event.mimeData().urls()[0].toLocalFile()))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.clerk.may_discard():
            event.ignore()
            return
        self.preferences.geometry = self.saveGeometry()
        self.preferences.write(self._settings)
        self.hide()
        self.session.close()
        self.status.close()
        for worker in (*self.workers, self.debugger.worker):
            worker.stop()

    # Putting it together

    def _make_views(self) -> None:
        spotlight, look = self.session.spotlight, self.look
        self.stage = Stage(spotlight, look)
        self.canvas = self.stage.canvas
        self.banner = Banner(look)
        self.picker = Picker(spotlight, look)
        self.controls = Controls(look)
        self.kkt = KktPlane(spotlight, look)
        self.log = Log(spotlight, look)
        self.debugger = Debugger(spotlight, look)

    def _make_helpers(self) -> None:
        session = self.session
        self.teacher = Teacher(session, self.banner)
        self.editor = Editor(session, self.canvas, self.picker)
        self.clerk = Clerk(session, self.teacher, self.canvas, self.preferences)
        self.c_path = Companion(
            session, "Following C", c_paths.fan_of, self.stage.c_path.display, c_paths.alike
        )
        self.libsvm = Companion(session, "Asking LIBSVM", second_opinion, self._show_libsvm)
        self.workers = session.solver, self.clerk.worker, self.c_path.worker, self.libsvm.worker
        self.status = Status(self.look, *self.workers)
        self.commands = Commands(self)
        self.transport = Transport(
            self.commands[name] for name in ("replay", "step-back", "play", "step-forward")
        )

    def _lay_out(self) -> None:
        lower = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
        lower.addWidget(self.kkt)
        lower.addWidget(self.log)
        lower.setSizes([1000, 800])
        self._side = stacked(self.controls, lower, stretching=lower)
        self._panes = QSplitter(childrenCollapsible=False, handleWidth=1)
        for pane in (stacked(self.stage, self.transport, stretching=self.stage), self._side, self.debugger):
            self._panes.addWidget(pane)
        self._panes.setStretchFactor(0, 1)
        self.setCentralWidget(stacked(self.status, self.banner, self._panes, stretching=self._panes))
        self.addToolBar(self.commands.bar)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setWindowIcon(self.look.icon("idsvmr"))
        self.setAcceptDrops(True)
        keyboard.focus_by_tab_only(self)
        self.setFocus()

    def _connect(self) -> None:
        session, editor = self.session, self.editor
        self.look.changed.connect(self._restyle)
        session.playback.breaks = self.debugger.breaks
        session.history_changed.connect(self._show_history)
        session.moved.connect(self._show_position)
        session.edited.connect(self.status.unsay)
        session.solver.failed.connect(self._refuse)
        session.solver.idle.connect(self._show_settings)
        self.controls.changed.connect(editor.retune)
        self.controls.released.connect(session.release)
        self.stage.c_path.moved.connect(lambda C: editor.retune("C", C, live=True))
        self.stage.c_path.released.connect(session.release)
        self.kkt.forget_asked.connect(editor.forget)
        self.log.beat_chosen.connect(self._go_to_beat)
        self.transport.scrubbed.connect(session.seek)
        self.transport.speed_chosen.connect(self._set_speed)
        self.debugger.libsvm.toggled.connect(self.libsvm.want)
        self.teacher.changed.connect(self._show_lesson)
        self.teacher.lesson_asked.connect(self.clerk.teach)
        self.clerk.said.connect(self.status.say)
        self.clerk.saved.connect(self._show_history)
        self.status.cancelled.connect(self.cancel)
        editor.declined.connect(self.status.say)

    def _recall(self) -> None:
        if not self.restoreGeometry(self.preferences.geometry):
            room = self.screen().availableSize()
            self.resize((room * 0.85).expandedTo(_ROOMY))
            if room.height() < 1.15 * _ROOMY.height():
                self.setWindowState(Qt.WindowState.WindowMaximized)
        self.session.playback.speed = self.preferences.speed
        self.commands["side"].setChecked(self.preferences.side)
        self.commands["debugger"].setChecked(self.preferences.debugger)
        self.arrange()

    # Keeping up

    def _text_size(self) -> int:
        return self.preferences.text_size(self.screen().size().height(), self.isFullScreen())

    def _fit_text(self) -> None:
        if self._text_size() != self.look.size:
            self.look.set(self.look.name, self._text_size())

    def _restyle(self) -> None:
        look = self.look
        look.dress(self)
        for bar in (self.commands.bar, self.transport):
            bar.setIconSize(QSize(look.em, look.em) * 1.25)
        self.commands.restyle()
        self._panes.setSizes([self.width() - 20 * look.em, 20 * look.em, 17 * look.em])

    def _show_history(self) -> None:
        scene = self.session.scene
        self.setWindowTitle(f"{printable(scene.title).replace('[*]', '[*][*]')}[*] – idsvmr")
        self.setWindowModified(self.clerk.unsaved)
        self.commands["undo"].setEnabled(scene.done > 0)
        self.commands["redo"].setEnabled(scene.done < len(scene.clips))
        self.log.reload()
        self._show_settings()

    def _show_settings(self) -> None:
        """While an edit is being solved, the controls are ahead of the model, and are left so."""
        if not self.session.solver.busy:
            self.controls.display(self.session.scene)

    def _show_position(self) -> None:
        self.transport.display(self.session.playback, self.session.spotlight.moment.beat)
        self.commands.set_icon("play", "pause" if self.session.playing else "play")
        self.status.hint("" if self.teacher.lesson else self._hint())

    def _show_lesson(self) -> None:
        if lesson := self.teacher.lesson:
            self.commands["c-path"].setChecked(lesson.shows_c_path)
            self.arrange()
        self._show_history()
        self._show_position()

    def _show_libsvm(self, answer: Opinion | str | None) -> None:
        overlay = Overlay("LIBSVM, on the latest rows", answer.frame) if isinstance(answer, Opinion) else None
        self.session.spotlight.overlay("debugger", overlay)
        self.debugger.tell_of_libsvm(answer)

    def _hint(self) -> str:
        scene, playback = self.session.scene, self.session.playback
        if scene.waiting:
            return f"Space plays or pauses the stream, and → steps. {counted(scene.waiting, 'row')} to come."
        if playback.paused and playback.position < scene.length:
            return "Paused. Space plays on, ← and → take one step, and End goes to the latest model."
        if not self.canvas.projection.shows_inputs:
            return "Right-click a point to forget it, drag it to correct its target, or press A to add a row."
        last = "move C" if scene.columns.labels else "move C or ε"
        return f"Click to add a point, right-click to forget one, drag to move one, or {last}."

    def _refuse(self, _: str, cause: str) -> None:
        self.status.say(f"Nothing changed. {printable(cause)}")

    def _go_to_beat(self, beat: int) -> None:
        self.session.seek(beat + 1)
        cue = self.session.spotlight.moment.cue
        self.session.spotlight.select(cue.row if cue else None)

    def _set_speed(self, speed: float) -> None:
        self.session.playback.speed = self.preferences.speed = speed
        self._show_position()
