"""The main window: it lays the views out, and remembers how they were left."""

from pathlib import Path

from PySide6.QtCore import QEvent, QSettings, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QMainWindow

from idsvmr.replay import EXAMPLES, c_paths
from idsvmr_gui.background import BackgroundTask
from idsvmr_gui.commands import Commands
from idsvmr_gui.editor import Editor
from idsvmr_gui.files.controller import FileController
from idsvmr_gui.preferences import Preferences
from idsvmr_gui.session import Session
from idsvmr_gui.view_state import ViewState
from idsvmr_gui.views import keyboard
from idsvmr_gui.views.controls import Controls
from idsvmr_gui.views.debugger import Debugger
from idsvmr_gui.views.kkt import KktPlane
from idsvmr_gui.views.lesson_bar import LessonBar
from idsvmr_gui.views.log import Log
from idsvmr_gui.views.picker import TargetPicker
from idsvmr_gui.views.playback_bar import PlaybackBar
from idsvmr_gui.views.plot_panel import PlotPanel
from idsvmr_gui.views.status import Status
from idsvmr_gui.views.style import ViewStyle
from idsvmr_gui.views.widgets import WidgetColumn, splitter
from idsvmr_gui.wording import Spelling

_LEAST_FIRST_SIZE = QSize(1280, 700)
_ZOOM_STEP = 1.12


class Window(QMainWindow):
    def __init__(self, settings: QSettings, spell: Spelling) -> None:
        super().__init__()
        self._settings, self.preferences = settings, Preferences.read(settings)
        self._style = ViewStyle(self.preferences.theme, self._text_size())
        self._style.apply_to(self)  # now, as a widget that was never shown would miss a change of font
        view = self.view = ViewState(EXAMPLES["blank-regression"].scene(), self._style)
        session = self.session = Session(view, spell)
        session.playback.speed = self.preferences.speed
        self.panel, self.picker, self.kkt = PlotPanel(view), TargetPicker(view), KktPlane(view)
        self.canvas, self.status = self.panel.canvas, Status(session)
        self.controls, self.log, self.debugger = Controls(session), Log(session), Debugger(session)
        self.files = FileController(self, session, self.canvas, self.preferences)
        self.editor = Editor(session, self.panel, self.kkt, self.picker)
        self.lesson_bar = LessonBar(session, self.files.open_lesson)
        self.commands = Commands(self, session, self.files, self.editor, self.lesson_bar, self.picker)
        self.playback_bar = PlaybackBar(session, self.commands.playback_actions)
        self._lay_out()
        self._connect_view_menu()
        self._restore_size()
        self._style.follow(self._restyle)
        session.history_changed.emit()  # so that every control fills itself in
        session.moved.emit()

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
        self.files.open(Path(event.mimeData().urls()[0].toLocalFile()))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.files.may_discard():
            event.ignore()
            return
        kept, speed = self.preferences, self.session.playback.speed
        kept.geometry, kept.theme, kept.speed = self.saveGeometry(), self._style.name, speed
        kept.side, kept.debugger = not self._side.isHidden(), not self.debugger.isHidden()
        kept.write(self._settings)
        self.hide()
        self.session.close()
        self.status.close()
        self.debugger.worker.stop()

    def _lay_out(self) -> None:
        lower = splitter(self.kkt, self.log, orientation=Qt.Orientation.Vertical)
        lower.setSizes([1000, 800])  # only their ratio counts
        self._side = WidgetColumn(self.controls, lower, stretching=lower)
        main = WidgetColumn(self.panel, self.playback_bar, stretching=self.panel)
        self._panes = splitter(main, self._side, self.debugger)
        self._panes.setStretchFactor(0, 1)
        self.setCentralWidget(WidgetColumn(self.status, self.lesson_bar, self._panes, stretching=self._panes))
        self.addToolBar(self.commands.bar)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setWindowIcon(self._style.icon("idsvmr"))
        self.setAcceptDrops(True)
        keyboard.focus_by_tab_only(self)
        self.setFocus()

    def _connect_view_menu(self) -> None:
        commands, plot = self.commands, self.panel.c_path
        self.c_path = BackgroundTask(
            self.session, "Following C", c_paths.curves_of, plot.display, c_paths.same_path
        )
        commands["c-path"].toggled.connect(self.panel.show_c_path)
        commands["c-path"].toggled.connect(self.c_path.want)
        for name, pane in (("side", self._side), ("debugger", self.debugger)):
            commands[name].toggled.connect(pane.setVisible)
            commands[name].setChecked(getattr(self.preferences, name))
            pane.setVisible(commands[name].isChecked())
        for each in (self.canvas, self.kkt, plot):
            commands["fit"].triggered.connect(each.reset_zoom)
        commands["larger"].triggered.connect(lambda: self._zoom_text(_ZOOM_STEP))
        commands["smaller"].triggered.connect(lambda: self._zoom_text(1 / _ZOOM_STEP))
        commands["full screen"].triggered.connect(self._switch_full_screen)
        self.view.scene_changed.connect(self._arrange_for_lesson)

    def _restore_size(self) -> None:
        if not self.restoreGeometry(self.preferences.geometry):
            room = self.screen().availableSize()
            self.resize((room * 0.85).expandedTo(_LEAST_FIRST_SIZE))
            if room.height() < 1.15 * _LEAST_FIRST_SIZE.height():
                self.setWindowState(Qt.WindowState.WindowMaximized)

    def _arrange_for_lesson(self) -> None:
        if self.view.lesson:
            self.commands["c-path"].setChecked(self.view.lesson.shows_c_path)

    def _switch_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    def _text_size(self) -> int:
        return self.preferences.text_size(self.screen().size().height(), self.isFullScreen())

    def _zoom_text(self, factor: float) -> None:
        zoom = self.preferences.zoom
        self.preferences.zoom *= factor
        if self._text_size() == self._style.size:  # it is at a limit
            self.preferences.zoom = zoom
        self._fit_text()

    def _fit_text(self) -> None:
        if self._text_size() != self._style.size:
            self._style.set(self._style.name, self._text_size())

    def _restyle(self) -> None:
        em = self._style.em
        self._style.apply_to(self)
        for bar in (self.commands.bar, self.playback_bar):
            bar.setIconSize(QSize(em, em) * 1.25)
        self._panes.setSizes([self.width() - 20 * em, 20 * em, 17 * em])
