"""The menus, their shortcuts and the tool bar."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence, QShortcut
from PySide6.QtWidgets import QMainWindow, QMenu, QMessageBox, QToolBar

from idsvmr.replay import EXAMPLES, SPEEDS
from idsvmr.replay.lessons import LESSONS
from idsvmr_gui.editor import Editor
from idsvmr_gui.files.controller import FileController
from idsvmr_gui.session import Session
from idsvmr_gui.views.dialogs import tell
from idsvmr_gui.views.lesson_bar import LessonBar
from idsvmr_gui.views.picker import TargetPicker
from idsvmr_gui.views.widgets import having

_GUIDE = """\
Click to add a point.
1 to 9 choose its class.
Right-click a point to forget it.
Drag a point to move it.
Shift-drag changes only its target.
Drag elsewhere to pan; scroll to zoom.

Space plays or pauses; ← and → step.
[ and ] select a row; Delete forgets it.
Page Down turns a lesson's page.
Tab goes to a control; Esc comes back.
F11 fills the screen, for a projector."""
_TOOL_BAR = (  # in groups, with a line between them
    ("new", "open", "save", "export"),
    ("undo", "redo", "batch", "fit"),
    ("lesson", "c-path", "debugger", "theme"),
)
_WITH_TEXT = "new", "export", "lesson", "c-path", "debugger"
_BESIDE = Qt.ToolButtonStyle.ToolButtonTextBesideIcon


class Commands(dict[str, QAction]):
    """The actions that have an icon, or that the window connects, by name. An icon has its action's name."""

    def __init__(
        self,
        window: QMainWindow,
        session: Session,
        files: FileController,
        editor: Editor,
        lessons: LessonBar,
        picker: TargetPicker,
    ) -> None:
        self._window, self._session, self._style = window, session, session.view.style
        self.bar, self._playing = QToolBar("Tools", movable=False), False
        menu = window.menuBar().addMenu
        self._file(menu("&File"), files)
        self._edit(menu("&Edit"), editor)
        self._playback(menu("&Playback"))
        self._view(menu("&View"))
        self._lessons(menu("&Lessons"), files, lessons)
        show_guide = partial(tell, window, "Mouse and keys", _GUIDE, QMessageBox.Icon.NoIcon)
        _add(menu("&Help"), "&Mouse and keys", "F1", show_guide)
        for code in range(9):
            QShortcut(QKeySequence(str(code + 1)), window).activated.connect(partial(picker.choose, code))
        self._fill_bar(picker)
        self.playback_actions = [self[name] for name in ("replay", "step-back", "play", "step-forward")]
        self._style.follow(self._set_icons)
        session.history_changed.connect(self._enable_undo)
        session.moved.connect(self._follow_playback)

    def _file(self, menu: QMenu, files: FileController) -> None:
        self["new"] = self._menu_button(new := menu.addMenu("&New"))
        for name, example in EXAMPLES.items():
            _add(new, example.title, "Ctrl+N" if name == "blank-regression" else "", partial(files.new, name))
        self["open"] = _add(menu, "&Open…", "Ctrl+O", files.choose_and_open)
        self["save"] = _add(menu, "&Save scene", "Ctrl+S", files.save)
        _add(menu, "Save scene &as…", "Ctrl+Shift+S", partial(files.save, ask=True))
        self["export"] = self._menu_button(export := menu.addMenu("&Export"))
        _add(export, "&Figure (PNG, SVG, PDF)…", "Ctrl+E", partial(files.export, "figure"))
        _add(export, "&Animation (GIF)…", "", partial(files.export, "animation"))
        _add(export, "&Trace (CSV)…", "", partial(files.export, "trace"))
        _add(export, "Python &script…", "", partial(files.export, "script"))
        menu.addSeparator()
        _add(menu, "&Quit", "Ctrl+Q", self._window.close)

    def _edit(self, menu: QMenu, editor: Editor) -> None:
        self["undo"] = _add(menu, "&Undo", "Ctrl+Z", self._session.undo)
        self["redo"] = _add(menu, "&Redo", "Ctrl+Shift+Z Ctrl+Y", self._session.redo)
        _add(menu, "&Cancel, or clear the selection", "Esc", self._escape)
        menu.addSeparator()
        _add(menu, "&Add a row…", "A", editor.add_typed)
        self["batch"] = _add(menu, "Add a &batch, by OBSVM's rounds…", "B", editor.add_batch)
        _add(menu, "&Forget the selected row", "Del Backspace", editor.forget)
        _add(menu, "Hold a &window of rows…", "", editor.set_window)
        menu.addSeparator()
        _add(menu, "Select the &next row", "]", partial(editor.select_next, +1))
        _add(menu, "Select the &previous row", "[", partial(editor.select_next, -1))

    def _playback(self, menu: QMenu) -> None:
        session = self._session
        self["play"] = _add(menu, "&Play or pause", "Space", session.toggle_play)
        self["step-forward"] = _add(menu, "Step &forward", "Right .", partial(session.step, +1))
        self["step-back"] = _add(menu, "Step &back", "Left ,", partial(session.step, -1))
        self["replay"] = _add(menu, "&Replay the last edit", "R", session.replay)
        _add(menu, "Go to the &start", "Home", partial(session.seek, 0))
        _add(menu, "Go to the &end", "End", lambda: session.seek(session.scene.length))
        menu.addSeparator()
        _add(menu, "F&aster", "+ =", lambda: session.set_speed(SPEEDS.index(session.playback.speed) + 1))
        _add(menu, "S&lower", "-", lambda: session.set_speed(SPEEDS.index(session.playback.speed) - 1))

    def _view(self, menu: QMenu) -> None:
        """The window connects those that concern its panes, its text and its size."""
        self["c-path"] = _add(menu, "&C path", "C")
        self["debugger"] = _add(menu, "&Debugger", "D")
        self["side"] = _add(menu, "&Settings, KKT plane and log", "S")
        for action in menu.actions():
            action.setCheckable(True)
        self["fit"] = _add(menu, "Zoom to show &all", "0")
        menu.addSeparator()
        self["theme"] = _add(menu, "Light or dark &theme", "T", self._style.switch_theme)
        self["larger"] = _add(menu, "&Larger text", "Ctrl++ Ctrl+=")
        self["smaller"] = _add(menu, "S&maller text", "Ctrl+-")
        self["full screen"] = _add(menu, "&Full screen", "F11 Ctrl+Meta+F")

    def _lessons(self, menu: QMenu, files: FileController, lessons: LessonBar) -> None:
        self["lesson"] = self._menu_button(menu)
        for number, (name, (title, _)) in enumerate(LESSONS.items(), 1):
            _add(menu, f"&{number}  {title}", f"Ctrl+{number}", partial(files.open_lesson, name))
        menu.addSeparator()
        _add(menu, "&Next page", "PgDown N", partial(lessons.turn, +1))
        _add(menu, "&Previous page", "PgUp P", partial(lessons.turn, -1))

    def _menu_button(self, menu: QMenu) -> QAction:
        """An action for the tool bar, which opens this menu beneath its button."""
        bar, action = self.bar, QAction(menu.menuAction().iconText(), self.bar)
        action.triggered.connect(lambda: menu.popup(bar.mapToGlobal(bar.actionGeometry(action).bottomLeft())))
        return action

    def _fill_bar(self, picker: TargetPicker) -> None:
        for number, names in enumerate(_TOOL_BAR):
            if number:
                self.bar.addSeparator()
            self.bar.addActions([self[name] for name in names])
        for name in _WITH_TEXT:
            having(self.bar.widgetForAction(self[name]), toolButtonStyle=_BESIDE)
        self.bar.addWidget(picker)

    def _escape(self) -> None:
        if any(worker.busy for worker in self._session.workers):
            self._session.cancel()
        else:
            self._session.view.select(None)
            self._window.setFocus()

    def _set_icons(self) -> None:
        for name, action in self.items():
            if action in (*self.bar.actions(), *self.playback_actions):
                action.setIcon(self._style.icon("pause" if name == "play" and self._playing else name))

    def _follow_playback(self) -> None:
        if self._playing != self._session.playing:
            self._playing = self._session.playing
            self["play"].setIcon(self._style.icon("pause" if self._playing else "play"))

    def _enable_undo(self) -> None:
        scene = self._session.scene
        self["undo"].setEnabled(scene.done > 0)
        self["redo"].setEnabled(scene.done < len(scene.history))


def _add(menu: QMenu, text: str, keys: str, run: Callable[[], object] = lambda: None) -> QAction:
    """`keys` are its shortcuts, with spaces between them."""
    action = menu.addAction(text)
    action.setShortcuts([QKeySequence(each) for each in keys.split()])
    native = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    action.setToolTip(action.iconText() + (f" ({native})" if keys else ""))
    action.triggered.connect(lambda: run())
    action.setIconVisibleInMenu(False)
    return action
